/* A job, checked against its plan and put into the engine's terms. */
#include "engine/job.h"

#include "base/overlap.h"
#include "base/status.h"
#include "base/view.h"
#include "engine/ranges.h"
#include "engine/shorthand.h"

#include <inttypes.h>
#include <stdlib.h>

/* Up to so many views are searched one by one. */
enum { FEW_SOURCES = 16 };

paraconv_status pc_tell_job(const paraconv_job *job, double fraction, paraconv_error *error) {
  if (job->progress && job->progress(job->progress_user, fraction))
    return PC_FAIL(error, PARACONV_CANCELLED, "The convolution was cancelled.");
  return PARACONV_OK;
}

int64_t pc_count_tallies(const pc_job *job) {
  const int axis = pc_profile_axis(job->plan);
  return axis < 0 ? 1 : pc_box_size(&job->box, axis);
}

void pc_want_ranges(pc_job *job, pc_id id, paraconv_range *ranges) {
  job->ranges[id] = ranges;
  job->first_range[id] = job->range_count;
  job->range_count += pc_range_count(job->plan->program.fields[id].components);
}

void pc_want_tallies(pc_job *job, pc_id id, paraconv_tally *tallies) {
  job->tallies[id] = tallies;
  job->first_tally[id] = job->tally_count;
  job->tally_count += pc_count_tallies(job);
}

pc_pencils pc_pencils_for(const pc_job *job, const pc_step *step) {
  return job->partners ? pc_pencils_of(step->cutoff, job->partners->rank, job->partners->ranks)
                       : pc_pencils_of(step->cutoff, 0, 1);
}

paraconv_status pc_index_sources(pc_sources *input, paraconv_error *error) {
  if (input->count <= FEW_SOURCES)
    return PARACONV_OK;
  input->tree = calloc((size_t)input->count, sizeof *input->tree);
  if (!input->tree)
    return PC_NO_MEMORY(error, "the list of views");
  for (int64_t i = 0; i < input->count; i++)
    input->tree[i] = (pc_box_node){.box = input->sources[i].view.box, .index = i};
  pc_box_tree_build(input->tree, input->count);
  return PARACONV_OK;
}

int64_t pc_search_sources(const pc_sources *input, const paraconv_box *box, int64_t bound,
                          pc_box_visitor visit, void *user) {
  if (input->tree)
    return pc_box_tree_search(input->tree, input->count, box, bound, visit, user);
  for (int64_t i = 0; i < bound; i++)
    if (pc_boxes_meet(&input->sources[i].view.box, box) && visit(user, i))
      return i;
  return bound;
}

static paraconv_status check_view(const paraconv_view *view, const pc_field *field,
                                  paraconv_error *error) {
  const char *name = field->name;
  const paraconv_type type = field->type;
  const int64_t components = field->components;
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
  ours.box = pc_box_to_engine(&job->plan->lattice, &view->box);
  for (int axis = 0; axis < 3; axis++)
    ours.stride[axis] = view->stride[job->plan->lattice.user_axis[axis]];
  job->any_on_host |= view->memory == PARACONV_MEMORY_HOST;
  job->any_on_device |= view->memory == PARACONV_MEMORY_DEVICE;
  return ours;
}

static paraconv_status take_input(pc_job *job, const paraconv_input *input, paraconv_error *error) {
  const paraconv_field *given = &input->field;
  if (given->count == 0)
    return PARACONV_OK;
  if (!input->name)
    return PC_FAIL(error, PARACONV_INVALID, "The name of an input is NULL.");
  const pc_id id = pc_find_field(&job->plan->program, PC_INPUT, input->name);
  const pc_field *field = &job->plan->program.fields[id];
  pc_sources *ours = &job->inputs[id];
  if (field->components == 0)
    return PC_FAIL(error, PARACONV_INVALID, "The job has a %.80s, but the plan does not.",
                   input->name);
  if (ours->field)
    return PC_FAIL(error, PARACONV_INVALID, "The job has the %s twice.", field->name);
  if (!given->views || given->count < 1 || given->count > INT32_MAX)
    return PC_FAIL(error, PARACONV_INVALID, "The job has no view of the %s.", field->name);
  *ours = (pc_sources){field, calloc((size_t)given->count, sizeof *ours->sources), 0, NULL};
  if (!ours->sources)
    return PC_NO_MEMORY(error, "the list of views");
  for (int64_t i = 0; i < given->count; i++) {
    const paraconv_view *view = &given->views[i];
    PC_TRY(pc_check_box(&view->box, "box of a view", error));
    const paraconv_box inside = pc_box_intersection(&view->box, &job->plan->options.domain);
    if (pc_box_empty(&inside))
      continue;
    PC_TRY(check_view(view, field, error));
    const paraconv_view part = pc_view_crop(view, &inside);
    ours->sources[ours->count++].view = to_engine(job, &part);
  }
  return pc_index_sources(ours, error);
}

static paraconv_status take_output(pc_job *job, const paraconv_output *output,
                                   paraconv_range *ranges, paraconv_tally *tallies,
                                   paraconv_error *error) {
  const paraconv_view *view = &output->view;
  pc_id id = 0;
  PC_TRY(pc_find_output(job->plan, output->name, &id, error));
  const pc_field *field = &job->plan->program.fields[id];
  if (!(job->plan->outputs >> id & 1))
    return PC_FAIL(error, PARACONV_INVALID, "The %s is not among the plan's outputs.", field->name);
  if (job->wanted >> id & 1)
    return PC_FAIL(error, PARACONV_INVALID, "The job has the %s twice.", field->name);
  if (field->tallied ? view->data || ranges : tallies != NULL)
    return PC_FAIL(error, PARACONV_INVALID, "The %s comes as %s.", field->name,
                   field->tallied ? "a tally, with no view or ranges" : "a view, with no tally");
  job->wanted |= (pc_ids)1 << id;
  if (field->tallied)
    return pc_want_tallies(job, id, tallies), PARACONV_OK;
  if (ranges) {
    pc_want_ranges(job, id, ranges);
    PC_TRY(pc_check_ranged(field->components, error));
  }
  if (ranges && !view->data)
    return PARACONV_OK;
  PC_TRY(pc_check_box(&view->box, "box of a view", error));
  if (!pc_box_contains(&view->box, &job->given.box) || view->components != field->components)
    return PC_FAIL(error, PARACONV_INVALID,
                   "The view of the %s must cover the output box, with %" PRId64 " components.",
                   field->name, field->components);
  PC_TRY(check_view(view, field, error));
  const paraconv_view part = pc_view_crop(view, &job->given.box);
  if (pc_view_overlaps_itself(&part))
    return PC_FAIL(error, PARACONV_INVALID,
                   "The strides of the %s put two of its values in one place.", field->name);
  for (pc_id other = 0; other < PC_MOST_FIELDS; other++)
    if (job->outputs[other].data && pc_views_overlap(&part, &job->outputs[other]))
      return PC_FAIL(error, PARACONV_INVALID, "The %s overlaps the %s in memory.", field->name,
                     job->plan->program.fields[other].name);
  job->outputs[id] = to_engine(job, &part);
  job->any_integers |= !pc_is_real(field->type);
  return PARACONV_OK;
}

static paraconv_status read_job(paraconv_job *ours, const paraconv_job *given,
                                paraconv_error *error) {
  PC_TRY(pc_read_struct(ours, sizeof *ours, PC_SIZE_THROUGH(paraconv_job, progress_user), given,
                        "job", error));
  if (ours->input_count < 0 || ours->input_count > PC_MOST_FIELDS ||
      (ours->input_count && !ours->inputs) || ours->output_count < 0 ||
      ours->output_count > PC_MOST_FIELDS || (ours->output_count && !ours->outputs))
    return PC_FAIL(
        error, PARACONV_INVALID,
        "The job's list of inputs or outputs is NULL, or its count is not within 0 to %d.",
        PC_MOST_FIELDS);
  return PARACONV_OK;
}

paraconv_status pc_job_take(pc_job *job, const paraconv_plan *plan, const paraconv_job *given,
                            bool lends, paraconv_error *error) {
  *job = (pc_job){.plan = plan};
  PC_TRY(read_job(&job->given, given, error));
  given = &job->given;
  PC_TRY(pc_take_output_box(plan, &given->box, &job->box, error));
  if (pc_box_empty(&job->box) && !lends)
    return PARACONV_OK;
  for (int64_t n = 0; n < PC_SHORT_INPUTS + given->input_count; n++) {
    const paraconv_input input = pc_nth_input(given, n);
    PC_TRY(take_input(job, &input, error));
  }
  if (pc_box_empty(&job->box))
    return PARACONV_OK;
  PC_EACH_FIELD(&plan->program, PC_INPUT) {
    if (!lends && pc_is_brought(plan, id) && !job->inputs[id].field)
      return PC_FAIL(error, PARACONV_INVALID, "The job has no view of the %s.",
                     plan->program.fields[id].name);
  }
  for (int64_t n = 0; n < PC_SHORT_OUTPUTS + given->output_count; n++) {
    const paraconv_output output = pc_nth_output(given, n);
    paraconv_range *ranges =
        given->ranges && n >= PC_SHORT_OUTPUTS ? given->ranges[n - PC_SHORT_OUTPUTS] : NULL;
    paraconv_tally *tallies =
        given->tallies && n >= PC_SHORT_OUTPUTS ? given->tallies[n - PC_SHORT_OUTPUTS] : NULL;
    if (output.view.data || tallies || ranges || (n == 0 && given->output_count == 0))
      PC_TRY(take_output(job, &output, ranges, tallies, error));
  }
  return job->wanted ? PARACONV_OK : PC_FAIL(error, PARACONV_INVALID, "The job wants no output.");
}

paraconv_status pc_check_apart(const pc_job *job, pc_id id, paraconv_error *error) {
  for (const pc_sources *input = job->inputs; input < job->inputs + PC_MOST_FIELDS; input++)
    for (int64_t i = 0; i < input->count && job->outputs[id].data; i++)
      if (pc_views_overlap(&job->outputs[id], &input->sources[i].view))
        return PC_FAIL(error, PARACONV_INVALID, "The %s overlaps the %s in memory.",
                       job->plan->program.fields[id].name, input->field->name);
  return PARACONV_OK;
}

void pc_job_release(pc_job *job) {
  for (pc_id id = 0; id < PC_MOST_FIELDS; id++) {
    free(job->inputs[id].sources);
    free(job->inputs[id].tree);
  }
}
