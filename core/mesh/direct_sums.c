/* The direct sums: over the sources that the lattice leaves, and again where a sum is in doubt. */
#include "mesh/run.h"

/* Targets between two chances to cancel. */
enum { CPU_SLICE = 1 << 16, GPU_SLICE = 1 << 22 };

/* In sigmas. The Gaussian is 5e-32 there. */
static const double MENDING_REACH = 12;
/* Doubtful targets of all ranks in one round, and the items that keep a device busy. */
enum { ROUND = 1 << 16, BUSY = 1 << 16 };
/* A term's offsets multiply it by less than 2^8. */
enum { TOTAL_BITS = 52 - 8 };

static pc_direct_arguments over_tree(pc_mesh_run *run, const pc_tree *tree, int slot,
                                     const int32_t **samples) {
  const pc_binding *binding = &run->mesh->binding;
  const int64_t count = tree->count;
  *samples = pc_table(run, slot, tree->samples, count * 4, binding->version);
  return (pc_direct_arguments){
      .metric = binding->metric,
      .nodes = pc_table(run, slot + 1, tree->nodes, 2 * (int64_t)sizeof(pc_bounds) * tree->leaves,
                        binding->version),
      .points = pc_table(run, slot + 2, tree->points, count * (int64_t)sizeof(pc_point),
                         binding->version),
      .charges = pc_buffer(run, PC_CHARGES_SLOT, count * (int64_t)sizeof(pc_charges)),
      .leaves = tree->leaves,
      .sources = tree->count,
      .roots = 1};
}

/* Readies the call for the channels from `first` on. */
static void pack_batch(pc_mesh_run *run, const pc_sums *sums, int first, const int32_t *samples,
                       pc_direct_arguments *call) {
  pc_pack_arguments pack = {.from = sums->from,
                            .samples = samples,
                            .count = (int32_t)pc_min(PC_BATCH, sums->count - first),
                            .to = (pc_charges *)call->charges};
  for (int c = 0; c < PC_BATCH; c++)
    call->channels[c] = pack.channels[c] = sums->channels[c < pack.count ? first + c : 0];
  call->channel_count = pack.count;
  pc_run_step(run, pc_pack_step, &pack, call->sources);
}

static void run_direct(pc_mesh_run *run, const pc_direct_arguments *call) {
  pc_run_step(run, pc_direct_step, call, pc_round_up(call->count, PC_WARP) * call->roots);
}

paraconv_status pc_direct_sums(pc_mesh_run *run, const pc_sums *sums) {
  const pc_binding *binding = &run->mesh->binding;
  const int64_t targets = binding->places.count;
  if (!binding->any_direct)
    return PARACONV_OK;
  for (int v = -1; v < sums->values; v++)
    PC_TRY(pc_swap_rows(run, &binding->halo, false, false, 0,
                        v < 0 ? sums->from.weights : sums->from.values + v * sums->from.pitch));
  if (binding->near.count == 0)
    return PARACONV_OK;
  const int32_t *samples = NULL;
  pc_direct_arguments call = over_tree(run, &binding->near, PC_NEAR_SLOTS, &samples);
  call.targets = pc_places_for_steps(run);
  call.pitch = targets;
  /* What lies just out of reach is taken to weigh as much as what lies within. */
  if (call.metric.shape == PARACONV_GAUSSIAN)
    call.doubts = sums->doubts + targets;
  call.doubt = exp(-call.metric.reach * call.metric.reach / 2) / PC_DOUBT_UNIT;
  const int64_t slice = run->workspace->backend->gpu < 0 ? CPU_SLICE : GPU_SLICE;
  for (int first = 0; first < sums->count; first += PC_BATCH, call.doubts = NULL) {
    pack_batch(run, sums, first, samples, &call);
    call.sums = sums->sums + first * targets;
    for (call.first = 0; call.first < targets; call.first += slice) {
      PC_TRY(pc_tell_progress(run));
      call.count = pc_min(slice, targets - call.first);
      run_direct(run, &call);
    }
  }
  return pc_run_status(run);
}

static paraconv_status list_doubtful(pc_mesh_run *run, pc_finish_arguments judge, pc_keyed **sorted,
                                     int32_t *count) {
  pc_team *team = run->team;
  const int64_t targets = run->mesh->places.count;
  int32_t *found = judge.list = pc_buffer(run, PC_SPARE_SLOTS, (targets + 2) * 4);
  PC_RUN(run, clear, 1, (double *)found);
  pc_run_step(run, pc_list_doubtful_step, &judge, targets);
  PC_TRY(pc_download(run, count, found, sizeof *count));
  PC_SCRATCH(int32_t, list, *count);
  PC_NEW(&team->scratch, *sorted, *count);
  PC_TRY(pc_download(run, list, found + 1, *count * INT64_C(4)));
  for (int32_t k = 0; k < *count; k++)
    (*sorted)[k].key = (uint64_t)list[k];
  return pc_sort(team, *sorted, *count);
}

/* Collective: the call's channels over the sources of all ranks, into `results`. */
static paraconv_status add_everywhere(pc_mesh_run *run, pc_direct_arguments *call,
                                      const double *gains, double *results) {
  const int64_t count = call->count * call->channel_count;
  call->adding = gains ? PC_IN_QUANTA : PC_GREATEST;
  call->gains = pc_table(run, PC_SPARE_SLOTS + 1, gains, call->count * 8, 0);
  call->sums = pc_buffer(run, PC_SPARE_SLOTS + 2, count * 8);
  PC_RUN(run, clear, count, call->sums);
  run_direct(run, call);
  PC_TRY(pc_download(run, results, call->sums, count * 8));
  PC_TRY((gains ? pc_team_sum : pc_team_greatest)(run->team, results, count));
  for (int64_t k = 0; k < count && gains; k++)
    results[k] /= gains[k % call->count];
  return pc_tell_progress(run);
}

static void gains_for(double *totals, int64_t count, double factor) {
  for (int64_t k = 0; k < count; k++)
    totals[k] = ldexp(1, TOTAL_BITS - 1 - ilogb(fmax(totals[k] * factor, 0x1p-900)));
}

/* Every rank's targets of this round. This rank's start at `*own`. */
static paraconv_status gather_targets(pc_mesh_run *run, const int32_t *list, int64_t count,
                                      pc_places *places, int64_t *own) {
  pc_team *team = run->team;
  const pc_places *from = &run->mesh->binding.places;
  PC_SCRATCH(pc_point, points, count);
  for (int64_t k = 0; k < count; k++)
    points[k] = (pc_point){{from->x[0][list[k]], from->x[1][list[k]], from->x[2][list[k]],
                            from->layer ? from->layer[list[k]] : 0}};
  pc_gathered all;
  PC_TRY(pc_team_gather(team, points, count, sizeof *points, &all));
  *own = all.first[team->transport.rank];
  points = all.items;
  PC_SCRATCH(double, columns, 3 * all.count);
  PC_SCRATCH(int32_t, layers, all.count);
  for (int64_t k = 0; k < all.count; k++) {
    for (int a = 0; a < 3; a++)
      columns[a * all.count + k] = points[k].at[a];
    layers[k] = (int32_t)points[k].at[3];
  }
  columns = pc_table(run, PC_SPARE_SLOTS + 3, columns, all.count * 24, 0);
  layers = pc_table(run, PC_SPARE_SLOTS + 4, layers, all.count * 4, 0);
  PC_TRY(pc_run_status(run));
  *places = (pc_places){all.count, {columns, columns + all.count, columns + 2 * all.count}, layers};
  return PARACONV_OK;
}

/* The largest term bounds a first total, and that one gives the quantum of the sums. */
static paraconv_status mend_round(pc_mesh_run *run, const pc_sums *sums, const int32_t *list,
                                  int64_t count) {
  pc_team *team = run->team;
  const paraconv_mesh *mesh = run->mesh;
  const int32_t *samples = NULL;
  pc_direct_arguments call = over_tree(run, &mesh->binding.all, PC_ALL_SLOTS, &samples);
  int64_t own = 0;
  PC_TRY(gather_targets(run, list, count, &call.targets, &own));
  const int64_t all = call.pitch = call.count = call.targets.count;
  call.metric.reach = MENDING_REACH;
  while (call.roots < call.leaves && pc_round_up(all, PC_WARP) * call.roots < BUSY)
    call.roots *= 2;
  PC_SCRATCH(double, coarse, all);
  PC_SCRATCH(double, fine, all);
  PC_SCRATCH(double, results, all *(sums->count + 2)); /* the last rows are of doubts, and 0 */
  pack_batch(run, sums, 0, samples, &call);
  call.channel_count = 1;
  PC_TRY(add_everywhere(run, &call, NULL, coarse));
  const double terms = mesh->total * pc_images(&call.metric);
  gains_for(coarse, all, terms / 256);
  PC_TRY(add_everywhere(run, &call, coarse, fine));
  gains_for(fine, all, 2);
  /* A slope may rest on neighbours that weigh 1e-12 of the total, so it needs further digits. */
  const bool slopes = pc_has_offsets(sums);
  PC_SCRATCH(double, lost, slopes ? all *PC_BATCH : 0);
  for (int first = 0; first < sums->count; first += PC_BATCH) {
    pack_batch(run, sums, first, samples, &call);
    call.finer = 0;
    PC_TRY(add_everywhere(run, &call, fine, results + first * all));
    if (!slopes)
      continue;
    call.finer = ldexp(1, 51 - ilogb(terms));
    PC_TRY(add_everywhere(run, &call, fine, lost));
    for (int64_t k = 0; k < all * call.channel_count; k++)
      results[first * all + k] += lost[k] / call.finer;
  }
  const int32_t *rows = pc_table(run, PC_SPARE_SLOTS, list, count * 4, 0);
  for (int c = 0; c < sums->count + 2; c++)
    PC_RUN(run, move, count, .to_rows = rows,
           .from = pc_table(run, PC_SPARE_SLOTS + 1, results + c * all + own, count * 8, 0),
           .to = c < sums->count ? sums->sums + c * mesh->places.count
                                 : sums->doubts + (c - sums->count) * mesh->places.count);
  return pc_run_status(run);
}

paraconv_status pc_mend_sums(pc_mesh_run *run, const pc_sums *sums, pc_finish_arguments judge) {
  pc_team *team = run->team;
  paraconv_mesh *mesh = run->mesh;
  pc_keyed *sorted = NULL;
  int32_t count = 0;
  PC_TRY(list_doubtful(run, judge, &sorted, &count));
  run->mended += count;
  double most = count;
  PC_TRY(pc_team_greatest(team, &most, 1));
  if (most > 0 && !mesh->binding.all.nodes)
    PC_TRY(pc_make_tree(team, mesh, NULL, &mesh->binding.all));
  const int64_t share = pc_max(ROUND / team->transport.ranks, PC_WARP);
  for (int64_t done = 0; done < (int64_t)most; done += share) {
    pc_arena mark = team->scratch;
    const int64_t own = pc_min(share, pc_max(count - done, 0));
    PC_SCRATCH(int32_t, list, own);
    for (int64_t k = 0; k < own; k++)
      list[k] = (int32_t)sorted[done + k].key;
    PC_TRY(mend_round(run, sums, list, own));
    pc_arena_release(&team->scratch, mark);
  }
  return PARACONV_OK;
}
