/* What a mesh refuses, and the edges of its interface. */
#include "cloud.h"
#include "device.h"

static void refused(const cloud *c, paraconv_status status, const char *words) {
  outcome out = new_outcome(c);
  filter_among(NULL, shared_context(), c, &out);
  CHECK_THAT(out.status == status && strstr(out.error.message, words), "%d: %s", (int)out.status,
             out.error.message);
}

TEST(refusals, name_the_kernel) {
  const cloud plain = graded_cloud(50, 3, 1, 2, 0.1);
  cloud c = plain;
  c.kernel.shape = PARACONV_LOW_PASS;
  refused(&c, PARACONV_INVALID, "Low Pass needs a structured grid");
  c = plain, c.kernel.derivative_order[1] = 1;
  refused(&c, PARACONV_INVALID, "derivative");
  c = plain, c.kernel.units = PARACONV_SAMPLES;
  refused(&c, PARACONV_INVALID, "world units");
  c = plain, c.plan.last_component_is_alpha = 1;
  refused(&c, PARACONV_INVALID, "alpha");
  c = plain, c.east_north = true;
  refused(&c, PARACONV_INVALID, "globe");
  c = plain, c.kernel.shape = PARACONV_BOX, c.kernel.width[0] = 100;
  c.plan.boundary[0] = PARACONV_PERIODIC;
  refused(&c, PARACONV_LIMIT, "periods along x");
}

TEST(refusals, name_the_sample) {
  cloud c = graded_cloud(400000, 3, 1, 1, 0.1);
  c.kernel.sigma[2] = 0;
  refused(&c, PARACONV_LIMIT, "0 along z");
  c.sizes[3] = -1;
  refused(&c, PARACONV_INVALID, "Sample 3 has a size of -1");
  c.positions[7] = INFINITY;
  refused(&c, PARACONV_INVALID, "Sample 2 lies at");
  c.count = PARACONV_MAX_MESH_SAMPLES + 1;
  outcome out = {0};
  filter_among(NULL, shared_context(), &c, &out);
  CHECK(out.status == PARACONV_LIMIT);
}

TEST_CASES(refusals, spare_meshes_of_no_sample_one_sample_or_one_place, 3) {
  cloud c = graded_cloud(3000, 0, 1, 1, 0.1);
  c.count = (int64_t[]){0, 1, 3000}[number];
  double sum = 0;
  for (int64_t i = 0; i < c.count; i++)
    sum += c.values[i];
  const outcome out = filtered(&c);
  CHECK(c.count == 0 || fabs(out.arrays[0][0] - sum / (double)c.count) < 1e-12);
}

static int cancel(void *user, double fraction) { return (void)user, fraction >= 0; }

/* Blanks, integers, device views and a second kernel, on one mesh of three samples. */
TEST(refusals, leave_the_mesh_and_the_context_usable) {
  const double positions[9] = {0, 0, 0, 1, 0, 0, 2, 0, 0};
  uint8_t values[3] = {10, 200, 40}, blanks[3] = {0, 2, 0}, results[3] = {0};
  paraconv_mesh *mesh = NULL;
  CHECK_OK(paraconv_mesh_create(
      NULL, shared_context(),
      &(paraconv_mesh_options){sizeof(paraconv_mesh_options), 3, .positions = positions}, &mesh,
      LAST_ERROR));
  const paraconv_box box = {{0}, {3, 1, 1}};
  paraconv_view input = paraconv_dense_view(values, PARACONV_UINT8, box, 1);
  const paraconv_view blank = paraconv_dense_view(blanks, PARACONV_UINT8, box, 1);
  paraconv_job job = {sizeof job,
                      box,
                      {&input, 1},
                      .blank = {&blank, 1},
                      .result = paraconv_dense_view(results, PARACONV_UINT8, box, 1)};
  if (on_gpu()) {
    input.data = device_allocate(3), input.memory = PARACONV_MEMORY_DEVICE;
    device_copy(input.data, values, 3, job.stream = device_stream());
  }
  for (int wide = 0; wide < 2; wide++) {
    const paraconv_kernel_options shape = {sizeof shape, PARACONV_BOX, PARACONV_WORLD,
                                           .width = {wide ? 4 : 3.9}};
    const paraconv_plan_options options = {sizeof options, .input_type = PARACONV_UINT8,
                                           .output_type = PARACONV_OUTPUT_SAME_AS_INPUT,
                                           .blank_bits = 2};
    paraconv_kernel *kernel = NULL;
    paraconv_plan *plan = NULL;
    CHECK_OK(paraconv_kernel_create(&shape, &kernel, LAST_ERROR));
    CHECK_OK(paraconv_mesh_plan_create(mesh, kernel, &options, 0, &plan, LAST_ERROR));
#define EXECUTE() paraconv_mesh_execute(NULL, shared_context(), mesh, plan, &job, NULL, LAST_ERROR)
    CHECK_FAILS(paraconv_execute(shared_context(), plan, &job, NULL, LAST_ERROR), PARACONV_INVALID,
                "paraconv_mesh_execute");
    input.box.end[0] = 2;
    CHECK_FAILS(EXECUTE(), PARACONV_INVALID, "do not cover");
    input.box.end[0] = 3, job.progress = cancel;
    CHECK_FAILS(EXECUTE(), PARACONV_CANCELLED, "cancelled");
    job.progress = NULL;
    CHECK_OK(EXECUTE());
    CHECK(results[0] == (wide ? 25 : 10) && results[1] == 200 && results[2] == (wide ? 25 : 40));
    paraconv_plan_destroy(plan);
    paraconv_kernel_destroy(kernel);
  }
  paraconv_mesh_destroy(mesh);
}
