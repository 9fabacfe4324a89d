/* The definitions, one pair at a time. */
#include "cloud.h"

static double dot(const double *a, const double *b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void east_and_north(const double *x, double east[3], double north[3]) {
  const double longitude = atan2(x[1], x[0]), latitude = atan2(x[2], hypot(x[0], x[1]));
  east[0] = -sin(longitude), east[1] = cos(longitude), east[2] = 0;
  north[0] = -sin(latitude) * cos(longitude), north[1] = -sin(latitude) * sin(longitude);
  north[2] = cos(latitude);
}

static double kernel_at(const cloud *c, const double *target, const double offset[3]) {
  const paraconv_kernel_options *kernel = &c->kernel;
  double along[3] = {offset[0], offset[1], offset[2]}, square = 0, most = 0;
  if (c->mesh.on_globe && kernel->shape == PARACONV_BOX) {
    double east[3], north[3];
    east_and_north(target, east, north);
    along[0] = dot(offset, east), along[1] = dot(offset, north), along[2] = dot(offset, target);
  }
  for (int a = 0; a < 3; a++) {
    const double size =
        kernel->shape == PARACONV_GAUSSIAN ? kernel->sigma[a] : kernel->width[a] / 2;
    const double scaled = along[a] == 0 ? 0 : along[a] / size;
    square += scaled * scaled;
    most = fmax(most, fabs(scaled));
  }
  return kernel->shape == PARACONV_GAUSSIAN ? exp(-square / 2)
                                            : (kernel->shape == PARACONV_BOX ? most : square) <= 1;
}

enum { MOST = 8, TERMS = MOST + 3 }; /* the components, and then the offset */

typedef struct sums {
  long double sizes, total, first[TERMS], second[TERMS][TERMS];
} sums;

static void add_source(const cloud *c, int64_t target, int64_t j, const double shift[3],
                       const double *centre, sums *all) {
  const double *x = c->positions + 3 * target;
  double terms[TERMS] = {0};
  for (int a = 0; a < 3; a++)
    terms[MOST + a] = c->positions[3 * j + a] - x[a] + shift[a];
  const double size = kernel_at(c, x, terms + MOST) * c->sizes[j];
  if (size == 0)
    return;
  for (int k = 0; k < c->components; k++) {
    terms[k] = c->values[j * c->components + k];
    if (isnan(terms[k]))
      return;
  }
  if (c->east_north) {
    double east[2][3], north[2][3];
    east_and_north(x, east[0], north[0]);
    east_and_north(c->positions + 3 * j, east[1], north[1]);
    const double u = terms[0], v = terms[1];
    terms[0] = u * dot(east[1], east[0]) + v * dot(north[1], east[0]);
    terms[1] = u * dot(east[1], north[0]) + v * dot(north[1], north[0]);
  }
  const double weight = size * (c->weights ? c->weights[j] : 1);
  all->sizes += size, all->total += weight;
  for (int k = 0; k < TERMS; k++)
    terms[k] -= centre[k];
  for (int k = 0; k < TERMS; k = k + 1 == c->components ? MOST : k + 1) {
    all->first[k] += weight * terms[k];
    for (int l = 0; l < TERMS && c->plan.operation_name; l = l + 1 == c->components ? MOST : l + 1)
      all->second[k][l] += weight * terms[k] * terms[l];
  }
}

static sums sum_about(const cloud *c, int64_t target, const double *centre) {
  int images[3] = {0};
  for (int a = 0; a < 3; a++)
    if (c->plan.boundary[a] == PARACONV_PERIODIC)
      images[a] = 1 + (int)(7 * c->kernel.sigma[a]); /* the period is 1 */
  sums all = {0};
  for (int x = -images[0]; x <= images[0]; x++)
    for (int y = -images[1]; y <= images[1]; y++)
      for (int z = -images[2]; z <= images[2]; z++)
        for (int64_t j = 0; j < c->count; j++)
          if (!c->levels || c->levels[j] == c->levels[target])
            add_source(c, target, j, (const double[]){x, y, z}, centre, &all);
  return all;
}

/* Gauss's elimination on the normal equations. */
static void fit_slopes(const sums *all, int dimensions, double slope[3][3]) {
  long double rows[3][6] = {{0}};
  for (int a = 0; a < dimensions; a++)
    for (int k = 0; k < 3; k++)
      rows[a][k] = all->second[MOST + a][MOST + k], rows[a][3 + k] = all->second[MOST + a][k];
  for (int pivot = 0; pivot < dimensions; pivot++)
    for (int a = 0; a < dimensions; a++) {
      const long double factor = a == pivot ? 0 : rows[a][pivot] / rows[pivot][pivot];
      for (int k = 0; k < 6; k++)
        rows[a][k] -= factor * rows[pivot][k];
    }
  for (int a = 0; a < dimensions; a++)
    for (int k = 0; k < 3; k++)
      slope[k][a] = (double)(rows[a][3 + k] / rows[a][a]);
}

plain_sum sum_plainly(const cloud *c, int64_t target, int dimensions) {
  double centre[TERMS] = {0};
  sums all = sum_about(c, target, centre);
  plain_sum found = {.total = (double)all.total, .density = (double)(all.total / all.sizes)};
  for (int k = 0; k < TERMS; k++)
    centre[k] = (double)(all.first[k] / all.total);
  memcpy(found.mean, centre, sizeof found.mean);
  if (!c->plan.operation_name)
    return found;
  all = sum_about(c, target, centre);
  for (int k = 0; k < MOST; k++)
    found.variance[k] = (double)(all.second[k][k] / all.total - powl(all.first[k] / all.total, 2));
  for (int k = 0; k < 9; k++)
    found.covariance[k / 3][k % 3] = (double)(all.second[k / 3][k % 3] / all.total);
  fit_slopes(&all, dimensions, found.slope);
  return found;
}
