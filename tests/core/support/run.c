/* Runs a problem through the C interface. */
#include "buffer.h"
#include "device.h"

#include <stdlib.h>

/* One call, with the buffers of its sources followed by those of its outputs. */
typedef struct call {
  problem problem;
  setup setup;
  outcome outcome;
  buffer *buffers;
  int64_t count;
} call;

static void print_call(const void *subject) {
  const call *c = subject;
  const paraconv_report *report = &c->outcome.report;
  print_problem(&c->problem);
  print_setup(&c->setup);
  printf("  ran \"%s\" in %" PRId64 " tiles, taps %" PRId64 " %" PRId64 " %" PRId64 ". %s\n",
         report->method, report->tiles, c->outcome.info.taps[0], c->outcome.info.taps[1],
         c->outcome.info.taps[2], report->notes);
}

static void destroy_plan(void *plan) { paraconv_plan_destroy(plan); }

void destroy_context(void *context) { paraconv_context_destroy(context); }

paraconv_context *new_context(paraconv_device device, int64_t memory_limit) {
  const paraconv_context_options options = {
      .struct_size = sizeof options, .device = device, .memory_limit = memory_limit};
  paraconv_context *context = NULL;
  CHECK_OK(paraconv_context_create(&options, &context, LAST_ERROR));
  at_end_of_case(destroy_context, context);
  return context;
}

paraconv_status make_plan(const problem *p, paraconv_plan **plan) {
  paraconv_kernel *kernel = NULL;
  paraconv_status status = paraconv_kernel_create(&p->kernel, &kernel, LAST_ERROR);
  if (status == PARACONV_OK)
    status = paraconv_plan_create(kernel, &p->plan, plan, LAST_ERROR);
  paraconv_kernel_destroy(kernel);
  if (status == PARACONV_OK)
    at_end_of_case(destroy_plan, *plan);
  return status;
}

static int32_t choose_boxes(const call *c, const paraconv_plan *plan, paraconv_box *boxes) {
  int32_t count = 1;
  boxes[0] = c->problem.plan.domain;
  if (c->setup.cover == LEAST_BOXES)
    CHECK_OK(paraconv_plan_source_boxes(plan, &c->outcome.box, boxes, &count, LAST_ERROR));
  for (int cuts = 0; c->setup.cover == PIECES && cuts < PARACONV_MAX_SOURCE_BOXES - 1; cuts++) {
    paraconv_box *cut = &boxes[random_int(0, count - 1)];
    const int axis = (int)random_int(0, 2);
    if (size_of(*cut, axis) < 2)
      continue;
    boxes[count] = *cut;
    const int64_t plane = random_int(cut->begin[axis] + 1, cut->end[axis] - 1);
    boxes[count++].begin[axis] = cut->end[axis] = plane;
  }
  return count;
}

/* `values` has `components` a sample, of which the view takes those from `first` on. */
static void fill_source(buffer *b, paraconv_box domain, const double *values, int64_t components,
                        int64_t first) {
  b->view.first_component = first;
  FOR_EACH_SAMPLE(at, b->view.box) {
    const double *sample = values + index_in(domain, at) * components + first;
    for (int64_t i = 0; i < b->view.components; i++)
      store_value(b->host, b->view.type, buffer_index(b, at, i), sample[i]);
  }
}

/* Returns the number of views added. */
static int64_t add_source(call *c, const paraconv_plan *plan, const double *values,
                          paraconv_type type, int64_t components) {
  const int64_t start = c->count;
  const paraconv_box domain = c->problem.plan.domain;
  const layout arrangement = c->setup.source_layout;
  const int64_t each = arrangement == SEPARATE_ARRAYS ? 1 : components;
  paraconv_box boxes[PARACONV_MAX_SOURCE_BOXES];
  const int32_t box_count = values ? choose_boxes(c, plan, boxes) : 0;
  for (int32_t i = 0; i < box_count; i++) {
    for (int64_t first = 0; first < components; first += each) {
      c->buffers[c->count] = new_buffer(type, boxes[i], each, arrangement);
      fill_source(&c->buffers[c->count++], domain, values, components, first);
    }
  }
  if (values && c->setup.cover == PIECES)
    c->buffers[c->count++] = new_buffer(type, domain, components, INTERLEAVED);
  static _Atomic uint64_t last_version;
  for (int64_t i = start; i < c->count; i++) {
    c->buffers[i].view.memory = c->setup.source_memory;
    c->buffers[i].view.version = c->setup.keep_input ? ++last_version : 0;
  }
  return c->count - start;
}

static void add_outputs(call *c, buffer *outputs[OUTPUT_COUNT]) {
  for (output which = 0; which < OUTPUT_COUNT; which++) {
    const int64_t components = components_of(&c->problem, which);
    if (components == 0)
      continue;
    const layout arrangement = c->setup.output_layout;
    const paraconv_box box =
        arrangement != INTERLEAVED && one_in(2) ? c->outcome.info.output_domain : c->outcome.box;
    outputs[which] = &c->buffers[c->count++];
    *outputs[which] = new_buffer(type_of(&c->problem, which), box, components, arrangement);
    outputs[which]->view.memory = c->setup.output_memory;
  }
}

static paraconv_context *context_for(const setup *how) {
  if (how->context)
    return how->context;
  const paraconv_context_options options = {.struct_size = sizeof options,
                                            .device = back_end(),
                                            .threads = how->threads,
                                            .memory_limit = how->memory_limit};
  CHECK_OK(paraconv_context_configure(shared_context(), &options, LAST_ERROR));
  return shared_context();
}

static void point_at_buffers(const call *c, buffer *const outputs[OUTPUT_COUNT],
                             paraconv_job *job) {
  paraconv_view *views = SCRATCH(paraconv_view, c->count);
  for (int64_t i = 0; i < c->count; i++)
    views[i] = c->buffers[i].view;
  job->input.views = views;
  job->weight.views = job->weight.count ? views + job->input.count : NULL;
  job->blank.views = job->blank.count ? views + job->input.count + job->weight.count : NULL;
  paraconv_view *const slots[] = {&job->result, &job->residual, &job->stress, &job->energy,
                                  &job->flux};
  for (output which = 0; which < OUTPUT_COUNT; which++)
    if (outputs[which])
      *slots[which] = outputs[which]->view;
}

static void execute(call *c, const paraconv_plan *plan) {
  const problem *p = &c->problem;
  outcome *out = &c->outcome;
  c->buffers =
      SCRATCH(buffer, (PARACONV_MAX_SOURCE_BOXES + 1) * (p->plan.components + 2) + OUTPUT_COUNT);
  paraconv_job job = {.struct_size = sizeof job,
                      .box = out->box,
                      .progress = c->setup.progress,
                      .progress_user = c->setup.progress_user};
  job.input.count = add_source(c, plan, p->input, p->plan.input_type, p->plan.components);
  job.weight.count = add_source(c, plan, p->weight, p->plan.weight_type, 1);
  job.blank.count = add_source(c, plan, p->blank, PARACONV_UINT8, 1);
  buffer *outputs[OUTPUT_COUNT] = {0};
  add_outputs(c, outputs);
  paraconv_context *context = context_for(&c->setup);
  if (c->setup.source_memory != PARACONV_MEMORY_HOST ||
      c->setup.output_memory != PARACONV_MEMORY_HOST)
    job.stream = device_stream();
  buffers_submit(c->buffers, c->count, job.stream);
  point_at_buffers(c, outputs, &job);

  out->status =
      paraconv_execute(context, plan, &job, c->setup.no_report ? NULL : &out->report, LAST_ERROR);

  for (int64_t i = 0; i < c->count; i++)
    buffer_fetch(&c->buffers[i], job.stream);
  for (output which = 0; which < OUTPUT_COUNT; which++)
    if (outputs[which])
      out->values[which] = buffer_take(outputs[which], out->box);
  for (int64_t i = 0; i < c->count; i++)
    CHECK_THAT(buffer_unchanged(&c->buffers[i]),
               "the call wrote to a source, or outside its box (buffer %" PRId64 " of %" PRId64 ")",
               i + 1, c->count);
}

outcome try_problem(const problem *p, const setup *how) {
  call *c = SCRATCH(call, 1);
  c->problem = *p;
  if (how)
    c->setup = *how;
  describe_on_failure(print_call, c);
  outcome *out = &c->outcome;
  out->report.struct_size = sizeof out->report;
  out->info.struct_size = sizeof out->info;
  paraconv_plan *plan = NULL;
  out->status = make_plan(p, &plan);
  if (out->status != PARACONV_OK)
    return *out;
  CHECK_OK(paraconv_plan_describe(plan, &out->info, LAST_ERROR));
  CHECK(out->info.result_type == type_of(p, RESULT));
  CHECK(out->info.residual_type == type_of(p, RESIDUAL));
  out->box = c->setup.box = volume_of(c->setup.box) > 0 ? c->setup.box : out->info.output_domain;
  execute(c, plan);
  return *out;
}

outcome run_problem(const problem *p, const setup *how) {
  const outcome out = try_problem(p, how);
  CHECK_OK(out.status);
  CHECK_THAT(!how || how->context || how->no_report || (out.report.gpu >= 0) == on_gpu(),
             "the wrong back end ran");
  return out;
}

void check_same_bits(const problem *p, const outcome *whole, const outcome *part) {
  for (output which = 0; which < OUTPUT_COUNT; which++) {
    const int64_t components = components_of(p, which);
    FOR_EACH_SAMPLE(at, part->box) {
      for (int64_t c = 0; c < components; c++) {
        const double a = whole->values[which][index_in(whole->box, at) * components + c];
        const double b = part->values[which][index_in(part->box, at) * components + c];
        CHECK_THAT(isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b),
                   "%s[%" PRId64 "] at %" PRId64 " %" PRId64 " %" PRId64
                   " is %.17g, but was %.17g by \"%s\" in %" PRId64 " tiles",
                   OUTPUT_NAMES[which], c, at[0], at[1], at[2], b, a, whole->report.method,
                   whole->report.tiles);
      }
    }
  }
}

int64_t least_memory_limit(const problem *p, const setup *how) {
  setup tiny = *how;
  tiny.memory_limit = 1;
  const paraconv_status status = try_problem(p, &tiny).status;
  if (status == PARACONV_OK) /* device views may need no tile at all */
    return 1;
  CHECK_FAILS(status, PARACONV_LIMIT, "least");
  const char *number = strpbrk(strcasestr(LAST_ERROR->message, "least"), "0123456789");
  CHECK_THAT(number, "no least limit in \"%s\"", LAST_ERROR->message);
  char *unit = NULL;
  const int64_t least = strtoll(number, &unit, 10);
  return strncmp(unit, " MiB", 4) == 0 ? least << 20 : least;
}
