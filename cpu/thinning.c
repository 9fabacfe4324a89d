/* The two passes of kernel/thinning.h on the CPU.
 *
 * A strip of x marches along the axis, with the thin samples in reach as a ring of rows. */
#include "cpu.h"

#include <string.h>

/* Shorter strips wait more for memory, and longer ones leave the cache. Whole vectors let a row be
 * summed in place.
 */
enum { STRIP = 512, BATCH = 16, VECTORS = 64 };

/* Thin samples of one march: many times the ring, which each march has to fill first. */
enum { MARCH = 256 };

typedef struct strip {
  const pc_cpu *cpu;
  const pc_convolution *job;
  const float *weights;
  int axis, step, component;
  int64_t x, length, third, first, end; /* the last two count outputs along the axis */
} strip;

static float *output_row(const strip *at, int64_t index) {
  const pc_array *out = &at->job->out;
  return (float *)out->data + at->x * out->stride[0] + at->third * out->stride[3 - at->axis] +
         index * out->stride[at->axis] + at->component * out->component_stride;
}

static void read_row(const strip *at, const pc_sampler *in, int64_t index, float *row) {
  const pc_segment segment = {at->x, at->axis == 1 ? index : at->third,
                              at->axis == 1 ? at->third : index, at->length};
  pc_cpu_read_float(in, segment, at->component, row);
}

static void ask_ahead(const strip *at, int64_t index) {
  const pc_sampler *in = &at->job->in;
  const int64_t size = pc_size_of(in->array.type);
  const int64_t ahead = index + PC_ROWS_AHEAD;
  const int64_t offset =
      pc_locate(in, at->x, at->axis == 1 ? ahead : at->third, at->axis == 1 ? at->third : ahead)
          .index;
  pc_ask_for_row((const char *)in->array.data + offset * size, 0, at->length * size);
}

PC_VECTORISED static int keep_finite(float *row, int64_t length) {
  int flags = 0;
  for (int64_t i = 0; i < length; i++) {
    const bool finite = row[i] - row[i] == 0;
    flags |= finite ? 0 : PC_FOUND_INFINITY;
    row[i] = finite ? row[i] : 0;
  }
  return flags;
}

static int thin(const strip *at) {
  _Alignas(64) float ring[PC_PHASE_TAPS][STRIP], batch[BATCH][STRIP] = {0};
  const float *rows[1 + BATCH];
  float weights[1 + BATCH] = {1};
  const int64_t length = pc_round_up(at->length, VECTORS);
  int flags = 0;
  for (int64_t q = at->first; q < at->end + PC_PHASE_TAPS - 1; q++) {
    memset(ring[q % PC_PHASE_TAPS], 0, sizeof *ring);
    for (int phase = 0; phase < at->step; phase += BATCH) {
      const int count = (int)pc_min(BATCH, at->step - phase);
      for (int r = 0; r < count; r++) {
        ask_ahead(at, q * at->step + phase + r);
        read_row(at, &at->job->in, q * at->step + phase + r, batch[r]);
        flags |= keep_finite(batch[r], length);
        rows[1 + r] = batch[r];
      }
      for (int64_t k = pc_max(0, q - at->end + 1); k < PC_PHASE_TAPS && q - k >= at->first; k++) {
        float *sums = ring[(q - k) % PC_PHASE_TAPS];
        rows[0] = sums;
        for (int64_t r = 0; r < count; r++)
          weights[1 + r] = at->weights[(phase + r) * PC_PHASE_TAPS + k];
        at->cpu->sums.in_float(sums, length, rows, weights, 1 + count, 0);
      }
    }
    const int64_t done = q - PC_PHASE_TAPS + 1;
    if (done >= at->first)
      memcpy(output_row(at, done), ring[done % PC_PHASE_TAPS], (size_t)at->length * sizeof **ring);
  }
  return flags;
}

PC_VECTORISED static void store(const pc_convolution *job, const float *restrict sums,
                                int64_t length, float *restrict out) {
  const float gain = (float)job->gain;
  const int64_t stride = job->out.stride[0];
  if (stride == 1 && !job->accumulate)
    for (int64_t i = 0; i < length; i++)
      out[i] = PC_SATURATE(gain * sums[i], sums[i], FLT_MAX);
  else
    for (int64_t i = 0; i < length; i++)
      if (!job->accumulate || isfinite(out[i * stride]))
        out[i * stride] = PC_SATURATE(gain * sums[i], sums[i], FLT_MAX);
}

static int fill_out(const strip *at) {
  _Alignas(64) float ring[PC_PHASE_TAPS][STRIP], sums[STRIP];
  const float *rows[PC_PHASE_TAPS];
  pc_sampler in = at->job->in;
  pc_axis_map *map = &in.map[at->axis];
  const int64_t start = map->start;
  map->start = map->begin;
  int64_t loaded = pc_floor_div(start + at->first, at->step) - map->begin - PC_PHASE_TAPS + 1;
  for (int64_t i = at->first; i < at->end; i++) {
    const int64_t q = pc_floor_div(start + i, at->step), phase = start + i - q * at->step;
    for (; loaded <= q - map->begin; loaded++)
      read_row(at, &in, loaded, ring[loaded % PC_PHASE_TAPS]);
    for (int k = 0; k < PC_PHASE_TAPS; k++)
      rows[k] = ring[(loaded - 1 - k) % PC_PHASE_TAPS];
    at->cpu->sums.in_float(sums, at->length, rows, at->weights + phase * PC_PHASE_TAPS,
                           PC_PHASE_TAPS, 0);
    pc_ask_for_row(output_row(at, i), at->job->out.stride[at->axis] * 4, at->length * 4);
    store(at->job, sums, at->length, output_row(at, i));
  }
  return 0;
}

static int64_t march_of(const pc_convolution *job) {
  return job->algorithm == PC_THIN
             ? MARCH
             : (int64_t)MARCH / PC_PHASE_TAPS * job->taps[job->dimensions - 1].count;
}

/* The segment's y counts strips, and its z marches. */
static int run_strips(const pc_cpu *cpu, const void *argument, pc_segment segment) {
  const pc_convolution *job = argument;
  const int axis = job->dimensions - 1;
  const int64_t strips = pc_ceil_div(job->size[0], STRIP), x = segment.y % strips * STRIP,
                march = march_of(job);
  strip at = {cpu,
              job,
              job->taps[axis].weights,
              axis,
              job->taps[axis].count / PC_PHASE_TAPS,
              0,
              x,
              pc_min(STRIP, job->size[0] - x),
              segment.y / strips,
              segment.z * march,
              pc_min((segment.z + 1) * march, job->size[axis])};
  int flags = 0;
  for (; at.component < job->components; at.component++)
    flags |= (job->algorithm == PC_THIN ? thin : fill_out)(&at);
  return flags;
}

paraconv_status pc_cpu_thinning(pc_lane *lane, const pc_convolution *convolution,
                                paraconv_error *error) {
  const int axis = convolution->dimensions - 1;
  const int64_t size[3] = {1,
                           pc_ceil_div(convolution->size[0], STRIP) * convolution->size[3 - axis],
                           pc_ceil_div(convolution->size[axis], march_of(convolution))};
  return pc_cpu_for_segments(lane, size,
                             (int64_t)STRIP * PC_PHASE_TAPS * convolution->taps[axis].count,
                             run_strips, convolution, error);
}
