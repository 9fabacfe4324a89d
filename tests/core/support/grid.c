/* Reads and writes values of any type. */
#include "grid.h"

const type_facts TYPES[TYPE_COUNT] = {
    {"float32", 4, -INFINITY, INFINITY}, {"float64", 8, -INFINITY, INFINITY},
    {"int8", 1, INT8_MIN, INT8_MAX},     {"uint8", 1, 0, UINT8_MAX},
    {"int16", 2, INT16_MIN, INT16_MAX},  {"uint16", 2, 0, UINT16_MAX},
    {"int32", 4, INT32_MIN, INT32_MAX},  {"uint32", 4, 0, UINT32_MAX},
    {"int64", 8, -0x1p63, 0x1p63},       {"uint64", 8, 0, 0x1p64},
};

#define FOR_EACH_TYPE(CASE) \
  CASE(PARACONV_FLOAT32, float) \
  CASE(PARACONV_FLOAT64, double) \
  CASE(PARACONV_INT8, int8_t) \
  CASE(PARACONV_UINT8, uint8_t) \
  CASE(PARACONV_INT16, int16_t) \
  CASE(PARACONV_UINT16, uint16_t) \
  CASE(PARACONV_INT32, int32_t) \
  CASE(PARACONV_UINT32, uint32_t) \
  CASE(PARACONV_INT64, int64_t) \
  CASE(PARACONV_UINT64, uint64_t)

#define LOAD(name, T) \
  case name: \
    return (double)((const T *)values)[index];

#define STORE(name, T) \
  case name: \
    ((T *)values)[index] = (T)value; \
    break;

double load_value(const void *values, paraconv_type type, int64_t index) {
  switch (type) { FOR_EACH_TYPE(LOAD) }
  return NAN;
}

void store_value(void *values, paraconv_type type, int64_t index, double value) {
  switch (type) { FOR_EACH_TYPE(STORE) }
}
