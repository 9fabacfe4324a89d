/* The test's own use of the GPU, as a caller with device memory and a stream would have it. */
#ifndef TESTS_DEVICE_H
#define TESTS_DEVICE_H

#include <stdint.h>

/* Streams and memory last until the end of the case. No other stream waits for this one. */
void *device_stream(void);
void *device_allocate(int64_t bytes);

/* Queues a copy between any two kinds of memory. */
void device_copy(void *to, const void *from, int64_t bytes, void *stream);
/* Delays the stream, so that work that ignores its order runs too early. */
void device_delay(void *stream);
void device_wait(void *stream);

/* The calling thread's CUDA context, which decides its current device. Does not make one. */
void *device_context(void);

#endif
