/* Cutting a job into tiles that fit a memory budget, and laying out a lane's buffers. */
#include "engine/tile_plan.h"

#include "base/pages.h"
#include "base/sums.h"
#include "base/view.h"
#include "engine/gather.h"
#include "program/moments.h"

/* Smaller tiles than this would spend all their time on overhead. */
static const int64_t LEAST_TILE[3] = {16, 4, 4};

/* Within these, a GPU kernel can count along an axis, and its blocks, in 32 bits. */
static const int64_t MOST_TILE_LENGTH = INT64_C(1) << 30, MOST_TILE_VALUES = INT64_C(1) << 33,
                     MOST_PLANE_VALUES = INT32_MAX / 2;

/* Fewer lanes with larger tiles are better than this much more work on halos. */
static const double MOST_EXTRA_WORK = 1.5;

typedef struct planner {
  const pc_job *job;
  const pc_program *program;
  const pc_backend_table *table;
  bool buffered[PC_MOST_FIELDS];
  int8_t written[PC_MOST_FIELDS], last_read[PC_MOST_FIELDS]; /* steps, between which it is held */
  int64_t halo[3];                                           /* that a cut across each axis adds */
  int64_t most_components;                                   /* of any buffer */
  pc_tile_shape tile_shape;
} planner;

int64_t pc_planes_between(const pc_program *program, const pc_step *step) {
  const int64_t components = program->fields[step->reads[0].field].components;
  if (step->kind != PC_MOMENTS_STEP)
    return step->method.masks ? 2 * components : components;
  return components / step->width * (pc_part_weight(step->width) + (step->reads[1].field != 0));
}

/* Sizes saturate rather than overflow: no budget comes near this. */
static int64_t bytes_of(const paraconv_box *box, int64_t components, paraconv_type type) {
  double bytes = (double)(components * paraconv_type_size(type));
  for (int axis = 0; axis < 3; axis++)
    bytes *= (double)pc_box_size(box, axis);
  return (int64_t)fmin(bytes, 0x1p52);
}

static int64_t place(int64_t *end, int64_t bytes) {
  const int64_t offset = *end;
  *end += pc_round_up(bytes, PC_BUFFER_ALIGNMENT);
  return offset;
}

/* A transform wraps by itself, so one period will do for any reach, if it holds each kernel.
 * Only iterations take that: a single convolution keeps the bits of earlier releases. */
static int64_t fft_length(const planner *state, int axis, int64_t reach) {
  const pc_edge *edge = &state->job->plan->lattice.edge[axis];
  const int factor = state->table->fft_factor;
  const bool wraps = state->job->plan->program.loop.rounds && edge->rule == PARACONV_PERIODIC &&
                     edge->size > state->halo[axis] &&
                     pc_fft_length(edge->size, factor, axis == 0) == edge->size;
  return pc_fft_length(wraps ? pc_min(reach, edge->size) : reach, factor, axis == 0);
}

/* Adds the needs of a stencil's step to the scratch that all share, and returns its work. */
static double lay_out_step(const planner *state, const pc_regions *regions, const pc_step *step,
                           int64_t between[2], pc_tile_plan *tiles) {
  const paraconv_box *box = &regions->step[step - state->program->steps];
  paraconv_box read = regions->read[step - state->program->steps];
  const paraconv_type type = step->weights->type;
  if (step->method.algorithm == PC_FFT) {
    read = pc_stencil_reach(&step->weights->stencil, box);
    for (int axis = 0; axis < 3; axis++)
      tiles->fft_size[axis] =
          pc_max(tiles->fft_size[axis], fft_length(state, axis, pc_box_size(&read, axis)));
  } else {
    for (int pass = 0; pass + 1 < step->method.passes; pass++) {
      const paraconv_box written = pc_pass_box(&step->method, pass, &read, box);
      between[pass] =
          pc_max(between[pass], bytes_of(&written, pc_planes_between(state->program, step), type));
    }
  }
  if (step->weights->stencil.thinning.step) {
    paraconv_box thin = pc_thin_box(&step->weights->stencil.thinning, *box), held = read;
    const int axis = step->weights->stencil.thinning.axis;
    held.end[axis] = held.begin[axis] + pc_box_size(&thin, axis) + 1; /* at any place */
    for (int i = 0; i < 2; i++)
      between[i] =
          pc_max(between[i], bytes_of(&held, pc_planes_between(state->program, step), type));
  }
  double work = 1;
  for (int axis = 0; axis < 3; axis++)
    work *= (double)pc_box_size(&read, axis) / (double)tiles->size[axis];
  return work;
}

static void lay_out_fft(const planner *state, const pc_weights *weights, int64_t between[2],
                        pc_tile_plan *tiles) {
  const int64_t *size = tiles->fft_size;
  const paraconv_box reals = {{0}, {pc_fft_pitch(size), size[1], size[2]}};
  const int64_t bytes = bytes_of(&reals, 1, weights->type);
  int64_t *spectrum = &tiles->spectra[weights - state->job->plan->constants.weights];
  if (!*spectrum)
    *spectrum = place(&tiles->first_lane, bytes);
  for (int i = 0; i < 2; i++)
    between[i] = pc_max(between[i], bytes);
}

/* Each field takes the first gap among those that are held at the same time. */
static void lay_out_fields(const planner *state, const pc_regions *regions,
                           pc_lane_layout *layout) {
  const int64_t start = layout->bytes;
  int64_t ends[PC_MOST_FIELDS];
  for (pc_id id = 1; id < state->program->field_count; id++) {
    if (!state->buffered[id])
      continue;
    const pc_field *field = &state->program->fields[id];
    const int64_t bytes = bytes_of(&regions->field[id], field->components, field->type);
    int64_t offset = start;
    for (pc_id other = 1; other < id; other++)
      if (state->buffered[other] && state->written[other] <= state->last_read[id] &&
          state->written[id] <= state->last_read[other] && layout->fields[other] < offset + bytes &&
          offset < ends[other])
        offset = ends[other], other = 0;
    layout->fields[id] = place(&offset, bytes);
    layout->bytes = pc_max(layout->bytes, ends[id] = offset);
  }
}

static pc_tile_plan lay_out(const planner *state, const int64_t size[3], int lanes) {
  const pc_job *job = state->job;
  const pc_program *program = state->program;
  pc_tile_plan tiles = {.tiles = 1, .work = 1};
  paraconv_box box = {0};
  for (int axis = 0; axis < 3; axis++) {
    box.end[axis] = tiles.size[axis] = size[axis];
    tiles.tiles *= pc_ceil_div(pc_box_size(&job->box, axis), size[axis]);
  }
  pc_regions regions;
  pc_find_regions(program, &job->plan->lattice, &box, PC_LARGEST, &regions);
  place(&tiles.first_lane, job->plan->constants.size);
  pc_lane_layout *layout = &tiles.layout;
  layout->found = place(&layout->bytes, sizeof(pc_findings));
  lay_out_fields(state, &regions, layout);
  int64_t between[2] = {0};
  PC_EACH_STEP(program) {
    if (step->weights)
      tiles.work = fmax(tiles.work, lay_out_step(state, &regions, step, between, &tiles));
    if (step->cutoff) {
      const paraconv_box lines = {{0}, {pc_pencils_for(job, step).values, 1, 1}};
      between[0] = between[1] =
          pc_max(between[0], bytes_of(&lines, 1, program->fields[step->writes[0]].type));
    }
  }
  PC_EACH_STEP(program) {
    if (step->method.algorithm == PC_FFT)
      lay_out_fft(state, step->weights, between, &tiles);
  }
  for (int i = 0; i < 2; i++)
    layout->between[i] = place(&layout->bytes, between[i]);
  tiles.ranges = place(&tiles.first_lane, job->range_count * (int64_t)sizeof(pc_range_keys));
  tiles.bins =
      place(&tiles.first_lane, job->tally_count * PC_TALLY_BINS * (int64_t)sizeof(int64_t));
  tiles.lanes = (int)pc_min(lanes, tiles.tiles);
  tiles.bytes = tiles.first_lane + tiles.lanes * pc_min(layout->bytes, INT64_C(1) << 52);
  return tiles;
}

static bool addressable(const planner *state, const int64_t size[3]) {
  const paraconv_plan *plan = state->job->plan;
  const double plane = (double)(size[0] + state->halo[0] + 2) *
                       (double)(size[1] + state->halo[1] + 2) * (double)plan->options.components;
  const double values = (double)(size[0] * size[1] * size[2]) * (double)state->most_components;
  return pc_max(size[0], pc_max(size[1], size[2])) <= MOST_TILE_LENGTH &&
         values <= (double)MOST_TILE_VALUES &&
         (plan->lattice.dimensions < 3 || plane <= (double)MOST_PLANE_VALUES ||
          (size[0] <= LEAST_TILE[0] && size[1] <= LEAST_TILE[1]));
}

/* The next shorter length that cuts `whole` about evenly, in the back end's multiples if it can. */
static int64_t shorter(int64_t whole, int64_t length, int64_t multiple, int64_t least) {
  if (length <= multiple)
    multiple = 1;
  for (int64_t count = pc_ceil_div(whole, length);; count += 1 + count / 8) {
    const int64_t next = pc_round_up(pc_ceil_div(whole, count), multiple);
    if (next < length)
      return pc_max(next, least);
  }
}

/* Shortens the axis where that costs least. Gives the new length over the cost, or 0 if none can.
 */
static double cut(const planner *state, int64_t size[3]) {
  double best = 0;
  int64_t best_length = 0;
  int best_axis = 0;
  for (int axis = 2; axis >= 0; axis--) {
    if (size[axis] <= LEAST_TILE[axis])
      continue;
    const int64_t length = shorter(pc_box_size(&state->job->box, axis), size[axis],
                                   state->tile_shape.multiple[axis], LEAST_TILE[axis]);
    const int64_t cost = state->halo[axis] + state->tile_shape.cut_cost[axis];
    const double worth = (double)length / (double)pc_max(cost, 1);
    if (worth > best)
      best = worth, best_length = length, best_axis = axis;
  }
  if (best > 0)
    size[best_axis] = best_length;
  return best;
}

/* What a back end holds by itself for such a tile shrinks with it, so the budget counts here too.
 */
static bool has_few_values(const planner *state, const int64_t size[3], int64_t budget) {
  const int64_t most = pc_min(state->tile_shape.values, budget / (int64_t)sizeof(float));
  return !state->tile_shape.values || size[0] * size[1] * size[2] * state->most_components <= most;
}

static bool fit(const planner *state, int lanes, int64_t budget, pc_tile_plan *tiles) {
  int64_t size[3];
  for (int axis = 0; axis < 3; axis++)
    size[axis] = pc_box_size(&state->job->box, axis);
  for (;;) {
    *tiles = lay_out(state, size, lanes);
    const bool fits = tiles->bytes <= budget && addressable(state, size);
    if (pc_cutoff_of(state->program)) /* which takes the job as one tile */
      return fits;
    if (fits && tiles->layout.bytes <= state->tile_shape.bytes &&
        has_few_values(state, size, budget / lanes))
      return true;
    const double worth = cut(state, size);
    if (worth == 0 || (fits && worth < state->tile_shape.length_per_halo))
      return fits;
  }
}

/* Inputs are gathered before the first step, and outputs leave after the last. */
static void find_lifetimes(planner *state) {
  const pc_program *program = state->program;
  PC_EACH_STEP(program) {
    const int8_t index = (int8_t)(step - program->steps);
    for (int i = 0; i < PC_MOST_WRITES; i++)
      state->written[step->writes[i]] = state->last_read[step->writes[i]] = index;
    for (int i = 0; i < PC_MOST_READS; i++)
      state->last_read[step->reads[i].field] = index;
  }
  PC_EACH_FIELD(program, PC_OUTPUT) { state->last_read[id] = PC_MOST_STEPS; }
}

static planner survey(const pc_job *job, const pc_program *program, const pc_backend *backend) {
  planner state = {.job = job, .program = program, .table = backend->table};
  pc_regions regions;
  pc_find_regions(program, &job->plan->lattice, &job->box, PC_FOLDED, &regions);
  find_lifetimes(&state);
  for (pc_id id = 1; id < program->field_count; id++) {
    const pc_field *field = &program->fields[id];
    if (pc_box_empty(&regions.field[id]) || field->tallied)
      continue;
    state.buffered[id] =
        field->role == PC_INPUT
            ? !pc_view_in_place(backend, &job->plan->lattice, &job->inputs[id], &regions.field[id])
        : field->role == PC_OUTPUT ? !pc_writes_in_place(job, id, backend)
                                   : true;
    state.most_components = pc_max(state.most_components, field->components);
  }
  PC_EACH_STEP(program) {
    for (int axis = 0; axis < 3 && step->weights; axis++)
      state.halo[axis] = pc_max(state.halo[axis], step->weights->stencil.taps[axis] - 1);
  }
  return state;
}

/* Whether nothing has to cross a bus, as the inputs on the host were kept and only sums go back. */
static bool is_resident(const pc_job *job) {
  bool resident = true;
  for (pc_id id = 0; id < PC_MOST_FIELDS && job->any_on_host; id++) {
    resident &= !job->outputs[id].data || job->outputs[id].memory != PARACONV_MEMORY_HOST;
    for (int64_t i = 0; i < job->inputs[id].count && resident; i++) {
      const pc_source *source = &job->inputs[id].sources[i];
      resident =
          source->view.memory != PARACONV_MEMORY_HOST || (source->kept.data && !source->filling);
    }
  }
  return resident;
}

bool pc_plan_tiles(const pc_job *job, const pc_program *program, const pc_backend *backend,
                   int64_t budget, pc_tile_plan *tiles) {
  planner state = survey(job, program, backend);
  const pc_sizes whole = pc_box_sizes(&job->box);
  state.tile_shape =
      backend->table->tile_shape(backend, is_resident(job), lay_out(&state, whole.along, 1).bytes);

  if (!fit(&state, 1, budget, tiles))
    return false;
  const double least_work = tiles->work;
  for (int lanes = state.tile_shape.lanes; lanes > 1; lanes = lanes * 2 / 3) {
    pc_tile_plan shared;
    if (fit(&state, lanes, budget, &shared) && shared.work <= MOST_EXTRA_WORK * least_work) {
      *tiles = shared;
      break;
    }
  }
  return true;
}
