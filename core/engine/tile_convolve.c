/* A tile's convolution as calls on the back end: separable terms in passes, dense, or FFT. */
#include "base/status.h"
#include "base/view.h"
#include "engine/tile.h"

static pc_taps taps_at(const pc_run *run, int64_t offset, int32_t count) {
  const paraconv_plan *plan = run->job->plan;
  const int64_t bytes = offset * paraconv_type_size(plan->work_type);
  return (pc_taps){run->memory + bytes, (const char *)plan->weights + bytes, count, false};
}

/* A convolution from `in` to `out` that leaves every axis alone so far. */
static pc_convolution between(const pc_tile *tile, const paraconv_view *in, double wall,
                              const paraconv_view *out) {
  const paraconv_plan *plan = tile->run->job->plan;
  pc_convolution convolution = {.in = pc_sampler_of(plan, in, out->box.begin, wall),
                                .out = pc_view_array(out),
                                .components = (int32_t)in->components,
                                .dimensions = plan->dimensions};
  for (int axis = 0; axis < 3; axis++) {
    convolution.size[axis] = pc_box_size(&out->box, axis);
    convolution.taps[axis].count = 1;
  }
  return convolution;
}

static void filter_along(const pc_tile *tile, int axis, const pc_line *line,
                         pc_convolution *convolution) {
  const pc_stencil *stencil = &tile->run->job->plan->stencil;
  const int64_t row = line->varying ? convolution->in.map[axis].start + 1 : 0;
  convolution->taps[axis] =
      taps_at(tile->run, line->offset + row * (PC_SPAN + stencil->taps[axis]), stencil->taps[axis]);
  convolution->taps[axis].varying = line->varying;
  convolution->in.map[axis].start -= stencil->below[axis];
}

typedef struct term {
  const pc_line *lines;
  const pc_pass *passes;
  int count;
  bool accumulate;
} term;

/* Each pass pads its own axes only. That equals padding once, as the passes before it have scaled
 * the boundary value by their taps' sum like any other constant. */
static paraconv_status run_term(pc_tile *tile, const term *sum, paraconv_view in, double wall,
                                const paraconv_view *out, paraconv_error *error) {
  const pc_run *run = tile->run;
  const paraconv_box held = pc_held_box(&run->method, &tile->print);
  for (int pass = 0; pass < sum->count; pass++) {
    const unsigned later = pc_later_axes(sum->passes, sum->count, pass);
    const paraconv_box box = pc_pass_box(&held, &tile->print.sums, later);
    const paraconv_view to =
        later ? pc_tile_planes(tile, run->tiles.layout.between[pass], &box, in.components) : *out;
    pc_convolution convolution = between(tile, &in, wall, &to);
    convolution.algorithm = sum->passes[pass].algorithm;
    convolution.accumulate = sum->accumulate && !later;
    convolution.mask = run->method.masks_itself ? &run->job->plan->channels : NULL;
    for (int axis = 0; axis < 3; axis++)
      if (sum->passes[pass].axes >> axis & 1) {
        filter_along(tile, axis, &sum->lines[axis], &convolution);
        wall *= sum->lines[axis].sum;
      }
    PC_TRY(tile->lane.backend->table->convolve(&tile->lane, &convolution, error));
    in = to;
  }
  return PARACONV_OK;
}

static void make_dense(const pc_tile *tile, pc_algorithm algorithm, pc_convolution *convolution) {
  const pc_run *run = tile->run;
  const paraconv_plan *plan = run->job->plan;
  convolution->algorithm = algorithm;
  convolution->dense = true;
  convolution->row_pitch = plan->stencil.row_pitch;
  convolution->warps_per_block = plan->options.warps_per_block;
  convolution->weights_storage = plan->options.weights_storage;
  convolution->input_storage = plan->options.input_storage;
  convolution->spectrum = run->memory + run->tiles.spectrum;
  for (int i = 0; i < 2; i++)
    convolution->fft_buffers[i] = tile->memory + run->tiles.layout.between[i];
  for (int axis = 0; axis < 3; axis++) {
    filter_along(tile, axis, &(const pc_line){0}, convolution);
    convolution->fft_size[axis] = run->tiles.fft_size[axis];
  }
}

static paraconv_status run_dense(pc_tile *tile, pc_algorithm algorithm, const paraconv_view *in,
                                 double wall, const paraconv_view *out, paraconv_error *error) {
  pc_convolution convolution = between(tile, in, wall, out);
  make_dense(tile, algorithm, &convolution);
  return tile->lane.backend->table->convolve(&tile->lane, &convolution, error);
}

paraconv_status pc_tile_prepare_fft(pc_tile *tile, paraconv_error *error) {
  pc_convolution convolution = {.out.type = tile->run->job->plan->work_type};
  make_dense(tile, PC_FFT, &convolution);
  return tile->lane.backend->table->prepare_fft(&tile->lane, &convolution, error);
}

/* Adds a convolution with zeros, which is NaN just where the kernel's box holds one. */
static paraconv_status spread_nan(pc_tile *tile, const paraconv_view *in, const paraconv_view *out,
                                  paraconv_error *error) {
  const paraconv_plan *plan = tile->run->job->plan;
  const pc_line zeros = {.offset = plan->zero_taps}, lines[3] = {zeros, zeros, zeros};
  pc_pass passes[3];
  for (int axis = 0; axis < 3; axis++)
    passes[axis] = pc_pass_along(plan, axis, tile->lane.backend->gpu >= 0);
  return run_term(tile, &(const term){lines, passes, 3, true}, *in, 0, out, error);
}

/* A transform would carry one NaN or infinity to the whole tile. So it takes NaN as 0 and they are
 * put back afterwards, and a tile with infinities, whose signs matter, is summed directly. */
static paraconv_status run_fft(pc_tile *tile, const paraconv_view *in, double wall,
                               const paraconv_view *out, paraconv_error *error) {
  const pc_run *run = tile->run;
  const pc_backend_table *table = tile->lane.backend->table;
  int32_t flags = 0;
  if (run->method.loads) { /* its NaN for blanked samples are not the input's */
    PC_TRY(table->take_flags(&tile->lane, &flags, error));
    tile->flags |= flags;
  }
  PC_TRY(pc_tile_scan(tile, in, run->method.loads, error));
  PC_TRY(table->take_flags(&tile->lane, &flags, error));
  tile->flags |= run->method.loads ? 0 : flags;
  if (flags & PC_FOUND_HUGE || fabs(wall) > PC_HUGE_FLOAT)
    return run_dense(tile, run->method.direct, in, wall, out, error);
  for (int64_t c = 0; c < in->components; c++) {
    const paraconv_view from = pc_view_components(in, c, 1), to = pc_view_components(out, c, 1);
    PC_TRY(run_dense(tile, PC_FFT, &from, wall, &to, error));
    if (flags & PC_FOUND_NAN)
      PC_TRY(spread_nan(tile, &from, &to, error));
  }
  return PARACONV_OK;
}

static paraconv_status rescale_edges(pc_tile *tile, int axis, const paraconv_view *out,
                                     paraconv_error *error) {
  const paraconv_plan *plan = tile->run->job->plan;
  const int64_t size = plan->edge[axis].size, count = pc_min(size, plan->stencil.taps[axis] - 1);
  const int64_t low = pc_min(plan->stencil.below[axis], count), inner = size - count;
  for (int high = 0; high < 2; high++) {
    paraconv_box edge = out->box;
    edge.begin[axis] = pc_max(edge.begin[axis], high ? low + inner : 0);
    edge.end[axis] = pc_min(edge.end[axis], high ? size : low);
    if (pc_box_empty(&edge))
      continue;
    const paraconv_view part = pc_view_crop(out, &edge);
    const int64_t first = plan->edge_factors[axis] + edge.begin[axis] - high * inner;
    PC_TRY(tile->lane.backend->table->scale(&tile->lane, &part, axis,
                                            taps_at(tile->run, first, 0).weights, error));
  }
  return PARACONV_OK;
}

paraconv_status pc_tile_convolve(pc_tile *tile, const paraconv_view *in, double wall,
                                 const paraconv_view *out, paraconv_error *error) {
  const pc_method *method = &tile->run->method;
  const pc_stencil *stencil = &tile->run->job->plan->stencil;
  if (method->algorithm == PC_FFT)
    return run_fft(tile, in, wall, out, error);
  if (stencil->terms == 0)
    return run_dense(tile, method->algorithm, in, wall, out, error);
  for (int t = 0; t < stencil->terms; t++)
    PC_TRY(run_term(tile, &(const term){stencil->line[t], method->pass, method->passes, t > 0}, *in,
                    wall, out, error));
  for (int axis = 0; axis < 3; axis++)
    if (tile->run->job->plan->rescales[axis])
      PC_TRY(rescale_edges(tile, axis, out, error));
  return PARACONV_OK;
}
