/* Fitting a job into the memory budget, and keeping that memory for the next. */
#include "engine/workspace.h"

#include "base/status.h"
#include "base/view.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MIB = 1 << 20 };

/* Memory is spared, or given to kept inputs, only at the price of this many times the work. */
static const double MOST_WORK_FOR_MEMORY = 2;

static void forget_weights(pc_workspace *workspace) {
  free(workspace->weights);
  workspace->weights = NULL;
  workspace->weight_bytes = 0;
  memset(workspace->spectrum_key, 0, sizeof workspace->spectrum_key);
}

static paraconv_status release_memory(pc_workspace *workspace, paraconv_error *error) {
  void *memory = workspace->memory;
  workspace->memory = NULL;
  workspace->bytes = 0;
  forget_weights(workspace);
  return memory ? workspace->backend->table->release(workspace->backend, memory, error)
                : PARACONV_OK;
}

paraconv_status pc_release_buffer(pc_workspace *workspace, pc_held_buffer *buffer,
                                  paraconv_error *error) {
  void *memory = buffer->memory;
  *buffer = (pc_held_buffer){0};
  return memory ? workspace->backend->table->release(workspace->backend, memory, error)
                : PARACONV_OK;
}

paraconv_status pc_release_buffers(pc_workspace *workspace, paraconv_error *error) {
  paraconv_status status = PARACONV_OK;
  for (int slot = 0; slot < PC_MOST_BUFFERS; slot++)
    PC_KEEP_FIRST(status, error, pc_release_buffer(workspace, &workspace->buffers[slot], error));
  return status;
}

int64_t pc_buffer_bytes(const pc_workspace *workspace) {
  int64_t bytes = 0;
  for (int slot = 0; slot < PC_MOST_BUFFERS; slot++)
    bytes += workspace->buffers[slot].bytes;
  return bytes;
}

paraconv_status pc_workspace_clear(pc_workspace *workspace, paraconv_error *error) {
  paraconv_status status = pc_kept_only(workspace, NULL, 0, error);
  PC_KEEP_FIRST(status, error, release_memory(workspace, error));
  PC_KEEP_FIRST(status, error, pc_release_buffers(workspace, error));
  return status;
}

static bool plan_within(const pc_workspace *workspace, int64_t budget, pc_run *run) {
  return pc_plan_tiles(run->job, run->program, workspace->backend, budget, &run->tiles);
}

/* Replaces the run's tiles by some within `bytes`, if those are not much more work. */
static bool make_do_with(const pc_workspace *workspace, int64_t bytes, pc_run *run) {
  pc_run lean = *run;
  if (run->tiles.bytes <= bytes)
    return true;
  if (!plan_within(workspace, bytes, &lean) ||
      lean.tiles.work > MOST_WORK_FOR_MEMORY * run->tiles.work)
    return false;
  run->tiles = lean.tiles;
  return true;
}

static paraconv_status fail_too_small(const pc_run *run, int64_t limit, int64_t budget,
                                      paraconv_error *error) {
  const int64_t least = run->tiles.bytes;
  if (limit && limit < least)
    return PC_FAIL(
        error, PARACONV_LIMIT,
        "The memory limit is too small for one tile of this kernel: the least is %" PRId64
        " MiB (%" PRId64 " bytes).",
        pc_ceil_div(least, MIB), least);
  return PC_FAIL(error, PARACONV_OUT_OF_MEMORY,
                 "Out of memory: one tile of this kernel needs %" PRId64 " MiB, and %" PRId64
                 " MiB are available.",
                 pc_ceil_div(least, MIB), budget / MIB);
}

/* One try within the share as it stands. Kept inputs leave a quarter of the budget to the tiles. */
static paraconv_status reserve(pc_workspace *workspace, pc_job *job, int64_t limit, bool keep,
                               pc_run *run, paraconv_error *error) {
  const pc_backend_table *table = workspace->backend->table;
  const pc_share *share = &workspace->share;
  const int64_t budget = limit ? pc_min(limit, share->most) : share->fair;
  const pc_kept_room kept = {keep ? budget / 4 * 3 : 0,
                             pc_min(workspace->idle_limit, pc_max(share->fair - budget, 0))};
  pc_kept_detach(job);
  if (table->keeps_inputs)
    PC_TRY(pc_kept_attach(workspace, job, run->program, kept, error));
  const int64_t room = budget - pc_kept_charge(workspace, job, kept);
  if (!plan_within(workspace, budget, run) || !make_do_with(workspace, room, run))
    return fail_too_small(run, limit, budget, error);
  if (table->modest_bytes && !limit)
    for (int64_t modest = table->modest_bytes; !make_do_with(workspace, modest, run);)
      modest *= 2;
  if (run->tiles.bytes <= workspace->bytes && workspace->bytes <= room)
    return PARACONV_OK;
  PC_TRY(release_memory(workspace, error));
  void *memory = NULL;
  PC_TRY(table->allocate(workspace->backend, run->tiles.bytes, &memory, error));
  workspace->memory = memory;
  workspace->bytes = run->tiles.bytes;
  return PARACONV_OK;
}

/* Others may take memory at any moment, so a failed allocation is answered by giving up the kept
 * inputs, then those of other jobs, and then by ever smaller tiles. */
static paraconv_status reserve_what_there_is(pc_workspace *workspace, pc_job *job, int64_t limit,
                                             pc_run *run, paraconv_error *error) {
  pc_backend *backend = workspace->backend;
  PC_TRY(backend->table->share(backend, pc_held_bytes(workspace), &workspace->share, error));
  paraconv_status status = reserve(workspace, job, limit, true, run, error);
  if (status != PARACONV_OUT_OF_MEMORY && status != PARACONV_LIMIT)
    return status;
  while ((status = reserve(workspace, job, limit, false, run, error)) == PARACONV_OUT_OF_MEMORY) {
    if (workspace->idle_limit) {
      workspace->idle_limit = 0;
      continue;
    }
    workspace->share = (pc_share){run->tiles.bytes / 2, run->tiles.bytes / 2};
    if (!plan_within(workspace, workspace->share.most, run))
      return status;
  }
  if (status == PARACONV_OK)
    pc_clear_message(error);
  return status;
}

/* Asking a GPU for its free memory takes longer than a small job that is already there. */
static bool fits_as_it_is(const pc_workspace *workspace, const pc_job *job, int64_t limit,
                          pc_run *run) {
  return !job->any_on_host && (!limit || pc_held_bytes(workspace) <= limit) &&
         plan_within(workspace, workspace->bytes, run) && run->tiles.tiles == 1;
}

static paraconv_status send_weights(pc_workspace *workspace, pc_tile *tile, paraconv_error *error) {
  const pc_constants *constants = &tile->run->job->plan->constants;
  const size_t bytes = (size_t)constants->size;
  if (workspace->weight_bytes == constants->size &&
      memcmp(workspace->weights, constants->bytes, bytes) == 0)
    return PARACONV_OK;
  forget_weights(workspace);
  const paraconv_box box = {{0}, {constants->size, 1, 1}};
  const paraconv_view from = paraconv_dense_view(constants->bytes, PARACONV_UINT8, box, 1);
  paraconv_view to = paraconv_dense_view(workspace->memory, PARACONV_UINT8, box, 1);
  to.memory = workspace->backend->table->memory;
  PC_TRY(workspace->backend->table->copy(&tile->lane, &from, &to, error));
  workspace->weights = malloc(bytes);
  if (!workspace->weights)
    return PC_NO_MEMORY(error, "the kernel's weights");
  memcpy(workspace->weights, constants->bytes, bytes);
  workspace->weight_bytes = constants->size;
  return PARACONV_OK;
}

/* A run without an FFT has the key of zeros, as its lanes overwrite the spectrum. */
static paraconv_status transform_weights(pc_workspace *workspace, pc_tile *tile,
                                         paraconv_error *error) {
  const pc_step *fft = NULL;
  PC_EACH_STEP(tile->run->program) { fft = step->method.algorithm == PC_FFT ? step : fft; }
  if (!fft) {
    memset(workspace->spectrum_key, 0, sizeof workspace->spectrum_key);
    return PARACONV_OK;
  }
  const int64_t *size = tile->run->tiles.fft_size;
  const int32_t *taps = fft->weights->stencil.taps;
  const int64_t key[] = {size[0],
                         size[1],
                         size[2],
                         taps[0],
                         taps[1],
                         taps[2],
                         fft->weights->type,
                         fft->weights->offset};
  if (memcmp(workspace->spectrum_key, key, sizeof key) == 0)
    return PARACONV_OK;
  memset(workspace->spectrum_key, 0, sizeof key);
  PC_EACH_STEP(tile->run->program) {
    if (step->method.algorithm == PC_FFT)
      PC_TRY(pc_tile_prepare_fft(tile, step, error));
  }
  memcpy(workspace->spectrum_key, key, sizeof key);
  return PARACONV_OK;
}

static paraconv_status check_views(pc_backend *backend, const pc_job *job, paraconv_error *error) {
  for (pc_id id = 0; id < PC_MOST_FIELDS && backend->table->check_view; id++) {
    const char *name = job->plan->program.fields[id].name;
    for (int64_t i = 0; i < job->inputs[id].count; i++)
      PC_TRY(backend->table->check_view(backend, &job->inputs[id].sources[i].view, name, error));
    if (job->outputs[id].data)
      PC_TRY(backend->table->check_view(backend, &job->outputs[id], name, error));
  }
  return PARACONV_OK;
}

paraconv_status pc_workspace_prepare(pc_workspace *workspace, pc_job *job, int64_t limit,
                                     pc_run *run, paraconv_error *error) {
  PC_TRY(check_views(workspace->backend, job, error));
  if (!job->plan->mesh.samples)
    PC_TRY(pc_release_buffers(workspace, error));
  if (!fits_as_it_is(workspace, job, limit, run))
    PC_TRY(reserve_what_there_is(workspace, job, limit, run, error));
  run->memory = workspace->memory;
  pc_tile tile = pc_tile_on_lane(run, workspace->backend, 0, 0);
  PC_TRY(send_weights(workspace, &tile, error));
  return transform_weights(workspace, &tile, error);
}
