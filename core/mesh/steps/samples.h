/* The steps that read a job's inputs into the mesh's order, and look at what they hold. */
#ifndef PARACONV_MESH_STEPS_SAMPLES_H
#define PARACONV_MESH_STEPS_SAMPLES_H

#include "mesh/steps/common.h"
#include "program/moments.h"
#include "program/operand.h"

/* What is averaged. */
typedef enum pc_subject {
  PC_THE_VALUES,
  PC_THE_WEIGHT, /* under the sizes alone */
  PC_THE_NANS    /* no value: each sample whose NaN spreads has a weight of 1 */
} pc_subject;

/* A sample's state. */
enum {
  PC_COUNTS = 1,  /* it is valid and its weight is not 0, whatever its size */
  PC_SPREADS = 2, /* as NaN */
  PC_UNEVEN = 4,  /* some of its values are missing, and some are not */
  PC_NEGATIVE = 8,
  PC_MARKED = 16,
  PC_STATES = 5
};

typedef struct pc_reading_of {
  pc_array input, weight, blank; /* the last two may have no `data` */
  pc_masking masking;
  const int32_t *user; /* each sample's index in them */
  pc_places places;    /* for a vector on the globe */
  int32_t first, components;
  int32_t crossed; /* if not 0, the input's components, of which `first` is a pc_cross_pick group */
  bool east_north; /* the first two components become x, y and z */
  pc_subject subject;
} pc_reading_of;

typedef struct pc_sample {
  double weight, values[PC_MOST_VALUES];
  int state;
} pc_sample;

PC_INLINE int pc_values_of(const pc_reading_of *from) {
  return from->subject == PC_THE_VALUES ? from->components + from->east_north
                                        : from->subject == PC_THE_WEIGHT;
}

PC_INLINE double pc_read_component(const pc_reading_of *from, int64_t at, int component) {
  return pc_read(&from->input,
                 at * from->input.stride[0] + component * from->input.component_stride);
}

PC_INLINE pc_sample pc_read_sample(const pc_reading_of *from, int64_t i) {
  const int64_t at = from->user[i];
  pc_sample sample = {0, {0}, 0};
  if (from->blank.data &&
      ((const uint8_t *)from->blank.data)[at * from->blank.stride[0]] & from->masking.blank_bits)
    return sample;
  const double weight = from->weight.data ? pc_read(&from->weight, at * from->weight.stride[0]) : 1;
  const pc_marks *marks = &from->masking.marks;
  double values[PC_MOST_VALUES] = {0};
  int missing = 0, wild = 0;
  PC_UNROLL for (int c = 0; c < PC_MOST_VALUES; c++) {
    if (c >= from->components)
      break;
    const double stored = pc_read_component(
        from, at, from->crossed ? pc_cross_pick(from->crossed, from->first, c) : from->first + c);
    values[c] = pc_unmarked(marks, stored);
    missing += isnan(values[c]) != 0;
    wild += !isfinite(values[c]);
    sample.state |= fabs(stored - marks->marker) <= marks->tolerance ? PC_MARKED : 0;
  }
  sample.state |= missing % from->components || wild % from->components ? PC_UNEVEN : 0;
  for (int c = 0; c < from->crossed; c++)
    missing += isnan(pc_unmarked(marks, pc_read_component(from, at, c))) != 0;
  if ((missing || isnan(weight)) && from->masking.drop_nan)
    return sample;
  if (weight != 0)
    sample.state |= wild || missing || !isfinite(weight) ? PC_SPREADS
                    : weight < 0                         ? PC_NEGATIVE
                                                         : PC_COUNTS;
  if (from->subject == PC_THE_NANS) {
    sample.weight = (sample.state & PC_SPREADS) != 0;
  } else if (from->subject == PC_THE_WEIGHT && !(sample.state & PC_SPREADS)) {
    sample.weight = 1, sample.values[0] = weight, sample.state |= PC_COUNTS;
  } else if (sample.state & PC_COUNTS) {
    sample.weight = weight;
    PC_UNROLL for (int c = 0; c < PC_MOST_VALUES; c++) sample.values[c] = values[c];
    if (from->east_north) {
      double frame[3][3];
      pc_local_frame(&from->places, i, frame);
      PC_UNROLL for (int a = 0; a < 3; a++) sample.values[a] =
          values[0] * frame[0][a] + values[1] * frame[1][a];
      sample.values[3] = values[2];
    }
  }
  return sample;
}

/* Of the samples in a list, or of all. `sizes` has one for each item. */
typedef struct pc_weigh_arguments {
  pc_reading_of from;
  const int32_t *list;
  const double *sizes;
  pc_carried to;
  uint8_t *states;
} pc_weigh_arguments;

PC_INLINE void pc_weigh_item(const pc_weigh_arguments *call, int64_t item) {
  const int64_t i = call->list ? call->list[item] : item;
  const pc_sample sample = pc_read_sample(&call->from, i);
  const double size = call->sizes[item];
  call->to.weights[i] = sample.weight * (call->from.subject == PC_THE_NANS ? size > 0 : size);
  PC_UNROLL for (int v = 0; v < PC_MOST_VALUES; v++) {
    if (v < pc_values_of(&call->from))
      call->to.values[v * call->to.pitch + i] = sample.values[v];
  }
  call->states[i] = (uint8_t)sample.state;
}

/* Gives samples that were weighed for PC_THE_WEIGHT their true sizes, in the user's order. */
typedef struct pc_sizes_arguments {
  const double *weights;
  const int32_t *user;
  double unit, *sizes;
} pc_sizes_arguments;

PC_INLINE void pc_sizes_item(const pc_sizes_arguments *call, int64_t i) {
  call->sizes[call->user[i]] = call->weights[i] * call->unit;
}

/* A hash of what each listed sample holds. */
typedef struct pc_fingerprint_arguments {
  pc_reading_of from;
  const int32_t *list;
  uint64_t *prints;
} pc_fingerprint_arguments;

PC_INLINE void pc_fingerprint_item(const pc_fingerprint_arguments *call, int64_t item) {
  const pc_sample sample = pc_read_sample(&call->from, call->list[item]);
  uint64_t print = pc_hash(0, sample.weight);
  PC_UNROLL for (int v = 0; v < PC_MOST_VALUES; v++) print = pc_hash(print, sample.values[v]);
  call->prints[item] = print;
}

/* Keys as in findings.h: of minus the least and of the greatest value that has weight, of the
 * greatest weight, and then 1 for each state that was met. */
enum { PC_HEAVIEST = 2 * PC_MOST_VALUES, PC_MET, PC_SURVEY_KEYS = PC_MET + PC_STATES };

typedef struct pc_survey_arguments {
  pc_carried from;
  const uint8_t *states;
  int64_t count;
  int32_t values;
  unsigned long long *keys;
} pc_survey_arguments;

PC_INLINE void pc_survey_item(const pc_survey_arguments *call, int64_t item) {
#ifdef __CUDA_ARCH__
  const int64_t begin = item, end = call->count, step = (end + PC_STRETCH - 1) / PC_STRETCH;
#else
  const int64_t begin = item * PC_STRETCH, step = 1;
  const int64_t end = begin + PC_STRETCH < call->count ? begin + PC_STRETCH : call->count;
#endif
  double most[PC_MET];
  PC_UNROLL for (int k = 0; k < PC_MET; k++) most[k] = -INFINITY;
  int states = 0;
  for (int64_t i = begin; i < end; i += step) {
    const double weight = call->from.weights[i];
    states |= call->states[i];
    most[PC_HEAVIEST] = weight > most[PC_HEAVIEST] ? weight : most[PC_HEAVIEST];
    PC_UNROLL for (int k = 0; k < PC_HEAVIEST; k++) {
      if (k / 2 >= call->values || weight == 0)
        break;
      const double value = (k % 2 ? 1 : -1) * call->from.values[k / 2 * call->from.pitch + i];
      most[k] = value > most[k] ? value : most[k];
    }
  }
  PC_UNROLL for (int k = 0; k < PC_MET; k++) pc_raise_to(&call->keys[k], pc_key_of(most[k]));
  for (int bit = 0; bit < PC_STATES; bit++)
    pc_raise_to(&call->keys[PC_MET + bit], states >> bit & 1);
}

#endif
