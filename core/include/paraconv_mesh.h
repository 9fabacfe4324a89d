/* Filtering samples that lie anywhere: the points or cells of a mesh, a cloud, or the globe.
 *
 *   result(i) = sum of K(x_i - x_j) size_j weight_j f_j / sum of K(x_i - x_j) size_j weight_j
 *
 * over the valid samples j. Make a mesh, make a plan for it, and execute that. The calls that take
 * a transport are collective; NULL stands for one process. A mesh serves one thread at a time. */
#ifndef PARACONV_MESH_H
#define PARACONV_MESH_H

#include "paraconv_exchange.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PARACONV_MAX_MESH_SAMPLES (INT64_C(1) << 30) /* on one rank */
#define PARACONV_MAX_MESH_LEVELS 65536

/* This rank's samples. The arrays are copied. */
typedef struct paraconv_mesh_options {
  size_t struct_size;
  int64_t count;
  const double *positions; /* x, y, z of each */
  /* Volumes, areas or lengths, kept to 24 bits; NULL means 1. A sample of size 0, such as a ghost,
   * gets a result and adds to none. */
  const double *sizes;
  /* NULL, or a depth for each: only samples whose depths agree to a float's precision interact. */
  const double *levels;
  /* The least and the greatest x, y and z of the domain, where a Periodic boundary wraps. An axis
   * whose two are equal takes the samples'. The ranks' bounds are joined. */
  double bounds[6];
  /* Samples at one position and with the same values count as one. Their sizes add up, as the
   * shares of a point do, unless this is set: then they are copies. */
  int32_t repeats_are_copies;
  /* The positions lie on a sphere round the origin, with z north. A kernel's first size counts. */
  int32_t on_globe;
  /* 3 for a volume, 2 for a surface and 1 for a line: a gradient has no more directions, and is
   * exact along even a weak one. 0 for a cloud, where too weak a direction has a slope of 0. */
  int32_t dimensions;
} paraconv_mesh_options;

typedef struct paraconv_mesh paraconv_mesh;

/* Uses the context's threads, and does not refer to it afterwards. */
PARACONV_API paraconv_status paraconv_mesh_create(const paraconv_transport *transport,
                                                  paraconv_context *context,
                                                  const paraconv_mesh_options *options,
                                                  paraconv_mesh **mesh, paraconv_error *error);
PARACONV_API void paraconv_mesh_destroy(paraconv_mesh *mesh);

/* Sets a flag for each sample: 1 if it has a size, but for each position only on one sample of one
 * rank. */
PARACONV_API paraconv_status paraconv_mesh_distinct(const paraconv_mesh *mesh, uint8_t *flags,
                                                    paraconv_error *error);

/* For a Gaussian, a Box or a Sphere in world units. Of the options, those of the grid are not read,
 * and only Periodic counts among the boundaries. With `east_north`, on the globe, the first two
 * components are a vector's east and north. The plan's domain is the samples, along x. */
PARACONV_API paraconv_status paraconv_mesh_plan_create(const paraconv_mesh *mesh,
                                                       const paraconv_kernel *kernel,
                                                       const paraconv_plan_options *options,
                                                       int32_t east_north, paraconv_plan **plan,
                                                       paraconv_error *error);

/* The job's box is all of this rank's samples. The mesh keeps what it has worked out for the last
 * kernel. Returns with the work done. */
PARACONV_API paraconv_status paraconv_mesh_execute(const paraconv_transport *transport,
                                                   paraconv_context *context, paraconv_mesh *mesh,
                                                   const paraconv_plan *plan,
                                                   const paraconv_job *job, paraconv_report *report,
                                                   paraconv_error *error);

#ifdef __cplusplus
}
#endif

#endif
