/* Samples with a field, a way to filter them, and what comes of it. */
#ifndef TESTS_MESH_CLOUD_H
#define TESTS_MESH_CLOUD_H

#include "harness.h"

#include <paraconv_mesh.h>

typedef struct cloud {
  int64_t count, components;
  double *positions, *sizes, *levels;
  double *values, *weights;   /* the last may be NULL, like the levels */
  paraconv_mesh_options mesh; /* these two without what the arrays decide */
  paraconv_plan_options plan;
  paraconv_kernel_options kernel;
  bool east_north;
} cloud;

/* In a unit cube, square or line whose spacing grows `grading`-fold along each axis, with the sizes
 * to match and random values. The kernel is a Gaussian. */
cloud graded_cloud(int64_t count, int dimensions, double grading, int64_t components, double sigma);
/* On the unit sphere. */
cloud globe_cloud(int64_t count, int64_t components, double sigma);
void set_sigma(cloud *c, double sigma);

/* The plan's outputs in their order, in double. */
typedef struct outcome {
  paraconv_status status;
  paraconv_error error;
  paraconv_report report;
  double *arrays[5];
} outcome;

/* Has room for any operation. */
outcome new_outcome(const cloud *c);
/* Fails no case, so any thread may call it. */
void filter_among(const paraconv_transport *transport, paraconv_context *context, const cloud *c,
                  outcome *out);
/* Alone, and it must succeed. */
outcome filtered(const cloud *c);

/* Runs each part on a thread of its own, as a rank. */
enum { MOST_RANKS = 5 };
void filter_as_ranks(const cloud *parts, const paraconv_context_options *options, outcome *outcomes,
                     int ranks);

/* Under one sample's kernel, straight from the definitions. The moments are of the first three
 * components. */
typedef struct plain_sum {
  double total, density; /* the second is the mean weight */
  double mean[8], variance[8], covariance[3][3];
  double slope[3][3]; /* [component][axis], where the samples span the first `dimensions` axes */
} plain_sum;
plain_sum sum_plainly(const cloud *c, int64_t target, int dimensions);

#endif
