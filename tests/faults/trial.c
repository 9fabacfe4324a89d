/* The problems that faults are tried on, and the loop that fails each call in turn. */
#include "trial.h"

#include "random_problem.h"
#include "reference.h"

problem *trial_problem(int64_t number, setup *how) {
  static const family KINDS[TRIAL_COUNT] = {SMALL_RADIUS,     DENSE_CUBE, LAPLACIAN,    FFT_SIZED,
                                            SEPARABLE_CUSTOM, SPHERE,     SMALL_RADIUS, DENSE_CUBE,
                                            SMALL_RADIUS,     DENSE_CUBE};
  problem *p = random_kernel(KINDS[number], 7, 2);
  make_weights_positive(p);
  p->plan.domain = box_of(24, 10, 8);
  p->plan.components = 1 + 2 * (number >= 4);
  random_values(p);
  *how = (setup){.cover = number == 4 ? PIECES : WHOLE_DOMAIN, .keep_input = number == 1};
  if (number == 2)
    use_world_units(p, true);
  if (number == 5) {
    p->residual = true;
    add_blanks(p);
    add_weight(p);
  }
  if (number == 6)
    p->plan.operation = PARACONV_SUBFILTER_STRESS;
  if (number == 7)
    p->plan.weights_storage = p->plan.input_storage = PARACONV_STORAGE_TEXTURE;
  if (number == 8 && on_gpu())
    how->source_memory = how->output_memory = PARACONV_MEMORY_DEVICE;
  if (number == 9)
    make_restoration(p);
  return p;
}

/* Returns whether the call that was to fail was reached. */
static bool run_trial(const problem *p, const expectation *e, setup how, faults wanted) {
  const paraconv_context_options options = {.struct_size = sizeof options,
                                            .device = back_end(),
                                            .threads = 2,
                                            .memory_limit = how.memory_limit};
  seam_set(wanted);
  outcome got = {.status = paraconv_context_create(&options, &how.context, LAST_ERROR)};
  if (how.context) {
    at_end_of_case(destroy_context, how.context);
    got = try_problem(p, &how);
  }
  const char *failed = seam_failed_call();
  seam_set((faults){0});
  snprintf(case_note(), CASE_NOTE_SIZE, "call %" PRId64 ", %s, failed%s", wanted.failing_call,
           failed ? failed : "never reached", wanted.lasting ? ", and all after it" : "");
  if (got.status == PARACONV_OK)
    check_outcome(p, e, &got);
  else if (wanted.kind == ALLOCATION)
    CHECK_FAILS(got.status, PARACONV_OUT_OF_MEMORY, "memory");
  else
    CHECK_THAT(got.status >= PARACONV_OUT_OF_MEMORY && got.status <= PARACONV_DEVICE_ERROR &&
                   LAST_ERROR->message[0],
               "status %d: %s", got.status, LAST_ERROR->message);
  CHECK(failed || got.status == PARACONV_OK);
  if (how.context) {
    got = run_problem(p, &how);
    check_outcome(p, e, &got);
  }
  return failed != NULL;
}

void fail_each_call(const problem *p, setup how, faults wanted) {
  const expectation e = expect(p);
  const int64_t held = ledger_count();
  bool reached = true;
  for (wanted.failing_call = 1; reached; wanted.failing_call++) {
    const void *mark = scratch_mark();
    reached = run_trial(p, &e, how, wanted);
    scratch_release(mark);
    CHECK_THAT(ledger_count() == held, "%" PRId64 " blocks or objects leaked",
               ledger_count() - held);
  }
  CHECK_THAT(wanted.failing_call > 4, "the library does not call through the seam");
}
