// A Gaussian's three first derivatives in one march, as in separable_fused.cuh.
//
// They share the input tile and the smoothing along x, so a sample takes 8 lines of taps and not 9,
// and only the gradient or its magnitude goes to device memory. Instruction issue bounds it.
#include "separable_fused.cuh"

namespace paraconv {
namespace {

struct GradientStore {
  pc_array magnitude;
  int64_t stride;
  float direction[3][3];
  bool turns;
};

// Scaled, so that no square leaves a float's range.
__device__ __forceinline__ float norm_of(const float (&g)[3]) {
  const float size = fabsf(g[0]) + fabsf(g[1]) + fabsf(g[2]);
  const float gain = size > 0x1p50f ? 0x1p-70f : size < 0x1p-50f ? 0x1p90f : 1;
  const float back = size > 0x1p50f ? 0x1p70f : size < 0x1p-50f ? 0x1p-90f : 1;
  const float x = gain * g[0], y = gain * g[1], z = gain * g[2];
  float root;
  asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(fmaf(x, x, fmaf(y, y, z * z))));
  return back * root;
}

template <int Rows>
__device__ __forceinline__ void store_gradient(const March &march, const GradientStore &store,
                                               const int (&at)[4], const float (&sums)[3][Rows]) {
  const auto place = [&](const pc_array &array) {
    return static_cast<float *>(array.data) + pc_offset(&array, at[0], at[1], at[2]) +
           at[3] * array.component_stride;
  };
  const int rows = at[0] < march.size[0] ? march.size[1] - at[1] : 0;
  float g[Rows][3];
#pragma unroll
  for (int i = 0; i < 3 * Rows; i++)
    g[i / 3][i % 3] = sums[i % 3][i / 3];
  if (store.turns)
#pragma unroll
    for (int i = 0; i < 3 * Rows; i++)
      g[i / 3][i % 3] = fmaf(sums[0][i / 3], store.direction[0][i % 3],
                             fmaf(sums[1][i / 3], store.direction[1][i % 3],
                                  sums[2][i / 3] * store.direction[2][i % 3]));
  if (march.out.data) {
    float *out = place(march.out);
#pragma unroll
    for (int r = 0; r < Rows; r++, out += march.out.stride[1])
      if (r < rows)
        out[0] = g[r][0], out[store.stride] = g[r][1], out[2 * store.stride] = g[r][2];
  }
  if (store.magnitude.data) {
    float *out = place(store.magnitude);
#pragma unroll
    for (int r = 0; r < Rows; r++, out += store.magnitude.stride[1])
      if (r < rows)
        *out = norm_of(g[r]);
  }
}

template <class Shape, int Run, bool Exact>
__global__ void __launch_bounds__(Shape::Threads, Shape::Blocks)
    fused_gradient(const __grid_constant__ pc_block_grid grid, const __grid_constant__ March march,
                   const __grid_constant__ FusedTaps<Shape> smooth,
                   const __grid_constant__ FusedTaps<Shape> slope,
                   const __grid_constant__ GradientStore store) {
  constexpr int Rows = Shape::Rows, Halo = 2 * Shape::Radius, Runs = Shape::Width / Run;
  constexpr int Pitch = PC_ODD_PITCH(Shape::Width, 4);
  __shared__ alignas(16) float tile[Shape::InValues], rows[2][Shape::InHeight * Pitch];
  __shared__ typename PlaneReader<Shape>::Marks marks;

  const Block block = this_block(grid);
  PlaneReader<Shape> reader(march, block, marks, reinterpret_cast<int *>(tile));
  const int own_x = threadIdx.x % Shape::Width, own_y = threadIdx.x / Shape::Width * Rows;
  float chains[3][Halo][Rows];
#pragma unroll
  for (int i = 0; i < 3 * Halo * Rows; i++)
    chains[i % 3][i / 3 % Halo][i / 3 / Halo] = -0.0f;
  const int planes = planes_to_read(grid, march, block);

  reader.fetch(block.z);
  for (int plane = 0; plane < planes; plane++) {
    reader.deliver(tile);
    if (plane + 1 < planes)
      reader.fetch(block.z + plane + 1);
    __syncthreads();
#pragma unroll 1
    for (int item = threadIdx.x; item < Runs * Shape::InHeight; item += Shape::Threads) {
      const int y = item % Shape::InHeight, x = item / Shape::InHeight * Run;
      float in[Run + Halo], out[Run];
      read_vectors(&tile[y * Shape::InPitch + x], in);
      filter<Exact, 1>(slope.along[0], march.taps[0], in, out);
      write_vectors(out, &rows[0][y * Pitch + x]);
      filter<Exact, 1>(smooth.along[0], march.taps[0], in, out);
      write_vectors(out, &rows[1][y * Pitch + x]);
    }
    __syncthreads();

    float column[Rows + Halo], sums[3][Rows];
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
      if (axis < 2)
#pragma unroll
        for (int r = 0; r < Rows + Halo; r++)
          column[r] = rows[axis][(own_y + r) * Pitch + own_x];
      filter<Exact, 1>((axis == 1 ? slope : smooth).along[1], march.taps[1], column, sums[axis]);
      advance<Exact>((axis == 2 ? slope : smooth).along[2], march.taps[2], chains[axis],
                     sums[axis]);
    }
    if (const int z = plane - (march.taps[2] - 1); z >= 0)
      store_gradient(march, store, {block.x + own_x, block.y + own_y, block.z + z, block.group},
                     sums);
  }
}

template <int Radius, int Rows, int Width, int Height, int Blocks, int Run, bool Exact>
cudaError_t launch_gradient(const pc_queue *queue, const pc_convolution &job) {
  using Shape = MarchShape<float, Radius, Rows, Height, Blocks, 1, Width>;
  const pc_gradient &gradient = *job.gradient;
  GradientStore store = {gradient.magnitude, gradient.stride, {}, false};
  for (int i = 0; i < 9; i++) {
    store.direction[i / 3][i % 3] = float(gradient.direction[i / 3][i % 3]);
    store.turns |= gradient.direction[i / 3][i % 3] != (i % 4 == 0);
  }
  return launch(queue, fused_gradient<Shape, Run, Exact>, march_grid<Shape>(queue, job),
                Shape::Threads, 0, march_of(job), fused_taps<Shape>(job.taps),
                fused_taps<Shape>(gradient.slopes), store);
}

} // namespace
} // namespace paraconv

cudaError_t pc_launch_fused_gradient(const pc_queue *queue, const pc_convolution *convolution,
                                     int32_t * /*flags*/) {
  using namespace paraconv;
  const pc_convolution &job = *convolution;
  if (has_taps(job, 17))
    return launch_gradient<8, 4, 32, 16, 2, 8, true>(queue, job);
  if (has_taps(job, 13))
    return launch_gradient<6, 4, 32, 32, 1, 4, true>(queue, job);
  if (has_taps(job, 9))
    return launch_gradient<4, 6, 64, 24, 1, 8, true>(queue, job);
  return (most_taps(job) > 9 ? launch_gradient<8, 3, 32, 24, 1, 4, false>
                             : launch_gradient<4, 3, 32, 24, 2, 4, false>)(queue, job);
}
