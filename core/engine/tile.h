/* The way of one tile through a lane: gather the inputs, run the steps, scatter the outputs. */
#ifndef PARACONV_TILE_H
#define PARACONV_TILE_H

#include "engine/tile_plan.h"

/* What all tiles of a job share. */
typedef struct pc_run {
  const pc_job *job;
  const pc_program *program; /* lowered */
  pc_tile_plan tiles;
  char *memory; /* as the tile plan lays it out */
  bool surveys; /* the report wants to know of the input */
} pc_run;

/* A lane at work on a run. */
typedef struct pc_tile {
  const pc_run *run;
  pc_lane lane;
  char *memory; /* the lane's own */
  pc_regions regions;
  paraconv_view fields[PC_MOST_FIELDS]; /* by id */
  pc_findings found;                    /* taken from the lane so far */
  int64_t uploaded;
} pc_tile;

pc_tile pc_tile_on_lane(const pc_run *run, pc_backend *backend, int lane, int worker);

paraconv_status pc_tile_run(pc_tile *tile, const paraconv_box *box, paraconv_error *error);

/* ---- For the steps ---- */

/* Reads `view` with index 0 at `start`. */
pc_sampler pc_tile_sampler(const pc_tile *tile, const paraconv_view *view, const int64_t start[3],
                           double wall);

/* A view with one component after the other, in the lane's memory at `offset`. */
paraconv_view pc_tile_planes(const pc_tile *tile, int64_t offset, paraconv_type type,
                             const paraconv_box *box, int64_t components);

/* The weights from value `offset` on. */
pc_taps pc_tile_taps(const pc_tile *tile, const pc_weights *weights, int64_t offset, int32_t count);

/* The taps of a line, for outputs from the map's start, which moves back to their first tap. */
pc_taps pc_tile_line(const pc_tile *tile, const pc_weights *weights, const pc_line *line, int axis,
                     pc_axis_map *map);

/* One of three tables, for a box of the `domain` that they were made for. */
pc_axis_rows pc_tile_rows(const pc_tile *tile, const pc_row_table tables[3],
                          const paraconv_box *domain, const paraconv_box *box, int axis);

/* The back end's scan, of the part of a field that the tile reads. */
paraconv_status pc_tile_scan(pc_tile *tile, pc_id field, const pc_marks *marks, int wanted,
                             paraconv_error *error);

static inline int pc_survey_flags(const pc_program *program) {
  return PC_FOUND_MARKER | (program->nan_spreads ? PC_FOUND_NAN : 0) |
         (pc_cutoff_of(program) ? PC_FOUND_INFINITY : 0);
}

/* Waits for the lane, and moves its findings to the tile. */
paraconv_status pc_tile_take_findings(pc_tile *tile, paraconv_error *error);

paraconv_status pc_tile_map(pc_tile *tile, const pc_step *step, paraconv_error *error);
paraconv_status pc_tile_filter(pc_tile *tile, const pc_step *step, paraconv_error *error);
paraconv_status pc_tile_moments(pc_tile *tile, const pc_step *step, paraconv_error *error);
paraconv_status pc_tile_reduce(pc_tile *tile, const pc_step *step, paraconv_error *error);
paraconv_status pc_tile_transform(pc_tile *tile, const pc_step *step, paraconv_error *error);

/* Transforms the weights of a step that takes an FFT. */
paraconv_status pc_tile_prepare_fft(pc_tile *tile, const pc_step *step, paraconv_error *error);

#endif
