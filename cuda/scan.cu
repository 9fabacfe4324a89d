// The ranges and the flags of a box. Device memory bounds both kernels.
//
// A thread reads a batch of one row. A warp merges its findings by shuffles, and goes to the shared
// keys only with news, which is rare unless the values rise throughout.
#include "base/range_keys.h"
#include "pointwise.cuh"

namespace paraconv {
namespace {

constexpr int Batch = 8;

template <class T>
__device__ __forceinline__ void merge(unsigned long long keys[2], T least, T most) {
  for (int distance = 16; distance > 0; distance /= 2) {
    least = fmin(least, __shfl_xor_sync(~0U, least, distance));
    most = fmax(most, __shfl_xor_sync(~0U, most, distance));
  }
  if (const unsigned end = (threadIdx.y * blockDim.x + threadIdx.x) % 32; end < 2)
    if (const auto key = pc_key_of(end ? most : -least); key > __ldcg(&keys[end]))
      atomicMax(&keys[end], key);
}

template <class T>
__device__ __forceinline__ void merge(pc_range_keys &keys, const T (&values)[Batch]) {
  T all[2] = {INFINITY, -INFINITY}, finite[2] = {INFINITY, -INFINITY};
#pragma unroll
  for (const T value : values) {
    all[0] = fmin(all[0], value), all[1] = fmax(all[1], value);
    if (isfinite(value))
      finite[0] = fmin(finite[0], value), finite[1] = fmax(finite[1], value);
  }
  merge(keys.all, all[0], all[1]);
  merge(keys.finite, finite[0], finite[1]);
}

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
  merge(found->keys, least, most);
}

// A block's group is a component, or the squared magnitude after the last.
template <class T, class In>
__global__ void __launch_bounds__(PointThreads)
    ranges(const __grid_constant__ pc_block_grid grid, const Size size, const pc_array array,
           int components, pc_range_keys *keys) {
  const Block block = this_block(grid);
  const In *row = &value_at<In>(array, 0, min(block.y + int(threadIdx.y), size.y - 1), block.z, 0);
  const auto at = [&](int i, int component) {
    return row[min(block.x + int(threadIdx.x + i * blockDim.x), size.x - 1) * array.stride[0] +
               component * array.component_stride];
  };
  if (block.group < components) {
    T values[Batch];
#pragma unroll
    for (int i = 0; i < Batch; i++)
      values[i] = T(at(i, block.group));
    merge(keys[block.group], values);
    return;
  }
  double squares[Batch] = {};
  for (int c = 0; c < components; c++)
#pragma unroll
    for (int i = 0; i < Batch; i++) { // not fused, to give the host's bits
      const auto value = double(at(i, c));
      squares[i] = __dadd_rn(squares[i], __dmul_rn(value, value));
    }
  merge(keys[components], squares);
}

// Calls launch_as(T(), In(), grid, block) for the type of `array`.
template <class Launch>
cudaError_t launch_scan(const pc_array *array, const int64_t size[3], int groups,
                        Launch launch_as) {
  const int64_t threads[3] = {(size[0] + Batch - 1) / Batch, size[1], size[2]};
  const int width = pc_threads_along_x(threads, PointThreads), height = PointThreads / width;
  const pc_block_grid grid = pc_cover_with_blocks(size, groups, width * Batch, height, 1);
#define PC_SCAN_CASE(name, In) \
  if (array->type == (name)) \
    return launch_as(std::conditional_t<feeds<float, In>, float, double>(), static_cast<In>(0), \
                     grid, dim3(width, height));
  PC_EACH_TYPE(PC_SCAN_CASE)
  return cudaErrorInvalidValue;
}

} // namespace
} // namespace paraconv

using namespace paraconv;

cudaError_t pc_launch_scan(const pc_queue *queue, const pc_array *array, const int64_t size[3],
                           int32_t components, const pc_marks *marks, int wanted,
                           pc_findings *found) {
  return launch_scan(array, size, components, [&](auto work, auto in, auto grid, dim3 block) {
    using T = decltype(work);
    return launch(queue, scan<T, decltype(in)>, grid, block, 0, Size{int(size[0]), int(size[1])},
                  *array, MissingMarks<T>::of(*marks), wanted, found);
  });
}

cudaError_t pc_launch_ranges(const pc_queue *queue, const pc_array *array, const int64_t size[3],
                             int32_t components, pc_range_keys *keys) {
  const auto groups = int(pc_range_count(components));
  return launch_scan(array, size, groups, [&](auto work, auto in, auto grid, dim3 block) {
    return launch(queue, ranges<decltype(work), decltype(in)>, grid, block, 0,
                  Size{int(size[0]), int(size[1])}, *array, int(components), keys);
  });
}
