/* Whether strided views have a byte in common.
 *
 * No view is empty. The answers are exact, but for strides so tangled that the search gives up:
 * those count as overlapping. */
#ifndef PARACONV_OVERLAP_H
#define PARACONV_OVERLAP_H

#include "base/box.h"

bool pc_views_overlap(const paraconv_view *a, const paraconv_view *b);

/* Whether two of its values lie at one address. */
bool pc_view_overlaps_itself(const paraconv_view *view);

#endif
