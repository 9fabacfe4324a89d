/* A transform step as calls on the back end: the stages of kernel/cutoff.h there and back, for one
 * component after the other. The lines of reals lie in one buffer, and their spectra in another. */
#include "base/view.h"
#include "engine/tile.h"
#include "engine/view_map.h"
#include "program/cutoff.h"

typedef struct transform {
  pc_tile *tile;
  const pc_cutoff *cutoff;
  pc_pencils pencils;
  paraconv_type type;
  paraconv_error *error;
} transform;

enum { REALS, SPECTRA };

/* A stage's lines in a buffer, up to index `end` of its axis. */
static paraconv_view lines_of(const transform *work, const pc_pencil *stage, int buffer,
                              int64_t end) {
  paraconv_view view = pc_tile_planes(work->tile, work->tile->run->tiles.layout.between[buffer],
                                      work->type, &stage->box, 1);
  int64_t stride = buffer == REALS ? stage->real_pitch : stage->spectrum_pitch;
  for (int axis = 0; axis < 3; axis++) {
    view.stride[axis] = axis == stage->axis ? 1 : stride;
    stride *= axis == stage->axis ? 1 : pc_box_size(&stage->box, axis);
  }
  view.box.begin[stage->axis] = 0, view.box.end[stage->axis] = end;
  view.component_stride = 1;
  return view;
}

static paraconv_view samples_of(const transform *work, const pc_pencil *stage) {
  return lines_of(work, stage, REALS, work->cutoff->axes[stage->axis].size);
}

static paraconv_view coefficients_of(const transform *work, const pc_pencil *stage) {
  const pc_cutoff_axis *along = &work->cutoff->axes[stage->axis];
  paraconv_view view = lines_of(work, stage, SPECTRA, along->kept);
  view.stride[stage->axis] = along->even ? 2 : 1;
  return view;
}

/* `count` places along an axis, from `first` on in steps of `step`. */
static paraconv_view run_of(paraconv_view view, int axis, int64_t first, int64_t count, int step) {
  view.data = (char *)view.data + first * view.stride[axis] * paraconv_type_size(view.type);
  view.stride[axis] *= step;
  view.box.end[axis] = count;
  return view;
}

/* A table of `width` doubles for each index of an axis, over a box. */
static paraconv_view table_of(const transform *work, int64_t offset, int width, int axis,
                              const paraconv_box *box) {
  paraconv_view view = {(double *)(work->tile->run->memory + offset) + width * box->begin[axis],
                        PARACONV_FLOAT64, .box = *box, .component_stride = 1};
  view.stride[axis] = width;
  return view;
}

static paraconv_status move(const transform *work, const pc_move *parts) {
  pc_partners *partners = work->tile->run->job->partners;
  if (partners && partners->ranks > 1)
    return partners->move(partners, &work->tile->lane, parts, work->error);
  for (int i = 0; i < parts->count; i++)
    PC_TRY(pc_copy_across(&work->tile->lane, &parts->from, &parts->to[i], work->error));
  return PARACONV_OK;
}

static paraconv_status copy(const transform *work, paraconv_view from, paraconv_view to) {
  return pc_map_views(&work->tile->lane, &pc_move_map, "", 1, &from, &to, work->error);
}

static paraconv_status run_fft(const transform *work, const pc_pencil *stage, void *reals,
                               bool inverse) {
  const pc_cutoff_axis *along = &work->cutoff->axes[stage->axis];
  const pc_line_transform call = {work->type,
                                  reals,
                                  lines_of(work, stage, SPECTRA, 0).data,
                                  along->period,
                                  stage->real_pitch,
                                  pc_box_volume(&stage->box) / along->size,
                                  inverse};
  pc_lane *lane = &work->tile->lane;
  return call.count ? lane->backend->table->transform(lane, &call, work->error) : PARACONV_OK;
}

static paraconv_status turn(const transform *work, const pc_pencil *stage, bool back) {
  const pc_cutoff_axis *along = &work->cutoff->axes[stage->axis];
  const paraconv_view modes = coefficients_of(work, stage);
  const paraconv_view reads[] = {modes, table_of(work, along->phases, 2, stage->axis, &modes.box)};
  return along->even ? pc_map_views(&work->tile->lane, &pc_phase_map, &back, sizeof back, reads,
                                    &modes, work->error)
                     : PARACONV_OK;
}

static paraconv_status forward(const transform *work, const pc_pencil *stage, paraconv_view reals) {
  const int axis = stage->axis;
  const pc_cutoff_axis *along = &work->cutoff->axes[axis];
  const int64_t more = along->period - along->size;
  if (along->even)
    PC_TRY(copy(work, run_of(reals, axis, along->period / 2 - 1, more, -1),
                run_of(reals, axis, along->size, more, 1)));
  PC_TRY(run_fft(work, stage, reals.data, false));
  return turn(work, stage, false);
}

static paraconv_status back(const transform *work, const pc_pencil *stage, paraconv_view reals) {
  const int axis = stage->axis;
  const pc_cutoff_axis *along = &work->cutoff->axes[axis];
  const int64_t filled = along->even ? 2 * along->kept : along->kept;
  PC_TRY(turn(work, stage, true));
  PC_TRY(copy(
      work, (paraconv_view){0},
      run_of(lines_of(work, stage, SPECTRA, 0), axis, filled, stage->spectrum_pitch - filled, 1)));
  PC_TRY(run_fft(work, stage, reals.data, true));
  return copy(work, run_of(reals, axis, 0, along->size - along->period, 1), /* a shared end */
              run_of(reals, axis, along->period, along->size - along->period, 1));
}

static paraconv_status cut_off(const transform *work, const pc_pencil *last) {
  const pc_cutoff_axis *inner = &work->cutoff->axes[last->axis];
  const int parts = inner->even ? 1 : 2;
  paraconv_view reads[4] = {
      run_of(lines_of(work, last, SPECTRA, 0), last->axis, 0, inner->kept / parts, 2)};
  double scale = 1;
  for (int axis = 0; axis < 3; axis++) {
    const pc_cutoff_axis *along = &work->cutoff->axes[axis];
    if (!along->period)
      continue;
    reads[1 + axis] = table_of(work, along->squares, along == inner ? parts : 1, axis, &reads->box);
    scale /= (double)along->period;
  }
  return pc_map_views(&work->tile->lane, &pc_gain_map, &scale, sizeof scale, reads, reads,
                      work->error);
}

/* Whether the FFT can take a field in place of the first stage's lines. */
static bool serves_as(const transform *work, const paraconv_view *field,
                      const paraconv_view *lines) {
  const int axis = work->pencils.stage[0].axis;
  bool serves = field->type == lines->type && (uintptr_t)field->data % (2 * sizeof(double)) == 0 &&
                work->cutoff->axes[axis].period == work->cutoff->axes[axis].size &&
                pc_box_contains(&field->box, &lines->box) &&
                pc_box_contains(&lines->box, &field->box);
  for (int a = 0; a < 3; a++)
    serves &= field->stride[a] == lines->stride[a] || pc_box_size(&lines->box, a) == 1;
  return serves;
}

/* The field may reach across a periodic edge. */
static paraconv_status deliver(const transform *work, paraconv_view lines, const paraconv_view *out,
                               bool in_place) {
  pc_source_box boxes[PARACONV_MAX_SOURCE_BOXES];
  pc_move parts = {.from = lines};
  if (!in_place)
    parts.count = pc_source_boxes(&work->tile->run->job->plan->lattice, &out->box, boxes);
  for (int i = 0; i < parts.count; i++) {
    parts.to[i] = pc_view_crop(out, &boxes[i].in_window);
    parts.to[i].box = boxes[i].box;
  }
  return move(work, &parts);
}

static paraconv_status run_component(const transform *work, paraconv_view in, paraconv_view out) {
  const pc_pencil *first = work->pencils.stage, *last = first + work->pencils.count - 1;
  const paraconv_view lines = samples_of(work, first);
  in.first_component = out.first_component = 0;
  const bool reads_in_place = serves_as(work, &in, &lines);
  if (!reads_in_place)
    PC_TRY(pc_copy_across(&work->tile->lane, &in, &lines, work->error));
  if (!work->cutoff->axes[first->axis].period)
    return deliver(work, lines, &out, false);

  PC_TRY(forward(work, first, reads_in_place ? in : lines));
  for (const pc_pencil *stage = first + 1; stage <= last; stage++) {
    PC_TRY(move(work, &(pc_move){coefficients_of(work, stage - 1), {samples_of(work, stage)}, 1}));
    PC_TRY(forward(work, stage, samples_of(work, stage)));
  }
  PC_TRY(cut_off(work, last));
  for (const pc_pencil *stage = last; stage > first; stage--) {
    PC_TRY(back(work, stage, samples_of(work, stage)));
    PC_TRY(move(work, &(pc_move){samples_of(work, stage), {coefficients_of(work, stage - 1)}, 1}));
  }
  const bool writes_in_place = serves_as(work, &out, &lines);
  PC_TRY(back(work, first, writes_in_place ? out : lines));
  return deliver(work, writes_in_place ? out : lines, &out, writes_in_place);
}

paraconv_status pc_tile_transform(pc_tile *tile, const pc_step *step, paraconv_error *error) {
  const pc_job *job = tile->run->job;
  const pc_program *program = tile->run->program;
  const paraconv_view *in = &tile->fields[step->reads[0].field],
                      *out = &tile->fields[step->writes[0]];
  const transform work = {tile, step->cutoff, pc_pencils_for(job, step), out->type, error};
  for (int64_t c = 0; c < out->components; c++) {
    const double done = (double)(step - program->steps) + (double)c / (double)out->components;
    PC_TRY(pc_tell_job(&job->given, done / program->step_count, error));
    PC_TRY(run_component(&work, pc_view_components(in, c, 1), pc_view_components(out, c, 1)));
  }
  return PARACONV_OK;
}
