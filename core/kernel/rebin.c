/* Bringing custom weights to a grid's spacing. */
#include "kernel/rebin.h"

#include "base/status.h"

#include <math.h>
#include <stdlib.h>

/* Lengths this close, in samples, count as equal. */
static const double SNAP = 1e-5;

/* Adds `count` weights, which lie from `low` to `high`, to the rows of the samples there. */
static void deposit(const double *weights, int64_t count, double low, double high, int64_t size,
                    double *rows) {
  const int64_t first = (int64_t)fmax(0, fmin(floor(low + SNAP), (double)size - 1));
  const int64_t last = (int64_t)fmax((double)first, fmin(floor(high - SNAP), (double)size - 1));
  for (int64_t i = first; i <= last; i++) {
    const double within = (i == last ? high : (double)i + 1) - (i == first ? low : (double)i);
    const double share = first == last ? 1 : within / (high - low);
    for (int64_t k = 0; k < count; k++)
      rows[i * count + k] += share * weights[k];
  }
}

static paraconv_status rebin_level(paraconv_weights *weights, int level, double step,
                                   paraconv_error *error) {
  const int64_t count = weights->size[level], centre = count / 2;
  int64_t inner = 1, outer = 1;
  for (int other = 0; other < 3; other++)
    *(other < level ? &inner : &outer) *= other == level ? 1 : weights->size[other];
  const double taps = 2 * fmax(0, ceil(((double)centre + 0.5) * fabs(step) - 0.5 - SNAP)) + 1;
  if (!(taps <= PARACONV_MAX_TAPS) || taps * (double)(inner * outer) > PARACONV_MAX_DENSE_WEIGHTS)
    return PC_FAIL(error, PARACONV_LIMIT,
                   "At the input's spacing the kernel needs %.10g taps along %c, which passes the "
                   "limit of %d, or of 2^25 weights in all. Check that both have the same units.",
                   taps, 'x' + level, PARACONV_MAX_TAPS);
  const int64_t size = (int64_t)taps;
  double *values = calloc((size_t)(size * inner * outer), sizeof *values);
  if (!values)
    return PC_NO_MEMORY(error, "the kernel's weights");
  for (int64_t row = 0; row < count * outer; row++) {
    const double middle = taps / 2 + (double)(row % count - centre) * step;
    deposit(weights->values + row * inner, inner, middle - fabs(step) / 2, middle + fabs(step) / 2,
            size, values + row / count * size * inner);
  }
  weights->values = values;
  weights->size[level] = size;
  return PARACONV_OK;
}

/* The levels that shrink go first. */
paraconv_status pc_rebin(paraconv_weights *weights, const double steps[3], paraconv_error *error) {
  const double *given = weights->values;
  for (int turn = 0; turn < 6; turn++) {
    const double step = steps[turn % 3], *before = weights->values;
    if (fabs(step - 1) <= SNAP || (fabs(step) > 1) != turn / 3)
      continue;
    PC_TRY(rebin_level(weights, turn % 3, step, error));
    if (before != given)
      free((void *)before);
  }
  return PARACONV_OK;
}
