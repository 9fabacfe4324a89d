// The GPU's part of mending.h.
//
// Doubtful outputs are few and scattered. A warp looks at 32 along x, and all its lanes share the
// taps of each doubtful one. No value is used twice, so the caches' bandwidth bounds it.
#include "fft_mend.h"
#include "pointwise.cuh"

namespace paraconv {
namespace {

constexpr int Lanes = 32;

// A lane's sums go in blocks of this many taps, which keeps a float within the error bound.
constexpr int BlockTaps = 32;

template <class T>
struct Settle {
  static constexpr int Batch = 4;
  pc_array totals, own;
  T empty, trusted;
  unsigned long long *count;

  struct Sample {
    T total, own;
  };
  __device__ Sample read(int x, int y, int z, int) const {
    const T total = value_at<T>(totals, x, y, z, 0);
    return {total, own.data && total < trusted ? value_at<T>(own, x, y, z, 0) : 1};
  }
  __device__ bool is_doubtful(Sample sample) const {
    return PC_IS_DOUBTFUL(sample.total, sample.own, empty, trusted);
  }
  __device__ int write(int x, int y, int z, int, Sample sample) const {
    if (sample.total < empty)
      value_at<T>(totals, x, y, z, 0) = 0;
    if (is_doubtful(sample))
      atomicAdd(count, 1ULL);
    return 0;
  }
};

template <class T>
Settle<T> settle_of(const pc_mending &call, unsigned long long *count) {
  return {call.totals.out, call.doubt.own, T(call.doubt.empty), T(call.doubt.trusted), count};
}

template <class T>
struct Mend {
  Settle<T> settle;
  pc_array products, sums; // the first from the first output's first tap
  const T *shares, *weights;
  int components, width, height, volume, row_pitch;
  pc_divisor by_width, by_height;
  T gain;
};

__device__ __forceinline__ double sum_of_warp(double value) {
  for (int distance = Lanes / 2; distance > 0; distance /= 2)
    value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

template <class T>
__device__ __forceinline__ void sum_again(const Mend<T> &job, int x, int y, int z, int component) {
  const T *products = &value_at<T>(job.products, x, y, z, component);
  const T *shares = job.shares + pc_offset(&job.products, x, y, z);
  double sum = 0, total = 0;
  for (int tap = threadIdx.x; tap < job.volume;) {
    T block_sum = 0, block_total = 0;
#pragma unroll 4
    for (const int end = min(job.volume, tap + Lanes * BlockTaps); tap < end; tap += Lanes) {
      const int row = pc_divide(tap, job.by_width), plane = pc_divide(row, job.by_height);
      const int column = tap - row * job.width;
      const int64_t at = column + (row - plane * job.height) * job.products.stride[1] +
                         plane * job.products.stride[2];
      const T weight = __ldg(job.weights + row * job.row_pitch + column);
      block_sum = fma(weight, __ldg(products + at), block_sum);
      block_total = fma(weight, __ldg(shares + at), block_total);
    }
    sum += block_sum, total += block_total;
  }
  sum = sum_of_warp(sum), total = sum_of_warp(total);
  if (threadIdx.x == 0) {
    value_at<T>(job.sums, x, y, z, component) = T(sum) * job.gain;
    value_at<T>(job.settle.totals, x, y, z, 0) = T(total) * job.gain;
  }
}

template <class T>
__global__ void __launch_bounds__(PointThreads)
    mend(const __grid_constant__ pc_block_grid grid, const Size size,
         const __grid_constant__ Mend<T> job) {
  const Block block = this_block(grid);
  const int x = block.x + threadIdx.x, y = block.y + threadIdx.y;
  const bool doubtful =
      x < size.x && y < size.y && job.settle.is_doubtful(job.settle.read(x, y, block.z, 0));
  for (unsigned left = __ballot_sync(~0U, doubtful); left; left &= left - 1)
    for (int component = 0; component < job.components; component++)
      sum_again(job, block.x + __ffs(int(left)) - 1, y, block.z, component);
}

template <class T>
cudaError_t launch_mend(const pc_queue *queue, const pc_mending &call) {
  const pc_convolution &sums = call.sums;
  const int64_t first = pc_locate(&sums.in, 0, 0, 0).index;
  pc_array products = sums.in.array;
  products.data = static_cast<T *>(products.data) + first;
  const int width = sums.taps[0].count, height = sums.taps[1].count;
  const Mend<T> job = {settle_of<T>(call, nullptr),
                       products,
                       sums.out,
                       static_cast<const T *>(call.totals.in.array.data) + first,
                       static_cast<const T *>(sums.taps[0].weights),
                       sums.components,
                       width,
                       height,
                       width * height * sums.taps[2].count,
                       int(sums.row_pitch),
                       pc_divisor_of(width),
                       pc_divisor_of(height),
                       T(sums.gain)};
  constexpr int Rows = PointThreads / Lanes;
  return launch(queue, mend<T>, pc_cover_with_blocks(sums.size, 1, Lanes, Rows, 1),
                dim3(Lanes, Rows), 0, Size{int(sums.size[0]), int(sums.size[1])}, job);
}

} // namespace
} // namespace paraconv

using namespace paraconv;

cudaError_t pc_launch_settle(const pc_queue *queue, const pc_mending *call,
                             unsigned long long *count) {
  return call->sums.type == PARACONV_FLOAT32
             ? launch_pointwise(queue, call->sums.size, 1, settle_of<float>(*call, count))
             : launch_pointwise(queue, call->sums.size, 1, settle_of<double>(*call, count));
}

cudaError_t pc_launch_mend(const pc_queue *queue, const pc_mending *call) {
  return call->sums.type == PARACONV_FLOAT32 ? launch_mend<float>(queue, *call)
                                             : launch_mend<double>(queue, *call);
}
