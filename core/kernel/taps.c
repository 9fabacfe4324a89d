/* The taps of the built-in separable kernels along one axis. */
#include "kernel/taps.h"

#include <math.h>

/* Lengths this close, in samples, count as equal: 0.3 / 0.1 is 3. */
static const double SNAP = 1e-6;

/* Below this, a Gaussian's neighbours are too faint to fit a derivative to. */
static const double FAINT = 1e-30;

/* In samples. A Low Pass below it has nothing to remove, and its aliased taps would amplify. */
static const double SHORTEST_WAVE = 2;

/* The least weight of a neighbour in moments. A plane then has the central differences that a
 * derivative has at any small sigma. */
static const double LEAST_NEIGHBOUR = 1e-9;

static double sinc(double x) {
  /* sin(pi k) is not quite 0 in floating point. */
  return x == 0 ? 1 : x == rint(x) ? 0 : sin(M_PI * x) / (M_PI * x);
}

static double low_pass(double x, double width) {
  return x == 0 ? 1 : sinc(2 * x / width) * sinc(2 * x / (3 * width));
}

static double gaussian(double x, double sigma) {
  return x == 0 ? 1 : sigma == 0 ? 0 : exp(-0.5 * (x / sigma) * (x / sigma));
}

static double overlap(double from, double to, double width) {
  return fmax(0, fmin(to, width / 2) - fmax(from, -width / 2));
}

static void normalize(double *taps, int count) {
  long double sum = 0;
  for (int k = 0; k < count; k++)
    sum += taps[k];
  for (int k = 0; k < count; k++)
    taps[k] = (double)(taps[k] / sum);
}

/* Turns a derivative per `unit` into the one that the profile asks for. */
static void scale_derivative(const pc_profile *profile, double unit, double *taps, int count) {
  const double scale = pow((profile->scale_normalize ? profile->size : 1) / unit, profile->order);
  for (int k = 0; k < count; k++)
    taps[k] *= scale;
}

void pc_three_point_taps(const double offsets[3], int order, double taps[3]) {
  for (int k = 0; k < 3; k++) {
    const double a = offsets[(k + 1) % 3], b = offsets[(k + 2) % 3];
    taps[k] = (order == 1 ? -(a + b) : 2) / ((offsets[k] - a) * (offsets[k] - b));
  }
}

double pc_width_in_samples(double width, const pc_axis *axis) {
  const double samples = width / fabs(axis->spacing);
  return fabs(samples - rint(samples)) <= SNAP ? rint(samples) : samples;
}

static double sigma_in_samples(const pc_profile *profile, const pc_axis *axis) {
  return profile->in_samples ? profile->size : profile->size / fabs(axis->spacing);
}

/* Turns normalised Gaussian taps, centred at g[0], into moments. `d` has the distances, or is NULL
 * for whole steps. */
static void take_moments(const pc_profile *profile, const pc_axis *axis, int first, int last,
                         const double *d, double *g) {
  g[-1] = fmax(g[-1], LEAST_NEIGHBOUR), g[1] = fmax(g[1], LEAST_NEIGHBOUR);
  for (int k = first; k <= last; k++)
    g[k] *= pow(d ? copysign(1, axis->spacing) * d[k] : k * axis->spacing, profile->order);
}

static double own_radius(const pc_profile *profile, const pc_axis *axis) {
  if (profile->shape == PARACONV_GAUSSIAN)
    return fmax(floor(profile->truncate * sigma_in_samples(profile, axis) + 0.5),
                profile->order > 0 || profile->moments);
  const double width = pc_width_in_samples(profile->size, axis);
  if (profile->shape == PARACONV_BOX)
    return fmax(0, ceil(width / 2 - 0.5));
  return width < SHORTEST_WAVE ? 0 : ceil(1.5 * width) - 1;
}

double pc_uniform_radius(const pc_profile *profile, const pc_axis *axis) {
  return fmax(own_radius(profile, axis), profile->least_radius);
}

/* Turns normalised Gaussian taps, centred at g[0], into a derivative that is exact on polynomials
 * up to its order. */
static void differentiate_uniform(double *g, int radius, int order) {
  long double m2 = 0, m4 = 0;
  for (int k = -radius; k <= radius; k++) {
    m2 += (long double)k * k * g[k];
    m4 += (long double)k * k * k * k * g[k];
  }
  for (int k = -radius; k <= radius; k++)
    g[k] = (double)(order == 1 ? k * (g[k] / m2) : 2 * (k * k - m2) * g[k] / (m4 - m2 * m2));
}

void pc_uniform_taps(const pc_profile *profile, const pc_axis *axis, int radius, double *taps) {
  const int own = (int)own_radius(profile, axis), count = 2 * radius + 1;
  const double sigma = sigma_in_samples(profile, axis);
  const double width = pc_width_in_samples(profile->size, axis);
  double *centre = taps + radius;
  for (int k = -radius; k <= radius; k++)
    centre[k] = k < -own || k > own                   ? 0
                : own == 0                            ? 1
                : profile->shape == PARACONV_GAUSSIAN ? gaussian(k, sigma)
                : profile->shape == PARACONV_BOX      ? overlap(k - 0.5, k + 0.5, width)
                                                      : low_pass(k, width);
  normalize(taps, count);
  if (profile->moments)
    take_moments(profile, axis, -radius, radius, NULL, centre);
  if (profile->order == 0 || profile->moments)
    return;
  if (own == 1 || centre[1] < FAINT)
    pc_three_point_taps((const double[]){-1, 0, 1}, profile->order, centre - 1);
  else
    differentiate_uniform(centre, own, profile->order);
  scale_derivative(profile, axis->spacing, taps, count);
}

static double step_toward(const pc_axis *axis, int64_t i, int side) {
  return pc_axis_step(axis, side < 0 ? i - 1 : i);
}

/* Whether the sample `i`, `distance` from the output toward `side`, has a weight. */
static bool reaches(const pc_profile *profile, const pc_axis *axis, int64_t i, int side,
                    double distance) {
  const double reach = pc_axis_reach(axis, i, -side), slack = SNAP * reach;
  if (profile->shape == PARACONV_GAUSSIAN)
    return distance - reach <= profile->truncate * profile->size;
  return profile->shape == PARACONV_BOX ? distance - reach < profile->size / 2 - slack
                                        : distance < 1.5 * profile->size - slack;
}

static int own_stretched_radius(const pc_profile *profile, const pc_axis *axis, int64_t i, int side,
                                int most) {
  int radius = 0;
  if (profile->in_samples)
    return (int)fmin(own_radius(profile, axis), most);
  if (profile->shape == PARACONV_LOW_PASS &&
      profile->size < (SHORTEST_WAVE - SNAP) * pc_axis_width(axis, i))
    return 0;
  for (double distance = 0; radius < most; radius++, i += side) {
    distance += step_toward(axis, i, side);
    if (!reaches(profile, axis, i + side, side, distance) &&
        (radius > 0 || (profile->order == 0 && !profile->moments)))
      break;
  }
  return radius;
}

int pc_stretched_radius(const pc_profile *profile, const pc_axis *axis, int64_t i, int side,
                        int most) {
  const int own = own_stretched_radius(profile, axis, i, side, most);
  return own > profile->least_radius ? own : profile->least_radius;
}

double pc_stretched_tap_count(const pc_profile *profile, const pc_axis *axis, int64_t i) {
  if (profile->in_samples)
    return 2 * own_radius(profile, axis) + 1;
  /* Past the first two lengths of the axis, every rule repeats its steps with this period. */
  const pc_edge *edge = &axis->edge;
  const int64_t period =
      pc_is_periodic(edge) ? pc_period(edge) : 2 * (edge->size - pc_turns_on_sample(edge));
  const double reach_per_size = profile->shape == PARACONV_GAUSSIAN ? profile->truncate
                                : profile->shape == PARACONV_BOX    ? 0.5
                                                                    : 1.5;
  double taps = 1;
  for (int side = -1; side <= 1; side += 2) {
    double length[2] = {0};
    for (int64_t k = 0; k < 2 * period; k++)
      length[k / period] += step_toward(axis, i + side * k, side);
    const double skipped =
        fmax(0, floor((reach_per_size * profile->size - length[0]) / length[1]) - 1);
    pc_profile rest = *profile;
    rest.size = fmin(profile->size - skipped * length[1] / reach_per_size,
                     (length[0] + 3 * length[1]) / reach_per_size);
    taps += skipped * (double)period + pc_stretched_radius(&rest, axis, i, side, INT32_MAX);
  }
  return taps;
}

/* The same as differentiate_uniform for samples at offsets `d`: projects on the orthogonal
 * polynomial of the order. False if the weights rest on too few samples for that. */
static bool differentiate_stretched(double *g, const double *d, int count, int order) {
  long double m1 = 0, variance = 0, skew = 0, norm = 0;
  int bearing = 0;
  for (int k = 0; k < count; k++) {
    m1 += (long double)g[k] * d[k];
    bearing += g[k] > (order == 1 ? FAINT : 1e-12);
  }
  if (bearing <= order)
    return false;
  for (int k = 0; k < count; k++) {
    variance += g[k] * (d[k] - m1) * (d[k] - m1);
    skew += g[k] * (d[k] - m1) * (d[k] - m1) * (d[k] - m1);
  }
  for (int pass = 0; pass < 2; pass++)
    for (int k = 0; k < count; k++) {
      const long double t = d[k] - m1;
      const long double p = order == 1 ? t : t * (t - skew / variance) - variance;
      if (pass == 0)
        norm += g[k] * p * p;
      else
        g[k] = (double)(order * g[k] * p / norm);
    }
  return true;
}

void pc_stretched_taps(const pc_profile *profile, const pc_axis *axis, int64_t i, int below,
                       int above, double *taps, double *scratch) {
  const int count = below + above + 1;
  const int first = -own_stretched_radius(profile, axis, i, -1, below);
  const int last = own_stretched_radius(profile, axis, i, 1, above);
  double *centre = taps + below, *d = scratch + below;
  d[0] = 0;
  for (int k = 1; k <= below; k++)
    d[-k] = d[1 - k] - pc_axis_step(axis, i - k);
  for (int k = 1; k <= above; k++)
    d[k] = d[k - 1] + pc_axis_step(axis, i + k - 1);
  for (int k = -below; k <= above; k++) {
    if (k < first || k > last || first == last)
      centre[k] = k == 0;
    else if (profile->in_samples)
      centre[k] = gaussian(k, profile->size);
    else if (profile->shape == PARACONV_BOX)
      centre[k] = overlap(d[k] - pc_axis_reach(axis, i + k, -1),
                          d[k] + pc_axis_reach(axis, i + k, 1), profile->size);
    else
      centre[k] = pc_axis_width(axis, i + k) * (profile->shape == PARACONV_GAUSSIAN
                                                    ? gaussian(d[k], profile->size)
                                                    : low_pass(d[k], profile->size));
  }
  normalize(taps, count);
  if (profile->moments)
    take_moments(profile, axis, -below, above, d, centre);
  if (profile->order == 0 || profile->moments)
    return;
  if ((count == 3 && profile->order == 2) ||
      !differentiate_stretched(taps, scratch, count, profile->order)) {
    for (int k = 0; k < count; k++)
      taps[k] = 0;
    pc_three_point_taps(d - 1, profile->order, centre - 1);
  }
  scale_derivative(profile, axis->spacing > 0 ? 1 : -1, taps, count);
}
