/* What to compute (a problem), how to run it (a setup), and what came out (an outcome). */
#ifndef TESTS_PROBLEM_H
#define TESTS_PROBLEM_H

#include "grid.h"

/* Fields are interleaved over the domain, and hold values that their types can hold exactly. */
typedef struct problem {
  paraconv_kernel_options kernel;
  paraconv_plan_options plan;
  double *input;
  double *weight;
  double *blank;
  bool residual;
} problem;

typedef enum layout {
  INTERLEAVED,
  SEPARATE_ARRAYS, /* a view for each component; outputs are planar instead */
  PLANAR,
  PADDED,    /* interleaved, with gaps after rows and slices and an odd start */
  SCRAMBLED, /* axes in any order and direction, with gaps */
  LAYOUT_COUNT
} layout;

typedef enum cover {
  WHOLE_DOMAIN,
  LEAST_BOXES, /* only what paraconv_plan_source_boxes asks for */
  PIECES,      /* cut at random, and followed by a view of wrong values that must lose */
  COVER_COUNT
} cover;

/* All zeros: the whole output domain, from and to interleaved host memory. */
typedef struct setup {
  paraconv_box box;
  layout source_layout;
  layout output_layout;
  cover cover;
  paraconv_memory source_memory;
  paraconv_memory output_memory;
  bool no_report;
  bool keep_input; /* the sources get a version that no earlier call had */
  int32_t threads;
  int64_t memory_limit;
  paraconv_context *context; /* used as it is configured */
  paraconv_progress progress;
  void *progress_user;
} setup;

typedef enum output { RESULT, RESIDUAL, STRESS, ENERGY, FLUX, OUTPUT_COUNT } output;

typedef struct outcome {
  paraconv_status status; /* its message is in LAST_ERROR */
  paraconv_report report;
  paraconv_plan_info info;
  paraconv_box box;
  double *values[OUTPUT_COUNT]; /* interleaved over `box`; NULL where not wanted */
} outcome;

extern const char *const OUTPUT_NAMES[OUTPUT_COUNT];

/* A float32 Gaussian of sigma 1 on unit spacing, as yet without values. */
problem *new_problem(int64_t x, int64_t y, int64_t z);
problem *copy_problem(const problem *original);
void use_box(problem *p, double width);
void use_weights(problem *p, const char *text);
void use_boundary(problem *p, paraconv_boundary boundary);

int64_t value_count(const problem *p);
/* 0 for an output that the problem does not want. */
int64_t components_of(const problem *p, output which);
paraconv_type type_of(const problem *p, output which);

void print_problem(const problem *p);
void print_setup(const setup *how);

void destroy_context(void *context);
/* Both are destroyed with the case. */
paraconv_context *new_context(paraconv_device device, int64_t memory_limit);
paraconv_status make_plan(const problem *p, paraconv_plan **plan);

/* Fails the case if the call wrote to a source, or to an output outside its box. */
outcome try_problem(const problem *p, const setup *how);
/* The same, and fails it unless the call succeeds. `how` may be NULL. */
outcome run_problem(const problem *p, const setup *how);

/* Fails the case unless `part` has the bits that `whole` has over the same box. */
void check_same_bits(const problem *p, const outcome *whole, const outcome *part);

/* The least memory limit that the problem runs in, as the error for a tiny one names it. */
int64_t least_memory_limit(const problem *p, const setup *how);

#endif
