/* Copies of host inputs that stay on the device, so that the next job on them uploads nothing. */
#include "base/status.h"
#include "base/view.h"
#include "engine/gather.h"
#include "engine/workspace.h"

#include <string.h>

/* Loops with the variable `slot`. */
#define FOR_EACH_SLOT(workspace) \
  for (pc_kept_input *slot = (workspace)->kept; slot < (workspace)->kept + PC_MOST_KEPT; slot++)

/* Loops with the variables `input` and `source`. */
#define FOR_EACH_SOURCE(job) \
  for (pc_sources *input = (job)->inputs; input < (job)->inputs + PC_MOST_FIELDS; input++) \
    for (pc_source *source = input->sources; \
         input->count && source < input->sources + input->count; source++)

int64_t pc_kept_bytes(const pc_workspace *workspace) {
  int64_t bytes = 0;
  for (int i = 0; i < PC_MOST_KEPT; i++)
    bytes += workspace->kept[i].copy.data ? pc_view_bytes(&workspace->kept[i].copy) : 0;
  return bytes;
}

static paraconv_status drop(pc_workspace *workspace, pc_kept_input *slot, paraconv_error *error) {
  void *memory = slot->copy.data;
  *slot = (pc_kept_input){0};
  return memory ? workspace->backend->table->release(workspace->backend, memory, error)
                : PARACONV_OK;
}

/* Goes on after a failure, so that nothing is left behind. */
paraconv_status pc_kept_only(pc_workspace *workspace, const uint64_t *versions, int64_t count,
                             paraconv_error *error) {
  paraconv_status status = PARACONV_OK;
  workspace->round_start = workspace->clock;
  FOR_EACH_SLOT(workspace) {
    bool listed = false;
    for (int64_t i = 0; i < count; i++)
      listed |= versions[i] == slot->source.version;
    if (!listed)
      PC_KEEP_FIRST(status, error, drop(workspace, slot, error));
  }
  return status;
}

paraconv_status pc_kept_settle(pc_workspace *workspace, bool succeeded, paraconv_error *error) {
  paraconv_status status = PARACONV_OK;
  FOR_EACH_SLOT(workspace) {
    slot->filled |= succeeded && slot->copy.data;
    if (!slot->filled)
      PC_KEEP_FIRST(status, error, drop(workspace, slot, error));
  }
  return status;
}

static bool same_input(const paraconv_view *a, const paraconv_view *b) {
  return a->data == b->data && a->version == b->version && a->type == b->type &&
         a->first_component == b->first_component && a->components == b->components &&
         a->component_stride == b->component_stride &&
         memcmp(&a->box, &b->box, sizeof a->box) == 0 &&
         memcmp(a->stride, b->stride, sizeof a->stride) == 0;
}

static bool is_versioned(const paraconv_view *view) {
  return view->version && view->memory == PARACONV_MEMORY_HOST &&
         (view->stride[0] || view->stride[1] || view->stride[2]); /* a constant needs no copy */
}

static bool is_attached(const pc_job *job, const pc_kept_input *slot) {
  return slot->used > job->attached_after;
}

int64_t pc_kept_charge(const pc_workspace *workspace, pc_job *job, pc_kept_room room) {
  int64_t idle = 0;
  for (const pc_kept_input *slot = workspace->kept;
       room.spare && slot < workspace->kept + PC_MOST_KEPT; slot++)
    idle += slot->copy.data && !is_attached(job, slot) ? pc_view_bytes(&slot->copy) : 0;
  return pc_kept_bytes(workspace) - pc_min(idle, room.spare);
}

/* The oldest copy of earlier rounds goes first, and then the newest of this one. A round that does
 * not fit would otherwise evict each of its inputs just before it comes again. */
static pc_kept_input *next_to_go(pc_workspace *workspace, pc_job *job) {
  pc_kept_input *oldest = NULL, *newest = NULL;
  FOR_EACH_SLOT(workspace) {
    if (!slot->copy.data || is_attached(job, slot))
      continue;
    oldest = oldest && oldest->used < slot->used ? oldest : slot;
    newest = newest && newest->used > slot->used ? newest : slot;
  }
  return oldest && oldest->used <= workspace->round_start ? oldest : newest;
}

/* Beside the copies that this job uses. */
static bool could_fit(const pc_workspace *workspace, pc_job *job, const paraconv_view *copy,
                      pc_kept_room room) {
  room.spare = INT64_MAX;
  return pc_kept_charge(workspace, job, room) + pc_view_bytes(copy) <= room.bytes;
}

/* Evicts copies that this job does not use until `bytes` more fit. */
static paraconv_status make_room(pc_workspace *workspace, pc_job *job, int64_t bytes,
                                 pc_kept_room room, paraconv_error *error) {
  for (pc_kept_input *slot = NULL; pc_kept_charge(workspace, job, room) + bytes > room.bytes &&
                                   (slot = next_to_go(workspace, job));)
    PC_TRY(drop(workspace, slot, error));
  return PARACONV_OK;
}

static pc_kept_input *slot_to_fill(pc_workspace *workspace, pc_job *job) {
  FOR_EACH_SLOT(workspace) {
    if (!slot->copy.data)
      return slot;
  }
  return next_to_go(workspace, job);
}

static paraconv_status start_copy(pc_workspace *workspace, pc_job *job, const pc_sources *input,
                                  const paraconv_box *need, pc_source *source, pc_kept_room room,
                                  paraconv_error *error) {
  const paraconv_view *view = &source->view;
  const paraconv_box box = pc_box_intersection(&view->box, need);
  /* A job that only grazes a view must not take the place of the one that needs it whole. And
   * tiles fill a copy with what they take from its view, so no earlier one may hide a part of it.
   */
  if (2 * pc_box_volume(&box) < pc_box_volume(&view->box) ||
      pc_is_hidden(input, source - input->sources, &box))
    return PARACONV_OK;
  paraconv_view copy = paraconv_dense_view(NULL, view->type, box, view->components);
  copy.memory = workspace->backend->table->memory;
  copy.first_component = view->first_component;
  if (!could_fit(workspace, job, &copy, room))
    return PARACONV_OK;
  PC_TRY(make_room(workspace, job, pc_view_bytes(&copy), room, error));
  pc_kept_input *slot = slot_to_fill(workspace, job);
  if (!slot)
    return PARACONV_OK;
  PC_TRY(drop(workspace, slot, error));
  PC_TRY(workspace->backend->table->allocate(workspace->backend, pc_view_bytes(&copy), &copy.data,
                                             error));
  *slot = (pc_kept_input){*view, copy, false, ++workspace->clock};
  source->kept = copy;
  source->filling = true;
  return PARACONV_OK;
}

static pc_kept_input *find(pc_workspace *workspace, const paraconv_view *view) {
  FOR_EACH_SLOT(workspace) {
    if (slot->copy.data && same_input(&slot->source, view))
      return slot;
  }
  return NULL;
}

static paraconv_status attach_copy(pc_workspace *workspace, pc_job *job, pc_source *source,
                                   pc_kept_room room, paraconv_error *error) {
  FOR_EACH_SLOT(workspace) {
    if (slot->source.data == source->view.data && slot->source.version != source->view.version &&
        !workspace->keeps_old_versions && !is_attached(job, slot))
      PC_TRY(drop(workspace, slot, error));
  }
  pc_kept_input *slot = find(workspace, &source->view);
  if (!slot)
    return PARACONV_OK;
  if (!is_attached(job, slot) && !could_fit(workspace, job, &slot->copy, room))
    return drop(workspace, slot, error);
  source->kept = slot->copy;
  slot->used = ++workspace->clock;
  return PARACONV_OK;
}

paraconv_status pc_kept_attach(pc_workspace *workspace, pc_job *job, const pc_program *program,
                               pc_kept_room room, paraconv_error *error) {
  job->attached_after = workspace->clock;
  FOR_EACH_SOURCE(job) {
    if (is_versioned(&source->view))
      PC_TRY(attach_copy(workspace, job, source, room, error));
  }
  PC_TRY(make_room(workspace, job, 0, room, error));
  pc_regions regions;
  pc_find_regions(program, &job->plan->lattice, &job->box, PC_UNFOLDED, &regions);
  FOR_EACH_SOURCE(job) {
    if (is_versioned(&source->view) && !find(workspace, &source->view))
      PC_TRY(start_copy(workspace, job, input, &regions.field[input - job->inputs], source, room,
                        error));
  }
  return PARACONV_OK;
}

void pc_kept_detach(pc_job *job) {
  FOR_EACH_SOURCE(job) { *source = (pc_source){.view = source->view}; }
}
