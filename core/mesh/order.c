/* Putting samples in order, and into layers. */
#include "mesh/mesh.h"

#include <stdlib.h>

double pc_rounded_size(double size) {
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &size, sizeof bits);
  bits = (bits + (UINT64_C(1) << 28)) >> 29 << 29;
  __builtin_memcpy(&size, &bits, sizeof bits);
  return size;
}

typedef struct ordering {
  const paraconv_mesh *mesh;
  const pc_places *places;
  pc_keyed *order;
  int bits; /* of an axis */
} ordering;

/* Puts two zeros between each two of 21 bits. */
static uint64_t spread(uint64_t bits) {
  bits = (bits | bits << 32) & UINT64_C(0x1f00000000ffff);
  bits = (bits | bits << 16) & UINT64_C(0x1f0000ff0000ff);
  bits = (bits | bits << 8) & UINT64_C(0x100f00f00f00f00f);
  bits = (bits | bits << 4) & UINT64_C(0x10c30c30c30c30c3);
  return (bits | bits << 2) & UINT64_C(0x1249249249249249);
}

/* The place along a Hilbert curve, by Skilling's transposition. Unlike Morton's curve it never
 * jumps, so any run of samples has tight bounds. */
static uint64_t along_curve(uint32_t cell[3], int bits) {
  for (int bit = bits - 1; bit > 0; bit--)
    for (int a = 0; a < 3; a++) {
      const uint32_t lower = (UINT32_C(1) << bit) - 1, inverts = -(cell[a] >> bit & 1);
      const uint32_t swapped = (cell[0] ^ cell[a]) & lower & ~inverts;
      cell[a] ^= swapped;
      cell[0] ^= swapped | (lower & inverts);
    }
  uint64_t key = spread(cell[0]) << 2 | spread(cell[1]) << 1 | spread(cell[2]);
  for (int shift = 1; shift < 64; shift *= 2) /* from Gray's code */
    key ^= key >> shift;
  return key;
}

static void make_keys(void *argument, int64_t begin, int64_t end, int part) {
  (void)part;
  const ordering *work = argument;
  const paraconv_mesh *mesh = work->mesh;
  double extent = DBL_MIN;
  for (int a = 0; a < 3; a++)
    extent = fmax(extent, mesh->high[a] - mesh->low[a]);
  const double cells = (double)((1 << work->bits) - 1);
  for (int64_t i = begin; i < end; i++) {
    const int32_t *layer = work->places->layer;
    uint32_t cell[3];
    for (int a = 0; a < 3; a++)
      cell[a] = (uint32_t)((work->places->x[a][i] - mesh->low[a]) / extent * cells);
    const uint64_t level = layer ? (uint64_t)(layer[i] % mesh->levels) : 0;
    const uint64_t key = level << 3 * work->bits | along_curve(cell, work->bits);
    work->order[i] = (pc_keyed){key, i};
  }
}

static int compare_places(const void *left, const void *right, void *argument) {
  const pc_places *places = argument;
  const int64_t i = ((const pc_keyed *)left)->index, j = ((const pc_keyed *)right)->index;
  for (int a = 0; a < 3; a++)
    if (places->x[a][i] != places->x[a][j])
      return places->x[a][i] < places->x[a][j] ? -1 : 1;
  return (i > j) - (i < j);
}

paraconv_status pc_sort_places(pc_team *team, const paraconv_mesh *mesh, const pc_places *places,
                               pc_keyed *order) {
  ordering work = {mesh, places, order, mesh->levels > 1 ? 16 : 18};
  PC_TRY(pc_team_loop(team, places->count, make_keys, &work));
  PC_TRY(pc_sort(team, order, places->count));
  for (int64_t first = 0, end = 0; first < places->count; first = end) {
    end = pc_run_end(order, first, places->count);
    if (end - first > 1)
      qsort_r(order + first, (size_t)(end - first), sizeof *order, compare_places, (void *)places);
  }
  return PARACONV_OK;
}

/* Values are counted in steps of three roundings of a float. Those in adjacent steps are one level,
 * which may be only so thick. */
static const double LEVEL_STEP = 4e-7;
enum { THICKEST_LEVEL = 4 };

static uint64_t step_of(double value, double largest) {
  return (uint64_t)((value / largest + 1) / LEVEL_STEP);
}

paraconv_status pc_add_layers(pc_team *team, const double *values, int64_t count, const char *what,
                              int32_t *layer, int64_t *layers) {
  double largest = DBL_MIN;
  for (int64_t i = 0; i < count; i++)
    largest = fabs(values[i]) > largest ? fabs(values[i]) : largest;
  PC_TRY(pc_team_greatest(team, &largest, 1));
  pc_set steps = {0};
  PC_NEW(&team->scratch, steps.keys, count);
  for (int64_t i = 0; i < count; i++)
    if (i == 0 || values[i] != values[i - 1])
      steps.keys[steps.count++] = step_of(values[i], largest);
  PC_TRY(pc_make_set(team, &steps));
  pc_gathered all;
  PC_TRY(pc_team_gather(team, steps.keys,
                        pc_min(steps.count, THICKEST_LEVEL * PARACONV_MAX_MESH_LEVELS + 1),
                        sizeof *steps.keys, &all));
  steps = (pc_set){all.items, all.count};
  PC_TRY(pc_make_set(team, &steps));
  PC_SCRATCH(int32_t, numbers, steps.count);
  int64_t found = steps.count > 0;
  for (int64_t i = 1, thickness = 1; i < steps.count; numbers[i++] = (int32_t)found - 1) {
    const bool goes_on = steps.keys[i] == steps.keys[i - 1] + 1;
    thickness = goes_on ? thickness + 1 : 1;
    found += !goes_on;
    if (thickness > THICKEST_LEVEL || found * *layers > PARACONV_MAX_MESH_LEVELS)
      return PC_FAIL(team->error, PARACONV_LIMIT,
                     "%s, but the samples do not lie on distinct levels, or on more than %d.", what,
                     PARACONV_MAX_MESH_LEVELS);
  }
  for (int64_t i = 0, number = 0; i < count; i++) {
    if (i == 0 || values[i] != values[i - 1])
      number = numbers[pc_find(&steps, step_of(values[i], largest))];
    layer[i] += (int32_t)(number * *layers);
  }
  *layers *= pc_max(found, 1);
  return PARACONV_OK;
}
