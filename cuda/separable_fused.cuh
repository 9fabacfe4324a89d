// A separable kernel along all three axes in one march (see march.cuh).
//
// Per plane: x from the input tile to a second one in shared memory, with a thread on a run of one
// row; y from there to registers; z as a chain of partial sums, each of which moves one place on as
// its tap is added. Device memory bounds it up to 9 taps, and instruction issue from there.
#pragma once

#include "march.cuh"

namespace paraconv {

// Taps along x and y start their arrays; those along z end theirs, where the chain ends.
template <class Shape>
struct FusedTaps {
  typename Shape::T along[3][Shape::Taps];
};

struct Mask {
  MissingMarks<float> marks;
  float scale;
  bool drop_nan, keep_holes;
};

// Unless Exact, only the first `taps` count. The rest are skipped, as a zero would spread NaN.
template <bool Exact, int Step, class T, int Taps, int Outputs, int Inputs>
__device__ __forceinline__ void filter(const T (&weights)[Taps], int taps, const T (&in)[Inputs],
                                       T (&out)[Outputs]) {
#pragma unroll
  for (int i = 0; i < Outputs; i++)
    out[i] = weights[0] * in[i];
#pragma unroll
  for (int k = 1; k < Taps; k++) {
    if (!Exact && k >= taps)
      break;
#pragma unroll
    for (int i = 0; i < Outputs; i++)
      out[i] = fma(weights[k], in[i + k * Step], out[i]);
  }
}

// Adds a plane to the chain, and replaces it by the sum that this completes.
template <bool Exact, class T, int Taps, int Rows>
__device__ __forceinline__ void advance(const T (&weights)[Taps], int taps,
                                        T (&chain)[Taps - 1][Rows], T (&plane)[Rows]) {
  T done[Rows];
#pragma unroll
  for (int r = 0; r < Rows; r++)
    done[r] = fma(weights[Taps - 1], plane[r], chain[Taps - 2][r]);
#pragma unroll
  for (int k = Taps - 2; k >= 0; k--) {
    if (!Exact && k < Taps - taps)
      break;
#pragma unroll
    for (int r = 0; r < Rows; r++)
      chain[k][r] = k ? fma(weights[k], plane[r], chain[k ? k - 1 : 0][r]) : weights[0] * plane[r];
  }
#pragma unroll
  for (int r = 0; r < Rows; r++)
    plane[r] = done[r];
}

template <class Reader>
__device__ __forceinline__ void deliver_masked(const Reader &reader, const Mask &mask, float wall,
                                               float *values, float *valid) {
  reader.deliver(
      [&](int i, float value) {
        const bool dropped = mask.drop_nan & !mask.marks.is_valid(value);
        values[i] = dropped ? 0 : value;
        valid[i] = dropped ? 0 : 1;
      },
      [&](int i, int marks) {
        valid[i] = pc_is_outside(marks) ? 0 : pc_is_constant(marks) ? 1 : valid[i];
        values[i] = valid[i] == 0 ? 0 : PC_PADDED(values[i], marks, wall);
      });
}

// Masked, it carries two layers through the same steps: the valid values, and ones for them.
template <class Shape, bool Exact, bool Masked>
__global__ void __launch_bounds__(Shape::Threads, Shape::Blocks)
    fused_separable(const __grid_constant__ pc_block_grid grid, const __grid_constant__ March march,
                    const __grid_constant__ FusedTaps<Shape> weights, const Mask mask) {
  using T = typename Shape::T;
  constexpr int Layers = Masked ? 2 : 1, Rows = Shape::Rows, Halo = 2 * Shape::Radius;
  constexpr int Run = Shape::Group > 1 ? 4 * Shape::Group : 32 / sizeof(T),
                Runs = Shape::Width / Run;
  constexpr int Pitch = PC_ODD_PITCH(Shape::Width, int(sizeof(T)));
  __shared__ alignas(16) T tile[Layers][Shape::InValues], rows[Layers][Shape::InHeight * Pitch];

  const Block block = this_block(grid);
  __shared__ typename PlaneReader<Shape>::Marks marks;
  PlaneReader<Shape> reader(march, block, marks, reinterpret_cast<int *>(tile[0]));
  ColumnWriter<Shape> writer(march, block);
  T chain[Layers][Halo][Rows];
#pragma unroll
  for (int i = 0; i < Layers * Halo * Rows;
       i++) // adding this changes no bit, not even a zero's sign
    chain[i / (Halo * Rows)][i / Rows % Halo][i % Rows] = T(-0.0);
  uint64_t holes = 0; // Rows bits for each plane, the newest lowest
  const int planes = planes_to_read(grid, march, block);

  reader.fetch(block.z);
  for (int plane = 0; plane < planes; plane++) {
    if constexpr (Masked)
      deliver_masked(reader, mask, float(march.in.wall), tile[0], tile[1]);
    else
      reader.deliver(tile[0]);
    if (plane + 1 < planes)
      reader.fetch(block.z + plane + 1);
    __syncthreads();

    // Neighbouring threads take neighbouring rows, whose odd pitches keep the banks apart.
#pragma unroll 1
    for (int item = threadIdx.x; item < Layers * Runs * Shape::InHeight; item += Shape::Threads) {
      const int y = item % Shape::InHeight, x = item / Shape::InHeight % Runs * Run;
      const int layer = Masked ? item / (Shape::InHeight * Runs) : 0;
      T in[Run + Halo * Shape::Group], out[Run];
      read_vectors(&tile[layer][y * Shape::InPitch + x], in);
      filter<Exact, Shape::Group>(weights.along[0], march.taps[0], in, out);
      write_vectors(out, &rows[layer][y * Pitch + x]);
    }
    if (Masked && mask.keep_holes) {
      const T *centre = &tile[Layers - 1][(writer.y + (march.taps[1] - 1) / 2) * Shape::InPitch +
                                          writer.x + (march.taps[0] - 1) / 2];
      holes <<= Rows;
#pragma unroll
      for (int r = 0; r < Rows; r++)
        holes |= unsigned(centre[r * Shape::InPitch] == 0) << r;
    }
    __syncthreads();

    T sums[Layers][Rows];
#pragma unroll
    for (int layer = 0; layer < Layers; layer++) {
      T column[Rows + Halo];
#pragma unroll
      for (int r = 0; r < Rows + Halo; r++)
        column[r] = rows[layer][(writer.y + r) * Pitch + writer.x];
      filter<Exact, 1>(weights.along[1], march.taps[1], column, sums[layer]);
      advance<Exact>(weights.along[2], march.taps[2], chain[layer], sums[layer]);
    }
    if (plane < march.taps[2] - 1)
      continue;
    if constexpr (Masked) {
      static_assert(Rows * (Shape::Radius + 1) <= 64);
      const unsigned hole = unsigned(holes >> Rows * (march.taps[2] / 2));
#pragma unroll
      for (int r = 0; r < Rows; r++)
        sums[0][r] = sums[1][r] > 0 && !(hole >> r & 1)
                         ? sums[0][r] / (sums[1][r] * march.gain) * mask.scale
                         : T(NAN);
    }
    writer.write(sums[0]);
  }
}

inline int most_taps(const pc_convolution &job) {
  return max(job.taps[0].count, max(job.taps[1].count, job.taps[2].count));
}

inline bool has_taps(const pc_convolution &job, int taps) {
  return job.taps[0].count == taps && job.taps[1].count == taps && job.taps[2].count == taps;
}

template <class Shape, bool Exact, bool Masked = false>
cudaError_t launch_fused(const pc_queue *queue, const pc_convolution &job) {
  FusedTaps<Shape> weights = {};
  for (int axis = 0; axis < 3; axis++) {
    const pc_taps &taps = job.taps[axis];
    for (int k = 0; k < taps.count; k++)
      weights.along[axis][k + (axis == 2 ? Shape::Taps - taps.count : 0)] =
          static_cast<const typename Shape::T *>(taps.host_weights)[k];
  }
  Mask mask = {};
  if (Masked)
    mask = {MissingMarks<float>::of(job.mask->marks), float(job.kernel_sum), job.mask->drop_nan,
            job.mask->keep_holes};
  return launch(queue, fused_separable<Shape, Exact, Masked>, march_grid<Shape>(queue, job),
                Shape::Threads, 0, march_of(job), weights, mask);
}

} // namespace paraconv
