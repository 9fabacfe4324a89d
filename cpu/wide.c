/* The CPU's pass of wide taps (see kernel/wide.h), for each instruction set. */
#include "base/status.h"
#include "cpu.h"

#include <string.h>

#define PC_PASTE(a, b) a##b
#define PC_JOIN(a, b) PC_PASTE(a, b)

enum {
  BLOCKS = 16,       /* of outputs that a task holds */
  PANEL_BYTES = 512, /* of a row that go together across y or z */
  GROUP = 8,         /* outputs whose sums are in flight together */
  /* Lines of a task. Neighbours share pages, so there are as many as leave each thread some tasks.
   */
  MOST_LINES = 512,
  LEAST_LINES = 16,
  TASKS_PER_THREAD = 4
};

/* The convolution with its axes as a task has them: lines, taps, and the third. */
typedef struct wide {
  pc_lane *lane;
  const pc_convolution *job;
  int axes[3];
  const pc_taps *taps;
  int place;
  int64_t lines, blocks, tasks[2]; /* across the lines, and along them */
  double basis[PC_RUN][PC_MOST_ORDER];
} wide;

/* One component of some lines, over some blocks. */
typedef struct strip {
  int64_t line, lines, third, block, blocks;
  int component;
} strip;

typedef paraconv_status (*strip_function)(const wide *pass, const strip *at, int worker,
                                          paraconv_error *error);

/* Samples that no output of the box needs, outside 0 to `samples` - 1, repeat the nearest that one
 * does. */
static void look_up_run(const pc_axis_map *map, int64_t first, int64_t samples,
                        pc_image images[PC_RUN]) {
  const int64_t index = map->start + first - map->begin;
  const bool inside = first >= 0 && first + PC_RUN <= samples && index >= 0 &&
                      index + PC_RUN <= map->end - map->begin;
  for (int j = 0; j < PC_RUN; j++)
    images[j] = inside ? (pc_image){index + j, 0}
                       : pc_look_up(map, pc_min(pc_max(first + j, 0), samples - 1));
}

/* Gives the offsets of `lanes` lines, and whether those follow each other. A pass pads only its own
 * axis. */
static bool look_up_lines(const wide *pass, const strip *at, int lanes, int64_t *offsets) {
  const pc_sampler *in = &pass->job->in;
  const int64_t stride = in->array.stride[pass->axes[0]];
  const int64_t plane =
      pc_look_up(&in->map[pass->axes[2]], at->third).index * in->array.stride[pass->axes[2]] +
      at->component * in->array.component_stride;
  bool adjacent = true;
  for (int i = 0; i < lanes; i++) {
    offsets[i] =
        plane +
        pc_look_up(&in->map[pass->axes[0]], at->line + pc_min(i, at->lines - 1)).index * stride;
    adjacent &= offsets[i] == offsets[0] + i * stride;
  }
  return adjacent;
}

#define PLAIN_MADD(a, b, c) ((a) * (b) + (c))

#define TARGET
#define BYTES 16
#define NAME baseline_float
#define REAL float
#define MADD PLAIN_MADD
#define LANES 4
#include "wide_body.h"
#define NAME baseline_double
#define REAL double
#define MADD PLAIN_MADD
#define LANES 2
#include "wide_body.h"
#undef TARGET
#undef BYTES

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,fma")))
#define BYTES 32
#define NAME avx2_float
#define REAL float
#define MADD _mm256_fmadd_ps
#define LANES 8
#include "wide_body.h"
#define NAME avx2_double
#define REAL double
#define MADD _mm256_fmadd_pd
#define LANES 4
#include "wide_body.h"
#undef TARGET
#undef BYTES

#define TARGET __attribute__((target("avx512f,fma")))
#define BYTES 64
#define NAME avx512_float
#define REAL float
#define MADD _mm512_fmadd_ps
#define LANES 16
#include "wide_body.h"
#define NAME avx512_double
#define REAL double
#define MADD _mm512_fmadd_pd
#define LANES 8
#include "wide_body.h"
#endif

static strip_function function_of(bool in_float) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f"))
    return in_float ? avx512_float : avx512_double;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return in_float ? avx2_float : avx2_double;
#endif
  return in_float ? baseline_float : baseline_double;
}

static paraconv_status run_task(void *argument, int64_t task, int worker, paraconv_error *error) {
  const wide *pass = argument;
  const int64_t each = pc_ceil_div(pass->blocks, pass->tasks[1]);
  strip at = {.line = task % pass->tasks[0] * pass->lines,
              .block = task / pass->tasks[0] % pass->tasks[1] * each,
              .third = task / pass->tasks[0] / pass->tasks[1]};
  at.lines = pc_min(pass->lines, pass->job->size[pass->axes[0]] - at.line);
  at.blocks = pc_min(each, pass->blocks - at.block);
  for (; at.component < pass->job->components && at.blocks > 0; at.component++)
    PC_TRY(function_of(pass->job->type == PARACONV_FLOAT32)(pass, &at, worker, error));
  return PARACONV_OK;
}

paraconv_status pc_cpu_wide(pc_lane *lane, const pc_convolution *convolution,
                            paraconv_error *error) {
  const int axis = convolution->taps[0].weights ? 0 : convolution->taps[1].weights ? 1 : 2;
  wide pass = {.lane = lane,
               .job = convolution,
               .axes = {axis == 0, axis, axis == 2 ? 1 : 2},
               .taps = &convolution->taps[axis]};
  pass.place = pc_place_in_block(convolution->in.map[axis].start, pass.taps->count);
  pass.blocks = pc_ceil_div(pass.place + convolution->size[axis], PC_RUN);
  pass.tasks[1] = pc_ceil_div(pass.blocks, BLOCKS);
  const int64_t lines = convolution->size[pass.axes[0]],
                others = pass.tasks[1] * convolution->size[pass.axes[2]];
  const int64_t each = lines * others / TASKS_PER_THREAD / pc_pool_size(lane->backend->pool);
  pass.lines = pc_round_up(pc_min(pc_max(each, 1), MOST_LINES), LEAST_LINES);
  pass.tasks[0] = pc_ceil_div(lines, pass.lines);
  for (int j = 0; j < PC_RUN; j++)
    for (int a = 0; a < pass.taps->fit.order; a++)
      pass.basis[j][a] = pc_run_polynomial(a, j);
  return pc_pool_run(lane->backend->pool, lane->worker, pass.tasks[0] * others, run_task, &pass,
                     error);
}
