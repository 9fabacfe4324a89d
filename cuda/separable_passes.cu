// Separable passes of up to 129 taps (see chain.cuh): x together with y or z, or y or z alone.
//
// Device memory bounds a pass up to about 50 taps in all, and instruction issue from there.
#include "chain.cuh"

#include "base/box.h"

#include <algorithm>

namespace paraconv {

extern __shared__ __align__(16) char pass_memory[];

namespace {

template <class Type, int Taps>
struct PassShape {
  using T = Type;
  using Sums = Chain<T, Taps>;
  static constexpr int Rows = RunOf<T>;
  // A multiprocessor has 512 registers for each thread of a block, and 64 go beside the chain.
  static constexpr int Blocks = std::clamp(512 / (64 + (Taps - 1) * int(sizeof(T)) / 4), 2, 4);

  // The shared memory of a plane pass: a warp's results along x, and the bands of input rows.
  static constexpr int TurnPitch = PC_ODD_PITCH(Warp, int(sizeof(T)));
  static constexpr int Pitch = PC_ODD_PITCH(StreamThreads + Taps - 1, int(sizeof(T)));
  struct Plane {
    T turn[StreamThreads / Warp][Rows * TurnPitch];
    const char *columns[Pitch];
    alignas(16) uint8_t marks[Pitch];
  };
  static constexpr int Band = Rows * Pitch;

  struct AlongX {
    alignas(16) T weights[Taps + 3];
  };
};

// Brings in a thread's columns of a band: its own number, that plus the block's threads, and so on.
template <class Shape, class T = typename Shape::T>
class BandReader {
  static constexpr int Rows = Shape::Rows, Pitch = Shape::Pitch;
  const Pass<T> &pass;
  typename Shape::Plane &table;
  int width;

  template <class Visit>
  __device__ __forceinline__ void each_column(Visit visit) const {
#pragma unroll 1
    for (int x = threadIdx.x; x < width; x += blockDim.x)
      visit(x);
  }

  // Converts a batch of one column, by the array's own stride if there is no short one.
  __device__ __forceinline__ static void load(const pc_array &array, const char *column,
                                              const int (&rows)[Rows], int stride, T *to) {
    with_type<T>(array.type, [&](auto zero) {
      const auto *first = reinterpret_cast<const decltype(zero) *>(column);
      decltype(zero) stored[Rows];
      if (stride) {
#pragma unroll
        for (int r = 0; r < Rows; r++)
          stored[r] = __ldg(row_at(first, rows[r], stride));
      } else {
#pragma unroll
        for (int r = 0; r < Rows; r++)
          stored[r] = __ldg(first + rows[r] * array.stride[1]);
      }
#pragma unroll
      for (int r = 0; r < Rows; r++)
        to[r * Pitch] = T(stored[r]);
    });
  }

  __device__ __forceinline__ void split(T *values, T *valid) const {
    T stored[Rows];
#pragma unroll
    for (int r = 0; r < Rows; r++)
      stored[r] = values[r * Pitch];
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      const bool kept = pass.mask.marks.is_valid(stored[r]) | !pass.mask.drop_nan;
      if (!kept)
        values[r * Pitch] = 0;
      valid[r * Pitch] = kept;
    }
  }

  __device__ __forceinline__ void pad(const uint8_t *row_marks, int marks, T *values,
                                      T *valid) const {
#pragma unroll 4
    for (int r = 0; r < Rows; r++, values += Pitch, valid += Pitch) {
      const int all = marks + row_marks[r];
      *values = PC_PADDED(*values, all, T(pass.tiled.in.wall));
      if (pass.mask.layered) {
        *valid = pc_is_outside(all) ? 0 : pc_is_constant(all) ? 1 : *valid;
        *values = *valid == 0 ? 0 : *values;
      }
    }
  }

public:
  int marks = 0; // of all of them

  __device__ __forceinline__ BandReader(const Pass<T> &of, typename Shape::Plane &shared,
                                        const Block &block, int columns)
      : pass(of), table(shared),
        width(min(columns, of.tiled.size[0] - block.x) + of.tiled.taps[0] - 1) {
    const pc_sampler &in = pass.tiled.in;
    const pc_image plane = pc_look_up(&in.map[2], block.z);
    each_column([&](int x) {
      const pc_image column = pc_look_up(&in.map[0], block.x + x);
      const int64_t offset = pc_offset(&in.array, column.index, 0, plane.index) +
                             block.group * in.array.component_stride;
      table.columns[x] = static_cast<const char *>(in.array.data) + offset * pass.in_bytes;
      marks |= table.marks[x] = column.marks + plane.marks;
    });
  }

  // Values that need no conversion bypass the registers, and arrive while the thread computes.
  __device__ __forceinline__ void fetch(const RowTable<T> &rows, int row, T *to) const {
    const pc_array &array = pass.tiled.in.array;
    if (array.type == type_of<T> && pass.in_stride) {
      each_column([&](int x) {
        rows.template copy<Pitch>(row, reinterpret_cast<const T *>(table.columns[x]),
                                  pass.in_stride, to + x);
      });
    } else {
      int indices[Rows];
      read_vectors(rows.indices + row, indices);
      each_column([&](int x) { load(array, table.columns[x], indices, pass.in_stride, to + x); });
    }
    __pipeline_commit();
  }

  // Waits for the band, and applies the mask and the boundary. Ends with a barrier.
  __device__ __forceinline__ void deliver(const RowTable<T> &rows, int row, T *values,
                                          T *valid) const {
    __pipeline_wait_prior(0);
    if (pass.mask.layered) {
      __syncthreads();
      each_column([&](int x) { split(values + x, valid + x); });
    }
    if (rows.marked)
      each_column([&](int x) {
        if (table.marks[x] | rows.is_marked(row))
          pad(rows.marks + row, table.marks[x], values + x, valid + x);
      });
    __syncthreads();
  }
};

// Any number of taps goes in unrolled pieces of a run's length. The last has code for its exact
// length, since taps of zero would spread NaN, and takes up to one more, as most counts are odd.
template <class T, int Run>
__device__ __forceinline__ void slide(const T *in, const T *weights, int taps, T (&sums)[Run]) {
#pragma unroll 1
  for (; taps > Run + 1; taps -= Run, in += Run, weights += Run)
    add_taps<Run, 1>(in, weights, sums);
  with_count<1, Run + 1>(taps,
                         [&](auto last) { add_taps<decltype(last)::value, 1>(in, weights, sums); });
}

// Along x, with a thread on a run of one row; then each warp turns its results through shared
// memory, and they enter the chains. This also takes whatever input must be converted or masked.
// Two bands of values take turns, and a third holds their validity.
template <class Shape, class T = typename Shape::T>
__global__ void __launch_bounds__(StreamThreads, Shape::Blocks)
    plane_pass(const __grid_constant__ pc_block_grid grid, const __grid_constant__ Pass<T> pass,
               const __grid_constant__ typename Shape::AlongX along_x,
               const __grid_constant__ typename Shape::Sums::Taps taps) {
  constexpr int Rows = Shape::Rows, Band = Shape::Band;
  auto &plane = *reinterpret_cast<typename Shape::Plane *>(pass_memory);
  T *const bands = reinterpret_cast<T *>(&plane + 1), *const valid = bands + 2 * Band;
  const Tiled &tiled = pass.tiled;
  Block block = this_block(grid);
  block = {block.group, block.x, block.z, block.y};
  const bool layered = pass.mask.layered;
  const int lane = threadIdx.x % Warp, warp = threadIdx.x / Warp, columns = Warp >> layered;

  const BandReader<Shape> reader(pass, plane, block, grid.length[0]);
  const RowTable<T> rows(tiled, block.y, grid.length[2], pass.in_step, reader.marks,
                         valid + layered * Band);
  const int x = block.x + warp * columns + (lane & (columns - 1));
  BatchWriter<T> writer(pass, {block.group, x, block.y, block.z},
                        x < tiled.size[0] ? rows.outputs : 0);
  const int run = lane / Rows * Rows;
  const int start = lane % Rows * Shape::Pitch + warp * columns + (run & (columns - 1));
  typename Shape::Sums chain;

  for (int row = -Rows, now = 0; row < rows.count; row += Rows, now = Band - now) {
    if (row >= 0)
      reader.deliver(rows, row, bands + now, valid);
    if (row + Rows < rows.count)
      reader.fetch(rows, row + Rows, bands + Band - now);
    if (row < 0)
      continue;
    T values[Rows] = {}, sums[Rows];
    slide(bands + (run < columns ? now : 2 * Band) + start, along_x.weights, tiled.taps[0], values);
    write_vectors(values, plane.turn[warp] + lane % Rows * Shape::TurnPitch + run);
    __syncwarp();
#pragma unroll
    for (int r = 0; r < Rows; r++)
      values[r] = plane.turn[warp][r * Shape::TurnPitch + lane];
    chain.advance(taps, row - rows.lead, rows.outputs, values, sums);
    if (row >= rows.lead)
      writer.write(sums, row - rows.lead);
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
  const Tiled &tiled = pass.tiled;
  const Block block = this_block(grid);
  const bool layered = pass.mask.layered, validity = layered && threadIdx.x & HalfWarp;
  const int columns = Warp >> layered;
  const int64_t number =
      (int64_t(block.x) * (StreamThreads / Warp) + threadIdx.x / Warp) * columns +
      (threadIdx.x & (columns - 1));
  const int interleaved = tiled.out.component_stride == 1 ? pass.components : 1;
  const int64_t total = int64_t(tiled.size[0]) * tiled.size[2] * pass.components;
  const int64_t own = min(number, total - 1), sample = own / interleaved;
  const int64_t line = sample / tiled.size[0], plane = line / tiled.size[2];
  const Block at = {int(own - sample * interleaved + plane), int(sample - line * tiled.size[0]),
                    block.z, int(line - plane * tiled.size[2])};

  T *const slots = reinterpret_cast<T *>(pass_memory) + threadIdx.x;
  const pc_image x = pc_look_up(&tiled.in.map[0], at.x), z = pc_look_up(&tiled.in.map[2], at.z);
  const T *column = static_cast<const T *>(tiled.in.array.data) +
                    pc_offset(&tiled.in.array, x.index, 0, z.index) +
                    (at.group + validity * pass.components) * tiled.in.array.component_stride;
  const int marks = x.marks + z.marks;
  const RowTable<T> rows(tiled, at.y, grid.length[2], pass.in_step, marks,
                         pass_memory + Stages * Batch * sizeof(T));
  BatchWriter<T> writer(pass, at, number < total ? rows.outputs : 0);
  typename Shape::Sums chain;

  constexpr int Ahead = (Stages - 1) * Rows;
  for (int row = -Ahead, stage = 0; row < rows.count; row += Rows) {
    if (row + Ahead < rows.count)
      rows.template copy<StreamThreads>(row + Ahead, column, pass.in_stride, slots + stage * Batch);
    __pipeline_commit();
    stage = stage == Stages - 1 ? 0 : stage + 1;
    if (row < 0)
      continue;
    __pipeline_wait_prior(Stages - 1);
    T *const slot = slots + stage * Batch;
    if (rows.marked && __any_sync(WholeWarp, marks | rows.is_marked(row))) {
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
      writer.write(sums, row - rows.lead);
  }
}

// Blocks of `width` columns that march along the grid's third axis, in whole batches and no
// further than a table of rows should hold.
template <class Shape>
pc_block_grid stream_grid(const pc_queue *queue, const Pass<typename Shape::T> &pass,
                          int64_t columns, int planes, int groups, int width, int threads) {
  const Tiled &tiled = pass.tiled;
  const int longest = pass.mask.layered ? 512 : 1024;
  const int64_t size[3] = {columns, planes, tiled.size[1]};
  const int slots = queue->multiprocessors * (Shape::Blocks * StreamThreads / threads);
  int64_t length =
      pc_cover_with_marches(size, groups, width, 1, tiled.taps[1] - 1, slots).length[2];
  length = pc_ceil_div(length, pc_ceil_div(length, longest));
  return pc_cover_with_blocks(size, groups, width, 1,
                              RowTable<typename Shape::T>::in_batches(int(length)));
}

template <class T>
const T *weights_of(const pc_taps &taps) {
  static const T one = 1;
  return taps.weights ? static_cast<const T *>(taps.host_weights) : &one;
}

inline pc_array turned(pc_array array, int second) {
  std::swap(array.stride[1], array.stride[second]);
  return array;
}

template <class T>
PassMask<T> mask_of(const pc_convolution &job) {
  return {true,
          job.last,
          job.mask->drop_nan,
          job.mask->keep_holes,
          MissingMarks<T>::of(job.mask->marks),
          T(job.kernel_sum),
          T(job.valid_wall),
          T(1 / job.valid_wall)};
}

template <class T>
Pass<T> pass_of(const pc_convolution &job, int second, int32_t *flags) {
  Pass<T> pass = {tiled_of(job, second),
                  job.mask ? mask_of<T>(job) : PassMask<T>{},
                  {turned(job.residual, second), turned(job.own, second), flags},
                  needs_store(job) || (job.mask && job.last),
                  job.components};
  pass.in_bytes = int(paraconv_type_size(job.in.array.type));
  // So that the planes between two passes, of up to 2^30 values, always have a short stride.
  const int64_t stride = pass.tiled.in.array.stride[1];
  pass.in_step = short_stride(stride) && !short_stride(stride * pass.in_bytes) ? pass.in_bytes : 1;
  pass.in_stride = short_stride(stride * pass.in_bytes / pass.in_step);
  if (!job.accumulate && !pass.stores)
    pass.out_stride = short_stride(pass.tiled.out.stride[1] * int64_t(sizeof(T)));
  return pass;
}

template <class Shape, class T = typename Shape::T>
cudaError_t launch_shape(const pc_queue *queue, const pc_convolution &job, int second,
                         int32_t *flags) {
  const Pass<T> pass = pass_of<T>(job, second, flags);
  const Tiled &tiled = pass.tiled;
  const bool layered = pass.mask.layered;
  const typename Shape::Sums::Taps taps(weights_of<T>(job.taps[second]), tiled.taps[1]);

  if (!job.taps[0].weights && job.in.array.type == job.type && pass.in_stride &&
      !(layered && job.first)) {
    const int64_t columns = int64_t(tiled.size[0]) * tiled.size[2] * job.components;
    const pc_block_grid grid = stream_grid<Shape>(
        queue, pass, pc_ceil_div(columns, StreamThreads >> layered), 1, 1, 1, StreamThreads);
    return launch(queue, column_pass<Shape>, grid, StreamThreads,
                  Stages * Shape::Rows * StreamThreads * sizeof(T) +
                      RowTable<T>::bytes(grid.length[2], tiled.taps[1]),
                  pass, taps);
  }

  // The fewest warps that cover a row with as few blocks as the most would.
  const int64_t warps = pc_ceil_div(tiled.size[0], Warp >> layered);
  const int threads = Warp * int(pc_ceil_div(warps, pc_ceil_div(warps, StreamThreads / Warp)));
  typename Shape::AlongX along_x = {};
  memcpy(along_x.weights, weights_of<T>(job.taps[0]), tiled.taps[0] * sizeof(T));
  const pc_block_grid grid = stream_grid<Shape>(queue, pass, tiled.size[0], tiled.size[2],
                                                job.components, threads >> layered, threads);
  return launch(queue, plane_pass<Shape>, grid, threads,
                sizeof(typename Shape::Plane) + (2 + layered) * Shape::Band * sizeof(T) +
                    RowTable<T>::bytes(grid.length[2], tiled.taps[1]),
                pass, along_x, taps);
}

template <class T, int Taps = 33>
cudaError_t launch_pass(const pc_queue *queue, const pc_convolution &job, int32_t *flags) {
  const int second = job.taps[2].weights ? 2 : 1;
  if constexpr (Taps < PC_PASS_MOST_TAPS)
    if (pc_max(job.taps[0].count, job.taps[second].count) > Taps)
      return launch_pass<T, Taps + 32>(queue, job, flags);
  return launch_shape<PassShape<T, Taps>>(queue, job, second, flags);
}

} // namespace
} // namespace paraconv

cudaError_t pc_launch_pass(const pc_queue *queue, const pc_convolution *convolution,
                           int32_t *flags) {
  return convolution->type == PARACONV_FLOAT32
             ? paraconv::launch_pass<float>(queue, *convolution, flags)
             : paraconv::launch_pass<double>(queue, *convolution, flags);
}
