/* The GPU's methods. bench/run.py times both sides of the thresholds. */
#include "lower.h"

#include "engine/lowering.h"
#include "launch_geometry.h"
#include "program/bank.h"

static bool within(const pc_stencil *stencil, int axis, int most_taps) {
  return stencil->taps[axis] <= most_taps && !stencil->line[0][axis].varying;
}

/* The tuned passes work on tiles of rows, which a line would leave empty. */
static pc_pass pass_along(const pc_stencil *stencil, int dimensions, int axis) {
  if (pc_is_wide(stencil, dimensions, axis))
    return (pc_pass){PC_WIDE, 1u << axis};
  const bool tuned = dimensions > 1 && within(stencil, axis, PC_PASS_MOST_TAPS);
  return (pc_pass){tuned ? PC_PASSES : PC_GENERAL, 1u << axis};
}

static bool varies(const pc_stencil *stencil) {
  return stencil->line[0][0].varying || stencil->line[0][1].varying || stencil->line[0][2].varying;
}

static pc_method separable_method(const paraconv_plan *plan, const pc_weights *weights) {
  const pc_stencil *stencil = &weights->stencil;
  const int dimensions = plan->lattice.dimensions;
  /* One march rounds a boundary value otherwise than the passes whose bits stretched axes keep. */
  const bool walled = plan->program.wall != 0 && pc_walled_axes(&plan->lattice);
  if (dimensions == 3 && pc_stencil_filters(stencil, 2) && !(varies(stencil) && walled) &&
      pc_stencil_most_taps(stencil) <= PC_FUSED_MOST_TAPS)
    return (pc_method){.algorithm = PC_FUSED, .passes = 1, .pass = {{PC_FUSED, 7}}};
  pc_method method = {.algorithm = PC_PASSES};
  for (int axis = 0; axis < 3; axis++) {
    if (!pc_stencil_filters(stencil, axis))
      continue;
    const pc_pass pass = pass_along(stencil, dimensions, axis);
    /* A tuned pass along x takes the next axis with it. */
    if (method.passes == 1 && method.pass[0].axes == 1 && method.pass[0].algorithm == PC_PASSES &&
        pass.algorithm == PC_PASSES)
      method.pass[0].axes |= pass.axes;
    else
      method.pass[method.passes++] = pass;
  }
  if (method.passes == 0)
    method.pass[method.passes++] = pass_along(stencil, dimensions, 0);
  return method;
}

static pc_method dense_method(const paraconv_plan *plan, const pc_weights *weights, bool fft) {
  const int dimensions = plan->lattice.dimensions;
  const bool tiled = dimensions > 1 && !pc_is_tuned(&plan->options) &&
                     pc_stencil_most_taps(&weights->stencil) <= pc_plane_most_taps(weights->type);
  pc_method method = {.direct = tiled ? PC_DENSE : PC_GENERAL};
  method.algorithm = fft ? PC_FFT : method.direct;
  for (int axis = 0; axis < 3 && fft; axis++)
    method.pass[method.passes++] = pass_along(&weights->stencil, dimensions, axis);
  return method;
}

/* The march renormalises on even axes. It stores, and so does the kernel for lines. */
static pc_step *lower_march(const paraconv_plan *plan, pc_program *program, pc_step *step) {
  const pc_weights *weights = step->weights;
  const bool fused = step->method.algorithm == PC_FUSED;
  if (fused && !varies(&weights->stencil) &&
      (pc_is_masked_filter(program, step) || pc_is_weighted_filter(program, step)))
    step = pc_fuse_masked_filter(program, step);
  if (fused && !varies(&weights->stencil) && weights->type == PARACONV_FLOAT32)
    pc_fuse_gradient(program, step);
  const bool line = plan->lattice.dimensions == 1 && weights->stencil.terms &&
                    step->method.pass[step->method.passes - 1].axes == 1 &&
                    within(&weights->stencil, 0, PC_LINE_MOST_TAPS);
  if ((fused || line) && pc_only_stores(program, step))
    pc_fuse_store(program, step);
  return step;
}

/* A pass cannot tell how much of its constant wall the passes before it have left outside. */
static bool passes_can_mask(const pc_lattice *lattice, const pc_method *method) {
  bool can = true;
  for (int i = 0; i < method->passes; i++)
    for (int axis = 0; axis < 3; axis++)
      for (int later = 0; later < 3; later++)
        can &= !(method->pass[i].axes >> axis & 1 &&
                 lattice->edge[axis].rule == PARACONV_RENORMALIZE &&
                 pc_later_axes(method, i) >> later & 1 &&
                 lattice->edge[later].rule == PARACONV_CONSTANT);
  return can;
}

/* The wide pass reads only the work type, and renormalises where NaN drops out. */
static pc_step *lower_wide(const paraconv_plan *plan, pc_program *program, pc_step *step) {
  pc_method *method = &step->method;
  pc_order_passes(method, &step->weights->stencil, plan->lattice.dimensions);
  bool all = method->passes > 0;
  for (int i = 0; i < method->passes; i++)
    all &= method->pass[i].algorithm == PC_WIDE;
  const bool typed = program->fields[program->surveyed].type == step->weights->type;
  if (all && typed && program->masking.drop_nan && program->wall == 0 &&
      passes_can_mask(&plan->lattice, method) && pc_is_masked_filter(program, step))
    return pc_fuse_masked_filter(program, step);
  if (method->passes && method->pass[0].algorithm == PC_WIDE &&
      program->fields[step->reads[0].field].type != step->weights->type)
    return pc_stage_input(program, step, pc_walled_axes(&plan->lattice));
  return step;
}

/* The tuned passes renormalise, and the last one stores. */
static pc_step *lower_passes(const paraconv_plan *plan, pc_program *program, pc_step *step) {
  const pc_method *method = &step->method;
  if (method->algorithm != PC_PASSES || step->weights->stencil.terms != 1)
    return step;
  bool all = true;
  for (int i = 0; i < method->passes; i++)
    all &= method->pass[i].algorithm == PC_PASSES;
  if (all && passes_can_mask(&plan->lattice, method) && pc_is_masked_filter(program, step))
    step = pc_fuse_masked_filter(program, step);
  if (step->method.pass[step->method.passes - 1].algorithm == PC_PASSES &&
      pc_only_stores(program, step))
    pc_fuse_store(program, step);
  return step;
}

/* Whether the sample in the middle of a run of moments weighs enough for each of its outputs. */
static bool suits_runs(const paraconv_plan *plan, const pc_weights *weights, int axis) {
  const pc_line *line = &weights->stencil.line[0][axis];
  const float *taps = (const float *)(plan->constants.bytes + weights->offset) + line->offset;
  const int count = weights->stencil.taps[axis], first = (count - 1) / 2 - PC_MOMENTS_RUN / 2 + 1;
  bool suits = !line->varying && count > PC_MOMENTS_RUN;
  for (int k = first; k < first + PC_MOMENTS_RUN && suits; k++)
    suits = taps[k] / line->sum * count >= 0.5;
  return suits;
}

static void lower_moments(const paraconv_plan *plan, pc_program *program, pc_step *step) {
  const pc_stencil *stencil = &step->weights->stencil;
  step->method = pc_moments_method(stencil);
  /* The fused kernel then holds each part's own mean, which weights that cancel do not have. */
  const bool gives_mean = step->weights->type == PARACONV_FLOAT32 && step->width > 1;
  bool fuses =
      step->method.passes > 1 && !(gives_mean && step->reads[1].field && stencil->has_negative);
  unsigned axes = 0;
  for (int axis = 0; axis < 3; axis++) {
    fuses &= within(stencil, axis, pc_fused_moments_most_taps(step->width, step->weights->type));
    axes |= step->method.pass[axis].axes;
  }
  bool runs = step->method.passes > 1 && gives_mean && !step->reads[1].field &&
              (!fuses || pc_stencil_most_taps(stencil) >= PC_MOMENTS_RUNS_LEAST_TAPS);
  for (int axis = 0; axis < 3 && runs; axis++)
    runs = !(axes >> axis & 1) || suits_runs(plan, step->weights, axis);
  for (int i = 0; i < step->method.passes && runs; i++)
    step->method.pass[i].algorithm = PC_WIDE;
  if (fuses && !runs)
    step->method = (pc_method){.algorithm = PC_FUSED, .passes = 1, .pass = {{PC_FUSED, axes}}};
  if ((fuses || runs) && gives_mean)
    pc_fuse_mean(program, step);
}

void pc_gpu_lower(const paraconv_plan *plan, pc_program *program, bool use_fft) {
  PC_EACH_STEP(program) {
    const pc_weights *weights = step->weights;
    if (step->kind == PC_MOMENTS_STEP) {
      lower_moments(plan, program, step);
      if (program->fields[step->reads[0].field].type != weights->type)
        step = pc_stage_input(program, step, 0);
    } else if (step->kind == PC_FILTER_STEP) {
      step->method =
          weights->stencil.terms
              ? separable_method(plan, weights)
              : dense_method(plan, weights, use_fft && pc_wants_fft(plan, program, step));
      step = lower_march(plan, program, step);
      step = lower_wide(plan, program, step);
      step = lower_passes(plan, program, step);
      if (plan->options.input_storage == PARACONV_STORAGE_TEXTURE) /* which is one typed buffer */
        step = pc_stage_input(program, step, pc_walled_axes(&plan->lattice));
    }
  }
}
