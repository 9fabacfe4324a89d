/* The weights of thinning.h. */
#include "base/status.h"
#include "kernel/stencil.h"

#include <math.h>

/* A larger step would alias, and a smaller one cut the halves short: each by over 4e-7. */
static const double STEP_PER_SIGMA = 0.45, LEAST_SIGMA = 8 - 1e-6;

/* Of a Gaussian's sum, 6e-7 lies beyond this. */
static const double LEAST_TRUNCATE = 5;

paraconv_status pc_stencil_thin(pc_stencil *stencil, const paraconv_kernel_options *kernel,
                                const pc_axis *along, int axis, paraconv_error *error) {
  const double sigma = kernel->sigma[along->name - 'x'] / fabs(along->spacing);
  if (kernel->shape != PARACONV_GAUSSIAN || kernel->truncate < LEAST_TRUNCATE ||
      sigma < LEAST_SIGMA || stencil->has_negative || stencil->terms != 1 || along->coordinates ||
      along->edge.rule == PARACONV_CROP)
    return PARACONV_OK;
  pc_thinning *thinning = &stencil->thinning;
  const int step = (int)ceil(STEP_PER_SIGMA * sigma), count = step * PC_PHASE_TAPS;
  *thinning = (pc_thinning){step, axis, {0}};
  for (int i = 0; i < 2; i++)
    PC_TRY(pc_stencil_extend(stencil, count, &thinning->tables[i], error));
  for (int64_t phase = 0; phase < step; phase++) {
    double *thin = stencil->table + thinning->tables[0] + phase * PC_PHASE_TAPS;
    double *fill = stencil->table + thinning->tables[1] + phase * PC_PHASE_TAPS, sum = 0;
    for (int64_t k = 0; k < PC_PHASE_TAPS; k++)
      sum += fill[k] = exp(-pow(((double)(k * step + phase) - (count - 1) / 2.0) / sigma, 2));
    for (int k = 0; k < PC_PHASE_TAPS; k++) {
      fill[k] /= sum;
      thin[k] = fill[k] / (2 * step);
    }
  }
  return PARACONV_OK;
}
