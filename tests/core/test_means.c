/* What holds of any mean, whatever method sums it: its range, and its indifference to offsets. */
#include "random_problem.h"
#include "reference.h"

#include <float.h>

/* A kernel of any smoothing family, with no negative weight and a sum of 1, and rules that pad with
 * the data's own values. */
static problem *mean_problem(int64_t number) {
  static const family KINDS[] = {SMALL_RADIUS, MIXED_RADII,      MEDIUM_RADIUS,
                                 HUGE_RADIUS,  SEPARABLE_CUSTOM, DENSE_CUBE,
                                 DENSE_OTHER,  SPHERE,           FFT_SIZED};
  const family kind = KINDS[number / 2 % LENGTH(KINDS)];
  problem *p = random_kernel(kind, number < 2 * LENGTH(KINDS) ? 7 : random_axes(),
                             2 * random_int(0, 7) + number % 2);
  if (p->kernel.shape == PARACONV_LOW_PASS)
    p->kernel.shape = PARACONV_BOX;
  make_weights_positive(p);
  p->kernel.normalize = 1;
  p->plan.components = random_int(1, 3);
  random_grid(p, false);
  for (int axis = 0; axis < 3; axis++)
    p->plan.boundary[axis] =
        (paraconv_boundary)random_int(PARACONV_REFLECT, PARACONV_PERIODIC_SHARED_END);
  if (kind <= MIXED_RADII && one_in(3))
    use_world_units(p, true);
  random_values(p);
  return p;
}

static void check_within(const problem *p, double least, double most, double slack) {
  const setup how = random_setup(p);
  const outcome got = run_problem(p, &how);
  FOR_EACH_SAMPLE(at, got.box) {
    for (int64_t c = 0; c < p->plan.components && !is_blanked(p, index_in(p->plan.domain, at));
         c++) {
      const double value = got.values[RESULT][index_in(got.box, at) * p->plan.components + c];
      const bool hole =
          isnan(value) && (p->plan.missing != PARACONV_PROPAGATE || p->weight || p->blank);
      CHECK_THAT(hole ||
                     (value - least >= -slack * fabs(least) && value - most <= slack * fabs(most)),
                 "%.17g is outside %g to %g", value, least, most);
    }
  }
}

/* Zero is an exact bound: a negative density is wrong however small. */
TEST_CASES(means, stay_within_the_datas_range, 144) {
  problem *p = mean_problem(number);
  const double other = one_in(2) ? 100 : -100;
  if (one_in(3))
    p->plan.input_type = one_in(2) ? PARACONV_INT8 : PARACONV_INT32;
  const paraconv_box block = random_box_within(random_box_within(p->plan.domain));
  FOR_EACH_SAMPLE(at, p->plan.domain) {
    for (int64_t c = 0; c < p->plan.components; c++)
      p->input[index_in(p->plan.domain, at) * p->plan.components + c] =
          is_inside(block, at) ? other : 0;
  }
  if (number >= 72)
    add_random_masks(p);
  check_within(p, fmin(0, other), fmax(0, other), relative_error_bound(p));
}

TEST_CASES(means, of_the_largest_values_are_finite, 144) {
  problem *p = mean_problem(number);
  const double value =
      (one_in(2) ? 1 : -1) * (p->plan.input_type == PARACONV_FLOAT32 ? FLT_MAX : DBL_MAX);
  for (int64_t i = 0; i < value_count(p); i++)
    p->input[i] = value;
  if (number >= 36)
    (one_in(3) ? add_renormalize : one_in(2) ? add_holes : add_blanks)(p);
  check_within(p, value, value, relative_error_bound(p));
}

TEST_CASES(means, of_one_far_sample_do_not_underflow, 6) {
  problem *p = new_problem(25, 25, 25);
  p->input = SCRATCH(double, value_count(p));
  for (int64_t i = 0; i < value_count(p); i++)
    p->input[i] = NAN;
  const double value = p->input[0] = (float)(number % 2 ? 0.001 : 1e-19);
  p->kernel.truncate = (double[]){8, 6, 4}[number / 2];
  p->plan.missing = PARACONV_FILL;
  use_boundary(p, PARACONV_RENORMALIZE);
  check_within(p, value, value, 1e-5);
  CHECK(!isnan(run_problem(p, NULL).values[RESULT][(int64_t)p->kernel.truncate * (1 + 25 + 625)]));
}

/* Whole numbers, so that the offset changes no difference between them. */
TEST_CASES(means, leave_a_stress_that_no_constant_changes, 54) {
  problem *p = mean_problem(number % 16);
  p->plan.operation = PARACONV_SUBFILTER_STRESS;
  p->plan.components = 3;
  p->plan.boundary[random_int(0, 2)] = PARACONV_EXTRAPOLATE;
  p->input = SCRATCH(double, value_count(p));
  for (int64_t i = 0; i < value_count(p); i++)
    p->input[i] = (double)random_int(-5, 5);
  if (one_in(2))
    add_random_masks(p);
  problem *moved = copy_problem(p);
  moved->input = SCRATCH(double, value_count(p));
  const double offset = p->plan.input_type == PARACONV_FLOAT32 ? 5e6 : 1e12;
  for (int64_t i = 0; i < value_count(p); i++)
    moved->input[i] = p->input[i] + (fabs(p->input[i]) <= 5 ? offset * (double)(i % 3 - 1) : 0);
  const outcome plain = run_problem(p, NULL), got = run_problem(moved, NULL);
  const int64_t count = 6 * volume_of(plain.box);
  const double bound = 1e-4 * largest_finite(plain.values[STRESS], count);
  for (int64_t i = 0; i < count; i++) {
    const double a = plain.values[STRESS][i], b = got.values[STRESS][i];
    CHECK_THAT(isnan(a) ? isnan(b) : fabs(a - b) <= bound, "%.9g became %.9g", a, b);
  }
}

/* Each colour must be the mean that the alpha gives as a weight array. */
TEST_CASES(means, take_an_alpha_as_the_other_components_weight, 36) {
  problem *p = mean_problem(number % 16);
  p->plan.components = 2;
  p->plan.boundary[random_int(0, 2)] = one_in(2) ? PARACONV_RENORMALIZE : PARACONV_EXTRAPOLATE;
  random_values(p);
  problem *colour = copy_problem(p), *alpha = copy_problem(p);
  add_weight(colour);
  for (int64_t i = 0; i < volume_of(p->plan.domain); i++)
    p->input[2 * i + 1] = colour->weight[i] = (float)colour->weight[i];
  colour->input = alpha->input = p->input;
  p->plan.last_component_is_alpha = 1;
  expectation e = expect(colour);
  const expectation plain = expect(alpha);
  for (int64_t i = 0; i < 2 * volume_of(e.box); i += 2) {
    e.values[RESULT][i] = isnan(e.values[RESULT][i]) ? 0 : e.values[RESULT][i];
    e.values[RESULT][i + 1] = plain.values[RESULT][i + 1];
    e.bounds[RESULT][i + 1] = plain.bounds[RESULT][i + 1];
  }
  const setup how = random_setup(p);
  const outcome got = run_problem(p, &how);
  check_outcome(p, &e, &got);
}
