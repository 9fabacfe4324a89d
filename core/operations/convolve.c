/* The convolution of a field, and what it leaves of the input. */
#include "program/masked.h"

#ifndef __CUDACC__

paraconv_status pc_build_convolve(pc_builder *builder) {
  const paraconv_plan_options *options = builder->options;
  const paraconv_type type = pc_result_type(options);
  const bool in_float = pc_fits_float(options->input_type) && pc_fits_float(type);
  pc_masked input;
  PC_TRY(
      pc_add_masked_input(builder, in_float ? PARACONV_FLOAT32 : PARACONV_FLOAT64, true, &input));
  const pc_id result = pc_output(builder, "result", type, options->components);
  const pc_id residual = pc_output(builder, "residual", pc_real_type(options), options->components);
  return pc_add_masked_filter(builder, &input, result, residual);
}

#endif
