/* A tile's dense filter through an FFT. */
#include "base/view.h"
#include "engine/tile_filter.h"

#include <string.h>

/* An FFT's sums grow by up to its length, 2^31, and the weights multiply them. */
static const double HUGE_FLOAT = 1e20, HUGE_DOUBLE = 1e200;

static void add_buffers(const pc_tile *tile, pc_convolution *convolution) {
  const pc_run *run = tile->run;
  convolution->spectrum = run->memory + run->tiles.spectrum;
  for (int i = 0; i < 2; i++)
    convolution->fft_buffers[i] = tile->memory + run->tiles.layout.between[i];
  memcpy(convolution->fft_size, run->tiles.fft_size, sizeof convolution->fft_size);
}

paraconv_status pc_tile_prepare_fft(pc_tile *tile, const pc_step *step, paraconv_error *error) {
  const pc_weights *weights = step->weights;
  pc_convolution convolution = {.type = weights->type, .row_pitch = weights->stencil.row_pitch};
  for (int axis = 0; axis < 3; axis++)
    convolution.taps[axis] = pc_tile_taps(tile, weights, 0, weights->stencil.taps[axis]);
  add_buffers(tile, &convolution);
  return tile->lane.backend->table->prepare_fft(&tile->lane, &convolution, error);
}

/* Adds a convolution with zeros, which is NaN just where the kernel's box holds one. */
static paraconv_status spread_nan(filtering work, paraconv_error *error) {
  const pc_line zeros = {.offset = work.step->weights->zero_taps}, lines[3] = {zeros, zeros, zeros};
  work.wall = 0;
  return pc_run_term(work, lines, true, error);
}

/* Widens the range of a field by the padding that is not written out. */
static void add_walls(const filtering *work, double range[2]) {
  const pc_tile *tile = work->tile;
  const double least = range[0], most = range[1];
  for (int axis = 0; axis < 3; axis++) {
    const paraconv_boundary rule = tile->run->job->plan->lattice.edge[axis].rule;
    const bool odd = rule == PARACONV_ANTISYMMETRIC;
    if (tile->regions.padded[work->step->reads[0].field] >> axis & 1 ||
        !(odd || rule == PARACONV_CONSTANT))
      continue;
    range[0] = fmin(range[0], odd ? 2 * work->wall - most : work->wall);
    range[1] = fmax(range[1], odd ? 2 * work->wall - least : work->wall);
  }
}

/* A transform would carry one NaN or infinity to the whole tile. So it takes NaN as 0 and they are
 * put back afterwards, and a tile with infinities, whose signs matter, is summed directly. Its
 * noise must not take a mean out of the data's range, as below zero. */
paraconv_status pc_run_fft(filtering work, paraconv_error *error) {
  pc_tile *tile = work.tile;
  const pc_weights *weights = work.step->weights;
  pc_findings found;
  PC_TRY(pc_tile_take_findings(tile, error));
  PC_TRY(pc_tile_scan(tile, work.step->reads[0].field, &(const pc_marks)PC_NO_MARKS,
                      PC_FOUND_NAN | PC_FOUND_INFINITY, error));
  PC_TRY(tile->lane.backend->table->take_findings(&tile->lane, &found, error));
  double range[2];
  pc_range_found(&found, range);
  add_walls(&work, range);
  if (found.flags & PC_FOUND_INFINITY ||
      fmax(-range[0], range[1]) > (weights->type == PARACONV_FLOAT32 ? HUGE_FLOAT : HUGE_DOUBLE))
    return pc_run_dense(&work, work.step->method.direct, error);
  const bool bounded = !weights->stencil.has_negative && range[0] <= range[1];
  for (int64_t c = 0; c < work.in.components; c++) {
    filtering one = work;
    one.in = pc_view_components(&work.in, c, 1);
    one.out = pc_view_components(&work.out, c, 1);
    pc_convolution convolution = pc_dense_call(&one, PC_FFT);
    add_buffers(tile, &convolution);
    convolution.bounds[0] = bounded ? range[0] * weights->stencil.sum : -INFINITY;
    convolution.bounds[1] = bounded ? range[1] * weights->stencil.sum : INFINITY;
    PC_TRY(tile->lane.backend->table->convolve(&tile->lane, &convolution, error));
    if (found.flags & PC_FOUND_NAN)
      PC_TRY(spread_nan(one, error));
  }
  return PARACONV_OK;
}
