/* What the library learns of a simulated process's host. */
#include "seam.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Thread_local const machine *seam_machine;

FILE *seam_fopen(const char *path, const char *mode) {
  if (!seam_machine || strncmp(path, "/proc/", 6) != 0)
    return fopen(path, mode);
  const char *text = strstr(path, "mountinfo") ? seam_machine->mounts : seam_machine->cgroup;
  return text ? fmemopen((void *)text, strlen(text), "r") : NULL;
}

int seam_gethostname(char *name, size_t size) {
  return seam_machine ? snprintf(name, size, "%s", seam_machine->host) < 0
                      : gethostname(name, size);
}

const char *seam_getenv(const char *name) {
  return seam_machine && strcmp(name, "CUDA_VISIBLE_DEVICES") == 0 ? seam_machine->visible_gpus
                                                                   : getenv(name);
}

int seam_sched_getaffinity(pid_t process, size_t size, cpu_set_t *mask) {
  if (!seam_machine)
    return sched_getaffinity(process, size, mask);
  CPU_ZERO(mask);
  for (int core = 0; core < MACHINE_CORES; core++)
    CPU_SET(core, mask);
  return 0;
}

static int get_device(int *device, int ordinal) {
  *device = ordinal;
  return ordinal < 0 || ordinal >= (int)strlen(seam_machine->gpus);
}

static int get_uuid(char *uuid, int device) {
  memset(uuid, 0, 16);
  uuid[15] = seam_machine->gpus[device];
  return 0;
}

void *seam_driver_call(const char *name) {
  return strcmp(name, "cuDeviceGet") == 0          ? (void *)get_device
         : strcmp(name, "cuDeviceGetUuid_v2") == 0 ? (void *)get_uuid
                                                   : NULL;
}
