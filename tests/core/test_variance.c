/* The variance against the direct sums and closed forms, and outputs by name. */
#include "buffer.h"
#include "random_problem.h"
#include "reference.h"

static paraconv_field field_of(const problem *p, const double *values, paraconv_type type,
                               int64_t components) {
  if (!values)
    return (paraconv_field){0};
  const int64_t count = volume_of(p->plan.domain) * components;
  paraconv_view *view = SCRATCH(paraconv_view, 1);
  *view = paraconv_dense_view(scratch(count, TYPES[type].size), type, p->plan.domain, components);
  for (int64_t i = 0; i < count; i++)
    store_value(view->data, type, i, values[i]);
  return (paraconv_field){view, 1};
}

static paraconv_plan_info describe(const paraconv_plan *plan) {
  paraconv_plan_info info = {.struct_size = sizeof info};
  CHECK_OK(paraconv_plan_describe(plan, &info, LAST_ERROR));
  return info;
}

/* Over `box`, which becomes the output domain if it is empty. */
static double *variance_of(const problem *given, paraconv_box *box) {
  problem *p = copy_problem(given);
  p->plan.operation_name = "variance";
  describe_on_failure((void (*)(const void *))print_problem, p);
  paraconv_plan *plan = NULL;
  CHECK_OK(make_plan(p, &plan));
  const paraconv_plan_info info = describe(plan);
  CHECK(info.output_count == 1 && !is_integer(info.outputs[0].type));
  *box = volume_of(*box) > 0 ? *box : info.output_domain;
  buffer out = new_buffer(info.outputs[0].type, *box, p->plan.components, INTERLEAVED);
  buffers_submit(&out, 1, NULL);
  const paraconv_input inputs[] = {
      {"blank", field_of(p, p->blank, PARACONV_UINT8, 1)},
      {"weight", field_of(p, p->weight, p->plan.weight_type, 1)},
      {"input", field_of(p, p->input, p->plan.input_type, p->plan.components)}};
  const paraconv_job job = {sizeof job,
                            *box,
                            .inputs = inputs,
                            .input_count = LENGTH(inputs),
                            .outputs = &(const paraconv_output){"variance", out.view},
                            .output_count = 1};
  CHECK_OK(paraconv_execute(new_context(back_end(), 0), plan, &job, NULL, LAST_ERROR));
  return buffer_take(&out, *box);
}

/* K(w f^2) / K(w) - (K(w f) / K(w))^2, which needs values without an offset. */
static double *direct_variance(const problem *p) {
  const reference_kernel kernel = make_reference_kernel(p);
  const paraconv_box box = output_domain_of(p, &kernel);
  double *variance = SCRATCH(double, volume_of(box) * p->plan.components);
  for (int64_t c = 0; c < p->plan.components; c++) {
    const padded field = pad(p, &kernel, c);
    const double *total = convolve(p, &kernel, field.weight, false);
    const double *first = convolve_weighted(p, &kernel, &field, NULL);
    const double *second = convolve_weighted(p, &kernel, &field, field.values);
    FOR_EACH_SAMPLE(at, box) {
      const int64_t i = index_in(box, at), sample = index_in(p->plan.domain, at);
      const bool hole = p->plan.missing == PARACONV_IGNORE && is_missing(p, sample, c);
      variance[i * p->plan.components + c] =
          is_blanked(p, sample) ? 0
          : hole                ? NAN
                                : second[i] / total[i] - pow(first[i] / total[i], 2);
    }
  }
  return variance;
}

static void check_variance(const double *got, const double *expected, int64_t count, double bound) {
  for (int64_t i = 0; i < count; i++)
    CHECK_THAT(
        isnan(expected[i]) ? isnan(got[i]) : got[i] >= 0 && fabs(got[i] - expected[i]) <= bound,
        "value %" PRId64 " is %.17g, expected %.17g within %.3g", i, got[i], expected[i], bound);
}

static problem *variance_problem(int64_t number) {
  static const family KINDS[] = {SMALL_RADIUS, MIXED_RADII,   DENSE_OTHER,
                                 SPHERE,       MEDIUM_RADIUS, SEPARABLE_CUSTOM};
  problem *p = random_kernel(KINDS[number % LENGTH(KINDS)], random_axes(), random_int(0, 15));
  make_weights_positive(p);
  if (p->kernel.shape == PARACONV_LOW_PASS)
    p->kernel.shape = PARACONV_BOX;
  p->plan.components = random_int(1, 3);
  random_grid(p, one_in(16));
  if (number % LENGTH(KINDS) < 2 && one_in(2))
    use_world_units(p, true);
  return p;
}

/* Whole numbers within 5 of the offset, so that every type holds them and the offset drops out. */
TEST_CASES(variance, is_right_on_any_offset_that_the_type_resolves, 168) {
  static const struct {
    paraconv_type type;
    double offset;
  } ALL[] = {{PARACONV_FLOAT32, 0}, {PARACONV_FLOAT32, 1.6e7}, {PARACONV_UINT16, 30000},
             {PARACONV_INT8, -100}, {PARACONV_FLOAT64, 1e11},  {PARACONV_FLOAT64, -4e15},
             {PARACONV_INT32, 2e9}};
  problem *p = variance_problem(number / LENGTH(ALL));
  p->plan.output_type = PARACONV_OUTPUT_AUTOMATIC;
  p->plan.boundary_value = (double)random_int(-2, 2);
  p->input = SCRATCH(double, value_count(p));
  for (int64_t i = 0; i < value_count(p); i++)
    p->input[i] = (double)random_int(-5, 5);
  p->plan.input_type = ALL[number % LENGTH(ALL)].type;
  if (one_in(3))
    add_weight(p);
  if (one_in(3))
    add_blanks(p);
  if (one_in(3))
    add_renormalize(p);
  if (one_in(2)) {
    p->plan.missing = (paraconv_missing)random_int(PARACONV_PROPAGATE, PARACONV_FILL);
    p->plan.use_missing_marker = 1;
    sprinkle(p, p->plan.missing_marker = 99);
  }
  const double *expected = direct_variance(p), offset = ALL[number % LENGTH(ALL)].offset;
  for (int64_t i = 0; i < value_count(p); i++)
    p->input[i] += p->input[i] == 99 || is_blanked(p, i / p->plan.components) ? 0 : offset;
  p->plan.boundary_value += offset;
  paraconv_box box = {0};
  const double *got = variance_of(p, &box);
  const int64_t count = volume_of(box) * p->plan.components;
  check_variance(got, expected, count, 1e-5 * largest_finite(expected, count) + 1e-12);

  paraconv_box part = random_box_within(box);
  const double *again = variance_of(p, &part);
  FOR_EACH_SAMPLE(at, part) {
    const double a = got[index_in(box, at) * p->plan.components],
                 b = again[index_in(part, at) * p->plan.components];
    CHECK_THAT(isnan(a) ? isnan(b) : a == b, "a part gives %.17g, and the whole %.17g", b, a);
  }
}

/* Any three neighbours of 0 1 2 0 1 2 ... have a variance of 2/3. */
TEST_CASES(variance, regions_on_very_different_offsets_do_not_disturb_each_other, 2) {
  problem *p = new_problem(60, 9, 9);
  use_box(p, 3);
  p->plan.input_type = number ? PARACONV_FLOAT64 : PARACONV_FLOAT32;
  p->input = SCRATCH(double, value_count(p));
  FOR_EACH_SAMPLE(at, p->plan.domain) {
    p->input[index_in(p->plan.domain, at)] =
        (double)((at[0] + at[1] + at[2]) % 3) + (at[0] < 30 ? -1 : 1) * (number ? 1e15 : 1e7);
  }
  paraconv_box box = {{1, 1, 1}, {59, 8, 8}};
  const double *got = variance_of(p, &box);
  FOR_EACH_SAMPLE(at, box) {
    if (at[0] < 29 || at[0] > 30)
      CHECK(fabs(got[index_in(box, at)] - 2.0 / 3) < 1e-6);
  }
}

TEST_CASES(variance, of_a_constant_is_zero_and_of_tiny_values_never_negative, 12) {
  problem *p = variance_problem(number);
  use_boundary(p, PARACONV_REFLECT);
  p->plan.input_type = PARACONV_FLOAT32;
  p->input = SCRATCH(double, value_count(p));
  for (int64_t i = 0; i < value_count(p); i++)
    p->input[i] = number % 2 ? 0.1f : (float)(random_real(1, 2) * 1e-22);
  paraconv_box box = {0};
  const double *got = variance_of(p, &box);
  for (int64_t i = 0; i < value_count(p); i++)
    CHECK(got[i] >= 0 && got[i] <= (number % 2 ? 0 : 1e-42));
}

TEST(variance, needs_a_kernel_that_smooths) {
  problem *p = new_problem(9, 9, 9);
  p->plan.operation_name = "variance";
  p->kernel.derivative_order[0] = 1;
  paraconv_plan *plan = NULL;
  CHECK_FAILS(make_plan(p, &plan), PARACONV_INVALID, "sums to zero");
}

static paraconv_status plan_stress(const char *const *outputs, int64_t count,
                                   paraconv_plan **plan) {
  problem *p = new_problem(40, 40, 40);
  use_boundary(p, PARACONV_PERIODIC);
  p->plan.components = 3;
  p->plan.operation_name = "subfilter_stress";
  p->plan.outputs = outputs;
  p->plan.output_count = count;
  return make_plan(p, plan);
}

TEST(names, the_halo_follows_from_the_wanted_outputs) {
  paraconv_plan *plan = NULL;
  CHECK_OK(plan_stress(NULL, 0, &plan));
  CHECK(describe(plan).output_count == 5 && describe(plan).halo_below[0] == 5);
  CHECK_OK(plan_stress((const char *[]){"energy"}, 1, &plan));
  const paraconv_plan_info info = describe(plan);
  CHECK(info.halo_below[0] == 4 && info.halo_above[2] == 4);
  CHECK(info.output_count == 1 && strcmp(info.outputs[0].name, "energy") == 0 &&
        info.outputs[0].components == 1);
  CHECK(info.input_count == 1 && strcmp(info.inputs[0].name, "input") == 0 &&
        info.inputs[0].components == 3);
}

TEST(names, that_mean_nothing_are_refused) {
  paraconv_plan *plan = NULL;
  CHECK_FAILS(plan_stress((const char *[]){"variance"}, 1, &plan), PARACONV_INVALID,
              "gives no variance");
  CHECK_FAILS(plan_stress((const char *[]){NULL}, 1, &plan), PARACONV_INVALID, "NULL");
  CHECK_FAILS(plan_stress(NULL, 1, &plan), PARACONV_INVALID, "NULL");
  problem *p = new_problem(40, 40, 40);
  p->plan.operation_name = "median";
  CHECK_FAILS(make_plan(p, &plan), PARACONV_INVALID, "There are: convolve");

  CHECK_OK(plan_stress((const char *[]){"energy"}, 1, &plan));
  p->plan.components = 3;
  random_values(p);
  const paraconv_input input = {"input", field_of(p, p->input, PARACONV_FLOAT32, 3)};
  const paraconv_view view = field_of(p, p->input, PARACONV_FLOAT32, 1).views[0];
  paraconv_output outputs[] = {{"energy", view}, {"energy", view}};
  paraconv_job job = {sizeof job,       p->plan.domain,     .inputs = &input,
                      .input_count = 1, .outputs = outputs, .output_count = 2};
  CHECK_FAILS(paraconv_execute(shared_context(), plan, &job, NULL, LAST_ERROR), PARACONV_INVALID,
              "twice");
  outputs[1].name = "flux";
  CHECK_FAILS(paraconv_execute(shared_context(), plan, &job, NULL, LAST_ERROR), PARACONV_INVALID,
              "not among");
  job.output_count = 1;
  CHECK_OK(paraconv_execute(shared_context(), plan, &job, NULL, LAST_ERROR));
  job.input = input.field;
  CHECK_FAILS(paraconv_execute(shared_context(), plan, &job, NULL, LAST_ERROR), PARACONV_INVALID,
              "twice");
}
