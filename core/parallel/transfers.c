/* Decides which piece gives each sample that a rank needs.
 *
 * The choice for a receiver depends on nothing but the shared lists, so a sender learns what to
 * send by making the same choice for each rank that its pieces reach. No request is sent. */
#include "base/box_tree.h"
#include "base/status.h"
#include "paraconv_exchange.h"

#include <stdlib.h>

typedef struct item {
  paraconv_transfer transfer;
  int64_t given_before; /* among the chosen: 1 + the place of its piece's last one, or 0 */
} item;

typedef struct transfer_list {
  item *items;
  int64_t count;
  int64_t capacity;
} transfer_list;

typedef struct planner {
  const paraconv_piece *pieces;
  int64_t piece_count;
  pc_box_node *tree;         /* of what the pieces hold */
  int64_t *near, near_count; /* the pieces that meet one need, in their order */
  transfer_list open;        /* the parts of one need that have no source yet; only `box` is used */
  transfer_list chosen;      /* for one receiver */
  int64_t *last_given;       /* by piece: 1 + its last place among the chosen, or 0 */
  paraconv_error *error;
} planner;

static paraconv_status append(transfer_list *list, item added, paraconv_error *error) {
  if (list->count == list->capacity) {
    const int64_t capacity = pc_max(64, 2 * list->capacity);
    item *items = realloc(list->items, (size_t)capacity * sizeof *items);
    if (!items)
      return PC_NO_MEMORY(error, "the plan of the halo exchange");
    list->items = items;
    list->capacity = capacity;
  }
  list->items[list->count++] = added;
  return PARACONV_OK;
}

/* Takes `source` out of the open parts, and records each part taken as `route`, if there is one. */
static paraconv_status take(planner *self, const paraconv_box *source,
                            const paraconv_transfer *route) {
  transfer_list *open = &self->open;
  for (int64_t i = open->count - 1; i >= 0; i--) {
    const paraconv_box part = open->items[i].transfer.box;
    if (!pc_boxes_meet(&part, source))
      continue;
    open->items[i] = open->items[--open->count];
    const paraconv_box taken = pc_box_intersection(&part, source);
    paraconv_box rest[6];
    const int rest_count = pc_box_subtract(&part, &taken, rest);
    for (int r = 0; r < rest_count; r++)
      PC_TRY(append(open, (item){.transfer.box = rest[r]}, self->error));
    if (route) {
      item chosen = {*route, self->last_given[route->piece]};
      chosen.transfer.box = taken;
      PC_TRY(append(&self->chosen, chosen, self->error));
      self->last_given[route->piece] = self->chosen.count;
    }
  }
  return PARACONV_OK;
}

static bool note_near(void *user, int64_t piece) {
  planner *self = user;
  self->near[self->near_count++] = piece;
  return false;
}

static int compare_indices(const void *a, const void *b) {
  return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static void find_near(planner *self, const paraconv_box *box) {
  self->near_count = 0;
  pc_box_tree_search(self->tree, self->piece_count, box, INT64_MAX, note_near, self);
  qsort(self->near, (size_t)self->near_count, sizeof *self->near, compare_indices);
}

static paraconv_status take_from_pieces(planner *self, const paraconv_need *need, bool ghosts,
                                        bool remote) {
  for (const int64_t *at = self->near; at < self->near + self->near_count; at++) {
    const paraconv_piece *piece = &self->pieces[*at];
    const paraconv_transfer route = {.piece = *at, .from_rank = piece->rank, .to_rank = need->rank};
    if ((piece->rank != need->rank) == remote)
      PC_TRY(take(self, ghosts ? &piece->held : &piece->owned, remote ? &route : NULL));
  }
  return PARACONV_OK;
}

static paraconv_status take_chosen(planner *self, const paraconv_need *need) {
  for (const int64_t *at = self->near; at < self->near + self->near_count; at++)
    for (int64_t place = self->last_given[*at]; place;) {
      const item *given = &self->chosen.items[place - 1];
      if (pc_boxes_meet(&given->transfer.box, &need->box))
        PC_TRY(take(self, &given->transfer.box, NULL));
      place = given->given_before;
    }
  return PARACONV_OK;
}

/* Owners come before ghost layers, whose values may be stale. */
static paraconv_status choose_sources(planner *self, const paraconv_need *need) {
  find_near(self, &need->box);
  self->open.count = 0;
  PC_TRY(append(&self->open, (item){.transfer.box = need->box}, self->error));
  PC_TRY(take_from_pieces(self, need, false, false));
  PC_TRY(take_chosen(self, need));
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
    const item chosen = self->chosen.items[i];
    self->last_given[chosen.transfer.piece] = 0;
    if (chosen.transfer.from_rank == rank || chosen.transfer.to_rank == rank)
      PC_TRY(append(result, chosen, self->error));
  }
  return PARACONV_OK;
}

static paraconv_status plan_all(planner *self, const paraconv_need *needs, int64_t count,
                                int32_t rank, transfer_list *result) {
  paraconv_box held = {0};
  for (int64_t i = 0; i < self->piece_count; i++) {
    self->tree[i] = (pc_box_node){.box = self->pieces[i].held, .index = i};
    if (self->pieces[i].rank == rank)
      held = pc_box_hull(&held, &self->pieces[i].held);
  }
  pc_box_tree_build(self->tree, self->piece_count);
  for (int64_t first = 0, end = 0; first < count; first = end) {
    bool takes_part = needs[first].rank == rank;
    for (; end < count && needs[end].rank == needs[first].rank; end++)
      takes_part |= pc_boxes_meet(&held, &needs[end].box);
    if (end < count && needs[end].rank < needs[first].rank)
      return PC_FAIL(self->error, PARACONV_INVALID, "The needs are not sorted by rank.");
    if (takes_part)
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
  const size_t room = (size_t)piece_count + 1;
  planner self = {.pieces = pieces,
                  .piece_count = piece_count,
                  .tree = calloc(room, sizeof *self.tree),
                  .near = calloc(room, sizeof *self.near),
                  .last_given = calloc(room, sizeof *self.last_given),
                  .error = error};
  transfer_list result = {0};
  paraconv_status status = self.tree && self.near && self.last_given
                               ? plan_all(&self, needs, need_count, rank, &result)
                               : PC_NO_MEMORY(error, "the plan of the halo exchange");
  *count = status == PARACONV_OK ? result.count : 0;
  *transfers = *count ? calloc((size_t)*count, sizeof **transfers) : NULL;
  if (*count && !*transfers)
    *count = 0, status = PC_NO_MEMORY(error, "the plan of the halo exchange");
  for (int64_t i = 0; i < *count; i++)
    (*transfers)[i] = result.items[i].transfer;
  free(result.items);
  free(self.open.items);
  free(self.chosen.items);
  free(self.last_given);
  free(self.near);
  free(self.tree);
  return status;
}

void paraconv_exchange_free(paraconv_transfer *transfers) { free(transfers); }
