/* The steps on one tile, as a back end is asked for them. */
#ifndef PARACONV_CALLS_H
#define PARACONV_CALLS_H

#include "program/program.h"

/* A field as a map reads it, with index 0 at the map's first sample. */
typedef struct pc_reader {
  pc_sampler from; /* `data` is NULL for no field */
  pc_reading reading;
  bool marked;          /* the call's marks apply */
  bool inside;          /* no index needs folding */
  int64_t origin;       /* if so, the offset of the first sample */
  int64_t group_stride; /* 0 if all groups share it */
} pc_reader;

typedef struct pc_writer {
  pc_array to; /* `data` is NULL if it is not wanted */
  int64_t group_stride;
} pc_writer;

typedef struct pc_map_call {
  const pc_map *map;
  int64_t size[3];
  int32_t groups;
  pc_reader reads[PC_MOST_READS];
  pc_writer writes[PC_MOST_WRITES];
  pc_masking masking;
  pc_axis_rows differences[3];
  double settings[PC_SETTINGS];
} pc_map_call;

/* The weights along one axis, or for a dense kernel all of them. */
typedef struct pc_taps {
  const void *weights;      /* in the back end's memory; NULL leaves the axis alone */
  const void *host_weights; /* the same values */
  int32_t count;
  bool varying; /* `weights` are rows of spans and taps (see stencil.h), from output 0 */
  double sum;   /* of a line: what it scales the boundary value by */
  pc_fit fit;
} pc_taps;

/* Three sums, each of which takes `slopes` along one axis. They are turned into the world's axes.
 */
typedef struct pc_gradient {
  pc_taps slopes[3];
  double direction[3][3]; /* [grid axis][world axis] */
  int64_t stride;         /* between the three in `out`, whose `data` may be NULL */
  pc_array magnitude;     /* and so may this one's */
} pc_gradient;

/* out[i] = sum of weight k times in[i + k], for each component.
 *
 * PC_THIN takes what is not finite as 0, and then finds PC_FOUND_INFINITY. PC_FILL_OUT has the
 * index of output 0 as its map's start; with `accumulate` it replaces only the finite values of
 * `out`. */
typedef struct pc_convolution {
  pc_algorithm algorithm;
  pc_sampler in;
  paraconv_type type; /* the work type: of the taps and the sums */
  pc_array out;       /* of that type, or after pc_fuse_store of any, written as pc_write does */
  pc_array
      residual; /* after pc_fuse_store, if `data` is set: `own` less the unrounded sum, in double */
  pc_array own; /* the input at the outputs. With `residual` or `mask`, on the last pass */
  int64_t size[3];
  int32_t components;
  int32_t dimensions; /* of the domain */
  bool accumulate;    /* add to `out` */
  double gain;        /* 1, or 2 for halved weights. It takes no finite sum to infinity */
  bool dense;         /* taps[0] has the weights, in rows of row_pitch */
  int64_t row_pitch;
  pc_taps taps[3];

  /* After pc_fuse_masked_filter: renormalise over the valid samples, to `kernel_sum`. Between
   * passes, each component's sums of validity lie `components` planes after those of its values. */
  const pc_masking *mask;
  double kernel_sum;
  bool first, last;  /* of a term's passes: these read the input, and write the result */
  double valid_wall; /* a valid sample of the padding, as the passes before have scaled it */

  const pc_marks *survey; /* if set, the pass scans what it reads, for `survey_flags` */
  int survey_flags;

  int32_t warps_per_block; /* general */
  paraconv_storage weights_storage, input_storage;

  int64_t fft_size[3];  /* if less than the outputs read, the period of the field */
  double bounds[2];     /* FFT: what the exact sums lie within */
  void *spectrum;       /* of the weights. Each of these holds pc_fft_bytes */
  void *fft_buffers[2]; /* the transform, and scratch */

  pc_sampler weight; /* with `mask`, after pc_is_weighted_filter: mapped like `in`; or no `data` */

  const pc_gradient *gradient; /* after pc_fuse_gradient */
} pc_convolution;

/* One pass of moments.h, with a line of taps along `axis`, or with all of a dense kernel's. Every
 * array has the weights' type. */
typedef struct pc_moments_pass {
  pc_algorithm algorithm;
  pc_sampler in;   /* for each group, its parts without W, or on the first pass its values */
  pc_array weight; /* W, laid out like `in`; `data` is NULL if it is `constant_weight` throughout */
  double constant_weight;
  bool first, last;
  int32_t width, groups;
  int64_t size[3];

  int axis;
  pc_taps taps[3];   /* taps[axis] has the weights */
  int64_t row_pitch; /* of dense weights; 0 for a line */

  pc_array out;        /* the parts, in any order that the next pass reads; or the covariance */
  pc_array out_weight; /* `data` may be NULL */
  pc_array mean;       /* on the last pass of double weights, or after pc_fuse_mean */
} pc_moments_pass;

/* Adds the values of a box, which are doubles, to the bins of base/sums.h. */
typedef struct pc_reduction {
  pc_array values;
  int64_t size[3];
  pc_axis_rows sizes[3]; /* a sample's is their product; an axis without rows gives 1 */
  int64_t *bins;
  bool by_plane; /* each index along the last axis has bins of its own */
} pc_reduction;

/* Between `count` lines of `length` reals, `pitch` apart, and dense lines of length / 2 + 1 complex
 * numbers, unscaled. The inverse spoils the spectrum. */
typedef struct pc_line_transform {
  paraconv_type type;
  void *reals, *spectrum;
  int64_t length, pitch, count;
  bool inverse;
} pc_line_transform;

/* Reals in a row of an in-place real transform. */
PC_INLINE int64_t pc_fft_pitch(const int64_t size[3]) { return size[0] / 2 * 2 + 2; }

PC_INLINE int64_t pc_fft_bytes(const int64_t size[3], paraconv_type type) {
  return pc_fft_pitch(size) * size[1] * size[2] * (type == PARACONV_FLOAT32 ? 4 : 8);
}

#endif
