/* Which inputs a context keeps for several clients, and its second try without an FFT. Where there
 * is no GPU, the CPU back end is made to act as one does. */
#include "engine/context.h"
#include "random_problem.h"
#include "reference.h"

enum { SIDE = 64, VALUES = SIDE * SIDE * SIDE, MIB = 1 << 20 }; /* an input takes 1 MiB */

static paraconv_context *context;
static pc_backend_table table;
static float *inputs;

static pc_workspace *workspace(void) { return on_gpu() ? &context->gpu : &context->cpu; }

static void configure(paraconv_context_options options) {
  options.struct_size = sizeof options;
  options.device = back_end();
  CHECK_OK(paraconv_context_configure(context, &options, LAST_ERROR));
  if (on_gpu())
    return;
  CHECK_OK(pc_context_start_cpu(context, LAST_ERROR));
  table = *context->cpu.backend->table;
  table.keeps_inputs = true;
  table.most_plane_values = 0; /* no view is read in place */
  context->cpu.backend->table = &table;
}

static void start(paraconv_context_options options) {
  context = new_context(back_end(), 0);
  inputs = SCRATCH(float, 5 * VALUES);
  for (int64_t i = 0; i < 5 * VALUES; i++)
    inputs[i] = 1;
  configure(options);
}

/* Whether the job read a kept copy. The input changes behind the context's back to show that. */
static bool finds(int input, uint64_t version) {
  const problem *p = new_problem(SIDE, SIDE, SIDE);
  paraconv_plan *plan = NULL;
  CHECK_OK(make_plan(p, &plan));
  float *values = inputs + input * VALUES, *result = SCRATCH(float, VALUES);
  for (int64_t i = 0; i < VALUES; i++)
    values[i]++;
  paraconv_view view = paraconv_dense_view(values, PARACONV_FLOAT32, p->plan.domain, 1);
  view.version = version;
  const paraconv_job job = {sizeof job, view.box, .input = {&view, 1},
                            .result = paraconv_dense_view(result, view.type, view.box, 1)};
  CHECK_OK(paraconv_execute(context, plan, &job, NULL, LAST_ERROR));
  CHECK(result[0] > 1.5 && fabsf(result[0] - result[VALUES - 1]) < 0.01);
  return result[0] < values[0] - 0.5;
}

/* As a filter does before its jobs. */
static void new_round(void) {
  const uint64_t all[] = {1, 2};
  CHECK_OK(on_gpu() ? paraconv_context_keep_only(context, all, 2, LAST_ERROR)
                    : pc_kept_only(workspace(), all, 2, LAST_ERROR));
}

static bool update_finds(int input) {
  new_round();
  return finds(input, 1);
}

/* Three quarters of it hold three inputs. */
static const paraconv_context_options FOR_THREE = {.memory_limit = 5 * MIB};

TEST(workspace, the_input_that_has_lain_longest_goes_first) {
  start(FOR_THREE);
  CHECK(!update_finds(0) && !update_finds(1) && !update_finds(2) && update_finds(0));
  CHECK(!update_finds(3));
  CHECK(update_finds(0) && update_finds(2) && update_finds(3) && !update_finds(1));
  CHECK(pc_held_bytes(workspace()) <= FOR_THREE.memory_limit);
}

TEST(workspace, a_round_that_does_not_fit_still_finds_some_inputs) {
  start(FOR_THREE);
  for (int round = 0; round < 3; round++) {
    new_round();
    int found = 0;
    for (int input = 0; input < 4; input++)
      found += finds(input, 1);
    CHECK(found == (round ? 2 : 0));
  }
}

TEST_CASES(workspace, versions_of_one_array_stay_side_by_side_if_asked, 2) {
  start((paraconv_context_options){.keep_old_versions = (int32_t)number});
  CHECK(!finds(0, 1) && !finds(0, 2) && finds(0, 2));
  CHECK(finds(0, 1) == number);
}

/* The options are set directly where configuring would free the whole workspace. */
TEST_CASES(workspace, a_small_limit_spares_other_inputs_up_to_the_idle_limit, 3) {
  start((paraconv_context_options){0});
  CHECK(!update_finds(0) && !update_finds(1));
  const paraconv_context_options small = {.memory_limit = MIB / 2,
                                          .idle_limit = number < 2 ? number * MIB : INT64_MAX};
  if (on_gpu() && number == 2)
    configure(small);
  context->options.memory_limit = small.memory_limit;
  context->options.idle_limit = small.idle_limit;
  CHECK(!update_finds(2) && !update_finds(2));
  CHECK(workspace()->bytes <= MIB / 2 && pc_kept_bytes(workspace()) == number * MIB);
  configure((paraconv_context_options){0});
  CHECK(update_finds(1) == (number > 0) && update_finds(0) == (number > 1));
}

static const pc_backend_table *real;

static const char *why_no_fft(pc_backend *backend, paraconv_type type) {
  (void)type;
  return backend->fft_failure[0] ? backend->fft_failure : NULL;
}

static paraconv_status prepare_fft(pc_lane *lane, const pc_convolution *convolution,
                                   paraconv_error *error) {
  (void)lane, (void)convolution, (void)error;
  return PARACONV_OK;
}

static paraconv_status fail_in_fft(pc_lane *lane, const pc_convolution *convolution,
                                   paraconv_error *error) {
  if (convolution->algorithm != PC_FFT)
    return real->convolve(lane, convolution, error);
  strcpy(lane->backend->fft_failure, "The FFT broke.");
  strcpy(error->message, "Broken.");
  return PARACONV_DEVICE_ERROR;
}

TEST(workspace, a_job_whose_fft_fails_is_summed_directly) {
  problem *p = random_kernel(FFT_SIZED, 7, 2);
  p->plan.domain = box_of(24, 10, 8);
  random_values(p);
  start((paraconv_context_options){.threads = 1});
  const setup how = {.context = context, .keep_input = true};
  run_problem(small_problem(0), &how);
  static pc_backend_table broken;
  real = workspace()->backend->table;
  broken = *real;
  broken.why_no_fft = why_no_fft, broken.prepare_fft = prepare_fft, broken.convolve = fail_in_fft;
  workspace()->backend->table = &broken;
  const paraconv_report report = check_problem(p, &how).report;
  CHECK(!report.used_fft && !report.gpu_failed && strstr(report.notes, "The FFT broke."));
  CHECK(!workspace()->backend->fft_failure[0]);
}
