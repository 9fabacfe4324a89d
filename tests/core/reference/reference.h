/* The right answer to a problem, by padding once and summing in long double. It is written from
 * the manual's formulas and shares no code with the library. */
#ifndef TESTS_REFERENCE_H
#define TESTS_REFERENCE_H

#include "problem.h"

/* The weights that one output gives to the samples `first` to `last` away from it. */
typedef struct tap_row {
  int64_t first;
  int64_t last;
  double *weights;
} tap_row;

typedef struct reference_kernel {
  int terms;           /* separable ones; 0 for a dense kernel */
  tap_row *rows[3][3]; /* [term][axis][sample of the domain, from 0] */
  double *dense;       /* over `reach`, by the sample's offset from the output */
  paraconv_box reach;  /* the offsets that any output reads */
  bool varies;         /* the taps differ from output to output */
  bool has_negative;
  bool has_zero;
} reference_kernel;

bool is_flat(const problem *p, int axis);
bool is_stretched(const problem *p, int axis);
bool shares_end(const problem *p, int axis);

/* Where the sample `index` of the padded axis, counted from the domain's first, comes from. */
typedef struct image {
  int64_t index;  /* the nearest sample where `outside` */
  bool outside;   /* Constant, Renormalize or Crop */
  bool flipped;   /* by Antisymmetric */
  int turns;      /* by Extrapolate, each of which changes the sign, */
  double ends[2]; /* and adds multiples of the first and the last sample */
} image;
image image_of(const problem *p, int axis, int64_t index);

/* Of the padded axis, in world units: a sample's width, and the signed step to the next one. */
double sample_width(const problem *p, int axis, int64_t index);
double step_after(const problem *p, int axis, int64_t index);

tap_row built_in_taps(const problem *p, int axis, int order, int64_t index);
reference_kernel make_reference_kernel(const problem *p);
paraconv_box output_domain_of(const problem *p, const reference_kernel *kernel);
/* The sum of the weights of the output `at`, or of their absolute values. */
double kernel_sum(const problem *p, const reference_kernel *kernel, const int64_t at[3],
                  bool absolute);

/* One component over the output domain and the kernel's reach. */
typedef struct padded {
  paraconv_box box;
  double *values; /* NaN where missing and not masked */
  double *weight;
  double
      *mask; /* 0 or 1; a masked sample has value and weight 0, and one of weight 0 has value 0 */
} padded;

bool is_blanked(const problem *p, int64_t sample);
bool is_missing(const problem *p, int64_t sample, int64_t component);
bool renormalises(const problem *p, const reference_kernel *kernel);
paraconv_box padded_box_of(const problem *p, const reference_kernel *kernel);
padded pad(const problem *p, const reference_kernel *kernel, int64_t component);

/* K(values) over the output domain; with `absolute`, by the weights' absolute values. */
double *convolve(const problem *p, const reference_kernel *kernel, const double *values,
                 bool absolute);

/* Values over the output domain, and how far each may be off. */
typedef struct expectation {
  paraconv_box box;
  double *values[OUTPUT_COUNT];
  double *bounds[OUTPUT_COUNT];
  double *filled; /* the result before holes and blanks are put back, which the strain reads */
  double *filled_bounds;
  bool *borderline; /* for each value of the result: rounding decides whether it is NaN */
  bool propagates;
  bool exact_infinities; /* otherwise NaN and Inf may stand for each other */
} expectation;

double relative_error_bound(const problem *p);
/* K(values * weight * other) of padded fields; `other` may be NULL. */
double *convolve_weighted(const problem *p, const reference_kernel *kernel, const padded *field,
                          const double *other);
double largest_finite(const double *values, int64_t count);
expectation expect(const problem *p);
void expect_stress(const problem *p, const reference_kernel *kernel, expectation *e);

/* Turns a problem whose kernel has no negative weights into a deconvolution. */
void make_restoration(problem *p);
void expect_restoration(const problem *p, expectation *e);

/* Both fail the case unless the outcome is within the bounds. */
void check_outcome(const problem *p, const expectation *e, const outcome *got);
outcome check_problem(const problem *p, const setup *how);

/* A Spectral Cutoff of a long and a short wave, and what it keeps of them over the domain. */
problem *two_waves(int64_t number, double **kept);
void check_wave(const problem *p, const double *kept, const double *found, paraconv_box box);

#endif
