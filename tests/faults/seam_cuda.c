/* What the library calls in place of the CUDA runtime, and of the libraries that it loads.
 *
 * No call of the runtime takes a floating-point argument, so on x86-64 and AArch64 one wrapper that
 * hands on twelve machine words serves them all. That is why CUDA's header is not included. */
#include "seam.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

/* CUDA's own numbers. */
enum { SUCCESS = 0, NO_MEMORY = 2, LAUNCH_FAILURE = 719, POOLS_SUPPORTED = 115 };
enum { PAGEABLE_ACCESS = 88, ON_DEVICE = 2, CUFFT_INTERNAL_ERROR = 5 };

typedef uintptr_t word;
#define WORDS(T) T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l
typedef int (*cuda_function)(WORDS(word));

static _Thread_local int last_error;

static bool is(const char *name, const char *part) { return strstr(name, part) != NULL; }
static bool allocates(const char *name) { return is(name, "Malloc") || is(name, "HostAlloc"); }
static bool releases(const char *name) { return is(name, "Free") || is(name, "Destroy"); }
static bool allocates_on_device(const char *name) { return allocates(name) && !is(name, "Host"); }

/* Rewrites the answers of a call that succeeded, to show the machine that the test wants. */
static void pretend(const char *name, const word *w) {
  const faults *wanted = seam_faults();
  if (is(name, "MemGetInfo") && wanted->device_bytes && !wanted->stale_free_size)
    *(size_t *)w[0] = (size_t)(wanted->device_bytes - ledger_bytes(DEVICE_MEMORY));
  if (is(name, "DeviceGetAttribute") && (int)w[1] == POOLS_SUPPORTED && wanted->no_memory_pools)
    *(int *)w[0] = 0;
  if (is(name, "DeviceGetAttribute") && (int)w[1] == PAGEABLE_ACCESS && wanted->no_pageable_access)
    *(int *)w[0] = 0;
  if (is(name, "RuntimeGetVersion") && wanted->runtime_version)
    *(int *)w[0] = wanted->runtime_version;
  /* The attributes start with the kind of memory and the device. */
  if (is(name, "PointerGetAttributes") && wanted->memory_on_next_gpu && *(int *)w[0] == ON_DEVICE)
    ((int *)w[0])[1]++;
}

static int call_for_real(const char *name, cuda_function real, const word *w) {
  const faults *wanted = seam_faults();
  if (seam_machine && is(name, "GetDeviceCount")) {
    *(int *)w[0] = seam_machine->gpus ? (int)strlen(seam_machine->gpus) : 0;
    return SUCCESS;
  }
  if (allocates_on_device(name) && wanted->device_bytes &&
      ledger_bytes(DEVICE_MEMORY) + (int64_t)w[1] > wanted->device_bytes)
    return NO_MEMORY;
  if (wanted->no_memory_pools && (is(name, "Pool") || (allocates(name) && is(name, "Async"))))
    return LAUNCH_FAILURE;
  if (releases(name))
    ledger_remove(w[0]);
  if (is(name, "Unregister"))
    ledger_remove(~w[0]); /* the block itself is there too */
  const int status = real(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11]);
  if (status != SUCCESS)
    return status;
  if (allocates(name))
    ledger_add(allocates_on_device(name) ? DEVICE_MEMORY : HOST_MEMORY, *(word *)w[0],
               (int64_t)w[1]);
  else if (is(name, "Create"))
    ledger_add(CUDA_OBJECT, *(word *)w[0], 0);
  else if (is(name, "HostRegister"))
    ledger_add(CUDA_OBJECT, ~w[0], 0);
  pretend(name, w);
  return SUCCESS;
}

__attribute__((unused)) static int intercept(const char *name, cuda_function real, const word *w) {
  const bool fails = seam_fails(RUNTIME_CALL, name);
  /* A device that fails has also stopped working on the caller's memory, and holds none. */
  const bool happens =
      !fails || releases(name) || is(name, "Unregister") || is(name, "Synchronize");
  int status = happens ? call_for_real(name, real, w) : SUCCESS;
  if (fails)
    status = allocates(name) && !seam_faults()->lasting ? NO_MEMORY : LAUNCH_FAILURE;
  /* A launch reports its failure only through this. */
  if (is(name, "LastError")) {
    status = status != SUCCESS ? status : last_error;
    last_error = SUCCESS;
  } else if (status != SUCCESS) {
    last_error = status;
  }
  return status;
}

#define CUDA_CALL(name) \
  int name(WORDS(word)); \
  __attribute__((no_sanitize("address"))) int seam_##name(WORDS(word)) { \
    return intercept(#name, name, (word[]){a, b, c, d, e, f, g, h, i, j, k, l}); \
  }
#include "cuda_calls.inc"

static _Thread_local const char *first_cufft;

const char *seam_first_cufft(void) {
  const char *name = first_cufft;
  first_cufft = NULL;
  return name;
}

void *seam_dlopen(const char *name, int flags) {
  if (seam_machine)
    return dlopen(NULL, RTLD_LAZY);
  if (!first_cufft && is(name, "cufft"))
    first_cufft = name;
  return dlopen(seam_faults()->no_cufft && is(name, "cufft") ? "libnot-installed.so" : name, flags);
}

static cuda_function real_cufft;

__attribute__((no_sanitize("address"))) static int call_cufft(WORDS(word)) {
  return seam_faults()->failing_cufft ? CUFFT_INTERNAL_ERROR
                                      : real_cufft(a, b, c, d, e, f, g, h, i, j, k, l);
}

void *seam_dlsym(void *library, const char *name) {
  const char *failing = seam_faults()->failing_cufft;
  if (seam_machine)
    return seam_driver_call(name);
  if (!failing || strcmp(name, failing) != 0)
    return dlsym(library, name);
  *(void **)&real_cufft = dlsym(library, name);
  return (void *)call_cufft;
}
