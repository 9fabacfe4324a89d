/* Bad arguments and sizes past the limits get a status and a message that names the cause. */
#include "device.h"
#include "random_problem.h"

static problem *p;

/* Applies `change` to a good problem, which must then be refused before any job. */
#define REFUSED(change, status, words) \
  do { \
    p = new_problem(8, 7, 6); \
    (change); \
    paraconv_plan *plan = NULL; \
    CHECK_FAILS(make_plan(p, &plan), PARACONV_##status, words); \
    CHECK(!plan); \
  } while (0)

static void use_sphere(double width) {
  use_box(p, width);
  p->kernel.shape = PARACONV_SPHERE;
}

/* The values are never there to be read. */
static void claim_weights(int64_t x, int64_t y, int64_t z) {
  p->kernel.shape = PARACONV_CUSTOM;
  p->kernel.weights = (paraconv_weights){SCRATCH(double, 1), {x, y, z}, 0};
}

static void use_x_coordinates(double fourth) {
  static const double X[8] = {0, 1, 2, 3, 5, 8, 9, 10};
  double *x = memcpy(SCRATCH(double, 8), X, sizeof X);
  x[3] = fourth;
  p->plan.coordinates[0] = x;
  p->kernel.units = PARACONV_WORLD;
}

static void use_stress(void) {
  p->plan.operation = PARACONV_SUBFILTER_STRESS;
  p->plan.components = 3;
}

TEST(refusals, settings_that_are_not_finite_or_negative) {
  REFUSED(p->kernel.sigma[1] = -1, INVALID, "Sigma");
  REFUSED(p->kernel.sigma[0] = NAN, INVALID, "Sigma");
  REFUSED(p->kernel.sigma[2] = INFINITY, INVALID, "Sigma");
  REFUSED(p->kernel.width_is_fwhm = 1, INVALID, "sigma_from_width");
  REFUSED((claim_weights(1, 1, 1), p->kernel.weights_origin[0] = 1), INVALID, "origin");
  REFUSED(p->kernel.truncate = NAN, INVALID, "Truncate");
  REFUSED(p->kernel.truncate = -1, INVALID, "Truncate");
  REFUSED(use_box(p, -3), INVALID, "Width");
  REFUSED(use_sphere(NAN), INVALID, "Width");
  REFUSED(p->kernel.derivative_order[0] = 3, INVALID, "order");
  REFUSED(p->kernel.derivative_order[0] = -1, INVALID, "order");
  REFUSED(p->plan.boundary_value = INFINITY, INVALID, "boundary value");
  REFUSED((p->plan.use_valid_range = 1, p->plan.valid_range[0] = 1), INVALID, "valid range");
  REFUSED(p->plan.components = -1, INVALID, "components");
  REFUSED(p->plan.warps_per_block = -1, INVALID, "warps");
  REFUSED(p->plan.domain.end[1] = 0, INVALID, "empty");
  REFUSED((claim_weights(1, 1, 1), p->kernel.weights.values = &(double){NAN}), INVALID, "finite");
}

TEST(refusals, unknown_enumeration_numbers) {
  REFUSED(p->kernel.shape = 7, INVALID, "Unknown");
  REFUSED(p->kernel.units = 2, INVALID, "Unknown");
  REFUSED(p->plan.operation = 2, INVALID, "Unknown");
  REFUSED(p->plan.centering = 2, INVALID, "Unknown");
  REFUSED(p->plan.boundary[2] = 10, INVALID, "Unknown");
  REFUSED(p->plan.boundary[0] = -1, INVALID, "Unknown");
  REFUSED(p->plan.missing = 3, INVALID, "Unknown");
  REFUSED(p->plan.input_type = 10, INVALID, "Unknown");
  REFUSED((p->plan.weighted = 1, p->plan.weight_type = 10), INVALID, "Unknown");
  REFUSED(p->plan.output_type = 4, INVALID, "Unknown");
  REFUSED(p->plan.weights_storage = 4, INVALID, "Unknown");
  REFUSED(p->plan.input_storage = PARACONV_STORAGE_CONSTANT, INVALID, "weights");
  CHECK(paraconv_type_size(10) == 0);
}

TEST(refusals, sizes_past_the_limits) {
  REFUSED(p->kernel.sigma[0] = 1024.2, LIMIT, "8193");
  REFUSED(p->kernel.sigma[0] = 1e300, LIMIT, "8193");
  REFUSED(p->kernel.truncate = 1e300, LIMIT, "8193");
  REFUSED((p->kernel.units = PARACONV_WORLD, p->plan.spacing[1] = 1e-310), LIMIT, "8193");
  REFUSED((use_x_coordinates(3), p->kernel.sigma[0] = 1e15), LIMIT, "8193");
  REFUSED(use_box(p, 8193.5), LIMIT, "8193");
  REFUSED(use_sphere(1e19), LIMIT, "limit");
  REFUSED(use_sphere(8000), LIMIT, "33554432");
  REFUSED(claim_weights(8194, 1, 1), LIMIT, "8193");
  REFUSED(claim_weights(323, 323, 323), LIMIT, "33554432");
  REFUSED(claim_weights(INT64_MAX, INT64_MAX, 2), LIMIT, "8193");
  REFUSED(p->plan.components = PARACONV_MAX_COMPONENTS + 1, LIMIT, "components");
  REFUSED(p->plan.domain = box_of(1LL << 40, 1LL << 40, 1LL << 40), LIMIT, "2^48");
  REFUSED((p->plan.domain.begin[0] = INT64_MIN, p->plan.domain.end[0] = INT64_MAX), LIMIT, "2^48");
}

TEST(refusals, grids_without_world_units) {
  REFUSED((p->kernel.units = PARACONV_WORLD, p->plan.spacing[1] = 0), INVALID, "spacing");
  REFUSED((p->kernel.units = PARACONV_WORLD, p->plan.spacing[1] = NAN), INVALID, "spacing");
  REFUSED(use_x_coordinates(2), INVALID, "coordinate");
  REFUSED(use_x_coordinates(6), INVALID, "coordinate");
  REFUSED(use_x_coordinates(NAN), INVALID, "coordinate");
  REFUSED((use_x_coordinates(3), p->plan.boundary[0] = PARACONV_CROP), INVALID, "Crop");
  REFUSED((use_x_coordinates(3), use_sphere(3)), INVALID, "Sphere");
}

TEST(refusals, combinations_that_mean_nothing) {
  REFUSED((use_weights(p, "0.1 0.2 -0.3"), p->kernel.normalize = 1), INVALID, "zero");
  REFUSED((use_weights(p, "1 -2 4"), p->plan.weighted = 1), INVALID, "negative");
  REFUSED((use_weights(p, "1 -2 4"), use_boundary(p, PARACONV_RENORMALIZE)), INVALID, "negative");
  REFUSED(claim_weights(0, 1, 1), INVALID, "no weights");
  REFUSED((p->kernel.shape = PARACONV_LAPLACIAN_OF_GAUSSIAN, p->plan.domain = box_of(1, 1, 1)),
          INVALID, "sigma");
  REFUSED(p->plan.operation = PARACONV_SUBFILTER_STRESS, INVALID, "3 components");
  REFUSED((use_stress(), p->kernel.derivative_order[0] = 1), INVALID, "stress");
  REFUSED((use_stress(), p->plan.input_type = PARACONV_INT16,
           p->plan.output_type = PARACONV_OUTPUT_SAME_AS_INPUT),
          INVALID, "stress");
}

TEST(refusals, struct_sizes_that_are_not_set) {
  REFUSED(p->kernel.struct_size = 0, INVALID, "struct_size");
  REFUSED(p->plan.struct_size = 8, INVALID, "struct_size");
  REFUSED(p->plan.struct_size = SIZE_MAX, INVALID, "struct_size");
}

TEST(refusals, a_newer_caller_works_until_it_sets_a_newer_member) {
  struct {
    paraconv_kernel_options known;
    int64_t newer;
  } options = {.known = {.struct_size = sizeof options}};
  paraconv_kernel *kernel = NULL;
  CHECK_OK(paraconv_kernel_create(&options.known, &kernel, LAST_ERROR));
  paraconv_kernel_destroy(kernel);
  options.newer = 1;
  CHECK_FAILS(paraconv_kernel_create(&options.known, &kernel, LAST_ERROR), PARACONV_INVALID,
              "lacks");
}

TEST(refusals, context_options_that_mean_nothing) {
  static const paraconv_context_options BAD[] = {
      {.device = 3},
      {.threads = -1},
      {.memory_limit = -1},
      {.host_memory = -1},
      {.gpu_sharers = -1},
      {.idle_limit = -1},
      {.placement = {.rank_in_host = -1}},
      {.placement = {.rank_in_host = 2, .ranks_in_host = 2}},
  };
  for (int64_t i = 0; i < LENGTH(BAD); i++) {
    paraconv_context_options options = BAD[i];
    options.struct_size = sizeof options;
    paraconv_context *context = NULL;
    CHECK_FAILS(paraconv_context_create(&options, &context, LAST_ERROR), PARACONV_INVALID, "");
    CHECK_FAILS(paraconv_context_configure(shared_context(), &options, LAST_ERROR),
                PARACONV_INVALID, "");
  }
}

#define REFUSES_NULL(call) CHECK_FAILS(call, PARACONV_INVALID, "NULL")

TEST(refusals, null_pointers) {
  p = new_problem(8, 7, 6);
  paraconv_kernel *kernel = NULL;
  paraconv_plan *plan = NULL;
  const paraconv_job job = {.struct_size = sizeof job};
  int32_t count = 0;
  REFUSES_NULL(paraconv_kernel_create(NULL, &kernel, LAST_ERROR));
  REFUSES_NULL(paraconv_kernel_create(&p->kernel, NULL, LAST_ERROR));
  REFUSES_NULL(paraconv_plan_create(NULL, &p->plan, &plan, LAST_ERROR));
  CHECK_OK(make_plan(p, &plan));
  REFUSES_NULL(paraconv_plan_describe(plan, NULL, LAST_ERROR));
  REFUSES_NULL(paraconv_plan_describe(NULL, NULL, LAST_ERROR));
  REFUSES_NULL(paraconv_plan_source_boxes(plan, NULL, NULL, &count, LAST_ERROR));
  REFUSES_NULL(paraconv_place(NULL, 1, NULL, NULL, LAST_ERROR));
  REFUSES_NULL(paraconv_gpu_count(NULL, LAST_ERROR));
  REFUSES_NULL(paraconv_context_create(NULL, NULL, LAST_ERROR));
  REFUSES_NULL(paraconv_context_configure(NULL, NULL, LAST_ERROR));
  REFUSES_NULL(paraconv_context_keep_only(NULL, NULL, 0, LAST_ERROR));
  REFUSES_NULL(paraconv_context_keep_only(shared_context(), NULL, 1, LAST_ERROR));
  REFUSES_NULL(paraconv_execute(NULL, plan, &job, NULL, LAST_ERROR));
  REFUSES_NULL(paraconv_execute(shared_context(), NULL, &job, NULL, LAST_ERROR));
  REFUSES_NULL(paraconv_execute(shared_context(), plan, NULL, NULL, LAST_ERROR));
  CHECK(paraconv_execute(NULL, NULL, NULL, NULL, NULL) == PARACONV_INVALID);
  paraconv_kernel_destroy(NULL);
  paraconv_plan_destroy(NULL);
  paraconv_context_destroy(NULL);
}

static paraconv_view source;
static paraconv_job job;

static void make_good_job(void) {
  const paraconv_box box = p->plan.domain;
  source = paraconv_dense_view(SCRATCH(float, value_count(p)), PARACONV_FLOAT32, box, 2);
  job = (paraconv_job){.struct_size = sizeof job, .box = box, .input = {&source, 1}};
  job.result = paraconv_dense_view(SCRATCH(float, value_count(p)), PARACONV_FLOAT32, box, 2);
}

#define JOB_GIVES(change, status, words) \
  (make_good_job(), (change), \
   CHECK_FAILS(paraconv_execute(context, plan, &job, NULL, LAST_ERROR), PARACONV_##status, words))

TEST(refusals, jobs_that_do_not_fit_their_plan) {
  p = new_problem(8, 7, 6);
  p->plan.components = 2;
  paraconv_context *context = new_context(back_end(), 0);
  paraconv_plan *plan = NULL;
  CHECK_OK(make_plan(p, &plan));
  JOB_GIVES(job.struct_size = 0, INVALID, "struct_size");
  JOB_GIVES(job.box.end[0]++, INVALID, "box");
  JOB_GIVES(job.input.count = 0, INVALID, "input");
  JOB_GIVES(job.input.count = -1, INVALID, "input");
  JOB_GIVES(job.input.views = NULL, INVALID, "input");
  JOB_GIVES(source.data = NULL, INVALID, "input");
  JOB_GIVES(source.data = (char *)source.data + 1, INVALID, "align");
  JOB_GIVES(source.type = PARACONV_INT32, INVALID, "type");
  JOB_GIVES(source.memory = 2, INVALID, "memory");
  JOB_GIVES(source.box.end[2]--, INVALID, "input");
  JOB_GIVES(source.components = 1, INVALID, "input");
  JOB_GIVES(source.first_component = 1, INVALID, "component");
  JOB_GIVES(source.first_component = INT64_MAX, INVALID, "component");
  JOB_GIVES(source.stride[2] = INT64_MAX, LIMIT, "");
  JOB_GIVES(source.stride[0] = INT64_MIN, LIMIT, "");
  JOB_GIVES(job.result.data = NULL, INVALID, "result");
  JOB_GIVES(job.result.type = PARACONV_FLOAT64, INVALID, "type");
  JOB_GIVES(job.result.components = 1, INVALID, "result");
  JOB_GIVES(job.result.box.begin[1]++, INVALID, "result");
  JOB_GIVES(job.result.stride[1] = 0, INVALID, "stride");
  JOB_GIVES(job.result.data = source.data, INVALID, "overlap");
  JOB_GIVES(job.result.stride[1] = 14, INVALID, "one place");
  JOB_GIVES(job.result.component_stride = 2, INVALID, "one place");
  JOB_GIVES(job.residual = job.result, INVALID, "residual overlaps the result");
  JOB_GIVES(job.stress = job.result, INVALID, "stress");
  JOB_GIVES(job.box.end[1] = 0, OK, "");
  JOB_GIVES((void)0, OK, "");
  p->plan.weighted = 1;
  CHECK_OK(make_plan(p, &plan));
  JOB_GIVES((void)0, INVALID, "weight");
}

/* Records of input, result and residual. On the GPU, case 1 has them in device memory. */
TEST_CASES(refusals, do_not_reach_fields_that_are_interleaved_but_apart, 2) {
  enum { X = 40, Y = 9, Z = 5, COUNT = X * Y * Z };
  p = new_problem(X, Y, Z);
  p->residual = true;
  random_values(p);
  const outcome apart = run_problem(p, NULL);
  float *records = SCRATCH(float, 3 * COUNT), *data = records;
  for (int64_t i = 0; i < COUNT; i++)
    records[3 * i] = (float)p->input[i];
  source = paraconv_dense_view(NULL, PARACONV_FLOAT32, p->plan.domain, 3);
  source.components = 1;
  job = (paraconv_job){sizeof job, p->plan.domain, .input = {&source, 1}};
  if (number && on_gpu()) {
    source.memory = PARACONV_MEMORY_DEVICE;
    job.stream = device_stream();
    device_copy(data = device_allocate(12 * COUNT), records, 12 * COUNT, job.stream);
  }
  job.result = job.residual = source;
  source.data = data, job.result.data = data + 1, job.residual.data = data + 2;
  paraconv_plan *plan = NULL;
  CHECK_OK(make_plan(p, &plan));
  CHECK_OK(paraconv_execute(new_context(back_end(), 0), plan, &job, NULL, LAST_ERROR));
  if (data != records) {
    device_copy(records, data, 12 * COUNT, job.stream);
    device_wait(job.stream);
  }
  for (int64_t i = 0; i < COUNT; i++)
    CHECK(records[3 * i] == p->input[i] && records[3 * i + 1] == apart.values[RESULT][i] &&
          records[3 * i + 2] == apart.values[RESIDUAL][i]);
}

/* ctest hides every GPU from this group. */
TEST(no_gpu, gpu_is_an_error_and_automatic_says_why_it_took_the_cpu) {
  int32_t count = 1;
  CHECK_FAILS(paraconv_gpu_count(&count, LAST_ERROR), PARACONV_NO_DEVICE, "");
  CHECK(count == 0);
  p = new_problem(160, 160, 160);
  random_values(p);
  setup how = {.context = new_context(PARACONV_DEVICE_GPU, 0)};
  CHECK_FAILS(try_problem(p, &how).status, PARACONV_NO_DEVICE, "");
  how.context = new_context(PARACONV_DEVICE_AUTOMATIC, 0);
  const paraconv_report report = run_problem(p, &how).report;
  CHECK(report.gpu == -1 && !report.gpu_failed && report.notes[0]);
}
