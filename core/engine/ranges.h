/* The ranges of views on the host. */
#ifndef PARACONV_RANGES_H
#define PARACONV_RANGES_H

#include "base/range_keys.h"

/* Raises the keys by the view's values. Threads may share `keys`. `flags` is NULL, or a view of
 * bytes over the same box: samples with any of `skip_bits` do not count. */
void pc_raise_ranges(const paraconv_view *view, const paraconv_view *flags, uint32_t skip_bits,
                     pc_range_keys *keys);

void pc_read_ranges(const pc_range_keys *keys, int64_t components, paraconv_range *ranges);

paraconv_status pc_check_ranged(int64_t components, paraconv_error *error);

#endif
