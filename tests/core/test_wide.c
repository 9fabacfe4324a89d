/* Kernels of hundreds of taps, whose smooth runs are fitted, against the direct sum. */
#include "random_problem.h"
#include "reference.h"

#include <float.h>

/* Wide along every axis that is not flat, or along some, on a grid of several blocks of outputs. */
static problem *wide_problem(int64_t number) {
  static const paraconv_shape SHAPES[] = {PARACONV_GAUSSIAN, PARACONV_BOX, PARACONV_GAUSSIAN,
                                          PARACONV_LOW_PASS};
  const bool solid = number / 8 % 3 == 0;
  problem *p = random_kernel(SMALL_RADIUS, solid ? 7 : (int)(7 - (1 << random_int(0, 2))), number);
  paraconv_kernel_options *k = &p->kernel;
  *k = (paraconv_kernel_options){sizeof *k, SHAPES[number / 2 % 4], .truncate = one_in(3) ? 7 : 4};
  const int64_t longest = random_int(0, 2);
  for (int axis = 0; axis < 3; axis++) {
    const double radius = one_in(6) ? 3
                          : solid   ? random_real(49, 60)
                                    : 49 * pow(8, random_real(0, 1));
    k->sigma[axis] = radius / k->truncate;
    k->width[axis] = k->shape == PARACONV_LOW_PASS ? radius / 1.5
                     : one_in(2)                   ? 2 * radius
                                                   : 2 * ceil(radius) + 1;
    if (!is_flat(p, axis))
      p->plan.domain.end[axis] = solid ? random_int(2, axis == longest ? 70 : 9)
                                       : random_int(2, axis == longest ? 1200 : 70);
    do
      p->plan.boundary[axis] =
          (paraconv_boundary)random_int(PARACONV_REFLECT, PARACONV_EXTRAPOLATE);
    while (p->plan.boundary[axis] == PARACONV_CROP ||
           p->plan.boundary[axis] == PARACONV_RENORMALIZE ||
           (solid && p->plan.boundary[axis] == PARACONV_EXTRAPOLATE));
  }
  p->plan.boundary_value = one_in(2) ? 0 : 1.5;
  p->plan.components = solid ? 1 : random_int(1, 2);
  if (one_in(6))
    p->plan.input_type = PARACONV_UINT16;
  random_values(p);
  return p;
}

static void check_anyhow(const problem *p) {
  const setup how = random_setup(p);
  const outcome part = check_problem(p, &how), whole = run_problem(p, NULL);
  check_same_bits(p, &whole, &part);
}

TEST_CASES(wide, sums_are_right_and_keep_their_bits_on_any_part, 48) {
  problem *p = wide_problem(number);
  if (p->kernel.shape == PARACONV_GAUSSIAN && one_in(3))
    p->kernel.derivative_order[random_int(0, 2)] = (int32_t)random_int(1, 2);
  else if (p->kernel.shape == PARACONV_GAUSSIAN && one_in(4))
    p->kernel.shape = PARACONV_LAPLACIAN_OF_GAUSSIAN;
  if (!is_integer(p->plan.input_type) && one_in(3))
    sprinkle(p, one_in(2) ? NAN : INFINITY);
  p->residual = one_in(4);
  check_anyhow(p);
}

TEST_CASES(wide, thinned_gaussians_are_right_and_keep_their_bits, 48) {
  problem *p = wide_problem(number / 2 * 8);
  p->kernel.truncate = one_in(2) ? 5 : 6.5;
  for (int axis = 0; axis < 3; axis++)
    p->kernel.sigma[axis] = fmax(p->kernel.sigma[axis] * 0.6, is_flat(p, 2) || axis == 2 ? 8 : 0);
  if (!is_integer(p->plan.input_type) && one_in(3))
    sprinkle(p, one_in(2) ? NAN : -INFINITY);
  if (one_in(4))
    use_boundary(p, PARACONV_RENORMALIZE);
  p->residual = one_in(4);
  check_anyhow(p);
  CHECK(strstr(run_problem(p, NULL).report.method, "thinned"));
  p->plan.direct_only = 1;
  CHECK(!strstr(run_problem(p, NULL).report.method, "thinned"));
}

/* Nearly all is missing, so that a ratio rests on single weights, however far out. */
TEST_CASES(wide, ratios_are_right_on_a_few_far_samples, 48) {
  problem *p = wide_problem(number);
  p->plan.input_type = is_integer(p->plan.input_type) ? PARACONV_FLOAT32 : p->plan.input_type;
  p->plan.missing = one_in(3) ? PARACONV_IGNORE : PARACONV_FILL;
  const int64_t kept = one_in(3) ? 2 : value_count(p) / 3 + 1;
  for (int64_t i = 1; i < value_count(p); i++)
    p->input[i] = one_in(kept) ? p->input[i] : NAN;
  if (one_in(5))
    add_weight(p);
  if (one_in(3))
    add_renormalize(p);
  check_anyhow(p);
}

TEST_CASES(wide, an_impulse_gives_the_taps_and_nothing_below_zero, 24) {
  problem *p = wide_problem(number + 8);
  use_boundary(p, PARACONV_REFLECT);
  memset(p->input, 0, (size_t)value_count(p) * sizeof *p->input);
  sprinkle(p, 1);
  const outcome got = check_problem(p, NULL);
  for (int64_t i = 0; i < value_count(p) && p->kernel.shape != PARACONV_LOW_PASS; i++)
    CHECK(got.values[RESULT][i] >= 0);
}

TEST_CASES(wide, the_widest_means_keep_a_constant, 24) {
  problem *p = new_problem(5, 40, 3);
  p->plan.input_type = number % 2 ? PARACONV_FLOAT64 : PARACONV_FLOAT32;
  for (int axis = 0; axis < 3; axis++)
    p->kernel.sigma[axis] = number % 3 == 2 ? 9 : number % 3 ? 818 : 1023;
  p->kernel.truncate = number % 3 ? 5 : 4;
  if (number / 2 % 2)
    use_box(p, PARACONV_MAX_TAPS);
  const double value = number < 12 ? (number % 2 ? DBL_MAX : FLT_MAX) : (float)random_real(1, 2);
  p->input = SCRATCH(double, value_count(p));
  for (int64_t i = 0; i < value_count(p); i++)
    p->input[i] = value;
  const outcome got = run_problem(p, NULL);
  for (int64_t i = 0; i < value_count(p); i++)
    CHECK(fabs(got.values[RESULT][i] / value - 1) <= relative_error_bound(p));
}
