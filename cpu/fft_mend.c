/* The CPU's part of mending.h. A piece of a row with any doubtful output is summed whole, so
 * mending never costs much more than the direct method. */
#include "base/box.h"
#include "base/status.h"
#include "cpu.h"

/* The direct sum takes about as long for this many samples as for one. */
enum { PIECE = 64 };

/* Looking at this many outputs outweighs the sharing of a task. */
enum { TASK_SAMPLES = 1 << 15 };

typedef struct mender {
  const pc_lane *lane;
  const pc_mending *call;
  int64_t rows; /* of a task */
} mender;

/* Zeroes the totals that are empty, and tells whether any is doubtful. */
#define SETTLE(REAL) \
  PC_VECTORISED static bool settle_##REAL(const pc_mending *call, pc_segment at) { \
    const pc_array *out = &call->totals.out, *shares = &call->doubt.own; \
    REAL *totals = (REAL *)out->data + pc_offset(out, at.x, at.y, at.z); \
    const REAL empty = (REAL)call->doubt.empty, trusted = (REAL)call->doubt.trusted; \
    const REAL *own = \
        shares->data ? (const REAL *)shares->data + pc_offset(shares, at.x, at.y, at.z) : NULL; \
    int any = 0; \
    for (int64_t i = 0; i < at.length; i++) { \
      any |= PC_IS_DOUBTFUL(totals[i], own ? own[i] : 1, empty, trusted); \
      totals[i] = totals[i] < empty ? 0 : totals[i]; \
    } \
    return any; \
  }
SETTLE(float)
SETTLE(double)

static paraconv_status sum_again(pc_lane *lane, pc_convolution part, pc_segment at,
                                 paraconv_error *error) {
  const int64_t start[3] = {at.x, at.y, at.z};
  for (int axis = 0; axis < 3; axis++) {
    part.in.map[axis].start += start[axis];
    part.size[axis] = axis ? 1 : at.length;
  }
  part.out.data = (char *)part.out.data +
                  pc_offset(&part.out, at.x, at.y, at.z) * paraconv_type_size(part.type);
  return pc_cpu_convolve(lane, &part, error);
}

static paraconv_status mend_rows(void *argument, int64_t index, int worker, paraconv_error *error) {
  const mender *state = argument;
  const pc_mending *call = state->call;
  const int64_t *size = call->totals.size;
  const int64_t last = pc_min((index + 1) * state->rows, size[1] * size[2]);
  pc_lane lane = *state->lane;
  lane.worker = worker;
  for (int64_t row = index * state->rows; row < last; row++)
    for (pc_segment at = {0, row % size[1], row / size[1], 0}; at.x < size[0]; at.x += PIECE) {
      at.length = pc_min(PIECE, size[0] - at.x);
      if (!(call->totals.type == PARACONV_FLOAT32 ? settle_float : settle_double)(call, at))
        continue;
      PC_TRY(sum_again(&lane, call->sums, at, error));
      PC_TRY(sum_again(&lane, call->totals, at, error));
    }
  return PARACONV_OK;
}

paraconv_status pc_cpu_mend(pc_lane *lane, const pc_mending *call, paraconv_error *error) {
  const int64_t *size = call->totals.size;
  mender state = {lane, call, pc_ceil_div(TASK_SAMPLES, size[0])};
  return pc_pool_run(lane->backend->pool, lane->worker, pc_ceil_div(size[1] * size[2], state.rows),
                     mend_rows, &state, error);
}
