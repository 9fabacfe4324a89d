// The frame of the kernels that touch each sample of a box once. Device memory bounds them.
#pragma once

#include "blocks.cuh"

namespace paraconv {

constexpr int PointThreads = 256;

struct Size {
  int x, y;
};

// An Operation has `read(x, y, z, component)`, and `write(x, y, z, component, what read gave)`,
// which returns its flags. A thread does Operation::Batch reads before its first write, so that
// they are in flight together.
template <class Operation>
__global__ void __launch_bounds__(PointThreads)
    pointwise(const __grid_constant__ pc_block_grid grid, const Size size,
              const __grid_constant__ Operation operation, int32_t *flags) {
  const Block block = this_block(grid);
  const int x = block.x + threadIdx.x, y = block.y + threadIdx.y;
  if (y >= size.y)
    return;
  decltype(operation.read(0, 0, 0, 0)) values[Operation::Batch];
  int found = 0;
#pragma unroll
  for (int i = 0; i < Operation::Batch; i++)
    if (const int at = x + i * blockDim.x; at < size.x)
      values[i] = operation.read(at, y, block.z, block.group);
#pragma unroll
  for (int i = 0; i < Operation::Batch; i++)
    if (const int at = x + i * blockDim.x; at < size.x)
      found |= operation.write(at, y, block.z, block.group, values[i]);
  if (found && (found & ~*flags))
    atomicOr(flags, found);
}

template <class Operation>
cudaError_t launch_pointwise(const pc_queue *queue, const int64_t size[3], int components,
                             const Operation &operation, int32_t *flags = nullptr) {
  const int width = pc_threads_along_x(size, PointThreads), height = PointThreads / width;
  return launch(queue, pointwise<Operation>,
                pc_cover_with_blocks(size, components, width * Operation::Batch, height, 1),
                dim3(width, height), 0, Size{int(size[0]), int(size[1])}, operation, flags);
}

template <class T>
__device__ __forceinline__ T &value_at(const pc_array &array, int x, int y, int z, int component) {
  return static_cast<T *>(
      array.data)[pc_offset(&array, x, y, z) + component * array.component_stride];
}

} // namespace paraconv
