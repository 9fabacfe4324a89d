/* Bringing custom weights to a grid's spacing. */
#ifndef PARACONV_REBIN_H
#define PARACONV_REBIN_H

#include "paraconv.h"

/* Along each level, the weights lie `steps` samples apart, signed. Each is spread evenly over its
 * own interval, and a sample gets what falls into its one, so their sum and their centre stay. If
 * `values` changes, the caller frees the new one, also after a failure. */
paraconv_status pc_rebin(paraconv_weights *weights, const double steps[3], paraconv_error *error);

#endif
