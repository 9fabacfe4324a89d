// The range and the flags of a box. Device memory bounds it.
//
// A thread reads a batch of one row. A warp merges its findings by shuffles, and goes to the lane's
// only with news, which is rare unless the values rise throughout.
#include "pointwise.cuh"

namespace paraconv {
namespace {

constexpr int Batch = 8;

template <class T, class In>
__global__ void __launch_bounds__(PointThreads)
    scan(const __grid_constant__ pc_block_grid grid, const Size size, const pc_array array,
         const MissingMarks<T> marks, int wanted, pc_findings *found) {
  const Block block = this_block(grid);
  const In *row =
      &value_at<In>(array, 0, min(block.y + int(threadIdx.y), size.y - 1), block.z, block.group);
  T values[Batch], least = INFINITY, most = -INFINITY;
#pragma unroll
  for (int i = 0; i < Batch; i++) // a thread past the box repeats its last sample
    values[i] =
        T(row[min(block.x + int(threadIdx.x + i * blockDim.x), size.x - 1) * array.stride[0]]);
  int flags = 0;
#pragma unroll
  for (const T value : values) {
    if (isfinite(value) & marks.is_valid(value))
      least = fmin(least, value), most = fmax(most, value);
    else
      flags |= isnan(value)             ? PC_FOUND_NAN
               : isinf(value)           ? PC_FOUND_INFINITY
               : marks.is_marker(value) ? PC_FOUND_MARKER
                                        : 0;
  }
  if ((flags &= wanted) && (flags & ~found->flags))
    atomicOr(&found->flags, flags);
  for (int distance = 16; distance > 0; distance /= 2) {
    least = fmin(least, __shfl_xor_sync(~0U, least, distance));
    most = fmax(most, __shfl_xor_sync(~0U, most, distance));
  }
  if (const unsigned end = (threadIdx.y * blockDim.x + threadIdx.x) % 32; end < 2)
    if (const auto key = pc_key_of(end ? most : -least); key > __ldcg(&found->keys[end]))
      atomicMax(&found->keys[end], key);
}

} // namespace
} // namespace paraconv

using namespace paraconv;

cudaError_t pc_launch_scan(const pc_queue *queue, const pc_array *array, const int64_t size[3],
                           int32_t components, const pc_marks *marks, int wanted,
                           pc_findings *found) {
  const int64_t threads[3] = {(size[0] + Batch - 1) / Batch, size[1], size[2]};
  const int width = pc_threads_along_x(threads, PointThreads), height = PointThreads / width;
  const auto run = [&](auto zero) {
    using In = decltype(zero);
    using T = std::conditional_t<feeds<float, In>, float, double>;
    return launch(queue, scan<T, In>,
                  pc_cover_with_blocks(size, components, width * Batch, height, 1),
                  dim3(width, height), 0, Size{int(size[0]), int(size[1])}, *array,
                  MissingMarks<T>::of(*marks), wanted, found);
  };
#define PC_SCAN_CASE(name, In) \
  if (array->type == (name)) \
    return run(static_cast<In>(0));
  PC_EACH_TYPE(PC_SCAN_CASE)
  return cudaErrorInvalidValue;
}
