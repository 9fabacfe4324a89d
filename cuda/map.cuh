// PC_MAP for nvcc: a thread for each sample, which holds its operands in registers. The build puts
// this before each file that has maps. Device memory bounds them.
#pragma once

#include "pointwise.cuh"

namespace paraconv {

struct Sample {
  int at[3];
  int group;
};

// The switch on the type stands outside the loads, so that they are in flight together.
template <int Width>
__device__ __forceinline__ void read_values(const pc_array &array, int64_t offset, double *values) {
  const auto read = [&](auto zero) {
#pragma unroll
    for (int c = 0; c < Width; c++)
      values[c] = double(__ldg(static_cast<const decltype(zero) *>(array.data) + offset +
                               c * array.component_stride));
  };
  if (array.type == PARACONV_FLOAT32)
    read(0.0f);
  else if (array.type == PARACONV_FLOAT64)
    read(0.0);
  else
#pragma unroll
    for (int c = 0; c < Width; c++)
      values[c] = pc_read(&array, offset + c * array.component_stride);
}

// Of a stencil's sums in double, which hold the sample and its neighbours unfolded.
template <int Components>
__device__ __forceinline__ void read_gradient(const pc_map_call &call, const pc_sampler &from,
                                              const Sample &sample, int64_t offset,
                                              double *values) {
  const double *here = static_cast<const double *>(from.array.data) + offset;
  double centre[Components];
#pragma unroll
  for (int c = 0; c < Components; c++)
    centre[c] = __ldg(here + c * from.array.component_stride);
#pragma unroll
  for (int axis = 0; axis < 3; axis++) {
    const double *row = pc_difference_row(&call.differences[axis], sample.at[axis]);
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

template <int Width>
__device__ __forceinline__ void read_operand(const pc_map_call &call, const pc_reader &reader,
                                             const Sample &sample, double *values) {
  const pc_array &array = reader.from.array;
#pragma unroll
  for (int c = 0; c < Width; c++)
    values[c] = reader.reading == PC_FACTOR;
  if (!array.data && (reader.inside || reader.reading != PC_ABSENT))
    return;
  const int *at = sample.at;
  pc_image image = reader.inside
                       ? pc_image{reader.origin + pc_offset(&array, at[0], at[1], at[2]), 0}
                       : pc_locate(&reader.from, at[0], at[1], at[2]);
  image.index += sample.group * reader.group_stride;
  if constexpr (Width % 9 == 0)
    if (reader.reading == PC_GRADIENT)
      return read_gradient<Width / 3>(call, reader.from, sample, image.index, values);
  if (Width == 1 && reader.reading == PC_ABSENT) {
    values[0] = pc_is_absent(image.marks,
                             array.data && static_cast<const uint8_t *>(array.data)[image.index] &
                                               call.masking.blank_bits);
    return;
  }
  read_values<Width>(array, image.index, values);
  if (reader.reading == PC_VALUE)
#pragma unroll
    for (int c = 0; c < Width; c++)
      values[c] = PC_PADDED(pc_unmarked(&call.masking, values[c]), image.marks, reader.from.wall);
}

template <int Width>
__device__ __forceinline__ int write_operand(const pc_writer &writer, const Sample &sample,
                                             const double *values) {
  const pc_array &to = writer.to;
  if (!to.data)
    return 0;
  const int64_t offset =
      pc_offset(&to, sample.at[0], sample.at[1], sample.at[2]) + sample.group * writer.group_stride;
  int flags = 0;
  if (pc_is_real(to.type))
#pragma unroll
    for (int c = 0; c < Width; c++)
      pc_write_real(&to, offset, c, values[c]);
  else
#pragma unroll
    for (int c = 0; c < Width; c++)
      flags |= pc_write(&to, offset, c, values[c]);
  return flags;
}

template <int... Width>
struct Widths {
  __device__ __forceinline__ static void read(const pc_map_call &call, const Sample &sample,
                                              double (*in)[PC_MOST_WIDTH]) {
    int i = -1;
    ((i++, read_operand<Width>(call, call.reads[i], sample, in[i])), ...);
  }
  __device__ __forceinline__ static int write(const pc_map_call &call, const Sample &sample,
                                              double (*out)[PC_MOST_WIDTH]) {
    int i = -1, flags = 0;
    ((i++, flags |= write_operand<Width>(call.writes[i], sample, out[i])), ...);
    return flags;
  }
};

// A map reads many values for each sample, and does so as it writes.
template <class Settings, class Reads, class Writes, class Body>
struct Map {
  static constexpr int Batch = 1;
  pc_map_call call;
  Settings settings;

  __device__ static bool read(int, int, int, int) { return true; }
  __device__ __forceinline__ int write(int x, int y, int z, int, bool) const {
    int flags = 0;
#pragma unroll 1
    for (Sample sample = {{x, y, z}, 0}; sample.group < call.groups; sample.group++) {
      double in[PC_MOST_READS][PC_MOST_WIDTH], out[PC_MOST_WRITES][PC_MOST_WIDTH];
      Reads::read(call, sample, in);
      flags |= Body::run(&settings, in, out);
      flags |= Writes::write(call, sample, out);
    }
    return flags;
  }

  static cudaError_t launch(const pc_queue *queue, const pc_map_call *call, int32_t *flags) {
    Map map = {*call, {}};
    __builtin_memcpy(&map.settings, call->settings, sizeof map.settings);
    return launch_pointwise(queue, call->size, 1, map, flags);
  }
};

} // namespace paraconv

#define PC_WIDTHS(...) paraconv::Widths<__VA_ARGS__>
#define PC_MAP(name, Settings, read_widths, write_widths) \
  PC_MAP_BODY(name, Settings); \
  struct name##_body { \
    __device__ __forceinline__ static int \
    run(const Settings *settings, double (*in)[PC_MOST_WIDTH], double (*out)[PC_MOST_WIDTH]) { \
      return name##_sample(settings, in, out); \
    } \
  }; \
  extern "C" const pc_map_kernel name##_kernel = { \
      paraconv::Map<Settings, PC_WIDTHS read_widths, PC_WIDTHS write_widths, \
                    name##_body>::launch}; \
  PC_MAP_BODY(name, Settings)
