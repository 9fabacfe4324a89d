// The frame of the kernels whose taps are counted at run time.
//
// A block copies a rectangle of one plane, with its halo, into shared memory. A thread then slides
// the taps over a run of outputs that it holds in registers, so that one read feeds a run of FMAs.
#pragma once

#include "blocks.cuh"

#include <cuda_pipeline_primitives.h>

namespace paraconv {

constexpr int TileThreads = 256;

// Outputs of one thread: 64 bytes.
template <class T>
constexpr int RunOf = 64 / sizeof(T);

// The kernels' view of a convolution. Its second axis may be the field's z, and its third then y.
struct Tiled {
  pc_sampler in;
  pc_array out;
  int size[3], taps[3];
  const void *weights[2];
  bool accumulate;
  float gain;
};

inline Tiled tiled_of(const pc_convolution &job, int second) {
  Tiled tiled = {
      job.in,         job.out,        {}, {}, {job.taps[0].weights, job.taps[second].weights},
      job.accumulate, float(job.gain)};
  const int axes[3] = {0, second, 3 - second};
  for (int i = 0; i < 3; i++) {
    tiled.in.map[i] = job.in.map[axes[i]];
    tiled.in.array.stride[i] = job.in.array.stride[axes[i]];
    tiled.out.stride[i] = job.out.stride[axes[i]];
    tiled.size[i] = int(job.size[axes[i]]);
    tiled.taps[i] = job.taps[axes[i]].count;
  }
  return tiled;
}

inline pc_block_grid tile_grid(const Tiled &tiled, int components, int width, int height) {
  const int64_t size[3] = {tiled.size[0], tiled.size[1], tiled.size[2]};
  return pc_cover_with_blocks(size, components, width, height, 1);
}

// Shared memory holds the tile, then an offset and a byte of marks for each column and row.
template <class T>
size_t tile_bytes(int pitch, int height) {
  return size_t(pitch) * height * sizeof(T) + size_t(pitch + height) * (sizeof(int64_t) + 1);
}

// Most tiles lie inside a contiguous field of the work type, and are copied in the widest words
// that their alignment allows. The others go through a table of each column's and row's offset and
// marks. Values that need no conversion bypass the registers, so all of a thread's are in flight at
// once.
template <class T>
class TileReader {
  static constexpr int Warps = TileThreads / 32;
  const Tiled &tiled;
  const Block &block;
  int pitch, width;
  int64_t *offsets;
  uint8_t *marks;
  bool inside, marked = false;

  __device__ __forceinline__ int64_t first_index(int axis) const {
    return tiled.in.map[axis].start + (axis ? block.y : block.x) - tiled.in.map[axis].begin;
  }

  __device__ __forceinline__ bool unfolded(int axis, int count) const {
    return first_index(axis) >= 0 &&
           first_index(axis) + count <= tiled.in.map[axis].end - tiled.in.map[axis].begin;
  }

  template <int Bytes>
  __device__ __forceinline__ void copy_words(const T *corner) const {
    constexpr unsigned Values = Bytes / sizeof(T);
    const unsigned words = width / Values, rows = TileThreads / words;
    const unsigned x = threadIdx.x % words * Values, first = threadIdx.x / words;
    const int64_t stride = tiled.in.array.stride[1];
    const T *from = corner + first * stride + x;
    T *to = tile + first * pitch + x;
#pragma unroll 1
    for (int y = first < rows ? first : height; y < height;
         y += rows, from += rows * stride, to += rows * pitch)
      __pipeline_memcpy_async(to, from, Bytes);
  }

  __device__ __forceinline__ void copy_inside(const T *plane) const {
    const T *corner = plane + first_index(1) * tiled.in.array.stride[1] + first_index(0);
    const unsigned grain = unsigned(reinterpret_cast<uintptr_t>(corner)) |
                           unsigned(tiled.in.array.stride[1] | width) * sizeof(T);
    if (grain % 16 == 0)
      copy_words<16>(corner);
    else if (sizeof(T) == 8 || grain % 8 == 0)
      copy_words<8>(corner);
    else
      copy_words<sizeof(T)>(corner);
  }

  template <class In>
  __device__ __forceinline__ void copy_mapped(const In *plane) const {
    constexpr int Batch = 5;
    constexpr bool converts = !std::is_same_v<In, T>;
    const int64_t *rows = offsets + width;
#pragma unroll 1
    for (int x = threadIdx.x % 32; x < width; x += 32) {
      const In *column = plane + offsets[x];
#pragma unroll 1
      for (int y = threadIdx.x / 32; y < height; y += Batch * Warps) {
        const In *from[Batch];
        In value[Batch];
        T *to = tile + y * pitch + x;
#pragma unroll
        for (int i = 0; i < Batch; i++) {
          from[i] = column + rows[min(y + i * Warps, height - 1)];
          if constexpr (converts)
            value[i] = __ldg(from[i]);
        }
#pragma unroll
        for (int i = 0; i < Batch; i++, to += Warps * pitch) {
          if (y + i * Warps >= height)
            continue;
          if constexpr (converts)
            *to = T(value[i]);
          else
            __pipeline_memcpy_async(to, from[i], sizeof(T));
        }
      }
    }
  }

  __device__ __forceinline__ void pad(int plane_marks) const {
#pragma unroll 1
    for (int x = threadIdx.x % 32; x < width; x += 32)
#pragma unroll 1
      for (int y = threadIdx.x / 32; y < height; y += Warps)
        if (const int all = plane_marks + (marked ? marks[x] + marks[width + y] : 0))
          tile[y * pitch + x] = PC_PADDED(tile[y * pitch + x], all, T(tiled.in.wall));
    __syncthreads();
  }

public:
  T *tile;
  int height; // rows that some output needs. The rest of the tile is left as it is, and never used

  __device__ __forceinline__ TileReader(const Tiled &of, const pc_block_grid &grid, const Block &at,
                                        int row_pitch)
      : tiled(of), block(at), pitch(row_pitch) {
    extern __shared__ __align__(16) char shared[];
    tile = reinterpret_cast<T *>(shared);
    width = min(grid.length[0], tiled.size[0] - block.x) + tiled.taps[0] - 1;
    height = min(grid.length[1], tiled.size[1] - block.y) + tiled.taps[1] - 1;
    offsets = reinterpret_cast<int64_t *>(tile + pitch * (grid.length[1] + tiled.taps[1] - 1));
    marks = reinterpret_cast<uint8_t *>(offsets + width + height);
    inside = tiled.in.array.type == type_of<T> && tiled.in.array.stride[0] == 1 &&
             unfolded(0, width) && unfolded(1, height);
    if (inside)
      return;
#pragma unroll 1
    for (int i = threadIdx.x; i < width + height; i += TileThreads) {
      const int axis = i >= width;
      const pc_image image =
          pc_look_up(&tiled.in.map[axis], axis ? block.y + i - width : block.x + i);
      offsets[i] = image.index * tiled.in.array.stride[axis];
      marks[i] = image.marks;
      marked |= image.marks != 0;
    }
    marked = __syncthreads_or(marked);
  }

  // Ends with a barrier.
  __device__ __forceinline__ void read(int z) const {
    const pc_array &array = tiled.in.array;
    const pc_image plane = pc_look_up(&tiled.in.map[2], z);
    const int64_t first = plane.index * array.stride[2] + block.group * array.component_stride;
    if (inside)
      copy_inside(static_cast<const T *>(array.data) + first);
    else
      with_type<T>(array.type, [&](auto zero) {
        copy_mapped(static_cast<const decltype(zero) *>(array.data) + first);
      });
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    if (marked || plane.marks)
      pad(plane.marks);
  }
};

// Adds Taps taps to a run of sums whose inputs lie Stride apart.
template <int Taps, int Stride, class T, int Run>
__device__ __forceinline__ void add_taps(const T *in, const T *weights, T (&sums)[Run]) {
  T weight[Taps], value[Run + Taps - 1];
  read_vectors(weights, weight);
  if constexpr (Stride == 1)
    read_vectors(in, value);
#pragma unroll
  for (int i = 0; i < Run + Taps - 1; i++) {
    if constexpr (Stride > 1)
      value[i] = in[i * Stride];
#pragma unroll
    for (int k = 0; k < Taps; k++)
      if (i - k >= 0 && i - k < Run)
        sums[i - k] = fma(weight[k], value[i], sums[i - k]);
  }
}

// Calls `function` with `count`, which lies from Least to Most, as a type.
template <int Least, int Most, class Function>
__device__ __forceinline__ void with_count(int count, Function function) {
  constexpr int Middle = (Least + Most) / 2;
  if constexpr (Least == Most)
    function(std::integral_constant<int, Least>{});
  else if (count <= Middle)
    with_count<Least, Middle>(count, function);
  else
    with_count<Middle + 1, Most>(count, function);
}

// Writes a run of outputs down one column of the block.
template <class T, int Run>
__device__ __forceinline__ void write_run(const Tiled &tiled, const Block &block, int x, int y,
                                          const T (&sums)[Run]) {
  if (block.x + x >= tiled.size[0])
    return;
  T *out = static_cast<T *>(tiled.out.data) +
           pc_offset(&tiled.out, block.x + x, block.y + y, block.z) +
           block.group * tiled.out.component_stride;
  write_column(out, tiled.out.stride[1], tiled.size[1] - block.y - y, tiled.accumulate, tiled.gain,
               sums);
}

// A block in which each thread has one run along x, or one along y.
template <class Type, int Columns = 64>
struct TileShape {
  using T = Type;
  static constexpr int Run = RunOf<T>, Width = Columns, Height = TileThreads * Run / Width;
  static constexpr int Pitch = PC_ODD_PITCH(Width, int(sizeof(T))); // of results along x

  __host__ __device__ static int in_pitch(int taps) {
    return PC_ODD_PITCH(Width + taps - 1, int(sizeof(T)));
  }
  static size_t bytes(const Tiled &tiled) {
    return tile_bytes<T>(in_pitch(tiled.taps[0]), Height + tiled.taps[1] - 1);
  }
};

} // namespace paraconv
