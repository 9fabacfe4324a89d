// What all kernels share: a block's place in the grid, 16-byte vectors, and launching.
#pragma once

#include "launch.h"
#include "launch_geometry.h"

#include <type_traits>

#ifdef __clang__ // which lacks these two of nvcc's stores
template <class T>
__device__ void __stcs(T *to, T value) { // NOLINT(bugprone-reserved-identifier)
  __builtin_nontemporal_store(value, to);
}

template <class T>
__device__ void __stcg(T *to, T value) { // NOLINT(bugprone-reserved-identifier)
  *to = value;
}
#endif

namespace paraconv {

struct Block {
  int group, x, y, z; // of its first sample
};

__device__ __forceinline__ Block this_block(const pc_block_grid &grid) {
  const unsigned column = pc_divide(blockIdx.x, grid.by[0]), row = pc_divide(column, grid.by[1]);
  const unsigned layer = pc_divide(row, grid.by[2]);
  return {int(blockIdx.x - column * grid.groups),
          int(column - row * grid.count[0]) * grid.length[0],
          int(row - layer * grid.count[1]) * grid.length[1], int(layer) * grid.length[2]};
}

template <class T>
struct alignas(16) Vector {
  static constexpr int size = 16 / sizeof(T);
  T value[size];
};

// Reads whole vectors: `from` is aligned, and may be read up to the next multiple.
template <class T, int Count>
__device__ __forceinline__ void read_vectors(const T *from, T (&to)[Count]) {
#pragma unroll
  for (int i = 0; i < Count; i += Vector<T>::size) {
    const Vector<T> vector = *reinterpret_cast<const Vector<T> *>(from + i);
#pragma unroll
    for (int j = 0; j < Vector<T>::size; j++)
      if (i + j < Count)
        to[i + j] = vector.value[j];
  }
}

template <class T, int Count>
__device__ __forceinline__ void write_vectors(const T (&from)[Count], T *to) {
  static_assert(Count % Vector<T>::size == 0);
#pragma unroll
  for (int i = 0; i < Count; i += Vector<T>::size) {
    Vector<T> vector;
#pragma unroll
    for (int j = 0; j < Vector<T>::size; j++)
      vector.value[j] = from[i + j];
    *reinterpret_cast<Vector<T> *>(to + i) = vector;
  }
}

template <class T>
constexpr paraconv_type type_of = sizeof(T) == 4 ? PARACONV_FLOAT32 : PARACONV_FLOAT64;

// Whether a plan that computes in T can have input of type In.
template <class T, class In>
constexpr bool feeds = sizeof(T) == 8 || sizeof(In) <= 2 || std::is_same_v<In, float>;

// Calls `function` with a zero of the input's type.
template <class T, class Function>
__device__ __forceinline__ void with_type(paraconv_type type, Function function) {
  if (type == type_of<T>) {
    function(T{});
    return;
  }
#define PC_TYPE_CASE(name, In) \
  if constexpr (feeds<T, In> && !std::is_same_v<T, In>) \
    if (type == (name)) \
      function(static_cast<In>(0));
  PC_EACH_TYPE(PC_TYPE_CASE)
#undef PC_TYPE_CASE
}

// base + index times bytes, in one instruction. Left to itself the compiler holds indices as 64
// bits and spends four.
__device__ __forceinline__ const void *address(const void *base, int index, int bytes) {
  const void *sum;
  asm volatile("mad.wide.s32 %0, %1, %2, %3;" : "=l"(sum) : "r"(index), "r"(bytes), "l"(base));
  return sum;
}

// Exact for a gain of 1 or 2. Rounding toward zero stops a finite sum at the largest value.
__device__ __forceinline__ float with_gain(float sum, float gain) { return __fmul_rz(sum, gain); }
__device__ __forceinline__ double with_gain(double sum, float gain) { return __dmul_rz(sum, gain); }

// pc_marks in the work type.
template <class T>
struct MissingMarks {
  T marker, tolerance, least, most;

  static MissingMarks of(const pc_marks &marks) {
    return {T(marks.marker), T(marks.tolerance), T(marks.least), T(marks.most)};
  }
  __device__ __forceinline__ bool is_marker(T value) const {
    return fabs(value - marker) <= tolerance;
  }
  __device__ __forceinline__ bool is_valid(T value) const {
    return (fabs(value - marker) > tolerance) & (value >= least) & (value <= most);
  }
};

// Writes a column of results, or as much of it as `rows` allows. Only one thread adds to a value,
// so the atomic is there just because nothing has to wait for it.
template <class T, int Rows>
__device__ __forceinline__ void write_column(T *out, int64_t stride, int rows, bool accumulate,
                                             float gain, const T (&values)[Rows]) {
  if (rows >= Rows && !accumulate) {
#pragma unroll
    for (int r = 0; r < Rows; r++, out += stride)
      *out = with_gain(values[r], gain);
    return;
  }
  asm volatile("" : "+l"(stride)); // or these addresses would be worked out ahead of the branch
  if (accumulate) {                // a later term, or NaN: neither has a gain
#pragma unroll
    for (int r = 0; r < Rows; r++, out += stride)
      if (r < rows)
        atomicAdd(out, values[r]);
    return;
  }
#pragma unroll
  for (int r = 0; r < Rows; r++, out += stride)
    if (r < rows)
      *out = with_gain(values[r], gain);
}

template <class... Parameters, class... Arguments>
cudaError_t launch(const pc_queue *queue, void (*kernel)(Parameters...), const pc_block_grid &grid,
                   dim3 threads, size_t shared_bytes, const Arguments &...arguments) {
  constexpr size_t without_asking = 48 << 10, on_every_device = 64 << 10;
  if (grid.blocks == 0)
    return cudaErrorInvalidConfiguration;
  // Always the same amount, since another thread may be about to launch the same kernel.
  if (shared_bytes > without_asking) {
    const cudaError_t status =
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, on_every_device);
    if (status != cudaSuccess)
      return status;
  }
  const cudaLaunchConfig_t config = {grid.blocks, threads, shared_bytes, queue->stream, nullptr, 0};
  return cudaLaunchKernelEx(&config, kernel, grid, arguments...);
}

} // namespace paraconv
