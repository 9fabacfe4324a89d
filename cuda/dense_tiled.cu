// Dense kernels of any shape up to pc_plane_most_taps (see tile.cuh).
//
// For each plane of input a block reads its tile, and each thread slides every row of weights along
// its run, for each of the block's planes of outputs. The FMA units bound it from about 40 weights.
#include "tile.cuh"

namespace paraconv {
namespace {

// Up to this many weights, one float sum stays within the error bound. Past it, blocks of up to
// BlockWeights add up to planes, and those to the total.
constexpr int PlainSumWeights = 343, BlockWeights = 256;

template <class T, int Run>
__device__ __forceinline__ void pour(T (&from)[Run], T (&into)[Run]) {
#pragma unroll
  for (int r = 0; r < Run; r++) {
    into[r] += from[r];
    from[r] = 0;
  }
}

// Adds some rows of weights. The width is chosen outside the loop, which then holds little but
// FMAs.
template <int Widest, class T, int Run>
__device__ __forceinline__ void add_rows(const T *in, int pitch, const T *weights, int row_pitch,
                                         int rows, int taps, T (&sums)[Run]) {
#pragma unroll 1
  for (; taps > 0; in += Run, weights += Run) {
    const int piece = taps > Widest ? Run : taps;
    with_count<1, Widest>(piece, [&](auto width) {
      const T *values = in, *row = weights;
#pragma unroll 1
      for (int y = 0; y < rows; y++, values += pitch, row += row_pitch)
        add_taps<decltype(width)::value, 1>(values, row, sums);
    });
    taps -= piece;
  }
}

// `Levels` of sums: the total alone, also those of its planes, or also those of their blocks. With
// two, the registers hold four planes of outputs, which share most of their reads.
template <class T, int LevelsOfSums>
struct AnyShape : TileShape<T> {
  static constexpr int Levels = LevelsOfSums, Depth = Levels == 2 ? 4 : 1;
  static constexpr int Widest = RunOf<T> + 1, Blocks = Levels > 1 ? 2 : 4;
};

// Device memory bounds small kernels, and it prefers long rows and more blocks in flight.
struct SmallShape : TileShape<float, 128> {
  static constexpr int Levels = 1, Depth = 1, Widest = 7;
#if __CUDA_ARCH__ == 750
  static constexpr int Blocks = 4; // all that Turing holds
#else
  static constexpr int Blocks = 5;
#endif
};

template <class Shape>
__global__ void __launch_bounds__(TileThreads, Shape::Blocks)
    dense_tiled(const __grid_constant__ pc_block_grid grid, const __grid_constant__ Tiled tiled,
                const int row_pitch, const int rows_per_block) {
  using T = typename Shape::T;
  constexpr int Run = Shape::Run, Levels = Shape::Levels, Depth = Shape::Depth;
  const Block block = this_block(grid);
  const int pitch = Shape::in_pitch(tiled.taps[0]);
  const TileReader<T> reader(tiled, grid, block, pitch);
  const int row = threadIdx.x % Shape::Height, first = threadIdx.x / Shape::Height * Run;
  const bool wanted = block.y + row < tiled.size[1] && block.x + first < tiled.size[0];
  const T *weights = static_cast<const T *>(tiled.weights[0]);

  const int depth = Depth == 1 ? 1 : min(Depth, tiled.size[2] - block.z);

  T sums[Run] = {}, plane[Run] = {}, totals[Depth][Run] = {};
  for (int z = 0; z < tiled.taps[2] + depth - 1; z++) {
    reader.read(block.z + z);
    const T *in = reader.tile + row * pitch + first;
    const int end = Depth == 1 ? 1 : min(depth, z + 1);
#pragma unroll 1
    for (int layer = Depth == 1 ? 0 : max(0, z + 1 - tiled.taps[2]); layer < end; layer++) {
      const T *rows = weights + (z - layer) * tiled.taps[1] * row_pitch;
#pragma unroll 1
      for (int y = 0; y < tiled.taps[1] && wanted; y += rows_per_block) {
        add_rows<Shape::Widest>(in + y * pitch, pitch, rows + y * row_pitch, row_pitch,
                                min(rows_per_block, tiled.taps[1] - y), tiled.taps[0], sums);
        if constexpr (Levels == 3)
          pour(sums, plane);
      }
      if constexpr (Levels > 1)
        with_count<0, Depth - 1>(layer, [&](auto known) {
          pour(Levels == 3 ? plane : sums, totals[decltype(known)::value]);
        });
    }
    __syncthreads();
  }

  // Through shared memory, from runs along x to columns, which a warp writes side by side.
  const int x = threadIdx.x % Shape::Width, y = threadIdx.x / Shape::Width * Run;
#pragma unroll
  for (int layer = 0; layer < Depth; layer++) {
    if (layer >= depth)
      break;
    if (layer > 0)
      __syncthreads();
    write_vectors(Levels > 1 ? totals[layer] : sums, reader.tile + row * Shape::Pitch + first);
    __syncthreads();
#pragma unroll
    for (int r = 0; r < Run; r++)
      sums[r] = reader.tile[(y + r) * Shape::Pitch + x];
    write_run(tiled, {block.group, block.x, block.y, block.z + layer}, x, y, sums);
  }
}

template <class Shape>
cudaError_t launch_shape(const pc_queue *queue, const pc_convolution &job) {
  const Tiled tiled = tiled_of(job, 1);
  return launch(
      queue, dense_tiled<Shape>,
      pc_cover_with_blocks(job.size, job.components, Shape::Width, Shape::Height, Shape::Depth),
      TileThreads, Shape::bytes(tiled), tiled, int(job.row_pitch),
      (Shape::Levels > 1 ? BlockWeights : PlainSumWeights) / tiled.taps[0]);
}

template <class T>
cudaError_t launch_dense(const pc_queue *queue, const pc_convolution &job) {
  const int plane = job.taps[0].count * job.taps[1].count;
  if (plane * job.taps[2].count > PlainSumWeights)
    return plane <= BlockWeights ? launch_shape<AnyShape<T, 2>>(queue, job)
                                 : launch_shape<AnyShape<T, 3>>(queue, job);
  if (sizeof(T) == 4 && pc_max(job.taps[0].count, job.taps[1].count) <= SmallShape::Widest)
    return launch_shape<SmallShape>(queue, job);
  return launch_shape<AnyShape<T, 1>>(queue, job);
}

} // namespace
} // namespace paraconv

cudaError_t pc_launch_dense_tiled(const pc_queue *queue, const pc_convolution *convolution) {
  return convolution->type == PARACONV_FLOAT32
             ? paraconv::launch_dense<float>(queue, *convolution)
             : paraconv::launch_dense<double>(queue, *convolution);
}
