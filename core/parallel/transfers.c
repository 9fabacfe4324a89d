/* Decides which piece gives each sample that a rank needs.
 *
 * The choice for a receiver depends on nothing but the shared lists, so a sender learns what to
 * send by making the same choice for each rank that its pieces reach. No request is sent. */
#include "base/box.h"
#include "base/status.h"
#include "paraconv_exchange.h"

#include <stdlib.h>

typedef struct transfer_list {
  paraconv_transfer *items;
  int64_t count;
  int64_t capacity;
} transfer_list;

typedef struct planner {
  const paraconv_piece *pieces;
  int64_t piece_count;
  transfer_list open;   /* the parts of one need that have no source yet; only `box` is used */
  transfer_list chosen; /* for one receiver */
  paraconv_error *error;
} planner;

static paraconv_status append(transfer_list *list, paraconv_transfer item, paraconv_error *error) {
  if (list->count == list->capacity) {
    const int64_t capacity = pc_max(64, 2 * list->capacity);
    paraconv_transfer *items = realloc(list->items, (size_t)capacity * sizeof *items);
    if (!items)
      return PC_NO_MEMORY(error, "the plan of the halo exchange");
    list->items = items;
    list->capacity = capacity;
  }
  list->items[list->count++] = item;
  return PARACONV_OK;
}

static paraconv_status open_box(planner *self, const paraconv_box *box) {
  self->open.count = 0;
  return pc_box_empty(box) ? PARACONV_OK
                           : append(&self->open, (paraconv_transfer){.box = *box}, self->error);
}

/* Takes `source` out of the open parts, and records each part taken as `route`, if there is one. */
static paraconv_status take(planner *self, const paraconv_box *source,
                            const paraconv_transfer *route) {
  transfer_list *open = &self->open;
  for (int64_t i = open->count - 1; i >= 0; i--) {
    const paraconv_box part = open->items[i].box;
    if (!pc_boxes_meet(&part, source))
      continue;
    open->items[i] = open->items[--open->count];
    const paraconv_box taken = pc_box_intersection(&part, source);
    paraconv_box rest[6];
    const int rest_count = pc_box_subtract(&part, &taken, rest);
    for (int r = 0; r < rest_count; r++)
      PC_TRY(append(open, (paraconv_transfer){.box = rest[r]}, self->error));
    if (route) {
      paraconv_transfer transfer = *route;
      transfer.box = taken;
      PC_TRY(append(&self->chosen, transfer, self->error));
    }
  }
  return PARACONV_OK;
}

static paraconv_status take_from_pieces(planner *self, const paraconv_need *need, bool ghosts,
                                        bool remote) {
  for (int64_t i = 0; i < self->piece_count && self->open.count > 0; i++) {
    const paraconv_piece *piece = &self->pieces[i];
    const paraconv_box *source = ghosts ? &piece->held : &piece->owned;
    if ((piece->rank != need->rank) != remote || !pc_boxes_meet(source, &need->box))
      continue;
    const paraconv_transfer route = {.piece = i, .from_rank = piece->rank, .to_rank = need->rank};
    PC_TRY(take(self, source, remote ? &route : NULL));
  }
  return PARACONV_OK;
}

/* Owners come before ghost layers, whose values may be stale. */
static paraconv_status choose_sources(planner *self, const paraconv_need *need) {
  PC_TRY(open_box(self, &need->box));
  PC_TRY(take_from_pieces(self, need, false, false));
  for (int64_t i = 0; i < self->chosen.count && self->open.count > 0; i++)
    if (pc_boxes_meet(&self->chosen.items[i].box, &need->box))
      PC_TRY(take(self, &self->chosen.items[i].box, NULL));
  PC_TRY(take_from_pieces(self, need, false, true));
  PC_TRY(take_from_pieces(self, need, true, false));
  return take_from_pieces(self, need, true, true);
}

/* Adds to `result` the transfers to one receiver in which `rank` takes part. */
static paraconv_status plan_receiver(planner *self, const paraconv_need *needs, int64_t count,
                                     int32_t rank, transfer_list *result) {
  self->chosen.count = 0;
  for (int64_t i = 0; i < count; i++)
    PC_TRY(choose_sources(self, &needs[i]));
  for (int64_t i = 0; i < self->chosen.count; i++) {
    const paraconv_transfer transfer = self->chosen.items[i];
    if (transfer.from_rank == rank || transfer.to_rank == rank)
      PC_TRY(append(result, transfer, self->error));
  }
  return PARACONV_OK;
}

static bool reaches(const transfer_list *held, const paraconv_need *needs, int64_t count) {
  for (int64_t i = 0; i < count; i++)
    for (int64_t j = 0; j < held->count; j++)
      if (pc_boxes_meet(&held->items[j].box, &needs[i].box))
        return true;
  return false;
}

static paraconv_status plan_all(planner *self, const paraconv_need *needs, int64_t count,
                                int32_t rank, transfer_list *held, transfer_list *result) {
  for (int64_t i = 0; i < self->piece_count; i++)
    if (self->pieces[i].rank == rank)
      PC_TRY(append(held, (paraconv_transfer){.box = self->pieces[i].held}, self->error));
  for (int64_t first = 0, end = 0; first < count; first = end) {
    while (end < count && needs[end].rank == needs[first].rank)
      end++;
    if (end < count && needs[end].rank < needs[first].rank)
      return PC_FAIL(self->error, PARACONV_INVALID, "The needs are not sorted by rank.");
    if (needs[first].rank == rank || reaches(held, needs + first, end - first))
      PC_TRY(plan_receiver(self, needs + first, end - first, rank, result));
  }
  return PARACONV_OK;
}

paraconv_status paraconv_exchange_plan(const paraconv_piece *pieces, int64_t piece_count,
                                       const paraconv_need *needs, int64_t need_count, int32_t rank,
                                       paraconv_transfer **transfers, int64_t *count,
                                       paraconv_error *error) {
  pc_clear_message(error);
  if (!transfers || !count || piece_count < 0 || need_count < 0 || (piece_count && !pieces) ||
      (need_count && !needs))
    return PC_FAIL(error, PARACONV_INVALID, "An exchange has a NULL list or a negative count.");
  planner self = {.pieces = pieces, .piece_count = piece_count, .error = error};
  transfer_list held = {0};
  transfer_list result = {0};
  const paraconv_status status = plan_all(&self, needs, need_count, rank, &held, &result);
  free(self.open.items);
  free(self.chosen.items);
  free(held.items);
  if (status != PARACONV_OK) {
    free(result.items);
    result = (transfer_list){0};
  }
  *transfers = result.items;
  *count = result.count;
  return status;
}

void paraconv_exchange_free(paraconv_transfer *transfers) { free(transfers); }

paraconv_status paraconv_boxes_cover(const paraconv_box *boxes, int64_t count,
                                     const paraconv_box *box, int32_t *covered,
                                     paraconv_error *error) {
  pc_clear_message(error);
  if (!box || !covered || count < 0 || (count && !boxes))
    return PC_FAIL(error, PARACONV_INVALID, "A cover has a NULL argument or a negative count.");
  planner self = {.error = error};
  paraconv_status status = open_box(&self, box);
  for (int64_t i = 0; i < count && status == PARACONV_OK; i++)
    status = take(&self, &boxes[i], NULL);
  *covered = status == PARACONV_OK && self.open.count == 0;
  free(self.open.items);
  return status;
}
