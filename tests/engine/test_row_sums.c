/* The CPU's inner loops in every instruction set that this processor has, not only the widest. */
#include "base/values.h"
#include "cpu.h"
#include "harness.h"

/* Checks one function against long double sums, and that an output has the same bits alone. */
#define CHECK_ROW_SUM(T, function, bound) \
  do { \
    __typeof__(T) *values = SCRATCH(T, length + count), *weights = SCRATCH(T, count), \
                  *out = SCRATCH(T, length); \
    const T **rows = SCRATCH(const T *, count); \
    for (int64_t i = 0; i < length + count; i++) \
      values[i] = (T)random_real(-1, 1); \
    for (int k = 0; k < count; k++) { \
      weights[k] = (T)(random_real(0, 1) / count); \
      rows[k] = values + k; \
    } \
    (function)(out, length, rows, weights, count, (T)0.25); \
    for (int64_t i = 0; i < length; i++) { \
      long double expected = 0.25; \
      for (int k = 0; k < count; k++) { \
        expected += (long double)weights[k] * values[i + k]; \
        rows[k] = values + i + k; \
      } \
      T alone = 0; \
      (function)(&alone, 1, rows, weights, count, (T)0.25); \
      CHECK(fabsl(out[i] - expected) <= (bound) && alone == out[i]); \
    } \
  } while (0)

TEST_CASES(rows, each_instruction_set_sums_right_and_alike_all_along_a_row, 60) {
  pc_row_sums usable[PC_INSTRUCTION_SETS];
  const int64_t length = random_int(1, 200);
  const int count = (int)random_int(1, 200);
  for (int set = 0, sets = pc_usable_row_sums(usable); set < sets; set++) {
    snprintf(case_note(), CASE_NOTE_SIZE, "%s", usable[set].instructions);
    CHECK_ROW_SUM(float, usable[set].in_float, 1e-6);
    CHECK_ROW_SUM(double, usable[set].in_double, 1e-14);
  }
}

/* Checks `along` and `across` against the bits of the plain sum of rows. */
#define CHECK_BLOCKED_SUMS(T, loops) \
  do { \
    const int64_t pitch = length + PC_LINE_BYTES, total = pitch + (count + PC_GROUP) * step; \
    __typeof__(T) *values = SCRATCH(T, total), *weights = SCRATCH(T, count), \
                  *plain = SCRATCH(T, length), *out = SCRATCH(T, PC_GROUP * pitch); \
    const T **rows = SCRATCH(const T *, count + PC_GROUP); \
    for (int64_t i = 0; i < total; i++) \
      values[i] = (T)random_real(-1, 1); \
    for (int k = 0; k < count + PC_GROUP; k++) { \
      weights[k % count] = (T)random_real(-1, 1); \
      rows[k] = values + k * step; \
    } \
    (loops).across_##T(out, pitch, length, rows, 0, weights, count); \
    for (int r = PC_GROUP - 1; r >= 0; r--) { \
      (loops).in_##T(plain, length, rows + r, weights, count, 0); \
      CHECK(memcmp(plain, out + r * pitch, (size_t)length * sizeof(T)) == 0); \
    } \
    (loops).along_##T(out + pitch, length, values, step, weights, count, &(pc_ahead){0}); \
    CHECK(memcmp(plain, out + pitch, (size_t)length * sizeof(T)) == 0); \
  } while (0)

TEST_CASES(rows, the_blocked_sums_have_the_bits_of_the_plain_one, PC_MARCH_MOST_TAPS) {
  pc_row_sums usable[PC_INSTRUCTION_SETS];
  const int64_t length = random_int(1, 300), step = random_int(1, 9);
  const int count = (int)number % PC_MARCH_MOST_TAPS + 1;
  for (int set = 0, sets = pc_usable_row_sums(usable); set < sets; set++) {
    snprintf(case_note(), CASE_NOTE_SIZE, "%s", usable[set].instructions);
    CHECK_BLOCKED_SUMS(float, usable[set]);
    CHECK_BLOCKED_SUMS(double, usable[set]);
  }
}

TEST_CASES(rows, a_row_is_written_as_its_values_are_one_by_one, 400) {
  static const float ODD[] = {-0.5f,    -0.75f,   127.5f, -128.5f,  255.5f,    32767.5f, 65535.5f,
                              -0x3p22f, -0x4p22f, 3e38f,  INFINITY, -INFINITY, NAN,      -NAN};
  const int64_t length = random_int(1, 300), offset = random_int(0, 70), stride = 1 + one_in(4);
  const size_t bytes = (size_t)(offset + stride * length + 8) * sizeof(double);
  float *floats = SCRATCH(float, length);
  double *doubles = SCRATCH(double, length);
  pc_array expected = {SCRATCH(char, bytes), (paraconv_type)(number % 10), {stride}, 0};
  memset(expected.data, 1, bytes);
  int flags = 0;
  for (int64_t i = 0, odd = random_int(0, 2 * length); i < length; i++) {
    doubles[i] = floats[i] = i == odd ? RANDOM_OF(ODD) : (float)random_int(0, 500) / 4;
    flags |= pc_write(&expected, offset + i * stride, 0, doubles[i]);
  }
  pc_row_sums usable[PC_INSTRUCTION_SETS];
  for (int i = 0, sets = pc_usable_row_sums(usable); i < 4 * sets; i++) {
    pc_array to = expected;
    to.data = memset(SCRATCH(char, bytes), 1, bytes);
    CHECK(flags == (i & 1 ? usable[i / 4].write_float(&to, offset, length, floats, i & 2)
                          : usable[i / 4].write_double(&to, offset, length, doubles, i & 2)));
    CHECK(flags == PC_NAN_IN_INTEGER || memcmp(to.data, expected.data, bytes) == 0);
  }
}
