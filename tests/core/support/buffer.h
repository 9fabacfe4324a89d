/* The memory behind one view, in any layout, on the host or the device. */
#ifndef TESTS_BUFFER_H
#define TESTS_BUFFER_H

#include "problem.h"

typedef struct buffer {
  paraconv_view view;
  unsigned char *host;
  unsigned char *before; /* the bytes as the call found them */
  unsigned char *device;
  int64_t bytes;
  int64_t origin; /* of view.data, in values */
} buffer;

/* Filled with a pattern that is a huge number, so that it shows wherever it is read or left. */
buffer new_buffer(paraconv_type type, paraconv_box box, int64_t components, layout arrangement);
int64_t buffer_index(const buffer *b, const int64_t at[3], int64_t component);

/* Notes the bytes of each buffer, and queues those whose view is on the device on `stream`. */
void buffers_submit(buffer *buffers, int64_t count, void *stream);
void buffer_fetch(buffer *b, void *stream);

/* Moves the values over `box` out, leaving the bytes that were there before. */
double *buffer_take(buffer *b, paraconv_box box);
bool buffer_unchanged(const buffer *b);

#endif
