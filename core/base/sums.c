/* Reading and joining the sums of sums.h. */
#include "base/sums.h"

static paraconv_sum read_sum(const int64_t *bins, int which) {
  bins += (ptrdiff_t)which * PC_BINS;
  paraconv_sum sum = {.place = bins[0]};
  for (int k = 0; k < PC_DIGITS && sum.place; k++)
    sum.digits[k] = bins[sum.place - k];
  return sum;
}

paraconv_tally pc_read_tally(const int64_t bins[PC_TALLY_BINS]) {
  return (paraconv_tally){read_sum(bins, PC_SIZE_SUM), read_sum(bins, PC_TOTAL_SUM),
                          read_sum(bins, PC_NEGATIVE_SUM)};
}

static paraconv_sum joined(paraconv_sum a, paraconv_sum b) {
  paraconv_sum high = a.place > b.place ? a : b;
  const paraconv_sum low = a.place > b.place ? b : a;
  for (int64_t shift = high.place - low.place, k = shift; k < PC_DIGITS; k++)
    high.digits[k] += low.digits[k - shift];
  return high;
}

void paraconv_tally_add(paraconv_tally *to, const paraconv_tally *more) {
  if (to && more)
    *to = (paraconv_tally){joined(to->size, more->size), joined(to->total, more->total),
                           joined(to->negative, more->negative)};
}

static long double value_of(const paraconv_sum *sum) {
  long double value = 0;
  for (int k = 0; k < PC_DIGITS; k++)
    value += ldexpl((long double)sum->digits[k], PC_DIGIT_BITS * ((int)sum->place - k) - 1023);
  return sum->place == PC_WILD_PLACE ? NAN : value;
}

static double over_size(const paraconv_sum *sum, const paraconv_sum *size) {
  return size->place ? (double)(value_of(sum) / value_of(size)) : NAN;
}

double paraconv_tally_mean(const paraconv_tally *tally) {
  return tally ? over_size(&tally->total, &tally->size) : NAN;
}

double paraconv_tally_negative_share(const paraconv_tally *tally) {
  return tally ? over_size(&tally->negative, &tally->size) : NAN;
}
