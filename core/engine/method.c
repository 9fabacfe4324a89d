/* The choice of method. docs/performance.md has the measurements behind the thresholds. */
#include "engine/method.h"

#include "base/box.h"

#include <stdio.h>

/* Dense weights from which the FFT is faster: about the same in 2D and 3D, on a GPU and a CPU. */
enum { FFT_WEIGHTS = 1000 };

/* Work is values times (taps + SAMPLE_COST), as moving a sample costs about that many taps. The
 * least for a GPU is about 100^3 values under a 9-tap Gaussian. */
static const double SAMPLE_COST = 32, LEAST_GPU_WORK = 6e7;

bool pc_wants_fft(const paraconv_plan *plan) {
  /* An FFT's error follows the tile's largest value, which a ratio or a stress would magnify. */
  if (plan->stencil.terms > 0 || plan->options.direct_only || pc_is_tuned(&plan->options) ||
      plan->channels.denominator || plan->channels.stress)
    return false;
  return pc_stencil_volume(&plan->stencil) >= FFT_WEIGHTS && plan->dimensions > 0;
}

bool pc_gains_from_gpu(const paraconv_plan *plan) {
  const pc_stencil *stencil = &plan->stencil;
  const double taps =
      stencil->terms ? stencil->terms * (stencil->taps[0] + stencil->taps[1] + stencil->taps[2])
                     : (double)pc_stencil_volume(stencil);
  const double values = (double)pc_box_volume(&plan->output_domain) * plan->channels.count;
  return pc_is_tuned(&plan->options) || values * (taps + SAMPLE_COST) >= LEAST_GPU_WORK;
}

int64_t pc_fft_length(int64_t size, bool on_gpu, bool real) {
  for (size += real && size % 2;; size += 1 + real) {
    int64_t rest = size;
    for (int factor = 2; factor <= (on_gpu ? 7 : 5); factor++)
      while (rest % factor == 0)
        rest /= factor;
    if (rest == 1)
      return size;
  }
}

static bool filters(const pc_stencil *stencil, int axis) {
  bool any = false;
  for (int term = 0; term < stencil->terms; term++)
    any |= !stencil->line[term][axis].identity;
  return any;
}

static bool within(const pc_stencil *stencil, int axis, int most_taps) {
  return stencil->taps[axis] <= most_taps && !stencil->line[0][axis].varying;
}

pc_pass pc_pass_along(const paraconv_plan *plan, int axis, bool on_gpu) {
  /* The GPU's tuned passes work on tiles of rows, which a line would leave empty. */
  const bool tuned = plan->dimensions > 1 && within(&plan->stencil, axis, PC_PASS_MOST_TAPS);
  return (pc_pass){!on_gpu || tuned ? PC_PASSES : PC_GENERAL, 1u << axis};
}

static void choose_gpu_passes(const paraconv_plan *plan, pc_method *method) {
  const pc_stencil *stencil = &plan->stencil;
  if (plan->dimensions == 3 && filters(stencil, 2) && within(stencil, 0, PC_FUSED_MOST_TAPS) &&
      within(stencil, 1, PC_FUSED_MOST_TAPS) && within(stencil, 2, PC_FUSED_MOST_TAPS)) {
    method->algorithm = PC_FUSED;
    method->pass[method->passes++] = (pc_pass){PC_FUSED, 7};
    return;
  }
  const bool plane = plan->dimensions > 1 && filters(stencil, 0) && filters(stencil, 1) &&
                     within(stencil, 0, pc_plane_most_taps(plan->work_type)) &&
                     within(stencil, 1, pc_plane_most_taps(plan->work_type));
  if (plane)
    method->pass[method->passes++] = (pc_pass){PC_PASSES, 3};
  for (int axis = plane ? 2 : 0; axis < 3; axis++)
    if (filters(stencil, axis))
      method->pass[method->passes++] = pc_pass_along(plan, axis, true);
  if (method->passes == 0)
    method->pass[method->passes++] = pc_pass_along(plan, 0, true);
}

/* The pass along x always runs, since it is the one that converts and gathers components. */
static void choose_cpu_passes(const paraconv_plan *plan, pc_method *method) {
  for (int axis = 0; axis < 3; axis++)
    if (axis == 0 || filters(&plan->stencil, axis))
      method->pass[method->passes++] = pc_pass_along(plan, axis, false);
}

static pc_algorithm choose_dense(const paraconv_plan *plan, bool on_gpu) {
  const int32_t *taps = plan->stencil.taps;
  const bool tiled =
      plan->dimensions > 1 && !pc_is_tuned(&plan->options) &&
      pc_max(taps[0], pc_max(taps[1], taps[2])) <= pc_plane_most_taps(plan->work_type);
  return !on_gpu || tiled ? PC_DENSE : PC_GENERAL;
}

static void choose_stages(const paraconv_plan *plan, bool on_gpu, pc_method *method) {
  const pc_channels *channels = &plan->channels;
  const bool cpu_dense = !on_gpu && plan->stencil.terms == 0;
  const bool texture = on_gpu && plan->options.input_storage == PARACONV_STORAGE_TEXTURE;
  const bool extra_fields = channels->weighted || channels->blank_bits;
  /* Only the load stage can tell that Propagate met a marker. */
  method->masks_itself = method->algorithm == PC_FUSED && channels->denominator && !extra_fields &&
                         plan->work_type == PARACONV_FLOAT32 &&
                         (channels->drop_nan || !channels->use_marker);
  method->loads =
      !method->masks_itself && (channels->count > channels->components || extra_fields ||
                                channels->use_marker || cpu_dense || texture);
  method->stores = plan->result_type != plan->work_type || channels->blank_bits ||
                   (channels->count > channels->components && !method->masks_itself);
  /* Constant and Antisymmetric act on a value, not on its products, so they precede the channels.
   */
  for (int axis = 0; axis < 3 && method->loads; axis++)
    method->pads[axis] = cpu_dense || plan->edge[axis].rule == PARACONV_CONSTANT ||
                         plan->edge[axis].rule == PARACONV_ANTISYMMETRIC;
}

pc_method pc_choose_method(const paraconv_plan *plan, bool on_gpu, bool use_fft) {
  pc_method method = {.algorithm = PC_PASSES};
  if (plan->stencil.terms == 0) {
    method.direct = choose_dense(plan, on_gpu);
    method.algorithm = use_fft ? PC_FFT : method.direct;
  } else if (on_gpu) {
    choose_gpu_passes(plan, &method);
  } else {
    choose_cpu_passes(plan, &method);
  }
  choose_stages(plan, on_gpu, &method);
  return method;
}

void pc_name_method(const paraconv_plan *plan, const pc_method *method, char *name, size_t size) {
  static const char *const names[] = {"fused separable", "separable passes", "dense",
                                      "general dense", "FFT"};
  snprintf(name, size, "%s%s in %s", plan->channels.denominator ? "renormalized " : "",
           names[method->algorithm], plan->work_type == PARACONV_FLOAT32 ? "float" : "double");
}
