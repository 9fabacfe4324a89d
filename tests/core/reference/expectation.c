/* The result and residual that a problem should give, with the error that each value may have. */
#include "reference.h"

#include <float.h>

double relative_error_bound(const problem *p) {
  const bool in_double =
      type_of(p, RESIDUAL) == PARACONV_FLOAT64 || type_of(p, RESULT) == PARACONV_FLOAT64;
  return in_double ? 1e-13 : 1e-5;
}

double largest_finite(const double *values, int64_t count) {
  double largest = 0;
  for (int64_t i = 0; i < count; i++)
    if (isfinite(values[i]) && fabs(values[i]) > largest)
      largest = fabs(values[i]);
  return largest;
}

double *convolve_weighted(const problem *p, const reference_kernel *kernel, const padded *field,
                          const double *other) {
  double *product = SCRATCH(double, volume_of(field->box));
  for (int64_t i = 0; i < volume_of(field->box); i++)
    product[i] = field->values[i] * field->weight[i] * (other ? other[i] : 1);
  return convolve(p, kernel, product, false);
}

/* Divides `sums` by K(m w), and gives in `gains` by how much each can magnify the input. */
static void renormalise(const problem *p, const reference_kernel *kernel, const padded *field,
                        double *sums, double *gains, bool *borderline) {
  const paraconv_box box = output_domain_of(p, kernel);
  const double *denominators = convolve(p, kernel, field->weight, false);
  const double *magnitudes =
      kernel->has_negative ? convolve(p, kernel, field->weight, true) : denominators;
  const double factor = p->weight ? 1 : kernel_sum(p, kernel, box.begin, false);
  double most_gain = 2; /* past which, the manual says, a ratio has cancelled */
  for (int axis = 0; axis < 3; axis++)
    most_gain += size_of(kernel->reach, axis) > 1;
  for (int64_t i = 0; i < volume_of(box); i++) {
    const double gain = denominators[i] > 0 ? magnitudes[i] / denominators[i] : INFINITY;
    borderline[i] = fabs(gain / most_gain - 1) < 1e-3;
    const bool defined = gain <= most_gain || borderline[i];
    sums[i] = defined ? factor * sums[i] / denominators[i] : NAN;
    gains[i] = defined ? fabs(factor) * gain * gain : 0;
  }
}

static void fill_plain_gains(const problem *p, const reference_kernel *kernel, double *gains) {
  const paraconv_box box = output_domain_of(p, kernel);
  FOR_EACH_SAMPLE(at, box) {
    const int64_t i = index_in(box, at);
    gains[i] = i == 0 || kernel->varies ? kernel_sum(p, kernel, at, true) : gains[0];
  }
}

static double rounding_of(const problem *p, output which, double value) {
  if (!isfinite(value))
    return 0;
  return fabs(value) * (type_of(p, which) == PARACONV_FLOAT32 ? FLT_EPSILON : DBL_EPSILON) / 2;
}

/* Stores one value of the result and of the residual, after the rules for holes and blanks. */
static void store(const problem *p, const int64_t at[3], int64_t component, double result,
                  double bound, expectation *e) {
  const int64_t sample = index_in(p->plan.domain, at);
  const double input = p->input[sample * p->plan.components + component];
  const bool missing = is_missing(p, sample, component);
  const bool blanked = is_blanked(p, sample);
  const int64_t i = index_in(e->box, at) * p->plan.components + component;
  e->filled[i] = result;
  e->filled_bounds[i] = bound;
  if (blanked || (missing && p->plan.missing == PARACONV_IGNORE)) {
    result = blanked ? input : NAN;
    bound = 0;
  }
  e->values[RESULT][i] = result;
  e->bounds[RESULT][i] = bound + rounding_of(p, RESULT, result);
  if (!p->residual)
    return;
  const double residual = blanked ? 0 : missing ? NAN : input - result;
  e->values[RESIDUAL][i] = residual;
  e->bounds[RESIDUAL][i] = bound + rounding_of(p, RESIDUAL, residual);
}

static void expect_component(const problem *p, const reference_kernel *kernel, int64_t component,
                             expectation *e) {
  const void *mark = scratch_mark();
  const padded field = pad(p, kernel, component);
  double *sums = convolve_weighted(p, kernel, &field, NULL);
  double *gains = SCRATCH(double, volume_of(e->box));
  bool *borderline = SCRATCH(bool, volume_of(e->box));
  if (renormalises(p, kernel))
    renormalise(p, kernel, &field, sums, gains, borderline);
  else
    fill_plain_gains(p, kernel, gains);
  const double unit = relative_error_bound(p) * largest_finite(field.values, volume_of(field.box));
  FOR_EACH_SAMPLE(at, e->box) {
    const int64_t i = index_in(e->box, at);
    store(p, at, component, sums[i], unit * gains[i], e);
    e->borderline[i * p->plan.components + component] = borderline[i];
  }
  scratch_release(mark);
}

expectation expect(const problem *p) {
  const reference_kernel kernel = make_reference_kernel(p);
  expectation e = {.box = output_domain_of(p, &kernel), .exact_infinities = true};
  e.propagates = p->plan.missing == PARACONV_PROPAGATE || !renormalises(p, &kernel);
  e.filled = SCRATCH(double, volume_of(e.box) * p->plan.components);
  e.filled_bounds = SCRATCH(double, volume_of(e.box) * p->plan.components);
  e.borderline = SCRATCH(bool, volume_of(e.box) * p->plan.components);
  for (output which = 0; which < OUTPUT_COUNT; which++) {
    e.values[which] = SCRATCH(double, volume_of(e.box) * components_of(p, which));
    e.bounds[which] = SCRATCH(double, volume_of(e.box) * components_of(p, which));
  }
  if (p->plan.iterations)
    return expect_restoration(p, &e), e;
  bool extrapolates = false;
  for (int axis = 0; axis < 3; axis++)
    extrapolates |= p->plan.boundary[axis] == PARACONV_EXTRAPOLATE;
  for (int64_t i = 0;
       (kernel.has_negative || kernel.has_zero || extrapolates) && i < value_count(p); i++)
    e.exact_infinities &= !isinf(p->input[i]);
  for (int64_t component = 0; component < p->plan.components; component++)
    expect_component(p, &kernel, component, &e);
  if (p->plan.operation == PARACONV_SUBFILTER_STRESS)
    expect_stress(p, &kernel, &e);
  return e;
}
