/* World units, on even spacing and on stretched axes. */
#include "random_problem.h"
#include "reference.h"

static void check_in_world_units(problem *p, bool stretched) {
  use_world_units(p, stretched);
  const setup how = random_setup(p);
  check_problem(p, &how);
}

TEST_CASES(world, even_spacing, 64) {
  static const family KINDS[] = {MIXED_RADII, DERIVATIVE, LAPLACIAN, SPHERE};
  check_in_world_units(random_problem(KINDS[number % 4], number + 12), false);
}

TEST_CASES(world, stretched_smoothing, 80) {
  check_in_world_units(random_problem(number % 8 == 7 ? MEDIUM_RADIUS : MIXED_RADII, number + 4),
                       true);
}

TEST_CASES(world, stretched_derivatives, 48) {
  check_in_world_units(random_problem(DERIVATIVE, number + 6), true);
}

TEST_CASES(world, stretched_laplacian, 16) {
  problem *p = random_kernel(LAPLACIAN, random_axes(), number % 6);
  random_grid(p, false);
  random_values(p);
  check_in_world_units(p, true);
}

TEST_CASES(world, stretched_with_masks, 40) {
  problem *p = random_problem(MIXED_RADII, number + 8);
  add_random_masks(p);
  check_in_world_units(p, true);
}

TEST_CASES(world, nan_reaches_only_the_taps_of_each_output, 16) {
  problem *p = random_problem(MIXED_RADII, number);
  sprinkle(p, NAN);
  check_in_world_units(p, true);
}

/* 3 + 2 x + x^2 / 2 has the second derivative 1, and without its last term the slope 2. */
TEST_CASES(world, derivatives_are_exact_on_polynomials, 24) {
  const int order = 1 + (int)(number % 2);
  const int axis = (int)(number / 2 % 3);
  problem *p = new_problem(1, 1, 1);
  p->plan.domain.end[axis] = 80;
  p->plan.input_type = PARACONV_FLOAT64;
  p->kernel.derivative_order[axis] = order;
  p->kernel.sigma[axis] = one_in(4) ? 0 : random_real(0.4, 2);
  use_world_units(p, number >= 6);
  random_values(p);
  double x = 0;
  for (int64_t i = 0; i < 80; x += step_after(p, axis, i++))
    p->input[i] = 3 + 2 * x + (order - 1) * x * x / 2;
  const outcome got = run_problem(p, NULL);
  for (int64_t i = 30; i < 50; i++)
    CHECK_THAT(fabs(got.values[RESULT][i] - (3 - order)) < 1e-9, "got %.17g",
               got.values[RESULT][i]);
}
