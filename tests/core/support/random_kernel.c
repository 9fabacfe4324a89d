/* Random kernels of each family. */
#include "random_problem.h"
#include "reference.h"

int random_axes(void) {
  static const int AXES[] = {7, 7, 7, 7, 7, 7, 3, 3, 5, 6, 1, 2, 4};
  return RANDOM_OF(AXES);
}

static void set_radius(paraconv_kernel_options *k, int axis, int64_t radius) {
  const double r = (double)radius;
  const double sigma = radius ? (r + random_real(-0.2, 0.4)) / (k->truncate ? k->truncate : 4) : 0;
  if (k->shape == PARACONV_BOX)
    k->width[axis] = 2 * r + (radius && one_in(2) ? one_in(2) ? 0 : random_real(-0.9, 0.9) : 1);
  else if (k->shape == PARACONV_LOW_PASS)
    k->width[axis] = (r + random_real(0.5, 0.9)) / 1.5;
  else if (k->sigma_from_width)
    k->width[axis] = sigma * sqrt(12);
  else
    k->sigma[axis] = sigma;
}

static void choose_gaussian(paraconv_kernel_options *k) {
  k->truncate = one_in(2) ? 0 : random_real(1.5, 4);
  k->sigma_from_width = one_in(5);
}

static void choose_smoothing(family kind, int64_t size_number, paraconv_kernel_options *k) {
  static const paraconv_shape SHAPES[] = {PARACONV_GAUSSIAN, PARACONV_GAUSSIAN, PARACONV_BOX,
                                          PARACONV_LOW_PASS};
  static const int64_t MEDIUM[] = {16, 32, 9, 12, 24, 40};
  k->shape = RANDOM_OF(SHAPES);
  choose_gaussian(k);
  const int64_t medium = size_number < LENGTH(MEDIUM) ? MEDIUM[size_number] : 9 + size_number % 32;
  const bool equal = size_number < LENGTH(MEDIUM) || one_in(2);
  const int64_t longest = random_int(0, 2);
  for (int axis = 0; axis < 3; axis++)
    set_radius(k, axis,
               kind == SMALL_RADIUS    ? 1 + size_number % 8
               : kind == MIXED_RADII   ? random_int(0, 8)
               : kind == MEDIUM_RADIUS ? (equal || axis == longest ? medium : random_int(0, 20))
               : axis == longest       ? random_int(100, 900)
                                       : random_int(0, 2));
}

static void choose_derivative(family kind, int64_t size_number, paraconv_kernel_options *k) {
  k->shape = kind == LAPLACIAN ? PARACONV_LAPLACIAN_OF_GAUSSIAN : PARACONV_GAUSSIAN;
  choose_gaussian(k);
  k->scale_normalize = one_in(3);
  const bool equal = size_number < 8 || one_in(2);
  for (int axis = 0; axis < 3; axis++) {
    const bool may_be_zero = kind == DERIVATIVE && !k->scale_normalize;
    set_radius(k, axis, equal ? 1 + size_number % 8 : random_int(!may_be_zero, 12));
    k->derivative_order[axis] = kind == DERIVATIVE ? (int32_t)random_int(0, 2) : 0;
  }
}

static int64_t custom_size(family kind, int64_t size_number, int rank) {
  if (kind == DENSE_CUBE)
    return 3 + 2 * (size_number % (rank == 3 ? 3 : 8));
  if (kind == FFT_SIZED)
    return rank == 3 ? random_int(16, 18) : rank == 2 ? random_int(46, 56) : random_int(2100, 2600);
  return random_int(1, rank == 3 ? 9 : 20);
}

static void choose_custom(family kind, int axes, int64_t size_number, paraconv_kernel_options *k) {
  const int rank = __builtin_popcount((unsigned)axes);
  paraconv_weights *w = &k->weights;
  *w = (paraconv_weights){.size = {1, 1, 1}, .levels = one_in(2) ? rank : 0};
  for (int axis = 0, level = 0; axis < 3; axis++)
    if (axes >> axis & 1)
      w->size[w->levels ? level++ : axis] = custom_size(kind, size_number, rank);
  const paraconv_box box = box_of(w->size[0], w->size[1], w->size[2]);
  const double least = one_in(2) ? -1 : 0.05;
  const bool zeros = one_in(4);
  double *factors = SCRATCH(double, 3 * volume_of(box));
  for (int64_t i = 0; i < 3 * volume_of(box); i++)
    factors[i] = zeros && i > 2 && one_in(5) ? 0 : random_real(least, 1);
  double *values = SCRATCH(double, volume_of(box));
  FOR_EACH_SAMPLE(at, box) {
    const int64_t i = index_in(box, at);
    values[i] = kind != SEPARABLE_CUSTOM
                    ? factors[i]
                    : factors[3 * at[0]] * factors[3 * at[1] + 1] * factors[3 * at[2] + 2];
  }
  w->values = values;
  k->shape = PARACONV_CUSTOM;
  k->normalize = least > 0 && one_in(2);
}

problem *random_kernel(family kind, int axes, int64_t variant) {
  problem *p = new_problem(1 + (axes & 1), 1 + (axes >> 1 & 1), 1 + (axes >> 2 & 1));
  p->plan.input_type = variant % 2 ? PARACONV_FLOAT64 : PARACONV_FLOAT32;
  if (kind <= HUGE_RADIUS) {
    choose_smoothing(kind, variant / 2, &p->kernel);
  } else if (kind <= LAPLACIAN) {
    choose_derivative(kind, variant / 2, &p->kernel);
  } else if (kind == SPHERE) {
    p->kernel.shape = PARACONV_SPHERE;
    for (int axis = 0; axis < 3; axis++)
      p->kernel.width[axis] = one_in(2) ? (double)random_int(1, 9) : random_real(1, 9);
  } else {
    choose_custom(kind, axes, variant / 2, &p->kernel);
  }
  return p;
}

void make_weights_positive(problem *p) {
  paraconv_weights *w = &p->kernel.weights;
  if (p->kernel.shape != PARACONV_CUSTOM)
    return;
  const int64_t count = w->size[0] * w->size[1] * w->size[2];
  double *values = SCRATCH(double, count);
  for (int64_t i = 0; i < count; i++)
    values[i] = fabs(w->values[i]);
  w->values = values;
}

static void stretch_axis(problem *p, int axis, double step) {
  const int64_t count = size_of(p->plan.domain, axis) + (p->plan.centering == PARACONV_CELLS);
  double *x = SCRATCH(double, count);
  const bool even = one_in(8);
  x[0] = random_real(-10, 10) * step;
  for (int64_t i = 1; i < count; i++)
    x[i] = even ? x[0] + (double)i * step : x[i - 1] + step * random_real(0.4, 1.2);
  p->plan.coordinates[axis] = x;
  p->plan.spacing[axis] = 0;
  if (p->plan.boundary[axis] == PARACONV_CROP)
    p->plan.boundary[axis] = PARACONV_REFLECT;
}

void use_world_units(problem *p, bool stretched) {
  p->kernel.units = PARACONV_WORLD;
  for (int axis = 0; axis < 3; axis++) {
    const double step = ldexp((double)random_int(8, 15), (int)random_int(-6, -1));
    p->plan.spacing[axis] = one_in(4) ? -step : step;
    p->kernel.sigma[axis] *= step;
    p->kernel.width[axis] *= step;
    if (stretched && !is_flat(p, axis) && !one_in(4))
      stretch_axis(p, axis, p->plan.spacing[axis]);
  }
}
