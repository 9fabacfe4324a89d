/* The Spectral Cutoff bound to a grid, and how its transforms are shared between ranks.
 *
 * The gain is even along each axis, so real and imaginary parts never mix. Each filtered axis is
 * then a stage that takes lines of reals to lines of real coefficients, and keeps only the first
 * ones, up to the cutoff. Later stages and the transposes between them carry nothing else. */
#ifndef PARACONV_CUTOFF_H
#define PARACONV_CUTOFF_H

#include "paraconv.h"

#include <stdbool.h>

typedef struct pc_cutoff_axis {
  int64_t size;   /* of the domain */
  int64_t period; /* after an even extension; 0 for an axis that is left alone */
  int64_t kept;   /* coefficients: two for each mode, or one if it is `even` */
  bool even;

  /* Byte offsets among the constants: (k width / pi)^2 of each coefficient, and if it is even, the
   * cosine and sine of each mode's phase. */
  int64_t squares, phases;
} pc_cutoff_axis;

typedef struct pc_cutoff {
  bool is_set;
  pc_cutoff_axis axes[3];
} pc_cutoff;

/* A rank's part of a stage, whose axis it has whole. Earlier axes count coefficients. */
typedef struct pc_pencil {
  int axis;
  paraconv_box box;
  int64_t real_pitch, spectrum_pitch; /* values from one line to the next */
} pc_pencil;

typedef struct pc_pencils {
  int count; /* 1 if no axis is filtered */
  pc_pencil stage[3];
  int64_t values; /* that a buffer of lines must hold */
} pc_pencils;

/* The first stage's box is the rank's share of the domain. A rank without one has no part at all.
 */
pc_pencils pc_pencils_of(const pc_cutoff *cutoff, int32_t rank, int32_t ranks);

#endif
