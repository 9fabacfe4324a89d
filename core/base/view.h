/* Views of fields: addresses within them, and copies between them on the host. */
#ifndef PARACONV_VIEW_H
#define PARACONV_VIEW_H

#include "base/array.h"
#include "base/box.h"

/* Components first to first + count - 1 of the field, which `view` contains. */
paraconv_view pc_view_components(const paraconv_view *view, int64_t first, int64_t count);

/* The same, and cropped to `box`. */
paraconv_view pc_view_part(const paraconv_view *view, const paraconv_box *box, int64_t first,
                           int64_t count);

/* Cuts two views down to the samples and components that both have, if there are any. */
bool pc_views_share(paraconv_view *a, paraconv_view *b);

pc_array pc_view_array(const paraconv_view *view);

/* Of its values alone, whatever the strides. */
int64_t pc_view_bytes(const paraconv_view *view);

/* Whether it is laid out as paraconv_dense_view would. */
bool pc_view_is_dense(const paraconv_view *view);

/* Copies between host views of the same type, size and number of components. */
void pc_view_copy(const paraconv_view *from, const paraconv_view *to);

/* The same, past the caches: for results that nothing reads soon. */
void pc_view_stream(const paraconv_view *from, const paraconv_view *to);

#endif
