/* Separable taps along up to three axes in one sweep: how a tile is cut into strips for it.
 *
 * A strip is a few hundred values wide and some tens of rows high. Each input row is converted into
 * a padded line, and filtered along x into a ring of rows in the L1 cache. Those are filtered along
 * y into a ring of planes in the L2 cache, and the planes along z into the output. So memory is
 * read and written once, and from about 9 taps on the arithmetic takes as long as that does.
 * Interleaved components are one long row, whose taps lie a sample apart. Under a mask each row is
 * followed by its validity, which takes the same steps. */
#include "base/box.h"
#include "base/status.h"
#include "cpu.h"

#include <stdlib.h>
#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

enum {
  ROW_BYTES = 2048,         /* of a strip, so that a ring of 12 rows fits the L1 cache */
  LEAST_ROW_BYTES = 512,    /* below which the loops lack independent sums */
  MOST_FORCED_ROWS = 128,   /* that a halo may raise a strip to, which bounds the ring */
  AHEAD = 2,                /* rows that are on their way from memory */
  STREAMED_BYTES = 2 << 20, /* a tile's output that would not stay in the L2 cache anyway */
  MOST_WIDTH = 16,          /* components that are taken as one row */
  TASK = 1 << 20            /* taps that repay waking a thread */
};

_Static_assert(ROW_BYTES / sizeof(float) + MOST_WIDTH * PC_LINE_BYTES / sizeof(float) <= PC_SEGMENT,
               "a row of a strip is finished as one segment");

typedef struct march {
  pc_lane *lane;
  const pc_convolution *job;
  int width;          /* interleaved components */
  int layers;         /* 2 under a mask */
  int64_t strip[3];   /* in samples */
  int64_t counts[3];  /* of strips */
  int64_t total;      /* strips, of all components */
  int64_t per_task;   /* strips */
  int slots[3];       /* of the rings along y and z; 0 for an axis that is left alone */
  int64_t line;       /* the pitches, in values: of a layer of the padded line, */
  int64_t layer, row; /* of a layer of a row, of a row */
  int64_t plane;
  int64_t bytes; /* of a thread's rings */
  bool streams;
} march;

/* A sample of a line's padding. */
typedef struct border {
  int position;   /* in the line */
  int twin;       /* the position there of the sample that it repeats, or -1 */
  int64_t offset; /* of that sample in the input's row */
  int marks;
} border;

#define REAL float
#define WIDE double
#define TYPED(name) name##_float
#include "march_body.h"

#define REAL double
#define WIDE long double
#define TYPED(name) name##_double
#include "march_body.h"

static bool is_interleaved(const pc_array *array, int components) {
  return !array->data || (array->component_stride == 1 && array->stride[0] == components);
}

static int64_t even_part(int64_t whole, int64_t most) {
  return pc_ceil_div(whole, pc_ceil_div(whole, pc_max(most, 1)));
}

/* Strips are as high as the ring of planes allows, and narrower where that would leave them low
 * against their halo, which is filtered along x twice. */
static void size_strips(march *plan) {
  const pc_convolution *job = plan->job;
  const int64_t size = paraconv_type_size(job->type), sample = plan->width * size;
  const int64_t planes = pc_max(plan->slots[2] * plan->layers, 1), halo = job->taps[1].count - 1;
  const int64_t row =
      pc_max(LEAST_ROW_BYTES, pc_min(ROW_BYTES, PC_RING_BYTES / planes / (3 * halo + 1)));
  const int64_t whole = PC_LINE_BYTES / size; /* samples that fill whole cache lines */
  plan->strip[0] = pc_min(job->size[0], pc_round_up(even_part(job->size[0], row / sample), whole));
  const int64_t high = pc_max(PC_RING_BYTES / planes / (plan->strip[0] * sample),
                              pc_min(2 * halo, MOST_FORCED_ROWS));
  plan->strip[1] = plan->slots[2] ? even_part(job->size[1], high) : job->size[1];
  plan->strip[1] = pc_round_up(plan->strip[1], PC_GROUP);
  plan->strip[2] = job->size[2];
}

/* Cuts further while the job has too few tiles and strips for its threads, and groups small strips.
 */
static void share_strips(march *plan, const pc_cpu *cpu) {
  const pc_convolution *job = plan->job;
  const int64_t cost = plan->width * (job->taps[0].count + job->taps[1].count + job->taps[2].count);
  for (int64_t *strip = plan->strip;;) {
    plan->total = job->components / plan->width;
    for (int axis = 0; axis < 3; axis++)
      plan->total *= plan->counts[axis] = pc_ceil_div(job->size[axis], strip[axis]);
    const int64_t work = strip[0] * strip[1] * strip[2] * cost;
    plan->per_task = pc_ceil_div(TASK, work);
    const int axis = strip[2] * job->taps[1].count >= strip[1] * job->taps[2].count ? 2 : 1;
    if (plan->total * cpu->lanes >= cpu->workers || work < 2 * TASK ||
        strip[axis] < job->taps[axis].count + PC_GROUP)
      return;
    strip[axis] = pc_round_up(pc_ceil_div(strip[axis], 2), PC_GROUP);
  }
}

/* An odd number of cache lines, so that the rows of a ring spread over the caches' sets. */
static int64_t odd_lines(int64_t values, int64_t line) {
  return (pc_ceil_div(values, line) | 1) * line;
}

static void lay_out(march *plan) {
  const int64_t size = paraconv_type_size(plan->job->type), line = PC_LINE_BYTES / size;
  plan->layer = pc_round_up(plan->strip[0] * plan->width, line);
  plan->line = pc_round_up(plan->layer + (plan->job->taps[0].count - 1) * plan->width, line);
  plan->row = odd_lines(plan->layers * plan->layer, line);
  plan->plane = plan->slots[2] ? odd_lines(plan->strip[1] * plan->row, line) : 0;
  plan->bytes = size * (plan->layers * plan->line + (PC_GROUP + plan->slots[1]) * plan->row +
                        plan->slots[2] * plan->plane);
}

static paraconv_status run_task(void *argument, int64_t task, int worker, paraconv_error *error) {
  const march *plan = argument;
  void *rings = NULL;
  PC_TRY(pc_cpu_rings(plan->lane, worker, plan->bytes, &rings, error));
  const int64_t groups = plan->job->components / plan->width;
  const paraconv_box whole = {{0}, {plan->job->size[0], plan->job->size[1], plan->job->size[2]}};
  pc_findings found = {0};
  for (int64_t index = task * plan->per_task;
       index < pc_min((task + 1) * plan->per_task, plan->total); index++) {
    const paraconv_box box = pc_box_part(&whole, plan->strip, index / groups);
    (plan->job->type == PARACONV_FLOAT32 ? run_strip_float : run_strip_double)(
        plan, &box, (int)(index % groups), rings, &found);
  }
#ifdef __x86_64__
  _mm_sfence(); /* streamed stores are ordered by nothing else */
#endif
  pc_merge_findings(plan->lane->found, &found);
  return PARACONV_OK;
}

paraconv_status pc_cpu_march(pc_lane *lane, const pc_convolution *job, paraconv_error *error) {
  const int components = job->components;
  const bool joint = components <= MOST_WIDTH && is_interleaved(&job->in.array, components) &&
                     is_interleaved(&job->out, components) &&
                     is_interleaved(&job->residual, components);
  march plan = {
      .lane = lane, .job = job, .width = joint ? components : 1, .layers = 1 + !!job->mask};
  for (int axis = 1; axis < 3; axis++)
    plan.slots[axis] = job->taps[axis].weights ? job->taps[axis].count + PC_GROUP - 1 : 0;
  plan.streams =
      job->last && !job->accumulate &&
      job->size[0] * job->size[1] * job->size[2] * components * paraconv_type_size(job->out.type) >=
          STREAMED_BYTES;
  size_strips(&plan);
  share_strips(&plan, (const pc_cpu *)lane->backend);
  lay_out(&plan);
  return pc_pool_run(lane->backend->pool, lane->worker, pc_ceil_div(plan.total, plan.per_task),
                     run_task, &plan, error);
}
