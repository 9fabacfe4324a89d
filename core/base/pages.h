/* Large blocks of host memory. */
#ifndef PARACONV_PAGES_H
#define PARACONV_PAGES_H

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PC_HUGE_PAGE = 2 << 20 };

/* On huge pages where the system gives them. For `free`; NULL if there is no memory. */
static inline void *pc_allocate_pages(int64_t bytes) {
  const int large = bytes >= 2 * (int64_t)PC_HUGE_PAGE;
  void *memory = NULL;
  if (posix_memalign(&memory, large ? PC_HUGE_PAGE : 512, (size_t)bytes) != 0)
    return NULL;
  if (large)
    madvise(memory, (size_t)bytes, MADV_HUGEPAGE); /* only advice */
  return memory;
}

#endif
