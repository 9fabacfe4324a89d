/* The way of one tile through a lane: gather the inputs, run the steps, scatter the outputs. */
#include "engine/tile.h"

#include "base/status.h"
#include "base/view.h"
#include "engine/gather.h"

pc_tile pc_tile_on_lane(const pc_run *run, pc_backend *backend, int lane, int worker) {
  char *memory = run->memory + run->tiles.first_lane + lane * run->tiles.layout.bytes;
  return (pc_tile){
      .run = run,
      .lane = {backend, lane, worker, (pc_findings *)(memory + run->tiles.layout.found)},
      .memory = memory};
}

pc_sampler pc_tile_sampler(const pc_tile *tile, const paraconv_view *view, const int64_t start[3],
                           double wall) {
  pc_sampler sampler = {.array = pc_view_array(view), .wall = wall};
  for (int axis = 0; axis < 3; axis++)
    sampler.map[axis] = (pc_axis_map){tile->run->job->plan->lattice.edge[axis], start[axis],
                                      view->box.begin[axis], view->box.end[axis]};
  return sampler;
}

static paraconv_view interleaved(const pc_tile *tile, int64_t offset, paraconv_type type,
                                 const paraconv_box *box, int64_t components) {
  paraconv_view view = paraconv_dense_view(tile->memory + offset, type, *box, components);
  view.memory = tile->lane.backend->table->memory;
  return view;
}

paraconv_view pc_tile_planes(const pc_tile *tile, int64_t offset, paraconv_type type,
                             const paraconv_box *box, int64_t components) {
  paraconv_view view = interleaved(tile, offset, type, box, 1);
  view.components = components;
  view.component_stride = pc_box_volume(box);
  return view;
}

pc_taps pc_tile_taps(const pc_tile *tile, const pc_weights *weights, int64_t offset,
                     int32_t count) {
  const int64_t bytes = weights->offset + offset * paraconv_type_size(weights->type);
  return (pc_taps){.weights = tile->run->memory + bytes,
                   .host_weights = tile->run->job->plan->constants.bytes + bytes,
                   .count = count};
}

pc_taps pc_tile_line(const pc_tile *tile, const pc_weights *weights, const pc_line *line, int axis,
                     pc_axis_map *map) {
  const int32_t count = weights->stencil.taps[axis];
  const int64_t row = line->varying ? map->start + PC_MARGIN : 0;
  pc_taps taps = pc_tile_taps(tile, weights, line->offset + row * (PC_SPAN + count), count);
  taps.varying = line->varying;
  taps.sum = line->sum;
  taps.fit = line->fit;
  map->start -= weights->stencil.below[axis];
  return taps;
}

pc_axis_rows pc_tile_rows(const pc_tile *tile, const pc_row_table tables[3],
                          const paraconv_box *domain, const paraconv_box *box, int axis) {
  const pc_row_table *table = &tables[axis];
  return (pc_axis_rows){(const double *)(tile->run->memory + table->offset),
                        box->begin[axis] - domain->begin[axis], pc_box_size(domain, axis),
                        table->rim, table->uniform};
}

paraconv_status pc_tile_scan(pc_tile *tile, pc_id field, const pc_marks *marks, int wanted,
                             paraconv_error *error) {
  const pc_backend_table *table = tile->lane.backend->table;
  const paraconv_view *view = &tile->fields[field];
  const paraconv_box *window = &tile->regions.field[field];
  if (pc_box_contains(window, &view->box))
    return table->scan(&tile->lane, view, marks, wanted, error);
  pc_source_box needs[PARACONV_MAX_SOURCE_BOXES];
  for (int i = 0, count = pc_source_boxes(&tile->run->job->plan->lattice, window, needs); i < count;
       i++) {
    const paraconv_view part = pc_view_crop(view, &needs[i].box);
    PC_TRY(table->scan(&tile->lane, &part, marks, wanted, error));
  }
  return PARACONV_OK;
}

paraconv_status pc_tile_take_findings(pc_tile *tile, paraconv_error *error) {
  pc_findings found;
  PC_TRY(tile->lane.backend->table->take_findings(&tile->lane, &found, error));
  pc_merge_findings(&tile->found, &found);
  return PARACONV_OK;
}

/* Finds the field its place in this tile, and brings an input there. */
static paraconv_status open_field(pc_tile *tile, pc_id id, paraconv_error *error) {
  const pc_job *job = tile->run->job;
  const pc_backend *backend = tile->lane.backend;
  const pc_field *field = &tile->run->program->fields[id];
  const paraconv_box *region = &tile->regions.field[id];
  paraconv_view *view = &tile->fields[id];
  *view = (field->role == PC_TEMPORARY ? pc_tile_planes : interleaved)(
      tile, tile->run->tiles.layout.fields[id], field->type, region, field->components);
  if (pc_writes_in_place(job, id, backend))
    *view = pc_view_crop(&job->outputs[id], region);
  if (field->role != PC_INPUT)
    return PARACONV_OK;
  const paraconv_view *in_place =
      pc_view_in_place(backend, &job->plan->lattice, &job->inputs[id], region);
  if (!in_place)
    return pc_gather(&tile->lane, &job->plan->lattice, &job->inputs[id], view, &tile->uploaded,
                     error);
  *view = *in_place;
  return PARACONV_OK;
}

static paraconv_status run_step(pc_tile *tile, const pc_step *step, paraconv_error *error) {
  static __typeof__(pc_tile_map) *const kinds[] = {pc_tile_map, pc_tile_filter, pc_tile_moments,
                                                   pc_tile_reduce, pc_tile_transform};
  return kinds[step->kind](tile, step, error);
}

paraconv_status pc_tile_run(pc_tile *tile, const paraconv_box *box, paraconv_error *error) {
  const pc_job *job = tile->run->job;
  const pc_program *program = tile->run->program;
  const pc_backend_table *table = tile->lane.backend->table;
  pc_find_regions(program, &job->plan->lattice, box, PC_FOLDED, &tile->regions);
  for (pc_id id = 1; id < program->field_count; id++)
    if (!pc_box_empty(&tile->regions.field[id]) && !program->fields[id].tallied)
      PC_TRY(open_field(tile, id, error));
  if (tile->run->surveys && !program->steps[0].method.surveys)
    PC_TRY(pc_tile_scan(tile, program->surveyed, &program->masking.marks, pc_survey_flags(program),
                        error));
  PC_EACH_STEP(program) { PC_TRY(run_step(tile, step, error)); }
  pc_range_keys *keys = (pc_range_keys *)(tile->run->memory + tile->run->tiles.ranges);
  PC_EACH_FIELD(program, PC_OUTPUT) {
    if (job->ranges[id]) {
      const paraconv_view written = pc_view_crop(&tile->fields[id], box);
      PC_TRY(table->ranges(&tile->lane, &written, keys + job->first_range[id], error));
    }
    if (!job->outputs[id].data || job->outputs[id].memory == table->memory)
      continue;
    const paraconv_view target = pc_view_crop(&job->outputs[id], box);
    PC_TRY(table->copy(&tile->lane, &tile->fields[id], &target, error));
  }
  return PARACONV_OK;
}
