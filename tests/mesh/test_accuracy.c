/* Results on meshes against the plain sum. Values lie within -1 and 1 unless a test says more. */
#include "cloud.h"

static const double BOUND = 1e-5;
enum { PROBES = 120 };

static int64_t probe(const cloud *c, int64_t number) {
  return number * (c->count - 1) / (PROBES - 1);
}

static void check_mean_at(const cloud *c, const outcome *out, int64_t i) {
  const plain_sum wanted = sum_plainly(c, i, 0);
  for (int64_t k = 0; k < c->components; k++) {
    const double got = out->arrays[0][i * c->components + k];
    CHECK_THAT(isnan(c->values[i * c->components]) ? isnan(got)
                                                   : fabs(got - wanted.mean[k]) <= BOUND,
               "sample %" PRId64 ", sigma %g, %s: %.9g, not %.9g", i, c->kernel.sigma[0],
               out->report.method, got, wanted.mean[k]);
  }
}

static outcome check_means(const cloud *c) {
  const outcome out = filtered(c);
  for (int number = 0; number < PROBES; number++)
    check_mean_at(c, &out, probe(c, number));
  return out;
}

static bool used(const outcome *out, const char *method) {
  return strstr(out->report.method, method) != NULL;
}

TEST_CASES(accuracy, any_sigma_on_graded_samples, 36) {
  const double sigmas[] = {1e-12, 1e-4, 2e-3, 0.006, 0.015, 0.03, 0.06, 0.15, 0.4, 2, 50, 1e9};
  const cloud c =
      graded_cloud(12000, 3 - (int)(number / 12), 60, 1 + number % 5, sigmas[number % 12]);
  const outcome out = check_means(&c);
  CHECK(number % 12 > 0 || !used(&out, "lattice"));
  CHECK(number % 12 < 9 || !used(&out, "direct"));
}

TEST_CASES(accuracy, a_step_and_a_checkerboard_on_even_samples, 6) {
  enum { SIDE = 28 };
  cloud c = graded_cloud(SIDE * SIDE * SIDE, 3, 1, 2, (double[]){0.5, 1, 1.2, 2.4, 4.8, 7}[number]);
  for (int64_t i = 0; i < c.count; i++) {
    const int64_t at[3] = {i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE};
    for (int a = 0; a < 3; a++)
      c.positions[3 * i + a] = 1e4 + (double)at[a];
    c.values[2 * i] = at[0] < SIDE / 2 ? -1 : 1;
    c.values[2 * i + 1] = (at[0] + at[1] + at[2]) % 2 ? -1 : 1;
  }
  check_means(&c);
}

TEST_CASES(accuracy, masks_weights_and_three_sigmas, 12) {
  cloud c = graded_cloud(10000, 2 + (int)(number % 2), 20, 2, 0);
  for (int a = 0; a < 3; a++)
    c.kernel.sigma[a] = pow(10, random_real(-2.2, -0.5));
  c.plan.missing = PARACONV_IGNORE;
  c.weights = SCRATCH(double, c.count);
  for (int64_t i = 0; i < c.count; i++) {
    c.weights[i] = pow(10, random_real(-1, 1) * (double)number / 2);
    if (sin(20 * c.positions[3 * i]) * cos(15 * c.positions[3 * i + 1]) > 0.2)
      c.values[2 * i] = c.values[2 * i + 1] = NAN;
  }
  check_means(&c);
}

TEST(accuracy, each_component_has_its_own_holes) {
  cloud both = graded_cloud(5000, 2, 5, 2, 0.05), second = both;
  both.plan.missing = second.plan.missing = PARACONV_IGNORE;
  second.components = 1, second.values = SCRATCH(double, both.count);
  for (int64_t i = 0; i < both.count; i++) {
    both.values[2 * i + (both.positions[3 * i] < 0.3)] = NAN;
    second.values[i] = both.values[2 * i + 1];
  }
  const outcome apart = check_means(&second), together = filtered(&both);
  for (int64_t i = 0; i < both.count; i++)
    CHECK(isnan(second.values[i]) ? isnan(together.arrays[0][2 * i + 1])
                                  : together.arrays[0][2 * i + 1] == apart.arrays[0][i]);
}

/* The lattice's tail is not exact enough for a light sample far from a heavy crowd. */
TEST_CASES(accuracy, lone_samples_far_from_a_crowd, 3) {
  cloud c = graded_cloud(8000, 3 - (int)number, 1, 1, 0.1);
  for (int64_t i = 0; i < c.count; i++)
    c.values[i] = i < 40 ? -1 : 1;
  for (int64_t i = 0; i < 40; i++) {
    c.positions[3 * i] = 1.25 + 0.01 * (double)i;
    c.sizes[i] = (float)pow(10, -3 - 0.2 * (double)i);
  }
  const outcome out = filtered(&c);
  CHECK(strstr(out.report.notes, "taken again"));
  for (int64_t i = 0; i < 60; i++)
    check_mean_at(&c, &out, i);
}

TEST_CASES(accuracy, a_density_that_falls_through_many_decades, 4) {
  cloud c = graded_cloud(10000, 2, 1, 1, 0.03);
  c.weights = SCRATCH(double, c.count);
  for (int64_t i = 0; i < c.count; i++)
    c.weights[i] = exp(-c.positions[3 * i] * (double[]){10, 40, 100, 160}[number]);
  check_means(&c);
}

TEST_CASES(accuracy, a_step_in_the_weights, 10) {
  cloud c = graded_cloud(12000, 2, 1, 1, number % 2 ? 0.03 : 0.05);
  const double light = (double[]){1e-3, 1e-6, 1e-9, 1e-10, 0}[number / 2];
  c.weights = SCRATCH(double, c.count);
  for (int64_t i = 0; i < c.count; i++) {
    c.weights[i] = c.positions[3 * i] < 0.3 ? 1 : light;
    c.values[i] = c.positions[3 * i] < 0.3 ? sin(30 * c.positions[3 * i + 1]) : -1;
  }
  const outcome out = light > 0 ? check_means(&c) : filtered(&c);
  CHECK(light != 1e-3 || !strstr(out.report.notes, "taken again"));
  /* Without any weight of its own, a sample is nearly right or has no result. */
  for (int64_t i = 0; i < c.count && light == 0; i += 20)
    CHECK(isnan(out.arrays[0][i]) ? c.positions[3 * i] > 0.3 + 3 * c.kernel.sigma[0]
                                  : fabs(out.arrays[0][i] - sum_plainly(&c, i, 0).mean[0]) < 2e-4);
}

TEST_CASES(accuracy, one_sample_far_from_all_others, 2) {
  cloud c = graded_cloud(3000, 3, 1, 1, 0.1);
  c.positions[3] = number ? 9.97e36 : -1e20;
  check_means(&c);
}

TEST_CASES(accuracy, periodic_axes, 12) {
  const double sigmas[] = {0.004, 0.03, 0.06, 0.1, 0.2, 1.5};
  cloud c =
      graded_cloud(number % 6 == 5 ? 400 : 3000, 2 + (int)(number / 6), 4, 1, sigmas[number % 6]);
  c.plan.boundary[0] = c.plan.boundary[2 - number % 2] = PARACONV_PERIODIC;
  for (int a = 0; a < 2 + number / 6; a++)
    c.mesh.bounds[2 * a + 1] = 1;
  check_means(&c);
}

TEST_CASES(accuracy, boxes_and_spheres, 12) {
  cloud c =
      number % 3 ? graded_cloud(5000, 1 + (int)(number % 3), 10, 5, 0) : globe_cloud(5000, 5, 0);
  c.kernel.shape = number % 2 ? PARACONV_BOX : PARACONV_SPHERE;
  set_sigma(&c, random_real(0.02, 0.5));
  if (number % 3) {
    c.kernel.width[1] *= 1.7;
    c.plan.boundary[0] = number < 6 ? PARACONV_PERIODIC : PARACONV_CROP;
    c.mesh.bounds[1] = 1;
  }
  check_means(&c);
}

TEST_CASES(accuracy, the_globe_level_by_level, 10) {
  cloud c = globe_cloud(16000, 3, (double[]){0.005, 0.03, 0.08, 0.3, 5}[number % 5]);
  c.east_north = number >= 5;
  c.levels = SCRATCH(double, c.count);
  for (int64_t i = 0; i < c.count; i++)
    c.levels[i] = i % 3 ? 5 : 1000;
  check_means(&c);
}

TEST(accuracy, a_sigma_of_zero_keeps_planes_apart) {
  cloud c = graded_cloud(12000, 3, 3, 1, 0.04);
  c.kernel.sigma[1] = 0;
  for (int64_t i = 0; i < c.count; i++)
    c.positions[3 * i + 1] = 0.001 * (double)(i % 4);
  const outcome out = check_means(&c);
  CHECK(used(&out, "lattice"));
}

TEST_CASES(accuracy, samples_without_size_get_results, 3) {
  const cloud c = graded_cloud(6000, 2, 1, 1, (double[]){0.003, 0.01, 0.1}[number]);
  for (int64_t i = 0; i < c.count; i++)
    c.sizes[i] = i % 2 ? 0 : 1;
  check_means(&c);
}

TEST_CASES(accuracy, nan_spreads_to_truncate_and_holes_fill_as_far, 2) {
  const double sigma = number ? 0.05 : 0.008;
  cloud c = graded_cloud(12000, 2, 1, 1, sigma);
  for (int64_t i = 0; i < c.count; i++)
    c.values[i] = c.positions[3 * i] < 0.5 ? NAN : 0.25;
  const outcome spread = filtered(&c);
  c.plan.missing = PARACONV_FILL;
  const outcome filled = filtered(&c);
  CHECK(spread.report.met_missing && !filled.report.met_missing);
  for (int64_t i = 0; i < c.count; i++) {
    const double sigmas = (c.positions[3 * i] - 0.5) / sigma;
    CHECK(sigmas > 1.5 || isnan(spread.arrays[0][i]));
    CHECK(sigmas < 6 || spread.arrays[0][i] == 0.25);
    CHECK(sigmas < -2 || filled.arrays[0][i] == 0.25);
    CHECK(sigmas > -7 || isnan(filled.arrays[0][i]));
  }
}

TEST_CASES(accuracy, variance_on_an_offset, 8) {
  cloud c =
      number < 6 ? graded_cloud(8000, 3, 8, 4, number % 2 ? 0.01 : 0.1) : globe_cloud(8000, 3, 0.2);
  c.plan.operation_name = "variance";
  c.east_north = number == 7;
  for (int64_t i = 0; i < c.count * c.components; i++)
    c.values[i] += (double[]){0, 30000, -1e11, 0}[number / 2];
  const outcome out = filtered(&c);
  for (int n = 0; n < PROBES; n += 3) {
    const plain_sum wanted = sum_plainly(&c, probe(&c, n), 0);
    for (int k = 0; k < c.components; k++) {
      const double got = out.arrays[0][probe(&c, n) * c.components + k];
      CHECK_THAT(got >= 0 && fabs(got - wanted.variance[k]) <= BOUND, "%.9g, not %.9g", got,
                 wanted.variance[k]);
    }
  }
}

static const int PAIRS[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {1, 2}, {0, 2}};

TEST_CASES(accuracy, stress_and_flux, 10) {
  const int dimensions = 2 + (int)(number % 2);
  cloud c = graded_cloud(6000, dimensions, 3, 3, (double[]){0.035, 0.08, 0.3, 30, 0.4}[number / 2]);
  c.plan.operation_name = "subfilter_stress";
  c.mesh.dimensions = dimensions;
  c.kernel.shape = number >= 8 ? PARACONV_SPHERE : PARACONV_GAUSSIAN;
  c.weights = SCRATCH(double, c.count);
  for (int64_t i = 0; i < c.count; i++) {
    const double *x = c.positions + 3 * i;
    c.weights[i] = 1 + 0.5 * sin(9 * x[0]);
    for (int k = 0; k < 3; k++)
      c.values[3 * i + k] = 100 + sin(7 * x[k] + 4 * x[(k + 1) % 3] + k);
  }
  const outcome out = filtered(&c);
  double worst = 0, largest = 0;
  for (int n = 0; n < PROBES; n += 2) {
    const int64_t i = probe(&c, n);
    const plain_sum wanted = sum_plainly(&c, i, dimensions);
    double flux = 0;
    for (int p = 0; p < 6; p++) {
      const int a = PAIRS[p][0], b = PAIRS[p][1];
      const double stress = wanted.density * wanted.covariance[a][b];
      CHECK(fabs(out.arrays[0][3 * i + a] - wanted.mean[a]) <= BOUND);
      CHECK(fabs(out.arrays[1][6 * i + p] - stress) <= BOUND);
      flux -= stress * (a == b ? wanted.slope[a][a] : wanted.slope[a][b] + wanted.slope[b][a]);
    }
    CHECK(isfinite(out.arrays[3][i]));
    worst = fmax(worst, fabs(out.arrays[3][i] - flux)), largest = fmax(largest, fabs(flux));
  }
  CHECK_THAT(worst <= 1e-4 * largest, "the flux is off by %g of %g", worst, largest);
}

/* For u = (x, 0, 0) along the plane, the slope is 1 there and 0 across, so the flux is -stress. */
TEST_CASES(accuracy, a_tilted_plane_has_no_slope_across, 2) {
  cloud c = graded_cloud(6000, 2, 1, 3, number ? 0.1 : 0.012);
  c.kernel.sigma[2] *= 2;
  c.plan.operation_name = "subfilter_stress";
  for (int64_t i = 0; i < c.count; i++) {
    double *x = c.positions + 3 * i, *u = c.values + 3 * i;
    x[2] = u[2] = 0.8 * x[0], x[0] = u[0] = 0.6 * x[0], u[1] = 0;
  }
  const outcome out = filtered(&c);
  for (int64_t i = 0; i < c.count; i++)
    CHECK_THAT(fabs(out.arrays[3][i] + 2 * out.arrays[2][i]) <= 1e-4 * out.arrays[2][i],
               "%g, not %g", out.arrays[3][i], -2 * out.arrays[2][i]);
}

TEST(accuracy, a_sigma_that_reaches_no_neighbour_gives_no_flux) {
  cloud c = graded_cloud(100, 3, 1, 3, 1e-6);
  c.plan.operation_name = "subfilter_stress";
  const outcome out = filtered(&c);
  CHECK(out.report.without_slope && isnan(out.arrays[3][7]));
  CHECK(fabs(out.arrays[0][7] - c.values[7]) < 1e-15 && out.arrays[2][7] < 1e-15);
}
