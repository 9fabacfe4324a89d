/* The direct sum over the sources in reach, which a tree of bounds finds.
 *
 * A target adds its sources in the tree's order, which follows their positions alone, and tests
 * each by itself. So neither the shape of the tree nor the other targets change its bits. */
#ifndef PARACONV_MESH_STEPS_DIRECT_H
#define PARACONV_MESH_STEPS_DIRECT_H

#include "mesh/steps/common.h"

/* Targets walk the tree together: an item's on the CPU, and a warp's items on the GPU. */
#ifdef __CUDACC__
enum { PC_LANES = 1 };
#else
enum { PC_LANES = 8 };
#endif
#define PC_EACH_LANE PC_VECTOR_LOOP for (int l = 0; l < PC_LANES; l++)
#ifdef __CUDA_ARCH__
#define PC_ANY(condition) __any_sync(0xffffffff, condition)
#else
#define PC_ANY(condition) (condition)
#endif

enum { PC_LEAF = 16, PC_BATCH = 4, PC_WARP = 32, PC_LAYER_GAP = 64 };

/* In units of the kernel's size. The fourth coordinate keeps layers apart. */
typedef struct __attribute__((aligned(16))) pc_point {
  double at[4];
} pc_point;

typedef struct pc_bounds {
  pc_point low, high;
} pc_bounds;

typedef struct __attribute__((aligned(16))) pc_charges {
  double of[PC_BATCH];
} pc_charges;

typedef struct pc_metric {
  double origin[3], gain[3]; /* into units of sigma, or of half a width */
  double period[3];          /* in those; 0 for none */
  double reach;
  paraconv_shape shape;
  bool on_globe;
} pc_metric;

PC_INLINE pc_point pc_point_of(const pc_metric *metric, const pc_places *places, int64_t i) {
  pc_point point;
  PC_UNROLL for (int a = 0; a < 3; a++) {
#ifdef __CUDA_ARCH__ /* as the host rounds it */
    point.at[a] = __dmul_rn(places->x[a][i] - metric->origin[a], metric->gain[a]);
#else
    point.at[a] = (places->x[a][i] - metric->origin[a]) * metric->gain[a];
#endif
  }
  point.at[3] = places->layer ? PC_LAYER_GAP * (double)places->layer[i] : 0;
  return point;
}

/* The periodic images that may be in reach, and the shift of each. */
PC_INLINE int pc_images_along(const pc_metric *metric, int axis) {
  return metric->period[axis] > 0 ? 3 + 2 * (int)(metric->reach / metric->period[axis]) : 1;
}

PC_INLINE int pc_images(const pc_metric *metric) {
  return pc_images_along(metric, 0) * pc_images_along(metric, 1) * pc_images_along(metric, 2);
}

PC_INLINE pc_point pc_image_shift(const pc_metric *metric, int image) {
  pc_point shift = {{0}};
  PC_UNROLL for (int a = 0; a < 3; a++) {
    const int count = pc_images_along(metric, a), step = image % count - count / 2;
    shift.at[a] = step * metric->period[a];
    image /= count;
  }
  return shift;
}

/* Node n has the children 2 n and 2 n + 1. Gives the node after the subtree of `node`, or 0. */
PC_INLINE int32_t pc_skip_node(int32_t node, int32_t root) {
  while (node != root && node & 1)
    node >>= 1;
  return node == root ? 0 : node + 1;
}

/* exp(-square / 2) to 2e-7 of itself, with the same bits on a vector and alone. The low bits of
 * `whole` are the power of two. */
PC_INLINE double pc_gaussian(double square) {
  const double scale = -0.5 / M_LN2, whole = fma(square, scale, 0x1.8p52);
  const double x = fma(0x1.8p52 - whole, M_LN2, -0.5 * square), xx = x * x;
  const double high = fma(xx, 1.0 / 720, fma(x, 1.0 / 120, 1.0 / 24));
  double power = fma(xx, fma(xx, high, fma(x, 1.0 / 6, 0.5)), x + 1);
  uint64_t bits = 0, exponent = 0;
  __builtin_memcpy(&bits, &power, sizeof bits);
  __builtin_memcpy(&exponent, &whole, sizeof bits);
  bits += exponent << 52;
  __builtin_memcpy(&power, &bits, sizeof bits);
  return power;
}

typedef struct pc_pack_arguments {
  pc_carried from;
  const int32_t *samples;
  pc_channel channels[PC_BATCH];
  int32_t count;
  pc_charges *to;
} pc_pack_arguments;

PC_INLINE void pc_pack_item(const pc_pack_arguments *call, int64_t i) {
  pc_charges charges;
  PC_UNROLL for (int c = 0; c < PC_BATCH; c++) charges.of[c] =
      c < call->count ? pc_charge(&call->from, &call->channels[c], call->samples[i]) : 0;
  call->to[i] = charges;
}

typedef enum pc_adding {
  PC_IN_ORDER,
  PC_IN_QUANTA, /* each term times the target's gain, rounded: exact in any order */
  PC_GREATEST   /* the largest term of the first channel */
} pc_adding;

/* Adds to sums[channel pitch + target]. Item i is lane i % (targets rounded up to a warp) of the
 * subtree `roots` + i / that. */
typedef struct pc_direct_arguments {
  pc_metric metric;
  pc_places targets;
  int64_t first, count; /* of the targets */
  const pc_bounds *nodes;
  const pc_point *points;
  const pc_charges *charges;
  int32_t leaves, sources, roots;
  pc_channel channels[PC_BATCH];
  int32_t channel_count;
  pc_adding adding;
  const double *gains;
  double finer; /* if not 0: in place of a rounded term, what the rounding lost, times this */
  double *sums;
  int64_t pitch;
  double *doubts, doubt; /* if not NULL, they gain `doubt` times the first channel's charges */
} pc_direct_arguments;

typedef struct pc_lanes {
  double at[4][PC_LANES], sums[PC_BATCH][PC_LANES], charge[PC_LANES], gain[PC_LANES];
  double frame[3][3][PC_LANES];
} pc_lanes;

PC_INLINE bool pc_in_reach(const pc_lanes *lanes, const pc_bounds *bounds, double reach) {
  const pc_bounds box = *bounds;
  int64_t near[PC_LANES];
  PC_EACH_LANE {
    double square = 0;
    PC_UNROLL for (int a = 0; a < 4; a++) {
      const double at = lanes->at[a][l], above = at > box.low.at[a] ? at : box.low.at[a];
      const double gap = at - (above < box.high.at[a] ? above : box.high.at[a]);
      square = fma(gap, gap, square);
    }
    near[l] = square <= reach * reach * 1.001 ? -1 : 0;
  }
  int64_t any = 0;
  PC_EACH_LANE any |= near[l];
  return PC_ANY(any != 0);
}

/* A sample on the edge of a box or a sphere is inside, in spite of rounding. */
#define PC_EDGE (1 + 1e-9)

PC_INLINE double pc_kernel_at(const pc_lanes *lanes, int l, const double offset[4],
                              paraconv_shape shape, double reach) {
  double square = 0;
  PC_UNROLL for (int a = 0; a < 4; a++) square = fma(offset[a], offset[a], square);
  double kernel = shape == PARACONV_GAUSSIAN ? pc_gaussian(square) : 1;
  PC_UNROLL for (int k = 0; k < 3; k++) {
    if (shape != PARACONV_BOX)
      break;
    double along = 0;
    PC_UNROLL for (int a = 0; a < 3; a++) along = fma(offset[a], lanes->frame[k][a][l], along);
    kernel = fabs(along) <= PC_EDGE ? kernel : 0;
  }
  return square <= reach * reach ? kernel : 0;
}

PC_INLINE double pc_in_quanta(double term, double finer) {
  const double whole = rint(term);
  return finer == 0 ? whole : rint((term - whole) * finer);
}

PC_INLINE void pc_add_leaf(const pc_direct_arguments *call, pc_lanes *lanes, int32_t leaf,
                           paraconv_shape shape, pc_adding adding, bool offsets) {
  const int32_t begin = leaf * PC_LEAF;
  const int32_t end = begin + PC_LEAF < call->sources ? begin + PC_LEAF : call->sources;
#ifdef __CUDA_ARCH__
#pragma unroll 4
#endif
  for (int32_t j = begin; j < end; j++) {
    const pc_point point = call->points[j];
    const pc_charges charges = call->charges[j];
    double factors[PC_BATCH][2][4];
    PC_UNROLL for (int k = 0; k < 2 * PC_BATCH; k++) {
      PC_UNROLL for (int a = 0; a < 4; a++) factors[k / 2][k % 2][a] =
          (call->channels[k / 2].axis[k % 2] & 3) == a;
    }
    PC_EACH_LANE {
      double offset[4];
      PC_UNROLL for (int a = 0; a < 4; a++) offset[a] = point.at[a] - lanes->at[a][l];
      const double kernel = pc_kernel_at(lanes, l, offset, shape, call->metric.reach);
      lanes->charge[l] += kernel > 0 ? charges.of[0] : 0;
      PC_UNROLL for (int c = 0; c < PC_BATCH; c++) {
        double weight = kernel;
        PC_UNROLL for (int k = 0; k < 2; k++) {
          if (!offsets)
            break;
          const double *f = factors[c][k];
          weight *= fma(f[0], offset[0], fma(f[1], offset[1], fma(f[2], offset[2], f[3])));
        }
        const double sum = lanes->sums[c][l], term = weight * charges.of[c];
        const double quanta = pc_in_quanta(term * lanes->gain[l], call->finer);
        lanes->sums[c][l] = adding == PC_IN_ORDER    ? fma(weight, charges.of[c], sum)
                            : adding == PC_IN_QUANTA ? sum + quanta
                            : term > sum             ? term
                                                     : sum;
      }
    }
  }
}

PC_INLINE void pc_walk_tree(const pc_direct_arguments *call, pc_lanes *lanes, int32_t root,
                            paraconv_shape shape, pc_adding adding, bool offsets) {
  for (int32_t node = root; node;) {
    const bool near = pc_in_reach(lanes, &call->nodes[node], call->metric.reach);
    if (near && node >= call->leaves)
      pc_add_leaf(call, lanes, node - call->leaves, shape, adding, offsets);
    node = near && node < call->leaves ? 2 * node : pc_skip_node(node, root);
  }
}

PC_INLINE void pc_sum_targets(const pc_direct_arguments *call, int64_t item, paraconv_shape shape,
                              pc_adding adding, bool offsets) {
  const int64_t padded = (call->count + PC_WARP - 1) / PC_WARP * PC_WARP;
  const int64_t first = call->first + item * PC_LANES % padded, end = call->first + call->count;
  pc_lanes lanes;
  pc_point own[PC_LANES];
  for (int l = 0; l < PC_LANES; l++) {
    const int64_t i = first + l < end ? first + l : end - 1;
    own[l] = pc_point_of(&call->metric, &call->targets, i);
    double frame[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    if (shape == PARACONV_BOX && call->metric.on_globe)
      pc_local_frame(&call->targets, i, frame);
    PC_UNROLL for (int k = 0; k < 9; k++) lanes.frame[k / 3][k % 3][l] = frame[k / 3][k % 3];
    PC_UNROLL for (int c = 0; c < PC_BATCH; c++) lanes.sums[c][l] = 0;
    lanes.charge[l] = 0;
    lanes.gain[l] = adding == PC_IN_QUANTA ? call->gains[i] : 1;
  }
  for (int image = 0, images = pc_images(&call->metric); image < images; image++) {
    const pc_point shift = pc_image_shift(&call->metric, image);
    for (int l = 0; l < PC_LANES; l++)
      PC_UNROLL for (int a = 0; a < 4; a++) lanes.at[a][l] = own[l].at[a] + shift.at[a];
    pc_walk_tree(call, &lanes, call->roots + (int32_t)(item * PC_LANES / padded), shape, adding,
                 offsets);
  }
  for (int l = 0; l < PC_LANES && first + l < end; l++) {
    PC_UNROLL for (int c = 0; c < PC_BATCH; c++) {
      if (c >= call->channel_count || lanes.sums[c][l] == 0)
        continue;
      double *sum = &call->sums[c * call->pitch + first + l];
      if (adding == PC_IN_ORDER)
        *sum += lanes.sums[c][l];
      else if (adding == PC_IN_QUANTA)
        pc_add_to(sum, lanes.sums[c][l]);
      else
        pc_raise_real(sum, lanes.sums[c][l]);
    }
    if (call->doubts && lanes.charge[l] != 0)
      call->doubts[first + l] += call->doubt * lanes.charge[l];
  }
}

/* Each common case is compiled by itself. Only a Gaussian is added out of order. */
PC_INLINE void pc_direct_item(const pc_direct_arguments *call, int64_t item) {
  bool offsets = false;
  PC_UNROLL for (int c = 0; c < PC_BATCH; c++) offsets |= call->channels[c].axis[0] >= 0;
  const paraconv_shape shape = call->metric.shape;
  if (call->adding == PC_GREATEST)
    pc_sum_targets(call, item, PARACONV_GAUSSIAN, PC_GREATEST, false);
  else if (call->adding == PC_IN_QUANTA)
    pc_sum_targets(call, item, PARACONV_GAUSSIAN, PC_IN_QUANTA, true);
  else if (shape == PARACONV_GAUSSIAN && !offsets)
    pc_sum_targets(call, item, PARACONV_GAUSSIAN, PC_IN_ORDER, false);
  else if (shape == PARACONV_GAUSSIAN)
    pc_sum_targets(call, item, PARACONV_GAUSSIAN, PC_IN_ORDER, true);
  else if (shape == PARACONV_SPHERE && !offsets)
    pc_sum_targets(call, item, PARACONV_SPHERE, PC_IN_ORDER, false);
  else if (shape == PARACONV_SPHERE)
    pc_sum_targets(call, item, PARACONV_SPHERE, PC_IN_ORDER, true);
  else if (!offsets)
    pc_sum_targets(call, item, PARACONV_BOX, PC_IN_ORDER, false);
  else
    pc_sum_targets(call, item, PARACONV_BOX, PC_IN_ORDER, true);
}

#endif
