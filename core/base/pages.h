/* Aligned blocks of host memory. */
#ifndef PARACONV_PAGES_H
#define PARACONV_PAGES_H

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PC_HUGE_PAGE = 2 << 20 };
enum { PC_BUFFER_ALIGNMENT = 512 }; /* what textures ask for */

// NOLINTBEGIN(modernize-use-nullptr): C includes this too.
/* On huge pages where the system gives them. For `free`; NULL if there is no memory. */
static inline void *pc_allocate_pages(int64_t bytes, size_t alignment) {
  const int large = bytes >= 2 * (int64_t)PC_HUGE_PAGE;
  void *memory = NULL;
  if (posix_memalign(&memory, large ? (size_t)PC_HUGE_PAGE : alignment, (size_t)bytes) != 0)
    return NULL;
  if (large)
    madvise(memory, (size_t)bytes, MADV_HUGEPAGE); /* only advice */
  return memory;
}
// NOLINTEND(modernize-use-nullptr)

#endif
