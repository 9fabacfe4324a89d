/* Cutting a job into tiles that fit a memory budget, and laying out a lane's buffers. */
#include "engine/tile_plan.h"

#include "base/view.h"
#include "engine/gather.h"

enum { BUFFER_ALIGNMENT = 512 }; /* what textures ask for */

/* Smaller tiles than this would spend all their time on overhead. */
static const int64_t LEAST_TILE[3] = {16, 4, 4};

/* Within these, a GPU kernel can count along an axis, and its blocks, in 32 bits. */
static const int64_t MOST_TILE_LENGTH = INT64_C(1) << 30, MOST_TILE_VALUES = INT64_C(1) << 33;

/* Tiles are cut to the preferred size only while they stay this many times as long as a cut costs.
 */
enum { LENGTH_PER_HALO = 4 };

/* Fewer lanes with larger tiles are better than this much more work on halos. */
static const double MOST_EXTRA_WORK = 1.5;

typedef struct planner {
  const pc_job *job;
  const pc_method *method;
  paraconv_memory memory;
  bool gathers[PC_FIELDS];
  pc_tile_shape tile_shape;
} planner;

paraconv_box pc_held_box(const pc_method *method, const pc_footprint *print) {
  unsigned padded = 0;
  for (int axis = 0; axis < 3; axis++)
    padded |= (unsigned)method->pads[axis] << axis;
  return pc_pass_box(&print->padded, &print->window, padded);
}

paraconv_box pc_pass_box(const paraconv_box *held, const paraconv_box *sums, unsigned later) {
  paraconv_box box;
  for (int axis = 0; axis < 3; axis++) {
    box.begin[axis] = (later >> axis & 1 ? held : sums)->begin[axis];
    box.end[axis] = (later >> axis & 1 ? held : sums)->end[axis];
  }
  return box;
}

unsigned pc_later_axes(const pc_pass *passes, int count, int pass) {
  unsigned later = 0;
  while (++pass < count)
    later |= passes[pass].axes;
  return later;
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
  *end += pc_round_up(bytes, BUFFER_ALIGNMENT);
  return offset;
}

static void lay_out_convolution(const planner *state, const pc_footprint *print,
                                pc_tile_plan *tiles) {
  const paraconv_plan *plan = state->job->plan;
  const pc_method *method = state->method;
  const int32_t channels = pc_convolved_channels(plan, method);
  const paraconv_box held = pc_held_box(method, print);
  pc_lane_layout *layout = &tiles->layout;
  if (method->loads)
    layout->channels = place(&layout->bytes, bytes_of(&held, channels, plan->work_type));
  for (int pass = 0; pass + 1 < method->passes; pass++) {
    const paraconv_box box =
        pc_pass_box(&held, &print->sums, pc_later_axes(method->pass, method->passes, pass));
    layout->between[pass] = place(&layout->bytes, bytes_of(&box, channels, plan->work_type));
  }
  if (method->algorithm == PC_FFT) {
    for (int axis = 0; axis < 3; axis++)
      tiles->fft_size[axis] = pc_fft_length(pc_box_size(&print->padded, axis),
                                            state->memory == PARACONV_MEMORY_DEVICE, axis == 0);
    const paraconv_box box = {
        {0}, {pc_fft_pitch(tiles->fft_size), tiles->fft_size[1], tiles->fft_size[2]}};
    const int64_t bytes = bytes_of(&box, 1, plan->work_type);
    tiles->spectrum = place(&tiles->first_lane, bytes);
    layout->between[0] = place(&layout->bytes, bytes);
    layout->between[1] = place(&layout->bytes, bytes);
  }
  if (pc_job_stores(state->job, method))
    layout->sums = place(&layout->bytes, bytes_of(&print->sums, channels, plan->work_type));
}

static pc_tile_plan lay_out(const planner *state, const int64_t size[3], int lanes) {
  const pc_job *job = state->job;
  const pc_footprint print = pc_largest_footprint(job->plan, size);
  pc_tile_plan tiles = {.tiles = 1};
  for (int axis = 0; axis < 3; axis++) {
    tiles.size[axis] = size[axis];
    tiles.tiles *= pc_ceil_div(pc_box_size(&job->box, axis), size[axis]);
  }
  place(&tiles.first_lane, job->plan->weight_bytes);
  pc_lane_layout *layout = &tiles.layout;
  layout->flags = place(&layout->bytes, sizeof(int32_t));
  for (int i = 0; i < PC_FIELDS; i++)
    if (state->gathers[i])
      layout->fields[i] = place(
          &layout->bytes, bytes_of(&print.window, job->fields[i].components, job->fields[i].type));
  lay_out_convolution(state, &print, &tiles);
  for (int i = 0; i < PC_OUTPUTS; i++) {
    const paraconv_view *output = &job->outputs[i];
    if (output->data && output->memory != state->memory)
      layout->outputs[i] =
          place(&layout->bytes, bytes_of(&print.box, output->components, output->type));
  }
  const paraconv_box read =
      state->method->algorithm == PC_FFT ? print.padded : pc_held_box(state->method, &print);
  tiles.work = 1;
  for (int axis = 0; axis < 3; axis++)
    tiles.work *= (double)pc_box_size(&read, axis) / (double)size[axis];
  tiles.lanes = (int)pc_min(lanes, tiles.tiles);
  tiles.bytes = tiles.first_lane + tiles.lanes * pc_min(layout->bytes, INT64_C(1) << 52);
  return tiles;
}

static bool addressable(const planner *state, const int64_t size[3]) {
  const paraconv_plan *plan = state->job->plan;
  const double plane = (double)(size[0] + plan->stencil.taps[0] + 1) *
                       (double)(size[1] + plan->stencil.taps[1] + 1) * plan->channels.components;
  const double values = (double)(size[0] * size[1] * size[2]) * plan->channels.count;
  return pc_max(size[0], pc_max(size[1], size[2])) <= MOST_TILE_LENGTH &&
         values <= (double)MOST_TILE_VALUES &&
         (plan->dimensions < 3 || plane <= PC_MOST_PLANE_VALUES / 2.0 ||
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
    const int64_t cost =
        state->job->plan->stencil.taps[axis] - 1 + state->tile_shape.cut_cost[axis];
    const double worth = (double)length / (double)pc_max(cost, 1);
    if (worth > best)
      best = worth, best_length = length, best_axis = axis;
  }
  if (best > 0)
    size[best_axis] = best_length;
  return best;
}

static bool fit(const planner *state, int lanes, int64_t budget, pc_tile_plan *tiles) {
  int64_t size[3];
  for (int axis = 0; axis < 3; axis++)
    size[axis] = pc_box_size(&state->job->box, axis);
  for (;;) {
    *tiles = lay_out(state, size, lanes);
    const bool fits = tiles->bytes <= budget && addressable(state, size);
    if (fits && tiles->layout.bytes <= state->tile_shape.bytes)
      return true;
    const double worth = cut(state, size);
    if (worth == 0 || (fits && worth < LENGTH_PER_HALO))
      return fits;
  }
}

bool pc_plan_tiles(const pc_job *job, const pc_method *method, const pc_backend *backend,
                   int64_t budget, pc_tile_plan *tiles) {
  planner state = {.job = job, .method = method, .memory = backend->memory};
  const pc_footprint print = pc_footprint_of(job->plan, &job->box);
  for (int i = 0; i < PC_FIELDS; i++)
    state.gathers[i] = job->fields[i].components > 0 &&
                       !pc_view_in_place(job->plan, &job->fields[i], &print.window, state.memory);
  const pc_sizes whole = pc_box_sizes(&job->box);
  state.tile_shape =
      backend->table->tile_shape(backend, !job->any_on_host, lay_out(&state, whole.along, 1).bytes);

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
