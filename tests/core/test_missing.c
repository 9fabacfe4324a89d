/* NaN, Inf, markers, blanks, weights and Renormalize against the direct sum. */
#include "random_problem.h"
#include "reference.h"

static void check_anyhow(const problem *p) {
  const setup how = random_setup(p);
  check_problem(p, &how);
}

static problem *problem_of_any_family(int64_t number) {
  problem *p = random_problem((family)(number % FAMILY_COUNT), number / FAMILY_COUNT * 5);
  if (is_integer(p->plan.input_type))
    p->plan.input_type = PARACONV_FLOAT64;
  return p;
}

TEST_CASES(missing, nan_reaches_exactly_the_kernels_box, FAMILY_COUNT * 8) {
  problem *p = problem_of_any_family(number);
  sprinkle(p, NAN);
  check_anyhow(p);
}

TEST_CASES(missing, infinity_reaches_exactly_the_kernels_box, FAMILY_COUNT * 6) {
  problem *p = problem_of_any_family(number);
  sprinkle(p, INFINITY);
  if (one_in(2))
    sprinkle(p, -INFINITY);
  check_anyhow(p);
}

TEST_CASES(missing, a_marker_propagates_as_nan, FAMILY_COUNT * 2) {
  problem *p = problem_of_any_family(number);
  p->plan.use_missing_marker = 1;
  p->plan.missing_marker = -9999;
  sprinkle(p, -9999);
  check_anyhow(p);
}

TEST_CASES(missing, values_outside_the_valid_range_are_missing, 48) {
  problem *p = random_smoothing_problem(number);
  const double size = largest_finite(p->input, value_count(p));
  p->plan.missing = (paraconv_missing)random_int(PARACONV_PROPAGATE, PARACONV_FILL);
  p->plan.use_valid_range = 1;
  p->plan.valid_range[0] = one_in(4) ? -INFINITY : -0.8 * size;
  p->plan.valid_range[1] = one_in(4) ? INFINITY : 0.9 * size;
  if (!is_integer(p->plan.input_type))
    sprinkle(p, one_in(2) ? INFINITY : -INFINITY);
  check_anyhow(p);
}

TEST_CASES(missing, a_sample_of_no_weight_may_hold_anything, 24) {
  problem *p = random_smoothing_problem(number);
  if (is_integer(p->plan.input_type))
    p->plan.input_type = PARACONV_FLOAT64;
  add_weight(p);
  p->plan.missing = (paraconv_missing)(number % 3);
  p->residual = false;
  sprinkle(p, INFINITY);
  sprinkle(p, NAN);
  for (int64_t i = 0; i < value_count(p); i++)
    p->weight[i / p->plan.components] *= isfinite(p->input[i]) != 0;
  check_anyhow(p);
}

TEST_CASES(missing, the_report_has_the_valid_range_and_the_marker, 60) {
  problem *p = small_problem(number);
  p->plan.output_type = PARACONV_OUTPUT_AUTOMATIC;
  p->plan.use_missing_marker = is_integer(p->plan.input_type) || one_in(2);
  p->plan.missing_marker = is_integer(p->plan.input_type) ? 99 : -1e20;
  const bool marked = p->plan.use_missing_marker && one_in(2);
  if (!is_integer(p->plan.input_type))
    sprinkle(p, one_in(2) ? NAN : -INFINITY);
  if (marked)
    sprinkle(p, is_integer(p->plan.input_type) ? 99 : (float)-1.0000005e20);
  double least = INFINITY, most = -INFINITY;
  for (int64_t i = 0; i < value_count(p); i++)
    if (isfinite(p->input[i]) && !is_missing(p, i / p->plan.components, i % p->plan.components))
      least = fmin(least, p->input[i]), most = fmax(most, p->input[i]);
  setup how = random_setup(p);
  how.box = (paraconv_box){0};
  const paraconv_report report = run_problem(p, &how).report;
  CHECK(report.input_range[0] == least && report.input_range[1] == most);
  CHECK(report.met_marker == marked);
}

static void check_with(void (*add)(problem *p), int64_t number) {
  problem *p = random_smoothing_problem(number);
  add(p);
  check_anyhow(p);
}

TEST_CASES(missing, holes_are_ignored_or_filled, 64) { check_with(add_holes, number); }
TEST_CASES(missing, blanks_never_contribute, 40) { check_with(add_blanks, number); }
TEST_CASES(missing, weights_give_a_weighted_mean, 40) { check_with(add_weight, number); }
TEST_CASES(missing, renormalize_leaves_the_outside_out, 40) { check_with(add_renormalize, number); }
TEST_CASES(missing, masks_combine, 80) { check_with(add_random_masks, number); }

TEST_CASES(missing, nan_propagates_through_masks, 32) {
  problem *p = random_smoothing_problem(number);
  if (is_integer(p->plan.input_type))
    p->plan.input_type = PARACONV_FLOAT64;
  add_random_masks(p);
  p->plan.missing = PARACONV_PROPAGATE;
  sprinkle(p, NAN);
  check_anyhow(p);
}

TEST_CASES(missing, a_nan_weight_makes_the_sample_missing, 24) {
  problem *p = random_smoothing_problem(number);
  add_weight(p);
  p->plan.weight_type = is_integer(p->plan.weight_type) ? PARACONV_FLOAT32 : p->plan.weight_type;
  p->plan.missing = (paraconv_missing)(number % 3);
  p->residual = false;
  p->weight[0] = p->weight[random_int(0, volume_of(p->plan.domain) - 1)] = NAN;
  check_anyhow(p);
}

TEST_CASES(missing, negative_weights_give_nan_beside_holes_and_blanks, 24) {
  problem *p = random_problem(LAPLACIAN, number + 12);
  p->plan.output_type = PARACONV_OUTPUT_AUTOMATIC;
  (number % 2 ? add_holes : add_blanks)(p);
  check_anyhow(p);
}

TEST_CASES(missing, renormalised_kernels_never_use_fft, 4) {
  problem *p = random_problem(FFT_SIZED, number + 4);
  make_weights_positive(p);
  add_holes(p);
  CHECK(!check_problem(p, NULL).report.used_fft);
}
