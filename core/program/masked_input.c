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

/* Unpacking with a scale and an offset leaves a real this far from the marker. */
static const double MARKER_TOLERANCE = 1e-6;

/* A value as the input's type has it. `side` says to which whole number it goes. */
static double as_stored(paraconv_type type, double value, double (*side)(double)) {
  const double most = pc_largest(pc_fits_float(type) ? PARACONV_FLOAT32 : PARACONV_FLOAT64);
  value = fmax(-most, fmin(pc_is_real(type) ? value : side(value), most));
  return pc_fits_float(type) ? (float)value : value;
}

static pc_marks marks_of(const paraconv_plan_options *options) {
  const paraconv_type type = options->input_type;
  pc_marks marks = PC_NO_MARKS;
  const double marker = as_stored(type, options->missing_marker, rint);
  const double tolerance =
      pc_is_real(type) ? as_stored(type, MARKER_TOLERANCE * fabs(marker), rint) : 0;
  /* The type may hold nothing that matches. */
  if (options->use_missing_marker &&
      fabs(marker - options->missing_marker) <= MARKER_TOLERANCE * fabs(marker) * pc_is_real(type))
    marks.marker = marker, marks.tolerance = tolerance;
  if (options->use_valid_range) {
    marks.least = as_stored(type, options->valid_range[0], ceil);
    marks.most = as_stored(type, options->valid_range[1], floor);
  }
  return marks;
}

static pc_masking masking_of(const paraconv_plan_options *options, bool can_renormalize) {
  const pc_marks marks = marks_of(options);
  const bool can_be_nan = pc_is_real(options->input_type) || pc_any_marks(&marks) ||
                          (options->weighted && pc_is_real(options->weight_type));
  const bool drop_nan = can_be_nan && options->missing != PARACONV_PROPAGATE && can_renormalize;
  return (pc_masking){.marks = marks,
                      .blank_bits = options->blank_bits,
                      .drop_nan = drop_nan,
                      .keep_holes = drop_nan && options->missing == PARACONV_IGNORE,
                      .nan_outweighs = pc_is_first_release(options)};
}

/* A filled hole may rest on the faintest weight alone. Down to this one, a float holds its products
 * with values from 1e-20 on. */
static const double FAINTEST_IN_FLOAT = 1e-18;

paraconv_status pc_add_masked_input(pc_builder *builder, paraconv_type type, bool rescales,
                                    pc_masked *input) {
  const paraconv_plan_options *options = builder->options;
  input->value = pc_input(builder, "input", options->input_type, options->components);
  input->weight = pc_input(builder, "weight", options->weight_type, options->weighted != 0);
  input->blank = pc_input(builder, "blank", PARACONV_UINT8, options->blank_bits != 0);
  builder->program->surveyed = input->value;
  if (builder->mesh) {
    input->weights = NULL;
    builder->program->masking = masking_of(options, true);
    return pc_check_mesh_kernel(builder);
  }
  if (options->last_component_is_alpha && options->components > 1)
    input->weight = pc_add_alpha(builder, input->value, input->weight);
  builder->program->nan_spreads = !input->weight && !input->blank;
  /* The product of a weight and a value can leave a float's range. */
  PC_TRY(pc_add_weights(builder, builder->kernel, input->weight ? PARACONV_FLOAT64 : type,
                        &input->weights));

  const pc_stencil *stencil = &input->weights->stencil;
  bool outside_is_missing = false;
  for (int axis = 0; axis < 3; axis++)
    outside_is_missing |= misses_outside(builder->lattice, stencil, axis);
  if (!stencil->can_renormalize && (outside_is_missing || input->weight))
    return PC_FAIL(builder->error, PARACONV_INVALID,
                   "A kernel with negative weights, such as a derivative, cannot be renormalized, "
                   "which %s needs.",
                   outside_is_missing ? "the Renormalize boundary"
                                      : "a weight array, an alpha or a density");

  pc_masking *masking = &builder->program->masking;
  *masking = masking_of(options, stencil->can_renormalize);
  rescales = rescales && can_rescale(builder, input);
  for (int axis = 0; axis < 3 && rescales; axis++)
    if (misses_outside(builder->lattice, stencil, axis))
      PC_TRY(add_edge_factors(input->weights, axis, builder->lattice->edge[axis].size,
                              builder->error));
  masking->renormalize = stencil->can_renormalize &&
                         (masking->drop_nan || input->blank || (outside_is_missing && !rescales));
  input->weights->divides = pc_has_denominator(builder->program, input);
  if (masking->renormalize && !masking->keep_holes && stencil->faintest < FAINTEST_IN_FLOAT)
    input->weights->type = PARACONV_FLOAT64;
  return PARACONV_OK;
}
