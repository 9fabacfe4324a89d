/* Cutting a job into tiles that fit a memory budget, and laying out a lane's buffers. */
#ifndef PARACONV_TILE_PLAN_H
#define PARACONV_TILE_PLAN_H

#include "engine/job.h"
#include "engine/lowering.h"
#include "program/regions.h"

/* Offsets from the start of a lane's memory. */
typedef struct pc_lane_layout {
  int64_t found;
  int64_t fields[PC_MOST_FIELDS]; /* by id, for those that are not used where they lie */
  int64_t between[2];             /* a step's passes, or an FFT's buffers */
  int64_t bytes;
} pc_lane_layout;

/* The job's memory holds the plan's constants, the weights' spectra, the keys of the outputs'
 * ranges, the bins of their tallies, and then the lanes. */
typedef struct pc_tile_plan {
  int64_t size[3];
  int64_t tiles;
  int lanes;
  pc_lane_layout layout;
  int64_t fft_size[3];                                         /* of all steps that take one */
  int64_t spectra[PC_MOST_STENCILS], ranges, bins, first_lane; /* offsets */
  int64_t bytes;
  double work; /* samples read for each one written */
} pc_tile_plan;

/* If not even the least tile fits, gives false and the plan for that tile. */
bool pc_plan_tiles(const pc_job *job, const pc_program *program, const pc_backend *backend,
                   int64_t budget, pc_tile_plan *tiles);

/* The planes that a step hands from one pass to the next. */
int64_t pc_planes_between(const pc_program *program, const pc_step *step);

#endif
