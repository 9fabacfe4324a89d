// The general kernel: a thread for each output, for whatever the tuned kernels leave. That is very
// long even taps along one axis, very large dense kernels, stretched 1D grids, and the variants
// that the tuning controls select. The rate of loads bounds it, at two for each FMA.
#include "blocks.cuh"
#include "kernel/stencil.h"

namespace paraconv {
namespace {

// Sums of about BlockTaps add up in double, and those again after BlocksPerPart, which keeps 2^25
// weights within the error bound in either type.
constexpr int BlockTaps = PC_BLOCK_TAPS, BlocksPerPart = 512;

__constant__ double constant_weights[PC_CONSTANT_BYTES / sizeof(double)];

template <class T, paraconv_storage Storage>
struct Source {
  const T *global;
  cudaTextureObject_t texture;

  __device__ __forceinline__ T operator[](int64_t i) const {
    if constexpr (Storage == PARACONV_STORAGE_GLOBAL) {
      return __ldg(global + i);
    } else if constexpr (Storage == PARACONV_STORAGE_CONSTANT) {
      return reinterpret_cast<const T *>(constant_weights)[i];
    } else if constexpr (sizeof(T) == 4) {
      return tex1Dfetch<float>(texture, int(i));
    } else {
      const int2 halves = tex1Dfetch<int2>(texture, int(i));
      return __hiloint2double(halves.y, halves.x);
    }
  }
};

template <class T>
class BlockedSum {
  double part = 0, whole = 0;
  int taps = 0, blocks = 0;

public:
  T block = 0;

  __device__ __forceinline__ void count(int added) {
    if ((taps += added) < BlockTaps)
      return;
    part += block;
    block = taps = 0;
    if (++blocks == BlocksPerPart) {
      whole += part;
      part = blocks = 0;
    }
  }
  __device__ __forceinline__ T total() const { return T(whole + (part + block)); }
};

// `axis` is that of the inner loop: x for dense weights, else the only one with taps.
template <class T, paraconv_storage WeightsIn, paraconv_storage InputIn>
__global__ void __launch_bounds__(32 * PC_MOST_WARPS)
    general(const __grid_constant__ pc_block_grid grid, const __grid_constant__ pc_convolution job,
            const pc_variant variant, const int axis) {
  const Block block = this_block(grid);
  const int x = block.x + threadIdx.x, y = block.y + threadIdx.y, z = block.z;
  if (x >= job.size[0] || y >= job.size[1])
    return;
  const pc_array &array = job.in.array;
  const pc_axis_map &map = job.in.map[axis];
  const Source<T, WeightsIn> weights = {static_cast<const T *>(job.taps[axis].weights),
                                        variant.weights};
  const Source<T, InputIn> input = {static_cast<const T *>(array.data), variant.input};
  const int second = axis == 0 ? 1 : 0, third = axis == 2 ? 1 : 2;
  const int at_second = axis == 0 ? y : x, at_third = axis == 2 ? y : z;
  const int64_t stride = array.stride[axis];

  int first = axis == 0 ? x : axis == 1 ? y : z, taps = job.taps[axis].count;
  int64_t row = 0; // of the weights
  if (job.taps[axis].varying) {
    row = int64_t(first) * (PC_SPAN + taps) + PC_SPAN;
    first += int(weights[row - PC_SPAN]);
    taps = int(weights[row - PC_SPAN + 1]);
  }
  const bool own_type = array.type == type_of<T>;
  const bool inside =
      own_type && map.start + first >= map.begin && map.start + first + taps <= map.end;

  BlockedSum<T> sum;
  for (int c = 0; c < job.taps[third].count; c++) {
    const pc_image plane = pc_look_up(&job.in.map[third], at_third + c);
    for (int b = 0; b < job.taps[second].count; b++, row += job.row_pitch) {
      const pc_image line = pc_look_up(&job.in.map[second], at_second + b);
      const int marks = plane.marks + line.marks;
      const int64_t origin = plane.index * array.stride[third] + line.index * array.stride[second] +
                             block.group * array.component_stride;
      for (int begin = 0; begin < taps; begin += BlockTaps) {
        const int end = min(begin + BlockTaps, taps);
        if (inside && !marks) {
          int64_t offset = origin + (map.start + first + begin - map.begin) * stride;
#pragma unroll 4
          for (int k = begin; k < end; k++, offset += stride)
            sum.block = fma(weights[row + k], input[offset], sum.block);
        } else {
#pragma unroll 1
          for (int k = begin; k < end; k++) {
            const pc_image sample = pc_look_up(&map, first + k);
            const int64_t offset = origin + sample.index * stride;
            const T value = own_type ? input[offset] : T(pc_read(&array, offset));
            sum.block = fma(weights[row + k],
                            T(PC_PADDED(value, marks + sample.marks, T(job.in.wall))), sum.block);
          }
        }
        sum.count(end - begin);
      }
    }
  }
  T *out = static_cast<T *>(job.out.data) + pc_offset(&job.out, x, y, z) +
           block.group * job.out.component_stride;
  *out = job.accumulate ? *out + sum.total() : with_gain(sum.total(), float(job.gain));
}

template <class T, paraconv_storage InputIn>
auto with_weights(const pc_variant &variant) {
  return variant.weights            ? general<T, PARACONV_STORAGE_TEXTURE, InputIn>
         : variant.constant_weights ? general<T, PARACONV_STORAGE_CONSTANT, InputIn>
                                    : general<T, PARACONV_STORAGE_GLOBAL, InputIn>;
}

template <class T>
auto with_storage(const pc_variant &variant) {
  return variant.input ? with_weights<T, PARACONV_STORAGE_TEXTURE>(variant)
                       : with_weights<T, PARACONV_STORAGE_GLOBAL>(variant);
}

} // namespace
} // namespace paraconv

using namespace paraconv;

cudaError_t pc_fill_constant_weights(const pc_queue *queue, const void *weights, size_t bytes) {
  return cudaMemcpyToSymbolAsync(constant_weights, weights, bytes, 0, cudaMemcpyDeviceToDevice,
                                 queue->stream);
}

cudaError_t pc_launch_general(const pc_queue *queue, const pc_convolution *convolution,
                              const pc_variant *variant) {
  const pc_convolution &job = *convolution;
  const int threads = 32 * variant->warps, width = pc_threads_along_x(job.size, threads);
  const int axis = job.taps[0].weights ? 0 : job.taps[1].weights ? 1 : 2;
  return launch(queue,
                job.type == PARACONV_FLOAT32 ? with_storage<float>(*variant)
                                             : with_storage<double>(*variant),
                pc_cover_with_blocks(job.size, job.components, width, threads / width, 1),
                dim3(width, threads / width), 0, job, *variant, axis);
}
