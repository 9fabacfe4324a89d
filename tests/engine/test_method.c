/* The GPU's method follows from the kernel and the domain, as docs/architecture.md lists it. */
#include "engine/context.h"
#include "lower.h"
#include "plans.h"

TEST_CASES(method, separable_kernels_take_as_few_passes_as_fit, 11) {
  static const struct {
    double taps[3];
    int64_t size[3];
    paraconv_type type;
    const char *passes; /* Fused, Passes, General or Wide, each with its axes as bits */
  } ALL[] = {
      {{17, 17, 17}, {99, 99, 99}, PARACONV_FLOAT32, "F7"},
      {{19, 3, 3}, {99, 99, 99}, PARACONV_FLOAT32, "P3P4"},
      {{49, 49, 49}, {99, 99, 99}, PARACONV_FLOAT32, "P3P4"},
      {{49, 49, 49}, {99, 99, 99}, PARACONV_FLOAT64, "P3P4"},
      {{129, 131, 3}, {99, 99, 99}, PARACONV_FLOAT32, "W1W2P4"},
      {{19, 1, 21}, {99, 99, 99}, PARACONV_FLOAT32, "P5"},
      {{9, 9, 1}, {99, 99, 99}, PARACONV_FLOAT32, "P3"},
      {{9, 9, 9}, {99, 1, 99}, PARACONV_FLOAT32, "P3"},
      {{9, 9, 9}, {1, 99, 99}, PARACONV_UINT8, "P3"},
      {{9, 9, 9}, {1, 1, 99}, PARACONV_FLOAT32, "G1"},
      {{1, 1, 1}, {99, 99, 99}, PARACONV_FLOAT32, "P1"},
  };
  paraconv_kernel_options kernel = {.shape = PARACONV_BOX};
  paraconv_plan_options options = {.input_type = ALL[number].type};
  memcpy(kernel.width, ALL[number].taps, sizeof kernel.width);
  memcpy(options.domain.end, ALL[number].size, sizeof options.domain.end);
  const paraconv_plan *plan = plan_of(kernel, options);
  pc_program program = plan->program;
  pc_gpu_lower(plan, &program, false);
  const pc_method method = program.steps[0].method;
  char found[8] = "", *next = found;
  for (int pass = 0; pass < method.passes; pass++) {
    *next++ = "FPDG-W"[method.pass[pass].algorithm];
    *next++ = (char)('0' + method.pass[pass].axes);
  }
  CHECK_THAT(strcmp(found, ALL[number].passes) == 0, "passes %s", found);
}

static bool wants_fft(const paraconv_plan *plan) {
  bool any = false;
  PC_EACH_STEP(&plan->program) { any |= pc_wants_fft(plan, &plan->program, step); }
  return any;
}

/* The kinds of the steps that the GPU runs for one output: Map, Filter or Centred moments. */
static void check_steps(paraconv_plan_options options, const char *output, const char *expected) {
  options.domain = (paraconv_box){{0}, {99, 99, 99}};
  const paraconv_plan *plan = plan_of((paraconv_kernel_options){.sigma = {1, 1, 1}}, options);
  pc_backend backend = {.table = &(const pc_backend_table){.lower = pc_gpu_lower}};
  pc_program program;
  pc_lower(&backend, plan, 1u << pc_find_field(&plan->program, PC_OUTPUT, output), &program);
  char found[PC_MOST_STEPS + 1] = "";
  for (int i = 0; i < program.step_count; i++)
    found[i] = "MFC"[program.steps[i].kind];
  CHECK_THAT(strcmp(found, expected) == 0, "steps %s, not %s", found, expected);
}

TEST(method, maps_fuse_into_the_filter_where_its_kernel_does_their_work) {
  check_steps((paraconv_plan_options){0}, "result", "F");
  check_steps((paraconv_plan_options){0}, "residual", "FM");
  check_steps((paraconv_plan_options){.missing = PARACONV_IGNORE}, "result", "F");
  check_steps((paraconv_plan_options){.missing = PARACONV_IGNORE}, "residual", "FM");
  check_steps((paraconv_plan_options){.weighted = 1}, "result", "F");
  check_steps((paraconv_plan_options){.weighted = 1, .blank_bits = 1}, "result", "MFFM");
  check_steps((paraconv_plan_options){.input_type = PARACONV_UINT8,
                                      .output_type = PARACONV_OUTPUT_SAME_AS_INPUT},
              "result", "F");
  check_steps((paraconv_plan_options){.operation_name = "variance"}, "variance", "CM");
}

TEST_CASES(method, passes_mask_and_store_unless_a_wall_meets_the_outside, 2) {
  paraconv_plan_options options = {.domain.end = {99, 99, 99}, .missing = PARACONV_IGNORE};
  options.boundary[0] = number ? PARACONV_RENORMALIZE : PARACONV_REFLECT;
  options.boundary[2] = PARACONV_CONSTANT;
  const paraconv_plan *plan = plan_of((paraconv_kernel_options){.sigma = {4, 4, 4}}, options);
  pc_program program = plan->program;
  pc_gpu_lower(plan, &program, false);
  CHECK(program.step_count == (number ? 4 : 1));
}

TEST(method, only_large_dense_filters_want_the_fft) {
  const paraconv_kernel_options small = {.shape = PARACONV_SPHERE, .width = {7, 7, 7}};
  const paraconv_kernel_options large = {.shape = PARACONV_SPHERE, .width = {31, 31, 31}};
  const paraconv_box domain = {{0}, {99, 99, 99}};
  CHECK(wants_fft(plan_of(large, (paraconv_plan_options){.domain = domain})));
  CHECK(!wants_fft(plan_of(small, (paraconv_plan_options){.domain = domain})));
  CHECK(wants_fft(plan_of(large, (paraconv_plan_options){.domain = domain, .weighted = 1})));
  CHECK(!wants_fft(
      plan_of(large, (paraconv_plan_options){.domain = domain, .operation_name = "variance"})));
  CHECK(!wants_fft(plan_of(large, (paraconv_plan_options){.domain = domain, .direct_only = 1})));
}

TEST(method, automatic_leaves_64_cubed_to_the_cpu_and_takes_256_cubed) {
  const paraconv_kernel_options kernel = {.sigma = {1, 1, 1}};
  CHECK(!pc_gains_from_gpu(plan_of(kernel, (paraconv_plan_options){.domain.end = {64, 64, 64}})));
  CHECK(pc_gains_from_gpu(plan_of(kernel, (paraconv_plan_options){.domain.end = {256, 256, 256}})));
}

TEST(method, fft_lengths_have_only_small_factors) {
  CHECK(pc_fft_length(542, 7, false) == 560 && pc_fft_length(542, 5, false) == 576);
  CHECK(pc_fft_length(25, 7, false) == 25 && pc_fft_length(25, 7, true) == 28);
  CHECK(pc_fft_length(1, 7, false) == 1);
}
