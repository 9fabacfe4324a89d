/* Binding a mesh to a kernel: its units, its layers, and which samples each method takes. */
#include "mesh/mesh.h"

#include <stdio.h>
#include <string.h>

/* Past this many extents a Gaussian is flat to 5e-9, and so is a periodic one past one period. */
static const double WIDEST = 1e4;
/* An extent below this share of the largest is the rounding of a plane. */
static const double THINNEST = 1e-6;
/* Of the extent. Squares of distances must not overflow. */
static const double NARROWEST = 1e-100;
enum { MOST_PERIODS = 8 };

static paraconv_status leave_axis_alone(pc_team *team, paraconv_mesh *mesh, int axis) {
  pc_binding *binding = &mesh->binding;
  const int64_t count = mesh->places.count;
  if (binding->places.layer == mesh->places.layer) {
    PC_NEW(&binding->memory, binding->places.layer, count);
    if (mesh->places.layer)
      memcpy(binding->places.layer, mesh->places.layer, (size_t)count * sizeof(int32_t));
  }
  char what[80];
  snprintf(what, sizeof what, "A size of 0 along %c filters each plane apart", 'x' + axis);
  return pc_add_layers(team, mesh->places.x[axis], count, what, binding->places.layer,
                       &binding->layers);
}

static paraconv_status choose_metric(pc_team *team, paraconv_mesh *mesh,
                                     const pc_binding_key *key) {
  pc_metric *metric = &mesh->binding.metric;
  *metric = (pc_metric){.reach = key->reach, .shape = key->shape, .on_globe = mesh->on_globe};
  const bool gaussian = metric->shape == PARACONV_GAUSSIAN;
  double largest = 0;
  for (int a = 0; a < 3; a++)
    largest = fmax(largest, mesh->high[a] - mesh->low[a]);
  for (int a = 0; a < 3; a++) {
    const double extent = mesh->high[a] - mesh->low[a];
    const bool periodic = key->periodic >> a & 1, thin = extent <= THINNEST * largest;
    double size = key->size[a];
    metric->origin[a] = fmax(mesh->low[a], fmin(mesh->high[a], 0)); /* which loses no digit */
    if (mesh->on_globe) {
      size = fmin(size, WIDEST * largest);
    } else if (extent == 0 || (thin && (size == 0 || size > WIDEST * extent))) {
      continue;
    } else if (size == 0) {
      PC_TRY(leave_axis_alone(team, mesh, a));
      continue;
    } else if (gaussian) {
      size = fmin(size, periodic ? mesh->period[a] : WIDEST * extent);
    } else if (periodic && 2 * size > MOST_PERIODS * mesh->period[a]) {
      return PC_FAIL(team->error, PARACONV_LIMIT,
                     "The kernel spans %.3g periods along %c: the limit is %d.",
                     2 * size / mesh->period[a], 'x' + a, MOST_PERIODS);
    }
    metric->gain[a] = 1 / fmax(size, fmax(NARROWEST * largest, DBL_MIN));
    metric->period[a] = periodic ? mesh->period[a] * metric->gain[a] : 0;
  }
  return PARACONV_OK;
}

paraconv_status pc_bind(pc_team *team, paraconv_mesh *mesh, const pc_binding_key *key) {
  pc_binding *binding = &mesh->binding;
  /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): it has no padding, and no NaN. */
  double differs = memcmp(&binding->key, key, sizeof *key) != 0;
  PC_TRY(pc_team_greatest(team, &differs, 1));
  if (differs == 0)
    return PARACONV_OK;
  pc_arena_release(&binding->memory, NULL);
  *binding = (pc_binding){
      .version = pc_new_version(binding), .places = mesh->places, .layers = mesh->levels};
  pc_arena mark = team->scratch;
  PC_TRY(choose_metric(team, mesh, key));
  PC_SCRATCH(uint8_t, direct, mesh->places.count);
  memset(direct, 1, (size_t)mesh->places.count);
  if (key->shape == PARACONV_GAUSSIAN && !key->direct_only)
    PC_TRY(pc_plan_bricks(team, mesh, key->weighted, direct));
  PC_TRY(pc_plan_neighbours(team, mesh, direct));
  pc_arena_release(&team->scratch, mark);
  binding->key = *key;
  return PARACONV_OK;
}
