// Reductions. Device memory bounds the kernel.
//
// A thread tallies some samples of one plane in registers. A warp then joins its sums, which is
// exact, and goes to the bins once.
#include "base/sums.h"
#include "pointwise.cuh"

namespace paraconv {
namespace {

constexpr int Batch = 4, Samples = 256; // of a thread

__device__ __forceinline__ double size_at(const pc_axis_rows &along, int i) {
  return along.rows ? __ldg(along.rows + pc_row_at(&along, i)) : 1;
}

__device__ __forceinline__ void join_warp(pc_partial_sum &sum) {
  int place = sum.place;
  for (int distance = 16; distance > 0; distance /= 2)
    place = max(place, __shfl_xor_sync(~0U, place, distance));
  pc_raise_place(&sum, place);
  for (int distance = 16; distance > 0 && place; distance /= 2)
#pragma unroll
    for (double &digit : sum.digits)
      digit += __shfl_xor_sync(~0U, digit, distance);
}

__global__ void __launch_bounds__(PointThreads)
    reduce(const __grid_constant__ pc_block_grid grid, const __grid_constant__ pc_reduction call) {
  const Block block = this_block(grid);
  const int end_x = min(block.x + grid.length[0], int(call.size[0]));
  const int end_y = min(block.y + grid.length[1], int(call.size[1]));
  const double depth = size_at(call.sizes[2], block.z);
  pc_partial_tally tally = {};
  for (int x = block.x + threadIdx.x; x < end_x; x += blockDim.x) {
    const double width = size_at(call.sizes[0], x);
    for (int first = block.y + threadIdx.y; first < end_y; first += Batch * blockDim.y) {
      double values[Batch], areas[Batch];
#pragma unroll
      for (int i = 0; i < Batch; i++) {
        const int y = first + i * blockDim.y;
        values[i] = y < end_y ? value_at<double>(call.values, x, y, block.z, 0) : NAN;
        areas[i] = size_at(call.sizes[1], min(y, end_y - 1)) * depth;
      }
#pragma unroll
      for (int i = 0; i < Batch; i++)
        pc_tally_sample(&tally, width * areas[i], values[i]);
    }
  }
  pc_settle_tally(&tally);
  int64_t *bins = call.bins + int64_t(call.by_plane ? block.z : 0) * PC_TALLY_BINS;
#pragma unroll
  for (int sum = 0; sum < PC_SUMS; sum++) {
    join_warp(tally.sums[sum]);
    if ((threadIdx.y * blockDim.x + threadIdx.x) % 32 == 0)
      pc_add_to_bins(&tally.sums[sum], bins + sum * PC_BINS);
  }
}

} // namespace
} // namespace paraconv

cudaError_t pc_launch_reduce(const pc_queue *queue, const pc_reduction *call) {
  using namespace paraconv;
  const int width = pc_threads_along_x(call->size, PointThreads), height = PointThreads / width;
  int rows = 1;
  while (rows < Samples && int64_t(rows) * height < call->size[1])
    rows *= 2;
  return launch(queue, reduce,
                pc_cover_with_blocks(call->size, 1, width * (Samples / rows), height * rows, 1),
                dim3(width, height), 0, *call);
}
