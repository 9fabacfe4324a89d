/* Launch geometry: pure functions that need no GPU and no CUDA header. */
#ifndef PARACONV_LAUNCH_GEOMETRY_H
#define PARACONV_LAUNCH_GEOMETRY_H

#include "grid/sampler.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The most taps along an axis that the tuned kernels take. */
enum {
  PC_FUSED_MOST_TAPS = 17,  /* the partial sums along z must fit in registers */
  PC_LINE_MOST_TAPS = 4097, /* of a 1D grid: a block's samples must fit in shared memory */
  PC_PASS_MOST_TAPS = 129   /* one unblocked float sum on each axis stays within the error bound */
};

/* Longer sums along a line go in blocks of this many taps, which add up in double. */
enum { PC_BLOCK_TAPS = 64 };

/* Of a dense kernel along an axis: the tile must fit in 64 KiB of shared memory. */
PC_INLINE int pc_plane_most_taps(paraconv_type work_type) {
  return work_type == PARACONV_FLOAT32 ? 49 : 33;
}

/* Of moments in one kernel, for `width` components. Beyond, its halo costs more than passes do. */
enum { PC_FUSED_MOMENTS_MOST_TAPS = 25 };
PC_INLINE int pc_fused_moments_most_taps(int width, paraconv_type work_type) {
  return width > 1 && work_type == PARACONV_FLOAT64 ? 17 : PC_FUSED_MOMENTS_MOST_TAPS;
}

/* Outputs that share a centre in pc_launch_moments_runs, and the taps from which it is fastest. */
enum { PC_MOMENTS_RUN = 8, PC_MOMENTS_RUNS_LEAST_TAPS = 18 };

/* Division by a multiplication and a shift: a GPU's own takes twenty instructions. */
typedef struct pc_divisor {
  uint32_t multiplier, shift;
} pc_divisor;

/* Both numbers lie below 2^31. */
pc_divisor pc_divisor_of(uint32_t divisor);
PC_INLINE uint32_t pc_divide(uint32_t number, pc_divisor by) {
  return (uint32_t)((uint64_t)number * by.multiplier >> by.shift);
}

/* Blocks over a box, numbered in a grid of one dimension, as only that one is not limited to
 * 65,535. Components vary fastest, so that blocks that share cache lines run together. */
typedef struct pc_block_grid {
  uint32_t groups; /* of components */
  uint32_t count[3];
  pc_divisor by[3];  /* groups, count[0] and count[1] */
  int32_t length[3]; /* samples of a block */
  uint32_t blocks;   /* 0 if there would be too many */
} pc_block_grid;

pc_block_grid pc_cover_with_blocks(const int64_t size[3], int32_t groups, int32_t x, int32_t y,
                                   int32_t z);

/* Blocks of x by y columns that march along z. Each cut along z repeats `halo` planes, and `slots`
 * blocks run at once: this picks the cuts that end soonest. */
pc_block_grid pc_cover_with_marches(const int64_t size[3], int32_t groups, int32_t x, int32_t y,
                                    int32_t halo, int32_t slots);

/* How many of a block's `threads`, a multiple of 32, should lie along x. It divides them. */
int32_t pc_threads_along_x(const int64_t size[3], int32_t threads);

/* The least row of at least `width` values that is an odd number of 16-byte vectors, so that
 * threads in neighbouring rows of shared memory read different banks. */
#define PC_ODD_PITCH(width, value_bytes) \
  (((((width) * (value_bytes) + 15) / 16) | 1) * 16 / (value_bytes))

#ifdef __cplusplus
}
#endif

#endif
