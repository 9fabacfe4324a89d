/* The second-order differences that give the strain of a filtered velocity. */
#include "base/box.h"
#include "base/status.h"
#include "engine/plan.h"
#include "kernel/taps.h"

/* The row for output `i`: central, or one-sided at an end of the outputs that is not periodic. */
static void fill_row(const pc_axis *axis, int64_t begin, int64_t end, int64_t i, double *row) {
  const double sign = axis->spacing > 0 ? 1 : -1;
  const bool periodic = pc_is_periodic(&axis->edge);
  if (end - begin == 1)
    return;
  if (end - begin == 2 && !periodic) {
    row[0] = (double)(begin - i);
    row[1] = 2;
    row[3] = sign / pc_axis_step(axis, begin);
    row[2] = -row[3];
    return;
  }
  const int64_t first = periodic ? i - 1 : pc_min(pc_max(i - 1, begin), end - 3);
  const double low = sign * pc_axis_step(axis, first), high = sign * pc_axis_step(axis, first + 1);
  const double offsets[3][3] = {{0, low, low + high}, {-low, 0, high}, {-low - high, -high, 0}};
  row[0] = (double)(first - i);
  row[1] = 3;
  pc_three_point_taps(offsets[i - first], 1, row + 2);
}

/* A derivative along grid axis a adds to that along world axis j by row a of the inverse. */
static bool invert_direction(paraconv_plan *plan) {
  static const double identity[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
  const double *m = identity;
  for (int k = 0; k < 9; k++)
    if (plan->options.direction[k] != 0)
      m = plan->options.direction;
  double cofactor[3][3], determinant = 0;
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      cofactor[i][j] = m[(i + 1) % 3 * 3 + (j + 1) % 3] * m[(i + 2) % 3 * 3 + (j + 2) % 3] -
                       m[(i + 1) % 3 * 3 + (j + 2) % 3] * m[(i + 2) % 3 * 3 + (j + 1) % 3];
  for (int j = 0; j < 3; j++)
    determinant += m[j] * cofactor[0][j];
  if (!isnormal(determinant))
    return false;
  for (int axis = 0; axis < 3; axis++)
    for (int j = 0; j < 3; j++)
      plan->direction[axis][j] = cofactor[j][plan->user_axis[axis]] / determinant;
  return true;
}

paraconv_status pc_plan_strain(paraconv_plan *plan, const pc_axis axes[3], paraconv_error *error) {
  if (!invert_direction(plan))
    return PC_FAIL(error, PARACONV_INVALID, "The grid's direction matrix has no inverse.");
  for (int axis = 0; axis < 3; axis++) {
    const int64_t begin = plan->output_domain.begin[axis], end = plan->output_domain.end[axis];
    const bool uniform = plan->uniform[axis] = !axes[axis].coordinates;
    const int64_t rows = uniform ? 3 : end - begin;
    PC_TRY(pc_stencil_extend(&plan->stencil, rows * PC_DIFFERENCE_ROW, &plan->differences[axis],
                             error));
    for (int64_t r = 0; r < rows; r++)
      fill_row(&axes[axis], begin, end, uniform && r == 2 ? end - 1 : pc_min(begin + r, end - 1),
               plan->stencil.table + plan->differences[axis] + r * PC_DIFFERENCE_ROW);
  }
  plan->has_flux = true;
  return PARACONV_OK;
}
