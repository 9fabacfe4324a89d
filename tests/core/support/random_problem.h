/* Random problems and setups, built in this order: kernel, grid, values, masks, setup. */
#ifndef TESTS_RANDOM_PROBLEM_H
#define TESTS_RANDOM_PROBLEM_H

#include "problem.h"

typedef enum family {
  SMALL_RADIUS,  /* separable, 1 to 8 on every axis */
  MIXED_RADII,   /* 0 to 8 */
  MEDIUM_RADIUS, /* 9 to 40 */
  HUGE_RADIUS,   /* hundreds */
  DERIVATIVE,
  LAPLACIAN,
  SEPARABLE_CUSTOM,
  DENSE_CUBE, /* 3, 5 or 7 on every axis */
  DENSE_OTHER,
  SPHERE,
  FFT_SIZED,
  FAMILY_COUNT
} family;

/* A problem whose grid is flat along the axes that are not in the mask `axes` (x is 1). Successive
 * `variant`s go through the family's sizes, each in float and in double. */
problem *random_kernel(family kind, int axes, int64_t variant);
int random_axes(void);

void random_types(problem *p);
/* Sizes, origin, centring and boundaries. A large grid spans several GPU blocks. */
void random_grid(problem *p, bool large);
void random_values(problem *p);

/* All of the above. */
problem *random_problem(family kind, int64_t variant);
/* The same for the same `setting`. */
problem *small_problem(int64_t setting);
/* With a kernel that can be renormalised, and a floating-point result. */
problem *random_smoothing_problem(int64_t variant);
void make_weights_positive(problem *p);

/* Puts `value` at a few places, some of them on edges. */
void sprinkle(problem *p, double value);
void add_holes(problem *p);
void add_blanks(problem *p);
void add_weight(problem *p);
void add_renormalize(problem *p);
void add_random_masks(problem *p);

/* Rewrites the kernel's size in world units, on a random spacing or on stretched coordinates. */
void use_world_units(problem *p, bool stretched);

paraconv_box random_box_within(paraconv_box box);
/* Any layout, cover, box, memory and thread count. */
setup random_setup(const problem *p);

#endif
