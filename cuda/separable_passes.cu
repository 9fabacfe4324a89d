// Separable passes of up to 129 taps (see tile.cuh): x and y together, or y or z alone.
//
// Device memory bounds a pass up to about 40 taps in all, and instruction issue from there.
#include "tile.cuh"

namespace paraconv {
namespace {

// Along x, and then along y if that has taps.
template <class T>
__global__ void __launch_bounds__(TileThreads, 4)
    plane_pass(const __grid_constant__ pc_block_grid grid, const __grid_constant__ Tiled tiled) {
  using Shape = TileShape<T>;
  constexpr int Run = Shape::Run;
  const Block block = this_block(grid);
  const int pitch = Shape::in_pitch(tiled.taps[0]);
  const TileReader<T> reader(tiled, grid, block, pitch);
  reader.read(block.z);

  // The results replace the tile, a band of rows at a time. Their rows are no longer, so they never
  // reach a band still to come.
  for (int first = 0; first < reader.height; first += Shape::Height) {
    const int rows = min(Shape::Height, reader.height - first);
    const int y = first + threadIdx.x % rows, x = threadIdx.x / rows * Run;
    T sums[Run] = {};
    if (x < Shape::Width)
      slide<1>(reader.tile + y * pitch + x, static_cast<const T *>(tiled.weights[0]), tiled.taps[0],
               sums);
    __syncthreads();
    if (x < Shape::Width)
      write_vectors(sums, reader.tile + y * Shape::Pitch + x);
  }
  __syncthreads();

  const int x = threadIdx.x % Shape::Width, y = threadIdx.x / Shape::Width * Run;
  if (block.y + y >= tiled.size[1])
    return;
  const T *column = reader.tile + y * Shape::Pitch + x;
  T sums[Run] = {};
  if (tiled.weights[1]) {
    slide<Shape::Pitch>(column, static_cast<const T *>(tiled.weights[1]), tiled.taps[1], sums);
  } else {
#pragma unroll
    for (int r = 0; r < Run; r++)
      sums[r] = column[r * Shape::Pitch];
  }
  write_run(tiled, block, x, y, sums);
}

// Narrow and tall, so that the halo is a small part of what a block reads.
template <class T>
struct Strip {
  static constexpr int Run = RunOf<T>, Width = 32, Height = TileThreads * Run / Width;
};

template <class T>
__global__ void __launch_bounds__(TileThreads, 4)
    column_pass(const __grid_constant__ pc_block_grid grid, const __grid_constant__ Tiled tiled) {
  using Shape = Strip<T>;
  const Block block = this_block(grid);
  const TileReader<T> reader(tiled, grid, block, Shape::Width);
  reader.read(block.z);
  const int x = threadIdx.x % Shape::Width, y = threadIdx.x / Shape::Width * Shape::Run;
  if (block.y + y >= tiled.size[1])
    return;
  T sums[Shape::Run] = {};
  slide<Shape::Width>(reader.tile + y * Shape::Width + x, static_cast<const T *>(tiled.weights[1]),
                      tiled.taps[1], sums);
  write_run(tiled, block, x, y, sums);
}

template <class T>
cudaError_t launch_pass(const pc_queue *queue, const pc_convolution &job) {
  const Tiled tiled = tiled_of(job, job.taps[2].weights ? 2 : 1);
  if (job.taps[0].weights)
    return launch(queue, plane_pass<T>,
                  tile_grid(tiled, job.components, TileShape<T>::Width, TileShape<T>::Height),
                  TileThreads, TileShape<T>::bytes(tiled), tiled);
  using Shape = Strip<T>;
  return launch(queue, column_pass<T>,
                tile_grid(tiled, job.components, Shape::Width, Shape::Height), TileThreads,
                tile_bytes<T>(Shape::Width, Shape::Height + tiled.taps[1] - 1), tiled);
}

} // namespace
} // namespace paraconv

cudaError_t pc_launch_pass(const pc_queue *queue, const pc_convolution *convolution) {
  return convolution->type == PARACONV_FLOAT32 ? paraconv::launch_pass<float>(queue, *convolution)
                                               : paraconv::launch_pass<double>(queue, *convolution);
}
