/* Sums whose bits no order of their terms changes. Shared by the CPU and the GPU.
 *
 * A term is cut into digits of 24 bits at fixed places, and each place is added up apart, with no
 * carry. That is exact. A sum keeps the four places from its largest term's down, 73 bits at least.
 * Every part of it holds those, so it does not matter which lower ones a part had kept. */
#ifndef PARACONV_SUMS_H
#define PARACONV_SUMS_H

#include "base/array.h"

#include <math.h>

/* A digit at place p counts 2^(24 p - 1023). The last place stands for a term that is not finite.
 * In memory a sum has a bin for each place, and in bin 0 the highest place that it has met. */
enum { PC_DIGIT_BITS = 24, PC_DIGITS = 4, PC_WILD_PLACE = 86, PC_BINS = PC_WILD_PLACE + 1 };
enum { PC_SIZE_SUM, PC_TOTAL_SUM, PC_NEGATIVE_SUM, PC_SUMS, PC_TALLY_BINS = PC_SUMS * PC_BINS };

/* Of up to 2^28 terms. All zeros is 0. */
typedef struct pc_partial_sum {
  int place;
  double digits[PC_DIGITS]; /* falling from that place */
} pc_partial_sum;

PC_INLINE void pc_raise_place(pc_partial_sum *sum, int place) {
  for (int shift = 0; shift < PC_DIGITS && sum->place + shift < place; shift++) {
    sum->digits[3] = sum->digits[2], sum->digits[2] = sum->digits[1];
    sum->digits[1] = sum->digits[0], sum->digits[0] = 0;
  }
  sum->place = place > sum->place ? place : sum->place;
}

/* Adds `count` equal terms. */
PC_INLINE void pc_add_term(pc_partial_sum *sum, double term, double count) {
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &term, sizeof bits);
  const int exponent = (int)(bits >> 52 & 2047);
  const int place = exponent == 2047 ? PC_WILD_PLACE : exponent / PC_DIGIT_BITS;
  if (place > sum->place || sum->place == 0)
    pc_raise_place(sum, place > PC_DIGITS ? place : PC_DIGITS);
  if (sum->place == PC_WILD_PLACE)
    return;
  double scale = 0;
  bits = (uint64_t)(2046 - PC_DIGIT_BITS * sum->place) << 52;
  __builtin_memcpy(&scale, &bits, sizeof scale);
  double rest = term * scale;
  for (int k = 0; k < PC_DIGITS; k++) {
    const double digit = trunc(rest);
    sum->digits[k] += digit * count;
    rest = (rest - digit) * (1 << PC_DIGIT_BITS);
  }
}

/* Threads may call this side by side. */
PC_INLINE void pc_add_to_bins(const pc_partial_sum *sum, int64_t *bins) {
  if (sum->place == 0)
    return;
#ifdef __CUDA_ARCH__
  atomicMax((unsigned long long *)bins, sum->place);
  for (int k = 0; k < PC_DIGITS; k++)
    if (sum->digits[k] != 0)
      atomicAdd((unsigned long long *)&bins[sum->place - k], (int64_t)sum->digits[k]);
#else
  int64_t known = __atomic_load_n(bins, __ATOMIC_RELAXED);
  while (known < sum->place && !__atomic_compare_exchange_n(bins, &known, sum->place, true,
                                                            __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  for (int k = 0; k < PC_DIGITS; k++)
    __atomic_fetch_add(&bins[sum->place - k], (int64_t)sum->digits[k], __ATOMIC_RELAXED);
#endif
}

/* A paraconv_tally under way. Samples of one size are counted, and enter the sums of sizes at once.
 */
typedef struct pc_partial_tally {
  pc_partial_sum sums[PC_SUMS];
  double size;
  int count, negatives;
} pc_partial_tally;

PC_INLINE void pc_settle_tally(pc_partial_tally *tally) {
  if (tally->count)
    pc_add_term(&tally->sums[PC_SIZE_SUM], tally->size, tally->count);
  if (tally->negatives)
    pc_add_term(&tally->sums[PC_NEGATIVE_SUM], tally->size, tally->negatives);
  tally->count = tally->negatives = 0;
}

PC_INLINE void pc_tally_sample(pc_partial_tally *tally, double size, double value) {
  if (isnan(value) || size == 0)
    return;
  if (size != tally->size)
    pc_settle_tally(tally);
  tally->size = size;
  tally->count++;
  tally->negatives += value < 0;
  pc_add_term(&tally->sums[PC_TOTAL_SUM], size * value, 1);
}

#ifndef __CUDACC__
paraconv_tally pc_read_tally(const int64_t bins[PC_TALLY_BINS]);
#endif

#endif
