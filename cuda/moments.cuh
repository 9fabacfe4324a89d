// What the kernels of centred moments (moments.h) share: the parts in memory, and the end of a
// pass.
//
// Between passes, the parts of three components lie in planes of 16-byte vectors.
#pragma once

#include "blocks.cuh"
#include "program/moments.h"

namespace paraconv {

constexpr int MomentThreads = 256;
constexpr int64_t Outside = INT64_MIN; // in place of an offset

#define PC_OVERLOAD(name) \
  template <class... Arguments> \
  __device__ __forceinline__ auto name(float, Arguments... all) { \
    return pc_##name##_float(all...); \
  } \
  template <class... Arguments> \
  __device__ __forceinline__ auto name(double, Arguments... all) { \
    return pc_##name##_double(all...); \
  }
PC_OVERLOAD(centre_at)
PC_OVERLOAD(merge_part)
PC_OVERLOAD(centre_part)
PC_OVERLOAD(finish_part)
#undef PC_OVERLOAD

// One group of a pass's input. Offsets count samples.
template <class T, int N, bool First, bool Weighted>
struct Parts {
  static constexpr int W = 2 * N + N * (N + 1) / 2, Values = First ? N : W;
  static constexpr int Packed = N == 3 ? Vector<T>::size : 1;
  const pc_moments_pass &pass;
  int group;
  const T *in, *shares;

  __device__ __forceinline__ Parts(const pc_moments_pass &of, int number)
      : pass(of), group(number), in(static_cast<const T *>(of.in.array.data) +
                                    number * Values * of.in.array.component_stride),
        shares(static_cast<const T *>(of.weight.data) + number * of.weight.component_stride) {}

  __device__ __forceinline__ T weight(int64_t offset) const {
    return Weighted ? __ldg(shares + offset) : T(pass.constant_weight);
  }

  template <int Count>
  __device__ __forceinline__ void read(int64_t offset, T *part) const {
    const int64_t plane = pass.in.array.component_stride;
    if constexpr (First || Packed == 1) {
      const T *from = in + offset;
#pragma unroll
      for (int v = 0; v < Count; v++, from += plane)
        part[v] = __ldg(from);
    } else {
      const int4 *from = reinterpret_cast<const int4 *>(in) + offset;
#pragma unroll
      for (int v = 0; v < Count; v += Packed, from += plane) {
        const int4 bits = __ldg(from);
        __builtin_memcpy(part + v, &bits, sizeof bits);
      }
    }
  }

  __device__ __forceinline__ void read_part(int64_t offset, T (&part)[PC_MOST_PART]) const {
    read<Values>(offset, part);
    part[W] = weight(offset);
  }

  // An empty sum, about the centre of the heaviest part if there is one.
  __device__ __forceinline__ void start(T heaviest, int64_t offset, T (&sum)[PC_MOST_PART]) const {
    T centre[4] = {};
    if (!Weighted || heaviest > 0)
      read<N>(offset, centre);
#pragma unroll
    for (int v = 0; v <= W; v++)
      sum[v] = v < N ? centre_at(T(), centre[v % N]) : 0;
  }

  template <class Value, int Count>
  __device__ __forceinline__ void write_planes(const pc_array &array, int64_t offset,
                                               const Value *values) const {
    Value *to = static_cast<Value *>(array.data) + offset + group * Count * array.component_stride;
#pragma unroll
    for (int v = 0; v < Count; v++, to += array.component_stride)
      *to = values[v];
  }

  // All of a pass's outputs have one layout.
  __device__ __forceinline__ void write_weight(int64_t offset, const T *sum) const {
    if (Weighted && pass.out_weight.data)
      write_planes<T, 1>(pass.out_weight, offset, sum + W);
  }

  __device__ __forceinline__ void write_result(int64_t offset, const T *sum) const {
    double mean[3];
    T covariance[6];
    finish_part(T(), N, Weighted ? T(0) : -T(INFINITY), sum, mean, covariance);
    write_weight(offset, sum);
    if constexpr (sizeof(T) == sizeof(double))
      write_planes<double, N>(pass.mean, offset, mean);
    write_planes<T, W - 2 * N>(pass.out, offset, covariance);
  }

  __device__ __forceinline__ void write(int64_t offset, T heaviest, T (&sum)[PC_MOST_PART]) const {
    if (pass.last)
      return write_result(offset, sum);
    write_weight(offset, sum);
    centre_part(T(), N, heaviest, sum);
    if constexpr (Packed == 1) {
      write_planes<T, W>(pass.out, offset, sum);
    } else {
      Vector<T> vectors[W / Packed];
      __builtin_memcpy(vectors, sum, sizeof vectors);
      write_planes<Vector<T>, W / Packed>(pass.out, offset, vectors);
    }
  }
};

// Calls Launcher<T, N, First, Weighted>::run for the pass.
template <template <class, int, bool, bool> class Launcher, class T, int N>
cudaError_t launch_pass_of(const pc_queue *queue, const pc_moments_pass &pass) {
  const bool weighted = pass.weight.data != nullptr;
  return (pass.first
              ? (weighted ? Launcher<T, N, true, true>::run : Launcher<T, N, true, false>::run)
              : (weighted ? Launcher<T, N, false, true>::run : Launcher<T, N, false, false>::run))(
      queue, pass);
}

template <template <class, int, bool, bool> class Launcher>
cudaError_t launch_moments(const pc_queue *queue, const pc_moments_pass &pass) {
  if (pass.in.array.type == PARACONV_FLOAT32)
    return (pass.width == 1 ? launch_pass_of<Launcher, float, 1>
                            : launch_pass_of<Launcher, float, 3>)(queue, pass);
  return (pass.width == 1 ? launch_pass_of<Launcher, double, 1>
                          : launch_pass_of<Launcher, double, 3>)(queue, pass);
}

} // namespace paraconv
