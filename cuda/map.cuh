// PC_MAP for nvcc. The build puts this before each file that has maps.
//
// A thread holds the operands of a few samples, one above the other, in registers. They share each
// decision on how an operand is read, and their loads are in flight together. Device memory bounds
// it, or for the widest maps instruction issue, most of which is addresses and those decisions. So
// there are further kernels for calls that leave less open.
#pragma once

#include "pointwise.cuh"

#include <algorithm>
#include <cstdlib>

namespace paraconv {

constexpr int Warp = 32;

enum Kind {
  Any,
  Near,  // of one group of reals, that folds no index and can count in 32 bits
  Floats // that, and only floats, read as they are stored
};

// Rows past the box repeat its last, and are not written.
template <int Rows, Kind Call>
struct Samples {
  using Index = std::conditional_t<Call == Any, int64_t, int>;
  int x, y, z, group, rows;
  bool whole_warp; // it lies along one row and within the box
  double *scratch; // the warp's

  __device__ __forceinline__ int row(int r) const { return Rows == 1 ? 0 : min(r, rows - 1); }
  __device__ __forceinline__ Index offset(const pc_array &array, Index group_stride) const {
    return x * Index(array.stride[0]) + y * Index(array.stride[1]) + z * Index(array.stride[2]) +
           group * group_stride;
  }
};

// Differences of any order, of sums as below.
template <int Components>
__device__ __forceinline__ void read_wide_gradient(const pc_map_call &call, const pc_array &array,
                                                   const int (&at)[3], const double *here,
                                                   double *values) {
#pragma unroll
  for (int axis = 0; axis < 3; axis++) {
    const double *row = pc_difference_row(&call.differences[axis], at[axis]);
    const double *there = here + int(row[0]) * array.stride[axis];
#pragma unroll
    for (int c = 0; c < Components; c++)
      values[3 * c + axis] = 0;
#pragma unroll 1
    for (int k = 0, count = int(row[1]); k < count; k++, there += array.stride[axis])
#pragma unroll
      for (int c = 0; c < Components; c++)
        values[3 * c + axis] = fma(row[2 + k],
                                   __ldg(there + c * array.component_stride) -
                                       __ldg(here + c * array.component_stride),
                                   values[3 * c + axis]);
  }
}

// Of a stencil's sums in double, which hold the sample and its neighbours unfolded.
template <int Components, class Index>
__device__ __forceinline__ void read_gradient(const pc_map_call &call, const pc_array &array,
                                              const int (&at)[3], Index offset, double *values) {
  if (call.differences[0].rim > 1)
    return read_wide_gradient<Components>(call, array, at,
                                          static_cast<const double *>(array.data) + offset, values);
  // To the two samples along each axis that are not the centre, and their coefficients.
  int64_t steps[3][2];
  double factors[3][2];
  const auto sum = [&] {
    const double *here = static_cast<const double *>(array.data) + offset;
#pragma unroll
    for (int c = 0; c < Components; c++, here += array.component_stride) {
      const double centre = __ldg(here);
#pragma unroll
      for (int axis = 0; axis < 3; axis++)
        values[3 * c + axis] = fma(factors[axis][1], __ldg(here + steps[axis][1]) - centre,
                                   factors[axis][0] * (__ldg(here + steps[axis][0]) - centre));
    }
  };
  bool central = true;
#pragma unroll
  for (int axis = 0; axis < 3; axis++) {
    const pc_axis_rows &along = call.differences[axis];
    const Index i = Index(along.start) + at[axis];
    central &= along.uniform & ((Index(along.size) == 1) | ((i > 0) & (i < Index(along.size) - 1)));
  }
  if (__all_sync(__activemask(), central)) {
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
      const pc_axis_rows &along = call.differences[axis];
      const double *row = along.rows + PC_DIFFERENCE_ROW;
      steps[axis][1] = Index(along.size) == 1 ? 0 : array.stride[axis];
      steps[axis][0] = -steps[axis][1];
      factors[axis][0] = __ldg(row + 2), factors[axis][1] = __ldg(row + 4);
    }
    return sum();
  }
#pragma unroll
  for (int axis = 0; axis < 3; axis++) {
    const double *row = pc_difference_row(&call.differences[axis], at[axis]);
    const int first = int(row[0]), count = int(row[1]);
#pragma unroll
    for (int i = 0; i < 2; i++) {
      const int k = i + (i >= -first);
      steps[axis][i] = (k < count ? first + k : 0) * Index(array.stride[axis]);
      factors[axis][i] = row[2 + k];
    }
  }
  sum();
}

// `values(r)` is where row r's values of the operand go.
template <int Width, int Rows, Kind Call, class Values>
__device__ __forceinline__ void read_operand(const pc_map_call &call, const pc_reader &reader,
                                             const Samples<Rows, Call> &at, Values values) {
  using Index = typename Samples<Rows, Call>::Index;
  const pc_array &array = reader.from.array;
  if constexpr (Call == Floats) {
    const float *from = static_cast<const float *>(array.data);
    const int first = int(reader.origin) + at.offset(array, 0);
#pragma unroll
    for (int i = 0; i < Rows * Width; i++)
      values(i / Width)[i % Width] =
          from ? __ldg(from + (first + at.row(i / Width) * int(array.stride[1])) +
                       i % Width * array.component_stride)
               : float(reader.reading == PC_FACTOR);
    return;
  }
  const bool inside = Call != Any || reader.inside;
  const bool unread = !array.data && (inside || reader.reading != PC_ABSENT);
  if (unread || Rows > 1) // for several rows, filling them anyway takes fewer registers
#pragma unroll
    for (int i = 0; i < Rows * Width; i++)
      values(i / Width)[i % Width] = reader.reading == PC_FACTOR;
  if (unread)
    return;
  pc_image images[Rows];
  if (inside) {
    const Index first = Index(reader.origin) + at.offset(array, reader.group_stride);
#pragma unroll
    for (int r = 0; r < Rows; r++)
      images[r] = {first + at.row(r) * array.stride[1], 0};
  } else {
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      images[r] = pc_locate(&reader.from, at.x, at.y + at.row(r), at.z);
      images[r].index += at.group * reader.group_stride;
    }
  }
  if constexpr (Width % 9 == 0)
    if (reader.reading == PC_GRADIENT) {
#pragma unroll
      for (int r = 0; r < Rows; r++)
        read_gradient<Width / 3>(call, array, {at.x, at.y + at.row(r), at.z},
                                 Index(images[r].index), values(r));
      return;
    }
  if (Width == 1 && reader.reading == PC_ABSENT) {
    const auto *blanks = static_cast<const uint8_t *>(array.data);
#pragma unroll
    for (int r = 0; r < Rows; r++)
      values(r)[0] = pc_is_absent(images[r].marks, blanks && __ldg(blanks + images[r].index) &
                                                                 call.masking.blank_bits);
    return;
  }
  const auto read = [&](auto zero) {
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      const auto *from = static_cast<const decltype(zero) *>(array.data) + images[r].index;
#pragma unroll
      for (int c = 0; c < Width; c++, from += array.component_stride)
        values(r)[c] = double(__ldg(from));
    }
  };
  if (array.type == PARACONV_FLOAT32)
    read(0.0f);
  else if (Call != Any)
    read(0.0);
  else
    with_type<double>(array.type, read);
  if (reader.reading != PC_VALUE)
    return;
#pragma unroll
  for (int i = 0; i < Rows * Width; i++) {
    double &value = values(i / Width)[i % Width];
    if (reader.marked)
      value = pc_unmarked(&call.masking.marks, value);
    if (const int marks = images[i / Width].marks)
      value = PC_PADDED(value, marks, reader.from.wall);
  }
}

// Stores go through to the second cache one by one, so each should fill whole sectors. The warp
// trades its values until it holds them in the order of memory.
template <int Width, class T>
__device__ __forceinline__ void write_interleaved(const double *values, double *scratch, T *own) {
  const int lane = threadIdx.x % Warp;
  T *traded = reinterpret_cast<T *>(scratch);
  __syncwarp();
#pragma unroll
  for (int c = 0; c < Width; c++)
    traded[lane * Width + c] = T(values[c]);
  __syncwarp();
#pragma unroll
  for (int i = 0; i < Width; i++)
    __stcs(own - lane * (Width - 1) + i * Warp, traded[i * Warp + lane]);
}

template <int Width, int Rows, Kind Call, class Values>
__device__ __forceinline__ int write_operand(const pc_writer &writer, const Samples<Rows, Call> &at,
                                             Values values) {
  const pc_array &to = writer.to;
  if (!to.data || (at.group && !writer.group_stride))
    return 0;
  const auto offset = at.offset(to, writer.group_stride);
  const auto write = [&](auto zero) {
    auto *row = static_cast<decltype(zero) *>(to.data) + offset;
    if (Width > 1 && at.whole_warp && int(to.component_stride) == 1 && int(to.stride[0]) == Width) {
#pragma unroll
      for (int r = 0; r < Rows; r++, row += to.stride[1])
        if (r < at.rows)
          write_interleaved<Width>(values(r), at.scratch, row);
      return;
    }
#pragma unroll
    for (int r = 0; r < Rows; r++, row += to.stride[1]) {
      auto *place = row;
#pragma unroll
      for (int c = 0; c < Width; c++, place += to.component_stride)
        if (r < at.rows)
          *place = decltype(zero)(values(r)[c]);
    }
  };
  int flags = 0;
  if (Call == Floats || to.type == PARACONV_FLOAT32)
    write(0.0f);
  else if (Call != Any || to.type == PARACONV_FLOAT64)
    write(0.0);
  else
#pragma unroll
    for (int i = 0; i < Rows * Width; i++)
      if (i / Width < at.rows)
        flags |= pc_write(&to, offset + i / Width * to.stride[1], i % Width,
                          values(i / Width)[i % Width]);
  return flags;
}

template <int... Width>
struct Widths {
  static constexpr int Total = (Width + ...), Most = std::max({Width...});

  template <class At, class Operands>
  __device__ __forceinline__ static void read(const pc_map_call &call, const At &at, Operands &in) {
    int i = -1;
    ((i++, read_operand<Width>(call, call.reads[i], at, [&](int r) { return in[r][i]; })), ...);
  }
  template <class At, class Operands>
  __device__ __forceinline__ static int write(const pc_map_call &call, const At &at,
                                              Operands &out) {
    int i = -1, flags = 0;
    ((i++, flags |= write_operand<Width>(call.writes[i], at, [&](int r) { return out[r][i]; })),
     ...);
    return flags;
  }
};

template <class Settings, class Reads, class Writes, class Body, int Rows, Kind Call>
__global__ void __launch_bounds__(PointThreads, Call == Any ? 3 : 4)
    map_samples(const __grid_constant__ pc_block_grid grid,
                const __grid_constant__ pc_map_call call, const __grid_constant__ Settings settings,
                const int bits, int32_t *flags) {
  const int layer_bits = Rows == 1 ? bits : 0; // a gradient makes any map a wide one
  const Block block = this_block(grid);
  const int x = block.x + threadIdx.x, y = block.y + threadIdx.y * Rows;
  const int z = block.z + (block.group & ((1 << layer_bits) - 1));
  Samples<Rows, Call> at = {
      x, y, z, Call != Any ? 0 : block.group >> layer_bits, int(call.size[1]) - y, false, nullptr};
  if (x >= int(call.size[0]) || at.rows <= 0 || z >= int(call.size[2]))
    return;
  if constexpr (Call != Any && Writes::Most > 1) {
    __shared__ double scratch[PointThreads / Warp][Warp * Writes::Most];
    at.whole_warp = blockDim.x % Warp == 0 && (x | (Warp - 1)) < int(call.size[0]);
    at.scratch = scratch[(threadIdx.y * blockDim.x + threadIdx.x) / Warp];
  }
  double in[Rows][PC_MOST_READS][PC_MOST_WIDTH], out[Rows][PC_MOST_WRITES][PC_MOST_WIDTH];
  Reads::read(call, at, in);
  int found = 0;
#pragma unroll
  for (int r = 0; r < Rows; r++)
    found |= Body::run(&settings, in[r], out[r], at.group);
  found |= Writes::write(call, at, out);
  if (found && (found & ~*flags))
    atomicOr(flags, found);
}

inline bool is_near(const pc_map_call &call) {
  const auto fits = [&](const pc_array &array, int64_t origin, bool typed) {
    int64_t farthest = std::abs(origin);
    for (int axis = 0; axis < 3; axis++)
      farthest += call.size[axis] * std::abs(array.stride[axis]);
    return !array.data || ((!typed || pc_is_real(array.type)) &&
                           std::max(farthest, std::abs(array.component_stride)) <= INT32_MAX);
  };
  bool near = call.groups == 1;
  for (int i = 0; i < PC_MOST_READS && call.map->reads[i]; i++) {
    const pc_reader &reader = call.reads[i];
    const bool unread = !reader.from.array.data && reader.reading != PC_ABSENT;
    near &= (reader.inside || unread) &&
            fits(reader.from.array, reader.origin, reader.reading != PC_ABSENT);
  }
  for (const pc_writer &writer : call.writes)
    near &= fits(writer.to, 0, true);
  for (const pc_axis_rows &along : call.differences)
    near &= along.size <= INT32_MAX / 2;
  return near;
}

inline bool has_only_floats(const pc_map_call &call) {
  bool only = true;
  for (const pc_reader &reader : call.reads)
    only &=
        !reader.from.array.data || (reader.from.array.type == PARACONV_FLOAT32 && !reader.marked);
  for (const pc_writer &writer : call.writes)
    only &= !writer.to.data || writer.to.type == PARACONV_FLOAT32;
  return only;
}

// Blocks go through up to 16 planes before they go on along x, so that the second cache still holds
// a gradient's neighbours along z. A quarter of the planes at most, so that few blocks are idle.
inline int layer_bits_of(const pc_map_call &call) {
  int bits = 0;
  for (const pc_reader &reader : call.reads)
    while (reader.reading == PC_GRADIENT && bits < 4 && 8 << bits <= call.size[2])
      bits++;
  return bits;
}

template <class Settings, class Reads, class Writes, class Body>
struct Map {
  static constexpr bool Narrow = Reads::Total <= 6, Sloped = Reads::Most == 9;

  template <Kind Call>
  static cudaError_t launch_as(const pc_queue *queue, const pc_map_call *call, int32_t *flags) {
    // As many as stay in registers.
    constexpr int Rows = Narrow ? 4 : Call == Floats && Reads::Total + Writes::Total <= 13 ? 2 : 1;
    Settings settings;
    __builtin_memcpy(&settings, call->settings, sizeof settings);
    const int width = call->size[1] < Rows * PointThreads / 64
                          ? pc_threads_along_x(call->size, PointThreads)
                          : 64;
    const int height = PointThreads / width;
    const int bits = layer_bits_of(*call);
    return paraconv::launch(
        queue, map_samples<Settings, Reads, Writes, Body, Rows, Call>,
        pc_cover_with_blocks(call->size, call->groups << bits, width, height * Rows, 1 << bits),
        dim3(width, height), 0, *call, settings, bits, flags);
  }

  static cudaError_t launch(const pc_queue *queue, const pc_map_call *call, int32_t *flags) {
    constexpr Kind OfFloats = Sloped ? Near : Floats, OfReals = Narrow ? Any : Near;
    return (!is_near(*call)          ? launch_as<Any>
            : has_only_floats(*call) ? launch_as<OfFloats>
                                     : launch_as<OfReals>)(queue, call, flags);
  }
};

} // namespace paraconv

#define PC_WIDTHS(...) paraconv::Widths<__VA_ARGS__>
#define PC_MAP(name, Settings, read_widths, write_widths) \
  PC_MAP_BODY(name, Settings); \
  struct name##_body { \
    __device__ __forceinline__ static int run(const Settings *settings, \
                                              double (*in)[PC_MOST_WIDTH], \
                                              double (*out)[PC_MOST_WIDTH], int group) { \
      return name##_sample(settings, in, out, group); \
    } \
  }; \
  extern "C" pc_map_kernel name##_kernel; /* clang would put a constant on the device too */ \
  pc_map_kernel name##_kernel = {paraconv::Map<Settings, PC_WIDTHS read_widths, \
                                               PC_WIDTHS write_widths, name##_body>::launch}; \
  PC_MAP_BODY(name, Settings)
