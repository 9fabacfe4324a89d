/* Strided values of any type. Shared by the CPU and the GPU. */
#ifndef PARACONV_ARRAY_H
#define PARACONV_ARRAY_H

#include "paraconv.h"

#include <stdbool.h>

#ifdef __CUDACC__
#define PC_INLINE static __host__ __device__ __forceinline__
#else
#define PC_INLINE static inline __attribute__((always_inline))
#endif

/* Before a loop of a fixed length, whose arrays then stay in registers. */
#if defined(__CUDA_ARCH__)
#define PC_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define PC_UNROLL
#else
#define PC_UNROLL _Pragma("GCC unroll 16")
#endif

/* Values in a back end's memory. Strides count values. */
typedef struct pc_array {
  void *data;
  paraconv_type type;
  int64_t stride[3];
  int64_t component_stride;
} pc_array;

/* Calls VISIT(enumerator, C type) for each type. */
#define PC_EACH_TYPE(VISIT) \
  VISIT(PARACONV_FLOAT32, float) \
  VISIT(PARACONV_FLOAT64, double) \
  VISIT(PARACONV_INT8, int8_t) \
  VISIT(PARACONV_UINT8, uint8_t) \
  VISIT(PARACONV_INT16, int16_t) \
  VISIT(PARACONV_UINT16, uint16_t) \
  VISIT(PARACONV_INT32, int32_t) \
  VISIT(PARACONV_UINT32, uint32_t) \
  VISIT(PARACONV_INT64, int64_t) \
  VISIT(PARACONV_UINT64, uint64_t)

PC_INLINE bool pc_is_real(paraconv_type type) {
  return type == PARACONV_FLOAT32 || type == PARACONV_FLOAT64;
}

/* Whether a float holds every value of the type. */
static inline bool pc_fits_float(paraconv_type type) {
  return type == PARACONV_FLOAT32 || paraconv_type_size(type) <= 2;
}

PC_INLINE int64_t pc_offset(const pc_array *array, int64_t x, int64_t y, int64_t z) {
  return x * array->stride[0] + y * array->stride[1] + z * array->stride[2];
}

PC_INLINE double pc_read(const pc_array *array, int64_t offset) {
  if (array->type == PARACONV_FLOAT32)
    return ((const float *)array->data)[offset];
  if (array->type == PARACONV_FLOAT64)
    return ((const double *)array->data)[offset];
  switch (array->type) {
#define PC_READ_CASE(name, T) \
  case name: \
    return (double)((const T *)array->data)[offset];
    PC_EACH_TYPE(PC_READ_CASE)
#undef PC_READ_CASE
  }
  return 0;
}

#endif
