/* Samples at one position, such as a point that two ranks share. Those that also hold the same
 * values become one source, so that the sums do not depend on where the mesh was cut. */
#include "mesh/mesh.h"

#include <stdlib.h>

/* Two hashes stand for a position. */
typedef struct claim {
  uint64_t hash, check;
  double size;
} claim;

typedef struct search {
  const paraconv_mesh *mesh;
  const pc_route *route;
  int32_t *homes;
  claim *claims;
} search;

static uint64_t hash_of(const pc_places *places, int64_t i, uint64_t hash) {
  for (int a = 0; a < 3; a++)
    hash = pc_hash(hash, places->x[a][i]);
  return pc_hash(hash, places->layer ? places->layer[i] : 0);
}

static void find_homes(void *argument, int64_t begin, int64_t end, int part) {
  (void)part;
  const search *work = argument;
  const paraconv_mesh *mesh = work->mesh;
  for (int64_t i = begin; i < end; i++)
    work->homes[i] =
        mesh->sizes[i] > 0 ? (int32_t)(hash_of(&mesh->places, i, 0) % (uint64_t)mesh->ranks) : -1;
}

static void make_claims(void *argument, int64_t begin, int64_t end, int part) {
  (void)part;
  const search *work = argument;
  const pc_places *places = &work->mesh->places;
  for (int64_t k = begin; k < end; k++) {
    const int32_t i = work->route->item[k];
    work->claims[k] = (claim){hash_of(places, i, 0), hash_of(places, i, 1), work->mesh->sizes[i]};
  }
}

enum { ALONE, FIRST, LATER };

/* Gives each claim its role, and each that is not alone the number of its group's first. */
static paraconv_status group_claims(pc_team *team, const claim *claims, int64_t count,
                                    uint8_t *roles, int32_t *groups) {
  PC_SCRATCH(pc_keyed, order, count);
  for (int64_t k = 0; k < count; k++)
    order[k] = (pc_keyed){claims[k].hash >> 31, k}; /* three passes leave short runs */
  PC_TRY(pc_sort(team, order, count));
  for (int64_t first = 0, end = 0; first < count; first = end) {
    end = pc_run_end(order, first, count);
    for (int64_t later = first + 1; later < end; later++)
      for (int64_t earlier = first; earlier < later; earlier++) {
        const int64_t a = order[earlier].index, b = order[later].index;
        if (claims[a].hash != claims[b].hash || claims[a].check != claims[b].check)
          continue;
        roles[a] = FIRST, roles[b] = LATER;
        groups[a] = groups[b] = (int32_t)a;
        break;
      }
  }
  return PARACONV_OK;
}

paraconv_status pc_find_twins(pc_team *team, paraconv_mesh *mesh) {
  const int64_t count = mesh->places.count;
  pc_route route;
  search work = {mesh, &route, NULL, NULL};
  PC_NEW(&team->scratch, work.homes, count);
  PC_TRY(pc_team_loop(team, count, find_homes, &work));
  PC_TRY(pc_route_create(team, &team->scratch, work.homes, count, &route));
  PC_NEW(&team->scratch, work.claims, route.sent);
  PC_TRY(pc_team_loop(team, route.sent, make_claims, &work));
  PC_SCRATCH(claim, claims, route.received);
  PC_TRY(pc_route_move(team, &route, false, sizeof *claims, work.claims, claims));
  PC_SCRATCH(uint8_t, roles, route.received);
  PC_SCRATCH(int32_t, groups, route.received);
  PC_TRY(group_claims(team, claims, route.received, roles, groups));
  PC_SCRATCH(uint8_t, answers, route.sent);
  PC_TRY(pc_route_move(team, &route, true, 1, answers, roles));

  double counts[3] = {0, 0, (double)count};
  for (int64_t k = 0; k < route.sent; k++) {
    counts[0] += mesh->distinct[route.item[k]] = answers[k] != LATER;
    counts[1] += answers[k] != ALONE;
    if (answers[k] == ALONE)
      work.homes[route.item[k]] = -1;
  }
  PC_TRY(pc_team_sum(team, counts, 3));
  pc_twins *twins = &mesh->twins;
  mesh->total = counts[0], twins->everywhere = (int64_t)counts[1], mesh->samples = counts[2];
  PC_TRY(pc_route_create(team, &mesh->memory, work.homes, count, &twins->route));
  PC_NEW(&mesh->memory, twins->groups, twins->route.received);
  PC_NEW(&mesh->memory, twins->sizes, twins->route.received);
  for (int64_t k = 0, kept = 0; k < route.received; k++)
    if (roles[k] != ALONE)
      twins->groups[kept] = groups[k], twins->sizes[kept++] = claims[k].size;
  return PARACONV_OK;
}

static int compare_sizes(const void *left, const void *right, void *sizes) {
  const double a = ((const double *)sizes)[((const pc_keyed *)left)->index];
  const double b = ((const double *)sizes)[((const pc_keyed *)right)->index];
  return (a > b) - (a < b);
}

paraconv_status pc_merge_twins(pc_team *team, const paraconv_mesh *mesh, uint64_t *prints,
                               double *sizes) {
  const pc_twins *twins = &mesh->twins;
  const int64_t count = twins->route.received;
  PC_SCRATCH(uint64_t, theirs, count);
  PC_SCRATCH(pc_keyed, order, count);
  PC_SCRATCH(double, merged, count);
  PC_TRY(pc_route_move(team, &twins->route, false, sizeof *prints, prints, theirs));
  for (int64_t k = 0; k < count; k++)
    order[k] = (pc_keyed){pc_hash(theirs[k], twins->groups[k]), k};
  PC_TRY(pc_sort(team, order, count));
  for (int64_t first = 0, end = 0; first < count; first = end) {
    end = pc_run_end(order, first, count);
    if (end - first > 2 || (end - first > 1 && mesh->repeats_are_copies))
      qsort_r(order + first, (size_t)(end - first), sizeof *order, compare_sizes, twins->sizes);
    double size = 0;
    for (int64_t k = first; k < end; k++)
      size = (mesh->repeats_are_copies ? 0 : size) + twins->sizes[order[k].index];
    merged[order[first].index] = pc_rounded_size(size);
  }
  return pc_route_move(team, &twins->route, true, sizeof *sizes, sizes, merged);
}
