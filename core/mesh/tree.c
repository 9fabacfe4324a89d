/* The trees of the direct sum, and the sources that it needs from other ranks. */
#include "mesh/mesh.h"

/* A rank describes its targets to the others by so many boxes. */
enum { OUTLINE_BOXES = 512 };

static const pc_bounds NOWHERE = {{{INFINITY, INFINITY, INFINITY, INFINITY}},
                                  {{-INFINITY, -INFINITY, -INFINITY, -INFINITY}}};

static void widen(pc_bounds *bounds, const pc_point *low, const pc_point *high) {
  for (int a = 0; a < 4; a++) {
    bounds->low.at[a] = low->at[a] < bounds->low.at[a] ? low->at[a] : bounds->low.at[a];
    bounds->high.at[a] = high->at[a] > bounds->high.at[a] ? high->at[a] : bounds->high.at[a];
  }
}

typedef struct growing {
  const pc_metric *metric;
  const pc_places *places;
  pc_tree *tree;
} growing;

static void fill_leaves(void *argument, int64_t begin, int64_t end, int part) {
  (void)part;
  const growing *work = argument;
  pc_tree *tree = work->tree;
  for (int64_t leaf = begin / PC_LEAF; leaf < end / PC_LEAF; leaf++) {
    pc_bounds bounds = NOWHERE;
    for (int64_t j = leaf * PC_LEAF; j < pc_min((leaf + 1) * PC_LEAF, tree->count); j++) {
      tree->points[j] = pc_point_of(work->metric, work->places, tree->samples[j]);
      widen(&bounds, &tree->points[j], &tree->points[j]);
    }
    tree->nodes[tree->leaves + leaf] = bounds;
  }
}

/* Over the places that the tree's `samples` name. */
static paraconv_status grow(pc_team *team, pc_arena *arena, const pc_metric *metric,
                            const pc_places *places, pc_tree *tree) {
  for (tree->leaves = 1; (int64_t)tree->leaves * PC_LEAF < tree->count;)
    tree->leaves *= 2;
  PC_NEW(arena, tree->points, tree->count);
  PC_NEW(arena, tree->nodes, 2 * tree->leaves);
  PC_TRY(pc_team_loop(team, (int64_t)tree->leaves * PC_LEAF, fill_leaves,
                      &(growing){metric, places, tree}));
  for (int32_t node = tree->leaves - 1; node > 0; node--) {
    const pc_bounds *second = &tree->nodes[2 * node + 1];
    tree->nodes[node] = second[-1];
    widen(&tree->nodes[node], &second->low, &second->high);
  }
  return PARACONV_OK;
}

paraconv_status pc_make_tree(pc_team *team, paraconv_mesh *mesh, const uint8_t *flags,
                             pc_tree *tree) {
  pc_binding *binding = &mesh->binding;
  pc_tree made = {0};
  PC_NEW(&binding->memory, made.samples, mesh->places.count);
  for (int32_t i = 0; i < mesh->places.count; i++)
    if ((!flags || flags[i]) && mesh->sizes[i] > 0)
      made.samples[made.count++] = i;
  PC_TRY(grow(team, &binding->memory, &binding->metric, &binding->places, &made));
  *tree = made;
  return PARACONV_OK;
}

static bool within_reach(const pc_bounds *a, const pc_bounds *b, const pc_point *shift,
                         double reach) {
  double square = 0;
  for (int k = 0; k < 4; k++) {
    const double gap = fmax(0, fmax(a->low.at[k] - (b->high.at[k] + shift->at[k]),
                                    (b->low.at[k] + shift->at[k]) - a->high.at[k]));
    square += gap * gap;
  }
  return square <= reach * reach * 1.001;
}

/* Stamps the leaves within reach of `targets`. */
static void stamp_leaves(const pc_tree *tree, const pc_metric *metric, const pc_bounds *targets,
                         int32_t stamp, int32_t *stamps) {
  for (int image = 0; image < pc_images(metric); image++) {
    const pc_point shift = pc_image_shift(metric, image);
    for (int32_t node = 1; node;) {
      const bool near = within_reach(&tree->nodes[node], targets, &shift, metric->reach);
      if (near && node >= tree->leaves)
        stamps[node - tree->leaves] = stamp;
      node = near && node < tree->leaves ? 2 * node : pc_skip_node(node, 1);
    }
  }
}

static paraconv_status gather_outlines(pc_team *team, const pc_binding *binding, pc_gathered *all) {
  const int64_t count = binding->places.count, boxes = pc_min(count, OUTLINE_BOXES);
  PC_SCRATCH(pc_bounds, outline, boxes);
  for (int64_t box = 0; box < boxes; box++) {
    outline[box] = NOWHERE;
    for (int64_t i = count * box / boxes; i < count * (box + 1) / boxes; i++) {
      const pc_point point = pc_point_of(&binding->metric, &binding->places, i);
      widen(&outline[box], &point, &point);
    }
  }
  return pc_team_gather(team, outline, boxes, sizeof *outline, all);
}

/* Counts the sources that each other rank needs; with lists, also names them and that rank. */
static int64_t list_needed(const paraconv_mesh *mesh, const pc_gathered *outlines, int32_t *stamps,
                           int32_t *samples, int32_t *ranks) {
  const pc_tree *tree = &mesh->binding.near;
  int64_t count = 0;
  for (int32_t peer = 0; peer < mesh->ranks; peer++) {
    if (peer == mesh->rank)
      continue;
    const int32_t stamp = samples ? -1 - peer : 1 + peer;
    for (int64_t box = outlines->first[peer]; box < outlines->first[peer + 1]; box++)
      stamp_leaves(tree, &mesh->binding.metric, (const pc_bounds *)outlines->items + box, stamp,
                   stamps);
    for (int32_t leaf = 0; leaf < tree->leaves; leaf++)
      for (int32_t j = leaf * PC_LEAF;
           stamps[leaf] == stamp && j < pc_min((leaf + 1) * PC_LEAF, tree->count); j++, count++)
        if (samples)
          samples[count] = tree->samples[j], ranks[count] = peer;
  }
  return count;
}

/* Puts the sources that came among this rank's own. */
static paraconv_status merge_halo(pc_team *team, paraconv_mesh *mesh, const pc_point *came) {
  pc_binding *binding = &mesh->binding;
  pc_tree *tree = &binding->near;
  const int32_t own = tree->count, count = own + (int32_t)binding->halo.route.received;
  const int32_t *before = tree->samples;
  pc_places places = {count, {NULL}, NULL};
  for (int a = 0; a < 3; a++)
    PC_NEW(&team->scratch, places.x[a], count);
  PC_NEW(&team->scratch, places.layer, count);
  for (int32_t j = 0; j < count; j++) {
    for (int a = 0; a < 3; a++)
      places.x[a][j] = j < own ? binding->places.x[a][before[j]] : came[j - own].at[a];
    if (binding->places.layer)
      places.layer[j] = j < own ? binding->places.layer[before[j]] : (int32_t)came[j - own].at[3];
  }
  PC_SCRATCH(pc_keyed, order, count);
  PC_TRY(pc_sort_places(team, mesh, &places, order));
  tree->count = count;
  PC_NEW(&binding->memory, tree->samples, count);
  for (int32_t j = 0; j < count; j++)
    tree->samples[j] = (int32_t)order[j].index;
  PC_TRY(grow(team, &binding->memory, &binding->metric, &places, tree));
  for (int32_t *j = tree->samples; j < tree->samples + count; j++)
    *j = *j < own ? before[*j] : (int32_t)mesh->places.count + *j - own;
  return PARACONV_OK;
}

paraconv_status pc_plan_neighbours(pc_team *team, paraconv_mesh *mesh, const uint8_t *direct) {
  pc_binding *binding = &mesh->binding;
  PC_TRY(pc_make_tree(team, mesh, direct, &binding->near));
  double sources = binding->near.count;
  PC_TRY(pc_team_greatest(team, &sources, 1));
  binding->any_direct = sources > 0;
  if (mesh->ranks == 1 || !binding->any_direct)
    return PARACONV_OK;

  pc_gathered outlines;
  PC_TRY(gather_outlines(team, binding, &outlines));
  PC_SCRATCH(int32_t, stamps, binding->near.leaves);
  const int64_t count = list_needed(mesh, &outlines, stamps, NULL, NULL);
  pc_link *halo = &binding->halo;
  PC_SCRATCH(int32_t, ranks, count);
  PC_NEW(&binding->memory, halo->sent, count);
  list_needed(mesh, &outlines, stamps, halo->sent, ranks);
  PC_TRY(pc_route_create(team, &binding->memory, ranks, count, &halo->route));
  PC_SCRATCH(pc_point, going, count);
  PC_SCRATCH(pc_point, came, halo->route.received);
  const pc_places *places = &binding->places;
  for (int64_t k = 0; k < count; k++) {
    const int32_t i = halo->sent[k];
    going[k] = (pc_point){
        {places->x[0][i], places->x[1][i], places->x[2][i], places->layer ? places->layer[i] : 0}};
  }
  PC_TRY(pc_route_move(team, &halo->route, false, sizeof *came, going, came));
  PC_NEW(&binding->memory, halo->received, halo->route.received);
  for (int64_t k = 0; k < halo->route.received; k++)
    halo->received[k] = (int32_t)(places->count + k);
  return halo->route.received ? merge_halo(team, mesh, came) : PARACONV_OK;
}
