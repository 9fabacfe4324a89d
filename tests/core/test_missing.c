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

static void check_through_fft(const problem *p) {
  setup how = random_setup(p);
  how.no_report = false;
  const paraconv_report report = check_problem(p, &how).report;
  CHECK_THAT(report.used_fft || strstr(report.notes, "without an FFT"), "no FFT. %s", report.notes);
}

TEST_CASES(missing, masks_go_through_an_fft, 40) {
  problem *p = random_kernel(FFT_SIZED, (int[]){7, 3, 5, 6}[number / 2 % 4], number);
  make_weights_positive(p);
  p->plan.components = random_int(1, 3);
  random_grid(p, false);
  random_values(p);
  p->residual = one_in(3);
  void (*const add[])(problem *) = {add_holes, add_blanks, add_weight, add_renormalize,
                                    add_random_masks};
  add[number / 8](p);
  if (p->plan.missing == PARACONV_PROPAGATE && one_in(3))
    sprinkle(p, one_in(3) ? INFINITY : NAN);
  check_through_fft(p);
}

/* A disc or a ball, or a bell whose rim is too faint to tell from a transform's noise, on a field
 * several times as wide. Values lie near their largest, where the error is greatest. */
static problem *wide_problem(int64_t number) {
  const bool flat = number / 2 % 2;
  const int64_t taps = !flat ? 11 : number / 8 % 2 ? 51 : 33;
  problem *p = flat ? new_problem(150, 110, 1) : new_problem(70, 30, 28);
  p->plan.input_type = number % 2 ? PARACONV_FLOAT64 : PARACONV_FLOAT32;
  const paraconv_box box = box_of(taps, taps, flat ? 1 : taps);
  double *weights = SCRATCH(double, volume_of(box));
  FOR_EACH_SAMPLE(at, box) {
    double square = 0;
    for (int axis = 0; axis < 3; axis++)
      square += pow((double)(2 * at[axis] + 1 - box.end[axis]) / (double)taps, 2);
    weights[index_in(box, at)] = number / 4 % 2 ? exp(-14 * sqrt(square)) : square <= 1;
  }
  p->kernel.shape = PARACONV_CUSTOM;
  p->kernel.weights = (paraconv_weights){weights, {taps, taps, flat ? 1 : taps}, 3};
  p->kernel.normalize = 1;
  p->input = SCRATCH(double, value_count(p));
  for (int64_t i = 0; i < value_count(p); i++)
    p->input[i] = (float)random_real(0.9, 1);
  return p;
}

TEST_CASES(missing, an_fft_keeps_the_bound_on_islands_and_nan_far_from_them, 32) {
  problem *p = wide_problem(number);
  p->plan.missing = number < 16 ? PARACONV_FILL : PARACONV_IGNORE;
  FOR_EACH_SAMPLE(at, p->plan.domain) {
    if (at[0] + at[1] > size_of(p->plan.domain, 0) / 2 && !one_in(4000))
      p->input[index_in(p->plan.domain, at)] = NAN;
  }
  check_through_fft(p);
}

TEST_CASES(missing, an_fft_keeps_the_bound_under_weights_of_any_range, 16) {
  problem *p = wide_problem(number);
  add_weight(p);
  p->plan.weight_type = PARACONV_FLOAT64;
  const double decades = one_in(2) ? 4 : 30, width = (double)size_of(p->plan.domain, 0);
  FOR_EACH_SAMPLE(at, p->plan.domain) {
    const double along = (double)at[0] / width;
    p->weight[index_in(p->plan.domain, at)] = along < 0.7 ? pow(10, -decades * along) : 0;
  }
  check_through_fft(p);
}
