/* The subfilter covariance of a velocity u and a second field b, which follows it in the input. */
#include "operations/flow.h"

enum { DENSITY, VALID, VALUE, WEIGHT, BLANKED, GROUPS };
enum { COVARIANCE, CROSS };

/* The operands from GROUPS on are pairs xy, yz and xz of the groups of pc_cross_pick. */
enum { XY, YZ, XZ };

PC_INLINE int covary(int width, const pc_flow_settings *settings, double (*in)[PC_MOST_WIDTH],
                     double (*out)[PC_MOST_WIDTH]) {
  bool missing = isnan(in[WEIGHT][0]);
  PC_UNROLL for (int c = 0; c < 3 + width; c++) missing |= isnan(in[VALUE][c]);
  const double density = pc_filtered_density(settings, in[DENSITY][0], in[VALID][0]);
  const double scale = missing ? NAN : density;
  PC_UNROLL for (int j = 0; j < width; j++) {
    const double *first = in[GROUPS + (j ? j + 1 : 0)];
    const double column[3] = {first[XZ], first[YZ], in[GROUPS + (j < 2 ? 1 : 4)][j ? XZ : XY]};
    PC_UNROLL for (int i = 0; i < 3; i++) out[COVARIANCE][i * width + j] =
        in[BLANKED][0] != 0 ? 0 : scale * column[i];
  }
  return 0;
}

PC_MAP(pc_scalar_flux_map, pc_flow_settings, (1, 1, 4, 1, 1, 3, 3), (3)) {
  return covary(1, settings, in, out);
}

PC_MAP(pc_vector_flux_map, pc_flow_settings, (1, 1, 6, 1, 1, 3, 3, 3, 3, 3), (9, 3)) {
  covary(3, settings, in, out);
  PC_UNROLL for (int k = 0; k < 3; k++) {
    const int i = (k + 1) % 3, j = (k + 2) % 3;
    out[CROSS][k] = out[COVARIANCE][3 * i + j] - out[COVARIANCE][3 * j + i];
  }
  return 0;
}

#ifndef __CUDACC__

paraconv_status pc_build_covariance(pc_builder *builder) {
  const paraconv_plan_options *options = builder->options;
  const bool vector = options->components == 6;
  if (options->components != 4 && !vector)
    return PC_FAIL(
        builder->error, PARACONV_INVALID,
        "A covariance needs a velocity and then a scalar or a vector: 4 or 6 components, "
        "not %d.",
        (int)options->components);
  if (vector && builder->mesh && builder->mesh->east_north)
    return PC_FAIL(builder->error, PARACONV_INVALID,
                   "On the globe the second field must be a scalar.");
  pc_moments moments;
  PC_TRY(pc_add_cross_moments(builder, "A covariance", &moments));
  const pc_masked *input = &moments.input;
  const bool keep_holes = builder->program->masking.keep_holes;
  const paraconv_type type =
      pc_is_real(pc_result_type(options)) ? pc_result_type(options) : pc_real_type(options);
  pc_step step = {.map = vector ? &pc_vector_flux_map : &pc_scalar_flux_map,
                  .reads = {pc_density_of(&moments),
                            {moments.valid, PC_FACTOR},
                            {keep_holes ? input->value : 0, PC_VALUE},
                            {keep_holes ? input->weight : 0},
                            {input->blank, PC_ABSENT}}};
  for (int group = 0; group < pc_cross_groups((int)options->components); group++)
    step.reads[GROUPS + group] =
        (pc_operand){moments.covariance, .first = 6 * group + 3, .count = 3};
  step.writes[COVARIANCE] = pc_output(builder, "covariance", type, vector ? 9 : 3);
  step.writes[CROSS] = pc_output(builder, "cross", type, vector ? 3 : 0);
  pc_set_message(builder->withheld, "The second field is no vector.");
  const pc_flow_settings settings = pc_flow_settings_of(&moments);
  pc_add_map(builder, &step, &settings, sizeof settings);
  return PARACONV_OK;
}

#endif
