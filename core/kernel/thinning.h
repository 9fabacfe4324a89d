/* A wide Gaussian through a thinned last axis. Shared by the CPU and the GPU.
 *
 * A Gaussian is two of sigma / sqrt(2) in a row, and what the first leaves is smooth enough to be
 * kept only at every `step` samples. So one pass thins the last axis, the other axes are filtered
 * on that small field, and a second pass fills it out again: the field is read and written about
 * once. All weights are positive and anchored to the domain, so neither signs nor bits depend on a
 * tile.
 *
 * Thin sample c is the sum of weight t times sample c step + t, for t below PC_PHASE_TAPS step, and
 * it goes back by the same weights. That gives the Gaussian without its truncation, so it serves
 * only where the difference is well within the error bound. */
#ifndef PARACONV_THINNING_H
#define PARACONV_THINNING_H

#include "base/array.h"

enum { PC_PHASE_TAPS = 16 };

/* Each table has a row for each phase p, in which weight k is that of t = k step + p. */
typedef struct pc_thinning {
  int32_t step; /* 0 for none */
  int axis;
  int64_t
      tables[2]; /* to thin, with a sum of one half so that nothing overflows; and to fill out */
} pc_thinning;

PC_INLINE int64_t pc_floor_div(int64_t a, int64_t b) { return (a >= 0 ? a : a - b + 1) / b; }

#endif
