/* The GPU's methods. docs/performance.md has the measurements behind the thresholds. */
#include "lower.h"

#include "engine/lowering.h"
#include "launch_geometry.h"
#include "program/masked.h"

static bool within(const pc_stencil *stencil, int axis, int most_taps) {
  return stencil->taps[axis] <= most_taps && !stencil->line[0][axis].varying;
}

/* The tuned passes work on tiles of rows, which a line would leave empty. */
static pc_pass pass_along(const pc_stencil *stencil, int dimensions, int axis) {
  const bool tuned = dimensions > 1 && within(stencil, axis, PC_PASS_MOST_TAPS);
  return (pc_pass){tuned ? PC_PASSES : PC_GENERAL, 1u << axis};
}

static pc_method separable_method(const pc_weights *weights, int dimensions) {
  const pc_stencil *stencil = &weights->stencil;
  if (dimensions == 3 && pc_stencil_filters(stencil, 2) && within(stencil, 0, PC_FUSED_MOST_TAPS) &&
      within(stencil, 1, PC_FUSED_MOST_TAPS) && within(stencil, 2, PC_FUSED_MOST_TAPS))
    return (pc_method){.algorithm = PC_FUSED, .passes = 1, .pass = {{PC_FUSED, 7}}};
  pc_method method = {.algorithm = PC_PASSES};
  const int most = pc_plane_most_taps(weights->type);
  const bool plane = dimensions > 1 && pc_stencil_filters(stencil, 0) &&
                     pc_stencil_filters(stencil, 1) && within(stencil, 0, most) &&
                     within(stencil, 1, most);
  if (plane)
    method.pass[method.passes++] = (pc_pass){PC_PASSES, 3};
  for (int axis = plane ? 2 : 0; axis < 3; axis++)
    if (pc_stencil_filters(stencil, axis))
      method.pass[method.passes++] = pass_along(stencil, dimensions, axis);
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

static void lower_moments(pc_program *program, pc_step *step) {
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
  if (fuses)
    step->method = (pc_method){.algorithm = PC_FUSED, .passes = 1, .pass = {{PC_FUSED, axes}}};
  if (fuses && gives_mean)
    pc_fuse_mean(program, step);
}

void pc_gpu_lower(const paraconv_plan *plan, pc_program *program, bool use_fft) {
  PC_EACH_STEP(program) {
    const pc_weights *weights = step->weights;
    if (step->kind == PC_MOMENTS_STEP) {
      lower_moments(program, step);
      if (program->fields[step->reads[0].field].type != weights->type)
        step = pc_stage_input(program, step, 0);
    } else if (step->kind == PC_FILTER_STEP) {
      step->method =
          weights->stencil.terms
              ? separable_method(weights, plan->lattice.dimensions)
              : dense_method(plan, weights, use_fft && step == pc_fft_step_of(plan, program));
      if (step->method.algorithm == PC_FUSED && weights->type == PARACONV_FLOAT32 &&
          pc_is_masked_filter(program, step))
        step = pc_fuse_masked_filter(program, step);
      if (plan->options.input_storage == PARACONV_STORAGE_TEXTURE) /* which is one typed buffer */
        step = pc_stage_input(program, step, pc_walled_axes(&plan->lattice));
    }
  }
}
