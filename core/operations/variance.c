/* The variance of each component under the kernel, with the masks and weights of its convolution.
 */
#include "program/masked.h"

enum { VARIANCE, VALUE, WEIGHT, BLANKED };

PC_MAP(pc_variance_map, pc_masking, (1, 1, 1, 1), (1)) {
  const bool hole = settings->keep_holes & (isnan(in[VALUE][0]) | isnan(in[WEIGHT][0]));
  out[0][0] = in[BLANKED][0] != 0 ? 0 : hole ? NAN : in[VARIANCE][0];
  return 0;
}

#ifndef __CUDACC__

paraconv_status pc_build_variance(pc_builder *builder) {
  const paraconv_plan_options *options = builder->options;
  pc_moments moments;
  PC_TRY(pc_add_moments(builder, "The variance", 1, &moments));
  const paraconv_type type = pc_result_type(options);
  const pc_id variance = pc_output(
      builder, "variance", pc_is_real(type) ? type : pc_real_type(options), options->components);
  const pc_masking masking = builder->program->masking;
  PC_ADD_MAP(builder, pc_variance_map, masking,
             .reads = {{moments.covariance},
                       {masking.keep_holes ? moments.input.value : 0, PC_VALUE},
                       {masking.keep_holes ? moments.input.weight : 0},
                       {moments.input.blank, PC_ABSENT}},
             .writes = {variance});
  return PARACONV_OK;
}

#endif
