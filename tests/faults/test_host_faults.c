/* Host allocations that fail, and what the library holds over time. */
#include "random_problem.h"
#include "trial.h"

TEST_CASES(host, each_allocation_may_fail, 2 * TRIAL_COUNT) {
  setup how;
  const problem *p = trial_problem(number % TRIAL_COUNT, &how);
  fail_each_call(p, how, (faults){.kind = ALLOCATION, .lasting = number >= TRIAL_COUNT});
}

TEST(host, each_allocation_of_the_parser_may_fail) {
  char text[2000];
  for (int64_t i = 0; i < LENGTH(text); i++)
    text[i] = i % 2 ? ' ' : '1';
  const int64_t held = ledger_count();
  for (int64_t call = 1;; call++) {
    seam_set((faults){.failing_call = call});
    paraconv_weights weights;
    const paraconv_status status = paraconv_weights_parse(text, LENGTH(text), &weights, LAST_ERROR);
    paraconv_weights_free(&weights);
    const bool reached = seam_failed_call();
    seam_set((faults){0});
    CHECK(ledger_count() == held);
    if (!reached && call > 2)
      break;
    CHECK_FAILS(status, PARACONV_OUT_OF_MEMORY, "memory");
  }
}

TEST_CASES(host, sizes_past_the_limits_are_refused_before_allocating_for_them, 3) {
  problem *p = new_problem(8, 8, 8);
  use_box(p, number == 0 ? 1e7 : 400);
  p->kernel.shape = number == 0 ? PARACONV_BOX : PARACONV_SPHERE;
  if (number == 2) { /* the general dense kernel has to write a separable one out */
    p->kernel.shape = PARACONV_BOX;
    p->plan.warps_per_block = 4;
  }
  seam_set((faults){.largest_block = 1 << 20});
  paraconv_plan *plan = NULL;
  const paraconv_status status = make_plan(p, &plan);
  seam_set((faults){0});
  CHECK_FAILS(status, PARACONV_LIMIT, "limit");
}

/* Buffers may grow to the largest of the settings, so the ledger is read after two rounds. */
TEST(host, a_thousand_updates_leave_host_and_device_memory_flat) {
  enum { SETTINGS = 50, UPDATES = 1000 };
  paraconv_context *context = new_context(back_end(), 0);
  /* Each further thread would take its staging buffers whenever it first got work. */
  const paraconv_context_options one_thread = {
      .struct_size = sizeof one_thread, .device = back_end(), .threads = 1};
  CHECK_OK(paraconv_context_configure(context, &one_thread, LAST_ERROR));
  int64_t most[RESOURCE_KINDS] = {0};
  int64_t most_entries = 0;
  for (int64_t i = -2 * SETTINGS; i < UPDATES; i++) {
    const void *mark = scratch_mark();
    run_problem(small_problem((i + 2 * SETTINGS) % SETTINGS),
                &(setup){.context = context, .keep_input = i % 2 != 0});
    scratch_release(mark);
    CHECK_OK(paraconv_context_keep_only(context, NULL, 0, LAST_ERROR));
    for (resource kind = 0; kind < RESOURCE_KINDS; kind++) {
      most[kind] = i < 0 ? max_of(most[kind], ledger_bytes(kind)) : most[kind];
      CHECK(ledger_bytes(kind) <= most[kind]);
    }
    most_entries = i < 0 ? max_of(most_entries, ledger_count()) : most_entries;
    CHECK(ledger_count() <= most_entries);
  }
}
