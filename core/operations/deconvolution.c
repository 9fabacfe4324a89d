/* Richardson-Lucy: each iteration multiplies the estimate x by K'(y / K(x)), where y is the input
 * and K' the adjoint of the kernel. */
#include "program/builder.h"
#include "program/cutoff.h"

#include <float.h>

typedef struct lucy {
  pc_steering steering;
  double faintest;        /* of the input's greatest value: a blur below that is only noise */
  double total_variation; /* its weight */
  bool accelerates;
} lucy;

PC_MAP(pc_observe_map, char, (1), (1, 1, 1, 1)) {
  const double value = in[0][0];
  out[0][0] = out[1][0] = out[2][0] = out[3][0] = value > 0 ? value : 0;
  return (void)settings, !(fabs(value) < INFINITY) ? PC_NAN_SPREADS
                         : value < 0               ? PC_FOUND_NEGATIVE
                                                   : 0;
}

PC_MAP(pc_inside_map, char, (1), (1)) { return (void)settings, out[0][0] = in[0][0] == 0, 0; }

enum { OBSERVED, BLURRED, INSIDE };

/* In a constant padding both are the boundary value, so the ratio is 1, or 0 if that is. So it
 * is where the blur is lost in noise, which leaves a faint background as it is. */
PC_MAP(pc_mismatch_map, lucy, (1, 1, 1), (1)) {
  const double blurred = in[BLURRED][0];
  const bool counts = blurred > settings->faintest * settings->steering.greatest;
  const double observed = in[OBSERVED][0] * in[INSIDE][0];
  out[0][0] = counts ? observed / blurred : observed > 0 ? in[INSIDE][0] : 0;
  return 0;
}

/* An iteration takes an explicit step of the curvature's flow. That is stable if differences below
 * this many times the weight and the value count by their square. */
#define ROUNDING 8

/* From a sample and its next neighbours. */
PC_MAP(pc_normal_map, lucy, (1, 1, 1, 1), (1, 1, 1)) {
  const double own = in[3][0], least = ROUNDING * settings->total_variation * own;
  double square = least * least;
  PC_UNROLL for (int a = 0; a < 3; a++) square += (in[a][0] - own) * (in[a][0] - own);
  const double gain = square > 0 ? 1 / sqrt(square) : 0;
  PC_UNROLL for (int a = 0; a < 3; a++) out[a][0] = (in[a][0] - own) * gain;
  return 0;
}

/* From the normals, and those of the neighbours before. */
PC_MAP(pc_damping_map, lucy, (1, 1, 1, 1, 1, 1), (1)) {
  const double curvature = (in[0][0] - in[3][0]) + (in[1][0] - in[4][0]) + (in[2][0] - in[5][0]);
  out[0][0] = 1 - settings->total_variation * curvature;
  return 0;
}

enum { TRIAL, ESTIMATE, CORRECTION, REACHED, DAMPING };
enum { NEXT_TRIAL, NEXT_ESTIMATE, CHANGE };

/* The next trial runs ahead of the estimate by Nesterov's share of the step. It keeps half of it at
 * least, as nothing would bring it back from 0. */
PC_MAP(pc_correct_map, lucy, (1, 1, 1, 1, 1), (1, 1, 1)) {
  const double divisor = in[REACHED][0] * in[DAMPING][0], round = settings->steering.round;
  const double next =
      divisor > settings->faintest ? in[TRIAL][0] * in[CORRECTION][0] / divisor : in[TRIAL][0];
  const double step = next - in[ESTIMATE][0];
  const double ahead = next + (settings->accelerates ? round / (round + 3) * step : 0);
  out[NEXT_TRIAL][0] = ahead > next / 2 ? ahead : next / 2;
  out[NEXT_ESTIMATE][0] = next;
  out[CHANGE][0] = fabs(step);
  return 0;
}

#ifndef __CUDACC__

/* The curvature is at most 3 + sqrt(3), which must not take the damping to 0. */
static const double MOST_TOTAL_VARIATION = 0.1;

static paraconv_status check_options(const pc_builder *builder) {
  const paraconv_plan_options *options = builder->options;
  if (builder->mesh)
    return PC_FAIL(builder->error, PARACONV_INVALID, "Deconvolution needs a structured grid.");
  if (options->blank_bits || options->weighted || options->last_component_is_alpha ||
      options->missing || options->use_missing_marker || options->use_valid_range)
    return PC_FAIL(builder->error, PARACONV_INVALID,
                   "Deconvolution takes no blanked samples, gaps, masks or weights. Fill the holes "
                   "first, or extract a part that has none.");
  for (int axis = 0; axis < 3; axis++) {
    const paraconv_boundary rule = options->boundary[axis];
    if (rule == PARACONV_CROP)
      return PC_FAIL(builder->error, PARACONV_INVALID,
                     "Deconvolution cannot Crop, which would shrink the grid in each iteration.");
    if (rule == PARACONV_ANTISYMMETRIC || rule == PARACONV_EXTRAPOLATE ||
        (rule == PARACONV_CONSTANT && options->boundary_value < 0))
      return PC_FAIL(builder->error, PARACONV_INVALID,
                     "Deconvolution cannot take a boundary that gives negative values, as "
                     "Antisymmetric, Extrapolate and a negative Boundary Value do.");
  }
  if (!(options->total_variation >= 0 && options->total_variation <= MOST_TOTAL_VARIATION))
    return PC_FAIL(builder->error, PARACONV_INVALID,
                   "Total Variation is %g: it must be from 0 to %g. A usual one is 0.002.",
                   options->total_variation, MOST_TOTAL_VARIATION);
  return PARACONV_OK;
}

static paraconv_status add_kernels(pc_builder *builder, paraconv_type type,
                                   pc_weights *kernels[2]) {
  PC_TRY(pc_add_weights(builder, builder->kernel, type, &kernels[0]));
  const pc_stencil *stencil = &kernels[0]->stencil;
  if (stencil->has_negative || kernels[0]->cutoff.is_set)
    return PC_FAIL(builder->error, PARACONV_INVALID,
                   "Deconvolution needs a kernel without negative weights. Set those of a measured "
                   "one to 0, as with max(value, 0) in a Calculator.");
  if (!(fabs(stencil->sum - 1) < 1e-6) || stencil->line[0][0].varying ||
      stencil->line[0][1].varying || stencil->line[0][2].varying)
    return PC_FAIL(builder->error, PARACONV_INVALID,
                   "Deconvolution needs a normalized kernel that is the same everywhere.");
  PC_TRY(pc_copy_weights(builder, kernels[0], &kernels[1]));
  pc_stencil_reverse(&kernels[1]->stencil);
  return PARACONV_OK;
}

/* For the Renormalize boundary: a field of ones, which is 0 outside. Else 0. */
static pc_id add_inside(pc_builder *builder, paraconv_type type) {
  bool any = false;
  for (int axis = 0; axis < 3; axis++)
    any |= builder->lattice->edge[axis].rule == PARACONV_RENORMALIZE;
  const pc_id inside = pc_temporary(builder, type, any);
  pc_add_step(builder, &(const pc_step){
                           .map = &pc_inside_map, .reads = {{0, PC_ABSENT}}, .writes = {inside}});
  return inside;
}

/* The normals are taken beyond the edges too, so that a mirror's are odd. */
static pc_id add_damping(pc_builder *builder, const lucy *settings, pc_id trial) {
  const pc_field *like = &builder->program->fields[trial];
  pc_step normal = {.map = &pc_normal_map, .reads = {[3] = {trial}}, .pads = 7};
  pc_step damping = {.map = &pc_damping_map,
                     .writes = {pc_temporary(builder, like->type, like->components)}};
  for (int axis = 0; axis < 3; axis++) {
    const bool flat = axis >= builder->lattice->dimensions;
    normal.reads[axis].field = trial;
    normal.reads[axis].shift[axis] = (int8_t)!flat;
    damping.reads[axis].field = damping.reads[3 + axis].field = normal.writes[axis] =
        pc_temporary(builder, like->type, flat ? 0 : like->components);
    damping.reads[3 + axis].shift[axis] = -1;
  }
  pc_add_map(builder, &normal, settings, sizeof *settings);
  return pc_add_map(builder, &damping, settings, sizeof *settings)->writes[0];
}

paraconv_status pc_build_deconvolution(pc_builder *builder) {
  const paraconv_plan_options *options = builder->options;
  const int64_t components = options->components;
  PC_TRY(check_options(builder));
  pc_weights *kernels[2];
  PC_TRY(add_kernels(
      builder, pc_fits_float(pc_result_type(options)) ? pc_real_type(options) : PARACONV_FLOAT64,
      kernels));
  const paraconv_type type = kernels[0]->type;
  const bool exact = kernels[0]->stencil.terms || options->direct_only; /* else an FFT may sum it */
  const lucy settings = {
      .faintest = exact ? 1e-30 : 8 * (type == PARACONV_FLOAT32 ? FLT_EPSILON : DBL_EPSILON),
      .total_variation = options->total_variation,
      .accelerates = options->accelerate};
  builder->program->masking.marks = (pc_marks)PC_NO_MARKS;
  builder->program->surveyed = pc_input(builder, "input", options->input_type, components);
  const pc_carried_field observed = pc_carry(builder, type, false),
                         trial = pc_carry(builder, type, true);
  const pc_carried_field apart =
      options->accelerate ? pc_carry(builder, type, true) : (pc_carried_field){0};
  const pc_id estimate = apart.now ? apart.now : trial.now;
  const pc_id level = pc_temporary(builder, PARACONV_FLOAT64, components);
  const pc_id change = pc_temporary(builder, PARACONV_FLOAT64, components);
  PC_ADD_MAP(builder, pc_observe_map, settings, .reads = {{builder->program->surveyed}},
             .writes = {observed.first, trial.first, apart.first, level});

  const pc_id inside = add_inside(builder, type), ratio = pc_temporary(builder, type, components);
  const pc_id blurred = pc_add_filter(builder, kernels[0], trial.now, false);
  const pc_id covered = inside ? pc_add_filter(builder, kernels[0], inside, false) : 0;
  PC_ADD_MAP(builder, pc_mismatch_map, settings,
             .reads = {{observed.now, PC_VALUE}, {blurred, PC_VALUE}, {covered, PC_FACTOR}},
             .writes = {ratio}, .steered = true);
  const pc_id correction = pc_add_filter(builder, kernels[1], ratio, false);
  const pc_id reached = inside ? pc_add_filter(builder, kernels[1], inside, false) : 0;
  const pc_id damping =
      options->total_variation > 0 ? add_damping(builder, &settings, trial.now) : 0;
  PC_ADD_MAP(
      builder, pc_correct_map, settings,
      .reads = {{trial.now}, {estimate}, {correction}, {reached, PC_FACTOR}, {damping, PC_FACTOR}},
      .writes = {trial.next, apart.next, change}, .steered = true);

  const pc_id result = pc_output(builder, "result", pc_result_type(options), components);
  pc_add_step(builder,
              &(const pc_step){.map = &pc_move_map, .reads = {{estimate}}, .writes = {result}});
  return pc_add_loop(builder, options->iterations ? options->iterations : 10, level, change);
}

#endif
