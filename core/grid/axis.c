/* One axis of the domain: where its samples lie, inside and beyond its ends. */
#include "grid/axis.h"

#include "base/box.h"
#include "base/status.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* Whether the points lie on an even lattice to within their rounding. Files often hold floats. */
static bool is_uniform(const double *x, int64_t steps, double spacing) {
  bool floats = true;
  for (int64_t i = 0; i <= steps && floats; i++)
    floats = fabs(x[i]) <= FLT_MAX && (double)(float)x[i] == x[i];
  const double largest = fmax(fabs(x[0]), fabs(x[steps]));
  const double rounding = (floats ? 2 * FLT_EPSILON : 16 * DBL_EPSILON) * largest;
  const double tolerance = fmin(rounding, 1e-2 * fabs(spacing));
  for (int64_t i = 0; i <= steps; i++)
    if (fabs(x[i] - (x[0] + (double)i * spacing)) > tolerance)
      return false;
  return true;
}

/* Most steps tell the direction, so that a jump is blamed and not the steps before it. */
static paraconv_status check_order(char name, const double *x, int64_t steps,
                                   paraconv_error *error) {
  int64_t rising = 0;
  for (int64_t i = 0; i < steps; i++)
    rising += (x[i + 1] > x[i]) - (x[i + 1] < x[i]);
  for (int64_t i = 0; i < steps; i++) {
    const double step = (rising < 0 ? -1 : 1) * (x[i + 1] - x[i]);
    if (!isfinite(step) || step <= 0)
      return PC_FAIL(error, PARACONV_INVALID,
                     "World units need finite coordinates that rise or fall strictly, with no "
                     "zero spacing, but along %c point %" PRId64 " is at %g and point %" PRId64
                     " at %g.%s",
                     name, i, x[i], i + 1, x[i + 1],
                     step < -180 && step > -360
                         ? " If these are longitudes, add 360 to the lower side of that jump."
                         : "");
  }
  return PARACONV_OK;
}

paraconv_status pc_axis_measure(pc_axis *axis, double spacing, const double *coordinates,
                                paraconv_error *error) {
  if (coordinates) {
    const int64_t steps = axis->edge.size - !axis->edge.cells;
    PC_TRY(check_order(axis->name, coordinates, steps, error));
    spacing = (coordinates[steps] - coordinates[0]) / (double)steps;
    axis->coordinates = is_uniform(coordinates, steps, spacing) ? NULL : coordinates;
  }
  if (!isfinite(spacing) || spacing == 0)
    return PC_FAIL(error, PARACONV_INVALID,
                   "The spacing along %c is %g: world units need one that is finite and not zero.",
                   axis->name, spacing);
  axis->spacing = spacing;
  return PARACONV_OK;
}

static double gap(const pc_axis *axis, int64_t point) {
  return fabs(axis->coordinates[point + 1] - axis->coordinates[point]);
}

double pc_axis_step(const pc_axis *axis, int64_t i) {
  if (!axis->coordinates)
    return fabs(axis->spacing);
  const pc_edge *edge = &axis->edge;
  const int64_t from = pc_fold(edge, i).index, to = pc_fold(edge, i + 1).index;
  const int64_t last = edge->size - 1;
  if (edge->cells)
    return (gap(axis, from) + gap(axis, to)) / 2;
  if (edge->rule == PARACONV_PERIODIC_SHARED_END)
    return gap(axis, from % last);
  if (edge->rule == PARACONV_PERIODIC && from == last)
    return (gap(axis, 0) + gap(axis, last - 1)) / 2;
  return gap(axis, pc_min(pc_min(from, to), last - 1));
}

double pc_axis_width(const pc_axis *axis, int64_t i) {
  if (!axis->coordinates)
    return fabs(axis->spacing);
  const int64_t image = pc_fold(&axis->edge, i).index;
  if (axis->edge.cells)
    return gap(axis, image);
  return (gap(axis, pc_max(image - 1, 0)) + gap(axis, pc_min(image, axis->edge.size - 2))) / 2;
}

double pc_axis_reach(const pc_axis *axis, int64_t i, int side) {
  return (axis->edge.cells ? pc_axis_width(axis, i) : pc_axis_step(axis, side < 0 ? i - 1 : i)) / 2;
}
