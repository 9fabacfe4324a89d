/* Subfilter stress, energy and flux against the direct sums. */
#include "random_problem.h"
#include "reference.h"

static problem *stress_problem(int64_t number) {
  static const family KINDS[] = {SMALL_RADIUS, MIXED_RADII, DENSE_CUBE, SPHERE, MEDIUM_RADIUS};
  problem *p = random_kernel(KINDS[number / 2 % LENGTH(KINDS)], number < 10 ? 7 : random_axes(),
                             number % 2 + 2 * random_int(0, 7));
  make_weights_positive(p);
  p->kernel.normalize = 1;
  p->plan.operation = PARACONV_SUBFILTER_STRESS;
  if (number >= 10 && one_in(4))
    p->plan.input_type = (paraconv_type)random_int(PARACONV_INT8, PARACONV_UINT32);
  p->plan.components = 3;
  random_grid(p, number < 2 || one_in(16));
  for (int axis = 0; axis < 3; axis++)
    p->plan.spacing[axis] = random_real(0.1, 2) * (one_in(4) ? -1 : 1);
  random_values(p);
  return p;
}

static void copy_sample(double *values, int64_t components, int64_t from, int64_t to) {
  for (int64_t c = 0; values && c < components; c++)
    values[to * components + c] = values[from * components + c];
}

/* Under Shared End the last point repeats the first, or differences across the edge are undefined.
 */
static void repeat_first_point(problem *p, int axis) {
  const paraconv_box domain = p->plan.domain;
  paraconv_box first = domain;
  first.end[axis] = first.begin[axis] + 1;
  FOR_EACH_SAMPLE(at, first) {
    int64_t last[3] = {at[0], at[1], at[2]};
    last[axis] = domain.end[axis] - 1;
    copy_sample(p->input, 3, index_in(domain, at), index_in(domain, last));
    copy_sample(p->weight, 1, index_in(domain, at), index_in(domain, last));
    copy_sample(p->blank, 1, index_in(domain, at), index_in(domain, last));
  }
  double *x = (double *)p->plan.coordinates[axis];
  if (x)
    x[size_of(domain, axis) - 1] = x[size_of(domain, axis) - 2] + (x[1] - x[0]);
}

static void check_anyhow(problem *p) {
  for (int axis = 0; axis < 3; axis++)
    if (p->plan.boundary[axis] == PARACONV_PERIODIC_SHARED_END &&
        p->plan.centering == PARACONV_POINTS)
      repeat_first_point(p, axis);
  const setup how = random_setup(p);
  check_problem(p, &how);
}

TEST_CASES(stress, of_a_velocity, 40) { check_anyhow(stress_problem(number)); }

TEST_CASES(stress, with_a_density, 24) {
  problem *p = stress_problem(number);
  add_weight(p);
  check_anyhow(p);
}

TEST_CASES(stress, with_masks, 32) {
  problem *p = stress_problem(number + 2);
  add_random_masks(p);
  check_anyhow(p);
}

TEST_CASES(stress, one_nan_component_makes_the_sample_missing, 8) {
  problem *p = stress_problem(number + 2);
  sprinkle(p, NAN);
  check_anyhow(p);
}

TEST_CASES(stress, on_stretched_axes, 20) {
  problem *p = stress_problem(10 * (number / 4 + 1) + number % 4);
  const paraconv_kernel_options in_samples = p->kernel;
  use_world_units(p, true);
  if (number % 3 == 0)
    p->kernel = in_samples;
  check_anyhow(p);
}

TEST_CASES(stress, on_a_rotated_grid, 4) {
  static const double ROTATION[9] = {0.36, 0.48, -0.8, -0.8, 0.6, 0, 0.48, 0.64, 0.6};
  problem *p = stress_problem(number + 2);
  memcpy(p->plan.direction, ROTATION, sizeof ROTATION);
  check_anyhow(p);
}

TEST_CASES(stress, a_mean_flow_of_1000_does_not_cancel_it_away, 4) {
  problem *p = new_problem(40, 40, 20);
  p->plan.operation = PARACONV_SUBFILTER_STRESS;
  p->plan.components = 3;
  const bool shear_layer = number % 2;
  random_values(p);
  FOR_EACH_SAMPLE(at, p->plan.domain) {
    for (int c = 0; c < 3; c++)
      p->input[3 * index_in(p->plan.domain, at) + c] =
          (float)((shear_layer && at[1] < 20 ? -1000 : 1000) + random_real(-1, 1));
  }
  if (number >= 2)
    add_weight(p);
  expectation e = expect(p);
  /* The jump has a stress of 1e6. Away from it, hold to the size of the fluctuations. */
  FOR_EACH_SAMPLE(at, e.box) {
    for (int pair = 0; pair < 6 && (at[1] < 15 || at[1] > 24); pair++)
      e.bounds[STRESS][6 * index_in(e.box, at) + pair] = 1e-4;
  }
  const outcome got = run_problem(p, NULL);
  check_outcome(p, &e, &got);
}

/* The stress across the layer is 1e6 and the strain along it under 1, so the flux shows any noise
 * in the filtered velocity. */
TEST_CASES(stress, the_flux_across_a_float_shear_layer_keeps_its_digits, 9) {
  problem *p = new_problem(12, 12, 12);
  p->plan.operation = PARACONV_SUBFILTER_STRESS;
  p->plan.components = 3;
  const int across = (int)(number % 3), along = (across + 1) % 3;
  p->plan.domain.end[across] = 40;
  if (number / 3 == 1)
    p->kernel.sigma[along] = 5;
  if (number / 3 == 2)
    use_boundary(p, PARACONV_RENORMALIZE);
  random_values(p);
  FOR_EACH_SAMPLE(at, p->plan.domain) {
    for (int c = 0; c < 3; c++)
      p->input[3 * index_in(p->plan.domain, at) + c] = (float)((c != along        ? 0
                                                                : at[across] < 20 ? -1000
                                                                                  : 1000) +
                                                               random_real(-1, 1));
  }
  expectation e = expect(p);
  const double largest = largest_finite(e.values[FLUX], volume_of(e.box));
  for (int64_t i = 0; i < volume_of(e.box); i++)
    e.bounds[FLUX][i] = 1e-5 * largest;
  const outcome got = run_problem(p, NULL);
  check_outcome(p, &e, &got);
}

/* Long enough for a GPU to cut its strips and marches, with every kind of sum. */
TEST_CASES(stress, of_a_long_grid_has_the_same_bits_in_any_part, 16) {
  problem *p = new_problem(random_int(70, 100), random_int(70, 110), number % 4 == 3 ? 1 : 9);
  p->plan.operation = PARACONV_SUBFILTER_STRESS;
  p->plan.components = 3;
  p->plan.input_type = number / 4 == 1 ? PARACONV_FLOAT64 : PARACONV_FLOAT32;
  for (int axis = 0; axis < 3; axis++)
    p->kernel.sigma[axis] = random_real(0.3, axis < 2 ? 2 : 1);
  use_boundary(p, number % 2 ? PARACONV_PERIODIC : PARACONV_REFLECT);
  random_values(p);
  if (number / 4 == 2)
    add_weight(p);
  if (number / 4 == 3)
    add_holes(p);
  const outcome whole = check_problem(p, NULL);
  const setup how = random_setup(p);
  const outcome part = run_problem(p, &how);
  check_same_bits(p, &whole, &part);
}
