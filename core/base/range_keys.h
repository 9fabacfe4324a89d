/* Ranges while they are being found. Shared by the CPU and the GPU. */
#ifndef PARACONV_RANGE_KEYS_H
#define PARACONV_RANGE_KEYS_H

#include "base/findings.h"

/* A paraconv_range as the keys of pc_findings: all zeros for nothing. Those of the magnitude are of
 * its square. */
typedef struct pc_range_keys {
  unsigned long long all[2], finite[2];
} pc_range_keys;

/* One for each component, and one for the magnitude of several. */
PC_INLINE int64_t pc_range_count(int64_t components) { return components + (components > 1); }

#endif
