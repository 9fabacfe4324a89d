/* What the tests do to the library's calls, and a ledger of what the library holds. */
#ifndef TESTS_SEAM_H
#define TESTS_SEAM_H

#include <stdbool.h>
#include <stdint.h>

typedef enum call_kind { ALLOCATION, RUNTIME_CALL, CALL_KINDS } call_kind;

/* All zeros: nothing goes wrong. Changed only while the library is at rest. */
typedef struct faults {
  call_kind kind;
  int64_t failing_call;  /* counted from 1, since seam_set */
  bool lasting;          /* every later call fails too */
  int64_t largest_block; /* not 0: of host memory */
  int64_t device_bytes;  /* not 0: all that other processes leave */
  bool stale_free_size;  /* they took it after CUDA was asked what is free */
  bool no_memory_pools;
  bool no_cufft;
  const char *failing_cufft; /* cufftMakePlanMany64 or cufftXtExec */
  int runtime_version;       /* not 0: of CUDA */
  bool memory_on_next_gpu;   /* is where all device memory seems to lie */
  bool no_pageable_access;
} faults;

void seam_set(faults wanted);
const faults *seam_faults(void);

/* Counts a call, and says whether it is to fail. */
bool seam_fails(call_kind kind, const char *name);
int64_t seam_calls(call_kind kind);
/* The first call that failed since seam_set, or NULL. */
const char *seam_failed_call(void);

/* The first file of cuFFT that this thread has tried to load since it last asked, or NULL. */
const char *seam_first_cufft(void);

/* Where a simulated process runs. It has MACHINE_CORES. */
enum { MACHINE_CORES = 16 };
typedef struct machine {
  const char *host;
  const char *visible_gpus;    /* its CUDA_VISIBLE_DEVICES */
  const char *gpus;            /* a letter for each visible one, as its UUID */
  const char *cgroup, *mounts; /* what /proc/self has as cgroup and mountinfo */
} machine;

/* Of the calling thread; NULL for the real one. */
extern _Thread_local const machine *seam_machine;
/* A call of that machine's CUDA driver, or NULL. */
void *seam_driver_call(const char *name);

typedef enum resource { HOST_MEMORY, DEVICE_MEMORY, CUDA_OBJECT, RESOURCE_KINDS } resource;

void ledger_add(resource kind, uintptr_t handle, int64_t bytes);
void ledger_remove(uintptr_t handle);
int64_t ledger_count(void);
int64_t ledger_bytes(resource kind);

#endif
