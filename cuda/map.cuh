// PC_MAP for nvcc. The build puts this before each file that has maps.
//
// A thread holds the operands of a few samples, one above the other, in registers. They share each
// decision on how an operand is read, and their loads are in flight together. Device memory bounds
// it, or for the widest maps instruction issue.
#pragma once

#include "pointwise.cuh"

namespace paraconv {

// Rows past the box repeat its last, and are not written.
template <int Rows>
struct Samples {
  int x, y, z, group, rows;
  __device__ __forceinline__ int row(int r) const { return Rows == 1 ? 0 : min(r, rows - 1); }
};

// Of a stencil's sums in double, which hold the sample and its neighbours unfolded.
template <int Components>
__device__ __forceinline__ void read_gradient(const pc_map_call &call, const pc_sampler &from,
                                              const int (&at)[3], int64_t offset, double *values) {
  const double *here = static_cast<const double *>(from.array.data) + offset;
  double centre[Components];
#pragma unroll
  for (int c = 0; c < Components; c++)
    centre[c] = __ldg(here + c * from.array.component_stride);
#pragma unroll
  for (int axis = 0; axis < 3; axis++) {
    const double *row = pc_difference_row(&call.differences[axis], at[axis]);
    const int first = int(row[0]), count = int(row[1]);
#pragma unroll
    for (int i = 0; i < 2; i++) { // the two that are not the centre
      const int k = i + (i >= -first), step = k < count ? first + k : 0;
      const double *there = here + step * from.array.stride[axis];
#pragma unroll
      for (int c = 0; c < Components; c++)
        values[3 * c + axis] =
            fma(row[2 + k], __ldg(there + c * from.array.component_stride) - centre[c],
                values[3 * c + axis]);
    }
  }
}

// `values(r)` is where row r's values of the operand go.
template <int Width, int Rows, class Values>
__device__ __forceinline__ void read_operand(const pc_map_call &call, const pc_reader &reader,
                                             const Samples<Rows> &at, Values values) {
  const pc_array &array = reader.from.array;
#pragma unroll
  for (int i = 0; i < Rows * Width; i++)
    values(i / Width)[i % Width] = reader.reading == PC_FACTOR;
  if (!array.data && (reader.inside || reader.reading != PC_ABSENT))
    return;
  pc_image images[Rows];
  const int64_t group = at.group * reader.group_stride;
  if (reader.inside) {
    const int64_t first = group + reader.origin + pc_offset(&array, at.x, at.y, at.z);
#pragma unroll
    for (int r = 0; r < Rows; r++)
      images[r] = {first + at.row(r) * array.stride[1], 0};
  } else {
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      images[r] = pc_locate(&reader.from, at.x, at.y + at.row(r), at.z);
      images[r].index += group;
    }
  }
  if constexpr (Width % 9 == 0)
    if (reader.reading == PC_GRADIENT) {
#pragma unroll
      for (int r = 0; r < Rows; r++)
        read_gradient<Width / 3>(call, reader.from, {at.x, at.y + at.row(r), at.z}, images[r].index,
                                 values(r));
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

template <int Width, int Rows, class Values>
__device__ __forceinline__ int write_operand(const pc_writer &writer, const Samples<Rows> &at,
                                             Values values) {
  const pc_array &to = writer.to;
  if (!to.data || (at.group && !writer.group_stride))
    return 0;
  const int64_t offset = pc_offset(&to, at.x, at.y, at.z) + at.group * writer.group_stride;
  const auto write = [&](auto zero) {
    auto *row = static_cast<decltype(zero) *>(to.data) + offset;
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
  if (to.type == PARACONV_FLOAT32)
    write(0.0f);
  else if (to.type == PARACONV_FLOAT64)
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
  static constexpr int Total = (Width + ...);

  template <int Rows, class Operands>
  __device__ __forceinline__ static void read(const pc_map_call &call, const Samples<Rows> &at,
                                              Operands &in) {
    int i = -1;
    ((i++, read_operand<Width>(call, call.reads[i], at, [&](int r) { return in[r][i]; })), ...);
  }
  template <int Rows, class Operands>
  __device__ __forceinline__ static int write(const pc_map_call &call, const Samples<Rows> &at,
                                              Operands &out) {
    int i = -1, flags = 0;
    ((i++, flags |= write_operand<Width>(call.writes[i], at, [&](int r) { return out[r][i]; })),
     ...);
    return flags;
  }
};

template <class Settings, class Reads, class Writes, class Body, int Rows>
__global__ void __launch_bounds__(PointThreads, 3)
    map_samples(const __grid_constant__ pc_block_grid grid,
                const __grid_constant__ pc_map_call call, const __grid_constant__ Settings settings,
                int32_t *flags) {
  const Block block = this_block(grid);
  const int y = block.y + threadIdx.y * Rows;
  const Samples<Rows> at = {block.x + int(threadIdx.x), y, block.z, block.group,
                            int(call.size[1]) - y};
  if (at.x >= call.size[0] || at.rows <= 0)
    return;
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

template <class Settings, class Reads, class Writes, class Body>
struct Map {
  static constexpr int Rows = Reads::Total <= 6 ? 4 : 1; // as many as stay in registers

  static cudaError_t launch(const pc_queue *queue, const pc_map_call *call, int32_t *flags) {
    Settings settings;
    __builtin_memcpy(&settings, call->settings, sizeof settings);
    const int width = call->size[1] < Rows * PointThreads / 64
                          ? pc_threads_along_x(call->size, PointThreads)
                          : 64;
    const int height = PointThreads / width;
    return paraconv::launch(queue, map_samples<Settings, Reads, Writes, Body, Rows>,
                            pc_cover_with_blocks(call->size, call->groups, width, height * Rows, 1),
                            dim3(width, height), 0, *call, settings, flags);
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
  extern "C" const pc_map_kernel name##_kernel = { \
      paraconv::Map<Settings, PC_WIDTHS read_widths, PC_WIDTHS write_widths, \
                    name##_body>::launch}; \
  PC_MAP_BODY(name, Settings)
