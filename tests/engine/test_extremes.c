/* Values, views and callers at the edges of what the engine takes. */
#include "device.h"
#include "grid.h"
#include "plans.h"

#include <float.h>
#include <pthread.h>

static const paraconv_kernel_options BOX_3 = {.shape = PARACONV_BOX, .width = {3, 3, 3}};

static paraconv_view field_of(paraconv_box box, float value) {
  float *values = SCRATCH(float, volume_of(box));
  for (int64_t i = 0; i < volume_of(box); i++)
    values[i] = value;
  return paraconv_dense_view(values, PARACONV_FLOAT32, box, 1);
}

static paraconv_job job_of(paraconv_box box, const paraconv_view *views, int64_t count) {
  return (paraconv_job){sizeof(paraconv_job), box, {views, count}, .result = field_of(box, NAN)};
}

static const float *run(const paraconv_plan *plan, paraconv_job job) {
  CHECK_OK(paraconv_execute(shared_context(), plan, &job, NULL, LAST_ERROR));
  return job.result.data;
}

static void check_near(double found, double expected) {
  CHECK_THAT(fabs(found - expected) <= 1e-5 * fabs(expected), "%g is not %g", found, expected);
}

TEST_CASES(extremes, a_weighted_mean_holds_where_the_product_leaves_a_floats_range, 2) {
  const float value = number ? 1e10F : 1e-24F;
  const paraconv_box box = box_of(5, 5, 5);
  const paraconv_view input = field_of(box, value), weight = field_of(box, number ? 1e30F : 1e-24F);
  paraconv_job job = job_of(box, &input, 1);
  job.weight = (paraconv_field){&weight, 1};
  check_near(run(plan_of(BOX_3, (paraconv_plan_options){.domain = box, .weighted = 1}), job)[62],
             value);
}

TEST(extremes, the_least_float_is_a_marker_also_as_it_is_printed) {
  const paraconv_box box = box_of(5, 5, 5);
  const paraconv_view input = field_of(box, 1);
  ((float *)input.data)[62] = -FLT_MAX;
  const paraconv_plan_options options = {.domain = box,
                                         .missing = PARACONV_FILL,
                                         .use_missing_marker = 1,
                                         .missing_marker = -3.4028235e38};
  check_near(run(plan_of(BOX_3, options), job_of(box, &input, 1))[62], 1);
}

TEST(extremes, a_marker_beside_an_integer_does_not_match_it) {
  const paraconv_box box = box_of(2, 2, 2);
  int16_t fives[8] = {5, 5, 5, 5, 5, 5, 5, 5};
  const paraconv_view input = paraconv_dense_view(fives, PARACONV_INT16, box, 1);
  const paraconv_plan_options options = {.domain = box,
                                         .input_type = PARACONV_INT16,
                                         .missing = PARACONV_IGNORE,
                                         .use_missing_marker = 1,
                                         .missing_marker = 5.0000001};
  check_near(run(plan_of(BOX_3, options), job_of(box, &input, 1))[0], 5);
}

TEST(extremes, a_derivative_over_kiloparsecs_in_centimetres_is_right) {
  const double spacing = 3e22;
  const paraconv_box box = box_of(41, 1, 1);
  const paraconv_view input = field_of(box, 0);
  for (int i = 0; i < 41; i++)
    ((float *)input.data)[i] = ldexpf((float)(i * i), 50);
  const paraconv_kernel_options kernel = {
      .units = PARACONV_WORLD, .sigma = {2 * spacing}, .derivative_order = {2}};
  const paraconv_plan *plan =
      plan_of(kernel, (paraconv_plan_options){.domain = box, .spacing = {spacing}});
  check_near(run(plan, job_of(box, &input, 1))[20], ldexp(2, 50) / spacing / spacing);
}

TEST_CASES(extremes, a_view_for_each_of_30000_rows_works_in_either_order, 2) {
  enum { ROWS = 30000 };
  const paraconv_box box = box_of(4, ROWS, 1);
  float *values = SCRATCH(float, 4 * ROWS);
  paraconv_view *rows = SCRATCH(paraconv_view, ROWS);
  for (int64_t y = 0; y < ROWS; y++) {
    for (int x = 0; x < 4; x++)
      values[4 * y + x] = (float)y;
    rows[number ? ROWS - 1 - y : y] = paraconv_dense_view(
        values + 4 * y, PARACONV_FLOAT32, (paraconv_box){{0, y, 0}, {4, y + 1, 1}}, 1);
  }
  const float *result =
      run(plan_of(BOX_3, (paraconv_plan_options){.domain = box}), job_of(box, rows, ROWS));
  for (int64_t y = 1; y < ROWS - 1; y++)
    check_near(result[4 * y], (double)y);
}

TEST(extremes, a_zero_has_the_same_sign_in_a_narrow_box) {
  const paraconv_box box = box_of(70, 40, 5), narrow = box_of(8, 40, 5);
  const paraconv_view input = field_of(box, -0.0F);
  const paraconv_plan *plan = plan_of(BOX_3, (paraconv_plan_options){.domain = box});
  CHECK(!signbit(run(plan, job_of(box, &input, 1))[0]) ==
        !signbit(run(plan, job_of(narrow, &input, 1))[0]));
}

TEST(extremes, crop_refuses_a_sphere_before_its_weights_are_counted) {
  /* Past the limit on dense weights too, which would be the refusal if Crop came second. */
  const paraconv_kernel_options kernel = {.shape = PARACONV_SPHERE, .width = {999, 999, 999}};
  const paraconv_plan_options options = {.domain = box_of(64, 64, 64), .boundary = {PARACONV_CROP}};
  paraconv_plan *plan = NULL;
  CHECK_FAILS(try_plan(kernel, options, &plan), PARACONV_INVALID, "Crop");
}

typedef struct call {
  paraconv_context *context;
  const paraconv_plan *plan;
  paraconv_job job;
  paraconv_status status;
} call;

static void *make_call(void *argument) {
  call *what = argument;
  what->status = paraconv_execute(what->context, what->plan, &what->job, NULL, NULL);
  return NULL;
}

TEST(stack, a_small_kernel_runs_on_a_thread_with_128_kib) {
  const paraconv_box box = box_of(32, 32, 1);
  const paraconv_view input = field_of(box, 2);
  call what = {shared_context(), plan_of(BOX_3, (paraconv_plan_options){.domain = box}),
               job_of(box, &input, 1), PARACONV_INVALID};
  pthread_attr_t attributes;
  pthread_t thread;
  CHECK(pthread_attr_init(&attributes) == 0 &&
        pthread_attr_setstacksize(&attributes, 128 << 10) == 0);
  CHECK(pthread_create(&thread, &attributes, make_call, &what) == 0 &&
        pthread_join(thread, NULL) == 0);
  pthread_attr_destroy(&attributes);
  CHECK(what.status == PARACONV_OK);
  check_near(((const float *)what.job.result.data)[0], 2);
}

GPU_TEST_CASES(extremes, the_per_thread_stream_orders_a_job_that_many_threads_upload, 4) {
  void *const per_thread = (void *)2; /* cudaStreamPerThread */
  const paraconv_box box = box_of(256, 256, 128);
  const int64_t bytes = volume_of(box) * (int64_t)sizeof(float);
  const paraconv_view input = field_of(box, (float)number + 1);
  paraconv_job job = job_of(box, &input, 1);
  float *found = job.result.data;
  job.result.data = device_allocate(bytes);
  job.result.memory = PARACONV_MEMORY_DEVICE;
  job.stream = per_thread;
  device_copy(job.result.data, found, bytes, per_thread);
  device_delay(per_thread);
  run(plan_of(BOX_3, (paraconv_plan_options){.domain = box}), job);
  device_copy(found, job.result.data, bytes, per_thread);
  device_wait(per_thread);
  for (int64_t i = 0; i < volume_of(box); i++)
    check_near(found[i], (double)number + 1);
}
