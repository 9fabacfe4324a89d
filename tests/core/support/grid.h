/* Boxes and values of any type, as the tests see them. */
#ifndef TESTS_GRID_H
#define TESTS_GRID_H

#include "harness.h"

static inline int64_t min_of(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t max_of(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t size_of(paraconv_box box, int axis) {
  return box.end[axis] - box.begin[axis];
}

static inline int64_t volume_of(paraconv_box box) {
  return size_of(box, 0) * size_of(box, 1) * size_of(box, 2);
}

static inline paraconv_box box_of(int64_t x, int64_t y, int64_t z) {
  return (paraconv_box){{0, 0, 0}, {x, y, z}};
}

static inline bool is_inside(paraconv_box box, const int64_t at[3]) {
  for (int axis = 0; axis < 3; axis++)
    if (at[axis] < box.begin[axis] || at[axis] >= box.end[axis])
      return false;
  return true;
}

/* The number of the sample `at` within `box`, x fastest. */
static inline int64_t index_in(paraconv_box box, const int64_t at[3]) {
  return ((at[2] - box.begin[2]) * size_of(box, 1) + at[1] - box.begin[1]) * size_of(box, 0) +
         at[0] - box.begin[0];
}

static inline void step_through(const paraconv_box *box, int64_t at[3]) {
  for (int axis = 0; ++at[axis] == box->end[axis] && axis < 2; axis++)
    at[axis] = box->begin[axis];
}

/* Visits the samples of a box that is not empty, in the order of index_in. */
#define FOR_EACH_SAMPLE(at, box) \
  for (int64_t(at)[3] = {(box).begin[0], (box).begin[1], (box).begin[2]}; (at)[2] < (box).end[2]; \
       step_through(&(box), at))

enum { TYPE_COUNT = PARACONV_UINT64 + 1 };

typedef struct type_facts {
  const char *name;
  int64_t size;
  double least;
  double most;
} type_facts;

extern const type_facts TYPES[TYPE_COUNT];

static inline bool is_integer(paraconv_type type) { return type > PARACONV_FLOAT64; }

double load_value(const void *values, paraconv_type type, int64_t index);
/* `value` must be one that the type holds, but for rounding to float. */
void store_value(void *values, paraconv_type type, int64_t index, double value);

#endif
