/* Cancelling, long use, several threads, forks, and a field past 2^31 samples. */
#include "device.h"
#include "random_problem.h"
#include "reference.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct progress_log {
  pthread_t thread;
  double cancel_from;
  double last;
  int calls;
  int calls_after_cancelling;
  bool cancelled;
  bool orderly;
} progress_log;

static int log_progress(void *user, double fraction) {
  progress_log *log = user;
  log->orderly &=
      fraction >= log->last && fraction <= 1 && pthread_equal(log->thread, pthread_self());
  log->last = fraction;
  log->calls++;
  log->calls_after_cancelling += log->cancelled;
  log->cancelled |= fraction >= log->cancel_from;
  return log->cancelled;
}

TEST(load, progress_rises_and_cancelling_stops_between_tiles) {
  problem *p = new_problem(128, 128, 128);
  random_values(p);
  progress_log log = {.thread = pthread_self(), .cancel_from = 2, .orderly = true};
  const setup how = {
      .threads = 1, .memory_limit = 1 << 20, .progress = log_progress, .progress_user = &log};
  const outcome whole = run_problem(p, &how);
  CHECK(log.orderly && log.calls > 2 && log.last > 0.5);

  log = (progress_log){.thread = pthread_self(), .cancel_from = 0.01, .orderly = true};
  const outcome stopped = try_problem(p, &how);
  CHECK_FAILS(stopped.status, PARACONV_CANCELLED, "cancel");
  CHECK(log.orderly && log.calls_after_cancelling == 0);
  const int64_t last = value_count(p) - 1;
  CHECK(stopped.values[RESULT][last] != whole.values[RESULT][last]);

  const outcome again = run_problem(p, &(setup){.memory_limit = 1 << 20});
  check_same_bits(p, &whole, &again);
}

static int64_t host_bytes_in_use(void) {
  const struct mallinfo2 heap = mallinfo2();
  return (int64_t)(heap.uordblks + heap.hblkhd);
}

static void update_with_settings(int64_t setting) {
  const void *mark = scratch_mark();
  const problem *p = small_problem(setting);
  run_problem(p, &(setup){.memory_limit = one_in(2) ? 0 : 64 << 20});
  scratch_release(mark);
}

/* Buffers may grow to the largest of the settings, so memory is read after a full round of them.
 * The slack is for the freed blocks that malloc caches. This sees what other libraries allocate
 * for us; the test of faults counts our own blocks, on the host and the device, exactly. */
TEST(load, a_thousand_updates_leave_the_heap_flat) {
  enum { SETTINGS = 50, UPDATES = 1000, SLACK = 64 << 10 };
  for (int64_t i = 0; i < 2 * SETTINGS; i++)
    update_with_settings(i % SETTINGS);
  const int64_t before = host_bytes_in_use();
  for (int64_t i = 0; i < UPDATES; i++)
    update_with_settings(i % SETTINGS);
  const int64_t growth = host_bytes_in_use() - before;
  CHECK_THAT(growth <= SLACK, "the heap grew by %" PRId64 " bytes", growth);
}

static void check_in_own_context(int64_t number) {
  const setup how = {.context = new_context(back_end(), 0)};
  for (int64_t i = 0; i < 3 * FAMILY_COUNT; i++) {
    const void *mark = scratch_mark();
    check_problem(random_problem((family)(i % FAMILY_COUNT), 16 + i + number), &how);
    scratch_release(mark);
  }
}

/* Runs back to back, so that the threads meet in the library. Kernels of one size with other
 * weights would show a table that contexts share. */
static void repeat_in_own_context(int64_t number) {
  const setup how = {.context = new_context(back_end(), 0)};
  problem *p = random_kernel(DENSE_CUBE, 7, 2);
  p->plan.weights_storage = number ? PARACONV_STORAGE_CONSTANT : PARACONV_STORAGE_AUTOMATIC;
  p->plan.domain = box_of(20, 16, 8);
  random_values(p);
  const outcome first = check_problem(p, &how);
  for (int i = 0; i < 200; i++) {
    const outcome again = run_problem(p, &how);
    check_same_bits(p, &first, &again);
  }
}

typedef struct worker {
  void (*body)(int64_t number);
  int64_t number;
  uint64_t seed;
  pthread_t thread;
  bool passed;
} worker;

static void *work(void *argument) {
  worker *w = argument;
  w->passed = run_case(w->body, w->number, w->seed);
  return NULL;
}

static void run_in_threads(void (*body)(int64_t number), int64_t number, int count) {
  worker *workers = SCRATCH(worker, count);
  for (int i = 0; i < count; i++) {
    workers[i] = (worker){.body = body, .number = number, .seed = random_bits()};
    CHECK(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
  }
  for (int i = 0; i < count; i++)
    pthread_join(workers[i].thread, NULL);
  for (int i = 0; i < count; i++)
    CHECK(workers[i].passed);
}

TEST_CASES(load, two_contexts_work_from_two_threads, 3) {
  run_in_threads(number < 2 ? repeat_in_own_context : check_in_own_context, number, 2);
}

/* With one GPU, a thread that has no device yet is the only caller that could see a change. */
static void check_device_stays(int64_t has_device) {
  if (has_device)
    device_stream();
  const void *before = device_context();
  CHECK(!before == !has_device);
  const void *mark = scratch_mark();
  run_problem(small_problem(0), &(setup){.context = new_context(PARACONV_DEVICE_GPU, 0)});
  CHECK(device_context() == before);
  scratch_release(mark);
  CHECK(device_context() == before);
}

GPU_TEST_CASES(load, the_callers_current_device_stays, 2) {
  run_in_threads(check_device_stays, number, 1);
}

static paraconv_context *context_with(paraconv_context_options options) {
  paraconv_context *context = new_context(back_end(), 0);
  options.struct_size = sizeof options;
  CHECK_OK(paraconv_context_configure(context, &options, LAST_ERROR));
  return context;
}

TEST(load, a_memory_limit_may_pass_the_fair_share) {
  problem *p = new_problem(128, 128, 128);
  use_boundary(p, PARACONV_EXTRAPOLATE); /* which copies each tile */
  random_values(p);
  paraconv_context_options crowded = {
      .device = back_end(), .threads = 2, .host_memory = 2 << 20, .gpu_sharers = 100000};
  const outcome fair = run_problem(p, &(setup){.context = context_with(crowded)});
  crowded.memory_limit = 64 << 20;
  const outcome more = run_problem(p, &(setup){.context = context_with(crowded)});
  CHECK(fair.report.memory_used <= 2 << 20 && more.report.memory_used > 2 << 20);
  check_same_bits(p, &fair, &more);
}

static struct {
  problem *p;
  setup how;
  outcome got;
} parent;

/* Case 0 only destroys the context. The others first use it, each through another call. */
static void use_in_child(int64_t number) {
  const paraconv_context_options other = {sizeof other, PARACONV_DEVICE_CPU, .threads = 3};
  if (number == 2)
    CHECK_OK(paraconv_context_keep_only(parent.how.context, NULL, 0, LAST_ERROR));
  if (number == 3)
    CHECK_OK(paraconv_context_configure(parent.how.context, &other, LAST_ERROR));
  if (number > 0) {
    const outcome got = run_problem(parent.p, &parent.how);
    CHECK(got.report.gpu == -1 && (number == 3 || !on_gpu() || strstr(got.report.notes, "fork")));
    for (int64_t i = 0; i < value_count(parent.p); i++)
      CHECK(fabs(got.values[RESULT][i] - 3) < 1e-4);
  }
  paraconv_context_destroy(parent.how.context);
}

static void *work_and_exit(void *argument) {
  work(argument);
  _exit(!((worker *)argument)->passed);
}

TEST_CASES(load, a_forked_child_may_use_and_destroy_a_context, 4) {
  enum { HUNG_SECONDS = 120 };
  parent.p = new_problem(160, 160, 100); /* enough for Automatic to take the GPU */
  parent.p->input = SCRATCH(double, value_count(parent.p));
  for (int64_t i = 0; i < value_count(parent.p); i++)
    parent.p->input[i] = 3;
  const paraconv_context_options options = {
      .device = on_gpu() ? PARACONV_DEVICE_AUTOMATIC : PARACONV_DEVICE_CPU, .threads = 4};
  parent.how = (setup){.context = context_with(options), .keep_input = true};
  parent.got = run_problem(parent.p, &parent.how);
  CHECK((parent.got.report.gpu >= 0) == on_gpu());
  const pid_t child = fork();
  if (child == 0) { /* on a new thread, whose case holds nothing of the parent's */
    worker w = {.body = use_in_child, .number = number};
    alarm(HUNG_SECONDS);
    if (pthread_create(&w.thread, NULL, work_and_exit, &w) == 0)
      pthread_join(w.thread, NULL);
    _exit(1);
  }
  int status = -1;
  CHECK(child > 0 && waitpid(child, &status, 0) == child);
  CHECK_THAT(status == 0, "the child ended with status %d", status);
  const outcome again = run_problem(parent.p, &parent.how);
  check_same_bits(parent.p, &parent.got, &again);
}

/* Takes 4.4 GB. The kernel shifts the field by one sample on every axis, and the values have a
 * prime period, so an index that wraps at a power of two finds another value. */
TEST(huge, a_field_past_2_to_the_31_samples_is_right_to_its_last_slice) {
  enum { N = 1300, MODULUS = 199 };
  problem *p = new_problem(N, N, N);
  p->plan.input_type = PARACONV_UINT8;
  p->plan.output_type = PARACONV_OUTPUT_SAME_AS_INPUT;
  use_weights(p, "[[[1 0 0] [0 0 0] [0 0 0]] [[0 0 0] [0 0 0] [0 0 0]] [[0 0 0] [0 0 0] [0 0 0]]]");
  use_boundary(p, PARACONV_PERIODIC);
  paraconv_plan *plan = NULL;
  CHECK_OK(make_plan(p, &plan));
  const paraconv_box box = p->plan.domain;
  uint8_t *input = SCRATCH(uint8_t, volume_of(box));
  uint8_t *result = SCRATCH(uint8_t, volume_of(box));
  for (int64_t i = 0; i < volume_of(box); i++)
    input[i] = (uint8_t)(1 + i % MODULUS);
  const paraconv_view source = paraconv_dense_view(input, PARACONV_UINT8, box, 1);
  const paraconv_job job = {.struct_size = sizeof job,
                            .box = box,
                            .input = {&source, 1},
                            .result = paraconv_dense_view(result, PARACONV_UINT8, box, 1)};
  CHECK_OK(paraconv_execute(new_context(back_end(), 0), plan, &job, NULL, LAST_ERROR));
  for (int64_t row = 0; row < (int64_t)N * N; row++) {
    const uint8_t *from = input + ((row / N + 1) % N * N + (row + 1) % N) * N;
    CHECK_THAT(memcmp(result + row * N, from + 1, N - 1) == 0 && result[row * N + N - 1] == from[0],
               "row %" PRId64 " of slice %" PRId64 " is wrong", row % N, row / N);
  }
}
