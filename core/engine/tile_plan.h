/* Cutting a job into tiles that fit a memory budget, and laying out a lane's buffers. */
#ifndef PARACONV_TILE_PLAN_H
#define PARACONV_TILE_PLAN_H

#include "engine/backend.h"
#include "engine/halo.h"
#include "engine/job.h"
#include "engine/method.h"

/* Offsets from the start of a lane's memory. */
typedef struct pc_lane_layout {
  int64_t flags;
  int64_t fields[PC_FIELDS];
  int64_t channels;
  int64_t between[2]; /* passes, or the FFT's buffers */
  int64_t sums;
  int64_t outputs[PC_OUTPUTS];
  int64_t bytes;
} pc_lane_layout;

/* The job's memory holds the weights, their spectrum, and then the lanes. */
typedef struct pc_tile_plan {
  int64_t size[3];
  int64_t tiles;
  int lanes;
  pc_lane_layout layout;
  int64_t fft_size[3];
  int64_t spectrum, first_lane; /* offsets */
  int64_t bytes;
  double work; /* samples read for each one written */
} pc_tile_plan;

/* If not even the least tile fits, gives false and the plan for that tile. */
bool pc_plan_tiles(const pc_job *job, const pc_method *method, const pc_backend *backend,
                   int64_t budget, pc_tile_plan *tiles);

/* What the first convolution of a tile reads: the window, padded where the load stage pads. */
paraconv_box pc_held_box(const pc_method *method, const pc_footprint *print);

/* What a pass writes, if the `later` axes are still to be filtered. */
paraconv_box pc_pass_box(const paraconv_box *held, const paraconv_box *sums, unsigned later);

/* The axes that passes after `pass` filter. */
unsigned pc_later_axes(const pc_pass *passes, int count, int pass);

static inline bool pc_job_stores(const pc_job *job, const pc_method *method) {
  return method->stores || job->outputs[PC_RESIDUAL].data;
}

static inline int32_t pc_convolved_channels(const paraconv_plan *plan, const pc_method *method) {
  return method->loads ? plan->channels.count : plan->channels.components;
}

#endif
