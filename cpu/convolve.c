/* The CPU's direct convolutions: one pass along an axis, or a dense kernel. */
#include "base/box.h"
#include "cpu.h"
#include "kernel/stencil.h"

#define REAL float
#define WIDE double
#define TYPED(name) name##_float
#include "convolve_body.h"

#define REAL double
#define WIDE long double
#define TYPED(name) name##_double
#include "convolve_body.h"

paraconv_status pc_cpu_convolve(pc_lane *lane, const pc_convolution *convolution,
                                paraconv_error *error) {
  if (convolution->algorithm == PC_FFT)
    return pc_cpu_fft(lane, convolution, error);
  if (convolution->algorithm == PC_FUSED)
    return pc_cpu_march(lane, convolution, error);
  if (convolution->algorithm == PC_THIN || convolution->algorithm == PC_FILL_OUT)
    return pc_cpu_thinning(lane, convolution, error);
  if (convolution->algorithm == PC_WIDE)
    return pc_cpu_wide(lane, convolution, error);
  const pc_taps *taps = convolution->taps;
  const int64_t cost =
      (int64_t)taps[0].count * taps[1].count * taps[2].count * convolution->components;
  return pc_cpu_for_segments(lane, convolution->size, cost,
                             convolution->type == PARACONV_FLOAT32 ? convolve_segment_float
                                                                   : convolve_segment_double,
                             convolution, error);
}
