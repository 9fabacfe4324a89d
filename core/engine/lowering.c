/* From a plan's program to the one that a back end runs. */
#include "engine/lowering.h"

#include "program/ratio.h"

#include <stdio.h>

/* Dense weights from which the FFT is faster on a GPU, in 2D and 3D. A CPU would gain a little
 * sooner, but smaller kernels are promised the same bits on any partition. */
enum { FFT_WEIGHTS = 1000 };

bool pc_wants_fft(const paraconv_plan *plan, const pc_program *program, const pc_step *step) {
  return !plan->options.direct_only && !pc_is_tuned(&plan->options) &&
         plan->lattice.dimensions > 0 && step->kind == PC_FILTER_STEP &&
         (!step->direct || pc_starts_ratio(program, step)) && step->weights->stencil.terms == 0 &&
         pc_stencil_volume(&step->weights->stencil) >= FFT_WEIGHTS;
}

void pc_lower(pc_backend *backend, const paraconv_plan *plan, pc_ids wanted, pc_program *program) {
  *program = plan->program;
  pc_prune(program, wanted);
  pc_step *fft = NULL;
  PC_EACH_STEP(program) { fft = pc_wants_fft(plan, program, step) ? step : fft; }
  const char *no_fft = fft ? backend->table->why_no_fft(backend, fft->weights->type) : NULL;
  if (no_fft)
    pc_add_note(backend->notes, sizeof backend->notes, no_fft);
  else if (fft && fft->direct)
    pc_fuse_ratio(program, fft);
  backend->table->lower(plan, program, fft && !no_fft);
  pc_drop_copies(program);
}

int64_t pc_fft_length(int64_t size, int factor, bool real) {
  for (size += real && size % 2;; size += 1 + real) {
    int64_t rest = size;
    for (int prime = 2; prime <= factor; prime++)
      while (rest % prime == 0)
        rest /= prime;
    if (rest == 1)
      return size;
  }
}

pc_method pc_moments_method(const pc_stencil *stencil) {
  pc_method method = {.algorithm = stencil->terms ? PC_PASSES : PC_DENSE};
  for (int axis = 0; axis < 3; axis++)
    if (pc_stencil_filters(stencil, axis))
      method.pass[method.passes++] = (pc_pass){PC_PASSES, 1u << axis};
  if (method.passes == 0)
    method.pass[method.passes++] = (pc_pass){method.algorithm, stencil->terms ? 1 : 7};
  return method;
}

void pc_order_passes(pc_method *method, const pc_stencil *stencil, int dimensions) {
  for (int i = method->passes - 1; i > 0; i--)
    if (method->pass[i].algorithm == PC_WIDE &&
        method->pass[i].axes == 1u << pc_first_axis(stencil, dimensions) &&
        pc_is_wide(stencil, dimensions, dimensions - 1)) {
      const pc_pass wide = method->pass[i];
      method->pass[i] = method->pass[i - 1];
      method->pass[i - 1] = wide;
    }
}

unsigned pc_later_axes(const pc_method *method, int pass) {
  unsigned later = 0;
  while (++pass < method->passes)
    later |= method->pass[pass].axes;
  return later;
}

paraconv_box pc_pass_box(const pc_method *method, int pass, const paraconv_box *read,
                         const paraconv_box *box) {
  const unsigned later = pc_later_axes(method, pass);
  paraconv_box written;
  for (int axis = 0; axis < 3; axis++) {
    written.begin[axis] = (later >> axis & 1 ? read : box)->begin[axis];
    written.end[axis] = (later >> axis & 1 ? read : box)->end[axis];
  }
  return written;
}

void pc_name_method(const paraconv_plan *plan, const pc_program *program, char *name, size_t size) {
  static const char *const names[] = {"fused separable", "separable passes", "dense",
                                      "general dense", "FFT"};
  PC_EACH_STEP(program) {
    if (step->cutoff) {
      snprintf(name, size, "FFT of the whole domain in %s",
               program->fields[step->writes[0]].type == PARACONV_FLOAT32 ? "float" : "double");
      return;
    }
    if (!step->weights)
      continue;
    snprintf(name, size, "%s%s%s in %s",
             program->masking.renormalize || plan->options.weighted ? "renormalized " : "",
             step->kind == PC_MOMENTS_STEP ? "centred moments, " : "",
             step->weights->stencil.thinning.step ? "thinned separable passes"
                                                  : names[step->method.algorithm],
             step->weights->type == PARACONV_FLOAT32 ? "float" : "double");
    return;
  }
}
