/* Executing a job: the choice of device, the lanes that share its tiles, and the report. */
#include "base/box.h"
#include "base/status.h"
#include "engine/context.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

typedef struct execution {
  pc_run run;
  pc_backend *backend;
  bool wants_flags;
  atomic_bool stop;
  atomic_int_fast64_t next_tile, tiles_done, host_bytes;
  atomic_int flags;
} execution;

void pc_add_note(char *notes, size_t size, const char *note) {
  const size_t used = strlen(notes);
  if (!strstr(notes, note))
    snprintf(notes + used, size - used, "%s%s", used ? " " : "", note);
}

static paraconv_status tell_progress(const execution *state, paraconv_error *error) {
  const paraconv_job *job = &state->run.job->given;
  const double fraction = (double)state->tiles_done / (double)state->run.tiles.tiles;
  if (job->progress && job->progress(job->progress_user, fraction))
    return PC_FAIL(error, PARACONV_CANCELLED, "The convolution was cancelled.");
  return PARACONV_OK;
}

static paraconv_status take_tiles(execution *state, pc_tile *tile, paraconv_error *error) {
  const pc_run *run = &state->run;
  const pc_backend_table *table = state->backend->table;
  if (state->wants_flags)
    PC_TRY(table->take_flags(&tile->lane, NULL, error));
  /* Each lane's first tile is its own, so that lane 0, which writes the notes, always has one. */
  for (int64_t index = tile->lane.index; index < run->tiles.tiles && !state->stop;
       index = state->next_tile++) {
    const paraconv_box box = pc_box_part(&run->job->box, run->tiles.size, index);
    PC_TRY(pc_tile_run(tile, &box, error));
    state->tiles_done++;
    if (tile->lane.worker == 0 && state->tiles_done < run->tiles.tiles)
      PC_TRY(tell_progress(state, error));
  }
  int32_t flags = 0;
  if (state->wants_flags)
    PC_TRY(table->take_flags(&tile->lane, &flags, error));
  state->flags |= flags | tile->flags;
  state->host_bytes += tile->host_bytes;
  return PARACONV_OK;
}

static paraconv_status run_lane(void *argument, int64_t lane, int worker, paraconv_error *error) {
  execution *state = argument;
  pc_tile tile = pc_tile_on_lane(&state->run, state->backend, (int)lane, worker);
  const paraconv_status status = take_tiles(state, &tile, error);
  if (status != PARACONV_OK)
    state->stop = true;
  return status;
}

static paraconv_status run_lanes(execution *state, paraconv_error *error) {
  pc_backend *backend = state->backend;
  state->next_tile = state->run.tiles.lanes;
  PC_TRY(tell_progress(state, error));
  PC_TRY(backend->table->fork(backend, state->run.tiles.lanes, error));
  PC_TRY(pc_pool_run(backend->pool, 0, state->run.tiles.lanes, run_lane, state, error));
  if (state->flags & PC_NAN_IN_INTEGER)
    return PC_FAIL(error, PARACONV_NAN_IN_INTEGER,
                   "The result holds NaN, which an integer output type cannot. Choose a "
                   "floating-point output type, or fill the missing values.");
  tell_progress(state, NULL); /* too late to cancel */
  return PARACONV_OK;
}

static pc_method choose_method(pc_backend *backend, const paraconv_plan *plan) {
  const bool on_gpu = backend->gpu >= 0, wants_fft = pc_wants_fft(plan);
  const char *no_fft = wants_fft ? backend->table->why_no_fft(backend, plan->work_type) : NULL;
  if (no_fft)
    pc_add_note(backend->notes, sizeof backend->notes, no_fft);
  return pc_choose_method(plan, on_gpu, wants_fft && !no_fft);
}

static void describe(const execution *state, const pc_workspace *workspace,
                     paraconv_report *report) {
  const pc_backend *backend = state->backend;
  const paraconv_plan *plan = state->run.job->plan;
  report->gpu = backend->gpu;
  report->threads = pc_pool_size(backend->pool);
  report->met_missing = state->flags & PC_FOUND_NAN && !plan->channels.drop_nan;
  report->saturated = (state->flags & PC_SATURATED) != 0;
  report->used_fft = state->run.method.algorithm == PC_FFT;
  report->tiles = state->run.tiles.tiles;
  report->bytes_uploaded = backend->gpu >= 0 ? state->host_bytes : 0;
  report->memory_used = pc_held_bytes(workspace);
  snprintf(report->device, sizeof report->device, "%s", backend->name);
  pc_name_method(plan, &state->run.method, report->method, sizeof report->method);
  pc_add_note(report->method, sizeof report->method, backend->variant);
  pc_add_note(report->notes, sizeof report->notes, backend->notes);
}

static paraconv_status run_in(pc_workspace *workspace, int64_t limit, pc_job *job, bool reported,
                              paraconv_report *report, paraconv_error *error) {
  pc_backend *backend = workspace->backend;
  const paraconv_plan *plan = job->plan;
  const bool waits = reported || job->any_on_host || !pc_is_real(plan->result_type);
  backend->notes[0] = backend->variant[0] = '\0';
  execution state = {.run = {.job = job,
                             .method = choose_method(backend, plan),
                             .finds_nan = reported && !plan->channels.drop_nan},
                     .backend = backend};
  state.wants_flags = waits || state.run.method.algorithm == PC_FFT;

  paraconv_status status =
      backend->table->begin(backend, job->any_on_device, job->given.stream, error);
  if (status == PARACONV_OK)
    status = pc_workspace_prepare(workspace, job, limit, &state.run, error);
  if (status == PARACONV_OK)
    status = run_lanes(&state, error);
  PC_KEEP_FIRST(status, error, backend->table->join(backend, error));
  PC_KEEP_FIRST(status, error, pc_kept_settle(workspace, status == PARACONV_OK, error));
  PC_KEEP_FIRST(status, error, backend->table->end(backend, waits || status != PARACONV_OK, error));
  pc_kept_detach(job);
  if (status == PARACONV_OK)
    describe(&state, workspace, report);
  return status;
}

/* Gives PARACONV_NO_DEVICE with the reason, and sets `excused`, where the CPU is meant to run. */
static paraconv_status try_gpu(paraconv_context *context, pc_job *job, bool reported,
                               paraconv_report *report, bool *excused, paraconv_error *error) {
  const paraconv_device device = context->options.device;
  *excused = true;
  if (device == PARACONV_DEVICE_CPU)
    return PC_FAIL(error, PARACONV_NO_DEVICE, "The CPU was chosen.");
  if (device == PARACONV_DEVICE_AUTOMATIC && !job->any_on_device && !pc_gains_from_gpu(job->plan))
    return PC_FAIL(error, PARACONV_NO_DEVICE, "The field is too small to gain from a GPU.");
  bool placed = true;
  paraconv_status status = pc_context_start_gpu(context, &placed, error);
  if (!placed)
    return PC_FAIL(error, PARACONV_NO_DEVICE, "This rank is past the GPU ranks of its host.");
  *excused = false;
  if (status == PARACONV_OK)
    status = run_in(&context->gpu, context->options.memory_limit, job, reported, report, error);
  if (status == PARACONV_DEVICE_ERROR || status == PARACONV_OUT_OF_MEMORY)
    pc_context_stop(&context->gpu);
  return status;
}

static paraconv_status run_somewhere(paraconv_context *context, pc_job *job, bool reported,
                                     paraconv_report *report, paraconv_error *error) {
  paraconv_error why = {""};
  bool excused = false;
  const paraconv_status status = try_gpu(context, job, reported, report, &excused, &why);
  const bool failed = status == PARACONV_DEVICE_ERROR || status == PARACONV_OUT_OF_MEMORY;
  const bool automatic = context->options.device == PARACONV_DEVICE_AUTOMATIC;
  if (status == PARACONV_OK)
    return status;
  if (excused && job->any_on_device)
    return PC_FAIL(error, PARACONV_INVALID, "The CPU cannot use views of device memory. %s",
                   why.message);
  if (!excused && (!automatic || job->any_on_device || !(failed || status == PARACONV_NO_DEVICE)))
    return PC_FAIL(error, status, "%s", why.message);
  report->gpu_failed = failed;
  pc_add_note(report->notes, sizeof report->notes, why.message);
  PC_TRY(pc_context_start_cpu(context, error));
  return run_in(&context->cpu, context->options.memory_limit, job, reported, report, error);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

paraconv_status paraconv_execute(paraconv_context *context, const paraconv_plan *plan,
                                 const paraconv_job *job, paraconv_report *report,
                                 paraconv_error *error) {
  pc_clear_message(error);
  if (!context || !plan)
    return PC_FAIL(error, PARACONV_INVALID, "The context or the plan is NULL.");
  const double start = now();
  paraconv_report ours = {.gpu = -1};
  if (report)
    PC_TRY(pc_write_struct(report, &ours, sizeof ours, "report", error));
  pc_job taken;
  paraconv_status status = pc_job_take(&taken, plan, job, error);
  if (status == PARACONV_OK && !pc_box_empty(&taken.box))
    status = run_somewhere(context, &taken, report != NULL, &ours, error);
  pc_job_release(&taken);
  ours.seconds = now() - start;
  if (report && status == PARACONV_OK)
    status = pc_write_struct(report, &ours, sizeof ours, "report", error);
  return status;
}
