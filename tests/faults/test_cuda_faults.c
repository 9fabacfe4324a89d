/* CUDA calls that fail, and machines that are not the one at hand. */
#include "device.h"
#include "random_problem.h"
#include "reference.h"
#include "trial.h"

GPU_TEST_CASES(cuda, each_call_may_fail, TRIAL_COUNT) {
  setup how;
  const problem *p = trial_problem(number, &how);
  fail_each_call(p, how, (faults){.kind = RUNTIME_CALL});
}

GPU_TEST_CASES(cuda, each_call_may_fail_between_tiles, 1) {
  problem *p = new_problem(64, 48, 24);
  random_values(p);
  setup how = {.context = new_context(PARACONV_DEVICE_GPU, 0)};
  how.memory_limit = run_problem(p, &how).report.memory_used * 3 / 4;
  fail_each_call(p, how, (faults){.kind = RUNTIME_CALL});
}

GPU_TEST_CASES(cuda, each_call_may_fail_in_iterations, 2) {
  problem *p = new_problem(32, 24, 16);
  use_box(p, 3);
  random_values(p);
  make_restoration(p);
  p->plan.iterations = 1;
  setup how = {.memory_limit = number * 4 * 4 * value_count(p)};
  CHECK(!strstr(run_problem(p, &how).report.notes, "cannot hold") == !number);
  fail_each_call(p, how, (faults){.kind = RUNTIME_CALL});
}

GPU_TEST_CASES(cuda, a_device_lost_at_any_call_is_an_error, 2) {
  setup how;
  const problem *p = trial_problem(number, &how);
  fail_each_call(p, how, (faults){.kind = RUNTIME_CALL, .lasting = true});
}

/* Large enough that Automatic takes the GPU. */
static problem *large_problem(void) {
  problem *p = new_problem(200, 200, 120);
  random_values(p);
  return p;
}

static outcome run_under(const problem *p, const setup *how, faults wanted) {
  seam_set(wanted);
  const outcome got = try_problem(p, how);
  seam_set((faults){0});
  CHECK_OK(got.status);
  return got;
}

GPU_TEST_CASES(cuda, automatic_takes_the_cpu_when_the_device_is_lost, 1) {
  const problem *p = large_problem();
  const outcome on_cpu = run_problem(p, &(setup){.context = new_context(PARACONV_DEVICE_CPU, 0)});
  const setup how = {.context = new_context(PARACONV_DEVICE_AUTOMATIC, 0)};
  CHECK(run_problem(p, &how).report.gpu >= 0);
  seam_set((faults){0});
  run_problem(p, &how);
  const faults lost = {
      .kind = RUNTIME_CALL, .failing_call = seam_calls(RUNTIME_CALL) / 2, .lasting = true};
  const outcome got = run_under(p, &how, lost);
  CHECK(got.report.gpu == -1 && got.report.gpu_failed && got.report.notes[0]);
  check_same_bits(p, &on_cpu, &got);
}

GPU_TEST_CASES(cuda, memory_taken_by_others_means_smaller_tiles, 2) {
  const problem *p = large_problem();
  const outcome whole = run_problem(p, &(setup){.context = new_context(PARACONV_DEVICE_GPU, 0)});
  const faults crowded = {.device_bytes = ledger_bytes(DEVICE_MEMORY) + (4 << 20),
                          .stale_free_size = number};
  const setup how = {.context = new_context(PARACONV_DEVICE_GPU, 0), .keep_input = true};
  const outcome got = run_under(p, &how, crowded);
  CHECK(got.report.gpu >= 0 && got.report.tiles > 1 && got.report.memory_used <= 4 << 20);
  check_same_bits(p, &whole, &got);
}

static outcome check_trial_under(int64_t number, faults wanted) {
  setup how;
  const problem *p = trial_problem(number, &how);
  how.context = new_context(PARACONV_DEVICE_GPU, 0);
  const outcome got = run_under(p, &how, wanted);
  const expectation e = expect(p);
  check_outcome(p, &e, &got);
  return got;
}

GPU_TEST_CASES(cuda, a_device_without_memory_pools_works_and_says_so, 2) {
  CHECK(strstr(check_trial_under(number, (faults){.no_memory_pools = true}).report.notes, "pool"));
}

GPU_TEST_CASES(cuda, without_cufft_the_direct_kernel_runs_and_says_so, 1) {
  const outcome got = check_trial_under(FFT_TRIAL, (faults){.no_cufft = true});
  CHECK(!got.report.used_fft && strstr(got.report.notes, "cuFFT"));
}

GPU_TEST_CASES(cuda, the_cufft_of_the_builds_own_cuda_is_tried_first, 2) {
  seam_first_cufft();
  check_trial_under(FFT_TRIAL,
                    (faults){.no_cufft = true, .runtime_version = number ? 13000 : 12090});
  const char *first = seam_first_cufft();
  CHECK(first && strcmp(first, number ? "libcufft.so.12" : "libcufft.so.11") == 0);
}

GPU_TEST_CASES(cuda, after_an_error_of_cufft_the_gpu_sums_that_job_directly, 2) {
  setup how;
  const problem *p = trial_problem(FFT_TRIAL, &how);
  how.context = new_context(PARACONV_DEVICE_GPU, 0);
  how.keep_input = true;
  const char *call = number ? "cufftXtExec" : "cufftMakePlanMany64";
  outcome got = run_under(p, &how, (faults){.failing_cufft = call});
  const expectation e = expect(p);
  check_outcome(p, &e, &got);
  CHECK(got.report.gpu >= 0 && !got.report.gpu_failed && !got.report.used_fft);
  CHECK_THAT(strstr(got.report.notes, call), "the notes are: %s", got.report.notes);
  got = run_problem(p, &how);
  check_outcome(p, &e, &got);
  CHECK(got.report.used_fft && !strstr(got.report.notes, "cuFFT"));
}

GPU_TEST_CASES(cuda, memory_of_another_gpu_is_refused, 2) {
  const problem *p = small_problem(0);
  setup how = {.context = new_context(PARACONV_DEVICE_GPU, 0)};
  *(number ? &how.output_memory : &how.source_memory) = PARACONV_MEMORY_DEVICE;
  seam_set((faults){.memory_on_next_gpu = true});
  const paraconv_status status = try_problem(p, &how).status;
  seam_set((faults){0});
  CHECK_FAILS(status, PARACONV_INVALID, "on GPU 1, but this context uses GPU 0");
  check_problem(p, &how);
}

GPU_TEST_CASES(cuda, a_view_that_names_the_wrong_memory_is_refused, 2) {
  problem *p = new_problem(8, 7, 6);
  random_values(p);
  paraconv_plan *plan = NULL;
  CHECK_OK(make_plan(p, &plan));
  const paraconv_box box = p->plan.domain;
  void *data = number ? device_allocate(4 * volume_of(box)) : SCRATCH(float, volume_of(box));
  paraconv_view source = paraconv_dense_view(data, PARACONV_FLOAT32, box, 1);
  source.memory = number ? PARACONV_MEMORY_HOST : PARACONV_MEMORY_DEVICE;
  const paraconv_job job = {
      sizeof job, box, .input = {&source, 1},
      .result = paraconv_dense_view(SCRATCH(float, volume_of(box)), PARACONV_FLOAT32, box, 1)};
  const setup how = {.context = new_context(PARACONV_DEVICE_GPU, 0)};
  seam_set((faults){.no_pageable_access = true});
  const paraconv_status status = paraconv_execute(how.context, plan, &job, NULL, LAST_ERROR);
  seam_set((faults){0});
  CHECK_FAILS(status, PARACONV_INVALID, number ? "MEMORY_DEVICE" : "MEMORY_HOST");
  check_problem(p, &how);
}
