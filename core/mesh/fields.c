/* The fields that a plan's maps read on a mesh, one group of components after the other. */
#include "mesh/run.h"
#include "program/masked.h"

#include <string.h>

/* In sigmas: how far a NaN can be told to spread. The lattice's doubt begins there. */
static const double FURTHEST_NAN = 5;
/* Heavier weights could overflow in a sum. */
static const double HEAVIEST = 1e280;
/* Of a variance, in squares of the values' range; and what is promised, of the largest one. */
static const double LATTICE_NOISE = 1e-11, DIRECT_NOISE = 1e-13, MOMENTS_BOUND = 1e-4;

typedef struct group {
  pc_finish_arguments finish;
  pc_sums sums;
  unsigned met; /* the states, on all ranks */
  bool paired;  /* each value's product with each other is wanted */
} group;

static paraconv_status merge_twins(pc_mesh_run *run, pc_weigh_arguments weigh) {
  pc_team *team = run->team;
  const pc_route *route = &run->mesh->twins.route;
  PC_SCRATCH(uint64_t, prints, route->sent);
  PC_SCRATCH(double, sizes, route->sent);
  weigh.list = pc_table(run, PC_SPARE_SLOTS, route->item, route->sent * 4, 0);
  uint64_t *found = pc_buffer(run, PC_SPARE_SLOTS + 1, route->sent * 8);
  PC_RUN(run, fingerprint, route->sent, weigh.from, weigh.list, found);
  PC_TRY(pc_download(run, prints, found, route->sent * 8));
  PC_TRY(pc_merge_twins(team, run->mesh, prints, sizes));
  weigh.sizes = pc_table(run, PC_SPARE_SLOTS + 1, sizes, route->sent * 8, 0);
  pc_run_step(run, pc_weigh_step, &weigh, route->sent);
  return pc_run_status(run);
}

/* Collective: the values' ranges and the states, over all ranks. */
static paraconv_status survey(pc_mesh_run *run, group *work) {
  pc_carried *carried = &work->sums.from;
  const int64_t count = run->mesh->places.count;
  unsigned long long keys[PC_SURVEY_KEYS], *found = pc_buffer(run, PC_SPARE_SLOTS, sizeof keys);
  PC_RUN(run, clear, PC_SURVEY_KEYS, (double *)found);
  PC_RUN(run, survey, pc_ceil_div(count, PC_STRETCH), *carried, work->sums.states, count,
         work->sums.values, found);
  PC_TRY(pc_download(run, keys, found, sizeof keys));
  double most[PC_SURVEY_KEYS];
  for (int k = 0; k < PC_SURVEY_KEYS; k++) {
    double range[2];
    pc_range_found(&(pc_findings){.keys = {0, keys[k]}}, range);
    most[k] = k < PC_MET ? range[1] : (double)keys[k];
  }
  PC_TRY(pc_team_greatest(run->team, most, PC_SURVEY_KEYS));
  work->met = 0;
  for (int bit = 0; bit < PC_STATES; bit++)
    work->met |= (unsigned)(most[PC_MET + bit] > 0) << bit;
  if (work->met & PC_NEGATIVE || most[PC_HEAVIEST] > HEAVIEST)
    return PC_FAIL(run->team->error, PARACONV_INVALID,
                   "On a mesh, a weight or a density must lie between 0 and %g, but one is %s.",
                   HEAVIEST, work->met & PC_NEGATIVE ? "negative" : "larger");
  for (int v = 0; v < work->sums.values; v++) {
    const double low = work->finish.range[v][0] = -most[2 * v];
    const double high = work->finish.range[v][1] = most[2 * v + 1];
    carried->shift[v] = low <= high ? fmax(low, fmin(high, 0)) + 0.0 : 0;
    const double reach = fmax(high - carried->shift[v], carried->shift[v] - low);
    carried->gain[v] = reach > 0 ? ldexp(1, -1 - ilogb(fmax(reach, DBL_MIN))) : 1;
  }
  return PARACONV_OK;
}

/* Collective: reads the group's samples. */
static paraconv_status weigh(pc_mesh_run *run, group *work, pc_subject subject) {
  const paraconv_mesh *mesh = run->mesh;
  const int64_t count = mesh->places.count, pitch = count + mesh->binding.halo.route.received;
  work->finish.of.subject = subject;
  const int values = pc_values_of(&work->finish.of);
  double *rows = pc_buffer(run, PC_CARRIED_SLOT, pitch * (1 + values) * 8);
  uint8_t *states = pc_buffer(run, PC_STATES_SLOT, count);
  PC_TRY(pc_run_status(run));
  work->sums = (pc_sums){.from = {rows, rows + pitch, pitch, {0}, {0}}, values, states};
  const pc_weigh_arguments call = {
      work->finish.of, NULL, pc_table(run, PC_SIZES_SLOT, mesh->sizes, count * 8, mesh->version),
      work->sums.from, states};
  pc_run_step(run, pc_weigh_step, &call, count);
  if (mesh->twins.everywhere)
    PC_TRY(merge_twins(run, call));
  return survey(run, work);
}

static int8_t add_channel(pc_sums *sums, int value, int other, int axis, int second_axis) {
  sums->channels[sums->count] = (pc_channel){{value, other}, {axis, second_axis}};
  return (int8_t)sums->count++;
}

/* Those with offsets come last. */
static void list_channels(group *work, bool products, bool offsets) {
  pc_sums *sums = &work->sums;
  pc_channel_numbers *numbers = &work->finish.numbers;
  *numbers = (pc_channel_numbers){0};
  add_channel(sums, -1, -1, -1, -1);
  bool varies[PC_MOST_VALUES] = {false};
  for (int v = 0; v < sums->values; v++) {
    varies[v] = work->finish.range[v][0] < work->finish.range[v][1];
    if (varies[v])
      numbers->value[v] = add_channel(sums, v, -1, -1, -1);
  }
  for (int v = 0; v < sums->values && products; v++)
    for (int w = v; w < (work->paired ? sums->values : v + 1); w++)
      if (varies[v] && varies[w])
        numbers->pair[v][w] = numbers->pair[w][v] = add_channel(sums, v, w, -1, -1);
  const double *gain = work->finish.gain;
  for (int a = 0; a < 3 && offsets; a++) {
    if (gain[a] == 0)
      continue;
    numbers->offset[a] = add_channel(sums, -1, -1, a, -1);
    for (int b = a; b < 3; b++)
      if (gain[b] != 0)
        numbers->offsets[a][b] = numbers->offsets[b][a] = add_channel(sums, -1, -1, a, b);
    for (int v = 0; v < sums->values; v++)
      if (varies[v])
        numbers->cross[v][a] = add_channel(sums, v, -1, a, -1);
  }
}

/* Collective: the listed channels, into a slot. */
static paraconv_status sum(pc_mesh_run *run, group *work, int slot) {
  const int64_t count = run->mesh->places.count;
  pc_sums *sums = &work->sums;
  sums->sums = pc_buffer(run, slot, count * sums->count * 8);
  sums->doubts = pc_buffer(run, PC_DOUBTS_SLOT, count * 16);
  PC_RUN(run, clear, count * sums->count, sums->sums);
  PC_RUN(run, clear, 2 * count, sums->doubts);
  PC_TRY(pc_tell_progress(run));
  PC_TRY(pc_lattice_sums(run, sums));
  PC_TRY(pc_direct_sums(run, sums));
  pc_finish_arguments *finish = &work->finish;
  finish->own = sums->from, finish->states = sums->states;
  finish->sums = sums->sums, finish->doubts = sums->doubts;
  const bool mends = slot == PC_SUMS_SLOT && run->mesh->binding.metric.shape == PARACONV_GAUSSIAN;
  return mends ? pc_mend_sums(run, sums, *finish) : PARACONV_OK;
}

static pc_array from_component(pc_array array, int64_t first) {
  array.data = array.data ? (double *)array.data + first : NULL;
  return array;
}

typedef struct wanted {
  pc_array mean, covariance, gradient, total, size;
} wanted;

/* Collective. */
static paraconv_status finish_covariances(pc_mesh_run *run, group *work, paraconv_report *found) {
  pc_finish_arguments *finish = &work->finish;
  double largest = 0, widest = 0;
  finish->largest = pc_buffer(run, PC_SPARE_SLOTS, sizeof largest);
  PC_RUN(run, clear, 1, finish->largest);
  pc_run_step(run, pc_covariances_step, finish, finish->count);
  PC_TRY(pc_download(run, &largest, finish->largest, sizeof largest));
  PC_TRY(pc_team_greatest(run->team, &largest, 1));
  for (int v = 0; v < work->sums.values; v++)
    widest = fmax(widest, finish->range[v][1] - finish->range[v][0]);
  const double noise = run->mesh->binding.bricks.dense ? LATTICE_NOISE : DIRECT_NOISE;
  found->lost_moments |= largest > 0 && noise * widest * widest > MOMENTS_BOUND * largest;
  return PARACONV_OK;
}

/* For a group that has just been weighed. */
static paraconv_status finish_group(pc_mesh_run *run, group *work, const wanted *fields,
                                    paraconv_report *found) {
  pc_finish_arguments *finish = &work->finish;
  const int64_t count = run->mesh->places.count, first = finish->of.first;
  found->met_marker |= (work->met & PC_MARKED) != 0;
  found->met_missing |= (work->met & PC_SPREADS) != 0;
  for (int v = 0; v < work->sums.values; v++) {
    found->input_range[0] = fmin(found->input_range[0], finish->range[v][0]);
    found->input_range[1] = fmax(found->input_range[1], finish->range[v][1]);
  }
  finish->nans = NULL;
  if (work->met & PC_SPREADS) {
    PC_TRY(weigh(run, work, PC_THE_NANS));
    list_channels(work, false, false);
    PC_TRY(sum(run, work, PC_NANS_SLOT));
    finish->nans = work->sums.sums;
    PC_TRY(weigh(run, work, PC_THE_VALUES));
  }
  list_channels(work, fields->covariance.data, fields->gradient.data);
  finish->mean = from_component(fields->mean, first);
  finish->covariance = from_component(fields->covariance, finish->of.crossed ? 6 * first : first);
  finish->gradient = from_component(fields->gradient, 3 * first);
  PC_TRY(sum(run, work, PC_SUMS_SLOT));
  pc_run_step(run, pc_means_step, finish, finish->mean.data ? count : 0);
  if (finish->covariance.data)
    PC_TRY(finish_covariances(run, work, found));
  if (finish->gradient.data) {
    unsigned long long any = 0;
    finish->unspanned = pc_buffer(run, PC_SPARE_SLOTS, sizeof any);
    PC_RUN(run, clear, 1, (double *)finish->unspanned);
    pc_run_step(run, pc_slopes_step, finish, count);
    PC_TRY(pc_download(run, &any, finish->unspanned, sizeof any));
    found->without_slope |= any != 0;
  }
  if ((!fields->total.data && !fields->size.data) || (finish->of.crossed && first))
    return pc_run_status(run);
  finish->of.east_north = false;
  PC_TRY(weigh(run, work, PC_THE_WEIGHT));
  PC_RUN(run, sizes, fields->size.data ? count : 0, work->sums.from.weights, finish->of.user,
         run->mesh->size_unit, fields->size.data);
  if (!fields->total.data)
    return pc_run_status(run);
  list_channels(work, false, false);
  PC_TRY(sum(run, work, PC_SUMS_SLOT));
  finish->mean = from_component(fields->total, first / finish->of.components);
  pc_run_step(run, pc_means_step, finish, count);
  return pc_run_status(run);
}

static pc_finish_arguments common_part(pc_mesh_run *run, const paraconv_plan *plan,
                                       const pc_array fields[PC_MOST_FIELDS]) {
  const paraconv_mesh *mesh = run->mesh;
  const pc_program *program = &plan->program;
  const pc_metric *metric = &mesh->binding.metric;
  const double reach = fmin(plan->mesh.kernel.truncate, FURTHEST_NAN);
  pc_finish_arguments finish = {
      .of = {.input = fields[pc_find_field(program, PC_INPUT, "input")],
             .weight = fields[pc_find_field(program, PC_INPUT, "weight")],
             .blank = fields[pc_find_field(program, PC_INPUT, "blank")],
             .masking = program->masking,
             .user =
                 pc_table(run, PC_USER_SLOT, mesh->user, mesh->places.count * 4, mesh->version)},
      .count = mesh->places.count,
      .least_nans = metric->shape == PARACONV_GAUSSIAN ? 0.99 * exp(-reach * reach / 2) : 0,
      .pairs = plan->mesh.width == 3,
      .on_globe = mesh->on_globe};
  if (mesh->on_globe)
    finish.of.places = pc_places_for_steps(run);
  for (int a = 0; a < 3; a++) {
    const double extent = (mesh->high[a] - mesh->low[a]) * metric->gain[a];
    finish.gain[a] = metric->gain[a];
    finish.dimensions += extent > 0;
    finish.unit[a] = mesh->on_globe || extent == 0 ? 1 : fmin(1, extent / 4);
  }
  finish.dimensions = (int32_t)pc_min(finish.dimensions, mesh->dimensions);
  return finish;
}

paraconv_status pc_mesh_fields(pc_mesh_run *run, const paraconv_plan *plan,
                               const pc_array fields[PC_MOST_FIELDS], paraconv_report *found) {
  const pc_mesh_request *request = &plan->mesh;
  const wanted made = {fields[request->mean], fields[request->covariance],
                       fields[request->gradient], fields[request->total], fields[request->size]};
  const pc_finish_arguments common = common_part(run, plan, fields);
  const int64_t components = plan->options.components;
  found->input_range[0] = INFINITY, found->input_range[1] = -INFINITY;
  /* Components go together as long as they miss the same samples. */
  int64_t most = made.total.data ? 1 : PC_BATCH - 1;
  const int64_t end = request->crossed ? pc_cross_groups((int)components) : components;
  for (int64_t first = 0; first < end;) {
    pc_arena mark = run->team->scratch;
    group work = {.finish = common};
    pc_reading_of *of = &work.finish.of;
    of->first = (int32_t)first;
    of->crossed = request->crossed ? (int32_t)components : 0;
    of->east_north = request->east_north && first == 0;
    work.paired = request->width > 1 || of->east_north;
    of->components = request->width > 1 ? request->width
                     : of->east_north   ? 2
                                        : (int32_t)pc_min(most, components - first);
    run->progress = (double)first / (double)end;
    PC_TRY(weigh(run, &work, PC_THE_VALUES));
    if (work.met & PC_UNEVEN && !work.paired) {
      most = 1;
    } else {
      PC_TRY(finish_group(run, &work, &made, found));
      first += request->crossed ? 1 : of->components;
    }
    pc_arena_release(&run->team->scratch, mark);
  }
  return PARACONV_OK;
}
