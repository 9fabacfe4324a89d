/* The taps of the built-in separable kernels, for one output on one axis. */
#include "reference.h"

/* The samples around one output, in the units of the kernel's size. */
typedef struct neighbourhood {
  const problem *p;
  int axis;
  int64_t index;
  bool stretched; /* otherwise distances are in samples */
} neighbourhood;

static double step_toward(const neighbourhood *n, int64_t offset, int side) {
  return n->stretched ? step_after(n->p, n->axis, n->index + offset - (side < 0)) : 1;
}

static double width_at(const neighbourhood *n, int64_t offset) {
  return n->stretched ? sample_width(n->p, n->axis, n->index + offset) : 1;
}

/* From the centre of the sample at `offset` to its edge on `side`. */
static double half_width(const neighbourhood *n, int64_t offset, int side) {
  return n->p->plan.centering == PARACONV_CELLS ? width_at(n, offset) / 2
                                                : fabs(step_toward(n, offset, side)) / 2;
}

/* How many samples on `side` the kernel of this `size` takes. */
static int64_t count_samples(const neighbourhood *n, double size, int side) {
  const paraconv_kernel_options *k = &n->p->kernel;
  if (k->shape == PARACONV_LOW_PASS && size < 2 * width_at(n, 0))
    return 0;
  double distance = 0;
  for (int64_t count = 0;; count++) {
    const double near_edge = distance + half_width(n, side * count, side);
    distance += fabs(step_toward(n, side * count, side));
    const bool taken = k->shape == PARACONV_BOX ? near_edge < size / 2
                       : k->shape == PARACONV_LOW_PASS
                           ? distance < 1.5 * size
                           : near_edge <= (k->truncate ? k->truncate : 4) * size;
    if (!taken)
      return count;
  }
}

static long double sinc(long double x) {
  return x == 0 ? 1 : x == rintl(x) ? 0 : sinl(M_PIl * x) / (M_PIl * x);
}

static long double smoothing_weight(const neighbourhood *n, double size, int64_t offset,
                                    long double distance) {
  if (size == 0)
    return 1;
  if (n->p->kernel.shape == PARACONV_LOW_PASS)
    return width_at(n, offset) * sinc(2 * distance / size) * sinc(2 * distance / (3 * size));
  if (n->p->kernel.shape != PARACONV_BOX)
    return width_at(n, offset) * expl(-distance * distance / (2.0L * size * size));
  const long double centre = offset < 0 ? -fabsl(distance) : fabsl(distance);
  return fminl(centre + half_width(n, offset, 1), size / 2) -
         fmaxl(centre - half_width(n, offset, -1), -size / 2);
}

/* Replaces the normalised weights g at distances d by those that give the derivative of their
 * least-squares polynomial, through the orthogonal polynomials p1 and p2. */
static void differentiate(long double *g, const long double *d, int64_t count, int order,
                          bool three_point) {
  long double mean = 0;
  long double variance = 0;
  long double skew = 0;
  long double norm = 0;
  for (int64_t i = 0; i < count; i++)
    mean += g[i] * d[i];
  for (int64_t i = 0; i < count; i++) {
    variance += g[i] * powl(d[i] - mean, 2);
    skew += g[i] * powl(d[i] - mean, 3);
  }
  long double *p2 = SCRATCH(long double, count);
  for (int64_t i = 0; i < count; i++) {
    p2[i] = (d[i] - mean) * (d[i] - mean - skew / variance) - variance;
    norm += g[i] * p2[i] * p2[i];
  }
  /* The three-point formula also takes the slope that p2 has at the output. */
  const long double p2_slope = three_point ? -2 * mean - skew / variance : 0;
  for (int64_t i = 0; i < count; i++)
    g[i] *= order == 2 ? 2 * p2[i] / norm : (d[i] - mean) / variance + p2_slope * p2[i] / norm;
}

static tap_row taps_of_size(const neighbourhood *n, double size, int order, long double scale) {
  tap_row row = {-max_of(count_samples(n, size, -1), order > 0),
                 max_of(count_samples(n, size, 1), order > 0), NULL};
  const int64_t count = row.last - row.first + 1;
  long double *distances = SCRATCH(long double, count);
  long double *g = SCRATCH(long double, count);
  long double *centred = distances - row.first;
  for (int64_t offset = 1; offset <= row.last; offset++)
    centred[offset] = centred[offset - 1] + step_toward(n, offset - 1, 1);
  for (int64_t offset = -1; offset >= row.first; offset--)
    centred[offset] = centred[offset + 1] - step_toward(n, offset + 1, -1);
  long double sum = 0;
  for (int64_t i = 0; i < count; i++)
    sum += g[i] = smoothing_weight(n, size, row.first + i, distances[i]);
  for (int64_t i = 0; i < count; i++)
    g[i] /= sum;
  if (order > 0)
    differentiate(g, distances, count, order, size == 0);
  row.weights = SCRATCH(double, count);
  for (int64_t i = 0; i < count; i++)
    row.weights[i] = (double)(g[i] * scale);
  return row;
}

tap_row built_in_taps(const problem *p, int axis, int order, int64_t index) {
  const paraconv_kernel_options *k = &p->kernel;
  const bool world = k->units == PARACONV_WORLD && !is_flat(p, axis);
  const neighbourhood n = {p, axis, index, world && is_stretched(p, axis)};
  if (is_flat(p, axis))
    return taps_of_size(&n, 0, 0, order == 0);
  const bool gaussian = k->shape == PARACONV_GAUSSIAN || k->shape == PARACONV_LAPLACIAN_OF_GAUSSIAN;
  const double given = !gaussian             ? k->width[axis]
                       : k->sigma_from_width ? k->width[axis] / sqrt(12)
                                             : k->sigma[axis];
  const double spacing = world && !n.stretched ? step_after(p, axis, 0) : 1;
  double size = given / fabs(spacing);
  if (!gaussian && !n.stretched && fabs(size - round(size)) <= 1e-6)
    size = round(size);
  return taps_of_size(&n, size, order, powl((k->scale_normalize ? given : 1.0L) / spacing, order));
}
