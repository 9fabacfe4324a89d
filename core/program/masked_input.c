/* Declaring a masked field, and deciding which of its samples count. */
#include "program/masked.h"

static bool misses_outside(const pc_lattice *lattice, const pc_stencil *stencil, int axis) {
  return lattice->edge[axis].rule == PARACONV_RENORMALIZE && stencil->taps[axis] > 1;
}

static bool can_rescale(const pc_builder *builder, const pc_masked *input) {
  const pc_stencil *stencil = &input->weights->stencil;
  /* A wall that is not zero would have to drop out in the corners. */
  bool can = stencil->terms == 1 && !builder->program->masking.drop_nan && !input->weight &&
             !input->blank && !(pc_walled_axes(builder->lattice) && builder->program->wall != 0);
  for (int axis = 0; axis < 3; axis++)
    can &= !stencil->line[0][axis].varying;
  return can;
}

static paraconv_status add_edge_factors(pc_weights *weights, int axis, int64_t size,
                                        paraconv_error *error) {
  pc_stencil *stencil = &weights->stencil;
  const int64_t taps = stencil->taps[axis], below = stencil->below[axis];
  const int64_t count = pc_min(size, taps - 1);
  PC_TRY(pc_stencil_extend(stencil, count, &weights->edge_factors[axis], error));
  const pc_line *line = &stencil->line[0][axis];
  for (int64_t entry = 0; entry < count; entry++) {
    const int64_t first = (entry < below ? entry : size - count + entry) - below;
    long double inside = 0;
    for (int64_t k = pc_max(0, -first); k < pc_min(taps, size - first); k++)
      inside += stencil->table[line->offset + k];
    stencil->table[weights->edge_factors[axis] + entry] = pc_ratio(line->sum, (double)inside);
  }
  weights->rescales[axis] = true;
  return PARACONV_OK;
}

static pc_masking masking_of(const paraconv_plan_options *options, const pc_stencil *stencil) {
  const bool rounded =
      options->input_type == PARACONV_FLOAT32 && isfinite((float)options->missing_marker);
  const bool can_be_nan = pc_is_real(options->input_type) || options->use_missing_marker ||
                          (options->weighted && pc_is_real(options->weight_type));
  const bool drop_nan =
      can_be_nan && options->missing != PARACONV_PROPAGATE && stencil->can_renormalize;
  return (pc_masking){.marker = !options->use_missing_marker ? NAN
                                : rounded                    ? (float)options->missing_marker
                                                             : options->missing_marker,
                      .blank_bits = options->blank_bits,
                      .drop_nan = drop_nan,
                      .keep_holes = drop_nan && options->missing == PARACONV_IGNORE};
}

paraconv_status pc_add_masked_input(pc_builder *builder, paraconv_type type, bool rescales,
                                    pc_masked *input) {
  const paraconv_plan_options *options = builder->options;
  input->value = pc_input(builder, "input", options->input_type, options->components);
  input->weight = pc_input(builder, "weight", options->weight_type, options->weighted != 0);
  input->blank = pc_input(builder, "blank", PARACONV_UINT8, options->blank_bits != 0);
  PC_TRY(pc_add_weights(builder, builder->kernel, type, &input->weights));

  const pc_stencil *stencil = &input->weights->stencil;
  bool outside_is_missing = false;
  for (int axis = 0; axis < 3; axis++)
    outside_is_missing |= misses_outside(builder->lattice, stencil, axis);
  if (!stencil->can_renormalize && (outside_is_missing || input->weight))
    return PC_FAIL(builder->error, PARACONV_INVALID,
                   "A kernel with negative weights, such as a derivative, cannot be renormalized, "
                   "which %s needs.",
                   outside_is_missing ? "the Renormalize boundary" : "a weight array or a density");

  pc_masking *masking = &builder->program->masking;
  *masking = masking_of(options, stencil);
  rescales = rescales && can_rescale(builder, input);
  for (int axis = 0; axis < 3 && rescales; axis++)
    if (misses_outside(builder->lattice, stencil, axis))
      PC_TRY(add_edge_factors(input->weights, axis, builder->lattice->edge[axis].size,
                              builder->error));
  masking->renormalize = stencil->can_renormalize &&
                         (masking->drop_nan || input->blank || (outside_is_missing && !rescales));
  return PARACONV_OK;
}
