/* Running a job on one back end: the lanes that share its tiles, and the report. */
#include "engine/run.h"

#include "base/sums.h"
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
  return pc_tell_job(&state->run.job->given,
                     (double)state->tiles_done / (double)state->run.tiles.tiles, error);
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

static void read_summaries(const pc_run *run, const char *bytes) {
  const pc_job *job = run->job;
  const int64_t *bins = (const int64_t *)(bytes + (run->tiles.bins - run->tiles.ranges));
  PC_EACH_FIELD(&job->plan->program, PC_OUTPUT) {
    if (job->ranges[id])
      pc_read_ranges((const pc_range_keys *)bytes + job->first_range[id],
                     job->plan->program.fields[id].components, job->ranges[id]);
    for (int64_t i = 0; job->tallies[id] && i < pc_count_tallies(job); i++)
      job->tallies[id][i] = pc_read_tally(bins + (job->first_tally[id] + i) * PC_TALLY_BINS);
  }
}

/* Clears the outputs' ranges and tallies before the lanes fork, or reads them after they join. */
static paraconv_status move_summaries(const execution *state, bool reads, paraconv_error *error) {
  const paraconv_box box = {{0}, {state->run.tiles.first_lane - state->run.tiles.ranges, 1, 1}};
  if (pc_box_empty(&box))
    return PARACONV_OK;
  char *bytes = calloc((size_t)box.end[0], 1);
  if (!bytes)
    return PC_NO_MEMORY(error, "the ranges and tallies");
  const paraconv_view here = paraconv_dense_view(bytes, PARACONV_UINT8, box, 1);
  paraconv_view there = here;
  there.data = state->run.memory + state->run.tiles.ranges;
  there.memory = state->backend->table->memory;
  const paraconv_status status = state->backend->table->copy(
      &(pc_lane){.backend = state->backend}, reads ? &there : &here, reads ? &here : &there, error);
  if (reads && status == PARACONV_OK)
    read_summaries(&state->run, bytes);
  free(bytes);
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
  const bool global = pc_cutoff_of(state->run.program);
  const int spreading =
      plan->program.masking.drop_nan ? 0 : PC_FOUND_NAN | (global ? PC_FOUND_INFINITY : 0);
  report->met_missing = (state->found.flags & (PC_NAN_SPREADS | spreading)) != 0;
  report->without_slope = (state->found.flags & PC_WITHOUT_SLOPE) != 0;
  report->met_negative = (state->found.flags & PC_FOUND_NEGATIVE) != 0;
  report->met_marker = (state->found.flags & PC_FOUND_MARKER) != 0;
  report->saturated = (state->found.flags & PC_SATURATED) != 0;
  pc_range_found(&state->found, report->input_range);
  report->used_fft = global || uses_fft(state->run.program);
  report->tiles = state->run.tiles.tiles;
  report->bytes_uploaded = state->uploaded;
  report->memory_used = pc_held_bytes(workspace);
  snprintf(report->device, sizeof report->device, "%s", backend->name);
  pc_name_method(plan, state->run.program, report->method, sizeof report->method);
  pc_add_note(report->method, sizeof report->method, backend->variant);
  pc_add_note(report->notes, sizeof report->notes, backend->notes);
}

static paraconv_status run_once(pc_workspace *workspace, int64_t limit, pc_job *job, bool reported,
                                paraconv_report *report, paraconv_error *error) {
  pc_backend *backend = workspace->backend;
  const bool waits =
      reported || job->any_on_host || job->any_integers || job->range_count || job->tally_count;
  backend->notes[0] = backend->variant[0] = '\0';
  pc_program *program = &workspace->lowered;
  pc_lower(backend, job->plan, job->wanted, program);
  program->shared = job->partners != NULL;
  const char *no_fft =
      pc_cutoff_of(program) ? backend->table->why_no_fft(backend, PARACONV_FLOAT64) : NULL;
  if (no_fft)
    return PC_FAIL(error, PARACONV_LIMIT, "Spectral Cutoff needs an FFT, but %.*s.",
                   (int)strcspn(no_fft, ":"), no_fft);
  const bool surveys = reported && !job->plan->mesh.samples &&
                       job->inputs[program->surveyed].field &&
                       (pc_is_real(program->fields[program->surveyed].type) ||
                        program->masking.marks.tolerance >= 0);
  execution state = {.run = {.job = job, .program = program, .surveys = surveys},
                     .backend = backend};
  state.wants_findings = waits || uses_fft(program);
  PC_EACH_STEP(program) {
    state.wants_findings |= step->weights && step->weights->stencil.thinning.step;
  }

  paraconv_status status =
      backend->table->begin(backend, job->any_on_device, job->given.stream, error);
  if (status == PARACONV_OK)
    status = pc_workspace_prepare(workspace, job, limit, &state.run, error);
  if (status == PARACONV_OK)
    status = move_summaries(&state, false, error);
  if (status == PARACONV_OK)
    status = run_lanes(&state, error);
  PC_KEEP_FIRST(status, error, backend->table->join(backend, error));
  if (status == PARACONV_OK)
    status = move_summaries(&state, true, error);
  PC_KEEP_FIRST(status, error, pc_kept_settle(workspace, status == PARACONV_OK, error));
  PC_KEEP_FIRST(status, error, backend->table->end(backend, waits || status != PARACONV_OK, error));
  pc_kept_detach(job);
  if (status == PARACONV_OK)
    describe(&state, workspace, report);
  return status;
}

/* A failure of the FFT's library says nothing of the device, nor of the next job. */
paraconv_status pc_run_job(pc_workspace *workspace, int64_t limit, pc_job *job, bool reported,
                           paraconv_report *report, paraconv_error *error) {
  char *fft_failure = workspace->backend->fft_failure;
  paraconv_status status = run_once(workspace, limit, job, reported, report, error);
  if (fft_failure[0] && status != PARACONV_CANCELLED) {
    pc_clear_message(error);
    status = run_once(workspace, limit, job, reported, report, error);
  }
  fft_failure[0] = '\0';
  return status;
}
