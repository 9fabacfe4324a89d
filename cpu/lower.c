/* The CPU's methods. Its inner loops take contiguous rows of the work type. */
#include "cpu.h"
#include "engine/lowering.h"
#include "program/masked.h"

static bool marches(const pc_stencil *stencil, int axis) {
  bool can = stencil->terms > 0 && stencil->taps[axis] <= PC_MARCH_MOST_TAPS;
  for (int term = 0; term < stencil->terms; term++)
    can &= !stencil->line[term][axis].varying;
  return can;
}

/* The pass along x always runs, since it is the one that converts and gathers components. A march
 * takes the axes up to the first with long or stretched taps. */
static pc_method filter_method(const pc_stencil *stencil, int dimensions, bool fft) {
  pc_method method = {.algorithm = fft              ? PC_FFT
                                   : stencil->terms ? PC_PASSES
                                                    : PC_DENSE,
                      .direct = PC_DENSE};
  for (int axis = 0; axis < 3 && method.algorithm != PC_DENSE; axis++) {
    if (!fft && axis > 0 && !pc_stencil_filters(stencil, axis))
      continue;
    const bool wide = pc_is_wide(stencil, dimensions, axis), fits = !wide && marches(stencil, axis);
    if (fits && method.passes == 1 && method.pass[0].algorithm == PC_FUSED)
      method.pass[0].axes |= 1u << axis;
    else
      method.pass[method.passes++] = (pc_pass){wide                ? PC_WIDE
                                               : fits && axis == 0 ? PC_FUSED
                                                                   : PC_PASSES,
                                               1u << axis};
  }
  if (method.passes == 1 && method.pass[0].algorithm == PC_FUSED)
    method.algorithm = PC_FUSED;
  pc_order_passes(&method, stencil, dimensions);
  return method;
}

/* Has a separable filter do the work of the maps round it. Returns where it is then. */
static pc_step *fuse(pc_program *program, pc_step *step) {
  const pc_weights *weights = step->weights;
  /* The division is not rounded before the residual is taken, so the two must be made together. */
  if (step->method.algorithm == PC_FUSED && weights->stencil.terms == 1 &&
      pc_is_masked_filter(program, step) && step[2].writes[0])
    step = pc_fuse_masked_filter(program, step);
  if (step->method.pass[step->method.passes - 1].algorithm != PC_WIDE &&
      pc_only_stores(program, step))
    pc_fuse_store(program, step);
  step->method.surveys = step == program->steps && step->method.pass[0].algorithm == PC_FUSED &&
                         step->reads[0].field == program->surveyed &&
                         !weights->stencil.thinning.step;
  return step;
}

void pc_cpu_lower(const paraconv_plan *plan, pc_program *program, bool use_fft) {
  PC_EACH_STEP(program) {
    if (!step->weights)
      continue;
    const pc_stencil *stencil = &step->weights->stencil;
    const bool moments = step->kind == PC_MOMENTS_STEP;
    step->method = moments ? pc_moments_method(stencil)
                           : filter_method(stencil, plan->lattice.dimensions,
                                           use_fft && pc_wants_fft(plan, program, step));
    if (moments || stencil->terms == 0)
      step = pc_stage_input(program, step, moments ? 1 : 7);
    else
      step = fuse(program, step);
  }
}
