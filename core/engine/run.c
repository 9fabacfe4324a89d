/* Running a job on one back end: the lanes that share its tiles, and the report. */
#include "engine/run.h"

#include "engine/ranges.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct execution {
  pc_run run;
  pc_backend *backend;
  bool wants_findings;
  atomic_bool stop;
  atomic_int_fast64_t next_tile, tiles_done, uploaded;
  pc_findings found;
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
  if (state->wants_findings)
    PC_TRY(table->take_findings(&tile->lane, NULL, error));
  /* Each lane's first tile is its own, so that lane 0, which writes the notes, always has one. */
  for (int64_t index = tile->lane.index; index < run->tiles.tiles && !state->stop;
       index = state->next_tile++) {
    const paraconv_box box = pc_box_part(&run->job->box, run->tiles.size, index);
    PC_TRY(pc_tile_run(tile, &box, error));
    state->tiles_done++;
    if (tile->lane.worker == 0 && state->tiles_done < run->tiles.tiles)
      PC_TRY(tell_progress(state, error));
  }
  if (state->wants_findings)
    PC_TRY(pc_tile_take_findings(tile, error));
  pc_merge_findings(&state->found, &tile->found);
  state->uploaded += tile->uploaded;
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
  if (state->found.flags & PC_NAN_IN_INTEGER)
    return PC_FAIL(error, PARACONV_NAN_IN_INTEGER,
                   "The result holds NaN, which an integer output type cannot. Choose a "
                   "floating-point output type, or fill the missing values.");
  tell_progress(state, NULL); /* too late to cancel */
  return PARACONV_OK;
}

/* Clears the keys of the outputs' ranges before the lanes fork, or reads them after they join. */
static paraconv_status move_ranges(const execution *state, bool reads, paraconv_error *error) {
  const pc_job *job = state->run.job;
  if (job->range_count == 0)
    return PARACONV_OK;
  pc_range_keys *keys = calloc((size_t)job->range_count, sizeof *keys);
  if (!keys)
    return PC_NO_MEMORY(error, "the ranges");
  const paraconv_box bytes = {{0}, {job->range_count * (int64_t)sizeof *keys, 1, 1}};
  const paraconv_view here = paraconv_dense_view(keys, PARACONV_UINT8, bytes, 1);
  paraconv_view there = here;
  there.data = state->run.memory + state->run.tiles.ranges;
  there.memory = state->backend->table->memory;
  const paraconv_status status = state->backend->table->copy(
      &(pc_lane){.backend = state->backend}, reads ? &there : &here, reads ? &here : &there, error);
  PC_EACH_FIELD(&job->plan->program, PC_OUTPUT) {
    if (reads && job->ranges[id])
      pc_read_ranges(keys + job->first_range[id], job->outputs[id].components, job->ranges[id]);
  }
  free(keys);
  return status;
}

static bool uses_fft(const pc_program *program) {
  bool any = false;
  PC_EACH_STEP(program) { any |= step->method.algorithm == PC_FFT; }
  return any;
}

static void describe(const execution *state, const pc_workspace *workspace,
                     paraconv_report *report) {
  const pc_backend *backend = state->backend;
  const paraconv_plan *plan = state->run.job->plan;
  report->gpu = backend->gpu;
  report->threads = pc_pool_size(backend->pool);
  report->met_missing = !plan->program.masking.drop_nan && state->found.flags & PC_FOUND_NAN;
  report->met_marker = (state->found.flags & PC_FOUND_MARKER) != 0;
  report->saturated = (state->found.flags & PC_SATURATED) != 0;
  pc_range_found(&state->found, report->input_range);
  report->used_fft = uses_fft(state->run.program);
  report->tiles = state->run.tiles.tiles;
  report->bytes_uploaded = state->uploaded;
  report->memory_used = pc_held_bytes(workspace);
  snprintf(report->device, sizeof report->device, "%s", backend->name);
  pc_name_method(plan, state->run.program, report->method, sizeof report->method);
  pc_add_note(report->method, sizeof report->method, backend->variant);
  pc_add_note(report->notes, sizeof report->notes, backend->notes);
}

paraconv_status pc_run_job(pc_workspace *workspace, int64_t limit, pc_job *job, bool reported,
                           paraconv_report *report, paraconv_error *error) {
  pc_backend *backend = workspace->backend;
  const bool waits = reported || job->any_on_host || job->any_integers || job->range_count;
  backend->notes[0] = backend->variant[0] = '\0';
  pc_program program;
  pc_lower(backend, job->plan, job->wanted, &program);
  const bool surveys =
      reported && !job->plan->mesh.samples &&
      (pc_is_real(program.fields[program.surveyed].type) || program.masking.marks.tolerance >= 0);
  execution state = {.run = {.job = job, .program = &program, .surveys = surveys},
                     .backend = backend};
  state.wants_findings = waits || uses_fft(&program);
  PC_EACH_STEP(&program) {
    state.wants_findings |= step->weights && step->weights->stencil.thinning.step;
  }

  paraconv_status status =
      backend->table->begin(backend, job->any_on_device, job->given.stream, error);
  if (status == PARACONV_OK)
    status = pc_workspace_prepare(workspace, job, limit, &state.run, error);
  if (status == PARACONV_OK)
    status = move_ranges(&state, false, error);
  if (status == PARACONV_OK)
    status = run_lanes(&state, error);
  PC_KEEP_FIRST(status, error, backend->table->join(backend, error));
  if (status == PARACONV_OK)
    status = move_ranges(&state, true, error);
  PC_KEEP_FIRST(status, error, pc_kept_settle(workspace, status == PARACONV_OK, error));
  PC_KEEP_FIRST(status, error, backend->table->end(backend, waits || status != PARACONV_OK, error));
  pc_kept_detach(job);
  if (status == PARACONV_OK)
    describe(&state, workspace, report);
  return status;
}
