// Separable passes of up to 129 taps (see chain.cuh): x together with y or z, or y or z alone.
//
// Device memory bounds a pass up to about 65 taps in all, and instruction issue from there.
#include "chain.cuh"

#include "base/box.h"

#include <algorithm>

namespace paraconv {
namespace {

template <class Type, int Taps>
struct PassShape {
  using T = Type;
  using Sums = Chain<T, Taps>;
  static constexpr int Rows = RunOf<T>;
  // The chain and about 64 more registers, of a multiprocessor's 512 for each thread of a block.
  static constexpr int Blocks = std::max(512 / (64 + (Taps - 1) * int(sizeof(T)) / 4), 2);
};

template <class T>
struct Pass {
  Tiled tiled;
  PassMask<T> mask;
  int components, value_bytes;
};

// The rows that a plane pass reads: two batches of values, and one of their validity.
template <class T>
struct Band {
  static constexpr int Rows = RunOf<T>, TurnPitch = PC_ODD_PITCH(Warp, int(sizeof(T)));
  int pitch;
  alignas(16) T weights[PC_PASS_MOST_TAPS + 3]; // along x

  __host__ __device__ int values(bool layered, int threads) const {
    return Rows * ((2 + layered) * pitch + threads / Warp * TurnPitch);
  }
};

// A thread's columns of the band: its own number, and that plus the block's threads, and so on.
template <class T>
class BandReader {
  static constexpr int Rows = RunOf<T>;
  const Pass<T> &pass;
  const RowTable<T> &rows;
  int pitch, width;
  int64_t *offsets; // of each column in bytes, and its marks
  uint8_t *marks;
  bool marked = false;

public:
  __device__ __forceinline__ BandReader(const Pass<T> &of, const RowTable<T> &table,
                                        const Block &block, int columns, int row_pitch,
                                        void *memory)
      : pass(of), rows(table), pitch(row_pitch),
        width(min(columns, of.tiled.size[0] - block.x) + of.tiled.taps[0] - 1),
        offsets(static_cast<int64_t *>(memory)),
        marks(reinterpret_cast<uint8_t *>(offsets + pitch)) {
    const pc_sampler &in = pass.tiled.in;
    const pc_image plane = pc_look_up(&in.map[2], block.z);
#pragma unroll 1
    for (int x = threadIdx.x; x < width; x += blockDim.x) {
      const pc_image column = pc_look_up(&in.map[0], block.x + x);
      offsets[x] = (pc_offset(&in.array, column.index, 0, plane.index) +
                    block.group * in.array.component_stride) *
                   pass.value_bytes;
      marks[x] = column.marks + plane.marks;
      marked |= marks[x] != 0;
    }
  }

  // Values that need no conversion bypass the registers, and arrive while the thread computes.
  __device__ __forceinline__ void fetch(int row, T *to) const {
#pragma unroll 1
    for (int x = threadIdx.x; x < width; x += blockDim.x) {
      const char *column = static_cast<const char *>(pass.tiled.in.array.data) + offsets[x];
      with_type<T>(pass.tiled.in.array.type, [&](auto zero) {
        using In = decltype(zero);
        if constexpr (std::is_same_v<In, T>) {
          rows.copy(row, column, to + x, pitch);
        } else {
          In stored[Rows];
#pragma unroll
          for (int r = 0; r < Rows; r++)
            stored[r] = __ldg(reinterpret_cast<const In *>(column + rows.offsets[row + r]));
#pragma unroll
          for (int r = 0; r < Rows; r++)
            to[r * pitch + x] = T(stored[r]);
        }
      });
    }
    __pipeline_commit();
  }

  // Waits for the batch, and applies the mask and the boundary. Ends with a barrier.
  __device__ __forceinline__ void deliver(int row, T *values, T *valid) const {
    const PassMask<T> &mask = pass.mask;
    __pipeline_wait_prior(0);
    if (mask.layered) {
      __syncthreads();
#pragma unroll 1
      for (int x = threadIdx.x; x < width; x += blockDim.x) {
        T stored[Rows];
#pragma unroll
        for (int r = 0; r < Rows; r++)
          stored[r] = values[r * pitch + x];
#pragma unroll
        for (int r = 0; r < Rows; r++) {
          const bool dropped = mask.drop_nan & !mask.marks.is_valid(stored[r]);
          if (dropped)
            values[r * pitch + x] = 0;
          valid[r * pitch + x] = dropped ? 0 : 1;
        }
      }
    }
    const bool whole_rows = rows.is_marked(row);
    if (marked || whole_rows)
#pragma unroll 1
      for (int x = threadIdx.x; x < width; x += blockDim.x)
        if (whole_rows || marks[x])
          pad(row, marks[x], values + x, valid + x);
    __syncthreads();
  }

private:
  __device__ __forceinline__ void pad(int row, int column_marks, T *values, T *valid) const {
#pragma unroll 2
    for (int r = 0; r < Rows; r++, values += pitch, valid += pitch) {
      const int all = column_marks + rows.marks[row + r];
      *values = PC_PADDED(*values, all, T(pass.tiled.in.wall));
      if (pass.mask.layered) {
        *valid = pc_is_outside(all) ? 0 : pc_is_constant(all) ? 1 : *valid;
        *values = *valid == 0 ? 0 : *values;
      }
    }
  }
};

// Along x, with a thread on a run of one row; then each warp turns its results through shared
// memory, and they enter the chains. This also takes whatever input must be converted or masked.
template <class Shape, class T = typename Shape::T>
__global__ void __launch_bounds__(StreamThreads, Shape::Blocks)
    plane_pass(const __grid_constant__ pc_block_grid grid, const __grid_constant__ Pass<T> pass,
               const __grid_constant__ Band<T> band,
               const __grid_constant__ typename Shape::Sums::Taps taps) {
  constexpr int Rows = Shape::Rows, TurnPitch = Band<T>::TurnPitch;
  extern __shared__ __align__(16) char shared[];
  const Tiled &tiled = pass.tiled;
  const Block marching = this_block(grid), block = {marching.group, marching.x, marching.z,
                                                    marching.y};
  const bool layered = pass.mask.layered;
  const int lane = threadIdx.x % Warp, warp = threadIdx.x / Warp, columns = Warp >> layered;
  const int batch = Rows * band.pitch;
  T *const values = reinterpret_cast<T *>(shared), *const valid = values + 2 * batch;
  T *const turn = valid + layered * batch + warp * Rows * TurnPitch;
  int64_t *const tables = reinterpret_cast<int64_t *>(values + band.values(layered, blockDim.x));

  const RowTable<T> rows(tiled, block.y, grid.length[2], pass.value_bytes, tables + 2 * band.pitch);
  const BandReader<T> reader(pass, rows, block, grid.length[0], band.pitch, tables);
  const int x = block.x + warp * columns + (lane & (columns - 1));
  BatchWriter<T> writer(tiled, pass.mask, {block.group, x, block.y, block.z}, pass.components,
                        x < tiled.size[0] ? rows.outputs : 0);
  const int run = lane / Rows * Rows;
  const int start = lane % Rows * band.pitch + warp * columns + (run & (columns - 1));
  typename Shape::Sums chain;

  for (int row = -Rows, now = 0; row < rows.count; row += Rows, now = batch - now) {
    if (row >= 0)
      reader.deliver(row, values + now, valid);
    if (row + Rows < rows.count)
      reader.fetch(row + Rows, values + batch - now);
    if (row < 0)
      continue;
    T along_x[Rows] = {}, sums[Rows];
    slide<1>((run < columns ? values + now : valid) + start, band.weights, tiled.taps[0], along_x);
    write_vectors(along_x, turn + lane % Rows * TurnPitch + run);
    __syncwarp();
#pragma unroll
    for (int r = 0; r < Rows; r++)
      along_x[r] = turn[r * TurnPitch + lane];
    chain.advance(taps, row - rows.lead, rows.outputs, along_x, sums);
    if (row >= rows.lead)
      writer.write(sums);
  }
}

// Batches that a column pass has in shared memory: all but one are on their way.
constexpr int Stages = 3;

// Threads share nothing here, so they take the columns of all planes and components in the order
// in which those lie in the output.
template <class Shape, class T = typename Shape::T>
__global__ void __launch_bounds__(StreamThreads, Shape::Blocks)
    column_pass(const __grid_constant__ pc_block_grid grid, const __grid_constant__ Pass<T> pass,
                const __grid_constant__ typename Shape::Sums::Taps taps) {
  constexpr int Rows = Shape::Rows, Batch = Rows * StreamThreads;
  extern __shared__ __align__(16) char shared[];
  const Tiled &tiled = pass.tiled;
  const Block block = this_block(grid);
  const bool layered = pass.mask.layered, validity = layered && threadIdx.x & HalfWarp;
  const int columns = Warp >> layered;
  const int64_t number = (int64_t(block.x) * (StreamThreads / Warp) + threadIdx.x / Warp) * columns +
                         (threadIdx.x & (columns - 1));
  const int interleaved = tiled.out.component_stride == 1 ? pass.components : 1;
  const int64_t total = int64_t(tiled.size[0]) * tiled.size[2] * pass.components;
  const int64_t own = min(number, total - 1), sample = own / interleaved;
  const int64_t line = sample / tiled.size[0], plane = line / tiled.size[2];
  const Block at = {int(own - sample * interleaved + plane), int(sample - line * tiled.size[0]),
                    block.z, int(line - plane * tiled.size[2])};

  T *const slots = reinterpret_cast<T *>(shared) + threadIdx.x;
  const RowTable<T> rows(tiled, at.y, grid.length[2], sizeof(T),
                         shared + Stages * Batch * sizeof(T));
  const pc_image x = pc_look_up(&tiled.in.map[0], at.x), z = pc_look_up(&tiled.in.map[2], at.z);
  const char *column = reinterpret_cast<const char *>(
      static_cast<const T *>(tiled.in.array.data) + pc_offset(&tiled.in.array, x.index, 0, z.index) +
      (at.group + validity * pass.components) * tiled.in.array.component_stride);
  const int marks = x.marks + z.marks;
  const bool marked = __any_sync(WholeWarp, marks);
  BatchWriter<T> writer(tiled, pass.mask, at, pass.components, number < total ? rows.outputs : 0);
  typename Shape::Sums chain;

  constexpr int Ahead = (Stages - 1) * Rows;
  for (int row = -Ahead, stage = 0; row < rows.count; row += Rows) {
    if (row + Ahead < rows.count)
      rows.copy(row + Ahead, column, slots + stage * Batch, StreamThreads);
    __pipeline_commit();
    stage = stage == Stages - 1 ? 0 : stage + 1;
    if (row < 0)
      continue;
    __pipeline_wait_prior(Stages - 1);
    T *const slot = slots + stage * Batch;
    if (marked || rows.is_marked(row)) {
      const T wall = validity ? pass.mask.valid_wall : T(tiled.in.wall);
#pragma unroll 2
      for (int r = 0; r < Rows; r++) {
        const int all = marks + rows.marks[row + r];
        const T value = slot[r * StreamThreads];
        // Only the valid samples are turned about the wall, and validity itself is not.
        const T other = __shfl_xor_sync(WholeWarp, value, HalfWarp);
        const T pivot = !layered || pc_is_constant(all) ? wall
                        : validity                      ? value
                                                        : wall * (other * pass.mask.per_valid_wall);
        slot[r * StreamThreads] = PC_PADDED(value, all, pivot);
      }
    }
    T values[Rows], sums[Rows];
#pragma unroll
    for (int r = 0; r < Rows; r++)
      values[r] = slot[r * StreamThreads];
    chain.advance(taps, row - rows.lead, rows.outputs, values, sums);
    if (row >= rows.lead)
      writer.write(sums);
  }
}

// Blocks of `width` columns that march along the grid's third axis, in whole batches and no
// further than a table of rows should hold.
template <class Shape>
pc_block_grid stream_grid(const pc_queue *queue, const Tiled &tiled, int64_t columns, int planes,
                          int groups, int width, int threads) {
  constexpr int Longest = 1024;
  const int64_t size[3] = {columns, planes, tiled.size[1]};
  const int slots = queue->multiprocessors * (Shape::Blocks * StreamThreads / threads);
  int64_t length =
      pc_cover_with_marches(size, groups, width, 1, tiled.taps[1] - 1, slots).length[2];
  length = pc_ceil_div(length, pc_ceil_div(length, Longest));
  return pc_cover_with_blocks(size, groups, width, 1,
                              RowTable<typename Shape::T>::in_batches(int(length)));
}

template <class T>
const T *weights_of(const pc_taps &taps) {
  static const T one = 1;
  return taps.weights ? static_cast<const T *>(taps.host_weights) : &one;
}

template <class Shape, class T = typename Shape::T>
cudaError_t launch_shape(const pc_queue *queue, const pc_convolution &job, int second) {
  Pass<T> pass = {tiled_of(job, second), {}, job.components,
                  int(paraconv_type_size(job.in.array.type))};
  if (job.mask) {
    pass.mask = {true,
                 job.last,
                 job.mask->drop_nan,
                 job.mask->keep_holes,
                 MissingMarks<T>::of(job.mask->marks),
                 T(job.kernel_sum),
                 T(job.valid_wall),
                 T(1 / job.valid_wall),
                 job.own};
    std::swap(pass.mask.own.stride[1], pass.mask.own.stride[second]);
  }
  const Tiled &tiled = pass.tiled;
  const bool layered = pass.mask.layered;
  const typename Shape::Sums::Taps taps(weights_of<T>(job.taps[second]), tiled.taps[1]);

  if (!job.taps[0].weights && job.in.array.type == job.type && !(layered && job.first)) {
    const int64_t columns = int64_t(tiled.size[0]) * tiled.size[2] * job.components;
    const pc_block_grid grid = stream_grid<Shape>(
        queue, tiled, pc_ceil_div(columns, StreamThreads >> layered), 1, 1, 1, StreamThreads);
    return launch(queue, column_pass<Shape>, grid, StreamThreads,
                  Stages * Shape::Rows * StreamThreads * sizeof(T) +
                      RowTable<T>::bytes(grid.length[2], tiled.taps[1]),
                  pass, taps);
  }

  // The fewest warps that cover a row with as few blocks as the most would.
  const int64_t warps = pc_ceil_div(tiled.size[0], Warp >> layered);
  const int threads = Warp * int(pc_ceil_div(warps, pc_ceil_div(warps, StreamThreads / Warp)));
  Band<T> band = {PC_ODD_PITCH((threads >> layered) + tiled.taps[0] - 1, int(sizeof(T)))};
  memcpy(band.weights, weights_of<T>(job.taps[0]), tiled.taps[0] * sizeof(T));
  const pc_block_grid grid = stream_grid<Shape>(queue, tiled, tiled.size[0], tiled.size[2],
                                                job.components, threads >> layered, threads);
  return launch(queue, plane_pass<Shape>, grid, threads,
                band.values(layered, threads) * sizeof(T) + 2 * band.pitch * sizeof(int64_t) +
                    RowTable<T>::bytes(grid.length[2], tiled.taps[1]),
                pass, band, taps);
}

template <class T, int Taps = 33>
cudaError_t launch_pass(const pc_queue *queue, const pc_convolution &job) {
  const int second = job.taps[2].weights ? 2 : 1;
  if constexpr (Taps < PC_PASS_MOST_TAPS)
    if (job.taps[second].count > Taps)
      return launch_pass<T, Taps + 32>(queue, job);
  return launch_shape<PassShape<T, Taps>>(queue, job, second);
}

} // namespace
} // namespace paraconv

cudaError_t pc_launch_pass(const pc_queue *queue, const pc_convolution *convolution) {
  return convolution->type == PARACONV_FLOAT32 ? paraconv::launch_pass<float>(queue, *convolution)
                                               : paraconv::launch_pass<double>(queue, *convolution);
}
