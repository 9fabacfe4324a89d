// The steps around cuFFT's transforms. A tile lies in place as rows of pc_fft_pitch reals.
#include "pointwise.cuh"

namespace paraconv {
namespace {

struct Packing {
  pc_sampler in;
  int size[3]; // of what is read
  pc_array tile;
  Size whole;
};

constexpr int Packed = 8; // by a thread, along one row

// The padded input or the weights, with zeros for NaN and up to the transform's size. `Typed` says
// that they are stored as T: then no load waits for the one before.
template <class T, bool Typed>
__global__ void __launch_bounds__(PointThreads)
    pack(const __grid_constant__ pc_block_grid grid, const __grid_constant__ Packing job) {
  const Block block = this_block(grid);
  const int first = block.x + threadIdx.x, y = block.y + threadIdx.y;
  if (y >= job.whole.y)
    return;
  const pc_sampler &in = job.in;
  const int length = y < job.size[1] && block.z < job.size[2] ? job.size[0] : 0;
  const pc_image row = pc_look_up(&in.map[1], y), plane = pc_look_up(&in.map[2], block.z);
  const int64_t base = pc_offset(&in.array, 0, row.index, plane.index);
  T values[Packed] = {};
  int marks[Packed] = {};
#pragma unroll
  for (int i = 0, x = first; i < Packed; i++, x += blockDim.x)
    if (x < length) {
      const pc_image at = pc_look_up(&in.map[0], x);
      const int64_t index = base + at.index * in.array.stride[0];
      marks[i] = at.marks + row.marks + plane.marks;
      values[i] = Typed ? __ldg(static_cast<const T *>(in.array.data) + index)
                        : T(pc_read(&in.array, index));
    }
  T *out = &value_at<T>(job.tile, 0, y, block.z, 0);
#pragma unroll
  for (int i = 0, x = first; i < Packed; i++, x += blockDim.x) {
    const T value = PC_PADDED(values[i], marks[i], T(in.wall));
    if (x < job.whole.x)
      out[x] = isnan(value) ? 0 : value;
  }
}

// By the conjugate, since taps are stored in the order of a correlation.
template <class T>
struct Multiply {
  using Complex = std::conditional_t<sizeof(T) == 4, float2, double2>;
  static constexpr int Batch = 4;
  pc_array tile, spectrum;
  T scale;

  __device__ Complex read(int x, int y, int z, int) const {
    const Complex a = value_at<Complex>(tile, x, y, z, 0),
                  b = value_at<Complex>(spectrum, x, y, z, 0);
    const T real = a.x * scale, imaginary = a.y * scale;
    return {real * b.x + imaginary * b.y, imaginary * b.x - real * b.y};
  }
  __device__ int write(int x, int y, int z, int, Complex value) const {
    value_at<Complex>(tile, x, y, z, 0) = value;
    return 0;
  }
};

template <class T>
struct Unpack {
  static constexpr int Batch = 4;
  pc_array tile, out;
  T gain, least, most;

  __device__ T read(int x, int y, int z, int) const { return value_at<T>(tile, x, y, z, 0) * gain; }
  __device__ int write(int x, int y, int z, int, T sum) const {
    value_at<T>(out, x, y, z, 0) = sum < least ? least : sum > most ? most : sum;
    return 0;
  }
};

pc_array rows_of(void *data, int64_t pitch, int64_t rows) {
  return {data, PARACONV_FLOAT32, {1, pitch, pitch * rows}, 0};
}

template <class T>
cudaError_t launch_step(const pc_queue *queue, const pc_convolution &job, pc_fft_step step) {
  const int64_t *size = job.fft_size, pitch = pc_fft_pitch(size);
  const pc_array tile = rows_of(job.fft_buffers[0], pitch, size[1]);
  if (step == PC_UNPACK)
    return launch_pointwise(
        queue, job.size, 1,
        Unpack<T>{tile, job.out, T(job.gain), T(job.bounds[0]), T(job.bounds[1])});
  if (step == PC_MULTIPLY) {
    const int64_t complex[3] = {pitch / 2, size[1], size[2]};
    return launch_pointwise(queue, complex, 1,
                            Multiply<T>{rows_of(job.fft_buffers[0], pitch / 2, size[1]),
                                        rows_of(job.spectrum, pitch / 2, size[1]),
                                        T(1 / double(size[0] * size[1] * size[2]))});
  }
  Packing packing = {job.in, {}, tile, {int(size[0]), int(size[1])}};
  for (int axis = 0; axis < 3; axis++)
    packing.size[axis] =
        job.taps[axis].count + (step == PC_PACK_INPUT ? int(job.size[axis]) - 1 : 0);
  if (step == PC_PACK_WEIGHTS) {
    packing.tile.data = job.spectrum;
    packing.in.array =
        rows_of(const_cast<void *>(job.taps[0].weights), job.row_pitch, packing.size[1]);
    packing.in.array.type = type_of<T>;
    for (int axis = 0; axis < 3; axis++)
      packing.in.map[axis] = {
          {packing.size[axis], PARACONV_NEAREST, false}, 0, 0, packing.size[axis]};
  }
  const int width = pc_threads_along_x(size, PointThreads);
  return launch(queue, packing.in.array.type == type_of<T> ? pack<T, true> : pack<T, false>,
                pc_cover_with_blocks(size, 1, width * Packed, PointThreads / width, 1),
                dim3(width, PointThreads / width), 0, packing);
}

} // namespace
} // namespace paraconv

cudaError_t pc_launch_fft_step(const pc_queue *queue, const pc_convolution *convolution,
                               pc_fft_step step) {
  return convolution->type == PARACONV_FLOAT32
             ? paraconv::launch_step<float>(queue, *convolution, step)
             : paraconv::launch_step<double>(queue, *convolution, step);
}
