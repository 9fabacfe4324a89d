/* What a plan convolves besides the values, to serve its masks, weights and products. */
#include "base/box.h"
#include "base/status.h"
#include "engine/plan.h"

static paraconv_status check_kernel_suits(const paraconv_plan *plan, bool outside_is_missing,
                                          paraconv_error *error) {
  const bool stress = plan->options.operation == PARACONV_SUBFILTER_STRESS;
  if (stress && plan->stencil.sum == 0)
    return PC_FAIL(error, PARACONV_INVALID,
                   "Subfilter stress needs a smoothing kernel, but this one sums to zero, as "
                   "derivatives and the Laplacian of Gaussian do.");
  if (stress && !pc_is_real(plan->result_type))
    return PC_FAIL(error, PARACONV_INVALID, "Subfilter stress cannot be stored as integers.");
  if (!plan->stencil.can_renormalize && (outside_is_missing || plan->options.weighted))
    return PC_FAIL(error, PARACONV_INVALID,
                   "A kernel with negative weights, such as a derivative, cannot be renormalized, "
                   "which %s needs.",
                   outside_is_missing ? "the Renormalize boundary"
                   : stress           ? "a density"
                                      : "a weight array");
  return PARACONV_OK;
}

static bool can_rescale(const paraconv_plan *plan) {
  const pc_channels *channels = &plan->channels;
  bool can = plan->stencil.terms == 1 && !channels->stress && !channels->drop_nan &&
             !channels->weighted && !channels->blank_bits;
  for (int axis = 0; axis < 3; axis++) {
    const paraconv_boundary rule = plan->edge[axis].rule;
    /* A wall that is not zero would have to drop out in the corners. */
    const bool wall = rule == PARACONV_CONSTANT || rule == PARACONV_ANTISYMMETRIC;
    can &= !plan->stencil.line[0][axis].varying && !(wall && plan->options.boundary_value != 0);
  }
  return can;
}

static paraconv_status add_edge_factors(paraconv_plan *plan, int axis, paraconv_error *error) {
  pc_stencil *stencil = &plan->stencil;
  const int64_t size = plan->edge[axis].size, taps = stencil->taps[axis],
                below = stencil->below[axis];
  const int64_t count = pc_min(size, taps - 1);
  PC_TRY(pc_stencil_extend(stencil, count, &plan->edge_factors[axis], error));
  const pc_line *line = &stencil->line[0][axis];
  for (int64_t entry = 0; entry < count; entry++) {
    const int64_t first = (entry < below ? entry : size - count + entry) - below;
    long double inside = 0;
    for (int64_t k = pc_max(0, -first); k < pc_min(taps, size - first); k++)
      inside += stencil->table[line->offset + k];
    stencil->table[plan->edge_factors[axis] + entry] = pc_ratio(line->sum, (double)inside);
  }
  plan->rescales[axis] = true;
  return PARACONV_OK;
}

static bool misses_outside(const paraconv_plan *plan, int axis) {
  return plan->edge[axis].rule == PARACONV_RENORMALIZE && plan->stencil.taps[axis] > 1;
}

paraconv_status pc_plan_channels(paraconv_plan *plan, paraconv_error *error) {
  const paraconv_plan_options *options = &plan->options;
  const bool outside_is_missing =
      misses_outside(plan, 0) || misses_outside(plan, 1) || misses_outside(plan, 2);
  PC_TRY(check_kernel_suits(plan, outside_is_missing, error));

  const bool rounded =
      options->input_type == PARACONV_FLOAT32 && isfinite((float)options->missing_marker);
  const bool can_be_nan = pc_is_real(options->input_type) || options->use_missing_marker ||
                          (options->weighted && pc_is_real(options->weight_type));
  pc_channels *channels = &plan->channels;
  *channels =
      (pc_channels){.components = (int32_t)options->components,
                    .stress = options->operation == PARACONV_SUBFILTER_STRESS,
                    .drop_nan = can_be_nan && options->missing != PARACONV_PROPAGATE &&
                                plan->stencil.can_renormalize,
                    .weighted = options->weighted,
                    .use_marker = options->use_missing_marker,
                    .blank_bits = options->blank_bits,
                    .marker = rounded ? (float)options->missing_marker : options->missing_marker,
                    .kernel_sum = plan->stencil.sum};
  channels->keep_holes = channels->drop_nan && options->missing == PARACONV_IGNORE;
  const bool rescales = can_rescale(plan);
  for (int axis = 0; axis < 3 && rescales; axis++)
    if (misses_outside(plan, axis))
      PC_TRY(add_edge_factors(plan, axis, error));
  channels->renormalize =
      plan->stencil.can_renormalize &&
      (channels->drop_nan || options->blank_bits || (outside_is_missing && !rescales));
  channels->count = channels->stress ? PC_STRESS_CHANNELS : channels->components;
  if (channels->renormalize || channels->weighted) {
    channels->denominator = channels->count;
    channels->denominators = channels->drop_nan && !channels->stress ? channels->components : 1;
    channels->count += channels->denominators;
  }
  if (channels->stress && channels->weighted && channels->renormalize)
    channels->mask = channels->count++;
  return PARACONV_OK;
}
