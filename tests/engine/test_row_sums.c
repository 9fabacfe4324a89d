/* The CPU's inner loop in every instruction set that this processor has, not only the widest. */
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
