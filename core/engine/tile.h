/* The way of one tile through a lane: gather, load, convolve, store, scatter. */
#ifndef PARACONV_TILE_H
#define PARACONV_TILE_H

#include "engine/tile_plan.h"

/* What all tiles of a job share. */
typedef struct pc_run {
  const pc_job *job;
  pc_method method;
  pc_tile_plan tiles;
  char *memory;   /* as the tile plan lays it out */
  bool finds_nan; /* the report wants to know of NaN in the input */
} pc_run;

/* A lane at work on a run. */
typedef struct pc_tile {
  const pc_run *run;
  pc_lane lane;
  char *memory; /* the lane's own */
  pc_footprint print;
  int32_t flags; /* taken from the lane so far */
  int64_t host_bytes;
} pc_tile;

pc_tile pc_tile_on_lane(const pc_run *run, pc_backend *backend, int lane, int worker);

paraconv_status pc_tile_run(pc_tile *tile, const paraconv_box *box, paraconv_error *error);

/* Reads `view` with index 0 at `start`. */
pc_sampler pc_sampler_of(const paraconv_plan *plan, const paraconv_view *view,
                         const int64_t start[3], double wall);

/* A view with one component after the other, in the lane's memory at `offset`. */
paraconv_view pc_tile_planes(const pc_tile *tile, int64_t offset, const paraconv_box *box,
                             int64_t components);

/* Looks for NaN and huge values in the part of `in` that the tile reads. */
paraconv_status pc_tile_scan(pc_tile *tile, const paraconv_view *in, bool loaded,
                             paraconv_error *error);

/* Convolves each component of `in`, whose boundary value is `wall`, into `out`. */
paraconv_status pc_tile_convolve(pc_tile *tile, const paraconv_view *in, double wall,
                                 const paraconv_view *out, paraconv_error *error);

/* Transforms the weights for an FFT run. */
paraconv_status pc_tile_prepare_fft(pc_tile *tile, paraconv_error *error);

#endif
