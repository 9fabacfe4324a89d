// The two passes of kernel/thinning.h. Device memory bounds them.
//
// A thread marches along the axis on four columns, with the thin samples in reach in registers.
#include "blocks.cuh"

namespace paraconv {
namespace {

constexpr int Threads = 128, Columns = 4, Batch = 4, Blocks = 4;

// The convolution with its axes as the kernels have them: x, the third, and the thinned one.
struct Thinning {
  pc_sampler in;
  pc_array out;
  int size[3], step;
  const float *weights;
  bool keeps;
  float gain;
};

// Columns past the box repeat its last, and are not written.
struct Place {
  int64_t row;
  int in[Columns], columns = 0; // the indices of all, and how many lie in the box
  float *out;

  __device__ __forceinline__ Place(const Thinning &job, const Block &block) {
    const int x = block.x + threadIdx.x, y = block.y + threadIdx.y;
    const pc_array &array = job.in.array;
    const int64_t first = pc_look_up(&job.in.map[0], min(x, job.size[0] - 1)).index;
    row = pc_offset(&array, first, pc_look_up(&job.in.map[1], min(y, job.size[1] - 1)).index, 0) +
          block.group * array.component_stride;
#pragma unroll
    for (int c = 0; c < Columns; c++) {
      const int own = x + c * blockDim.x;
      in[c] = int(pc_look_up(&job.in.map[0], min(own, job.size[0] - 1)).index - first);
      columns += own < job.size[0] && y < job.size[1];
    }
    out = static_cast<float *>(job.out.data) + pc_offset(&job.out, x, y, block.z) +
          block.group * job.out.component_stride;
  }

  template <class T>
  __device__ __forceinline__ float read(const Thinning &job, const T *plane, int c) const {
    return __ldg(plane + row + in[c] * job.in.array.stride[0]);
  }
  __device__ __forceinline__ float *output(const Thinning &job, int c) const {
    return c < columns ? out + c * blockDim.x * job.out.stride[0] : nullptr;
  }
};

__device__ __forceinline__ void push(float (&window)[PC_PHASE_TAPS], float value) {
#pragma unroll
  for (int k = 0; k < PC_PHASE_TAPS; k++) {
    const float older = window[k];
    window[k] = value;
    value = older;
  }
}

// Lanes look up a row each, and hand them round.
__global__ void __launch_bounds__(Threads, Blocks)
    thin(const __grid_constant__ pc_block_grid grid, const __grid_constant__ Thinning job,
         int32_t *flags) {
  const Block block = this_block(grid);
  Place place(job, block);
  const int rows = (min(grid.length[2], job.size[2] - block.z) + PC_PHASE_TAPS - 1) * job.step;
  float sums[Columns][PC_PHASE_TAPS] = {};
  bool finite = true;
  pc_image image = {};
#pragma unroll 1
  for (int first = 0, phase = 0; first < rows; first += Batch) {
    if (first % 32 == 0) {
      image = pc_look_up(&job.in.map[2], int64_t(block.z) * job.step +
                                             min(first + int(threadIdx.x % 32), rows - 1));
      image.index *= job.in.array.stride[2];
    }
    float values[Batch][Columns];
    with_type<float>(job.in.array.type, [&](auto zero) {
#pragma unroll
      for (int r = 0; r < Batch; r++) {
        const auto *row = static_cast<const decltype(zero) *>(job.in.array.data) +
                          __shfl_sync(~0U, image.index, first + r);
#pragma unroll
        for (int c = 0; c < Columns; c++)
          values[r][c] = place.read(job, row, c);
      }
    });
    if (__any_sync(~0U, image.marks)) {
#pragma unroll
      for (int r = 0; r < Batch; r++) {
        const int marks = __shfl_sync(~0U, image.marks, first + r);
#pragma unroll
        for (float &value : values[r])
          value = PC_PADDED(value, marks, float(job.in.wall));
      }
    }
#pragma unroll
    for (int r = 0; r < Batch; r++) {
      float weights[PC_PHASE_TAPS];
      read_vectors(job.weights + phase * PC_PHASE_TAPS, weights);
#pragma unroll
      for (int c = 0; c < Columns; c++) {
        const float value = isfinite(values[r][c]) ? values[r][c] : 0;
        finite &= isfinite(values[r][c]);
#pragma unroll
        for (int k = 0; k < PC_PHASE_TAPS; k++)
          sums[c][k] = fma(weights[k], value, sums[c][k]);
      }
      if (++phase < job.step)
        continue;
      phase = 0;
      const bool whole = first + r >= (PC_PHASE_TAPS - 1) * job.step && first + r < rows;
#pragma unroll
      for (int c = 0; c < Columns; c++) {
        if (float *out = place.output(job, c); out && whole)
          *out = sums[c][PC_PHASE_TAPS - 1];
        push(sums[c], 0);
      }
      place.out += whole ? job.out.stride[2] : 0;
    }
  }
  if (!finite && !(*flags & PC_FOUND_INFINITY))
    atomicOr(flags, PC_FOUND_INFINITY);
}

__global__ void __launch_bounds__(Threads, Blocks)
    fill_out(const __grid_constant__ pc_block_grid grid, const __grid_constant__ Thinning job) {
  const Block block = this_block(grid);
  Place place(job, block);
  const pc_axis_map &map = job.in.map[2];
  const int64_t stride = job.in.array.stride[2],
                newest = pc_floor_div(map.start + block.z, job.step);
  const float *plane =
      static_cast<const float *>(job.in.array.data) + (newest - map.begin) * stride;
  const float *const last = plane + (map.end - 1 - newest) * stride;
  float window[Columns][PC_PHASE_TAPS], next[Columns];
#pragma unroll
  for (int c = 0; c < Columns; c++)
#pragma unroll
    for (int k = 0; k < PC_PHASE_TAPS; k++)
      window[c][k] = place.read(job, plane - k * stride, c);
  int phase = int(map.start + block.z - newest * job.step);
#pragma unroll 1
  for (int left = min(grid.length[2], job.size[2] - block.z); left > 0; phase = 0) {
    plane += plane == last ? 0 : stride;
#pragma unroll
    for (int c = 0; c < Columns; c++)
      next[c] = place.read(job, plane, c);
#pragma unroll 2
    for (const int end = min(job.step, phase + left); phase < end;
         phase++, left--, place.out += job.out.stride[2]) {
      float weights[PC_PHASE_TAPS];
      read_vectors(job.weights + phase * PC_PHASE_TAPS, weights);
#pragma unroll
      for (int c = 0; c < Columns; c++) {
        float sum = 0;
#pragma unroll
        for (int k = 0; k < PC_PHASE_TAPS; k++)
          sum = fma(weights[k], window[c][k], sum);
        if (float *out = place.output(job, c); out && (!job.keeps || isfinite(*out)))
          *out = with_gain(sum, job.gain);
      }
    }
#pragma unroll
    for (int c = 0; c < Columns; c++)
      push(window[c], next[c]);
  }
}

} // namespace
} // namespace paraconv

using namespace paraconv;

cudaError_t pc_launch_thinning(const pc_queue *queue, const pc_convolution *convolution,
                               int32_t *flags) {
  const pc_convolution &job = *convolution;
  const int axis = job.dimensions - 1, axes[3] = {0, 3 - axis, axis};
  Thinning view = {job.in,
                   job.out,
                   {},
                   job.taps[axis].count / PC_PHASE_TAPS,
                   static_cast<const float *>(job.taps[axis].weights),
                   job.accumulate,
                   float(job.gain)};
  int64_t size[3];
  for (int i = 0; i < 3; i++) {
    view.in.map[i] = job.in.map[axes[i]];
    view.in.array.stride[i] = job.in.array.stride[axes[i]];
    view.out.stride[i] = job.out.stride[axes[i]];
    size[i] = view.size[i] = int(job.size[axes[i]]);
  }
  const bool thins = job.algorithm == PC_THIN;
  const dim3 threads(size[1] > 1 ? 32 : Threads, size[1] > 1 ? Threads / 32 : 1);
  const pc_block_grid grid = pc_cover_with_marches(
      size, job.components, int(threads.x) * Columns, int(threads.y),
      thins ? PC_PHASE_TAPS - 1 : PC_PHASE_TAPS / 2, Blocks * queue->multiprocessors);
  return thins ? launch(queue, thin, grid, threads, 0, view, flags)
               : launch(queue, fill_out, grid, threads, 0, view);
}
