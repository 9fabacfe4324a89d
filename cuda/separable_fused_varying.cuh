// The fused separable kernel's taps along stretched axes, where each output has its own.
//
// Shared memory holds a row of taps for each column and row of the block, and for the planes ahead.
// A warp reads one or two of them at a time. A tap that its output does not reach is NaN there, and
// is skipped, as a zero would spread NaN.
#pragma once

#include "kernel/stencil.h"
#include "march.cuh"

namespace paraconv {

// The rows of pc_taps, or NULL for an even axis.
struct VaryingRows {
  const void *along[3];
};

template <class Shape>
struct alignas(16) VaryingTaps {
  using T = typename Shape::T;
  static constexpr int Pitch =
      (Shape::Taps + Vector<T>::size - 1) / Vector<T>::size * Vector<T>::size;
  static constexpr int Ahead = 32; // planes that share one wait for their taps
  T x[Shape::Width][Pitch], y[Shape::Height][Pitch], z[Ahead][Pitch];

  __device__ __forceinline__ static T tap(const VaryingRows &rows, const March &march, int axis,
                                          int output, int k) {
    if (!rows.along[axis] || output < 0 || output >= march.size[axis])
      return T(NAN);
    const T *row =
        static_cast<const T *>(rows.along[axis]) + int64_t(output) * (PC_SPAN + march.taps[axis]);
    k -= int(row[0]);
    return k >= 0 && k < int(row[1]) ? row[PC_SPAN + k] : T(NAN);
  }

  __device__ __forceinline__ void fill_plane(const VaryingRows &rows, const March &march,
                                             const Block &block) {
    for (int i = threadIdx.x; i < Shape::Width * Pitch; i += Shape::Threads)
      x[i / Pitch][i % Pitch] = tap(rows, march, 0, block.x + i / Pitch, i % Pitch);
    for (int i = threadIdx.x; i < Shape::Height * Pitch; i += Shape::Threads)
      y[i / Pitch][i % Pitch] = tap(rows, march, 1, block.y + i / Pitch, i % Pitch);
  }

  // A plane's row has its tap in each output that it feeds, and ends where the chain does.
  __device__ __forceinline__ void fill_ahead(const VaryingRows &rows, const March &march,
                                             const Block &block, int plane) {
    if (plane % Ahead || !rows.along[2])
      return;
#pragma unroll 1
    for (int i = threadIdx.x; i < Ahead * Pitch; i += Shape::Threads) {
      const int k = i % Pitch - (Shape::Taps - march.taps[2]);
      z[i / Pitch][i % Pitch] = tap(rows, march, 2, block.z + plane + i / Pitch - k, k);
    }
  }

  __device__ __forceinline__ const T *at_plane(int plane) const { return z[plane % Ahead]; }
};

template <class T>
__device__ __forceinline__ void add_unless_absent(T weight, T value, T &sum) {
  if (!isnan(weight))
    sum = fma(weight, value, sum);
}

template <class T, int Pitch, int Inputs, int Outputs>
__device__ __forceinline__ void filter_varying(const T (*rows)[Pitch], int taps,
                                               const T (&in)[Inputs], T (&out)[Outputs]) {
  constexpr int Taps = Inputs - Outputs + 1, Size = Vector<T>::size;
#pragma unroll
  for (int i = 0; i < Outputs; i++)
    out[i] = 0;
#pragma unroll
  for (int first = 0; first < Taps; first += Size) {
    if (first && first >= taps)
      break;
#pragma unroll
    for (int i = 0; i < Outputs; i++) {
      T weights[Size];
      read_vectors(&rows[i][first], weights);
#pragma unroll
      for (int k = 0; k < Size; k++)
        if (first + k < Taps)
          add_unless_absent(weights[k], in[i + first + k], out[i]);
    }
  }
}

// Adds a plane to the chain, and replaces it by the sum that this completes.
template <class T, int Halo, int Rows>
__device__ __forceinline__ void advance_varying(const T *row, int taps, T (&chain)[Halo][Rows],
                                                T (&plane)[Rows]) {
  T weights[Halo + 1], done[Rows];
  read_vectors(row, weights);
#pragma unroll
  for (int k = Halo; k >= 0; k--) {
    if (k < Halo && k + taps <= Halo)
      break;
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      T sum = k ? chain[k ? k - 1 : 0][r] : 0;
      add_unless_absent(weights[k], plane[r], sum);
      (k < Halo ? chain[k < Halo ? k : 0][r] : done[r]) = sum;
    }
  }
#pragma unroll
  for (int r = 0; r < Rows; r++)
    plane[r] = done[r];
}

} // namespace paraconv
