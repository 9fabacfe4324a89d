/* The weights of a masked field that need maps of their own: an alpha, and those that cancel. */
#include "program/masked.h"

PC_MAP(pc_alpha_map, int, (1, 1), (1)) {
  out[0][0] = group == *settings ? in[1][0] : in[0][0] * in[1][0];
  return 0;
}

enum { RATIO, TOTAL, MAGNITUDE };

PC_MAP(pc_cancelled_map, double, (1, 1, 1), (1)) {
  out[0][0] = in[MAGNITUDE][0] <= *settings * in[TOTAL][0] ? in[RATIO][0] : NAN;
  return 0;
}

#ifndef __CUDACC__

/* The most by which a ratio may magnify the data's departure from their middle: a little over twice
 * what the whole Low Pass does, which is 1.34 for each axis. */
static double most_gain(const pc_builder *builder, const pc_stencil *stencil) {
  if (pc_is_first_release(builder->options)) /* which promised the ratio itself up to here */
    return 100;
  return 2 + (stencil->taps[0] > 1) + (stencil->taps[1] > 1) + (stencil->taps[2] > 1);
}

pc_id pc_add_alpha(pc_builder *builder, pc_id value, pc_id weight) {
  const int last = (int)builder->options->components - 1;
  const pc_id weights = pc_temporary(builder, PARACONV_FLOAT64, last + 1);
  PC_ADD_MAP(builder, pc_alpha_map, last,
             .reads = {{value, PC_VALUE, .first = last, .count = 1}, {weight, PC_FACTOR}},
             .writes = {weights}, .pads = pc_walled_axes(builder->lattice));
  return weights;
}

paraconv_status pc_drop_cancelled(pc_builder *builder, const pc_masked *input, pc_id shares,
                                  pc_id total, pc_id *const *fields, int count) {
  const pc_program *program = builder->program;
  /* An edge alone leaves at least half of each line's weight. */
  if (!shares || !input->weights->stencil.has_negative ||
      !(program->masking.drop_nan || input->weight || input->blank))
    return PARACONV_OK;
  pc_weights *absolute = NULL;
  PC_TRY(pc_copy_weights(builder, input->weights, &absolute));
  for (int64_t i = 0; i < absolute->stencil.table_size; i++)
    absolute->stencil.table[i] = fabs(absolute->stencil.table[i]);
  const pc_id magnitude = pc_add_filter(builder, absolute, shares, true);
  const double gain = most_gain(builder, &absolute->stencil);
  for (int i = 0; i < count; i++) {
    const pc_id from = *fields[i];
    *fields[i] =
        pc_temporary(builder, program->fields[from].type, program->fields[from].components);
    PC_ADD_MAP(builder, pc_cancelled_map, gain,
               .reads = {{from},
                         {total, .count = (int32_t)program->fields[shares].components},
                         {magnitude}},
               .writes = {*fields[i]}, .pads = pc_periodic_axes(builder->lattice));
  }
  return PARACONV_OK;
}

#endif
