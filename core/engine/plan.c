/* A plan: a kernel, a grid and a field's type, checked and put into the engine's own terms. */
#include "engine/plan.h"

#include "base/box.h"
#include "base/status.h"

#include <float.h>

#include <stdlib.h>

paraconv_box pc_box_to_engine(const paraconv_plan *plan, const paraconv_box *box) {
  paraconv_box ours;
  for (int axis = 0; axis < 3; axis++) {
    const int user = plan->user_axis[axis];
    ours.begin[axis] = box->begin[user] - plan->options.domain.begin[user];
    ours.end[axis] = box->end[user] - plan->options.domain.begin[user];
  }
  return ours;
}

paraconv_box pc_box_to_user(const paraconv_plan *plan, const paraconv_box *box) {
  paraconv_box theirs = plan->options.domain;
  for (int axis = 0; axis < 3; axis++) {
    const int user = plan->user_axis[axis];
    theirs.begin[user] = box->begin[axis] + plan->options.domain.begin[user];
    theirs.end[user] = box->end[axis] + plan->options.domain.begin[user];
  }
  return theirs;
}

paraconv_status pc_take_output_box(const paraconv_plan *plan, const paraconv_box *given,
                                   paraconv_box *box, paraconv_error *error) {
  PC_TRY(pc_check_box(given, "output box", error));
  *box = pc_box_to_engine(plan, given);
  if (!pc_box_empty(box) && !pc_box_contains(&plan->output_domain, box))
    return PC_FAIL(error, PARACONV_INVALID, "The output box reaches outside the output domain.");
  return PARACONV_OK;
}

static void order_axes(paraconv_plan *plan, pc_axis axes[3]) {
  const paraconv_plan_options *options = &plan->options;
  int axis = 0;
  for (int flat = 0; flat < 2; flat++)
    for (int user = 0; user < 3; user++) {
      const int64_t size = pc_box_size(&options->domain, user);
      if ((size == 1) != flat)
        continue;
      plan->dimensions += !flat;
      plan->user_axis[axis] = user;
      plan->edge[axis] =
          (pc_edge){size, options->boundary[user], options->centering == PARACONV_CELLS};
      axes[axis] = (pc_axis){.edge = plan->edge[axis], .name = (char)('x' + user), .spacing = 1};
      axis++;
    }
}

static paraconv_status measure_axes(const paraconv_plan *plan, pc_axis axes[3],
                                    paraconv_error *error) {
  for (int axis = 0; axis < plan->dimensions; axis++) {
    const int user = plan->user_axis[axis];
    PC_TRY(pc_axis_measure(&axes[axis], plan->options.spacing[user],
                           plan->options.coordinates[user], error));
  }
  return PARACONV_OK;
}

/* Whether a float holds every value of the type. */
static bool fits_float(paraconv_type type) {
  return type == PARACONV_FLOAT32 || paraconv_type_size(type) <= 2;
}

static void choose_types(paraconv_plan *plan) {
  const paraconv_plan_options *options = &plan->options;
  plan->residual_type = fits_float(options->input_type) ? PARACONV_FLOAT32 : PARACONV_FLOAT64;
  const paraconv_type results[] = {plan->residual_type, options->input_type, PARACONV_FLOAT32,
                                   PARACONV_FLOAT64};
  plan->result_type = results[options->output_type];
  /* Products, of a weight and a value or of two velocities, can leave a float's range. */
  const bool in_float = fits_float(options->input_type) && fits_float(plan->result_type) &&
                        !options->weighted && options->operation == PARACONV_CONVOLVE;
  plan->work_type = in_float ? PARACONV_FLOAT32 : PARACONV_FLOAT64;
}

static void crop(paraconv_plan *plan) {
  const pc_stencil *stencil = &plan->stencil;
  for (int axis = 0; axis < 3; axis++) {
    const bool cropped = plan->edge[axis].rule == PARACONV_CROP;
    plan->output_domain.begin[axis] = cropped ? stencil->below[axis] : 0;
    plan->output_domain.end[axis] = plan->output_domain.begin[axis] + plan->edge[axis].size -
                                    (cropped ? stencil->taps[axis] - 1 : 0);
  }
}

static bool all_faint(const double *weights, int64_t count) {
  double largest = 0;
  for (int64_t i = 0; i < count; i++)
    largest = fmax(largest, fabs(weights[i]));
  return largest > 0 && largest < FLT_MIN / FLT_EPSILON;
}

/* Whether a float would lose the weights, as those of a derivative over kiloparsecs in centimetres.
 */
static bool is_faint(const pc_stencil *stencil) {
  bool faint = stencil->terms == 0 && all_faint(stencil->table, stencil->table_size);
  for (int term = 0; term < stencil->terms; term++)
    for (int axis = 0; axis < 3; axis++) {
      const pc_line *line = &stencil->line[term][axis];
      faint |= all_faint(stencil->table + line->offset + (line->varying ? PC_SPAN : 0),
                         stencil->taps[axis]);
    }
  return faint;
}

/* Moves the stencil's table into the type that the back ends compute in. */
static paraconv_status finish_weights(paraconv_plan *plan, paraconv_error *error) {
  pc_stencil *stencil = &plan->stencil;
  const bool in_float = plan->work_type == PARACONV_FLOAT32;
  if (stencil->terms == 0)
    PC_TRY(pc_stencil_extend(stencil,
                             pc_max(stencil->taps[0], pc_max(stencil->taps[1], stencil->taps[2])),
                             &plan->zero_taps, error));
  for (int64_t i = 0; i < stencil->table_size; i++)
    if (fabs(stencil->table[i]) > (in_float ? FLT_MAX : DBL_MAX))
      return PC_FAIL(error, PARACONV_LIMIT, "A weight of the kernel, %g, overflows a %s.",
                     stencil->table[i], in_float ? "float: choose Double output" : "double");
  plan->weight_bytes = stencil->table_size * paraconv_type_size(plan->work_type);
  if (in_float) {
    float *weights = plan->weights = malloc((size_t)plan->weight_bytes);
    if (!weights)
      return PC_NO_MEMORY(error, "the kernel's weights");
    for (int64_t i = 0; i < stencil->table_size; i++)
      weights[i] = (float)stencil->table[i];
    free(stencil->table);
  } else {
    plan->weights = stencil->table;
  }
  stencil->table = NULL;
  return PARACONV_OK;
}

static paraconv_status build(paraconv_plan *plan, const paraconv_kernel_options *kernel,
                             paraconv_error *error) {
  pc_axis samples[3];
  order_axes(plan, samples);
  choose_types(plan);

  pc_axis world[3] = {samples[0], samples[1], samples[2]};
  const bool in_world = kernel->units == PARACONV_WORLD;
  if (in_world)
    PC_TRY(measure_axes(plan, world, error));
  else if (plan->options.operation == PARACONV_SUBFILTER_STRESS)
    measure_axes(plan, world, &plan->no_flux); /* an error only for a job that wants the flux */

  const pc_stencil_request request = {kernel, in_world ? world : samples,
                                      plan->work_type == PARACONV_FLOAT32,
                                      pc_is_tuned(&plan->options)};
  PC_TRY(pc_stencil_build(&plan->stencil, &request, error));
  crop(plan);
  if (is_faint(&plan->stencil))
    plan->work_type = PARACONV_FLOAT64;
  PC_TRY(pc_plan_channels(plan, error));
  if (plan->channels.stress && !plan->no_flux.message[0])
    PC_TRY(pc_plan_strain(plan, world, error));
  for (int axis = 0; axis < 3; axis++)
    plan->options.coordinates[axis] = NULL;
  return finish_weights(plan, error);
}

paraconv_status paraconv_plan_create(const paraconv_kernel *kernel,
                                     const paraconv_plan_options *options, paraconv_plan **plan,
                                     paraconv_error *error) {
  pc_clear_message(error);
  if (plan)
    *plan = NULL;
  if (!kernel || !plan)
    return PC_FAIL(error, PARACONV_INVALID, "The kernel or the place for the plan is NULL.");
  paraconv_plan_options given;
  PC_TRY(pc_read_struct(&given, sizeof given, PC_SIZE_THROUGH(paraconv_plan_options, direct_only),
                        options, "plan options", error));
  PC_TRY(pc_check_plan_options(&given, error));
  paraconv_plan *made = calloc(1, sizeof *made);
  if (!made)
    return PC_NO_MEMORY(error, "the plan");
  made->options = given;
  const paraconv_status status = build(made, &kernel->options, error);
  if (status == PARACONV_OK)
    *plan = made;
  else
    paraconv_plan_destroy(made);
  return status;
}

void paraconv_plan_destroy(paraconv_plan *plan) {
  if (!plan)
    return;
  free(plan->stencil.table);
  free(plan->weights);
  free(plan);
}

paraconv_status paraconv_plan_describe(const paraconv_plan *plan, paraconv_plan_info *info,
                                       paraconv_error *error) {
  pc_clear_message(error);
  if (!plan)
    return PC_FAIL(error, PARACONV_INVALID, "The plan is NULL.");
  paraconv_plan_info ours = {.output_domain = pc_box_to_user(plan, &plan->output_domain),
                             .result_type = plan->result_type,
                             .residual_type = plan->residual_type};
  for (int axis = 0; axis < 3; axis++) {
    const int user = plan->user_axis[axis];
    /* One-sided differences reach two samples inward. */
    const int strain =
        plan->has_flux && axis < plan->dimensions ? (pc_is_periodic(&plan->edge[axis]) ? 1 : 2) : 0;
    ours.taps[user] = plan->stencil.taps[axis];
    ours.halo_below[user] = plan->stencil.below[axis] + strain;
    ours.halo_above[user] = plan->stencil.taps[axis] - 1 - plan->stencil.below[axis] + strain;
  }
  return pc_write_struct(info, &ours, sizeof ours, "plan info", error);
}
