// Dense kernels of 3, 5 or 7 taps on each axis, in one march (see march.cuh).
//
// Each column of the input tile is read into registers once, and feeds the partial sums of all the
// planes that it reaches. The weights are parameters and every loop is unrolled, so nearly every
// instruction is an FMA. Device memory bounds the 3-cube, and the FMA units the others.
#include "march.cuh"

namespace paraconv {
namespace {

template <class Shape>
struct CubeWeights {
  typename Shape::T at[Shape::Taps][Shape::Taps][Shape::Taps]; // [x][y][z], the order of their use
};

template <class Shape>
__global__ void __launch_bounds__(Shape::Threads, Shape::Blocks)
    dense_cube(const __grid_constant__ pc_block_grid grid, const __grid_constant__ March march,
               const __grid_constant__ CubeWeights<Shape> weights) {
  using T = typename Shape::T;
  constexpr int Taps = Shape::Taps, Rows = Shape::Rows;
  __shared__ alignas(16)
      T tiles[2][Shape::InValues]; // in turn, so that one barrier a plane will do

  const Block block = this_block(grid);
  __shared__ typename PlaneReader<Shape>::Marks marks;
  PlaneReader<Shape> reader(march, block, marks, reinterpret_cast<int *>(tiles[0]));
  ColumnWriter<Shape> writer(march, block);
  T chain[Taps][Rows] = {};
  const int planes = planes_to_read(grid, march, block);

  reader.fetch(block.z);
  for (int plane = 0; plane < planes; plane++) {
    T *tile = tiles[plane % 2];
    reader.deliver(tile);
    if (plane + 1 < planes)
      reader.fetch(block.z + plane + 1);
    __syncthreads();
#pragma unroll
    for (int x = 0; x < Taps; x++) {
      T column[Rows + Taps - 1];
#pragma unroll
      for (int r = 0; r < Rows + Taps - 1; r++)
        column[r] = tile[(writer.y + r) * Shape::InPitch + writer.x + x];
#pragma unroll
      for (int y = 0; y < Taps; y++)
#pragma unroll
        for (int z = Taps - 1; z >= 0; z--)
#pragma unroll
          for (int r = 0; r < Rows; r++) {
            // A plane's first tap moves each partial sum one place on.
            const T sum = x + y > 0 ? chain[z][r] : z > 0 ? chain[z > 0 ? z - 1 : 0][r] : 0;
            chain[z][r] = fma(weights.at[x][y][z], column[r + y], sum);
          }
    }
    if (plane >= Taps - 1)
      writer.write(chain[Taps - 1]);
  }
}

template <class Shape>
cudaError_t launch_cube(const pc_queue *queue, const pc_convolution &job) {
  const auto *given = static_cast<const typename Shape::T *>(job.taps[0].host_weights);
  CubeWeights<Shape> weights;
  for (int z = 0; z < Shape::Taps; z++)
    for (int y = 0; y < Shape::Taps; y++)
      for (int x = 0; x < Shape::Taps; x++)
        weights.at[x][y][z] = given[(z * Shape::Taps + y) * job.row_pitch + x];
  return launch(queue, dense_cube<Shape>, march_grid<Shape>(queue, job), Shape::Threads, 0,
                march_of(job), weights);
}

} // namespace
} // namespace paraconv

using namespace paraconv;

bool pc_is_dense_cube(const pc_convolution *convolution) {
  const int taps = convolution->taps[0].count;

  return convolution->dimensions == 3 && convolution->taps[1].count == taps &&
         convolution->taps[2].count == taps &&
         (taps == 3 || taps == 5 || (taps == 7 && convolution->type == PARACONV_FLOAT32));
}

cudaError_t pc_launch_dense_cube(const pc_queue *queue, const pc_convolution *convolution) {
  const pc_convolution &job = *convolution;
  const int taps = job.taps[0].count;
  if (job.type == PARACONV_FLOAT64)
    return taps == 3 ? launch_cube<MarchShape<double, 1, 4, 16, 3>>(queue, job)
                     : launch_cube<MarchShape<double, 2, 4, 16, 2>>(queue, job);
  return taps == 3   ? launch_cube<MarchShape<float, 1, 8, 32, 3>>(queue, job)
         : taps == 5 ? launch_cube<MarchShape<float, 2, 8, 32, 2>>(queue, job)
                     : launch_cube<MarchShape<float, 3, 4, 16, 3>>(queue, job);
}
