/* What the library calls in place of the C library's allocators. */
#include "seam.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

static bool is_refused(const char *name, size_t bytes) {
  const int64_t largest = seam_faults()->largest_block;
  return seam_fails(ALLOCATION, name) || (largest && bytes > (size_t)largest);
}

static void *noted(void *memory, size_t bytes) {
  ledger_add(HOST_MEMORY, (uintptr_t)memory, (int64_t)bytes);
  return memory;
}

void *seam_malloc(size_t bytes) {
  return is_refused("malloc", bytes) ? NULL : noted(malloc(bytes), bytes);
}

void *seam_calloc(size_t count, size_t size) {
  return is_refused("calloc", count * size) ? NULL : noted(calloc(count, size), count * size);
}

void *seam_realloc(void *memory, size_t bytes) {
  if (is_refused("realloc", bytes))
    return NULL;
  ledger_remove((uintptr_t)memory);
  return noted(realloc(memory, bytes), bytes);
}

int seam_posix_memalign(void **memory, size_t alignment, size_t bytes) {
  if (is_refused("posix_memalign", bytes) || posix_memalign(memory, alignment, bytes) != 0)
    return ENOMEM;
  noted(*memory, bytes);
  return 0;
}

void seam_free(void *memory) {
  ledger_remove((uintptr_t)memory);
  free(memory);
}

int seam_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                        void *argument) {
  return seam_fails(ALLOCATION, "pthread_create")
             ? EAGAIN
             : pthread_create(thread, attributes, run, argument);
}
