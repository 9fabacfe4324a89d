/* A tile's map as a call on the back end. */
#include "base/view.h"
#include "engine/tile.h"

#include <string.h>

/* Counts the view's groups of `width` components into the call, and gives their stride. */
static int64_t group_stride(const paraconv_view *view, int width, pc_map_call *call) {
  call->groups = (int32_t)pc_max(call->groups, view->components / width);
  return view->components > width ? width * view->component_stride : 0;
}

static void add_differences(const pc_tile *tile, pc_id field, const paraconv_box *box,
                            pc_map_call *call) {
  const pc_program *program = tile->run->program;
  const paraconv_box *domain = &program->fields[field].domain;
  for (int axis = 0; axis < 3; axis++)
    call->differences[axis] = (pc_differences){
        (const double *)(tile->run->memory + program->differences[axis]),
        box->begin[axis] - domain->begin[axis], pc_box_size(domain, axis), program->uniform[axis]};
}

static pc_reader reader_of(const pc_tile *tile, const pc_operand *operand, int width,
                           const paraconv_box *box, pc_map_call *call) {
  const paraconv_view none = {.box = pc_lattice_box(&tile->run->job->plan->lattice)};
  const paraconv_view *view = operand->field ? &tile->fields[operand->field] : &none;
  const bool gradient = operand->reading == PC_GRADIENT;
  pc_reader reader = {.from = pc_tile_sampler(tile, view, box->begin, tile->run->program->wall),
                      .reading = operand->reading,
                      .inside = pc_box_contains(&view->box, box),
                      .group_stride = group_stride(view, gradient ? width / 3 : width, call)};
  for (int axis = 0; axis < 3; axis++)
    reader.origin += (box->begin[axis] - view->box.begin[axis]) * view->stride[axis];
  if (gradient && operand->field)
    add_differences(tile, operand->field, box, call);
  return reader;
}

paraconv_status pc_tile_map(pc_tile *tile, const pc_step *step, paraconv_error *error) {
  const pc_program *program = tile->run->program;
  const paraconv_box *box = &tile->regions.step[step - program->steps];
  pc_map_call call = {.map = step->map, .groups = 1, .masking = program->masking};
  memcpy(call.size, pc_box_sizes(box).along, sizeof call.size);
  memcpy(call.settings, step->settings, sizeof call.settings);
  for (int i = 0; i < PC_MOST_READS && step->map->reads[i]; i++)
    call.reads[i] = reader_of(tile, &step->reads[i], step->map->reads[i], box, &call);
  for (int i = 0; i < PC_MOST_WRITES; i++) {
    const paraconv_view *view = &tile->fields[step->writes[i]];
    if (step->writes[i])
      call.writes[i] =
          (pc_writer){pc_view_array(view), group_stride(view, step->map->writes[i], &call)};
  }
  return tile->lane.backend->table->map(&tile->lane, &call, error);
}
