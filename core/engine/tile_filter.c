/* A tile's filter as calls on the back end: separable terms in passes, dense, or FFT. */
#include "base/view.h"
#include "engine/tile.h"

#include <string.h>

/* An FFT's sums grow by up to its length, 2^31, and the weights multiply them. */
static const double HUGE_FLOAT = 1e20, HUGE_DOUBLE = 1e200;

/* Some components of a step's field, with their boundary value, and where their sums go. */
typedef struct filtering {
  pc_tile *tile;
  const pc_step *step;
  paraconv_view in, out;
  double wall;
  double bounds[2]; /* for an FFT */
} filtering;

/* A convolution that leaves every axis alone so far. */
static pc_convolution between(const filtering *work, const paraconv_view *out) {
  const pc_tile *tile = work->tile;
  const paraconv_view *in = &work->in;
  pc_convolution convolution = {.in = pc_tile_sampler(tile, in, out->box.begin, work->wall),
                                .type = work->step->weights->type,
                                .out = pc_view_array(out),
                                .components = (int32_t)work->out.components,
                                .gain = 1,
                                .dimensions = tile->run->job->plan->lattice.dimensions};
  for (int axis = 0; axis < 3; axis++) {
    convolution.size[axis] = pc_box_size(&out->box, axis);
    convolution.taps[axis].count = 1;
  }
  if ((work->step->writes[1] || work->step->method.masks) && out->data == work->out.data) {
    const paraconv_view own = pc_view_crop(&tile->fields[work->step->reads[0].field], &out->box);
    convolution.residual = pc_view_array(&tile->fields[work->step->writes[1]]);
    convolution.own = pc_view_array(&own);
  }
  return convolution;
}

/* Each pass pads its own axes only. That equals padding once, as the passes before it have scaled
 * the boundary value by their taps' sum like any other constant. */
static paraconv_status run_term(filtering work, const pc_line lines[3], bool accumulate,
                                paraconv_error *error) {
  pc_tile *tile = work.tile;
  const pc_run *run = tile->run;
  const pc_weights *weights = work.step->weights;
  const pc_method *method = &work.step->method;
  const paraconv_box *read = &tile->regions.read[work.step - run->program->steps];
  double valid_wall = 1;
  for (int pass = 0; pass < method->passes; pass++) {
    const bool last = pass + 1 == method->passes;
    const paraconv_box box = pc_pass_box(method, pass, read, &work.out.box);
    const paraconv_view to =
        last ? work.out
             : pc_tile_planes(tile, run->tiles.layout.between[pass], weights->type, &box,
                              (1 + method->masks) * work.out.components);
    pc_convolution convolution = between(&work, &to);
    convolution.algorithm = method->pass[pass].algorithm;
    convolution.accumulate = accumulate && last;
    convolution.gain += last && weights->halved;
    convolution.mask = method->masks ? &run->program->masking : NULL;
    convolution.kernel_sum = weights->stencil.sum;
    convolution.first = pass == 0;
    convolution.last = last;
    convolution.valid_wall = valid_wall;
    const pc_id weight = work.step->reads[1].field;
    if (weight)
      convolution.weight = pc_tile_sampler(tile, &tile->fields[weight], to.box.begin, 0);
    for (int axis = 0; axis < 3; axis++)
      if (method->pass[pass].axes >> axis & 1) {
        convolution.taps[axis] =
            pc_tile_line(tile, weights, &lines[axis], axis, &convolution.in.map[axis]);
        convolution.weight.map[axis].start = convolution.in.map[axis].start;
        work.wall *= lines[axis].sum;
        valid_wall *= lines[axis].sum;
      }
    PC_TRY(tile->lane.backend->table->convolve(&tile->lane, &convolution, error));
    work.in = to;
  }
  return PARACONV_OK;
}

static void make_dense(const pc_tile *tile, const pc_weights *weights, pc_algorithm algorithm,
                       pc_convolution *convolution) {
  const pc_run *run = tile->run;
  const paraconv_plan_options *options = &run->job->plan->options;
  convolution->algorithm = algorithm;
  convolution->dense = true;
  convolution->gain = 1 + weights->halved;
  convolution->row_pitch = weights->stencil.row_pitch;
  convolution->warps_per_block = options->warps_per_block;
  convolution->weights_storage = options->weights_storage;
  convolution->input_storage = options->input_storage;
  convolution->spectrum = run->memory + run->tiles.spectrum;
  for (int i = 0; i < 2; i++)
    convolution->fft_buffers[i] = tile->memory + run->tiles.layout.between[i];
  for (int axis = 0; axis < 3; axis++) {
    convolution->taps[axis] =
        pc_tile_line(tile, weights, &(const pc_line){0}, axis, &convolution->in.map[axis]);
    convolution->fft_size[axis] = run->tiles.fft_size[axis];
  }
}

static paraconv_status run_dense(const filtering *work, pc_algorithm algorithm,
                                 paraconv_error *error) {
  pc_convolution convolution = between(work, &work->out);
  make_dense(work->tile, work->step->weights, algorithm, &convolution);
  memcpy(convolution.bounds, work->bounds, sizeof work->bounds);
  return work->tile->lane.backend->table->convolve(&work->tile->lane, &convolution, error);
}

paraconv_status pc_tile_prepare_fft(pc_tile *tile, const pc_step *step, paraconv_error *error) {
  pc_convolution convolution = {.type = step->weights->type};
  make_dense(tile, step->weights, PC_FFT, &convolution);
  return tile->lane.backend->table->prepare_fft(&tile->lane, &convolution, error);
}

/* Adds a convolution with zeros, which is NaN just where the kernel's box holds one. */
static paraconv_status spread_nan(filtering work, paraconv_error *error) {
  const pc_line zeros = {.offset = work.step->weights->zero_taps}, lines[3] = {zeros, zeros, zeros};
  work.wall = 0;
  return run_term(work, lines, true, error);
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
static paraconv_status run_fft(filtering work, paraconv_error *error) {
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
    return run_dense(&work, work.step->method.direct, error);
  const bool bounded = !weights->stencil.has_negative && range[0] <= range[1];
  work.bounds[0] = bounded ? range[0] * weights->stencil.sum : -INFINITY;
  work.bounds[1] = bounded ? range[1] * weights->stencil.sum : INFINITY;
  for (int64_t c = 0; c < work.in.components; c++) {
    filtering one = work;
    one.in = pc_view_components(&work.in, c, 1);
    one.out = pc_view_components(&work.out, c, 1);
    PC_TRY(run_dense(&one, PC_FFT, error));
    if (found.flags & PC_FOUND_NAN)
      PC_TRY(spread_nan(one, error));
  }
  return PARACONV_OK;
}

static paraconv_status rescale_edges(const filtering *work, int axis, paraconv_error *error) {
  pc_tile *tile = work->tile;
  const pc_weights *weights = work->step->weights;
  const int64_t size = tile->run->job->plan->lattice.edge[axis].size;
  const int64_t count = pc_min(size, weights->stencil.taps[axis] - 1);
  const int64_t low = pc_min(weights->stencil.below[axis], count), inner = size - count;
  for (int high = 0; high < 2; high++) {
    paraconv_box edge = work->out.box;
    edge.begin[axis] = pc_max(edge.begin[axis], high ? low + inner : 0);
    edge.end[axis] = pc_min(edge.end[axis], high ? size : low);
    if (pc_box_empty(&edge))
      continue;
    const paraconv_view part = pc_view_crop(&work->out, &edge);
    const int64_t first = weights->edge_factors[axis] + edge.begin[axis] - high * inner;
    PC_TRY(tile->lane.backend->table->scale(&tile->lane, &part, axis,
                                            pc_tile_taps(tile, weights, first, 0).weights, error));
  }
  return PARACONV_OK;
}

paraconv_status pc_tile_filter(pc_tile *tile, const pc_step *step, paraconv_error *error) {
  const pc_program *program = tile->run->program;
  const pc_stencil *stencil = &step->weights->stencil;
  const pc_id source = step->reads[0].field;
  const filtering work = {tile,
                          step,
                          tile->fields[source],
                          tile->fields[step->writes[0]],
                          program->fields[source].role == PC_INPUT ? program->wall : 0,
                          {0}};
  if (step->method.algorithm == PC_FFT)
    return run_fft(work, error);
  if (stencil->terms == 0)
    return run_dense(&work, step->method.algorithm, error);
  for (int term = 0; term < stencil->terms; term++)
    PC_TRY(run_term(work, stencil->line[term], term > 0, error));
  for (int axis = 0; axis < 3; axis++)
    if (step->weights->rescales[axis])
      PC_TRY(rescale_edges(&work, axis, error));
  return PARACONV_OK;
}
