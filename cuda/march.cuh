// The frame of the kernels that march along z.
//
// A block owns Width x Height columns of outputs. For each plane of input it puts the tile and its
// halo into shared memory, while the loads of the next plane are in flight to registers. A thread
// owns Rows outputs of one x and keeps their partial sums along z in registers, so each value
// crosses device memory once in each direction. Loads are single values through offsets worked out
// once, which costs a few instructions a sample and serves any type, stride, size and boundary.
#pragma once

#include "store.cuh"

namespace paraconv {

// With Group > 1, a row holds that many interleaved components, and Width counts values. In
// shared memory each of those is Layers numbers, side by side.
template <class Type, int R, int RowsOfThread, int HeightOfTile, int BlocksPerSm, int GroupOf = 1,
          int WidthOfTile = 64, int LayersOf = 1>
struct MarchShape {
  using T = Type;
  static constexpr int Radius = R, Taps = 2 * R + 1, Group = GroupOf, Layers = LayersOf;
  static constexpr int Rows = RowsOfThread, Height = HeightOfTile, Width = WidthOfTile;
  static constexpr int Threads = Width * Height / Rows, Blocks = BlocksPerSm;
  static constexpr int InPitch = PC_ODD_PITCH(Width + 2 * R * Group, Layers *int(sizeof(T)));
  static constexpr int InHeight = Height + 2 * R;
  static constexpr int Loads = (InPitch * InHeight + Threads - 1) / Threads;
  static constexpr int InValues = Loads * Threads;
};

struct March {
  pc_sampler in;
  pc_array out;
  int size[3], taps[3];
  bool accumulate;
  float gain;
};

inline March march_of(const pc_convolution &job) {
  return {job.in,
          job.out,
          {int(job.size[0]), int(job.size[1]), int(job.size[2])},
          {job.taps[0].count, job.taps[1].count, job.taps[2].count},
          job.accumulate,
          float(job.gain)};
}

template <class Shape>
pc_block_grid march_grid(const pc_queue *queue, const pc_convolution &job) {
  // Three or more groups of interleaved components share every cache line. They drift apart on a
  // long march, and then each fetches the line anew.
  constexpr int SharedMarch = 64;
  const int groups = job.components / Shape::Group, width = Shape::Width / Shape::Group;
  if (Shape::Group > 1 && groups >= 3)
    return pc_cover_with_blocks(job.size, groups, width, Shape::Height, SharedMarch);
  return pc_cover_with_marches(job.size, groups, width, Shape::Height, job.taps[2].count - 1,
                               queue->multiprocessors * Shape::Blocks);
}

// Brings planes in through registers. Load k of a thread is value threadIdx.x + k Threads of the
// tile.
template <class Shape>
class PlaneReader {
  using T = typename Shape::T;
  static constexpr int Loads = Shape::Loads;
  static_assert(Loads < 32, "`marked` has a bit for each load");

public:
  // In shared memory: what the boundary does to each column of the tile, and then to each row.
  using Marks = uint8_t[Shape::InPitch + Shape::InHeight];

private:
  const pc_sampler &in;
  Marks &marks;
  int group;
  int offsets[Loads];
  RawValues<T, Loads> raw;
  unsigned marked = 0;
  int plane_marks = 0;

  __device__ __forceinline__ static int column_of(int i) { return i % Shape::InPitch; }
  __device__ __forceinline__ static int row_of(int i) {
    return Shape::InPitch + min(i / Shape::InPitch, Shape::InHeight - 1);
  }

public:
  // Values of the tile that no output needs repeat the last that one does, so no load has a guard.
  __device__ __forceinline__ PlaneReader(const March &march, const Block &block,
                                         Marks &shared_marks, int *scratch)
      : PlaneReader(march, march.in, block, shared_marks, scratch) {}

  __device__ __forceinline__ PlaneReader(const March &march, const pc_sampler &field,
                                         const Block &block, Marks &shared_marks, int *scratch)
      : in(field), marks(shared_marks), group(block.group) {
    for (int i = threadIdx.x; i < Shape::InPitch + Shape::InHeight; i += Shape::Threads) {
      const int axis = i >= Shape::InPitch, local = axis ? i - Shape::InPitch : i / Shape::Group;
      const int most = (axis ? Shape::Height : Shape::Width / Shape::Group) + march.taps[axis] - 2;
      const pc_image image =
          pc_look_up(&in.map[axis], min((axis ? block.y : block.x) + min(local, most),
                                        march.size[axis] + march.taps[axis] - 2));
      scratch[i] = int(image.index * in.array.stride[axis]) + (axis ? 0 : i % Shape::Group);
      marks[i] = image.marks;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < Loads; k++) {
      const int i = threadIdx.x + k * Shape::Threads;
      offsets[k] = scratch[column_of(i)] + scratch[row_of(i)];
      marked |= unsigned(marks[column_of(i)] + marks[row_of(i)] != 0) << k;
    }
    __syncthreads();
  }

  // Starts the loads. Nothing here uses their values, so the thread does not wait.
  __device__ __forceinline__ void fetch(int z) {
    const pc_image plane = pc_look_up(&in.map[2], z);
    plane_marks = plane.marks;
    raw.fetch(in.array.type, [&](auto zero, auto load) {
      const auto *values = static_cast<const decltype(zero) *>(in.array.data) +
                           plane.index * in.array.stride[2] +
                           group * Shape::Group * in.array.component_stride;
#pragma unroll
      for (int k = 0; k < Loads; k++)
        load(k, static_cast<decltype(values)>(address(values, offsets[k], sizeof zero)));
    });
  }

  __device__ __forceinline__ static int index_of(int load) {
    return threadIdx.x + load * Shape::Threads;
  }

  // Calls `put(load, stored value)` for each fetched value.
  template <class Put>
  __device__ __forceinline__ void each_value(Put put) const {
    raw.convert(in.array.type, put);
  }

  // The few loads that the boundary changes, as bits.
  __device__ __forceinline__ unsigned padded() const {
    return plane_marks ? (1u << Loads) - 1 : marked;
  }

  __device__ __forceinline__ int marks_at(int i) const {
    return marks[column_of(i)] + marks[row_of(i)] + plane_marks;
  }

  // Calls `pad(index in the tile, marks)` for each of those.
  template <class Pad>
  __device__ __forceinline__ void each_padded(Pad pad) const {
    for (unsigned left = padded(); left; left &= left - 1) {
      const int i = index_of(__ffs(int(left)) - 1);
      pad(i, marks_at(i));
    }
  }

  __device__ __forceinline__ void deliver(T *tile) const {
    each_value([&](int k, T value) { tile[index_of(k)] = value; });
    each_padded([&](int i, int all) { tile[i] = PC_PADDED(tile[i], all, T(in.wall)); });
  }
};

// A thread's column of outputs, one plane after the other.
template <class Shape>
class ColumnWriter {
  using T = typename Shape::T;
  const March &march;
  T *out;
  int rows;

public:
  const int x = threadIdx.x % Shape::Width,
            y = threadIdx.x / Shape::Width * Shape::Rows; // in the tile

  __device__ __forceinline__ ColumnWriter(const March &of, const Block &block) : march(of) {
    const int sample = block.x + x / Shape::Group;
    out = static_cast<T *>(march.out.data) + pc_offset(&march.out, sample, block.y + y, block.z) +
          (block.group * Shape::Group + x % Shape::Group) * march.out.component_stride;
    rows = sample < march.size[0] ? march.size[1] - block.y - y : 0;
  }

  __device__ __forceinline__ void write(const T (&values)[Shape::Rows]) {
    write(values, march.gain);
  }

  __device__ __forceinline__ void write(const T (&values)[Shape::Rows], float gain) {
    write_column(out, march.out.stride[1], rows, march.accumulate, gain, values);
    out += march.out.stride[2];
  }
};

// The same column in an output of any type, and in the residual.
template <class Shape>
class ColumnStorer {
  using T = typename Shape::T;
  const March &march;
  const Store &store;
  RawValues<T, Shape::Rows> own;
  int64_t out_offset, own_offset, residual_offset;
  int rows;

  __device__ __forceinline__ Strided<Shape::Rows> next(const pc_array &array, int64_t &offset) {
    offset += array.stride[2];
    return {offset, array.stride[1], rows};
  }

public:
  __device__ __forceinline__ ColumnStorer(const March &of, const Store &to, const Block &block,
                                          int x, int y)
      : march(of), store(to) {
    const int sample = block.x + x / Shape::Group;
    const auto before_first = [&](const pc_array &array) {
      return pc_offset(&array, sample, block.y + y, block.z - 1) +
             (block.group * Shape::Group + x % Shape::Group) * array.component_stride;
    };
    out_offset = before_first(march.out);
    own_offset = before_first(store.own);
    residual_offset = before_first(store.residual);
    rows = sample < march.size[0] ? march.size[1] - block.y - y : 0;
  }

  // Once before each `write`, and early, so that the loads have time.
  __device__ __forceinline__ void fetch(bool completes) {
    own = {}; // or the last plane's would be kept in registers throughout
    if (completes && store.residual.data)
      own = fetch_values<T>(store.own, next(store.own, own_offset));
  }

  __device__ __forceinline__ void write(T (&values)[Shape::Rows], float gain, unsigned missing) {
    raise_flags(store.flags, store_values(march.out, next(march.out, out_offset), gain, values));
    if (store.residual.data)
      store_residual(store, next(store.residual, residual_offset), own, values, missing);
  }
};

__device__ __forceinline__ int planes_to_read(const pc_block_grid &grid, const March &march,
                                              const Block &block) {
  return min(grid.length[2], march.size[2] - block.z) + march.taps[2] - 1;
}

} // namespace paraconv
