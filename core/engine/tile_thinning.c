/* A tile's filter through a thinned axis (see kernel/thinning.h). */
#include "base/status.h"
#include "engine/tile_filter.h"

/* The pass that thins the work's input into its output, or fills it out. */
static pc_convolution thinning_call(const filtering *work, pc_algorithm algorithm) {
  const pc_weights *weights = work->step->weights;
  const pc_thinning *thinning = &weights->stencil.thinning;
  pc_convolution convolution = pc_call_between(work, &work->out);
  convolution.algorithm = algorithm;
  convolution.taps[thinning->axis] =
      pc_tile_taps(work->tile, weights, thinning->tables[algorithm == PC_FILL_OUT],
                   thinning->step * PC_PHASE_TAPS);
  convolution.in.map[thinning->axis].start *= algorithm == PC_THIN ? thinning->step : 1;
  return convolution;
}

/* Filters the other axes of the thin field in `work->in`, and leaves the result there. Its sums
 * stay halved. */
static paraconv_status filter_thin(filtering *work, paraconv_error *error) {
  const pc_weights *weights = work->step->weights;
  const pc_thinning *thinning = &weights->stencil.thinning;
  pc_weights plain = *weights;
  pc_step others = *work->step;
  plain.halved = false;
  others.weights = &plain;
  others.method.passes = 0;
  for (int i = 0; i < work->step->method.passes; i++) {
    pc_pass pass = work->step->method.pass[i];
    pass.axes &= ~(1u << thinning->axis);
    if (pass.axes)
      others.method.pass[others.method.passes++] = pass;
  }
  if (others.method.passes == 0)
    return PARACONV_OK;
  const paraconv_box box = pc_thin_box(thinning, work->out.box);
  const paraconv_view out =
      pc_tile_planes(work->tile, work->tile->run->tiles.layout.between[others.method.passes - 1],
                     weights->type, &box, work->out.components);
  PC_TRY(pc_run_term((filtering){work->tile, &others, work->in, out, work->wall / 2, work->read},
                     weights->stencil.line[0], false, error));
  work->in = out;
  return PARACONV_OK;
}

/* Thinning reaches beyond the kernel's box, so it leaves out what is not finite. If there is any,
 * the plain passes go first, and those of their results that are not finite stay. */
paraconv_status pc_run_thinned(const filtering *work, paraconv_error *error) {
  pc_tile *tile = work->tile;
  const pc_backend_table *table = tile->lane.backend->table;
  const pc_weights *weights = work->step->weights;
  const int axis = weights->stencil.thinning.axis;
  paraconv_box box = *work->read;
  const paraconv_box thin = pc_thin_box(&weights->stencil.thinning, work->out.box);
  box.begin[axis] = thin.begin[axis], box.end[axis] = thin.end[axis];
  filtering rest = *work;
  rest.out = pc_tile_planes(tile, tile->run->tiles.layout.between[1], weights->type, &box,
                            work->out.components);
  const pc_convolution thinning = thinning_call(&rest, PC_THIN);
  pc_findings found;
  PC_TRY(pc_tile_take_findings(tile, error));
  PC_TRY(table->convolve(&tile->lane, &thinning, error));
  PC_TRY(table->take_findings(&tile->lane, &found, error));
  if (found.flags) {
    PC_TRY(pc_run_term(*work, weights->stencil.line[0], false, error));
    PC_TRY(table->convolve(&tile->lane, &thinning, error));
  }
  rest.in = rest.out;
  rest.out = work->out;
  PC_TRY(filter_thin(&rest, error));
  pc_convolution filling = thinning_call(&rest, PC_FILL_OUT);
  filling.accumulate = found.flags != 0;
  filling.gain = weights->halved && pc_first_axis(&weights->stencil, axis + 1) != axis ? 4 : 2;
  return table->convolve(&tile->lane, &filling, error);
}
