/* Extends an axis and a field past the domain by the boundary rules. */
#include "reference.h"

bool is_flat(const problem *p, int axis) { return size_of(p->plan.domain, axis) == 1; }

bool is_stretched(const problem *p, int axis) {
  const double *x = p->plan.coordinates[axis];
  const int64_t steps = size_of(p->plan.domain, axis) - (p->plan.centering == PARACONV_POINTS);
  for (int64_t i = 1; x && i < steps; i++)
    if (fabs((x[i + 1] - x[i]) / (x[1] - x[0]) - 1) > 1e-9)
      return true;
  return false;
}

bool shares_end(const problem *p, int axis) {
  return p->plan.boundary[axis] == PARACONV_PERIODIC_SHARED_END &&
         p->plan.centering == PARACONV_POINTS;
}

static int64_t modulo(int64_t a, int64_t n) { return (a % n + n) % n; }

image image_of(const problem *p, int axis, int64_t index) {
  const int64_t n = size_of(p->plan.domain, axis);
  const paraconv_boundary rule = p->plan.boundary[axis];
  image found = {.index = index};
  if (index >= 0 && index < n)
    return found;
  if (rule == PARACONV_PERIODIC || rule == PARACONV_PERIODIC_SHARED_END) {
    found.index = modulo(index, max_of(n - shares_end(p, axis), 1));
  } else if (rule == PARACONV_REFLECT || rule == PARACONV_MIRROR ||
             rule == PARACONV_ANTISYMMETRIC || rule == PARACONV_EXTRAPOLATE) {
    const bool about_face = rule == PARACONV_REFLECT || n == 1 ||
                            (rule == PARACONV_ANTISYMMETRIC && p->plan.centering == PARACONV_CELLS);
    while (found.index < 0 || found.index >= n) {
      if (rule == PARACONV_EXTRAPOLATE && n > 1)
        found.ends[found.index >= n] += found.turns++ % 2 ? -2 : 2;
      found.index =
          found.index < 0 ? -found.index - about_face : 2 * (n - 1) - found.index + about_face;
      found.flipped ^= rule == PARACONV_ANTISYMMETRIC;
    }
  } else {
    found.index = index < 0 ? 0 : n - 1;
    found.outside = rule != PARACONV_NEAREST;
  }
  return found;
}

double sample_width(const problem *p, int axis, int64_t index) {
  const double *x = p->plan.coordinates[axis];
  if (!x)
    return fabs(p->plan.spacing[axis]);
  const int64_t i = image_of(p, axis, index).index;
  if (p->plan.centering == PARACONV_CELLS)
    return fabs(x[i + 1] - x[i]);
  const int64_t before = max_of(i - 1, 0);
  const int64_t after = min_of(i + 1, size_of(p->plan.domain, axis) - 1);
  return fabs(x[after] - x[before]) / (double)(after - before);
}

static double point_distance(const problem *p, int axis, int64_t index) {
  const double *x = p->plan.coordinates[axis];
  const int64_t last = size_of(p->plan.domain, axis) - 1;
  if (shares_end(p, axis))
    return fabs(x[modulo(index, last) + 1] - x[modulo(index, last)]);
  const int64_t from = image_of(p, axis, index).index;
  const int64_t to = image_of(p, axis, index + 1).index;
  if (from == to)
    return sample_width(p, axis, from);
  if (p->plan.boundary[axis] == PARACONV_PERIODIC && from == last)
    return (sample_width(p, axis, 0) + sample_width(p, axis, last)) / 2;
  return fabs(x[to] - x[from]);
}

double step_after(const problem *p, int axis, int64_t index) {
  const double *x = p->plan.coordinates[axis];
  if (!x)
    return p->plan.spacing[axis];
  const double distance =
      p->plan.centering == PARACONV_POINTS
          ? point_distance(p, axis, index)
          : (sample_width(p, axis, index) + sample_width(p, axis, index + 1)) / 2;
  return copysign(distance, x[1] - x[0]);
}

bool is_blanked(const problem *p, int64_t sample) {
  return p->blank && ((uint32_t)p->blank[sample] & p->plan.blank_bits);
}

static bool is_marked(const problem *p, double value) {
  const paraconv_type type = p->plan.input_type;
  const double marker = p->plan.missing_marker, *range = p->plan.valid_range;
  const bool outside = type == PARACONV_FLOAT32 ? value < (float)range[0] || value > (float)range[1]
                                                : value < range[0] || value > range[1];
  return (p->plan.use_valid_range && (outside || isinf(value))) ||
         (p->plan.use_missing_marker &&
          fabs(value - marker) <= (is_integer(type) ? 0 : 1e-6 * fabs(marker)));
}

bool is_missing(const problem *p, int64_t sample, int64_t component) {
  const bool any = p->plan.operation == PARACONV_SUBFILTER_STRESS;
  for (int64_t c = any ? 0 : component; c <= (any ? 2 : component); c++) {
    const double value = p->input[sample * p->plan.components + c];
    if (isnan(value) || is_marked(p, value))
      return true;
  }
  return p->weight && isnan(p->weight[sample]);
}

bool renormalises(const problem *p, const reference_kernel *kernel) {
  bool masked = p->plan.missing != PARACONV_PROPAGATE || p->blank || p->weight;
  for (int axis = 0; axis < 3; axis++)
    masked |= p->plan.boundary[axis] == PARACONV_RENORMALIZE;
  return masked && (!kernel->has_negative || p->kernel.shape == PARACONV_LOW_PASS);
}

/* One sample of the padded field, before the missing-value mode has its say. */
typedef struct padded_sample {
  double value;
  double weight;
  bool missing;
  bool excluded; /* in every mode */
} padded_sample;

static padded_sample sample_from(const problem *p, const image images[3], int64_t component) {
  int64_t source[3];
  bool constant = false;
  bool excluded = false;
  bool flipped = false;
  for (int axis = 0; axis < 3; axis++) {
    source[axis] = p->plan.domain.begin[axis] + images[axis].index;
    constant |= images[axis].outside && p->plan.boundary[axis] == PARACONV_CONSTANT;
    excluded |= images[axis].outside && p->plan.boundary[axis] == PARACONV_RENORMALIZE;
    flipped ^= images[axis].flipped;
  }
  const int64_t i = index_in(p->plan.domain, source);
  const double weight = p->weight ? p->weight[i] : 1;
  if (constant)
    return (padded_sample){p->plan.boundary_value, weight, isnan(weight), excluded};
  const double value = p->input[i * p->plan.components + component];
  return (padded_sample){flipped ? 2 * p->plan.boundary_value - value : value, weight,
                         is_missing(p, i, component), excluded || is_blanked(p, i)};
}

/* Adds to sample_from the end samples that Extrapolate takes in along the axes up to `axis`. */
// NOLINTNEXTLINE(misc-no-recursion): over three axes.
static padded_sample extrapolated(const problem *p, const image images[3], int64_t component,
                                  int axis) {
  if (axis < 0)
    return sample_from(p, images, component);
  padded_sample s = extrapolated(p, images, component, axis - 1);
  long double value = images[axis].turns % 2 ? -s.value : s.value;
  for (int end = 0; end < 2; end++) {
    if (images[axis].ends[end] == 0)
      continue;
    image there[3] = {images[0], images[1], images[2]};
    there[axis] = (image){.index = end * (size_of(p->plan.domain, axis) - 1)};
    const padded_sample other = extrapolated(p, there, component, axis - 1);
    value += (long double)images[axis].ends[end] * other.value;
    s.weight *= isnan(other.weight) ? NAN : other.weight != 0;
    s.missing |= other.missing;
    s.excluded |= other.excluded;
  }
  s.value = (double)value;
  return s;
}

paraconv_box padded_box_of(const problem *p, const reference_kernel *kernel) {
  paraconv_box box = output_domain_of(p, kernel);
  for (int axis = 0; axis < 3; axis++) {
    box.begin[axis] += kernel->reach.begin[axis];
    box.end[axis] += kernel->reach.end[axis] - 1;
  }
  return box;
}

padded pad(const problem *p, const reference_kernel *kernel, int64_t component) {
  padded field = {.box = padded_box_of(p, kernel)};
  image *images[3];
  for (int axis = 0; axis < 3; axis++) {
    images[axis] = SCRATCH(image, size_of(field.box, axis));
    for (int64_t i = 0; i < size_of(field.box, axis); i++)
      images[axis][i] = image_of(p, axis, field.box.begin[axis] + i - p->plan.domain.begin[axis]);
  }
  field.values = SCRATCH(double, volume_of(field.box));
  field.weight = SCRATCH(double, volume_of(field.box));
  field.mask = SCRATCH(double, volume_of(field.box));
  const bool can_mask = renormalises(p, kernel);
  FOR_EACH_SAMPLE(at, field.box) {
    image here[3];
    for (int axis = 0; axis < 3; axis++)
      here[axis] = images[axis][at[axis] - field.box.begin[axis]];
    const padded_sample s = extrapolated(p, here, component, 2);
    if (can_mask && (s.excluded || (s.missing && p->plan.missing != PARACONV_PROPAGATE)))
      continue;
    const int64_t i = index_in(field.box, at);
    field.values[i] = s.weight == 0 ? 0 : s.missing || s.excluded ? NAN : s.value;
    field.weight[i] = s.weight;
    field.mask[i] = 1;
  }
  return field;
}
