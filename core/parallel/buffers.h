/* Buffers and copies round a job, in host or device memory. Each call returns with its work done.
 */
#ifndef PARACONV_BUFFERS_H
#define PARACONV_BUFFERS_H

#include "engine/context.h"

/* Sets the data of a dense view. `stream` orders what is on the device. */
paraconv_status pc_buffer_allocate(paraconv_context *context, void *stream, paraconv_view *view,
                                   paraconv_error *error);
void pc_buffer_release(paraconv_context *context, void *stream, const paraconv_view *view);

/* Copies the samples and components that both views have. */
paraconv_status pc_buffer_copy(paraconv_context *context, void *stream, const paraconv_view *from,
                               const paraconv_view *to, paraconv_error *error);

#endif
