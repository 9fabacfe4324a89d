/* Deconvolution and derivatives in any layout, memory and tiling. */
#include "buffer.h"
#include "random_problem.h"
#include "reference.h"

TEST_CASES(imaging, deconvolution_gives_the_direct_iterations, 40) {
  static const family KINDS[] = {MIXED_RADII, SEPARABLE_CUSTOM, DENSE_OTHER, FFT_SIZED};
  problem *p = random_kernel(KINDS[number % LENGTH(KINDS)], random_axes(), number / 4);
  if (p->kernel.shape == PARACONV_LOW_PASS)
    use_box(p, 4);
  make_weights_positive(p);
  random_types(p);
  random_grid(p, false);
  random_values(p);
  make_restoration(p);
  setup how = random_setup(p);
  CHECK(check_problem(p, &how).info.is_global);
}

/* Periods that an FFT takes as they are, beside some that are awkward or shorter than the kernel.
 */
TEST_CASES(imaging, deconvolution_wraps_round_a_period, 9) {
  static const int64_t PERIODS[] = {16, 20, 18, 15, 14, 17, 8};
  problem *p = random_kernel(FFT_SIZED, 7, number);
  p->plan.domain = box_of(PERIODS[number % 7], PERIODS[number % 5], PERIODS[number % 3]);
  p->plan.components = 1;
  use_boundary(p, number == 8 ? PARACONV_PERIODIC_SHARED_END : PARACONV_PERIODIC);
  if (number % 4 == 3)
    p->plan.boundary[number % 3] = PARACONV_REFLECT;
  make_weights_positive(p);
  random_values(p);
  make_restoration(p);
  check_problem(p, NULL);
}

TEST_CASES(imaging, deconvolution_beyond_the_budget_keeps_its_bits, 12) {
  problem *p = new_problem(70, number % 3 ? 45 : 900, number % 3 ? 20 : 1);
  p->plan.components = 1 + number % 2 * 2;
  use_box(p, 3);
  use_boundary(p, (paraconv_boundary)(number % 5));
  random_values(p);
  make_restoration(p);
  p->plan.accelerate = number % 4 == 0;
  const outcome whole = run_problem(p, NULL);
  const outcome tiled = run_problem(p, &(setup){.memory_limit = 2 * value_count(p)});
  CHECK(tiled.report.tiles > 1 && (!on_gpu() || strstr(tiled.report.notes, "cannot hold")));
  check_same_bits(p, &whole, &tiled);
}

typedef struct derivative {
  const char *name;
  int width;
  int32_t orders[6][3];
} derivative;

static double *output_of(const problem *p, const char *name, int64_t components, bool on_device) {
  paraconv_plan *plan = NULL;
  CHECK_OK(make_plan(p, &plan));
  const paraconv_box box = p->plan.domain;
  buffer both[2] = {new_buffer(p->plan.input_type, box, p->plan.components, SCRAMBLED),
                    new_buffer(type_of(p, RESULT), box, components, INTERLEAVED)};
  FOR_EACH_SAMPLE(at, box) {
    for (int64_t c = 0; c < p->plan.components; c++)
      store_value(both->host, p->plan.input_type, buffer_index(both, at, c),
                  p->input[index_in(box, at) * p->plan.components + c]);
  }
  both[0].view.memory = both[1].view.memory = on_device;
  buffers_submit(both, 2, NULL);
  const paraconv_job job = {sizeof job,
                            box,
                            {&both->view, 1},
                            .outputs = &(const paraconv_output){name, both[1].view},
                            .output_count = 1};
  CHECK_OK(paraconv_execute(new_context(back_end(), 0), plan, &job, NULL, LAST_ERROR));
  buffer_fetch(&both[1], NULL);
  return buffer_take(&both[1], box);
}

/* On unit spacing, each is a convolution with a DerivativeOrder. */
TEST_CASES(imaging, derivatives_are_those_of_one_axis_at_a_time, 48) {
  static const derivative KINDS[] = {
      {"gradient", 3, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
      {"gradient_magnitude", 1, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
      {"hessian", 6, {{2, 0, 0}, {0, 2, 0}, {0, 0, 2}, {1, 1, 0}, {0, 1, 1}, {1, 0, 1}}}};
  const derivative *kind = &KINDS[number % LENGTH(KINDS)];
  problem *p = new_problem(random_int(2, 90), random_int(2, 50), random_int(2, 30));
  const double sigma = 0.25 * (1 + floor((double)number / 4));
  const bool even = !one_in(3);
  for (int axis = 0; axis < 3; axis++) {
    p->kernel.sigma[axis] = even ? sigma : random_real(0.3, sigma + 0.3);
    p->plan.boundary[axis] = RANDOM_OF(((paraconv_boundary[]){
        PARACONV_REFLECT, PARACONV_PERIODIC, PARACONV_CONSTANT, PARACONV_ANTISYMMETRIC}));
  }
  p->plan.boundary_value = (double)random_int(0, 2);
  p->plan.input_type =
      RANDOM_OF(((paraconv_type[]){PARACONV_FLOAT32, PARACONV_UINT16, PARACONV_FLOAT64}));
  p->plan.components = one_in(4) ? 2 : 1;
  random_values(p);
  double *wanted = SCRATCH(double, value_count(p) * kind->width), bound = 0;
  for (int k = 0; k < (kind->width == 6 ? 6 : 3); k++) {
    problem *one = copy_problem(p);
    memcpy(one->kernel.derivative_order, kind->orders[k], sizeof kind->orders[k]);
    const expectation e = expect(one);
    bound = fmax(bound, e.bounds[RESULT][0]);
    for (int64_t i = 0; i < value_count(p); i++)
      if (kind->width == 1)
        wanted[i] = hypot(wanted[i], e.values[RESULT][i]);
      else
        wanted[i * kind->width + k] = e.values[RESULT][i];
  }
  p->plan.operation_name = "derivatives";
  describe_on_failure((void (*)(const void *))print_problem, p);
  const double *found =
      output_of(p, kind->name, p->plan.components * kind->width, on_gpu() && one_in(2));
  for (int64_t i = 0; i < value_count(p) * kind->width; i++)
    CHECK_THAT(fabs(found[i] - wanted[i]) <= bound, "%s[%" PRId64 "] is %g, not %g", kind->name, i,
               found[i], wanted[i]);
}
