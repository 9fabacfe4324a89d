/* A tile's dense filter through an FFT. */
#include "base/view.h"
#include "engine/tile_filter.h"
#include "program/builder.h"
#include "program/ratio.h"

#include <float.h>
#include <string.h>

/* The magnitudes that a transform takes, in float and in double. Its sums grow by up to its length,
 * 2^31, and the weights multiply them. Its scaled spectrum must not underflow. */
static const double MAGNITUDES[2][2] = {{1e-30, 1e20}, {1e-280, 1e200}};

/* No output of a transform errs by more than this many epsilons of the largest input times the sum
 * of the weights. The most that was measured is 6 for cuFFT and 4 for ducc0. */
enum { NOISE = 8 };

static void add_buffers(const pc_tile *tile, const pc_step *step, pc_convolution *convolution) {
  const pc_run *run = tile->run;
  convolution->spectrum =
      run->memory + run->tiles.spectra[step->weights - run->job->plan->constants.weights];
  for (int i = 0; i < 2; i++)
    convolution->fft_buffers[i] = tile->memory + run->tiles.layout.between[i];
  memcpy(convolution->fft_size, run->tiles.fft_size, sizeof convolution->fft_size);
}

paraconv_status pc_tile_prepare_fft(pc_tile *tile, const pc_step *step, paraconv_error *error) {
  const pc_weights *weights = step->weights;
  pc_convolution convolution = {.type = weights->type, .row_pitch = weights->stencil.row_pitch};
  for (int axis = 0; axis < 3; axis++)
    convolution.taps[axis] = pc_tile_taps(tile, weights, 0, weights->stencil.taps[axis]);
  add_buffers(tile, step, &convolution);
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

typedef struct contents {
  double range[2];
  bool has_nan, transforms;
} contents;

static paraconv_status look_at(const filtering *work, int operand, const pc_marks *marks,
                               contents *held, paraconv_error *error) {
  pc_tile *tile = work->tile;
  pc_findings found;
  PC_TRY(pc_tile_take_findings(tile, error));
  PC_TRY(pc_tile_scan(tile, work->step->reads[operand].field, marks,
                      PC_FOUND_NAN | PC_FOUND_INFINITY, error));
  PC_TRY(tile->lane.backend->table->take_findings(&tile->lane, &found, error));
  pc_range_found(&found, held->range);
  add_walls(work, held->range);
  const double largest = fmax(-held->range[0], held->range[1]);
  const double *limits = MAGNITUDES[work->step->weights->type == PARACONV_FLOAT64];
  held->has_nan = found.flags & PC_FOUND_NAN;
  held->transforms = !(found.flags & PC_FOUND_INFINITY) && largest <= limits[1] &&
                     (largest <= 0 || largest >= limits[0]);
  return PARACONV_OK;
}

static filtering components_of(filtering work, int64_t first, int64_t count) {
  work.in = pc_view_components(&work.in, first, count);
  work.out = pc_view_components(&work.out, first, count);
  return work;
}

/* The transform's noise must not take a mean out of the data's range, as below zero. */
static paraconv_status transform(const filtering *work, const contents *held,
                                 paraconv_error *error) {
  pc_tile *tile = work->tile;
  const pc_stencil *stencil = &work->step->weights->stencil;
  const bool bounded = !stencil->has_negative && held->range[0] <= held->range[1];
  for (int64_t c = 0; c < work->in.components; c++) {
    const filtering one = components_of(*work, c, 1);
    pc_convolution convolution = pc_dense_call(&one, PC_FFT);
    add_buffers(tile, work->step, &convolution);
    convolution.bounds[0] = bounded ? held->range[0] * stencil->sum : -INFINITY;
    convolution.bounds[1] = bounded ? held->range[1] * stencil->sum : INFINITY;
    PC_TRY(tile->lane.backend->table->convolve(&tile->lane, &convolution, error));
    if (held->has_nan)
      PC_TRY(spread_nan(one, error));
  }
  return PARACONV_OK;
}

/* `range` is that of the shares but 0. A total is 0, or at least the least of them times the
 * faintest weight, and the two can be told apart if that stands well clear of the noise. */
static pc_doubt doubt_of(const filtering *totals, const double range[2]) {
  const pc_run *run = totals->tile->run;
  const paraconv_plan_options *options = &run->job->plan->options;
  const pc_weights *weights = totals->step->weights;
  const bool in_float =
      pc_fits_float(options->input_type) && pc_result_type(options) != PARACONV_FLOAT64;
  const double bound = in_float ? 1e-5 : 1e-13, least = range[0] * weights->stencil.faintest;
  const double noise = NOISE * (weights->type == PARACONV_FLOAT32 ? FLT_EPSILON : DBL_EPSILON) *
                       range[1] * weights->stencil.sum;
  pc_doubt doubt = {least > 4 * noise ? least / 2 : -INFINITY, 2 * noise / bound, {0}};
  if (pc_replaces_dropped(run->program, totals->step)) {
    const paraconv_view own = pc_view_crop(&totals->in, &totals->out.box);
    doubt.own = pc_view_array(&own);
  }
  return doubt;
}

static paraconv_status run_ratio(const filtering *sums, const contents *products,
                                 paraconv_error *error) {
  pc_tile *tile = sums->tile;
  const pc_step *step = sums->step;
  const filtering totals = {tile,
                            step,
                            tile->fields[step->reads[PC_RATIO_SHARES].field],
                            tile->fields[step->writes[PC_RATIO_TOTALS]],
                            0,
                            sums->read};
  contents shares = {0};
  if (products->transforms)
    PC_TRY(look_at(&totals, PC_RATIO_SHARES, &(const pc_marks){0, 0, -INFINITY, INFINITY}, &shares,
                   error));
  if (!shares.transforms || shares.range[0] < 0) {
    PC_TRY(pc_run_dense(sums, step->method.direct, error));
    return pc_run_dense(&totals, step->method.direct, error);
  }
  const double range[2] = {shares.range[0], shares.range[1]};
  shares.range[0] = 0;
  PC_TRY(transform(sums, products, error));
  PC_TRY(transform(&totals, &shares, error));
  const int64_t sharers = sums->in.components / totals.in.components;
  for (int64_t c = 0; c < totals.in.components; c++) {
    const filtering some = components_of(*sums, c * sharers, sharers),
                    one = components_of(totals, c, 1);
    pc_mending call = {pc_dense_call(&some, step->method.direct),
                       pc_dense_call(&one, step->method.direct), doubt_of(&one, range)};
    add_buffers(tile, step, &call.totals);
    PC_TRY(tile->lane.backend->table->mend(&tile->lane, &call, error));
  }
  return PARACONV_OK;
}

/* A transform would carry one NaN or infinity to the whole tile. So it takes NaN as 0 and they are
 * put back afterwards, and a tile with infinities, whose signs matter, is summed directly. */
paraconv_status pc_run_fft(filtering work, paraconv_error *error) {
  contents held;
  PC_TRY(look_at(&work, 0, &(const pc_marks)PC_NO_MARKS, &held, error));
  if (work.step->reads[PC_RATIO_SHARES].field)
    return run_ratio(&work, &held, error);
  return held.transforms ? transform(&work, &held, error)
                         : pc_run_dense(&work, work.step->method.direct, error);
}
