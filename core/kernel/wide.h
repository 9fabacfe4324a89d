/* Wide lines of taps, at a cost that hardly grows with them. Shared by the CPU and the GPU.
 *
 * Outputs go in blocks of PC_RUN, anchored to the domain. The samples of a block go in runs of that
 * length, from the first tap of its first output on: sample j of run q has tap q PC_RUN + j - i for
 * output i. Where taps are smooth, the weights between a run and a block are a polynomial in i and
 * j. Such a run is summed up once, as moments; a small matrix takes those to coefficients of the
 * block. The other runs are summed directly. Every fitted run lies within the reach of each of the
 * block's outputs, so NaN reaches just the kernel's box, and no bit depends on a tile.
 *
 * A flat line, such as a box, has equal taps between its two ends. Its first run gives suffix sums.
 * The run from its last tap on gives prefix sums, and the rest before that is common to the block.
 */
#ifndef PARACONV_WIDE_H
#define PARACONV_WIDE_H

#include "base/array.h"

enum {
  PC_RUN = 32,
  PC_LEAST_WIDE_TAPS = 98, /* below this, direct sums are as fast */
  PC_LEAST_FLAT_TAPS = 70, /* the same for a flat line */
  PC_MOST_ORDER = 16,
  PC_RUNS_PER_SUM = 16, /* are summed apart, which keeps a float sum within the error bound */
  PC_MOMENT_SCALE = 64  /* divides the moments, so that they do not overflow */
};

/* Calls VISIT(order) for each number of polynomials that a line may have; a flat one has 1. */
#define PC_EACH_ORDER_float(VISIT) VISIT(4) VISIT(6) VISIT(8) VISIT(10)
#define PC_EACH_ORDER_double(VISIT) VISIT(8) VISIT(12) VISIT(16)

/* Runs `first` to `first + count - 1` are fitted. Each has a matrix [moment][coefficient]. */
typedef struct pc_fit {
  int32_t order, first, count;
  bool flat;
  int64_t offset; /* of the matrices, in values from the line's taps */
} pc_fit;

/* The polynomials that are orthogonal on a run, and 1 at its last sample. */
PC_INLINE double pc_run_polynomial(int degree, int at) {
  double before = 0, value = 1;
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
  for (int n = 0; n < PC_MOST_ORDER; n++) {
    const double next = ((2 * n + 1) * (2 * at - PC_RUN + 1) * value - n * (PC_RUN + n) * before) /
                        ((n + 1) * (PC_RUN - 1 - n));
    before = n < degree ? value : before;
    value = n < degree ? next : value;
  }
  return value;
}

/* How many runs a block reads. */
PC_INLINE int pc_runs_of(int taps) { return (taps + 2 * PC_RUN - 2) / PC_RUN; }

/* Where a pass's output 0 lies in its block, given the index of its first tap's sample. */
PC_INLINE int pc_place_in_block(int64_t start, int taps) {
  return (int)((start + (taps - 1) / 2) & (PC_RUN - 1));
}

#endif
