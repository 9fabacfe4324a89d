/* What a tile's direct filters share with its FFT and its thinning. */
#ifndef PARACONV_TILE_FILTER_H
#define PARACONV_TILE_FILTER_H

#include "engine/tile.h"

/* Some components of a step's field, with their boundary value, and where their sums go. */
typedef struct filtering {
  pc_tile *tile;
  const pc_step *step;
  paraconv_view in, out;
  double wall;
  const paraconv_box *read; /* of `in` */
} filtering;

/* A convolution that leaves every axis alone so far. */
pc_convolution pc_call_between(const filtering *work, const paraconv_view *out);

paraconv_status pc_run_thinned(const filtering *work, paraconv_error *error);
paraconv_status pc_run_term(filtering work, const pc_line lines[3], bool accumulate,
                            paraconv_error *error);

pc_convolution pc_dense_call(const filtering *work, pc_algorithm algorithm);
paraconv_status pc_run_dense(const filtering *work, pc_algorithm algorithm, paraconv_error *error);

paraconv_status pc_run_fft(filtering work, paraconv_error *error);

#endif
