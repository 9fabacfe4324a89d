/* Faults that users of other tools met, each with its right value, along x, y and z. */
#include "problem.h"

#define VALUES(...) (const double[]){__VA_ARGS__}, LENGTH(((const double[]){__VA_ARGS__}))

static problem *line_of(int64_t axis, const double *values, int64_t count) {
  problem *p = new_problem(1, 1, 1);
  p->plan.domain.end[axis] = count;
  p->input = memcpy(SCRATCH(double, count), values, (size_t)count * sizeof *values);
  return p;
}

static void check_near(double got, double expected, double bound) {
  CHECK_THAT(isnan(expected) ? isnan(got) : fabs(got - expected) <= bound,
             "got %.17g, expected %.17g", got, expected);
}

static void check_line(const problem *p, const setup *how, const double *expected, int64_t count) {
  const outcome got = run_problem(p, how);
  CHECK(volume_of(got.box) == count);
  for (int64_t i = 0; i < count; i++)
    check_near(got.values[RESULT][i], expected[i], 1e-5);
}

static setup piece(const problem *p, int64_t axis, int64_t begin, int64_t end) {
  setup how = {.box = p->plan.domain, .cover = LEAST_BOXES};
  how.box.begin[axis] = begin;
  how.box.end[axis] = end;
  return how;
}

static void keep_type(problem *p, paraconv_type type) {
  p->plan.input_type = type;
  p->plan.output_type = PARACONV_OUTPUT_SAME_AS_INPUT;
}

TEST_CASES(known, an_integer_mean_does_not_truncate, 3) {
  problem *p = line_of(number, VALUES(255, 255, 255, 255));
  keep_type(p, PARACONV_UINT8);
  use_box(p, 7);
  check_line(p, NULL, VALUES(255, 255, 255, 255));
}

TEST_CASES(known, an_unsigned_derivative_does_not_wrap, 3) {
  problem *p = line_of(number, VALUES(30, 20, 10));
  p->plan.input_type = PARACONV_UINT8;
  use_weights(p, "0.5 0 -0.5");
  check_line(p, NULL, VALUES(-5, -10, -5));
}

TEST_CASES(known, an_even_kernel_has_scipys_centre, 3) {
  problem *p = line_of(number, VALUES(0, 0, 1, 0, 0));
  use_weights(p, "1 2");
  check_line(p, NULL, VALUES(0, 1, 2, 0, 0));
}

TEST_CASES(known, the_laplacian_of_a_constant_is_zero, 3) {
  problem *p = line_of(number, VALUES(100, 100, 100, 100, 100));
  p->plan.input_type = PARACONV_FLOAT64;
  p->kernel.shape = PARACONV_LAPLACIAN_OF_GAUSSIAN;
  p->kernel.sigma[number] = 0.5;
  check_line(p, NULL, VALUES(0, 0, 0, 0, 0));
}

TEST_CASES(known, a_wide_kernel_is_not_cut_short, 3) {
  problem *p = line_of(number, (const double[401]){[200] = 1}, 401);
  p->plan.spacing[number] = 0.5;
  p->kernel.units = PARACONV_WORLD;
  p->kernel.sigma[number] = 20;
  check_near(run_problem(p, NULL).values[RESULT][200], 0.009974, 5e-7);
}

TEST_CASES(known, cell_data_is_filtered, 3) {
  problem *p = line_of(number, VALUES(0, 0, 9, 0, 0));
  p->plan.centering = PARACONV_CELLS;
  use_box(p, 3);
  check_line(p, NULL, VALUES(0, 3, 3, 3, 0));
}

TEST_CASES(known, a_piece_does_not_wrap_on_itself, 3) {
  problem *p = line_of(number, VALUES(1, 2, 3, 4, 5, 6, 7, 8, 9));
  use_box(p, 3);
  use_boundary(p, PARACONV_PERIODIC);
  const setup pieces[2] = {piece(p, number, 0, 5), piece(p, number, 5, 9)};
  check_line(p, &pieces[0], VALUES(4, 2, 3, 4, 5));
  check_line(p, &pieces[1], VALUES(6, 7, 8, 6));
}

TEST_CASES(known, blocks_leave_no_seam, 3) {
  problem *p = line_of(number, VALUES(0, 0, 9, 9));
  p->plan.centering = PARACONV_CELLS;
  use_box(p, 3);
  use_boundary(p, PARACONV_NEAREST);
  check_line(p, &(setup){.cover = PIECES}, VALUES(0, 3, 6, 9));
}

TEST(known, ranks_of_a_host_get_different_gpus) {
  /* Hosts n1, n2, n1, n2. */
  static const int32_t RANK_IN_HOST[] = {0, 0, 1, 1};
  static const int32_t GPU[] = {0, 0, 1, 1};
  for (int rank = 0; rank < 4; rank++) {
    const paraconv_placement placement = {.rank_in_host = RANK_IN_HOST[rank], .ranks_in_host = 2};
    int32_t gpu = -1;
    int32_t sharers = 0;
    CHECK_OK(paraconv_place(&placement, 2, &gpu, &sharers, LAST_ERROR));
    CHECK(gpu == GPU[rank] && sharers == 1);
  }
}

TEST_CASES(known, land_does_not_bias_the_mean, 3) {
  problem *p = line_of(number, VALUES(10, 10, NAN, 20, 20));
  use_box(p, 3);
  p->plan.missing = PARACONV_IGNORE;
  check_line(p, NULL, VALUES(10, 10, NAN, 20, 20));
  p->plan.missing = PARACONV_FILL;
  check_line(p, NULL, VALUES(10, 10, 15, 20, 20));
}

TEST_CASES(known, a_hole_wider_than_the_kernel_stays_open, 3) {
  problem *p = line_of(number, VALUES(1, NAN, NAN, NAN, 5));
  use_box(p, 3);
  p->plan.missing = PARACONV_FILL;
  check_line(p, NULL, VALUES(1, 1, NAN, 5, 5));
}

static problem *velocity_line(int64_t axis, const double values[9]) {
  problem *p = line_of(axis, values, 9);
  p->plan.domain.end[axis] = p->plan.components = 3;
  p->plan.operation = PARACONV_SUBFILTER_STRESS;
  use_box(p, 3);
  return p;
}

TEST_CASES(known, the_favre_filter_is_right_beside_a_halo, 3) {
  problem *p = velocity_line(number, (const double[]){0, 0, 0, 3, 0, 0, 6, 0, 0});
  p->plan.weighted = 1;
  p->weight = line_of(number, VALUES(1, 1, 2))->input;
  setup centre = piece(p, number, 1, 2);
  centre.cover = PIECES;
  const outcome got = run_problem(p, &centre);
  check_near(got.values[RESULT][0], 3.75, 1e-5);
  check_near(got.values[STRESS][0], 8.25, 1e-5);
}

TEST_CASES(known, subfilter_stress_has_its_sign_and_order, 3) {
  const problem *p = velocity_line(number, (const double[]){1, 3, 0, 2, 2, 0, 3, 1, 0});
  const double *centre = run_problem(p, NULL).values[STRESS] + 6;
  check_near(centre[0], 2.0 / 3, 1e-6);
  check_near(centre[3], -2.0 / 3, 1e-6);
}

TEST_CASES(known, a_stretched_grid_weighs_samples_by_their_width, 3) {
  problem *p = line_of(number, VALUES(0, 1, 3));
  p->plan.coordinates[number] = p->input;
  p->kernel.units = PARACONV_WORLD;
  use_boundary(p, PARACONV_RENORMALIZE);
  check_near(run_problem(p, NULL).values[RESULT][1], 0.97258, 5e-6);
}

TEST_CASES(known, an_even_box_stays_centred, 3) {
  problem *p = line_of(number, VALUES(0, 0, 0, 8, 0, 0, 0));
  use_box(p, 4);
  check_line(p, NULL, VALUES(0, 1, 2, 2, 2, 1, 0));
  use_box(p, 3 + 5e-7);
  p->input[3] = NAN;
  check_line(p, NULL, VALUES(0, 0, NAN, NAN, NAN, 0, 0));
}

TEST_CASES(known, integers_round_once_with_ties_to_even, TYPE_COUNT - 2) {
  problem *p = line_of(number % 3, VALUES(1, 3, 5, 7, 4));
  keep_type(p, (paraconv_type)(number + 2));
  use_weights(p, "0.5");
  p->residual = true;
  check_line(p, NULL, VALUES(0, 2, 2, 4, 2));
  check_near(run_problem(p, NULL).values[RESIDUAL][1], 1.5, 0);
}

TEST_CASES(known, integers_saturate_and_say_so, TYPE_COUNT - 2) {
  problem *p = line_of(number % 3, VALUES(0, 1, 0));
  keep_type(p, (paraconv_type)(number + 2));
  use_weights(p, "1e30 0 -1e30");
  const type_facts *type = &TYPES[p->plan.input_type];
  check_line(p, NULL, VALUES(type->most, 0, type->least));
  CHECK(run_problem(p, NULL).report.saturated);
}

TEST(known, nan_into_an_integer_is_an_error) {
  problem *p = line_of(0, VALUES(1, 99, 3));
  keep_type(p, PARACONV_INT16);
  p->plan.use_missing_marker = 1;
  p->plan.missing_marker = 99;
  CHECK_FAILS(try_problem(p, NULL).status, PARACONV_NAN_IN_INTEGER, "NaN");
}
