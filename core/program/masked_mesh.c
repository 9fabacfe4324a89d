/* A masked field on a mesh. There the engine sums over the neighbours before the program runs, and
 * hands it the means and moments as inputs. */
#include "program/masked.h"
#include "program/moments.h"

enum { MEAN, VALUE, WEIGHT, STORED, BLANKED };

PC_MAP(pc_mesh_result_map, pc_masking, (1, 1, 1, 1, 1), (1, 1)) {
  const double input = isnan(in[WEIGHT][0]) ? NAN : in[VALUE][0];
  const double result = settings->keep_holes & isnan(input) ? NAN : in[MEAN][0];
  const bool blanked = in[BLANKED][0] != 0;
  out[0][0] = blanked ? in[STORED][0] : result;
  out[1][0] = blanked ? 0 : input - result;
  return 0;
}

#ifndef __CUDACC__

paraconv_status pc_check_mesh_kernel(pc_builder *builder) {
  static const char *const names[] = {"A derivative of the Gaussian",
                                      "Box",
                                      "Laplacian of Gaussian",
                                      "Sphere",
                                      "Low Pass",
                                      "A custom kernel",
                                      "Spectral Cutoff"};
  const paraconv_kernel_options *kernel = builder->kernel;
  const int32_t *order = kernel->derivative_order;
  if (kernel->shape == PARACONV_GAUSSIAN
          ? order[0] || order[1] || order[2]
          : kernel->shape != PARACONV_BOX && kernel->shape != PARACONV_SPHERE)
    return PC_FAIL(builder->error, PARACONV_INVALID,
                   "%s needs a structured grid. A mesh or the globe takes a Gaussian, a Box or a "
                   "Sphere.",
                   names[kernel->shape]);
  if (kernel->units != PARACONV_WORLD)
    return PC_FAIL(builder->error, PARACONV_INVALID, "A mesh needs a kernel in world units.");
  if (builder->options->last_component_is_alpha && builder->options->components > 1)
    return PC_FAIL(builder->error, PARACONV_INVALID,
                   "An alpha needs a structured grid. On a mesh, make it a weight array.");
  if (builder->mesh->east_north && builder->options->components < 2)
    return PC_FAIL(builder->error, PARACONV_INVALID, "An east and a north are two components.");
  int64_t offset = 0; /* a back end sends the constants, which must not be none */
  return pc_add_constants(builder, sizeof(double), &offset);
}

void pc_add_mesh_filter(pc_builder *builder, const pc_masked *input, pc_id result, pc_id residual) {
  const pc_masking masking = builder->program->masking;
  builder->mesh->width = 1;
  builder->mesh->mean = pc_input(builder, "mean", PARACONV_FLOAT64, builder->options->components);
  PC_ADD_MAP(builder, pc_mesh_result_map, masking,
             .reads = {{builder->mesh->mean},
                       {input->value, PC_VALUE},
                       {input->weight, PC_FACTOR},
                       {input->blank ? input->value : 0},
                       {input->blank, PC_ABSENT}},
             .writes = {result, residual});
}

void pc_add_mesh_moments(pc_builder *builder, int width, bool crossed, pc_moments *moments) {
  pc_mesh_request *mesh = builder->mesh;
  const int64_t components = builder->options->components,
                groups = crossed ? pc_cross_groups((int)components) : components / width;
  mesh->width = width;
  mesh->crossed = crossed;
  moments->mean = mesh->mean =
      pc_input(builder, "mean", PARACONV_FLOAT64, crossed ? 0 : components);
  moments->covariance = mesh->covariance =
      pc_input(builder, "covariance", PARACONV_FLOAT64, groups * width * (width + 1) / 2);
  moments->total = mesh->total = pc_input(builder, "total", PARACONV_FLOAT64,
                                          moments->input.weight ? crossed ? 1 : groups : 0);
  moments->valid = 0;
}

#endif
