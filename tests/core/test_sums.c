/* Every family of kernels against the direct sum, on random grids, types and layouts. */
#include "random_problem.h"
#include "reference.h"

static outcome check_family(family kind, int64_t variant) {
  const problem *p = random_problem(kind, variant);
  const setup how = variant < 16 ? (setup){0} : random_setup(p);
  return check_problem(p, &how);
}

TEST_CASES(sums, small_radius, 120) { check_family(SMALL_RADIUS, number); }
TEST_CASES(sums, mixed_radii, 100) { check_family(MIXED_RADII, number); }
TEST_CASES(sums, medium_radius, 64) { check_family(MEDIUM_RADIUS, number); }
TEST_CASES(sums, huge_radius, 40) { check_family(HUGE_RADIUS, number); }
TEST_CASES(sums, derivatives, 80) { check_family(DERIVATIVE, number); }
TEST_CASES(sums, laplacian, 60) { check_family(LAPLACIAN, number); }
TEST_CASES(sums, separable_custom, 60) { check_family(SEPARABLE_CUSTOM, number); }
TEST_CASES(sums, dense_cubes, 80) { check_family(DENSE_CUBE, number); }
TEST_CASES(sums, dense_other_shapes, 100) { check_family(DENSE_OTHER, number); }
TEST_CASES(sums, sphere, 40) { check_family(SPHERE, number); }

TEST_CASES(sums, fft_sized, 36) {
  const outcome got = check_family(FFT_SIZED, number);
  const bool one_line =
      (got.info.taps[0] > 1) + (got.info.taps[1] > 1) + (got.info.taps[2] > 1) == 1;
  CHECK(got.report.used_fft || strstr(got.report.notes, "FFT") || one_line);
}

TEST_CASES(sums, fft_sized_but_direct, 6) {
  problem *p = random_problem(FFT_SIZED, number + 14);
  p->plan.direct_only = 1;
  CHECK(!check_problem(p, NULL).report.used_fft);
}

/* Squares of 3 to 17 and radii of 1 to 8, in each of the three planes. */
TEST_CASES(sums, planes, 48) {
  static const int PLANES[] = {3, 5, 6};
  problem *p = random_kernel(number / 2 % 2 ? DENSE_CUBE : SMALL_RADIUS, PLANES[number % 3],
                             number / 4 * 2 + number % 2);
  random_grid(p, true);
  random_values(p);
  check_problem(p, NULL);
}

TEST_CASES(sums, every_input_and_output_type, TYPE_COUNT * 4 * 2) {
  problem *p = random_kernel(one_in(2) ? SMALL_RADIUS : DENSE_CUBE, 7, random_int(0, 5));
  p->plan.input_type = (paraconv_type)(number % TYPE_COUNT);
  p->plan.output_type = (paraconv_output_type)(number / TYPE_COUNT % 4);
  p->plan.components = number % 3 + 1;
  p->residual = one_in(2);
  random_grid(p, number % 7 == 3);
  random_values(p);
  check_problem(p, NULL);
}

TEST_CASES(sums, kernels_larger_than_the_grid, 9 * 8) {
  const paraconv_boundary rule = (paraconv_boundary)(number % 9);
  problem *p = random_kernel(number % 2 ? DENSE_CUBE : SMALL_RADIUS, 7, 10 + number / 9 % 2);
  make_weights_positive(p);
  p->plan.domain = box_of(random_int(2, 3), random_int(2, 3), random_int(2, 3));
  p->plan.centering = (paraconv_centering)(number / 18 % 2);
  p->plan.boundary_value = 1.5;
  use_boundary(p, rule);
  random_values(p);
  if (rule == PARACONV_CROP)
    CHECK_FAILS(try_problem(p, NULL).status, PARACONV_INVALID, "Crop");
  else
    check_problem(p, NULL);
}

TEST_CASES(sums, weights_along_a_flat_axis_meet_its_boundary, 12) {
  problem *p = random_kernel(DENSE_CUBE, 7, number);
  p->plan.domain = box_of(9, 8, 7);
  p->plan.domain.end[number % 3] = 1;
  p->plan.boundary_value = 2;
  use_boundary(p, (paraconv_boundary)(number / 2));
  random_values(p);
  check_problem(p, NULL);
}

/* Equal terms round the same way each time, which is what breaks a plain float sum. */
TEST_CASES(sums, long_sums_of_equal_terms_keep_the_bound, 3) {
  problem *p = new_problem(number == 2 ? 12 : 300, number == 2 ? 12 : 1, number == 2 ? 12 : 1);
  use_box(p, number == 0 ? PARACONV_MAX_TAPS : number == 1 ? 3001 : 25);
  p->kernel.shape = number == 2 ? PARACONV_SPHERE : PARACONV_BOX;
  p->plan.direct_only = 1;
  random_values(p);
  for (int64_t i = 0; i < value_count(p); i++)
    p->input[i] = 0.7F;
  check_problem(p, NULL);
}

TEST_CASES(sums, tuning_controls, 4 * 3 * 2 * 2 * 2) {
  static const paraconv_storage INPUTS[] = {PARACONV_STORAGE_TEXTURE, PARACONV_STORAGE_GLOBAL,
                                            PARACONV_STORAGE_AUTOMATIC};
  static const int32_t WARPS[] = {0, 1, 2, 3, 4, 8, 16, 32, 64};
  static const family KINDS[] = {DENSE_CUBE, DENSE_OTHER, DENSE_OTHER, SMALL_RADIUS, LAPLACIAN};
  problem *p = random_kernel(RANDOM_OF(KINDS), number / 24 % 2 ? random_axes() : 7, number % 4);
  p->plan.weights_storage = (paraconv_storage)(3 - number / 2 % 4);
  p->plan.input_storage = INPUTS[number / 8 % 3];
  p->plan.warps_per_block = RANDOM_OF(WARPS);
  if (number >= 48)
    random_types(p);
  random_grid(p, one_in(8));
  random_values(p);
  const setup how = random_setup(p);
  check_problem(p, &how);
}

TEST(sums, weights_too_large_for_constant_memory_fall_back) {
  problem *p = new_problem(9, 8, 7);
  use_box(p, 27);
  p->kernel.shape = PARACONV_SPHERE;
  p->plan.weights_storage = PARACONV_STORAGE_CONSTANT;
  random_values(p);
  const outcome got = check_problem(p, NULL);
  CHECK(!on_gpu() || strcasestr(got.report.notes, "constant"));
}

/* Either side of the sizes at which a back end is likely to change its kernel. */
TEST_CASES(sums, wide_boxes_on_each_axis, 36) {
  static const double WIDTHS[] = {129, 131, 97, 127, 65, 67};
  problem *p = new_problem(70, 36, 12);
  p->plan.input_type = number % 2 ? PARACONV_FLOAT64 : PARACONV_FLOAT32;
  use_box(p, 3);
  p->kernel.width[number / 2 % 3] = WIDTHS[number / 6];
  p->kernel.width[random_int(0, 1)] = WIDTHS[number / 6];
  random_values(p);
  const setup how = random_setup(p);
  check_problem(p, &how);
}

TEST_CASES(sums, up_to_the_most_components, 4) {
  problem *p = new_problem(3, 2, 2);
  p->plan.components = number < 2 ? PARACONV_MAX_COMPONENTS : 301;
  if (number % 2)
    use_weights(p, "1 2; 3 5");
  else
    use_box(p, 3);
  random_values(p);
  check_problem(p, NULL);
}
