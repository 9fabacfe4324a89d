/* What the weights of a finished stencil are like: their signs, their range and their width. */
#include "kernel/stencil.h"

#include <math.h>

/* Of `count` values from `offset` on. Spans among them are whole numbers, so they do no harm. */
static void measure_weights(pc_stencil *stencil, int64_t offset, int64_t count) {
  double faintest = 1;
  for (const double *w = stencil->table + offset; w < stencil->table + offset + count; w++) {
    stencil->has_negative |= *w < 0;
    faintest = *w == 0 ? faintest : fmin(faintest, fabs(*w));
  }
  stencil->faintest *= faintest;
}

/* The standard deviation, in samples, of weights whose index is (offset / stride) % period. */
static double spread_of(const double *weights, int64_t count, int64_t stride, int64_t period) {
  double moments[3] = {0};
  for (int64_t i = 0; i < count; i++) {
    const int64_t k = i / stride % period - period / 2;
    moments[0] += weights[i];
    moments[1] += weights[i] * (double)k;
    moments[2] += weights[i] * (double)(k * k);
  }
  return sqrt(fmax(0, moments[2] / moments[0] - pow(moments[1] / moments[0], 2)));
}

void pc_stencil_measure(pc_stencil *stencil, const pc_axis *axes) {
  const bool dense = stencil->terms == 0;
  stencil->faintest = 1;
  for (int axis = 0; axis < (dense ? 1 : 3); axis++) {
    const pc_line *line = &stencil->line[0][axis];
    measure_weights(stencil, dense ? 0 : line->offset,
                    dense ? stencil->table_size
                          : pc_line_length(stencil, line, axis, &axes[axis].edge));
  }
  stencil->has_negative |= !stencil->can_renormalize;
  const int64_t periods[3] = {stencil->row_pitch, stencil->taps[1], stencil->taps[2]};
  int64_t stride = 1;
  for (int axis = 0; axis < 3; stride *= periods[axis++]) {
    pc_line *line = &stencil->line[0][axis];
    const int taps = stencil->taps[axis];
    line->fit.flat = stencil->terms == 1 && !line->varying;
    for (int k = 2; k < taps - 1 && line->fit.flat; k++)
      line->fit.flat = stencil->table[line->offset + k] == stencil->table[line->offset + 1];
    if (stencil->has_negative)
      stencil->width[axis] = 0;
    else if (!line->varying)
      stencil->width[axis] =
          sqrt(12) * fabs(axes[axis].spacing) *
          (dense ? spread_of(stencil->table, stencil->table_size, stride, periods[axis])
                 : spread_of(stencil->table + line->offset, taps, 1, taps));
  }
}
