/* A tile's map as calls on the back end. */
#include "base/status.h"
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
  for (int axis = 0; axis < 3; axis++)
    call->differences[axis] =
        pc_tile_rows(tile, program->differences, &program->fields[field].domain, box, axis);
}

static pc_reader reader_of(const pc_tile *tile, const paraconv_view *view, pc_reading reading,
                           int width, const paraconv_box *box, pc_map_call *call) {
  const paraconv_view none = {.box = pc_lattice_box(&tile->run->job->plan->lattice)};
  view = view ? view : &none;
  pc_reader reader = {.from = pc_tile_sampler(tile, view, box->begin, tile->run->program->wall),
                      .reading = reading,
                      .inside = pc_box_contains(&view->box, box),
                      .group_stride =
                          group_stride(view, reading == PC_GRADIENT ? width / 3 : width, call)};
  for (int axis = 0; axis < 3; axis++)
    reader.origin += (box->begin[axis] - view->box.begin[axis]) * view->stride[axis];
  return reader;
}

static pc_reader read_operand(const pc_tile *tile, const pc_operand *operand, int width,
                              const paraconv_box *box, pc_map_call *call) {
  const pc_program *program = tile->run->program;
  paraconv_view view = tile->fields[operand->field];
  const pc_reading reading = operand->reading;
  if (operand->field && operand->count)
    view = pc_view_components(&view, operand->first, operand->count);
  const paraconv_box there = pc_box_shifted(*box, operand->shift);
  pc_reader reader = reader_of(tile, operand->field ? &view : NULL, reading, width, &there, call);
  reader.marked = reading == PC_VALUE && operand->field == program->surveyed &&
                  pc_any_marks(&program->masking.marks);
  if (reading == PC_GRADIENT && operand->field)
    add_differences(tile, operand->field, box, call);
  return reader;
}

/* Corrects the part of a field's padding in `box`, which lies beyond the sample ends[0]. */
static paraconv_status extrapolate_sweep(pc_tile *tile, const paraconv_view *field,
                                         const paraconv_box *box, int axis, const int64_t ends[2],
                                         pc_sweep sweep, paraconv_error *error) {
  pc_map_call call = {.map = &pc_extrapolate_map, .groups = 1};
  memcpy(call.size, pc_box_sizes(box).along, sizeof call.size);
  memcpy(call.settings, &sweep, sizeof sweep);
  const paraconv_view padding = pc_view_crop(field, box);
  call.reads[0] = reader_of(tile, &padding, PC_STORED, 1, box, &call);
  call.writes[0] = (pc_writer){pc_view_array(&padding), call.reads[0].group_stride};
  for (int i = 0; i < 2; i++) {
    paraconv_box plane = *box;
    plane.begin[axis] = ends[i], plane.end[axis] = ends[i] + 1;
    /* An output that reads past the first sweep reads the far end too. */
    const bool needed = i <= sweep.number && pc_box_contains(&field->box, &plane);
    paraconv_view end = needed ? pc_view_crop(field, &plane) : padding;
    end.stride[axis] = 0;
    end.box = *box;
    call.reads[1 + i] = reader_of(tile, needed ? &end : NULL, PC_STORED, 1, box, &call);
  }
  return tile->lane.backend->table->map(&tile->lane, &call, error);
}

/* Axis by axis, so that a corner continues what the axes before it have made. */
static paraconv_status extrapolate(pc_tile *tile, const paraconv_view *field, pc_extended_kind kind,
                                   paraconv_error *error) {
  const pc_lattice *lattice = &tile->run->job->plan->lattice;
  for (int axis = 0; axis < 3; axis++)
    for (int high = 0; high < 2 && lattice->extrapolated >> axis & 1; high++) {
      const int64_t last = lattice->edge[axis].size - 1,
                    ends[2] = {high ? last : 0, high ? 0 : last};
      for (int64_t number = 0;; number++) {
        paraconv_box box = field->box;
        box.begin[axis] = high ? (number + 1) * last + 1 : -(number + 1) * last;
        box.end[axis] = box.begin[axis] + last;
        box = pc_box_intersection(&box, &field->box);
        if (pc_box_empty(&box))
          break;
        PC_TRY(extrapolate_sweep(tile, field, &box, axis, ends, (pc_sweep){number, kind}, error));
      }
    }
  return PARACONV_OK;
}

paraconv_status pc_tile_map(pc_tile *tile, const pc_step *step, paraconv_error *error) {
  const pc_program *program = tile->run->program;
  const paraconv_box *box = &tile->regions.step[step - program->steps];
  pc_map_call call = {.map = step->map, .groups = 1, .masking = program->masking};
  memcpy(call.size, pc_box_sizes(box).along, sizeof call.size);
  memcpy(call.settings, step->settings, sizeof call.settings);
  if (step->steered)
    memcpy(call.settings, &tile->run->job->steering, sizeof(pc_steering));
  for (int i = 0; i < PC_MOST_READS && step->map->reads[i]; i++)
    call.reads[i] = read_operand(tile, &step->reads[i], step->map->reads[i], box, &call);
  for (int i = 0; i < PC_MOST_WRITES; i++) {
    const paraconv_view *view = &tile->fields[step->writes[i]];
    if (step->writes[i])
      call.writes[i] =
          (pc_writer){pc_view_array(view), group_stride(view, step->map->writes[i], &call)};
  }
  PC_TRY(tile->lane.backend->table->map(&tile->lane, &call, error));
  for (pc_extended_kind kind = PC_VALUES; kind <= PC_WEIGHTS && step->extends; kind++)
    if (step->writes[kind])
      PC_TRY(extrapolate(tile, &tile->fields[step->writes[kind]], kind, error));
  return PARACONV_OK;
}
