/* Mending a ratio's sums after an FFT. Shared by the CPU and the GPU.
 *
 * A transform's error is the same everywhere in a tile, so a small total weight would magnify it.
 * Such outputs are summed again, directly. */
#ifndef PARACONV_MENDING_H
#define PARACONV_MENDING_H

#include "engine/calls.h"

typedef struct pc_doubt {
  double empty;   /* a total below this is truly 0 */
  double trusted; /* from this one on, the ratio keeps the error bound */
  pc_array own;   /* if `data` is set, the shares at the outputs: where 0, no ratio is wanted */
} pc_doubt;

/* Direct calls whose outputs hold what the FFT gave. Both inputs are padded, and laid out alike, as
 * are both outputs. `totals` has one component. */
typedef struct pc_mending {
  pc_convolution sums, totals;
  pc_doubt doubt;
} pc_mending;

/* `own` is 1 if there are no shares to look at. */
#define PC_IS_DOUBTFUL(total, own, empty, trusted) \
  (((total) >= (empty)) & ((total) < (trusted)) & ((own) != 0))

#endif
