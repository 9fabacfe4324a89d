/* A tile's filter as calls on the back end: separable terms in passes, or dense. */
#include "engine/tile_filter.h"

#include "base/view.h"

#include <string.h>

pc_convolution pc_call_between(const filtering *work, const paraconv_view *out) {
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
paraconv_status pc_run_term(filtering work, const pc_line lines[3], bool accumulate,
                            paraconv_error *error) {
  pc_tile *tile = work.tile;
  const pc_run *run = tile->run;
  const pc_weights *weights = work.step->weights;
  const pc_method *method = &work.step->method;
  double valid_wall = 1;
  for (int pass = 0; pass < method->passes; pass++) {
    const bool last = pass + 1 == method->passes;
    const paraconv_box box = pc_pass_box(method, pass, work.read, &work.out.box);
    const paraconv_view to =
        last ? work.out
             : pc_tile_planes(tile, run->tiles.layout.between[pass], weights->type, &box,
                              (1 + method->masks) * work.out.components);
    pc_convolution convolution = pc_call_between(&work, &to);
    convolution.algorithm = method->pass[pass].algorithm;
    convolution.accumulate = accumulate && last;
    convolution.gain += last && weights->halved;
    convolution.mask = method->masks ? &run->program->masking : NULL;
    convolution.kernel_sum = weights->stencil.sum;
    convolution.first = pass == 0;
    convolution.last = last;
    convolution.valid_wall = valid_wall;
    if (run->surveys && method->surveys && pass == 0 && !accumulate) {
      convolution.survey = &run->program->masking.marks;
      convolution.survey_flags = pc_survey_flags(run->program);
    }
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

pc_convolution pc_dense_call(const filtering *work, pc_algorithm algorithm) {
  const pc_weights *weights = work->step->weights;
  const paraconv_plan_options *options = &work->tile->run->job->plan->options;
  pc_convolution convolution = pc_call_between(work, &work->out);
  convolution.algorithm = algorithm;
  convolution.dense = true;
  convolution.gain = 1 + weights->halved;
  convolution.row_pitch = weights->stencil.row_pitch;
  convolution.warps_per_block = options->warps_per_block;
  convolution.weights_storage = options->weights_storage;
  convolution.input_storage = options->input_storage;
  for (int axis = 0; axis < 3; axis++)
    convolution.taps[axis] =
        pc_tile_line(work->tile, weights, &(const pc_line){0}, axis, &convolution.in.map[axis]);
  return convolution;
}

paraconv_status pc_run_dense(const filtering *work, pc_algorithm algorithm, paraconv_error *error) {
  const pc_convolution convolution = pc_dense_call(work, algorithm);
  return work->tile->lane.backend->table->convolve(&work->tile->lane, &convolution, error);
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

static paraconv_status run_gradient(const filtering *work, paraconv_error *error) {
  pc_tile *tile = work->tile;
  const pc_step *step = work->step;
  const pc_weights *weights = step->weights;
  const paraconv_view *magnitude = &tile->fields[step->writes[1]];
  const paraconv_view *out = step->writes[0] ? &work->out : magnitude;
  pc_gradient gradient = {.direction = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                          .stride = out->component_stride * (step->map ? 1 : work->in.components),
                          .magnitude = pc_view_array(magnitude)};
  pc_convolution call = {.algorithm = PC_FUSED,
                         .in = pc_tile_sampler(tile, &work->in, out->box.begin, work->wall),
                         .type = weights->type,
                         .out = pc_view_array(&work->out),
                         .components = (int32_t)work->in.components,
                         .gradient = &gradient};
  if (step->map) {
    memcpy(gradient.direction, step->settings, sizeof gradient.direction);
    call.out.component_stride *= 3;
  }
  pc_sampler unused = call.in;
  for (int axis = 0; axis < 3; axis++) {
    const pc_line(*lines)[3] = weights->stencil.line;
    call.size[axis] = pc_box_size(&out->box, axis);
    call.taps[axis] = pc_tile_line(tile, weights, &lines[0][axis], axis, &call.in.map[axis]);
    gradient.slopes[axis] = pc_tile_line(tile, weights, &lines[1][axis], axis, &unused.map[axis]);
  }
  return tile->lane.backend->table->convolve(&tile->lane, &call, error);
}

static paraconv_status run_bank(const filtering *work, paraconv_error *error) {
  const pc_weights *weights = work->step->weights;
  const int64_t components = work->out.components / weights->member_count;
  for (int i = 0; i < weights->member_count; i++) {
    const pc_member *member = &weights->members[i];
    filtering one = *work;
    one.in = pc_view_components(&work->in, member->source * components, components);
    one.out = pc_view_components(&work->out, i * components, components);
    pc_line lines[3];
    for (int axis = 0; axis < 3; axis++)
      lines[axis] = weights->stencil.line[member->term[axis]][axis];
    PC_TRY(pc_run_term(one, lines, false, error));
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
                          &tile->regions.read[step - program->steps]};
  if (step->method.algorithm == PC_FFT)
    return pc_run_fft(work, error);
  if (step->weights->member_count)
    return (step->method.gradient ? run_gradient : run_bank)(&work, error);
  if (stencil->terms == 0)
    return pc_run_dense(&work, step->method.algorithm, error);
  if (stencil->thinning.step)
    PC_TRY(pc_run_thinned(&work, error));
  for (int term = 0; term < stencil->terms && !stencil->thinning.step; term++)
    PC_TRY(pc_run_term(work, stencil->line[term], term > 0, error));
  for (int axis = 0; axis < 3; axis++)
    if (step->weights->rescales[axis])
      PC_TRY(rescale_edges(&work, axis, error));
  return PARACONV_OK;
}
