/* Running a program with a loop: each of its parts is a job on the fields that it carries. Those
 * lie in the back end's memory if they leave room for tiles, and else on the host. */
#include "base/pages.h"
#include "base/view.h"
#include "engine/ranges.h"
#include "engine/run.h"

#include <stdlib.h>
#include <string.h>

/* Of the budget, what the carried fields may take. */
static const double MOST_CARRIED = 0.6;

/* Both buffers hold the rank's box with its halo. A round reads the first, and writes the second.
 */
typedef struct carried {
  paraconv_view buffers[2];
  pc_source_box parts[PARACONV_MAX_SOURCE_BOXES];
  pc_source sources[PARACONV_MAX_SOURCE_BOXES];
  int count;
} carried;

/* What each rank tells the others, of the start or of a round. */
typedef struct summary {
  paraconv_tally tally;
  double greatest;
} summary;

typedef struct looping {
  pc_workspace *workspace;
  int64_t limit;
  const pc_job *given;
  const pc_loop *loop;
  paraconv_box box;
  carried fields[PC_MOST_CARRIED];
  int count;
  char *block; /* of all their buffers */
  int64_t bytes;
  paraconv_memory memory;
  pc_job part;
  int32_t parts_done;
  pc_steering steering;
  paraconv_range *ranges;
  summary *own, *all; /* for the start and each round; and those of all ranks */
  int64_t uploaded;
} looping;

static int64_t room_for(const paraconv_view *buffer) {
  return pc_round_up(pc_view_bytes(buffer), PC_BUFFER_ALIGNMENT);
}

static void lay_out(looping *work) {
  const paraconv_plan *plan = work->given->plan;
  pc_regions regions;
  pc_find_regions(&plan->program, &plan->lattice, &work->box, PC_FOLDED, &regions);
  for (; work->count < PC_MOST_CARRIED && work->loop->carried[work->count].now; work->count++) {
    const pc_carried_field *ids = &work->loop->carried[work->count];
    const pc_field *field = &plan->program.fields[ids->now];
    carried *state = &work->fields[work->count];
    state->count = pc_source_boxes(&plan->lattice, &regions.field[ids->now], state->parts);
    for (int i = 0; i < 1 + (ids->next != 0); i++) {
      state->buffers[i] =
          paraconv_dense_view(NULL, field->type, regions.field[ids->now], field->components);
      work->bytes += room_for(&state->buffers[i]);
    }
  }
}

static void share_out(looping *work, void *block, paraconv_memory memory) {
  char *next = work->block = block;
  work->memory = memory;
  for (carried *state = work->fields; state < work->fields + work->count; state++)
    for (paraconv_view *buffer = state->buffers; buffer < state->buffers + 2; buffer++) {
      buffer->data = next, buffer->memory = memory;
      next += room_for(buffer);
    }
}

/* Leaves a block on the host to be freed. */
static paraconv_status release(looping *work, paraconv_error *error) {
  pc_backend *backend = work->workspace->backend;
  if (backend->table->pin)
    backend->table->pin(backend, NULL, 0);
  void *block = work->block;
  if (!block || work->memory == PARACONV_MEMORY_HOST)
    return PARACONV_OK;
  work->block = NULL;
  return backend->table->release(backend, block, error);
}

static paraconv_status place_fields(looping *work, paraconv_error *error) {
  pc_workspace *workspace = work->workspace;
  const pc_backend_table *table = workspace->backend->table;
  lay_out(work);
  const int64_t bytes = work->bytes;
  void *block = NULL;
  pc_share share;
  PC_TRY(table->share(workspace->backend, pc_held_bytes(workspace), &share, error));
  const int64_t budget = work->limit ? pc_min(work->limit, share.most) : share.fair;
  if (table->memory == PARACONV_MEMORY_DEVICE && (double)bytes <= MOST_CARRIED * (double)budget) {
    if (pc_held_bytes(workspace) + bytes > budget)
      PC_TRY(pc_workspace_clear(workspace, error));
    const paraconv_status status = table->allocate(workspace->backend, bytes, &block, error);
    if (status == PARACONV_OK) {
      share_out(work, block, PARACONV_MEMORY_DEVICE);
      work->limit = budget - bytes;
    }
    if (status != PARACONV_OUT_OF_MEMORY)
      return status;
    pc_clear_message(error);
  }
  block = pc_allocate_pages(bytes, PC_BUFFER_ALIGNMENT);
  if (!block)
    return PC_NO_MEMORY(error, "the fields between the iterations");
  share_out(work, block, PARACONV_MEMORY_HOST);
  if (table->pin)
    table->pin(workspace->backend, block, bytes);
  return PARACONV_OK;
}

static paraconv_status with_backend(looping *work, __typeof__(release) *action,
                                    paraconv_error *error) {
  pc_backend *backend = work->workspace->backend;
  paraconv_status status = backend->table->begin(backend, true, work->given->given.stream, error);
  if (status == PARACONV_OK)
    status = action(work, error);
  PC_KEEP_FIRST(status, error, backend->table->end(backend, true, error));
  return status;
}

static paraconv_view part_of(const carried *state, int index) {
  paraconv_view view = pc_view_crop(&state->buffers[0], &state->parts[index].in_window);
  view.box = state->parts[index].box;
  return view;
}

/* Collective. */
static paraconv_status fill_halo(const looping *work, const carried *state, paraconv_error *error) {
  pc_partners *partners = work->given->partners;
  pc_move move = {.from = pc_view_crop(&state->buffers[0], &work->box), .count = state->count};
  for (int i = 0; i < state->count; i++)
    move.to[i] = part_of(state, i);
  return partners && partners->sharers > 1 ? partners->move(partners, NULL, &move, error)
                                           : PARACONV_OK;
}

/* Collective: joins `count` summaries with those of the other ranks. */
static paraconv_status join(looping *work, int64_t first, int64_t count, paraconv_error *error) {
  pc_partners *partners = work->given->partners;
  if (!partners || partners->sharers == 1)
    return PARACONV_OK;
  const int64_t bytes = count * (int64_t)sizeof(summary), rank = partners->rank;
  const paraconv_box own = {{0, rank, 0}, {bytes, rank + 1, 1}},
                     all = {{0}, {bytes, partners->sharers, 1}};
  const pc_move move = {paraconv_dense_view(work->own + first, PARACONV_UINT8, own, 1),
                        {paraconv_dense_view(work->all, PARACONV_UINT8, all, 1)},
                        1};
  PC_TRY(partners->move(partners, NULL, &move, error));
  for (int64_t i = 0; i < count * partners->sharers; i++) {
    summary *joined = &work->own[first + i % count];
    if (i / count != rank)
      paraconv_tally_add(&joined->tally, &work->all[i].tally);
    joined->greatest = fmax(joined->greatest, work->all[i].greatest);
  }
  return PARACONV_OK;
}

static int tell_progress(void *user, double fraction) {
  const looping *work = user;
  return pc_tell_job(&work->given->given, (work->parts_done + fraction) / (work->loop->rounds + 2),
                     NULL) != PARACONV_OK;
}

/* Starts the next part's job, which reads the carried fields. */
static pc_job *new_part(looping *work) {
  pc_job *job = &work->part;
  *job = (pc_job){.plan = work->given->plan,
                  .given = {.stream = work->given->given.stream},
                  .box = work->box,
                  .steering = work->steering};
  for (int i = 0; i < work->count && work->parts_done; i++) {
    carried *state = &work->fields[i];
    const pc_id id = work->loop->carried[i].now;
    for (int k = 0; k < state->count; k++)
      state->sources[k] = (pc_source){.view = part_of(state, k)};
    job->inputs[id] =
        (pc_sources){&job->plan->program.fields[id], state->sources, state->count, NULL};
  }
  return job;
}

static void want(looping *work, pc_id id, const paraconv_view *buffer) {
  work->part.wanted |= (pc_ids)1 << id;
  if (buffer)
    work->part.outputs[id] = pc_view_crop(buffer, &work->box);
  else
    pc_want_tallies(&work->part, id, &work->own[work->parts_done].tally);
}

static paraconv_status run_part(looping *work, paraconv_report *report, paraconv_error *error) {
  pc_job *job = &work->part;
  job->any_on_host |= work->memory == PARACONV_MEMORY_HOST;
  job->any_on_device |= work->memory == PARACONV_MEMORY_DEVICE;
  job->given.progress = tell_progress, job->given.progress_user = work;
  PC_TRY(pc_run_job(work->workspace, work->limit, job, true, report, error));
  work->uploaded += report->bytes_uploaded;
  work->parts_done++;
  return PARACONV_OK;
}

static paraconv_status start(looping *work, paraconv_report *report, paraconv_error *error) {
  pc_job *job = new_part(work);
  memcpy(job->inputs, work->given->inputs, sizeof job->inputs);
  job->any_on_host = work->given->any_on_host, job->any_on_device = work->given->any_on_device;
  /* Only this part reads the inputs, so a copy of them would be in the way. */
  for (pc_id id = 0; id < PC_MOST_FIELDS; id++)
    for (int64_t i = 0; i < job->inputs[id].count; i++)
      job->inputs[id].sources[i].view.version = 0;
  for (int i = 0; i < work->count; i++)
    want(work, work->loop->carried[i].first, &work->fields[i].buffers[0]);
  want(work, work->loop->level, NULL);
  pc_want_ranges(job, work->loop->carried[0].first, work->ranges);
  PC_TRY(run_part(work, report, error));
  if (report->met_missing)
    return PC_FAIL(error, PARACONV_INVALID,
                   "The input has missing (NaN) or infinite values, which the iterations would "
                   "spread over the grid. Fill them first.");
  for (int64_t c = 0; c < work->fields[0].buffers[0].components; c++)
    work->own->greatest = fmax(work->own->greatest, work->ranges[c].all[1]);
  PC_TRY(join(work, 0, 1, error));
  work->steering.greatest = work->own->greatest;
  return PARACONV_OK;
}

static paraconv_status go_round(looping *work, paraconv_report *report, paraconv_error *error) {
  for (int i = 0; i < work->count; i++)
    if (work->loop->carried[i].next || work->steering.round == 0)
      PC_TRY(fill_halo(work, &work->fields[i], error));
  new_part(work);
  for (int i = 0; i < work->count; i++)
    if (work->loop->carried[i].next)
      want(work, work->loop->carried[i].next, &work->fields[i].buffers[1]);
  if (work->given->given.changes || work->given->partners) /* another rank may want them */
    want(work, work->loop->change, NULL);
  PC_TRY(run_part(work, report, error));
  for (int i = 0; i < work->count; i++) {
    paraconv_view *buffers = work->fields[i].buffers, read = buffers[0];
    if (work->loop->carried[i].next)
      buffers[0] = buffers[1], buffers[1] = read;
  }
  work->steering.round++;
  return PARACONV_OK;
}

static paraconv_status finish(looping *work, paraconv_report *report, paraconv_error *error) {
  PC_TRY(join(work, 1, work->loop->rounds, error));
  const double level = paraconv_tally_mean(&work->own->tally);
  double *changes = work->given->given.changes;
  for (int32_t round = 0; round < work->loop->rounds && changes; round++)
    changes[round] = level > 0 ? paraconv_tally_mean(&work->own[1 + round].tally) / level : 0;
  pc_sources inputs[PC_MOST_FIELDS];
  memcpy(inputs, new_part(work)->inputs, sizeof inputs);
  work->part = *work->given;
  work->part.partners = NULL;
  memcpy(work->part.inputs, inputs, sizeof inputs);
  return run_part(work, report, error);
}

static paraconv_status run(looping *work, paraconv_report *report, paraconv_error *error) {
  const pc_job *given = work->given;
  const int64_t components = given->plan->options.components;
  const size_t summaries = (size_t)work->loop->rounds + 1;
  PC_TRY(pc_check_ranged(components, error));
  work->ranges = calloc((size_t)pc_range_count(components), sizeof *work->ranges);
  work->own = calloc(summaries, sizeof(summary));
  work->all =
      calloc(summaries * (size_t)(given->partners ? given->partners->sharers : 1), sizeof(summary));
  if (!work->ranges || !work->own || !work->all)
    return PC_NO_MEMORY(error, "the changes of the iterations");
  PC_TRY(with_backend(work, place_fields, error));
  paraconv_report first = {0}, last = {0};
  PC_TRY(start(work, &first, error));
  while (work->parts_done <= work->loop->rounds)
    PC_TRY(go_round(work, report, error));
  PC_TRY(finish(work, &last, error));
  memcpy(report->input_range, first.input_range, sizeof first.input_range);
  report->met_negative = first.met_negative, report->saturated = last.saturated;
  report->bytes_uploaded = work->uploaded;
  report->memory_used += work->memory == PARACONV_MEMORY_DEVICE ? work->bytes : 0;
  if (work->memory != work->workspace->backend->table->memory)
    pc_add_note(report->notes, sizeof report->notes,
                "The GPU cannot hold the fields, so each iteration takes them through in tiles.");
  return PARACONV_OK;
}

paraconv_status pc_run_loop(pc_workspace *workspace, int64_t limit, pc_job *job,
                            paraconv_report *report, paraconv_error *error) {
  looping *work = calloc(1, sizeof *work);
  if (!work)
    return PC_NO_MEMORY(error, "the iterations");
  work->workspace = workspace, work->limit = limit, work->given = job;
  work->loop = &job->plan->program.loop;
  work->box = job->partners ? job->box : pc_lattice_box(&job->plan->lattice);
  paraconv_status status = run(work, report, error);
  PC_KEEP_FIRST(status, error, with_backend(work, release, error));
  if (status != PARACONV_OK) /* that may have failed before it freed anything */
    with_backend(work, release, NULL);
  if (work->memory == PARACONV_MEMORY_HOST)
    free(work->block);
  free(work->ranges);
  free(work->own);
  free(work->all);
  free(work);
  return status;
}
