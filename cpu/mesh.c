/* The steps on a mesh: loops over their items, and the lattice's deposit and gather. */
#include "base/box.h"
#include "cpu.h"
#include "mesh/steps/all.h"

#include <sched.h>
#include <string.h>

enum { TASK_NANOSECONDS = 100000, LOCKS = 128, PITCH = 12 };

typedef struct mesh_loop {
  pc_mesh_call call;
  int64_t run;                      /* items of a task */
  bool locks[LOCKS][PC_LINE_BYTES]; /* each guards some bricks */
} mesh_loop;

typedef double patch[PC_PATCH][PC_PATCH][PITCH];

/* How many nodes there are along an axis where there would be `nodes`. */
PC_INLINE int along(int axis, int dimensions, int nodes) { return axis < dimensions ? nodes : 1; }

PC_INLINE void place_spot(const pc_spot *spot, int dimensions, int cell[3],
                          double weights[3][PC_ORDER]) {
  PC_UNROLL for (int a = 0; a < 3; a++) {
    cell[a] = (int)spot->at[a];
    if (a < dimensions)
      pc_spline(spot->at[a] - (float)cell[a], weights[a]);
    else
      weights[a][0] = 1;
  }
}

/* The nodes of a chunk's patch that lie in one of its bricks. */
PC_INLINE paraconv_box part_of_patch(int tile, int dimensions, int corner) {
  paraconv_box part;
  for (int a = 0; a < 3; a++) {
    const int size = along(a, dimensions, PC_PATCH);
    const int64_t cut = pc_min(PC_BRICK - PC_TILE * (tile >> 2 * a & 3), size);
    part.begin[a] = corner >> a & 1 ? cut : 0;
    part.end[a] = corner >> a & 1 ? size : cut;
  }
  return part;
}

/* Calls `statement` with `node` and `own` at the same place in the nodes and in the patch. */
#define EACH_NODE(part, first, nodes, sums, statement) \
  for (int64_t z = (part).begin[2]; z < (part).end[2]; z++) \
    for (int64_t y = (part).begin[1]; y < (part).end[1]; y++) { \
      const int64_t row = (first) + \
                          ((z - (part).begin[2]) * PC_BRICK + y - (part).begin[1]) * PC_BRICK - \
                          (part).begin[0]; \
      for (int64_t x = (part).begin[0]; x < (part).end[0]; x++) { \
        __typeof__(nodes) node = &(nodes)[row + x]; \
        double *own = &(sums)[z][y][x]; \
        statement; \
      } \
    }

PC_INLINE void deposit(mesh_loop *loop, int64_t item, int dimensions) {
  const pc_deposit_arguments *call = loop->call.arguments;
  const pc_chunk chunk = call->of.chunks[item];
  const pc_box_bricks *box = &call->of.boxes[chunk.box];
  if (box->dense < 0)
    return;
  const double anchor = PC_ANCHOR * call->quanta[chunk.box];
  double charges[PC_MOST_CHUNK];
  bool any = false;
  for (int i = 0; i < chunk.count; i++) {
    charges[i] = pc_charge(&call->from, &call->channel, call->of.spots[chunk.first + i].sample);
    any |= charges[i] != 0;
  }
  if (!any)
    return;
  _Alignas(PC_LINE_BYTES) patch sums;
  for (int z = 0; z < along(2, dimensions, PC_PATCH); z++)
    for (int y = 0; y < along(1, dimensions, PC_PATCH); y++)
      for (int x = 0; x < PITCH; x++)
        sums[z][y][x] = anchor;
  for (int i = 0; i < chunk.count; i++) {
    if (charges[i] == 0)
      continue;
    int cell[3];
    double weights[3][PC_ORDER];
    place_spot(&call->of.spots[chunk.first + i], dimensions, cell, weights);
    double *corner = &sums[cell[2]][cell[1]][cell[0]];
    for (int z = 0; z < along(2, dimensions, PC_ORDER); z++, corner += PC_PATCH * PITCH) {
      double across[PC_ORDER];
      PC_VECTOR_LOOP for (int x = 0; x < PC_ORDER; x++) across[x] =
          pc_untied(weights[0][x] * (weights[2][z] * charges[i]));
      PC_VECTOR_LOOP for (int x = 0; x < PC_ORDER; x++) {
        PC_UNROLL for (int y = 0; y < PC_ORDER; y++) {
          if (y < along(1, dimensions, PC_ORDER))
            corner[y * PITCH + x] = fma(weights[1][y], across[x], corner[y * PITCH + x]);
        }
      }
    }
  }
  for (int corner = 0; corner < 8; corner++) {
    const paraconv_box part = part_of_patch(chunk.tile, dimensions, corner);
    if (pc_box_empty(&part))
      continue;
    const int64_t first = pc_node_of(box->in, chunk.tile, dimensions, (int)part.begin[0],
                                     (int)part.begin[1], (int)part.begin[2]);
    bool *lock = loop->locks[box->in[corner] % LOCKS];
    while (__atomic_test_and_set(lock, __ATOMIC_ACQUIRE))
      sched_yield();
    EACH_NODE(part, first, call->nodes, sums, *node += *own - anchor)
    __atomic_clear(lock, __ATOMIC_RELEASE);
  }
}

PC_INLINE void gather(const mesh_loop *loop, int64_t item, int dimensions) {
  const pc_gather_arguments *call = loop->call.arguments;
  const pc_chunk chunk = call->of.chunks[item];
  _Alignas(PC_LINE_BYTES) patch values;
  for (int corner = 0; corner < 8; corner++) {
    const paraconv_box part = part_of_patch(chunk.tile, dimensions, corner);
    if (pc_box_empty(&part))
      continue;
    const int64_t first = pc_node_of(call->of.boxes[chunk.box].out, chunk.tile, dimensions,
                                     (int)part.begin[0], (int)part.begin[1], (int)part.begin[2]);
    if (first < 0)
      EACH_NODE(part, 0, call->nodes, values, ((void)node, *own = 0))
    else
      EACH_NODE(part, first, call->nodes, values, *own = *node)
  }
  for (const pc_spot *spot = call->of.spots + chunk.first;
       spot < call->of.spots + chunk.first + chunk.count; spot++) {
    int cell[3];
    double weights[3][PC_ORDER], sums[PC_ORDER];
    place_spot(spot, dimensions, cell, weights);
    const double *corner = &values[cell[2]][cell[1]][cell[0]];
    PC_VECTOR_LOOP for (int x = 0; x < PC_ORDER; x++) {
      double sum = 0;
      PC_UNROLL for (int z = 0; z < PC_ORDER; z++) {
        double plane = 0;
        PC_UNROLL for (int y = 0; y < PC_ORDER; y++) {
          if (z < along(2, dimensions, PC_ORDER) && y < along(1, dimensions, PC_ORDER))
            plane = fma(weights[1][y], corner[(z * PC_PATCH + y) * PITCH + x], plane);
        }
        if (z < along(2, dimensions, PC_ORDER))
          sum = fma(weights[2][z], plane, sum);
      }
      sums[x] = sum * weights[0][x];
    }
    call->sums[spot->sample] = ((sums[0] + sums[4]) + (sums[2] + sums[6])) +
                               ((sums[1] + sums[5]) + (sums[3] + sums[7])) +
                               (call->extra ? call->extra[chunk.box] : 0);
  }
}

PC_INLINE void run_lattice_item(mesh_loop *loop, int64_t item, int dimensions) {
  if (loop->call.step == pc_deposit_step)
    deposit(loop, item, dimensions);
  else
    gather(loop, item, dimensions);
}

PC_INLINE void run_items(mesh_loop *loop, int64_t task) {
  const int64_t begin = task * loop->run, end = pc_min(begin + loop->run, loop->call.items);
  switch (loop->call.step) {
#define RUN(name, cost) \
  case pc_##name##_step: { \
    const pc_##name##_arguments arguments = *(const pc_##name##_arguments *)loop->call.arguments; \
    for (int64_t item = begin; item < end; item++) \
      pc_##name##_item(&arguments, item); \
    return; \
  }
    PC_EACH_SHARED_STEP(RUN)
  case pc_line_step: {
    const pc_line_arguments line = *(const pc_line_arguments *)loop->call.arguments;
    for (int64_t item = begin; item < end; item++)
      pc_line_sums(&line, item, line.to + item * PC_BRICK);
    return;
  }
  case pc_deposit_step:
  case pc_gather_step:
    break;
  }
  const int dimensions = ((const pc_chunks *)loop->call.arguments)->dimensions;
  for (int64_t item = begin; item < end; item++)
    if (dimensions == 3)
      run_lattice_item(loop, item, 3);
    else if (dimensions == 2)
      run_lattice_item(loop, item, 2);
    else
      run_lattice_item(loop, item, 1);
}

/* All of these give the same bits. */
#define TASK(name, ...) \
  __VA_ARGS__ static paraconv_status name(void *loop, int64_t task, int worker, \
                                          paraconv_error *error) { \
    (void)worker, (void)error; \
    run_items(loop, task); \
    return PARACONV_OK; \
  }
TASK(run_anywhere, )
#ifdef __x86_64__
TASK(run_avx2, __attribute__((target("avx2,fma"))))
TASK(run_avx512, __attribute__((target("avx512f,avx512dq,avx512vl,fma"))))
#endif

static pc_task widest_task(void) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
    return run_avx512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return run_avx2;
#endif
  return run_anywhere;
}

paraconv_status pc_cpu_mesh(pc_lane *lane, const pc_mesh_call *call, paraconv_error *error) {
#define COST(name, cost) cost,
  static const int costs[] = {PC_EACH_MESH_STEP(COST)};
  mesh_loop loop = {.call = *call, .run = TASK_NANOSECONDS / costs[call->step]};
  if (call->step == pc_direct_step)
    loop.call.items /= PC_LANES;
  return pc_pool_run(lane->backend->pool, lane->worker, pc_ceil_div(loop.call.items, loop.run),
                     widest_task(), &loop, error);
}
