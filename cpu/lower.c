/* The CPU's methods. Its inner loops take contiguous rows of the work type. */
#include "cpu.h"
#include "engine/lowering.h"

/* The pass along x always runs, since it is the one that converts and gathers components. */
static pc_method filter_method(const pc_stencil *stencil, int dimensions, bool fft) {
  pc_method method = {.algorithm = fft              ? PC_FFT
                                   : stencil->terms ? PC_PASSES
                                                    : PC_DENSE,
                      .direct = PC_DENSE};
  for (int axis = 0; axis < 3 && method.algorithm != PC_DENSE; axis++)
    if (fft || axis == 0 || pc_stencil_filters(stencil, axis))
      method.pass[method.passes++] =
          (pc_pass){pc_is_wide(stencil, dimensions, axis) ? PC_WIDE : PC_PASSES, 1u << axis};
  pc_order_passes(&method, stencil, dimensions);
  return method;
}

void pc_cpu_lower(const paraconv_plan *plan, pc_program *program, bool use_fft) {
  PC_EACH_STEP(program) {
    if (!step->weights)
      continue;
    const pc_stencil *stencil = &step->weights->stencil;
    const bool moments = step->kind == PC_MOMENTS_STEP;
    step->method = moments ? pc_moments_method(stencil)
                           : filter_method(stencil, plan->lattice.dimensions,
                                           use_fft && step == pc_fft_step_of(plan, program));
    if (moments || stencil->terms == 0)
      step = pc_stage_input(program, step, moments ? 1 : 7);
  }
}
