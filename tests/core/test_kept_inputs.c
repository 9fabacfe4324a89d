/* Inputs that a context keeps on the device save the upload and are never stale. */
#include "random_problem.h"
#include "reference.h"

/* A float field in memory that stays where it is from job to job. */
typedef struct session {
  problem *p;
  float *input;
  paraconv_view view;
  paraconv_context *context;
} session;

static void refill(session *s) {
  random_values(s->p);
  for (int64_t i = 0; i < value_count(s->p); i++)
    s->input[i] = (float)s->p->input[i];
}

static session new_session(int64_t components) {
  session s = {.p = new_problem(48, 30, 20)};
  s.p->plan.components = components;
  s.input = SCRATCH(float, value_count(s.p));
  refill(&s);
  s.view = paraconv_dense_view(s.input, PARACONV_FLOAT32, s.p->plan.domain, components);
  s.view.version = 1;
  s.context = new_context(back_end(), 0);
  return s;
}

/* Checks the result over `box`, and returns the bytes that were uploaded for it. */
static int64_t update_box(const session *s, paraconv_box box) {
  outcome got = {.box = box, .report.struct_size = sizeof got.report};
  paraconv_plan *plan = NULL;
  CHECK_OK(make_plan(s->p, &plan));
  const int64_t count = volume_of(box) * s->p->plan.components;
  float *result = SCRATCH(float, count);
  const paraconv_job job = {
      .struct_size = sizeof job,
      .box = box,
      .input = {&s->view, 1},
      .result = paraconv_dense_view(result, PARACONV_FLOAT32, box, s->p->plan.components)};
  CHECK_OK(paraconv_execute(s->context, plan, &job, &got.report, LAST_ERROR));
  got.info.output_domain = s->p->plan.domain;
  got.values[RESULT] = SCRATCH(double, count);
  for (int64_t i = 0; i < count; i++)
    got.values[RESULT][i] = result[i];
  const expectation e = expect(s->p);
  check_outcome(s->p, &e, &got);
  return got.report.bytes_uploaded;
}

static int64_t update(const session *s) { return update_box(s, s->p->plan.domain); }

GPU_TEST_CASES(kept, a_new_kernel_on_the_same_version_uploads_nothing, 2) {
  const session s = new_session(1 + 2 * number);
  CHECK(update(&s) > 0);
  s.p->kernel.sigma[0] = 2.5;
  use_boundary(s.p, PARACONV_PERIODIC);
  CHECK(update(&s) == 0);
}

GPU_TEST_CASES(kept, keep_only_drops_what_it_does_not_list, 1) {
  const session s = new_session(1);
  update(&s);
  CHECK_OK(paraconv_context_keep_only(s.context, (const uint64_t[]){7, 1}, 2, LAST_ERROR));
  CHECK(update(&s) == 0);
  CHECK_OK(paraconv_context_keep_only(s.context, NULL, 0, LAST_ERROR));
  CHECK(update(&s) > 0);
}

TEST_CASES(kept, a_new_version_or_none_is_read_afresh, 2) {
  session s = new_session(1);
  s.view.version = (uint64_t)number;
  update(&s);
  refill(&s);
  s.view.version *= 2;
  update(&s);
}

TEST(kept, other_memory_with_the_same_version_is_read_afresh) {
  session s = new_session(1);
  update(&s);
  s.view.data = s.input = SCRATCH(float, value_count(s.p));
  refill(&s);
  update(&s);
}

TEST(kept, the_same_memory_may_be_seen_as_another_grid) {
  session s = new_session(1);
  update(&s);
  s.p->plan.domain = box_of(20, 48, 30);
  s.view = paraconv_dense_view(s.input, PARACONV_FLOAT32, s.p->plan.domain, 1);
  s.view.version = 1;
  update(&s);
}

TEST(kept, a_small_box_does_not_stand_for_the_whole_input) {
  const session s = new_session(2);
  update_box(&s, box_of(5, 5, 5));
  update(&s);
}

static int cancel(void *user, double fraction) {
  (void)user;
  return fraction > 0;
}

TEST(kept, a_cancelled_upload_is_not_taken_for_a_whole_one) {
  session s = new_session(1);
  paraconv_plan *plan = NULL;
  CHECK_OK(make_plan(s.p, &plan));
  paraconv_job job = {.struct_size = sizeof job,
                      .box = s.view.box,
                      .input = {&s.view, 1},
                      .result = s.view,
                      .progress = cancel};
  job.result.data = SCRATCH(float, value_count(s.p));
  const paraconv_status status = paraconv_execute(s.context, plan, &job, NULL, LAST_ERROR);
  CHECK(status == PARACONV_CANCELLED || status == PARACONV_OK);
  update(&s);
}

TEST(kept, a_smaller_limit_gives_the_kept_input_up) {
  const session s = new_session(9);
  update(&s);
  const paraconv_context_options options = {
      .struct_size = sizeof options, .device = back_end(), .memory_limit = 1 << 20};
  CHECK_OK(paraconv_context_configure(s.context, &options, LAST_ERROR));
  CHECK(update(&s) > 0 || !on_gpu());
}
