// Moves reals whose rows are the source's columns, or fills rows with zeros. A block turns a tile
// in shared memory, so that both sides move whole cache lines. Device memory bounds it.
#include "pointwise.cuh"

namespace paraconv {
namespace {

constexpr int Side = 64, Rows = PointThreads / Side, Each = Side / Rows;

template <class T>
__global__ void __launch_bounds__(PointThreads)
    transpose(const __grid_constant__ pc_block_grid grid, const Size size, const pc_array from,
              const pc_array to) {
  __shared__ T tile[Side][Side + 1];
  const Block block = this_block(grid);
  const int along = threadIdx.x, across = threadIdx.y;
  const int width = size.x - block.x, height = size.y - block.y;
  if (from.data) {
    const T *source = &value_at<T>(from, block.x + across, block.y + along, block.z, 0);
    T values[Each];
#pragma unroll
    for (int i = 0; i < Each; i++, source += Rows * from.stride[0])
      values[i] = along < height && across + i * Rows < width ? __ldg(source) : 0;
#pragma unroll
    for (int i = 0; i < Each; i++)
      tile[along][across + i * Rows] = values[i];
    __syncthreads();
  }
  T *target = &value_at<T>(to, block.x + along, block.y + across, block.z, 0);
#pragma unroll
  for (int i = 0; i < Each; i++, target += Rows * to.stride[1])
    if (along < width && across + i * Rows < height)
      *target = from.data ? tile[across + i * Rows][along] : 0;
}

} // namespace
} // namespace paraconv

cudaError_t pc_launch_transpose(const pc_queue *queue, const pc_array *from, const pc_array *to,
                                const int64_t size[3]) {
  using namespace paraconv;
  return launch(queue, to->type == PARACONV_FLOAT32 ? transpose<float> : transpose<double>,
                pc_cover_with_blocks(size, 1, Side, Side, 1), dim3(Side, Rows), 0,
                Size{int(size[0]), int(size[1])}, *from, *to);
}
