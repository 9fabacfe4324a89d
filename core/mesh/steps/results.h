/* The steps that turn the sums into means, covariances and slopes, in the user's order. */
#ifndef PARACONV_MESH_STEPS_RESULTS_H
#define PARACONV_MESH_STEPS_RESULTS_H

#include "base/symmetric.h"
#include "mesh/steps/samples.h"
#include "program/moments.h"

/* The error of a target's total weight is at most about this part of its doubt. */
#define PC_DOUBT_UNIT 8.6e-7
/* The most doubt that a total bears: of a valid sample, which is else summed again, and of a hole,
 * which else stays one. Amid evenly spread weights it is 2.2. */
#define PC_VALID_DOUBT 6.0
#define PC_HOLE_DOUBT 100.0

/* The channels of the sums. Channel 0 is the total weight, and stands for a sum that is 0. */
typedef struct pc_channel_numbers {
  int8_t value[PC_MOST_VALUES], pair[PC_MOST_VALUES][PC_MOST_VALUES];
  int8_t offset[3], offsets[3][3], cross[PC_MOST_VALUES][3];
} pc_channel_numbers;

typedef struct pc_finish_arguments {
  pc_reading_of of;
  pc_carried own;
  const uint8_t *states;
  const double *sums, *doubts; /* as in pc_sums */
  int64_t count;
  pc_channel_numbers numbers;
  double range[PC_MOST_VALUES][2];
  const double *nans; /* NULL, or the kernel's sum over them: from `least_nans` on they spread */
  double least_nans;

  /* Each has its group's first component at `data`, or no `data`. */
  pc_array mean, covariance, gradient;
  bool pairs; /* the covariance has all of them, and not each component's own alone */

  double gain[3]; /* from the world to the offsets' units */
  double unit[3]; /* a typical offset in those */
  bool on_globe;
  int32_t dimensions; /* that the samples span at most, or 0 if that is not known */
  int32_t *list;      /* gets the count of doubtful samples, and then those in any order */
  unsigned long long *unspanned; /* becomes 1 if a valid sample has no slope */
  double *largest;               /* variance of a sample that has neighbours */
} pc_finish_arguments;

PC_INLINE double pc_average(const pc_finish_arguments *call, int64_t i, int channel) {
  return channel ? call->sums[channel * call->count + i] / call->sums[i] : 0;
}

PC_INLINE bool pc_meets_nan(const pc_finish_arguments *call, int64_t i) {
  return call->states[i] & PC_SPREADS || (call->nans && call->nans[i] > call->least_nans);
}

PC_INLINE double pc_doubt_of(const pc_finish_arguments *call, int64_t i) {
  return call->doubts[i] + call->doubts[call->count + i];
}

PC_INLINE bool pc_has_sums(const pc_finish_arguments *call, int64_t i) {
  return call->sums[i] >= DBL_MIN && pc_doubt_of(call, i) <= PC_HOLE_DOUBT * call->sums[i];
}

/* How much of each value a component has. */
PC_INLINE void pc_projection(const pc_reading_of *of, int64_t i,
                             double shares[PC_MOST_VALUES][PC_MOST_VALUES]) {
  PC_UNROLL for (int k = 0; k < PC_MOST_VALUES * PC_MOST_VALUES; k++) {
    const int c = k / PC_MOST_VALUES, v = k % PC_MOST_VALUES;
    shares[c][v] = of->east_north ? c == 2 && v == 3 : c == v;
  }
  if (!of->east_north)
    return;
  double frame[3][3];
  pc_local_frame(&of->places, i, frame);
  PC_UNROLL for (int k = 0; k < 6; k++) shares[k / 3][k % 3] = frame[k / 3][k % 3];
}

typedef pc_finish_arguments pc_means_arguments;

/* A valid sample with nothing in reach keeps its value. */
PC_INLINE void pc_means_item(const pc_finish_arguments *call, int64_t i) {
  const int values = pc_values_of(&call->of);
  const bool summed = pc_has_sums(call, i);
  const bool known = (summed || call->states[i] & PC_COUNTS) && !pc_meets_nan(call, i);
  double means[PC_MOST_VALUES] = {0}, shares[PC_MOST_VALUES][PC_MOST_VALUES] = {{0}};
  PC_UNROLL for (int v = 0; v < PC_MOST_VALUES; v++) {
    if (v >= values)
      break;
    const double mean =
        call->own.shift[v] + pc_average(call, i, call->numbers.value[v]) / call->own.gain[v];
    means[v] = !summed                    ? call->own.values[v * call->own.pitch + i]
               : mean < call->range[v][0] ? call->range[v][0]
               : mean > call->range[v][1] ? call->range[v][1]
                                          : mean;
  }
  if (call->of.east_north)
    pc_projection(&call->of, i, shares);
  double *out = (double *)call->mean.data + call->of.user[i] * call->mean.stride[0];
  PC_UNROLL for (int c = 0; c < PC_MOST_VALUES; c++) {
    if (c >= values - call->of.east_north)
      break;
    double mean = call->of.east_north ? 0 : means[c];
    PC_UNROLL for (int v = 0; v < PC_MOST_VALUES; v++) mean +=
        call->of.east_north ? shares[c][v] * means[v] : 0;
    out[c] = known ? mean : NAN;
  }
}

typedef pc_finish_arguments pc_covariances_arguments;

PC_INLINE void pc_covariances_item(const pc_finish_arguments *call, int64_t i) {
  const int values = pc_values_of(&call->of);
  const bool summed = pc_has_sums(call, i);
  const bool known = (summed || call->states[i] & PC_COUNTS) && !pc_meets_nan(call, i);
  const pc_channel_numbers *numbers = &call->numbers;
  double shares[PC_MOST_VALUES][PC_MOST_VALUES];
  pc_projection(&call->of, i, shares);
  double *out = (double *)call->covariance.data + call->of.user[i] * call->covariance.stride[0];
  for (int p = 0; p < (call->pairs ? 6 : call->of.components); p++) {
    const int a = call->pairs ? pc_pair_row(p) : p, b = call->pairs ? pc_pair_column(p) : p;
    double sum = 0;
    for (int k = 0; k < values * values && summed; k++) {
      const int v = k / values, w = k % values;
      if (shares[a][v] * shares[b][w] != 0)
        sum += shares[a][v] * shares[b][w] *
               (pc_average(call, i, numbers->pair[v][w]) -
                pc_average(call, i, numbers->value[v]) * pc_average(call, i, numbers->value[w])) /
               call->own.gain[v] / call->own.gain[w];
    }
    out[p] = !known ? NAN : a == b && sum < 0 ? 0 : sum;
    if (known && a == b && call->sums[i] > call->own.weights[i] * (1 + 1e-9))
      pc_raise_real(call->largest, fmax(sum, DBL_MIN));
  }
}

/* The principal axes of the offsets, as their spreads and the rows that measure along them. */
typedef struct pc_plane_fit {
  double centre[3], spread[3], rows[3][3];
  double normals[3][3]; /* in the world, of length 1; or 0 along an axis that is spanned */
  int spanned;
  bool doubtful; /* the lattice's error matters along a direction that the samples span */
} pc_plane_fit;

/* Samples along one parallel seem to spread northward, since it bends in the tangent plane. Gives
 * the share of the wider spread that the other must have, to be more than that. */
PC_INLINE double pc_bend_at(const pc_finish_arguments *call, int64_t i) {
  const double x = call->of.places.x[0][i], y = call->of.places.x[1][i],
               z = call->of.places.x[2][i], across = x * x + y * y;
  return fmin(0.01, fabs(z) / (call->gain[0] * sqrt(across * (across + z * z))));
}

PC_INLINE pc_plane_fit pc_fit_plane(const pc_finish_arguments *call, int64_t i) {
  pc_plane_fit fit = {{0}, {0}, {{0}}, {{0}}, 0, false};
  if (call->on_globe)
    pc_local_frame(&call->of.places, i, fit.rows);
  double matrix[3][3] = {{0}}, size = 0;
  for (int a = 0; a < 3; a++) {
    fit.centre[a] = pc_average(call, i, call->numbers.offset[a]);
    fit.rows[a][a] = call->on_globe ? fit.rows[a][a] : 1 / call->unit[a];
  }
  for (int k = 0; k < 9; k++) {
    const int a = k / 3, b = k % 3;
    const double raw = pc_average(call, i, call->numbers.offsets[a][b]);
    size += a == b ? raw / (call->unit[a] * call->unit[a]) : 0;
    for (int m = 0; m < 9; m++)
      if (!call->on_globe || (m / 3 < 2 && m % 3 < 2))
        matrix[m / 3][m % 3] +=
            fit.rows[m / 3][a] * fit.rows[m % 3][b] * (raw - fit.centre[a] * fit.centre[b]);
  }
  pc_diagonalise(matrix, fit.rows);
  /* The lattice gives a spread to 3e-6 of its doubt. A cloud's may be the rounding of floats. */
  const double doubt = call->doubts[i] / call->sums[i],
               bend = call->on_globe ? pc_bend_at(call, i) * fmax(matrix[0][0], matrix[1][1]) : 0,
               noise = (call->dimensions ? 1e-12 : 1e-8) * size + 2e-4 * doubt + bend;
  for (int k = 0; k < 3; k++) {
    int wider = 0;
    for (int other = 0; other < 3; other++)
      wider += matrix[other][other] > matrix[k][k] ||
               (matrix[other][other] == matrix[k][k] && other < k);
    const bool possible = wider < call->dimensions || call->dimensions == 0;
    const bool spanned = possible && matrix[k][k] > noise;
    fit.doubtful |= wider < call->dimensions && doubt > 0 && matrix[k][k] < 0.03 * doubt;
    fit.spread[k] = spanned ? matrix[k][k] : INFINITY;
    fit.spanned += spanned;
    if (spanned)
      continue;
    double normal[3];
    for (int a = 0; a < 3; a++)
      normal[a] = fit.rows[k][a] * call->gain[a];
    pc_add_normal(fit.normals, k, normal);
  }
  return fit;
}

typedef pc_finish_arguments pc_list_doubtful_arguments;

PC_INLINE void pc_list_doubtful_item(const pc_finish_arguments *call, int64_t i) {
  if (call->states[i] & PC_COUNTS && (!(pc_doubt_of(call, i) < PC_VALID_DOUBT * call->sums[i]) ||
                                      (call->gradient.data && call->of.subject == PC_THE_VALUES &&
                                       pc_fit_plane(call, i).doubtful)))
    call->list[1 + pc_take_number(call->list)] = (int32_t)i;
}

/* The covariance of the offset along axis a with the height over the tangent plane, in radii. */
PC_INLINE double pc_sag_along(const pc_finish_arguments *call, int64_t i, const pc_plane_fit *fit,
                              int a) {
  double sag = 0, squared_radius = 0;
  for (int b = 0; b < 3; b++) {
    const double x = call->of.places.x[b][i];
    sag += x / call->gain[b] *
           (pc_average(call, i, call->numbers.offsets[a][b]) - fit->centre[a] * fit->centre[b]);
    squared_radius += x * x;
  }
  return sag / squared_radius;
}

/* In the world's axes. Beside a coast the sphere's sag would tilt the plane, so a vector on the
 * globe is raised to the tangent plane as in solid rotation, in proportion to the radius. */
PC_INLINE void pc_slope_of(const pc_finish_arguments *call, int64_t i, const pc_plane_fit *fit,
                           int v, double slope[3]) {
  const double mean = pc_average(call, i, call->numbers.value[v]);
  double cross[3];
  for (int a = 0; a < 3; a++) {
    cross[a] = pc_average(call, i, call->numbers.cross[v][a]) - mean * fit->centre[a];
    if (call->of.east_north && v < 3)
      cross[a] -= (call->own.shift[v] * call->own.gain[v] + mean) * pc_sag_along(call, i, fit, a);
    slope[a] = 0;
  }
  for (int k = 0; k < 3; k++)
    for (int a = 0; a < 3; a++)
      slope[a] += pc_dot(fit->rows[k], cross) / fit->spread[k] * fit->rows[k][a] * call->gain[a] /
                  call->own.gain[v];
  for (int k = 0; k < 3; k++)
    pc_take_out(fit->normals[k], slope);
}

typedef pc_finish_arguments pc_slopes_arguments;

/* Value 3 c + a is that of component c along axis a: on the globe east, north and up. */
PC_INLINE void pc_slopes_item(const pc_finish_arguments *call, int64_t i) {
  double *out = (double *)call->gradient.data + call->of.user[i] * call->gradient.stride[0];
  const pc_plane_fit fit = pc_fit_plane(call, i);
  const bool known = pc_has_sums(call, i) && fit.spanned > 0 && fit.spanned >= call->dimensions;
  const bool spoilt = pc_meets_nan(call, i);
  if (!known && !spoilt && call->states[i] & PC_COUNTS)
    pc_raise_to(call->unspanned, 1);
  double slopes[PC_MOST_VALUES][3] = {{0}}, shares[PC_MOST_VALUES][PC_MOST_VALUES];
  double frame[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  pc_projection(&call->of, i, shares);
  if (call->on_globe)
    pc_local_frame(&call->of.places, i, frame);
  for (int v = 0; v < pc_values_of(&call->of) && known; v++)
    pc_slope_of(call, i, &fit, v, slopes[v]);
  for (int k = 0; k < 3 * call->of.components; k++) {
    double slope = 0;
    for (int v = 0; v < PC_MOST_VALUES; v++)
      slope += shares[k / 3][v] * pc_dot(slopes[v], frame[k % 3]);
    out[k] = known && !spoilt ? slope : NAN;
  }
}

#endif
