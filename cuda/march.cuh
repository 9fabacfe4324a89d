// The frame of the kernels that march along z.
//
// A block owns Width x Height columns of outputs. For each plane of input it puts the tile and its
// halo into shared memory, while the loads of the next plane are in flight to registers. A thread
// owns Rows outputs of one x and keeps their partial sums along z in registers, so each value
// crosses device memory once in each direction. Loads are single values through offsets worked out
// once, which costs a few instructions a sample and serves any type, stride, size and boundary.
#pragma once

#include "blocks.cuh"

namespace paraconv {

// With Group > 1, a row holds that many interleaved components, and Width counts values.
template <class Type, int R, int RowsOfThread, int HeightOfTile, int BlocksPerSm, int GroupOf = 1,
          int WidthOfTile = 64>
struct MarchShape {
  using T = Type;
  static constexpr int Radius = R, Taps = 2 * R + 1, Group = GroupOf;
  static constexpr int Rows = RowsOfThread, Height = HeightOfTile, Width = WidthOfTile;
  static constexpr int Threads = Width * Height / Rows, Blocks = BlocksPerSm;
  static constexpr int InPitch = PC_ODD_PITCH(Width + 2 * R * Group, int(sizeof(T)));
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
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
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
  Bits bits[Loads];
  unsigned marked = 0;
  int plane_marks = 0;

  __device__ __forceinline__ static int column_of(int i) { return i % Shape::InPitch; }
  __device__ __forceinline__ static int row_of(int i) {
    return Shape::InPitch + min(i / Shape::InPitch, Shape::InHeight - 1);
  }

  template <class In>
  __device__ __forceinline__ static T convert(Bits raw) {
    if constexpr (std::is_same_v<In, float>)
      return __uint_as_float(uint32_t(raw));
    else if constexpr (std::is_same_v<In, double>)
      return __longlong_as_double(raw);
    else
      return T(In(raw));
  }

public:
  // Values of the tile that no output needs repeat the last that one does, so no load has a guard.
  __device__ __forceinline__ PlaneReader(const March &march, const Block &block,
                                         Marks &shared_marks, int *scratch)
      : in(march.in), marks(shared_marks), group(block.group) {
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
    with_type<T>(in.array.type, [&](auto zero) {
      const auto *values = static_cast<const decltype(zero) *>(in.array.data) +
                           plane.index * in.array.stride[2] +
                           group * Shape::Group * in.array.component_stride;
      constexpr int width = sizeof zero;
      using Word = std::conditional_t<
          width == 1, uint8_t,
          std::conditional_t<width == 2, uint16_t,
                             std::conditional_t<width == 4, uint32_t, uint64_t>>>;
#pragma unroll
      for (int k = 0; k < Loads; k++)
        bits[k] = __ldg(static_cast<const Word *>(address(values, offsets[k], width)));
    });
  }

  // Calls `put(index in the tile, stored value)` for each fetched value, and then
  // `pad(index, marks)` for the few that the boundary changes.
  template <class Put, class Pad>
  __device__ __forceinline__ void deliver(Put put, Pad pad) const {
    with_type<T>(in.array.type, [&](auto zero) {
#pragma unroll
      for (int k = 0; k < Loads; k++)
        put(threadIdx.x + k * Shape::Threads, convert<decltype(zero)>(bits[k]));
    });
    for (unsigned left = plane_marks ? (1u << Loads) - 1 : marked; left; left &= left - 1) {
      const int i = threadIdx.x + (__ffs(int(left)) - 1) * Shape::Threads;
      pad(i, marks[column_of(i)] + marks[row_of(i)] + plane_marks);
    }
  }

  __device__ __forceinline__ void deliver(T *tile) const {
    deliver([&](int i, T value) { tile[i] = value; },
            [&](int i, int all) { tile[i] = PC_PADDED(tile[i], all, T(in.wall)); });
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
    write_column(out, march.out.stride[1], rows, march.accumulate, march.gain, values);
    out += march.out.stride[2];
  }
};

__device__ __forceinline__ int planes_to_read(const pc_block_grid &grid, const March &march,
                                              const Block &block) {
  return min(grid.length[2], march.size[2] - block.z) + march.taps[2] - 1;
}

} // namespace paraconv
