/* The paths that a GPU takes for stores, weights, long lines and stretched axes, on grids that span
 * several of its blocks. */
#include "random_problem.h"
#include "reference.h"

static problem *smoothing(int radius, int64_t x, int64_t y, int64_t z) {
  problem *p = new_problem(x, y, z);
  const bool mixed = one_in(4);
  for (int axis = 0; axis < 3; axis++) {
    p->kernel.sigma[axis] = (double)(mixed ? random_int(1, radius) : radius) / 4;
    do
      p->plan.boundary[axis] = (paraconv_boundary)random_int(0, PARACONV_ANTISYMMETRIC);
    while (p->plan.boundary[axis] == PARACONV_CROP);
  }
  p->plan.boundary_value = one_in(3) ? 1.5 : 0;
  p->residual = one_in(2);
  return p;
}

static problem *cube(int radius) {
  return smoothing(radius, random_int(33, 70), random_int(17, 40), random_int(2, 12));
}

static void check_whole_and_part(const problem *p) {
  const outcome whole = check_problem(p, NULL);
  setup how = random_setup(p);
  how.box = random_box_within(whole.box);
  const outcome part = run_problem(p, &how);
  check_same_bits(p, &whole, &part);
}

TEST_CASES(marches, any_type_is_stored_with_its_residual, TYPE_COUNT * 6) {
  static const int RADII[] = {1, 2, 3, 4, 6, 8};
  problem *p = cube(RADII[number / TYPE_COUNT]);
  p->plan.input_type = (paraconv_type)(number % TYPE_COUNT);
  p->plan.output_type =
      one_in(3) ? (paraconv_output_type)random_int(0, 3) : PARACONV_OUTPUT_SAME_AS_INPUT;
  p->plan.components = one_in(4) ? 3 : 1;
  random_values(p);
  check_whole_and_part(p);
}

/* Each of these has a kernel of its own. */
TEST_CASES(marches, floats_doubles_and_vectors_at_every_radius, 8 * 8) {
  const int radius = 1 + (int)(number / 8), kind = (int)(number % 4);
  problem *p = smoothing(radius, random_int(65, 70), random_int(65, 70), random_int(2, 6));
  for (int axis = 0; axis < 3; axis++)
    p->kernel.sigma[axis] = (kind == 3 && axis == 1 ? 1 : radius) / 4.0;
  p->plan.input_type = kind == 1 ? PARACONV_FLOAT64 : PARACONV_FLOAT32;
  p->plan.components = kind >= 2 ? 3 : 1;
  p->residual = number % 8 >= 4;
  random_values(p);
  check_whole_and_part(p);
}

TEST_CASES(marches, integers_round_to_even_and_saturate, 8) {
  static const struct {
    paraconv_type type;
    double least, most;
  } ALL[] = {{PARACONV_INT8, INT8_MIN, INT8_MAX},
             {PARACONV_UINT8, 0, UINT8_MAX},
             {PARACONV_INT16, INT16_MIN, INT16_MAX},
             {PARACONV_UINT16, 0, UINT16_MAX}};
  const bool line = number / 4;
  problem *p = line ? new_problem(512, 1, 1) : new_problem(8, 8, 8);
  p->plan.input_type = ALL[number % 4].type;
  p->plan.output_type = PARACONV_OUTPUT_SAME_AS_INPUT;
  use_weights(p, line ? "0 1.5 0" : "[[[0]], [[1.5]], [[0]]]");
  random_values(p);
  const double least = ALL[number % 4].least, most = ALL[number % 4].most;
  for (int clamps = 0; clamps < 2; clamps++) {
    const double part = clamps ? 1 : 0.5;
    for (int i = 0; i < 512; i++)
      p->input[i] = rint(part * (least + (most - least) * i / 511));
    const outcome got = run_problem(p, NULL);
    CHECK(got.report.saturated == clamps);
    for (int i = 0; i < 512; i++)
      CHECK(got.values[RESULT][i] == fmax(least, fmin(rint(1.5 * p->input[i]), most)));
  }
}

TEST_CASES(marches, masks_and_weights_at_every_radius, 8 * 8) {
  problem *p = cube(1 + (int)(number / 8));
  p->plan.input_type = number % 4 == 3 ? PARACONV_FLOAT64 : PARACONV_FLOAT32;
  random_values(p);
  if (number % 8 < 6)
    add_holes(p);
  if (number % 8 >= 4)
    add_weight(p);
  check_whole_and_part(p);
}

TEST_CASES(marches, long_lines, 40) {
  static const int RADII[] = {1, 7, 16, 31, 32, 33, 64, 200};
  problem *p = smoothing(RADII[number % 8], random_int(6200, 9999), 1, 1);
  random_types(p);
  p->plan.components = random_int(1, 2);
  random_values(p);
  check_whole_and_part(p);
}

TEST_CASES(marches, long_stretched_axes, 48) {
  static const int RADII[] = {1, 2, 4, 40};
  const int radius = RADII[number % 4], axis = (int)(number / 4 % 3);
  int64_t size[3] = {5, 4, 3};
  size[axis] = random_int(130, 200);
  size[axis == 0] = random_int(33, 70);
  problem *p = smoothing(radius, size[0], size[1], size[2]);
  for (int other = 0; other < 3; other++)
    p->kernel.sigma[other] = other == axis ? radius / 4.0 : 0.4;
  p->plan.input_type = number / 12 % 2 ? PARACONV_FLOAT64 : PARACONV_FLOAT32;
  random_values(p);
  if (one_in(2))
    sprinkle(p, NAN);
  use_world_units(p, true);
  check_whole_and_part(p);
}
