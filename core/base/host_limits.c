/* The memory and cores that this process may use: the host's, within its cgroups' limits. */
#include "base/host_limits.h"

#include <math.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LINE = 1024 }; /* the formats below have one less */

/* A file that holds a limit. */
typedef struct setting {
  const char *controller; /* of cgroups v1; "" in v2 */
  pc_resource resource;
  const char *file;
  const char *period; /* the file that a quota is divided by, if it does not hold that itself */
} setting;

/* Past memory.high a process is not killed, but all but stopped. */
static const setting SETTINGS[] = {{"", PC_BYTES, "memory.max", NULL},
                                   {"", PC_BYTES, "memory.high", NULL},
                                   {"", PC_CORES, "cpu.max", NULL},
                                   {"memory", PC_BYTES, "memory.limit_in_bytes", NULL},
                                   {"cpu", PC_CORES, "cpu.cfs_quota_us", "cpu.cfs_period_us"}};

static bool lists(const char *list, const char *word) {
  char all[LINE + 2], one[LINE + 2];
  snprintf(all, sizeof all, ",%s,", list);
  snprintf(one, sizeof one, ",%s,", word);
  return strstr(all, one);
}

/* This process's cgroup, from lines such as "4:cpu,cpuacct:/job" and "0::/job". */
static bool find_cgroup(const char *controller, char path[LINE]) {
  FILE *file = fopen("/proc/self/cgroup", "re");
  bool found = false;
  for (char line[LINE]; file && !found && fgets(line, sizeof line, file);) {
    char *rest = line;
    strsep(&rest, ":");
    const char *controllers = strsep(&rest, ":");
    found = rest && lists(controllers, controller) && sscanf(rest, "%1023[^\n]", path) == 1;
  }
  if (file)
    fclose(file);
  return found;
}

/* The first number of a file over its second, if it has one. 0 for "max" or no file. */
static double read_amount(const char *folder, const char *name, struct stat *identity) {
  char path[3 * LINE], text[64] = "", *rest = NULL;
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "re");
  if (!file)
    return 0;
  const bool read = fstat(fileno(file), identity) == 0 && fgets(text, sizeof text, file);
  fclose(file);
  const double amount = (double)strtoll(text, &rest, 10), period = (double)strtoll(rest, NULL, 10);
  return read ? amount / fmax(period, 1) : 0;
}

/* v1 writes "no limit" as -1 or as nearly 2^63. */
static void add_limit(pc_host_limits *limits, const setting *kind, const char *folder) {
  struct stat file, other;
  double amount = read_amount(folder, kind->file, &file);
  if (amount > 0 && kind->period)
    amount /= read_amount(folder, kind->period, &other);
  if (amount > 0 && amount < limits->each[0].amount && limits->count < PC_MOST_LIMITS)
    limits->each[limits->count++] = (pc_limit){{file.st_dev, file.st_ino}, amount, kind->resource};
}

/* A container's mount shows only what lies under `root`. The limits of all ancestors hold too. */
static void add_limits(pc_host_limits *limits, const setting *kind, const char *root,
                       const char *mount) {
  char path[LINE], folder[2 * LINE];
  const size_t hidden = strcmp(root, "/") == 0 ? 0 : strlen(root);
  if (!find_cgroup(kind->controller, path) || strncmp(path, root, hidden) != 0 ||
      (path[hidden] && path[hidden] != '/'))
    return;
  snprintf(folder, sizeof folder, "%s%s", mount, strcmp(path, "/") == 0 ? "" : path + hidden);
  for (;;) {
    add_limit(limits, kind, folder);
    char *parent_end = strrchr(folder + strlen(mount), '/');
    if (!parent_end)
      return;
    *parent_end = '\0';
  }
}

void pc_read_host_limits(pc_host_limits *limits) {
  *limits = (pc_host_limits){.count = 1};
  limits->each[0].amount = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
  FILE *mounts = fopen("/proc/self/mountinfo", "re");
  if (!mounts)
    return;
  for (char line[LINE]; fgets(line, sizeof line, mounts);) {
    char root[LINE], mount[LINE], type[LINE], options[LINE];
    const char *tail = strstr(line, " - cgroup");
    if (!tail || sscanf(line, "%*s %*s %*s %1023s %1023s", root, mount) != 2 ||
        sscanf(tail, " - %1023s %*s %1023s", type, options) != 2)
      continue;
    for (const setting *kind = SETTINGS; kind < SETTINGS + sizeof SETTINGS / sizeof *kind; kind++)
      if (lists(strcmp(type, "cgroup2") == 0 ? "" : options, kind->controller))
        add_limits(limits, kind, root, mount);
  }
  fclose(mounts);
}

int64_t pc_allowed(const pc_host_limits *limits, pc_resource resource, int64_t most) {
  for (const pc_limit *limit = limits->each; limit < limits->each + limits->count; limit++)
    if (limit->resource == resource && limit->amount < (double)most)
      most = (int64_t)ceil(limit->amount);
  return most;
}

int32_t pc_list_cores(int32_t cores[PC_MOST_CORES]) {
  cpu_set_t mask;
  const bool masked = sched_getaffinity(0, sizeof mask, &mask) == 0;
  const long online = masked ? 0 : sysconf(_SC_NPROCESSORS_ONLN);
  int32_t count = 0;
  for (int core = 0; core < PC_MOST_CORES; core++)
    if (masked ? CPU_ISSET(core, &mask) : core == 0 || core < online)
      cores[count++] = core;
  return count;
}
