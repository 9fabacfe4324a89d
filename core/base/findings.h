/* What steps find in values, and which values are marked missing. Shared by the CPU and the GPU. */
#ifndef PARACONV_FINDINGS_H
#define PARACONV_FINDINGS_H

#include "base/array.h"

#include <math.h>

enum {
  PC_FOUND_NAN = 1, /* that spreads into the result */
  PC_FOUND_INFINITY = 2,
  PC_FOUND_MARKER = 4,
  PC_SATURATED = 8,
  PC_NAN_IN_INTEGER = 16,
  PC_NAN_SPREADS = 32, /* although it drops out of other sums */
  PC_WITHOUT_SLOPE = 64,
  PC_FOUND_NEGATIVE = 128
};

/* All zeros for nothing. Two merge by `or` and by the greater key, so in any order. */
typedef struct pc_findings {
  int32_t flags;
  unsigned long long keys[2]; /* of minus the least valid value, and of the greatest */
} pc_findings;

/* Keys are in the order of their values, and never 0. */
PC_INLINE unsigned long long pc_key_of(double value) {
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof bits);
  return bits >> 63 ? ~bits : bits | 1ULL << 63;
}

/* Threads may call these three side by side. */
static inline void pc_raise_pair(unsigned long long all[2], const unsigned long long keys[2]) {
  for (int i = 0; i < 2; i++) {
    unsigned long long known = __atomic_load_n(&all[i], __ATOMIC_RELAXED);
    while (keys[i] > known && !__atomic_compare_exchange_n(&all[i], &known, keys[i], true,
                                                           __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
  }
}

static inline void pc_raise_keys(pc_findings *all, const unsigned long long keys[2]) {
  pc_raise_pair(all->keys, keys);
}

static inline void pc_merge_findings(pc_findings *all, const pc_findings *more) {
  __atomic_fetch_or(&all->flags, more->flags, __ATOMIC_RELAXED);
  pc_raise_keys(all, more->keys);
}

/* Reversed if nothing was valid. */
static inline void pc_range_found(const pc_findings *found, double range[2]) {
  for (int i = 0; i < 2; i++) {
    const unsigned long long key = found->keys[i], bits = key >> 63 ? key ^ 1ULL << 63 : ~key;
    double real = 0;
    __builtin_memcpy(&real, &bits, sizeof real);
    const double value = key ? real : -INFINITY;
    range[i] = i ? value : -value;
  }
}

/* For an input that fits a float, each of these is a float, so tests in either type agree. */
typedef struct pc_marks {
  double marker, tolerance; /* negative for no marker */
  double least, most;       /* infinite for no valid range */
} pc_marks;

#define PC_NO_MARKS \
  { 0, -1, -INFINITY, INFINITY }

PC_INLINE bool pc_any_marks(const pc_marks *marks) {
  return marks->tolerance >= 0 || marks->most < INFINITY;
}

PC_INLINE double pc_unmarked(const pc_marks *marks, double stored) {
  const bool valid = (fabs(stored - marks->marker) > marks->tolerance) & (stored >= marks->least) &
                     (stored <= marks->most);
  return valid ? stored : NAN;
}

#endif
