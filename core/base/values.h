/* Writing values of any type. Shared by the CPU and the GPU. */
#ifndef PARACONV_VALUES_H
#define PARACONV_VALUES_H

#include "base/findings.h"

#include <float.h>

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

/* A denominator below the normal numbers has lost its digits. */
PC_INLINE double pc_ratio(double numerator, double denominator) {
  return denominator >= DBL_MIN ? numerator / denominator : NAN;
}

PC_INLINE double pc_largest(paraconv_type type) {
  return type == PARACONV_FLOAT32 ? FLT_MAX : DBL_MAX;
}

/* What was made of a finite `source` is kept within plus and minus `most`. */
#define PC_SATURATE(made, source, most) \
  ((source) - (source) != 0 ? (made) \
   : (made) > (most)        ? (most) \
   : (made) < -(most)       ? -(most) \
                            : (made))

#endif
