/* A problem's kernel as separable terms or dense weights, and its sum over a padded field. */
#include "reference.h"

static void note_weight(reference_kernel *kernel, double weight) {
  kernel->has_negative |= weight < 0;
  kernel->has_zero |= fabs(weight) < 1e-12;
}

static void add_term(const problem *p, const int32_t orders[3], reference_kernel *kernel) {
  for (int axis = 0; axis < 3; axis++) {
    const bool varies = p->kernel.units == PARACONV_WORLD && is_stretched(p, axis);
    tap_row *rows = SCRATCH(tap_row, size_of(p->plan.domain, axis));
    for (int64_t i = 0; i < size_of(p->plan.domain, axis); i++) {
      rows[i] = i == 0 || varies ? built_in_taps(p, axis, orders[axis], i) : rows[0];
      kernel->reach.begin[axis] = min_of(kernel->reach.begin[axis], rows[i].first);
      kernel->reach.end[axis] = max_of(kernel->reach.end[axis], rows[i].last + 1);
      for (int64_t tap = 0; (i == 0 || varies) && tap <= rows[i].last - rows[i].first; tap++)
        note_weight(kernel, rows[i].weights[tap]);
    }
    kernel->rows[kernel->terms][axis] = rows;
    kernel->varies |= varies;
    kernel->has_negative |= orders[axis] > 0; /* also where a flat axis makes it all zeros */
  }
  kernel->terms++;
}

static void make_sphere(const problem *p, reference_kernel *kernel) {
  double width[3];
  for (int axis = 0; axis < 3; axis++) {
    const bool world = p->kernel.units == PARACONV_WORLD && !is_flat(p, axis);
    width[axis] =
        is_flat(p, axis) ? 1 : p->kernel.width[axis] / (world ? sample_width(p, axis, 0) : 1);
    if (fabs(width[axis] - round(width[axis])) <= 1e-6)
      width[axis] = round(width[axis]);
    kernel->reach.begin[axis] = -(int64_t)(width[axis] / 2);
    kernel->reach.end[axis] = 1 - kernel->reach.begin[axis];
  }
  kernel->dense = SCRATCH(double, volume_of(kernel->reach));
  FOR_EACH_SAMPLE(at, kernel->reach) {
    double squares = 0;
    for (int axis = 0; axis < 3; axis++)
      squares += pow(2.0 * (double)at[axis] / width[axis], 2);
    kernel->dense[index_in(kernel->reach, at)] = squares <= 1 + 1e-12;
  }
}

static void make_custom(const problem *p, reference_kernel *kernel) {
  const paraconv_weights *given = &p->kernel.weights;
  const bool on_non_flat_axes = given->levels == 1 || given->levels == 2;
  for (int axis = 0, level = 0; axis < 3; axis++) {
    const int64_t size = on_non_flat_axes && is_flat(p, axis) ? 1 : given->size[level++];
    kernel->reach.end[axis] = size / 2 + 1;
    kernel->reach.begin[axis] = kernel->reach.end[axis] - size;
  }
  /* A convolution turns the weights round on every axis. */
  const int64_t count = volume_of(kernel->reach);
  kernel->dense = SCRATCH(double, count);
  for (int64_t i = 0; i < count; i++)
    kernel->dense[i] = given->values[count - 1 - i];
}

static void make_dense(const problem *p, reference_kernel *kernel) {
  (p->kernel.shape == PARACONV_SPHERE ? make_sphere : make_custom)(p, kernel);
  const bool normalise = p->kernel.shape == PARACONV_SPHERE || p->kernel.normalize;
  const double divisor = normalise ? kernel_sum(p, kernel, p->plan.domain.begin, false) : 1;
  for (int64_t i = 0; i < volume_of(kernel->reach); i++)
    note_weight(kernel, kernel->dense[i] /= divisor);
}

reference_kernel make_reference_kernel(const problem *p) {
  reference_kernel kernel = {.reach = box_of(1, 1, 1)};
  const paraconv_kernel_options *k = &p->kernel;
  if (k->shape == PARACONV_SPHERE || k->shape == PARACONV_CUSTOM) {
    make_dense(p, &kernel);
  } else if (k->shape == PARACONV_LAPLACIAN_OF_GAUSSIAN) {
    for (int axis = 0; axis < 3; axis++) {
      int32_t orders[3] = {0, 0, 0};
      orders[axis] = 2;
      if (!is_flat(p, axis) && (k->sigma_from_width ? k->width : k->sigma)[axis] > 0)
        add_term(p, orders, &kernel);
    }
  } else {
    add_term(p, k->shape == PARACONV_GAUSSIAN ? k->derivative_order : (int32_t[3]){0}, &kernel);
  }
  return kernel;
}

paraconv_box output_domain_of(const problem *p, const reference_kernel *kernel) {
  paraconv_box box = p->plan.domain;
  for (int axis = 0; axis < 3; axis++) {
    if (p->plan.boundary[axis] == PARACONV_CROP) {
      box.begin[axis] -= kernel->reach.begin[axis];
      box.end[axis] -= kernel->reach.end[axis] - 1;
    }
  }
  return box;
}

static const tap_row *row_at(const problem *p, const reference_kernel *kernel, int term, int axis,
                             const int64_t at[3]) {
  return &kernel->rows[term][axis][at[axis] - p->plan.domain.begin[axis]];
}

static double weight_at(const problem *p, const reference_kernel *kernel, const int64_t at[3],
                        const int64_t offset[3]) {
  if (kernel->dense)
    return kernel->dense[index_in(kernel->reach, offset)];
  double sum = 0;
  for (int term = 0; term < kernel->terms; term++) {
    double product = 1;
    for (int axis = 0; axis < 3; axis++) {
      const tap_row *row = row_at(p, kernel, term, axis, at);
      const bool within = offset[axis] >= row->first && offset[axis] <= row->last;
      product *= within ? row->weights[offset[axis] - row->first] : 0;
    }
    sum += product;
  }
  return sum;
}

double kernel_sum(const problem *p, const reference_kernel *kernel, const int64_t at[3],
                  bool absolute) {
  if (kernel->terms != 1) {
    long double sum = 0;
    FOR_EACH_SAMPLE(offset, kernel->reach) {
      const double weight = weight_at(p, kernel, at, offset);
      sum += absolute ? fabs(weight) : weight;
    }
    return (double)sum;
  }
  long double product = 1;
  for (int axis = 0; axis < 3; axis++) {
    const tap_row *row = row_at(p, kernel, 0, axis, at);
    long double sum = 0;
    for (int64_t i = 0; i <= row->last - row->first; i++)
      sum += absolute ? fabs(row->weights[i]) : row->weights[i];
    product *= sum;
  }
  return (double)product;
}

/* x87 arithmetic on NaN and Inf is a hundred times slower, so those are summed apart. */
static long double dot(const double *weights, const double *values, int64_t stride, int64_t count,
                       bool absolute, double *not_finite) {
  long double sum = 0;
  for (int64_t i = 0; i < count; i++) {
    const double weight = absolute ? fabs(weights[i]) : weights[i];
    if (isfinite(values[i * stride]))
      sum += (long double)weight * values[i * stride];
    else
      *not_finite += weight * values[i * stride];
  }
  return sum;
}

static void add_dense(const reference_kernel *kernel, paraconv_box from, const double *values,
                      paraconv_box to, bool absolute, double *sums) {
  const paraconv_box *reach = &kernel->reach;
  FOR_EACH_SAMPLE(at, to) {
    long double sum = 0;
    double not_finite = 0;
    const double *weights = kernel->dense;
    for (int64_t z = reach->begin[2]; z < reach->end[2]; z++) {
      for (int64_t y = reach->begin[1]; y < reach->end[1]; y++, weights += size_of(*reach, 0)) {
        const int64_t start[3] = {at[0] + reach->begin[0], at[1] + y, at[2] + z};
        sum += dot(weights, values + index_in(from, start), 1, size_of(*reach, 0), absolute,
                   &not_finite);
      }
    }
    sums[index_in(to, at)] += (double)sum + not_finite;
  }
}

static void add_term_sums(const problem *p, const reference_kernel *kernel, int term,
                          paraconv_box from, const double *values, bool absolute, double *sums) {
  const paraconv_box last = output_domain_of(p, kernel);
  for (int axis = 0; axis < 3; axis++) {
    paraconv_box to = from;
    to.begin[axis] = last.begin[axis];
    to.end[axis] = last.end[axis];
    double *next = axis == 2 ? sums : SCRATCH(double, volume_of(to));
    const int64_t stride = (axis > 0 ? size_of(from, 0) : 1) * (axis > 1 ? size_of(from, 1) : 1);
    FOR_EACH_SAMPLE(at, to) {
      const tap_row *row = row_at(p, kernel, term, axis, at);
      double not_finite = 0;
      const long double sum = dot(row->weights, values + index_in(from, at) + row->first * stride,
                                  stride, row->last - row->first + 1, absolute, &not_finite);
      next[index_in(to, at)] += (double)sum + not_finite;
    }
    from = to;
    values = next;
  }
}

double *convolve(const problem *p, const reference_kernel *kernel, const double *values,
                 bool absolute) {
  const paraconv_box to = output_domain_of(p, kernel);
  const paraconv_box from = padded_box_of(p, kernel);
  double *sums = SCRATCH(double, volume_of(to));
  const void *mark = scratch_mark();
  if (kernel->dense)
    add_dense(kernel, from, values, to, absolute, sums);
  for (int term = 0; term < kernel->terms; term++)
    add_term_sums(p, kernel, term, from, values, absolute, sums);
  scratch_release(mark);
  return sums;
}
