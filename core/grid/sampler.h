/* Reading a padded field: the boundary rules as index maps. Shared by the CPU and the GPU. */
#ifndef PARACONV_SAMPLER_H
#define PARACONV_SAMPLER_H

#include "base/array.h"

/* What the boundary does to a sample. The marks of the three axes are added, so each has two bits.
 */
enum { PC_FLIP = 1, PC_CONSTANT = 4, PC_OUTSIDE = 16 };

PC_INLINE bool pc_is_flipped(int marks) { return (marks & PC_FLIP) != 0; }
PC_INLINE bool pc_is_constant(int marks) { return (marks & 3 * PC_CONSTANT) != 0; }
PC_INLINE bool pc_is_outside(int marks) { return marks >= PC_OUTSIDE; }

/* An axis of the domain: indices 0 to size - 1, and what lies beyond them. */
typedef struct pc_edge {
  int64_t size;
  paraconv_boundary rule;
  bool cells;
} pc_edge;

typedef struct pc_image {
  int64_t index;
  int marks;
} pc_image;

PC_INLINE bool pc_is_periodic(const pc_edge *edge) {
  return edge->rule == PARACONV_PERIODIC || edge->rule == PARACONV_PERIODIC_SHARED_END;
}

PC_INLINE int64_t pc_period(const pc_edge *edge) {
  const bool shared = edge->rule == PARACONV_PERIODIC_SHARED_END && !edge->cells && edge->size > 1;
  return edge->size - shared;
}

/* 1 where a reflection turns about the end sample, 0 where it turns about the face beyond it. */
PC_INLINE int pc_turns_on_sample(const pc_edge *edge) {
  return edge->size > 1 &&
         (edge->rule == PARACONV_MIRROR || (edge->rule == PARACONV_ANTISYMMETRIC && !edge->cells));
}

/* The sample of the domain that stands for index `i`. */
PC_INLINE pc_image pc_fold(const pc_edge *edge, int64_t i) {
  const int64_t last = edge->size - 1;
  pc_image image = {i, 0};
  if (i >= 0 && i <= last)
    return image;
  const int64_t beyond = i < 0 ? -1 - i : i - edge->size; /* 0 for the first sample outside */
  if (pc_is_periodic(edge)) {
    const int64_t period = pc_period(edge), past = i < 0 ? beyond : i - period;
    const int64_t turn = past < period ? past : past % period;
    image.index = i < 0 ? period - 1 - turn : turn;
  } else if (edge->rule == PARACONV_REFLECT || edge->rule == PARACONV_MIRROR ||
             edge->rule == PARACONV_ANTISYMMETRIC) {
    const int skip = pc_turns_on_sample(edge);
    const int64_t sweep = edge->size - skip, sweeps = beyond < sweep ? 0 : beyond / sweep;
    const int64_t inward = beyond - sweeps * sweep + skip;
    const bool odd = sweeps % 2 == 0;
    image.index = (i < 0) == odd ? inward : last - inward;
    image.marks = odd && edge->rule == PARACONV_ANTISYMMETRIC ? PC_FLIP : 0;
  } else {
    image.index = i < 0 ? 0 : last;
    image.marks = edge->rule == PARACONV_CONSTANT      ? PC_CONSTANT
                  : edge->rule == PARACONV_RENORMALIZE ? PC_OUTSIDE
                                                       : 0;
  }
  return image;
}

/* From a stage's own index to a buffer's. The buffer holds indices begin to end - 1, which may lie
 * outside the domain if it is padded; any other index is folded into them. */
typedef struct pc_axis_map {
  pc_edge edge;
  int64_t start; /* the index that the stage calls 0 */
  int64_t begin, end;
} pc_axis_map;

PC_INLINE pc_image pc_look_up(const pc_axis_map *map, int64_t local) {
  pc_image image = {map->start + local, 0};
  if (image.index < map->begin || image.index >= map->end)
    image = pc_fold(&map->edge, image.index);
  image.index -= map->begin;
  return image;
}

typedef struct pc_sampler {
  pc_array array; /* from each map's begin */
  pc_axis_map map[3];
  double wall; /* the boundary value */
} pc_sampler;

/* The offset (as `index`) and the marks of a sample's first component. */
PC_INLINE pc_image pc_locate(const pc_sampler *sampler, int64_t x, int64_t y, int64_t z) {
  const pc_image i = pc_look_up(&sampler->map[0], x), j = pc_look_up(&sampler->map[1], y),
                 k = pc_look_up(&sampler->map[2], z);
  const pc_image sample = {pc_offset(&sampler->array, i.index, j.index, k.index),
                           i.marks + j.marks + k.marks};
  return sample;
}

/* A stored value as the padded field has it. Outside is 0, so that it drops out of every sum. */
#define PC_PADDED(value, marks, wall) \
  (pc_is_outside(marks)    ? 0 \
   : pc_is_constant(marks) ? (wall) \
   : pc_is_flipped(marks)  ? 2 * (wall) - (value) \
                           : (value))

#endif
