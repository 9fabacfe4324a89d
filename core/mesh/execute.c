/* A job on a mesh: choose the device, make the fields that need neighbours, and hand the plan's
 * maps to the engine. */
#include "base/view.h"
#include "engine/context.h"
#include "engine/run.h"
#include "mesh/run.h"
#include "parallel/transport.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* In sigmas, where the Gaussian is 2e-11; and 2e-16 for weights, which may span many decades. */
static const double REACH = 7, WEIGHTED_REACH = 8.5;
/* Values of all ranks from which a GPU repays its start. */
static const double LEAST_GPU_VALUES = 2e5;

paraconv_status paraconv_mesh_plan_create(const paraconv_mesh *mesh, const paraconv_kernel *kernel,
                                          const paraconv_plan_options *options, int32_t east_north,
                                          paraconv_plan **plan, paraconv_error *error) {
  if (plan)
    *plan = NULL;
  if (!mesh)
    return PC_FAIL(error, PARACONV_INVALID, "The mesh is NULL.");
  if (east_north && !mesh->on_globe)
    return PC_FAIL(error, PARACONV_INVALID, "Only the globe has an east and a north.");
  const pc_mesh_request request = {.samples = pc_max(mesh->places.count, 1),
                                   .east_north = east_north != 0};
  return pc_plan_create(kernel, options, &request, plan, error);
}

static pc_binding_key key_of(const paraconv_mesh *mesh, const paraconv_plan *plan) {
  const paraconv_kernel_options *kernel = &plan->mesh.kernel;
  const bool gaussian = kernel->shape == PARACONV_GAUSSIAN;
  pc_binding_key key = {.reach = gaussian ? plan->options.weighted ? WEIGHTED_REACH : REACH
                                          : PC_EDGE * sqrt(kernel->shape == PARACONV_BOX ? 3 : 1),
                        .shape = kernel->shape,
                        .periodic = mesh->on_globe ? 0 : (int32_t)plan->mesh.periodic,
                        .direct_only = plan->options.direct_only != 0,
                        .weighted = plan->options.weighted != 0};
  for (int a = 0; a < 3; a++) {
    const int given = mesh->on_globe ? 0 : a;
    key.size[a] = gaussian ? kernel->sigma[given] : kernel->width[given] / 2;
  }
  return key;
}

/* Collective. Ranks that summed different things would wait for each other, or be wrong. */
static paraconv_status require_same(pc_team *team, const pc_job *job, const pc_binding_key *key,
                                    pc_ids *wanted) {
  const paraconv_plan *plan = job->plan;
  const pc_marks *marks = &plan->program.masking.marks;
  const double settings[] = {key->size[0],
                             key->size[1],
                             key->size[2],
                             key->reach,
                             key->periodic,
                             key->direct_only,
                             plan->mesh.kernel.truncate,
                             plan->mesh.east_north,
                             plan->mesh.width + plan->mesh.crossed,
                             (double)plan->outputs,
                             (double)plan->options.components,
                             plan->options.missing,
                             marks->tolerance,
                             marks->least,
                             marks->most};
  uint64_t hash = 0;
  for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
    hash = pc_hash(hash, settings[i]);
  double facts[2 + PC_MOST_FIELDS] = {(double)(hash >> 12), -(double)(hash >> 12)};
  for (pc_id id = 0; id < PC_MOST_FIELDS; id++)
    facts[2 + id] = (double)(job->wanted >> id & 1);
  PC_TRY(pc_team_greatest(team, facts, 2 + PC_MOST_FIELDS));
  for (pc_id id = 0; id < PC_MOST_FIELDS; id++)
    *wanted |= (pc_ids)facts[2 + id] << id;
  return facts[0] == -facts[1] ? PARACONV_OK
                               : PC_FAIL(team->error, PARACONV_INVALID, "The ranks' plans differ.");
}

static paraconv_status require_cover(pc_team *team, const pc_job *job, pc_id id) {
  const pc_sources *input = &job->inputs[id];
  const pc_field *field = &job->plan->program.fields[id];
  PC_SCRATCH(paraconv_box, boxes, input->count);
  for (int64_t i = 0; i < input->count; i++) {
    const paraconv_view *view = &input->sources[i].view;
    boxes[i] = view->box;
    boxes[i].begin[1] = view->first_component;
    boxes[i].end[1] = view->first_component + view->components;
  }
  const paraconv_box all = {{0}, {job->box.end[0], field->components, 1}};
  int32_t covered = 0;
  PC_TRY(paraconv_boxes_cover(boxes, input->count, &all, &covered, team->error));
  return covered ? PARACONV_OK
                 : PC_FAIL(team->error, PARACONV_INVALID,
                           "The views of the %s do not cover the mesh's samples.", field->name);
}

/* Of all its views together; 0 unless each has one. */
static uint64_t version_of(const pc_sources *input) {
  uint64_t version = 0;
  for (int64_t i = 0; i < input->count; i++) {
    const paraconv_view *view = &input->sources[i].view;
    if (!view->version || view->memory != PARACONV_MEMORY_HOST)
      return 0;
    const int64_t facts[] = {(int64_t)view->version,
                             (int64_t)(intptr_t)view->data,
                             view->type,
                             view->box.begin[0],
                             view->box.end[0],
                             view->stride[0],
                             view->component_stride,
                             view->first_component,
                             view->components};
    for (size_t k = 0; k < sizeof facts / sizeof *facts; k++)
      version = pc_hash(version ^ (uint64_t)facts[k], 0);
  }
  return version;
}

/* One view of the whole field in the back end's memory: the job's own, or a buffer. */
static paraconv_status place_field(pc_mesh_run *run, const pc_job *job, pc_id id,
                                   paraconv_view *view) {
  pc_backend *backend = run->workspace->backend;
  const pc_field *field = &job->plan->program.fields[id];
  const pc_sources *input = &job->inputs[id];
  const paraconv_box box = {{0}, {run->mesh->places.count, 1, 1}};
  for (int64_t i = 0; i < input->count && backend->table->check_view; i++)
    PC_TRY(backend->table->check_view(backend, &input->sources[i].view, field->name,
                                      run->team->error));
  if (input->count == 1 && input->sources[0].view.memory == backend->table->memory) {
    *view = input->sources[0].view;
    return PARACONV_OK;
  }
  *view = paraconv_dense_view(NULL, field->type, box, field->components);
  view->memory = backend->table->memory;
  pc_held_buffer *held = &run->workspace->buffers[PC_INPUT_SLOTS + id];
  const uint64_t version = version_of(input);
  if (version && held->version == version)
    return view->data = held->memory, PARACONV_OK;
  view->data = pc_buffer(run, PC_INPUT_SLOTS + id, pc_view_bytes(view));
  PC_TRY(pc_run_status(run));
  for (int64_t i = input->count - 1; i >= 0; i--) { /* the first one counts */
    paraconv_view from = input->sources[i].view, to = *view;
    if (pc_views_share(&from, &to))
      pc_copy_view(run, &from, &to);
  }
  held->version = pc_run_status(run) == PARACONV_OK ? version : 0;
  return pc_run_status(run);
}

/* Gives each input that the wanted outputs need its view. */
static paraconv_status make_inputs(pc_mesh_run *run, const pc_job *job, pc_ids wanted,
                                   paraconv_view views[PC_MOST_FIELDS], paraconv_report *found) {
  pc_program program = job->plan->program;
  pc_prune(&program, wanted);
  pc_ids read = 0;
  PC_EACH_STEP(&program) {
    for (int i = 0; i < PC_MOST_READS; i++)
      read |= (pc_ids)1 << step->reads[i].field;
  }
  pc_array fields[PC_MOST_FIELDS] = {{0}};
  PC_EACH_FIELD(&program, PC_INPUT) {
    if (!program.fields[id].components || (pc_is_summed(&job->plan->mesh, id) && !(read >> id & 1)))
      continue;
    PC_TRY(place_field(run, job, id, &views[id]));
    fields[id] = pc_view_array(&views[id]);
  }
  return pc_mesh_fields(run, job->plan, fields, found);
}

static paraconv_status run_maps(pc_mesh_run *run, const pc_job *given, int64_t limit,
                                const paraconv_view views[PC_MOST_FIELDS],
                                paraconv_report *report) {
  pc_job job = *given;
  pc_source sources[PC_MOST_FIELDS] = {0};
  for (pc_id id = 0; id < PC_MOST_FIELDS; id++) {
    sources[id].view = views[id];
    sources[id].view.version = 0;
    job.inputs[id] = (pc_sources){views[id].data ? &job.plan->program.fields[id] : NULL,
                                  &sources[id], views[id].data != NULL, NULL};
  }
  job.given.progress = NULL;
  return pc_run_job(run->workspace, limit, &job, true, report, run->team->error);
}

static void describe(const pc_mesh_run *run, const paraconv_report *found,
                     paraconv_report *report) {
  const pc_binding *binding = &run->mesh->binding;
  const pc_backend *backend = run->workspace->backend;
  report->gpu = backend->gpu;
  report->threads = pc_pool_size(backend->pool);
  snprintf(report->device, sizeof report->device, "%s", backend->name);
  snprintf(report->method, sizeof report->method, "%s in double",
           !binding->bricks.dense ? "direct sum over the mesh"
           : binding->any_direct  ? "lattice of splines and direct sum"
                                  : "lattice of splines");
  report->met_missing = found->met_missing, report->met_marker = found->met_marker;
  report->without_slope = found->without_slope, report->lost_moments = found->lost_moments;
  memcpy(report->input_range, found->input_range, sizeof found->input_range);
  report->bytes_uploaded += run->uploaded;
  report->bytes_sent = run->team->sent, report->bytes_received = run->team->received;
  report->memory_used = pc_held_bytes(run->workspace) + pc_buffer_bytes(run->workspace);
  if (run->mended) {
    char note[96];
    snprintf(note, sizeof note, "%" PRId64 " sums rested on far sources, and were taken again.",
             run->mended);
    pc_add_note(report->notes, sizeof report->notes, note);
  }
}

static paraconv_status run_in(pc_mesh_run *run, const paraconv_context_options *options,
                              const pc_job *job, pc_ids wanted, paraconv_report *report) {
  pc_workspace *workspace = run->workspace;
  pc_backend *backend = run->lane.backend = workspace->backend;
  const pc_backend_table *table = backend->table;
  paraconv_error *error = run->team->error;
  paraconv_view views[PC_MOST_FIELDS] = {0};
  paraconv_report found = {0};
  paraconv_status status = table->begin(backend, job->any_on_device, job->given.stream, error);
  if (status == PARACONV_OK && table->keeps_inputs && options->memory_limit) {
    run->limit = options->memory_limit;
    if (pc_buffer_bytes(workspace) > run->limit)
      status = pc_release_buffers(workspace, error);
  }
  if (status == PARACONV_OK)
    status = make_inputs(run, job, wanted, views, &found);
  PC_KEEP_FIRST(status, error, table->end(backend, true, error));
  if (status == PARACONV_OK && !pc_box_empty(&job->box))
    status = run_maps(run, job, options->memory_limit, views, report);
  if (status == PARACONV_OK)
    describe(run, &found, report);
  if (!table->keeps_inputs)
    pc_release_buffers(workspace, NULL);
  return status;
}

/* Gives the workspace to use, and in `notes` why it is not the GPU's. */
static paraconv_status choose_device(paraconv_context *context, const paraconv_mesh *mesh,
                                     const pc_job *job, paraconv_report *report,
                                     pc_workspace **workspace, paraconv_error *error) {
  const paraconv_device device = context->options.device;
  const bool small = mesh->total * (double)job->plan->options.components < LEAST_GPU_VALUES;
  paraconv_error why = {""};
  paraconv_status status = PARACONV_OK;
  bool placed = false;
  if (device == PARACONV_DEVICE_CPU)
    pc_set_message(&why, "The CPU was chosen.");
  else if (device == PARACONV_DEVICE_AUTOMATIC && small && !job->any_on_device)
    pc_set_message(&why, "The field is too small to gain from a GPU.");
  else if (!report->gpu_failed)
    status = pc_context_start_gpu(context, &placed, &why);
  *workspace = placed && status == PARACONV_OK ? &context->gpu : &context->cpu;
  if (*workspace == &context->gpu)
    return PARACONV_OK;
  if (status != PARACONV_OK && (device == PARACONV_DEVICE_GPU || job->any_on_device))
    return PC_FAIL(error, status, "%s", why.message);
  if (job->any_on_device)
    return PC_FAIL(error, PARACONV_INVALID, "The CPU cannot use views of device memory. %s",
                   why.message);
  report->gpu_failed |= status != PARACONV_OK && status != PARACONV_NO_DEVICE;
  pc_add_note(report->notes, sizeof report->notes, why.message);
  return PARACONV_OK;
}

/* `lost` says that this rank's GPU failed, and that the CPU may take its place. */
static paraconv_status attempt(pc_team *team, paraconv_context *context, paraconv_mesh *mesh,
                               const pc_job *job, paraconv_report *report, bool *lost) {
  PC_TRY(pc_context_start_cpu(context, team->error));
  team->pool = context->pool;
  const pc_binding_key key = key_of(mesh, job->plan);
  pc_ids wanted = 0;
  PC_TRY(require_same(team, job, &key, &wanted));
  PC_TRY(pc_bind(team, mesh, &key));
  pc_mesh_run run = {.team = team, .mesh = mesh, .job = &job->given};
  PC_TRY(choose_device(context, mesh, job, report, &run.workspace, team->error));
  const paraconv_status status = run_in(&run, &context->options, job, wanted, report);
  if (run.workspace == &context->gpu && !team->failed_together &&
      (status == PARACONV_DEVICE_ERROR || status == PARACONV_OUT_OF_MEMORY)) {
    pc_context_stop(&context->gpu);
    *lost = context->options.device == PARACONV_DEVICE_AUTOMATIC && !job->any_on_device;
    report->gpu_failed = 1;
    pc_add_note(report->notes, sizeof report->notes, team->error->message);
  }
  return status;
}

static paraconv_status take_job(pc_team *team, const paraconv_mesh *mesh, const paraconv_plan *plan,
                                const paraconv_job *given, pc_job *job) {
  paraconv_error *error = team->error;
  if (mesh->rank != team->transport.rank || mesh->ranks != team->transport.ranks)
    return PC_FAIL(error, PARACONV_INVALID, "The mesh was made among other ranks.");
  if (plan->mesh.samples != pc_max(mesh->places.count, 1) ||
      (plan->mesh.east_north && !mesh->on_globe))
    return PC_FAIL(error, PARACONV_INVALID, "The plan was not made for this mesh.");
  PC_TRY(pc_job_take(job, plan, given, true, error));
  if (pc_box_volume(&job->box) != mesh->places.count)
    return PC_FAIL(error, PARACONV_INVALID, "The job's box must be all %" PRId64 " samples.",
                   mesh->places.count);
  PC_EACH_FIELD(&plan->program, PC_INPUT) {
    if (pc_is_summed(&plan->mesh, id) && job->inputs[id].field)
      return PC_FAIL(error, PARACONV_INVALID, "The job has a %s, but the plan does not.",
                     plan->program.fields[id].name);
    if (!pc_is_summed(&plan->mesh, id))
      PC_TRY(require_cover(team, job, id));
  }
  PC_EACH_FIELD(&plan->program, PC_OUTPUT) { PC_TRY(pc_check_apart(job, id, error)); }
  return PARACONV_OK;
}

paraconv_status paraconv_mesh_execute(const paraconv_transport *transport,
                                      paraconv_context *context, paraconv_mesh *mesh,
                                      const paraconv_plan *plan, const paraconv_job *job,
                                      paraconv_report *report, paraconv_error *error) {
  const double start = pc_now();
  paraconv_error own = {""}; /* other ranks may want the message */
  pc_team team;
  PC_TRY(pc_team_start(&team, transport, error));
  team.error = &own;
  pc_job taken = {0};
  paraconv_report ours = {.gpu = -1};
  const bool given = context && mesh && plan;
  paraconv_status status =
      given ? take_job(&team, mesh, plan, job, &taken)
            : PC_FAIL(&own, PARACONV_INVALID, "The context, the mesh or the plan is NULL.");
  if (status == PARACONV_OK && report)
    status = pc_write_struct(report, &ours, sizeof ours, "report", &own);
  status = pc_team_finish(&team, status);
  /* All ranks start again for as long as one of them has just lost its GPU. */
  for (bool again = given && status == PARACONV_OK; again;) {
    bool lost = false;
    pc_clear_message(&own);
    status = pc_team_finish(&team, attempt(&team, context, mesh, &taken, &ours, &lost));
    int64_t none_lost = !lost;
    again = status != PARACONV_OK && status != PARACONV_TRANSPORT_ERROR &&
            pc_minimum(&team.transport, &none_lost, 1, NULL) == PARACONV_OK && !none_lost;
  }
  pc_job_release(&taken);
  ours.seconds = pc_now() - start;
  if (status == PARACONV_OK && report)
    pc_write_struct(report, &ours, sizeof ours, "report", NULL);
  return PC_FAIL(error, status, "%s", own.message);
}
