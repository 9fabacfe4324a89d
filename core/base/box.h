/* Arithmetic on boxes of samples. It is all inline, so that the VTK layer shares it. */
#ifndef PARACONV_BOX_H
#define PARACONV_BOX_H

#include "paraconv.h"

#include <stdbool.h>

static inline int64_t pc_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t pc_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t pc_ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
static inline int64_t pc_round_up(int64_t a, int64_t b) { return pc_ceil_div(a, b) * b; }

static inline int64_t pc_box_size(const paraconv_box *box, int axis) {
  return box->end[axis] - box->begin[axis];
}

typedef struct pc_sizes {
  int64_t along[3];
} pc_sizes;

static inline pc_sizes pc_box_sizes(const paraconv_box *box) {
  const pc_sizes sizes = {{pc_box_size(box, 0), pc_box_size(box, 1), pc_box_size(box, 2)}};
  return sizes;
}

static inline bool pc_box_empty(const paraconv_box *box) {
  return box->end[0] <= box->begin[0] || box->end[1] <= box->begin[1] ||
         box->end[2] <= box->begin[2];
}

static inline int64_t pc_box_volume(const paraconv_box *box) {
  return pc_box_empty(box) ? 0 : pc_box_size(box, 0) * pc_box_size(box, 1) * pc_box_size(box, 2);
}

static inline paraconv_box pc_box_intersection(const paraconv_box *a, const paraconv_box *b) {
  paraconv_box both;
  for (int axis = 0; axis < 3; axis++) {
    both.begin[axis] = pc_max(a->begin[axis], b->begin[axis]);
    both.end[axis] = pc_min(a->end[axis], b->end[axis]);
  }
  return both;
}

static inline paraconv_box pc_box_shifted(paraconv_box box, const int8_t shift[3]) {
  for (int axis = 0; axis < 3; axis++)
    box.begin[axis] += shift[axis], box.end[axis] += shift[axis];
  return box;
}

static inline bool pc_boxes_meet(const paraconv_box *a, const paraconv_box *b) {
  for (int axis = 2; axis >= 0; axis--)
    if (pc_max(a->begin[axis], b->begin[axis]) >= pc_min(a->end[axis], b->end[axis]))
      return false;
  return true;
}

static inline bool pc_box_contains(const paraconv_box *outer, const paraconv_box *inner) {
  for (int axis = 0; axis < 3; axis++)
    if (inner->begin[axis] < outer->begin[axis] || inner->end[axis] > outer->end[axis])
      return false;
  return true;
}

/* The smallest box that holds both. */
static inline paraconv_box pc_box_hull(const paraconv_box *a, const paraconv_box *b) {
  if (pc_box_empty(a) || pc_box_empty(b))
    return pc_box_empty(a) ? *b : *a;
  paraconv_box hull;
  for (int axis = 0; axis < 3; axis++) {
    hull.begin[axis] = pc_min(a->begin[axis], b->begin[axis]);
    hull.end[axis] = pc_max(a->end[axis], b->end[axis]);
  }
  return hull;
}

/* The part of `view` within `box`, which it contains. */
static inline paraconv_view pc_view_crop(const paraconv_view *view, const paraconv_box *box) {
  paraconv_view part = *view;
  int64_t offset = 0;
  for (int axis = 0; axis < 3; axis++)
    offset += (box->begin[axis] - view->box.begin[axis]) * view->stride[axis];
  part.data = (char *)view->data + offset * paraconv_type_size(view->type);
  part.box = *box;
  return part;
}

/* Part `index`, with x fastest, of a box that is cut into parts of `size`. */
static inline paraconv_box pc_box_part(const paraconv_box *box, const int64_t size[3],
                                       int64_t index) {
  paraconv_box part;
  for (int axis = 0; axis < 3; axis++) {
    const int64_t count = pc_ceil_div(pc_box_size(box, axis), size[axis]);
    part.begin[axis] = box->begin[axis] + index % count * size[axis];
    part.end[axis] = pc_min(part.begin[axis] + size[axis], box->end[axis]);
    index /= count;
  }
  return part;
}

/* Sizes the parts of a box, rows first, to hold at most `samples` or one. Returns how many. */
static inline int64_t pc_box_cut(const paraconv_box *box, int64_t samples, int64_t size[3]) {
  int64_t parts = 1;
  for (int axis = 0; axis < 3; axis++) {
    const int64_t whole = pc_box_size(box, axis);
    size[axis] = pc_ceil_div(whole, pc_ceil_div(whole, pc_max(samples, 1)));
    parts *= pc_ceil_div(whole, size[axis]);
    samples /= whole;
  }
  return parts;
}

/* Cuts `box` less `hole`, which lies within it, into disjoint boxes. Returns how many. */
static inline int pc_box_subtract(const paraconv_box *box, const paraconv_box *hole,
                                  paraconv_box rest[6]) {
  paraconv_box left = *box;
  int count = 0;
  for (int axis = 2; axis >= 0; axis--) {
    if (left.begin[axis] < hole->begin[axis]) {
      rest[count] = left;
      rest[count++].end[axis] = left.begin[axis] = hole->begin[axis];
    }
    if (left.end[axis] > hole->end[axis]) {
      rest[count] = left;
      rest[count++].begin[axis] = left.end[axis] = hole->end[axis];
    }
  }
  return count;
}

#endif
