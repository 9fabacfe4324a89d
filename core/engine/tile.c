/* The way of one tile through a lane: gather, load, convolve, store, scatter. */
#include "engine/tile.h"

#include "base/status.h"
#include "base/view.h"
#include "engine/gather.h"

pc_tile pc_tile_on_lane(const pc_run *run, pc_backend *backend, int lane, int worker) {
  char *memory = run->memory + run->tiles.first_lane + lane * run->tiles.layout.bytes;
  return (pc_tile){.run = run,
                   .lane = {backend, lane, worker, (int32_t *)(memory + run->tiles.layout.flags)},
                   .memory = memory};
}

pc_sampler pc_sampler_of(const paraconv_plan *plan, const paraconv_view *view,
                         const int64_t start[3], double wall) {
  pc_sampler sampler = {.array = pc_view_array(view), .wall = wall};
  for (int axis = 0; axis < 3; axis++)
    sampler.map[axis] =
        (pc_axis_map){plan->edge[axis], start[axis], view->box.begin[axis], view->box.end[axis]};
  return sampler;
}

static paraconv_view interleaved(const pc_tile *tile, int64_t offset, paraconv_type type,
                                 const paraconv_box *box, int64_t components) {
  paraconv_view view = paraconv_dense_view(tile->memory + offset, type, *box, components);
  view.memory = tile->lane.backend->memory;
  return view;
}

paraconv_view pc_tile_planes(const pc_tile *tile, int64_t offset, const paraconv_box *box,
                             int64_t components) {
  paraconv_view view = interleaved(tile, offset, tile->run->job->plan->work_type, box, 1);
  view.components = components;
  view.component_stride = pc_box_volume(box);
  return view;
}

static paraconv_status gather_fields(pc_tile *tile, paraconv_view fields[PC_FIELDS],
                                     paraconv_error *error) {
  const pc_job *job = tile->run->job;
  for (int i = 0; i < PC_FIELDS; i++) {
    const pc_field *field = &job->fields[i];
    if (field->components == 0)
      continue;
    const paraconv_view *in_place =
        pc_view_in_place(job->plan, field, &tile->print.window, tile->lane.backend->memory);
    fields[i] = in_place ? *in_place
                         : interleaved(tile, tile->run->tiles.layout.fields[i], field->type,
                                       &tile->print.window, field->components);
    if (!in_place)
      PC_TRY(pc_gather(&tile->lane, job->plan, field, &fields[i], &tile->host_bytes, error));
  }
  return PARACONV_OK;
}

static pc_inputs inputs_from(const paraconv_plan *plan, const paraconv_view fields[PC_FIELDS],
                             const int64_t start[3]) {
  return (pc_inputs){plan->channels,
                     pc_sampler_of(plan, &fields[PC_VALUE], start, plan->options.boundary_value),
                     pc_sampler_of(plan, &fields[PC_WEIGHT], start, 0),
                     pc_sampler_of(plan, &fields[PC_BLANK], start, 0)};
}

static paraconv_status load(pc_tile *tile, const paraconv_view fields[PC_FIELDS],
                            paraconv_view *channels, paraconv_error *error) {
  const paraconv_plan *plan = tile->run->job->plan;
  const paraconv_box held = pc_held_box(&tile->run->method, &tile->print);
  *channels = pc_tile_planes(tile, tile->run->tiles.layout.channels, &held, plan->channels.count);
  const pc_load_stage stage = {
      inputs_from(plan, fields, held.begin),
      pc_view_array(channels),
      {pc_box_size(&held, 0), pc_box_size(&held, 1), pc_box_size(&held, 2)}};
  return tile->lane.backend->table->load(&tile->lane, &stage, error);
}

paraconv_status pc_tile_scan(pc_tile *tile, const paraconv_view *in, bool loaded,
                             paraconv_error *error) {
  const pc_backend_table *table = tile->lane.backend->table;
  if (!pc_is_real(in->type))
    return PARACONV_OK;
  if (loaded || pc_box_contains(&tile->print.window, &in->box))
    return table->scan(&tile->lane, in, error);
  pc_source_box needs[PARACONV_MAX_SOURCE_BOXES];
  for (int i = 0, count = pc_source_boxes(tile->run->job->plan, &tile->print.window, needs);
       i < count; i++) {
    const paraconv_view part = pc_view_crop(in, &needs[i].box);
    PC_TRY(table->scan(&tile->lane, &part, error));
  }
  return PARACONV_OK;
}

static paraconv_status store(pc_tile *tile, const paraconv_view fields[PC_FIELDS],
                             const paraconv_view *sums, const paraconv_view outputs[PC_OUTPUTS],
                             paraconv_error *error) {
  const paraconv_plan *plan = tile->run->job->plan;
  const paraconv_box *box = &tile->print.box;
  const paraconv_view inner = pc_view_crop(sums, box);
  pc_store_stage stage = {.in = inputs_from(plan, fields, box->begin),
                          .sums = pc_view_array(&inner),
                          .result = pc_view_array(&outputs[PC_RESULT]),
                          .residual = pc_view_array(&outputs[PC_RESIDUAL]),
                          .stress = pc_view_array(&outputs[PC_STRESS]),
                          .energy = pc_view_array(&outputs[PC_ENERGY]),
                          .flux = pc_view_array(&outputs[PC_FLUX])};
  if (tile->run->method.masks_itself)
    stage.in.channels.denominator = 0;
  for (int axis = 0; axis < 3; axis++) {
    stage.size[axis] = pc_box_size(box, axis);
    stage.differences[axis] =
        (pc_differences){(const double *)tile->run->memory + plan->differences[axis],
                         box->begin[axis] - plan->output_domain.begin[axis],
                         pc_box_size(&plan->output_domain, axis), plan->uniform[axis]};
    for (int j = 0; j < 3; j++)
      stage.direction[axis][j] = plan->direction[axis][j];
  }
  return tile->lane.backend->table->store(&tile->lane, &stage, error);
}

static paraconv_status compute(pc_tile *tile, const paraconv_view fields[PC_FIELDS],
                               const paraconv_view outputs[PC_OUTPUTS], paraconv_error *error) {
  const pc_run *run = tile->run;
  const paraconv_plan *plan = run->job->plan;
  paraconv_view in = fields[PC_VALUE];
  if (run->method.loads)
    PC_TRY(load(tile, fields, &in, error));
  else if (run->finds_nan && run->method.algorithm != PC_FFT) /* which scans anyway */
    PC_TRY(pc_tile_scan(tile, &in, false, error));
  const double wall = run->method.loads ? 0 : plan->options.boundary_value;
  if (!pc_job_stores(run->job, &run->method))
    return pc_tile_convolve(tile, &in, wall, &outputs[PC_RESULT], error);
  const paraconv_view sums =
      pc_tile_planes(tile, run->tiles.layout.sums, &tile->print.sums, in.components);
  PC_TRY(pc_tile_convolve(tile, &in, wall, &sums, error));
  return store(tile, fields, &sums, outputs, error);
}

paraconv_status pc_tile_run(pc_tile *tile, const paraconv_box *box, paraconv_error *error) {
  const pc_job *job = tile->run->job;
  const pc_backend *backend = tile->lane.backend;
  paraconv_view fields[PC_FIELDS] = {0}, outputs[PC_OUTPUTS] = {0};
  tile->print = pc_footprint_of(job->plan, box);
  for (int i = 0; i < PC_OUTPUTS; i++) {
    const paraconv_view *output = &job->outputs[i];
    if (output->data)
      outputs[i] = output->memory == backend->memory
                       ? pc_view_crop(output, box)
                       : interleaved(tile, tile->run->tiles.layout.outputs[i], output->type, box,
                                     output->components);
  }
  PC_TRY(gather_fields(tile, fields, error));
  PC_TRY(compute(tile, fields, outputs, error));
  for (int i = 0; i < PC_OUTPUTS; i++)
    if (outputs[i].data && job->outputs[i].memory != backend->memory) {
      const paraconv_view target = pc_view_crop(&job->outputs[i], box);
      PC_TRY(backend->table->copy(&tile->lane, &outputs[i], &target, error));
    }
  return PARACONV_OK;
}
