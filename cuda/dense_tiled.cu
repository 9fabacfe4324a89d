// Dense kernels of any shape up to pc_plane_most_taps (see tile.cuh).
//
// For each plane of the kernel a block reads its tile, and each thread slides every row of weights
// along its run. The FMA units bound it from about 40 weights.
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

template <class T, bool SumsInBlocks>
struct AnyShape : TileShape<T> {
  static constexpr bool Blocked = SumsInBlocks;
  static constexpr int Widest = RunOf<T> + 1, Blocks = Blocked ? 2 : 4;
};

// Device memory bounds small kernels, and it prefers long rows and more blocks in flight.
struct SmallShape : TileShape<float, 128> {
  static constexpr bool Blocked = false;
  static constexpr int Widest = 7;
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
  constexpr bool Blocked = Shape::Blocked;
  constexpr int Run = Shape::Run;
  const Block block = this_block(grid);
  const int pitch = Shape::in_pitch(tiled.taps[0]);
  const TileReader<T> reader(tiled, grid, block, pitch);
  const int row = threadIdx.x % Shape::Height, first = threadIdx.x / Shape::Height * Run;
  const bool wanted = block.y + row < tiled.size[1] && block.x + first < tiled.size[0];
  const T *weights = static_cast<const T *>(tiled.weights[0]);

  T sums[Run] = {}, plane[Run] = {}, total[Run] = {};
  for (int z = 0; z < tiled.taps[2]; z++) {
    reader.read(block.z + z);
    const T *in = reader.tile + row * pitch + first;
#pragma unroll 1
    for (int y = 0; y < tiled.taps[1] && wanted; y += rows_per_block) {
      add_rows<Shape::Widest>(in + y * pitch, pitch, weights + (z * tiled.taps[1] + y) * row_pitch,
                              row_pitch, min(rows_per_block, tiled.taps[1] - y), tiled.taps[0],
                              sums);
      if constexpr (Blocked)
        pour(sums, plane);
    }
    if constexpr (Blocked)
      pour(plane, total);
    __syncthreads();
  }

  // Through shared memory, from runs along x to columns, which a warp writes side by side.
  write_vectors(Blocked ? total : sums, reader.tile + row * Shape::Pitch + first);
  __syncthreads();
  const int x = threadIdx.x % Shape::Width, y = threadIdx.x / Shape::Width * Run;
#pragma unroll
  for (int r = 0; r < Run; r++)
    sums[r] = reader.tile[(y + r) * Shape::Pitch + x];
  write_run(tiled, block, x, y, sums);
}

template <class Shape>
cudaError_t launch_shape(const pc_queue *queue, const pc_convolution &job) {
  const Tiled tiled = tiled_of(job, 1);
  return launch(queue, dense_tiled<Shape>,
                tile_grid(tiled, job.components, Shape::Width, Shape::Height), TileThreads,
                Shape::bytes(tiled), tiled, int(job.row_pitch),
                (Shape::Blocked ? BlockWeights : PlainSumWeights) / tiled.taps[0]);
}

template <class T>
cudaError_t launch_dense(const pc_queue *queue, const pc_convolution &job) {
  if (job.taps[0].count * job.taps[1].count * job.taps[2].count > PlainSumWeights)
    return launch_shape<AnyShape<T, true>>(queue, job);
  if (sizeof(T) == 4 && max(job.taps[0].count, job.taps[1].count) <= SmallShape::Widest)
    return launch_shape<SmallShape>(queue, job);
  return launch_shape<AnyShape<T, false>>(queue, job);
}

} // namespace
} // namespace paraconv

cudaError_t pc_launch_dense_tiled(const pc_queue *queue, const pc_convolution *convolution) {
  return convolution->type == PARACONV_FLOAT32
             ? paraconv::launch_dense<float>(queue, *convolution)
             : paraconv::launch_dense<double>(queue, *convolution);
}
