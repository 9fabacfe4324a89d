/* Richardson-Lucy, from the reference's own convolutions. */
#include "reference.h"

#include "random_problem.h"

void make_restoration(problem *p) {
  p->plan.operation_name = "deconvolution";
  p->plan.iterations = 3;
  p->plan.output_type = PARACONV_OUTPUT_AUTOMATIC;
  p->kernel.normalize = 1;
  p->residual = false;
  for (int axis = 0; axis < 3; axis++)
    if (p->plan.boundary[axis] >= PARACONV_CONSTANT)
      p->plan.boundary[axis] = PARACONV_REFLECT;
  for (int64_t i = 0; i < value_count(p); i++)
    p->input[i] = (double)random_int(1, 100);
  /* The two ends of a shared seam are one sample. */
  const paraconv_box domain = p->plan.domain;
  const int64_t components = p->plan.components;
  FOR_EACH_SAMPLE(at, domain) {
    int64_t twin[3];
    for (int axis = 0; axis < 3; axis++)
      twin[axis] =
          shares_end(p, axis) && at[axis] == domain.end[axis] - 1 ? domain.begin[axis] : at[axis];
    memmove(&p->input[index_in(domain, at) * components],
            &p->input[index_in(domain, twin) * components], (size_t)components * sizeof(double));
  }
}

/* With `adjoint`, by the weights in reverse. */
static double *blurred(const problem *p, double *values, bool adjoint) {
  problem *plain = copy_problem(p);
  plain->plan.iterations = 0;
  plain->input = values;
  paraconv_weights *weights = &plain->kernel.weights;
  if (adjoint && p->kernel.shape == PARACONV_CUSTOM) {
    const paraconv_box own = box_of(weights->size[0], weights->size[1], weights->size[2]);
    const paraconv_box odd = box_of(own.end[0] | 1, own.end[1] | 1, own.end[2] | 1);
    double *reversed = SCRATCH(double, volume_of(odd));
    FOR_EACH_SAMPLE(at, own) {
      reversed[volume_of(odd) - 1 - index_in(odd, at)] = weights->values[index_in(own, at)];
    }
    weights->values = reversed;
    memcpy(weights->size, odd.end, sizeof odd.end);
  }
  return expect(plain).values[RESULT];
}

void expect_restoration(const problem *p, expectation *e) {
  double *estimate = memcpy(e->values[RESULT], p->input, (size_t)value_count(p) * sizeof(double));
  for (int round = 0; round < p->plan.iterations; round++) {
    const void *mark = scratch_mark();
    double *ratio = blurred(p, estimate, false);
    for (int64_t i = 0; i < value_count(p); i++)
      ratio[i] = p->input[i] / ratio[i];
    const double *correction = blurred(p, ratio, true);
    for (int64_t i = 0; i < value_count(p); i++)
      estimate[i] *= correction[i];
    scratch_release(mark);
  }
  const double bound = 10 * relative_error_bound(p) * largest_finite(estimate, value_count(p));
  for (int64_t i = 0; i < value_count(p); i++)
    e->bounds[RESULT][i] = bound;
}
