/* A job, checked against its plan and put into the engine's terms. */
#include "engine/job.h"

#include "base/status.h"
#include "base/view.h"

#include <inttypes.h>
#include <stdlib.h>

/* The addresses that a view touches, as [first, last). */
typedef struct address_range {
  uintptr_t first, last;
} address_range;

static address_range addresses(const paraconv_view *view) {
  const int64_t width = paraconv_type_size(view->type);
  int64_t low = 0, high = 0;
  for (int axis = 0; axis < 4; axis++) {
    const int64_t reach = axis < 3 ? (pc_box_size(&view->box, axis) - 1) * view->stride[axis]
                                   : (view->components - 1) * view->component_stride;
    low += pc_min(reach, 0);
    high += pc_max(reach, 0);
  }
  return (address_range){(uintptr_t)view->data + (uintptr_t)(low * width),
                         (uintptr_t)view->data + (uintptr_t)((high + 1) * width)};
}

static paraconv_status check_view(const paraconv_view *view, const char *name, paraconv_type type,
                                  int64_t components, paraconv_error *error) {
  if (view->type != type)
    return PC_FAIL(error, PARACONV_INVALID,
                   "A view of the %s has type %d, but the plan has type %d.", name, (int)view->type,
                   (int)type);
  if (view->memory != PARACONV_MEMORY_HOST && view->memory != PARACONV_MEMORY_DEVICE)
    return PC_FAIL(error, PARACONV_INVALID, "A view of the %s has unknown memory %d.", name,
                   (int)view->memory);
  if (!view->data || (uintptr_t)view->data % (uintptr_t)paraconv_type_size(type))
    return PC_FAIL(error, PARACONV_INVALID, "The data of a view of the %s is NULL or misaligned.",
                   name);
  if (view->components < 1 || view->first_component < 0 ||
      view->first_component > components - view->components)
    return PC_FAIL(error, PARACONV_INVALID,
                   "A view of the %s has %" PRId64 " components from number %" PRId64
                   ", but the plan has %" PRId64 ".",
                   name, view->components, view->first_component, components);
  double reach = fabs((double)view->component_stride) * (double)view->components;
  for (int axis = 0; axis < 3; axis++)
    reach += fabs((double)view->stride[axis]) * (double)pc_box_size(&view->box, axis);
  if (reach > 8.0 * (double)PARACONV_MAX_INDEX)
    return PC_FAIL(error, PARACONV_LIMIT, "The strides of a view of the %s overflow.", name);
  return PARACONV_OK;
}

static paraconv_view to_engine(pc_job *job, const paraconv_view *view) {
  paraconv_view ours = *view;
  ours.box = pc_box_to_engine(job->plan, &view->box);
  for (int axis = 0; axis < 3; axis++)
    ours.stride[axis] = view->stride[job->plan->user_axis[axis]];
  job->any_on_host |= view->memory == PARACONV_MEMORY_HOST;
  job->any_on_device |= view->memory == PARACONV_MEMORY_DEVICE;
  return ours;
}

static paraconv_status take_field(pc_job *job, pc_field *field, const paraconv_field *given,
                                  paraconv_error *error) {
  if (field->components == 0)
    return given->count == 0 ? PARACONV_OK
                             : PC_FAIL(error, PARACONV_INVALID,
                                       "The job has a %s, but the plan does not.", field->name);
  if (!given->views || given->count < 1 || given->count > INT32_MAX)
    return PC_FAIL(error, PARACONV_INVALID, "The job has no view of the %s.", field->name);
  field->sources = calloc((size_t)given->count, sizeof *field->sources);
  if (!field->sources)
    return PC_NO_MEMORY(error, "the list of views");
  for (int64_t i = 0; i < given->count; i++) {
    const paraconv_view *view = &given->views[i];
    PC_TRY(pc_check_box(&view->box, "box of a view", error));
    const paraconv_box inside = pc_box_intersection(&view->box, &job->plan->options.domain);
    if (pc_box_empty(&inside))
      continue;
    PC_TRY(check_view(view, field->name, field->type, field->components, error));
    const paraconv_view part = pc_view_crop(view, &inside);
    field->sources[field->count++].view = to_engine(job, &part);
  }
  return PARACONV_OK;
}

static paraconv_status check_apart(const pc_job *job, const paraconv_view *output, const char *name,
                                   paraconv_error *error) {
  const address_range written = addresses(output);
  for (const pc_field *field = job->fields; field < job->fields + PC_FIELDS; field++)
    for (int64_t i = 0; i < field->count; i++) {
      const address_range read = addresses(&field->sources[i].view);
      if (read.first < written.last && written.first < read.last)
        return PC_FAIL(error, PARACONV_INVALID, "The %s overlaps the %s in memory.", name,
                       field->name);
    }
  return PARACONV_OK;
}

static paraconv_status take_output(pc_job *job, int which, const paraconv_view *view,
                                   paraconv_error *error) {
  static const char *const names[] = {"result", "residual", "stress", "energy", "flux"};
  const paraconv_plan *plan = job->plan;
  const char *name = names[which];
  const int64_t components = which == PC_STRESS  ? 6
                             : which > PC_STRESS ? 1
                                                 : plan->options.components;
  if (!view->data && which != PC_RESULT)
    return PARACONV_OK;
  if (which != PC_RESULT && plan->channels.stress == (which == PC_RESIDUAL))
    return PC_FAIL(error, PARACONV_INVALID, "The plan's operation gives no %s.", name);
  if (which == PC_FLUX && !plan->has_flux)
    return PC_FAIL(error, PARACONV_INVALID, "There is no energy flux. %s", plan->no_flux.message);
  PC_TRY(pc_check_box(&view->box, "box of a view", error));
  if (!pc_box_contains(&view->box, &job->given.box) || view->components != components)
    return PC_FAIL(error, PARACONV_INVALID,
                   "The view of the %s must cover the output box, with %" PRId64 " components.",
                   name, components);
  PC_TRY(check_view(view, name, which == PC_RESIDUAL ? plan->residual_type : plan->result_type,
                    components, error));
  bool repeats = components > 1 && view->component_stride == 0;
  for (int axis = 0; axis < 3; axis++)
    repeats |= pc_box_size(&job->given.box, axis) > 1 && view->stride[axis] == 0;
  if (repeats)
    return PC_FAIL(error, PARACONV_INVALID, "The view of the %s has a stride of 0.", name);
  const paraconv_view part = pc_view_crop(view, &job->given.box);
  job->outputs[which] = to_engine(job, &part);
  return check_apart(job, &part, name, error);
}

paraconv_status pc_job_take(pc_job *job, const paraconv_plan *plan, const paraconv_job *given,
                            paraconv_error *error) {
  const paraconv_plan_options *options = &plan->options;
  *job = (pc_job){
      .plan = plan,
      .fields = {
          {.name = "input", .type = options->input_type, .components = options->components},
          {.name = "weight", .type = options->weight_type, .components = options->weighted != 0},
          {.name = "blank mask", .type = PARACONV_UINT8, .components = options->blank_bits != 0}}};
  PC_TRY(pc_read_struct(&job->given, sizeof job->given,
                        PC_SIZE_THROUGH(paraconv_job, progress_user), given, "job", error));
  given = &job->given;
  PC_TRY(pc_take_output_box(plan, &given->box, &job->box, error));
  if (pc_box_empty(&job->box))
    return PARACONV_OK;
  const paraconv_field *fields[] = {&given->input, &given->weight, &given->blank};
  for (int i = 0; i < PC_FIELDS; i++)
    PC_TRY(take_field(job, &job->fields[i], fields[i], error));
  const paraconv_view *outputs[] = {&given->result, &given->residual, &given->stress,
                                    &given->energy, &given->flux};
  for (int i = 0; i < PC_OUTPUTS; i++)
    PC_TRY(take_output(job, i, outputs[i], error));
  return PARACONV_OK;
}

void pc_job_release(pc_job *job) {
  for (int i = 0; i < PC_FIELDS; i++)
    free(job->fields[i].sources);
}
