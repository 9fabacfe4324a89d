#include "mesh/boxes.h"

/* Pairs are then right to 5e-7 of the kernel's peak, and a brick spans 6.7 sigma. */
static const double NODES_IN_SIGMA = 2.4;
/* A domain that is thin against sigma still has this many cells across, for its slopes. */
static const double LEAST_CELLS = 9;
enum { TILE_BITS = 6, CELLS_OF_A_TILE = PC_BRICK / PC_TILE };

/* Distinct samples from which a box is cheaper on the lattice, by its dimensions. On the globe a
 * box has more bricks round it, and fewer samples. They bound the lattice's memory, too. */
static const double DENSE[] = {0, 16, 32, 128}, DENSE_ON_GLOBE = 256;

static int64_t stride_along(const pc_bricks *bricks, int axis) {
  int64_t stride = 1;
  while (axis-- > 0)
    stride *= bricks->count[axis];
  return stride;
}

uint64_t pc_key_along(const pc_bricks *bricks, uint64_t key, int axis, int offset) {
  if (key == PC_NO_KEY || offset == 0)
    return key;
  if (axis >= bricks->dimensions)
    return PC_NO_KEY;
  const int64_t stride = stride_along(bricks, axis), count = bricks->count[axis];
  const int64_t from = (int64_t)key / stride % count;
  const int64_t to = bricks->period[axis] > 0 ? (from + offset + 2 * count) % count : from + offset;
  return to < 0 || to >= count ? PC_NO_KEY : key + (uint64_t)((to - from) * stride);
}

/* False where the bricks are too many to be numbered, or for a position to keep its digits. */
static bool choose_lattice(const paraconv_mesh *mesh, pc_bricks *bricks) {
  const pc_metric *metric = &mesh->binding.metric;
  const double least = NODES_IN_SIGMA * bricks->fineness;
  double keys = (double)mesh->binding.layers;
  for (int a = 0; a < 3; a++) {
    const double extent = (mesh->high[a] - mesh->low[a]) * metric->gain[a];
    if (extent == 0)
      continue;
    const int axis = bricks->dimensions++;
    const double period = bricks->period[axis] = metric->period[a];
    double nodes = fmax(least, LEAST_CELLS / extent);
    const double count =
        period > 0 ? ceil(period * least / PC_BRICK) : floor(extent * nodes / PC_BRICK) + 2;
    if (period > 0)
      nodes = count * PC_BRICK / period;
    keys *= count;
    if (keys > 0x1p56 || count > 0x1p24)
      return false;
    bricks->axis[axis] = a, bricks->nodes_in_sigma[axis] = nodes,
    bricks->count[axis] = (int64_t)count;
  }
  return bricks->dimensions > 0;
}

typedef struct sorting {
  const paraconv_mesh *mesh;
  pc_keyed *order;
} sorting;

/* In cells from the lattice's start. */
PC_INLINE double cells_along(const paraconv_mesh *mesh, int64_t i, int axis) {
  const pc_binding *binding = &mesh->binding;
  const pc_bricks *bricks = &binding->bricks;
  const int a = bricks->axis[axis];
  const double cells = (binding->places.x[a][i] - mesh->low[a]) * binding->metric.gain[a] *
                       bricks->nodes_in_sigma[axis];
  const double period = (double)(bricks->count[axis] * PC_BRICK);
  return cells < period ? cells : cells - period;
}

static void make_keys(void *argument, int64_t begin, int64_t end, int part) {
  (void)part;
  const sorting *work = argument;
  const pc_binding *binding = &work->mesh->binding;
  for (int64_t i = begin; i < end; i++) {
    int64_t box = binding->places.layer ? binding->places.layer[i] : 0, tile = 0;
    for (int axis = binding->bricks.dimensions - 1; axis >= 0; axis--) {
      const uint64_t tiles = (uint64_t)(int64_t)cells_along(work->mesh, i, axis) / PC_TILE;
      box = box * binding->bricks.count[axis] + (int64_t)(tiles / CELLS_OF_A_TILE);
      tile = tile * CELLS_OF_A_TILE + (int64_t)(tiles % CELLS_OF_A_TILE);
    }
    work->order[i] =
        (pc_keyed){(uint64_t)(box << TILE_BITS | tile), 2 * i + work->mesh->distinct[i]};
  }
}

static void make_spots(void *argument, int64_t begin, int64_t end, int part) {
  (void)part;
  const sorting *work = argument;
  const pc_binding *binding = &work->mesh->binding;
  const float last = PC_TILE * (1 - FLT_EPSILON / 2);
  for (int64_t k = begin; k < end; k++) {
    pc_spot spot = {.sample = (int32_t)(work->order[k].index / 2)};
    for (int axis = 0; axis < binding->bricks.dimensions; axis++) {
      const double cells = cells_along(work->mesh, spot.sample, axis);
      const float within = (float)(cells - (double)((int64_t)cells & -PC_TILE));
      spot.at[axis] = within < last ? within : last;
    }
    binding->bricks.spots[k] = spot;
  }
}

/* Each box's count goes to a home, which names those that reach `least` in all. */
static paraconv_status find_dense(pc_team *team, const pc_keyed *counts, int64_t boxes,
                                  double least, pc_gathered *all) {
  PC_SCRATCH(int32_t, homes, boxes);
  for (int64_t box = 0; box < boxes; box++)
    homes[box] = (int32_t)(pc_hash(counts[box].key, 0) % (uint64_t)team->transport.ranks);
  pc_route route;
  PC_TRY(pc_route_create(team, &team->scratch, homes, boxes, &route));
  PC_SCRATCH(pc_keyed, going, boxes);
  PC_SCRATCH(pc_keyed, came, route.received);
  for (int64_t k = 0; k < boxes; k++)
    going[k] = counts[route.item[k]];
  PC_TRY(pc_route_move(team, &route, false, sizeof *came, going, came));
  PC_TRY(pc_sort(team, came, route.received));
  int64_t dense = 0;
  for (int64_t first = 0, end = 0; first < route.received; first = end) {
    pc_keyed total = {came[first].key, 0};
    for (end = first; end < route.received && came[end].key == total.key; end++)
      total.index += came[end].index;
    if ((double)total.index >= least)
      came[dense++] = total;
  }
  PC_TRY(pc_team_gather(team, came, dense, sizeof *came, all));
  return pc_sort(team, all->items, all->count);
}

/* Where a period is short, a direct sum would visit each source many times. */
static double least_dense(const paraconv_mesh *mesh) {
  const pc_bricks *bricks = &mesh->binding.bricks;
  double least = mesh->on_globe ? DENSE_ON_GLOBE : DENSE[bricks->dimensions];
  for (int axis = 0; axis < bricks->dimensions; axis++)
    if (bricks->period[axis] > 0)
      least *= NODES_IN_SIGMA * bricks->fineness / bricks->nodes_in_sigma[axis];
  return fmax(least, 1);
}

paraconv_status pc_fill_boxes(pc_team *team, paraconv_mesh *mesh, pc_set *own, pc_set *dense) {
  pc_bricks *bricks = &mesh->binding.bricks;
  pc_arena *memory = &mesh->binding.memory;
  const int64_t count = mesh->places.count;
  *own = *dense = (pc_set){0};
  if (!choose_lattice(mesh, bricks))
    return PARACONV_OK;
  PC_SCRATCH(pc_keyed, order, count);
  sorting work = {mesh, order};
  PC_TRY(pc_team_loop(team, count, make_keys, &work));
  PC_TRY(pc_sort(team, order, count));

  /* These have room for the most that there can be, and are touched only as far as they fill. */
  PC_SCRATCH(pc_keyed, counts, count);
  PC_NEW(&team->scratch, own->keys, count);
  PC_NEW(memory, bricks->chunks, count);
  for (int64_t k = 0; k < count;) {
    const uint64_t key = order[k].key;
    if (own->count == 0 || own->keys[own->count - 1] != key >> TILE_BITS) {
      counts[own->count].key = own->keys[own->count] = key >> TILE_BITS;
      own->count++;
    }
    const int64_t first = k, last = pc_min(first + PC_MOST_CHUNK, count);
    int64_t distinct = 0;
    for (; k < last && order[k].key == key; k++)
      distinct += order[k].index & 1;
    counts[own->count - 1].index += distinct;
    bricks->chunks[bricks->chunk_count++] =
        (pc_chunk){(int32_t)first, (int32_t)(k - first), (int32_t)own->count - 1,
                   (int32_t)(key & ((1 << TILE_BITS) - 1))};
  }
  pc_gathered all;
  PC_TRY(find_dense(team, counts, own->count, least_dense(mesh), &all));
  bricks->dense = dense->count = all.count;
  PC_NEW(&team->scratch, dense->keys, all.count);
  PC_NEW(memory, bricks->populations, all.count);
  for (int64_t box = 0; box < all.count; box++) {
    dense->keys[box] = ((const pc_keyed *)all.items)[box].key;
    bricks->populations[box] = (double)((const pc_keyed *)all.items)[box].index;
  }
  if (all.count == 0)
    return PARACONV_OK;
  PC_NEW(memory, bricks->spots, count);
  return pc_team_loop(team, count, make_spots, &work);
}
