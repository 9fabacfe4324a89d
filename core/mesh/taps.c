/* The lattice's taps: the kernel's spectrum over that of the splines, transformed back. */
#include "mesh/mesh.h"

/* The wider Gaussian, in sigmas. The lattice's error for a pair is below PC_DOUBT_UNIT of it. */
static const double DOUBT_WIDTH = 1.3;
/* Far out, the taps are their own rounding. */
static const double LEAST_DOUBT = 1e-10;
/* In sigmas: where no period is nearer, the images of this one add nothing. */
static const double LONG_PERIOD = 80;
/* Nothing is left of the Gaussian past this wavenumber times sigma. */
static const double LAST_WAVENUMBER = 11;
/* The quotient still falls at the lattice's own limit of pi. It is least near here. */
static const double LAST_PHASE = 1.45 * M_PI;

void pc_lattice_taps(const pc_bricks *bricks, int axis, int power, double *taps) {
  const double nodes = bricks->nodes_in_sigma[axis], given = bricks->period[axis];
  const double step = 2 * M_PI / (given > 0 ? fmin(given, LONG_PERIOD) : LONG_PERIOD);
  const double width = power < 0 ? DOUBT_WIDTH : 1;
  for (int d = 0; d <= 2 * PC_FURTHEST_TAP; d++)
    taps[d] = 0;
  for (int mode = 0; mode * step < fmin(LAST_WAVENUMBER, LAST_PHASE * nodes); mode++) {
    const double k = mode * step, half = k / nodes / 2, sinc = mode ? sin(half) / half : 1;
    const double share = (mode ? 2 : 1) * step * width / sqrt(2 * M_PI) *
                         exp(-k * k * width * width / 2) / pow(sinc, 2 * PC_ORDER);
    for (int d = 0; d <= 2 * PC_FURTHEST_TAP; d++) {
      const double phase = 2 * half * (PC_FURTHEST_TAP - d); /* of the source less the target */
      taps[d] += share * (power == 1 ? k * sin(phase) : (power == 2 ? 1 - k * k : 1) * cos(phase));
    }
  }
  const double share = axis == 0 ? pow(bricks->fineness, -PC_ORDER) : 1;
  for (int d = 0; d <= 2 * PC_FURTHEST_TAP && power < 0; d++)
    taps[d] = share * fmax(taps[d], LEAST_DOUBT);
}
