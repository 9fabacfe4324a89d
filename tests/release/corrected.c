/* Linked round the release's suite, this ends a case whose problem pins a result that has been
 * corrected since, and names it with the reason. The other cases of its test still run. */
#include "reference.h"

#include <setjmp.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names.
__typeof__(register_test) __real_register_test;
__typeof__(run_case) __real_run_case;
__typeof__(try_problem) __real_try_problem;
__typeof__(run_problem) __real_run_problem;
__typeof__(least_memory_limit) __real_least_memory_limit;

static _Thread_local struct {
  void (*body)(int64_t number);
  int64_t number;
  jmp_buf end;
} current;

static void (*forbids_masked_fft)(int64_t number);

void __wrap_register_test(test *added) {
  if (strcmp(added->name, "missing.renormalised_kernels_never_use_fft") == 0)
    forbids_masked_fft = added->body;
  __real_register_test(added);
}

static bool is_below_two_samples(const problem *p, int axis) {
  const double width = p->kernel.width[axis];
  bool below = false;
  for (int64_t i = 0; i < size_of(p->plan.domain, axis) && (i == 0 || p->plan.coordinates[axis]);
       i++)
    below |= width < 2 * (p->kernel.units == PARACONV_WORLD ? sample_width(p, axis, i) : 1);
  return below && width > 0;
}

static const char *correction_of(const problem *p) {
  if (current.body == forbids_masked_fft)
    return "masks now go through an FFT, and outputs of little weight are summed again directly";
  for (int axis = 0; axis < 3; axis++) {
    const int order = p->kernel.derivative_order[axis];
    if (p->kernel.shape == PARACONV_GAUSSIAN && is_flat(p, axis) && (order == 1 || order == 2))
      return "a derivative along a flat axis is 0, and no longer the field";
    if (p->kernel.shape == PARACONV_LOW_PASS && !is_flat(p, axis) && is_below_two_samples(p, axis))
      return "a Low Pass below two samples leaves the axis alone, and no longer amplifies";
  }
  return NULL;
}

_Thread_local bool is_low_pass_ratio, is_cpu_fft; /* for hashes.c */

static void exempt(const problem *p) {
  /* By the problem, since the release summed some of these directly. One line is never dense. */
  const int64_t *size = p->kernel.weights.size, weights = size[0] * size[1] * size[2];
  is_cpu_fft = !on_gpu() && p->kernel.shape == PARACONV_CUSTOM && !p->plan.direct_only &&
               weights >= 1000 && weights > max_of(size[0], max_of(size[1], size[2]));
  is_low_pass_ratio = p->kernel.shape == PARACONV_LOW_PASS &&
                      (p->plan.missing != PARACONV_PROPAGATE || p->weight || p->blank);
  const char *reason = correction_of(p);
  if (!reason)
    return;
  printf("exempt case %" PRId64 ": %s\n", current.number, reason);
  longjmp(current.end, 1);
}

static void run_body(int64_t number) {
  current.number = number;
  if (!setjmp(current.end))
    current.body(number);
}

bool __wrap_run_case(void (*body)(int64_t number), int64_t number, uint64_t seed) {
  current.body = body;
  return __real_run_case(run_body, number, seed);
}

outcome __wrap_try_problem(const problem *p, const setup *how) {
  exempt(p);
  return __real_try_problem(p, how);
}

outcome __wrap_run_problem(const problem *p, const setup *how) {
  exempt(p);
  return __real_run_problem(p, how);
}

int64_t __wrap_least_memory_limit(const problem *p, const setup *how) {
  exempt(p);
  return __real_least_memory_limit(p, how);
}
// NOLINTEND(bugprone-reserved-identifier)
