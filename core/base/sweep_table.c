/* The columns of a sweep's table that are not tallies. */
#include "base/box.h"

#include <math.h>

enum { FIRST_WIDTH = 2, LEAST_WIDTHS = 3 };

/* Past this share of the domain, little but the mean and the boundary rule is left. */
static const double WIDEST_SHARE = 0.25;

int32_t paraconv_sweep_widths(double spacing, double length, double *widths) {
  if (!widths || !isnormal(spacing) || spacing < 0)
    return 0;
  int32_t count = 0;
  for (; count < PARACONV_MAX_DEFAULT_WIDTHS; count++) {
    const double width = FIRST_WIDTH * spacing * exp2(count / 2.0);
    if (count >= LEAST_WIDTHS && !(width <= WIDEST_SHARE * length * (1 + 1e-6)))
      break;
    widths[count] = width;
  }
  return count;
}

/* Of the parabola through a row and its two nearest, or of the line through the only two. */
static double slope_at(const double *widths, const double *y, int32_t rows, int64_t row,
                       bool by_width) {
  const int64_t count = pc_min(3, rows), first = pc_min(pc_max(row - 1, 0), rows - count);
  double x[3], slope = count > 1 ? 0 : NAN;
  for (int64_t k = 0; k < count; k++)
    x[k] = by_width ? widths[first + k] : M_PI / widths[first + k];
  for (int64_t k = 0, own = row - first; k < count; k++) {
    if (k == own)
      continue;
    const int64_t third = 3 - k - own;
    slope += (y[first + k] - y[row]) / (x[k] - x[own]) *
             (count < 3 ? 1 : (x[third] - x[own]) / (x[third] - x[k]));
  }
  return slope;
}

/* The energy levels off toward no width, which a parabola follows only in the width. And where it
 * bends sharply at an end, one would turn back. */
void paraconv_sweep_spectrum(const double *widths, const double *energies, int32_t count,
                             double *spectrum) {
  if (!widths || !energies || !spectrum)
    return;
  for (int32_t row = 0; row < count; row++)
    spectrum[row] = slope_at(widths, energies, count, row, false);
  if (count < 3)
    return;
  spectrum[0] = -slope_at(widths, energies, count, 0, true) * widths[0] * widths[0] / M_PI;
  if (spectrum[0] * (energies[0] - energies[1]) < 0)
    spectrum[0] = 0;
  if (spectrum[count - 1] * (energies[count - 2] - energies[count - 1]) < 0)
    spectrum[count - 1] = 0;
}
