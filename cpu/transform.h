/* Fourier transforms, unscaled, on the calling thread. Each is false if memory ran out. */
#ifndef PARACONV_TRANSFORM_H
#define PARACONV_TRANSFORM_H

#include "paraconv.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In place, of `count` planes of `height` rows, between `width` reals and width / 2 + 1 complex
 * numbers. */
bool pc_transform_planes(paraconv_type type, void *data, int64_t width, int64_t height,
                         int64_t count, bool inverse);

/* Between `count` lines of `length` reals, `pitch` apart, and dense lines of their spectra. */
bool pc_transform_lines(paraconv_type type, void *reals, void *spectra, int64_t length,
                        int64_t pitch, int64_t count, bool inverse);

/* Of `count` neighbouring columns of `length` complex numbers that lie `stride` apart. */
bool pc_transform_columns(paraconv_type type, void *data, int64_t length, int64_t stride,
                          int64_t count, bool inverse);

#ifdef __cplusplus
}
#endif

#endif
