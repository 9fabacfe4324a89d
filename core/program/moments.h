/* Centred second moments, merged axis by axis. Shared by the CPU and the GPU.
 *
 * A part of the kernel's box is summed up by its weight W, a centre c, and the first and second
 * moments S and Q about that centre. A pass merges its taps' parts about the centre of the heaviest
 * one, which has at least 1 / taps of the weight, and then moves the centre to the mean. So nothing
 * larger than the spread of the values in reach is ever subtracted, whatever their offset, and an
 * output's bits depend on those values alone. S keeps what the centre's type cannot hold. */
#ifndef PARACONV_MOMENTS_H
#define PARACONV_MOMENTS_H

#include "program/map.h"

#include <float.h>

/* A part of n components is c (n values), S (n), Q (the pairs), and then W. */
enum { PC_MOST_PART = 13 };
PC_INLINE int pc_pairs(int n) { return n * (n + 1) / 2; }
PC_INLINE int pc_part_weight(int n) { return 2 * n + pc_pairs(n); }

/* The two components of pair k: xx, yy, zz, xy, yz, xz. */
PC_INLINE int pc_pair_row(int k) { return k < 3 ? k : k == 4 ? 1 : 0; }
PC_INLINE int pc_pair_column(int k) { return k < 3 ? k : k == 3 ? 1 : 2; }

/* A vector u and a field b of one or three components, one after the other, covary in groups of
 * three: (u0 u1 b0), (u2 b0 b1), and for a vector (u0 u1 b1), (u0 u1 b2) and (u2 b2 b2). */
PC_INLINE int pc_cross_groups(int components) { return components == 4 ? 2 : 5; }
PC_INLINE int pc_cross_pick(int components, int group, int slot) {
  const int picks = group == 0   ? 0x310
                    : group == 1 ? 0x432
                    : group == 2 ? 0x410
                    : group == 3 ? 0x510
                                 : 0x552;
  const int pick = picks >> 4 * slot & 15;
  return pick < components ? pick : components - 1;
}

/* Each device rounds this one way everywhere. */
#ifdef __CUDA_ARCH__
#define PC_MADD(a, b, c) fma(a, b, c)
#else
#define PC_MADD(a, b, c) ((a) * (b) + (c))
#endif

#define REAL float
#define LEAST FLT_MIN
#define TYPED(name) name##_float
#include "program/moments_body.h"

#define REAL double
#define LEAST DBL_MIN
#define TYPED(name) name##_double
#include "program/moments_body.h"

#endif
