/* What a tile's direct filters share with its FFT. */
#ifndef PARACONV_TILE_FILTER_H
#define PARACONV_TILE_FILTER_H

#include "engine/tile.h"

/* Some components of a step's field, with their boundary value, and where their sums go. */
typedef struct filtering {
  pc_tile *tile;
  const pc_step *step;
  paraconv_view in, out;
  double wall;
} filtering;

paraconv_status pc_run_term(filtering work, const pc_line lines[3], bool accumulate,
                            paraconv_error *error);

pc_convolution pc_dense_call(const filtering *work, pc_algorithm algorithm);
paraconv_status pc_run_dense(const filtering *work, pc_algorithm algorithm, paraconv_error *error);

paraconv_status pc_run_fft(filtering work, paraconv_error *error);

#endif
