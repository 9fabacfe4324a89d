/* Reductions on the CPU. */
#include "base/sums.h"
#include "cpu.h"

/* A sample costs about this many taps. */
enum { SAMPLE_COST = 100 };

static double size_at(const pc_axis_rows *along, int64_t i) {
  return along->rows ? along->rows[pc_row_at(along, i)] : 1;
}

/* A segment stands for so many rows, which share one visit to the bins. */
enum { ROWS = 16 };

PC_VECTORISED static int reduce_segment(const pc_cpu *cpu, const void *argument, pc_segment at) {
  (void)cpu;
  const pc_reduction *call = argument;
  pc_partial_tally tally = {0};
  for (int64_t y = at.y * ROWS; y < pc_min(call->size[1], (at.y + 1) * ROWS); y++) {
    const double area = size_at(&call->sizes[1], y) * size_at(&call->sizes[2], at.z);
    const double *row = (const double *)call->values.data + pc_offset(&call->values, 0, y, at.z);
    for (int64_t x = at.x; x < at.x + at.length; x++)
      pc_tally_sample(&tally, size_at(&call->sizes[0], x) * area, row[x * call->values.stride[0]]);
  }
  pc_settle_tally(&tally);
  for (int64_t sum = 0; sum < PC_SUMS; sum++)
    pc_add_to_bins(&tally.sums[sum],
                   call->bins + (call->by_plane ? at.z : 0) * PC_TALLY_BINS + sum * PC_BINS);
  return 0;
}

paraconv_status pc_cpu_reduce(pc_lane *lane, const pc_reduction *call, paraconv_error *error) {
  const int64_t size[3] = {call->size[0], pc_ceil_div(call->size[1], ROWS), call->size[2]};
  return pc_cpu_for_segments(lane, size, pc_min(ROWS, call->size[1]) * SAMPLE_COST, reduce_segment,
                             call, error);
}
