/* The pointwise stages around the convolution, one sample at a time. Shared by the CPU and the GPU.
 *
 * The load stage turns a field, its weights and its blanks into planar channels. Each channel is
 * convolved like a plain field. The store stage turns the results into the outputs. */
#ifndef PARACONV_STAGES_H
#define PARACONV_STAGES_H

#include "grid/sampler.h"

#include <math.h>

/* What a stage found, as bits. */
enum {
  PC_FOUND_NAN = 1,
  PC_FOUND_HUGE = 2, /* infinite, or large enough to overflow an FFT */
  PC_SATURATED = 4,
  PC_NAN_IN_INTEGER = 8
};

/* An FFT's sums grow by up to its length, 2^31, and the weights multiply them. */
#define PC_HUGE_FLOAT 1e20f
#define PC_HUGE_DOUBLE 1e200

/* The channels of subfilter stress start with rho u (3), then rho u u (6). */
enum { PC_STRESS_PRODUCTS = 3, PC_STRESS_CHANNELS = 9 };

/* What the channels hold. The first `components` are the (weighted) values. */
typedef struct pc_channels {
  int32_t components;
  int32_t count;
  int32_t denominator;  /* the first channel that holds weights, or 0 for none */
  int32_t denominators; /* one for all components, or one each */
  int32_t mask;         /* stress with a density: the channel of valid samples, or 0 for none */
  bool stress;
  bool renormalize; /* blanked samples drop out; otherwise they count as NaN */
  bool drop_nan;    /* so do NaN samples */
  bool keep_holes;
  bool weighted;
  bool use_marker;
  uint32_t blank_bits;
  double marker;
  double kernel_sum;
} pc_channels;

typedef struct pc_inputs {
  pc_channels channels;
  pc_sampler value, weight, blank;
} pc_inputs;

typedef struct pc_load_stage {
  pc_inputs in;
  pc_array out;
  int64_t size[3];
} pc_load_stage;

/* Differences along one axis, as rows of {first offset, count, 3 coefficients}: a row for each
 * output index, or on a uniform axis for the first, the inner and the last ones. */
enum { PC_DIFFERENCE_ROW = 5 };
typedef struct pc_differences {
  const double *rows;
  int64_t start, size; /* of the stage and of the output domain, from that domain's begin */
  bool uniform;
} pc_differences;

typedef struct pc_store_stage {
  pc_inputs in;
  pc_array sums; /* the convolved channels; for the flux they reach beyond `size` */
  pc_array result, residual, stress, energy, flux;
  pc_differences differences[3];
  double direction[3][3]; /* [grid axis][world axis] */
  int64_t size[3];
} pc_store_stage;

typedef struct pc_sample {
  pc_image at;
  double weight;
  bool blanked;
} pc_sample;

PC_INLINE pc_sample pc_find_sample(const pc_inputs *in, int64_t x, int64_t y, int64_t z) {
  pc_sample sample = {pc_locate(&in->value, x, y, z), 1, false};
  if (in->channels.weighted)
    sample.weight = pc_read(&in->weight.array, pc_locate(&in->weight, x, y, z).index);
  if (in->channels.blank_bits && !pc_is_constant(sample.at.marks)) {
    const uint8_t *blank = (const uint8_t *)in->blank.array.data;
    sample.blanked = (blank[pc_locate(&in->blank, x, y, z).index] & in->channels.blank_bits) != 0;
  }
  return sample;
}

PC_INLINE double pc_stored_value(const pc_inputs *in, const pc_sample *sample, int component) {
  const pc_array *array = &in->value.array;
  return pc_read(array, sample->at.index + component * array->component_stride);
}

/* A component of the padded field; NaN where it is missing. */
PC_INLINE double pc_value(const pc_inputs *in, const pc_sample *sample, int component) {
  const double stored = pc_stored_value(in, sample, component);
  const double value = in->channels.use_marker && stored == in->channels.marker ? NAN : stored;
  return isnan(sample->weight) ? NAN : PC_PADDED(value, sample->at.marks, in->value.wall);
}

PC_INLINE void pc_write_real(const pc_array *array, int64_t sample, int component, double value) {
  const int64_t offset = sample + component * array->component_stride;
  if (array->type == PARACONV_FLOAT32)
    ((float *)array->data)[offset] = (float)value;
  else
    ((double *)array->data)[offset] = value;
}

PC_INLINE double pc_read_real(const pc_array *array, int64_t sample, int component) {
  const int64_t offset = sample + component * array->component_stride;
  return array->type == PARACONV_FLOAT32 ? ((const float *)array->data)[offset]
                                         : ((const double *)array->data)[offset];
}

/* Writes any type: an integer is rounded once, ties to even, and clamped. Returns its flags. */
PC_INLINE int pc_write(const pc_array *array, int64_t sample, int component, double value) {
  if (pc_is_real(array->type)) {
    pc_write_real(array, sample, component, value);
    return 0;
  }
  if (isnan(value))
    return PC_NAN_IN_INTEGER;
  const int64_t offset = sample + component * array->component_stride;
  const double whole = rint(value);
  switch (array->type) {
#define PC_WRITE_CASE(name, T, least, most) \
  case name: \
    ((T *)array->data)[offset] = whole <= (double)(least)  ? (T)(least) \
                                 : whole >= (double)(most) ? (T)(most) \
                                                           : (T)whole; \
    return whole < (double)(least) || whole > (double)(most) ? PC_SATURATED : 0;
    PC_WRITE_CASE(PARACONV_INT8, int8_t, INT8_MIN, INT8_MAX)
    PC_WRITE_CASE(PARACONV_UINT8, uint8_t, 0, UINT8_MAX)
    PC_WRITE_CASE(PARACONV_INT16, int16_t, INT16_MIN, INT16_MAX)
    PC_WRITE_CASE(PARACONV_UINT16, uint16_t, 0, UINT16_MAX)
    PC_WRITE_CASE(PARACONV_INT32, int32_t, INT32_MIN, INT32_MAX)
    PC_WRITE_CASE(PARACONV_UINT32, uint32_t, 0, UINT32_MAX)
    PC_WRITE_CASE(PARACONV_INT64, int64_t, INT64_MIN, INT64_MAX)
    PC_WRITE_CASE(PARACONV_UINT64, uint64_t, 0, UINT64_MAX)
#undef PC_WRITE_CASE
  default:
    return 0;
  }
}

/* The two velocity components of stress component k: xx, yy, zz, xy, yz, xz. */
PC_INLINE int pc_stress_row(int k) { return k < 3 ? k : k == 4 ? 1 : 0; }
PC_INLINE int pc_stress_column(int k) { return k < 3 ? k : k == 3 ? 1 : 2; }

PC_INLINE int pc_load_values(const pc_load_stage *stage, const pc_sample *sample, int64_t out) {
  const pc_channels *channels = &stage->in.channels;
  const bool absent = sample->blanked || pc_is_outside(sample->at.marks);
  int flags = 0;
  for (int c = 0; c < channels->components; c++) {
    const double value = absent ? NAN : pc_value(&stage->in, sample, c);
    const bool dropped = absent ? channels->renormalize : channels->drop_nan && isnan(value);
    flags |= !absent && isnan(value) ? PC_FOUND_NAN : 0;
    pc_write_real(&stage->out, out, c, dropped ? 0 : sample->weight * value);
    if (c < channels->denominators)
      pc_write_real(&stage->out, out, channels->denominator + c, dropped ? 0 : sample->weight);
  }
  return flags;
}

PC_INLINE int pc_load_products(const pc_load_stage *stage, const pc_sample *sample, int64_t out) {
  const pc_channels *channels = &stage->in.channels;
  const bool absent = sample->blanked || pc_is_outside(sample->at.marks);
  double u[3];
  for (int c = 0; c < 3; c++)
    u[c] = pc_value(&stage->in, sample, c);
  const bool missing = absent || isnan(u[0]) || isnan(u[1]) || isnan(u[2]);
  const bool dropped = absent ? channels->renormalize : channels->drop_nan && missing;
  const double density = dropped ? 0 : missing ? NAN : sample->weight;
  for (int c = 0; c < 3; c++) {
    u[c] = dropped ? 0 : u[c];
    pc_write_real(&stage->out, out, c, density * u[c]);
  }
  for (int k = 0; k < 6; k++)
    pc_write_real(&stage->out, out, PC_STRESS_PRODUCTS + k,
                  density * u[pc_stress_row(k)] * u[pc_stress_column(k)]);
  if (channels->denominator)
    pc_write_real(&stage->out, out, channels->denominator, density);
  if (channels->mask)
    pc_write_real(&stage->out, out, channels->mask, dropped ? 0 : 1);
  return missing && !absent ? PC_FOUND_NAN : 0;
}

/* Fills every channel at one sample. Returns its flags. */
PC_INLINE int pc_load_sample(const pc_load_stage *stage, int64_t x, int64_t y, int64_t z) {
  const pc_sample sample = pc_find_sample(&stage->in, x, y, z);
  const int64_t out = pc_offset(&stage->out, x, y, z);
  return stage->in.channels.stress ? pc_load_products(stage, &sample, out)
                                   : pc_load_values(stage, &sample, out);
}

PC_INLINE double pc_ratio(double numerator, double denominator) {
  return denominator > 0 ? numerator / denominator : NAN;
}

PC_INLINE int pc_store_values(const pc_store_stage *stage, int64_t x, int64_t y, int64_t z) {
  const pc_channels *channels = &stage->in.channels;
  const pc_sample sample = pc_find_sample(&stage->in, x, y, z);
  const int64_t at = pc_offset(&stage->sums, x, y, z), out = pc_offset(&stage->result, x, y, z);
  const bool reads_input = channels->keep_holes || stage->residual.data;
  int flags = 0;
  for (int c = 0; c < channels->components; c++) {
    double result = pc_read_real(&stage->sums, at, c);
    if (channels->denominator) {
      const int channel = channels->denominator + (channels->denominators > 1 ? c : 0);
      result = pc_ratio(result, pc_read_real(&stage->sums, at, channel)) *
               (channels->weighted ? 1 : channels->kernel_sum);
    }
    const double input = reads_input ? pc_value(&stage->in, &sample, c) : 0;
    if (sample.blanked)
      result = pc_stored_value(&stage->in, &sample, c);
    else if (channels->keep_holes && isnan(input))
      result = NAN;
    flags |= pc_write(&stage->result, out, c, result);
    if (stage->residual.data)
      pc_write_real(&stage->residual, pc_offset(&stage->residual, x, y, z), c,
                    sample.blanked ? 0 : input - result);
  }
  return flags;
}

/* The filtered velocity at offset `at` of the sums. Returns the sum of the weights there. */
PC_INLINE double pc_filtered_velocity(const pc_store_stage *stage, int64_t at, double u[3]) {
  const pc_channels *channels = &stage->in.channels;
  const double *sums = (const double *)stage->sums.data + at;
  const int64_t channel = stage->sums.component_stride;
  const double total =
      channels->denominator ? sums[channels->denominator * channel] : channels->kernel_sum;
  const double scale = channels->denominator ? pc_ratio(1, total) : 1 / channels->kernel_sum;
  for (int c = 0; c < 3; c++)
    u[c] = sums[c * channel] * scale;
  return total;
}

/* -stress : strain. The stress is symmetric, so the velocity gradient can stand for the strain. */
PC_INLINE double pc_energy_flux(const pc_store_stage *stage, int64_t x, int64_t y, int64_t z,
                                const double centre[3], const double stress[6]) {
  const int64_t at = pc_offset(&stage->sums, x, y, z);
  double flux = 0;
  for (int axis = 0; axis < 3; axis++) {
    const pc_differences *along = &stage->differences[axis];
    const int64_t i = along->start + (axis == 0 ? x : axis == 1 ? y : z);
    const int64_t kind = i == 0 ? 0 : i == along->size - 1 ? 2 : 1;
    const double *row = along->rows + PC_DIFFERENCE_ROW * (along->uniform ? kind : i);
    const double *d = stage->direction[axis];
    const double traction[3] = {stress[0] * d[0] + stress[3] * d[1] + stress[5] * d[2],
                                stress[3] * d[0] + stress[1] * d[1] + stress[4] * d[2],
                                stress[5] * d[0] + stress[4] * d[1] + stress[2] * d[2]};
    for (int k = 0; k < 3; k++) {
      const int offset = (int)row[0] + k;
      if (k >= row[1] ||
          offset == 0) /* the coefficients sum to zero, so the centre is the origin */
        continue;
      double u[3];
      pc_filtered_velocity(stage, at + offset * stage->sums.stride[axis], u);
      for (int c = 0; c < 3; c++)
        flux -= row[2 + k] * traction[c] * (u[c] - centre[c]);
    }
  }
  return flux;
}

PC_INLINE int pc_store_stress(const pc_store_stage *stage, int64_t x, int64_t y, int64_t z) {
  const pc_channels *channels = &stage->in.channels;
  const pc_sample sample = pc_find_sample(&stage->in, x, y, z);
  const int64_t at = pc_offset(&stage->sums, x, y, z);
  double u[3], stress[6];
  const double total = pc_filtered_velocity(stage, at, u);

  /* Where samples dropped out, K is the renormalised one. */
  const int mask = channels->weighted ? channels->mask : channels->denominator;
  double scale = mask ? pc_ratio(channels->kernel_sum, pc_read_real(&stage->sums, at, mask)) : 1;
  for (int c = 0; c < 3; c++)
    if (channels->keep_holes && isnan(pc_value(&stage->in, &sample, c)))
      scale = NAN;
  for (int k = 0; k < 6; k++)
    stress[k] = sample.blanked ? 0
                               : scale * (pc_read_real(&stage->sums, at, PC_STRESS_PRODUCTS + k) -
                                          total * u[pc_stress_row(k)] * u[pc_stress_column(k)]);

  for (int c = 0; c < 3; c++)
    pc_write_real(&stage->result, pc_offset(&stage->result, x, y, z), c,
                  sample.blanked ? pc_stored_value(&stage->in, &sample, c)
                  : isnan(scale) ? NAN
                                 : u[c]);
  for (int k = 0; k < 6 && stage->stress.data; k++)
    pc_write_real(&stage->stress, pc_offset(&stage->stress, x, y, z), k, stress[k]);
  if (stage->energy.data)
    pc_write_real(&stage->energy, pc_offset(&stage->energy, x, y, z), 0,
                  (stress[0] + stress[1] + stress[2]) / 2);
  if (stage->flux.data)
    pc_write_real(&stage->flux, pc_offset(&stage->flux, x, y, z), 0,
                  sample.blanked ? 0 : pc_energy_flux(stage, x, y, z, u, stress));
  return 0;
}

#endif
