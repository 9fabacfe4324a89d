/* The bricks that each stage of the lattice needs on this rank, and who adds up each.
 *
 * Whether a brick exists depends on the dense boxes of all ranks alone. A rank keeps those that
 * lead to its own samples. */
#include "mesh/boxes.h"

/* Bricks that a sweep reads on each side. A period makes the cells smaller than they need be. */
static int span_of(const pc_bricks *bricks, int axis) {
  return bricks->period[axis] > 0 ? 2 : bricks->span;
}

/* The keys from `low` to `high` bricks along the axis of those in `from`. */
static paraconv_status dilate(pc_team *team, const pc_bricks *bricks, pc_set from, int axis,
                              int low, int high, pc_set *to) {
  *to = (pc_set){0};
  PC_NEW(&team->scratch, to->keys, from.count * (high - low + 1));
  for (int64_t i = 0; i < from.count; i++)
    for (int offset = low; offset <= high; offset++) {
      to->keys[to->count] = pc_key_along(bricks, from.keys[i], axis, offset);
      to->count += to->keys[to->count] != PC_NO_KEY;
    }
  return pc_make_set(team, to);
}

static paraconv_status bricks_of(pc_team *team, const pc_bricks *bricks, pc_set boxes,
                                 pc_set *all) {
  *all = boxes;
  for (int axis = 0; axis < bricks->dimensions; axis++)
    PC_TRY(dilate(team, bricks, *all, axis, 0, 1, all));
  return PARACONV_OK;
}

/* Drops the keys that `other` lacks. */
static void intersect(pc_set *set, const pc_set *other) {
  int64_t kept = 0;
  for (int64_t i = 0, j = 0; i < set->count; i++) {
    while (j < other->count && other->keys[j] < set->keys[i])
      j++;
    if (j < other->count && other->keys[j] == set->keys[i])
      set->keys[kept++] = set->keys[i];
  }
  set->count = kept;
}

static paraconv_status unite(pc_team *team, const pc_set *a, const pc_set *b, pc_set *both) {
  both->count = a->count + b->count;
  PC_NEW(&team->scratch, both->keys, both->count);
  for (int64_t i = 0; i < both->count; i++)
    both->keys[i] = i < a->count ? a->keys[i] : b->keys[i - a->count];
  return pc_make_set(team, both);
}

static paraconv_status plan_sweep(pc_team *team, pc_binding *binding, int axis, const pc_set *from,
                                  const pc_set *to, pc_sweep_of_bricks *sweep) {
  const pc_bricks *bricks = &binding->bricks;
  const int span = span_of(bricks, axis);
  sweep->bricks = to->count;
  PC_NEW(&binding->memory, sweep->neighbours, to->count * PC_NEIGHBOURS);
  for (int64_t i = 0; i < to->count * PC_NEIGHBOURS; i++) {
    const int offset = (int)(i % PC_NEIGHBOURS) - PC_NEIGHBOURS / 2;
    /* The taps of a period hold all images, so no brick counts twice. */
    const bool reads = offset >= -span && offset <= span &&
                       (bricks->period[axis] == 0 || offset + span < bricks->count[axis]);
    sweep->neighbours[i] =
        reads ? pc_find(from, pc_key_along(bricks, to->keys[i / PC_NEIGHBOURS], axis, offset)) : -1;
  }
  return PARACONV_OK;
}

/* Links each brick of `used` whose home is another rank with its place there. */
static paraconv_status link_to_homes(pc_team *team, pc_arena *memory, const pc_set *held,
                                     const int32_t *homes, const pc_set *used, pc_link *link) {
  PC_SCRATCH(int32_t, ranks, held->count);
  for (int64_t i = 0; i < held->count; i++)
    ranks[i] =
        homes[i] != team->transport.rank && pc_find(used, held->keys[i]) >= 0 ? homes[i] : -1;
  PC_TRY(pc_route_create(team, memory, ranks, held->count, &link->route));
  link->sent = link->route.item;
  PC_SCRATCH(uint64_t, going, link->route.sent);
  PC_SCRATCH(uint64_t, came, link->route.received);
  for (int64_t k = 0; k < link->route.sent; k++)
    going[k] = held->keys[link->sent[k]];
  PC_TRY(pc_route_move(team, &link->route, false, sizeof *came, going, came));
  PC_NEW(memory, link->received, link->route.received);
  for (int64_t k = 0; k < link->route.received; k++)
    link->received[k] = pc_find(held, came[k]);
  return PARACONV_OK;
}

/* A brick's home is one of the ranks that add to it, chosen so that they share the work. */
static paraconv_status plan_exchange(pc_team *team, pc_binding *binding, const pc_set *held,
                                     const pc_set *added, const pc_set *read) {
  pc_gathered all;
  PC_TRY(pc_team_gather(team, added->keys, added->count, sizeof *added->keys, &all));
  PC_SCRATCH(int32_t, homes, held->count);
  PC_SCRATCH(uint64_t, claims, held->count);
  for (int32_t rank = 0; rank < team->transport.ranks; rank++)
    for (int64_t k = all.first[rank]; k < all.first[rank + 1]; k++) {
      const uint64_t key = ((const uint64_t *)all.items)[k], claim = pc_hash(key, rank);
      const int32_t i = pc_find(held, key);
      if (i >= 0 && claim >= claims[i])
        claims[i] = claim, homes[i] = rank;
    }
  PC_TRY(link_to_homes(team, &binding->memory, held, homes, added, &binding->bricks.shares));
  return link_to_homes(team, &binding->memory, held, homes, read, &binding->bricks.totals);
}

typedef struct stages {
  pc_set own, dense; /* boxes */
  pc_set held, last; /* bricks */
} stages;

static void describe_box(pc_bricks *bricks, const stages *sets, int64_t i) {
  pc_box_bricks *box = &bricks->boxes[i];
  box->dense = pc_find(&sets->dense, sets->own.keys[i]);
  for (int corner = 0; corner < 8; corner++) {
    uint64_t key = sets->own.keys[i];
    for (int axis = 0; axis < 3; axis++)
      key = pc_key_along(bricks, key, axis, corner >> axis & 1);
    box->in[corner] = box->dense < 0 ? -1 : pc_find(&sets->held, key);
    box->out[corner] = pc_find(&sets->last, key);
  }
  for (int n = 0; n < PC_AROUND; n++) {
    uint64_t key = sets->own.keys[i];
    for (int axis = 0, rest = n; axis < 3; axis++, rest /= 3)
      key = pc_key_along(bricks, key, axis, rest % 3 - 1);
    bricks->around[i][n] = key == PC_NO_KEY ? -1 : pc_find(&sets->dense, key);
  }
}

typedef struct describing {
  pc_bricks *bricks;
  const stages *sets;
  uint8_t *direct;
} describing;

/* A box is as much work as this many items of a loop. */
enum { BOX_COST = 64 };

static void describe_boxes(void *argument, int64_t begin, int64_t end, int part) {
  (void)part;
  const describing *work = argument;
  for (int64_t i = begin / BOX_COST; i < end / BOX_COST; i++)
    describe_box(work->bricks, work->sets, i);
}

static void take_from_direct(void *argument, int64_t begin, int64_t end, int part) {
  (void)part;
  const describing *work = argument;
  const pc_bricks *bricks = work->bricks;
  for (const pc_chunk *chunk = bricks->chunks + begin / BOX_COST;
       chunk < bricks->chunks + end / BOX_COST; chunk++)
    for (int32_t k = 0; k < chunk->count && bricks->boxes[chunk->box].dense >= 0; k++)
      work->direct[bricks->spots[chunk->first + k].sample] = 0;
}

/* Drops the boxes of this rank that no brick of `last` serves, with their chunks. */
static paraconv_status drop_far_boxes(pc_team *team, pc_bricks *bricks, pc_set last, pc_set *own) {
  for (int axis = 0; axis < bricks->dimensions; axis++)
    PC_TRY(dilate(team, bricks, last, axis, -1, 0, &last));
  intersect(&last, own);
  int64_t kept = 0;
  for (int64_t i = 0, box = 0; i < bricks->chunk_count; i++) {
    pc_chunk chunk = bricks->chunks[i];
    while (box < last.count && last.keys[box] < own->keys[chunk.box])
      box++;
    if (box == last.count || last.keys[box] != own->keys[chunk.box])
      continue;
    chunk.box = (int32_t)box;
    bricks->chunks[kept++] = chunk;
  }
  bricks->chunk_count = kept;
  *own = last;
  return PARACONV_OK;
}

paraconv_status pc_plan_bricks(pc_team *team, paraconv_mesh *mesh, bool weighted, uint8_t *direct) {
  pc_binding *binding = &mesh->binding;
  pc_bricks *bricks = &binding->bricks;
  /* Weights may jump by decades. The light side then rests on the kernel's tail, which must be
   * longer and more exact, or all of that side would be summed again. */
  bricks->span = weighted ? 2 : 1;
  bricks->fineness = weighted ? 4.0 / 3 : 1;
  stages sets;
  PC_TRY(pc_fill_boxes(team, mesh, &sets.own, &sets.dense));
  if (sets.dense.count == 0)
    return PARACONV_OK;
  const int last = bricks->dimensions;
  pc_set stage[4], wanted, added;
  PC_TRY(bricks_of(team, bricks, sets.dense, &stage[0]));
  for (int n = 0, axis = last - 1; n < last; n++, axis--)
    PC_TRY(dilate(team, bricks, stage[n], axis, -span_of(bricks, axis), span_of(bricks, axis),
                  &stage[n + 1]));
  PC_TRY(drop_far_boxes(team, bricks, stage[last], &sets.own));
  PC_TRY(bricks_of(team, bricks, sets.own, &wanted));
  intersect(&stage[last], &wanted);
  for (int n = last - 1, axis = 0; n >= 0; n--, axis++) {
    PC_TRY(dilate(team, bricks, stage[n + 1], axis, -span_of(bricks, axis), span_of(bricks, axis),
                  &wanted));
    intersect(&stage[n], &wanted);
  }
  PC_TRY(unite(team, &sets.own, &(pc_set){0}, &added));
  intersect(&added, &sets.dense);
  PC_TRY(bricks_of(team, bricks, added, &added));
  PC_TRY(unite(team, &added, &stage[0], &sets.held));
  PC_TRY(plan_exchange(team, binding, &sets.held, &added, &stage[0]));
  bricks->deposited = sets.held.count;
  for (int n = 0; n < last; n++)
    PC_TRY(plan_sweep(team, binding, last - 1 - n, n ? &stage[n] : &sets.held, &stage[n + 1],
                      &bricks->sweeps[n]));

  sets.last = stage[last];
  bricks->box_count = sets.own.count;
  PC_NEW(&binding->memory, bricks->boxes, bricks->box_count);
  PC_NEW(&binding->memory, bricks->around, bricks->box_count);
  describing work = {bricks, &sets, direct};
  PC_TRY(pc_team_loop(team, bricks->box_count * BOX_COST, describe_boxes, &work));
  return pc_team_loop(team, bricks->chunk_count * BOX_COST, take_from_direct, &work);
}
