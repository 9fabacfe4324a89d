/* One convolution, as a back end is asked for it. */
#ifndef PARACONV_CONVOLUTION_H
#define PARACONV_CONVOLUTION_H

#include "engine/stages.h"

typedef enum pc_algorithm {
  PC_FUSED,   /* separable, all axes in one sweep */
  PC_PASSES,  /* separable, along x and y or along one axis */
  PC_DENSE,   /* register-tiled */
  PC_GENERAL, /* dense, or along one axis, at any size */
  PC_FFT
} pc_algorithm;

/* The most taps along an axis that the GPU's tuned kernels take. */
enum {
  PC_FUSED_MOST_TAPS = 17, /* the partial sums along z must fit in registers */
  PC_PASS_MOST_TAPS = 129  /* one unblocked float sum on each axis stays within the error bound */
};

/* Along x and y at once, separable or dense: the tile must fit in 64 KiB of shared memory. */
PC_INLINE int pc_plane_most_taps(paraconv_type work_type) {
  return work_type == PARACONV_FLOAT32 ? 49 : 33;
}

/* The GPU kernels that march along z address a plane of their input with 32 bits. */
enum { PC_MOST_PLANE_VALUES = INT32_MAX };

/* The weights along one axis, or for a dense kernel all of them. */
typedef struct pc_taps {
  const void *weights;      /* in the back end's memory; NULL leaves the axis alone */
  const void *host_weights; /* the same values */
  int32_t count;
  bool varying; /* `weights` are rows of spans and taps (see stencil.h), from output 0 */
} pc_taps;

/* out[i] = sum of weight k times in[i + k], for each component. */
typedef struct pc_convolution {
  pc_algorithm algorithm;
  pc_sampler in;
  pc_array out; /* of the work type */
  int64_t size[3];
  int32_t components;
  int32_t dimensions; /* of the domain */
  bool accumulate;    /* add to `out` */
  bool dense;         /* taps[0] has the weights, in rows of row_pitch */
  int64_t row_pitch;
  pc_taps taps[3];

  const pc_channels *mask; /* fused: renormalise as the load and store stages would */

  int32_t warps_per_block; /* general */
  paraconv_storage weights_storage, input_storage;

  int64_t fft_size[3];
  void *spectrum;       /* of the weights. Each of these holds pc_fft_bytes */
  void *fft_buffers[2]; /* the transform, and scratch */
} pc_convolution;

/* Reals in a row of an in-place real transform. */
PC_INLINE int64_t pc_fft_pitch(const int64_t size[3]) { return size[0] / 2 * 2 + 2; }

PC_INLINE int64_t pc_fft_bytes(const int64_t size[3], paraconv_type type) {
  return pc_fft_pitch(size) * size[1] * size[2] * (type == PARACONV_FLOAT32 ? 4 : 8);
}

#endif
