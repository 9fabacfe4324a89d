// The steps around cuFFT's transforms. A tile lies in place as rows of pc_fft_pitch reals.
#include "pointwise.cuh"

namespace paraconv {
namespace {

// The padded input or the weights, with zeros for NaN and up to the transform's size.
template <class T>
struct Pack {
  static constexpr int Batch = 4;
  pc_sampler in;
  int size[3];
  pc_array tile;

  __device__ T read(int x, int y, int z, int) const {
    if (x >= size[0] || y >= size[1] || z >= size[2])
      return 0;
    const pc_image sample = pc_locate(&in, x, y, z);
    const T value = in.array.type == type_of<T>
                        ? static_cast<const T *>(in.array.data)[sample.index]
                        : T(pc_read(&in.array, sample.index));
    return sample.marks ? PC_PADDED(value, sample.marks, T(in.wall)) : value;
  }
  __device__ int write(int x, int y, int z, int, T value) const {
    value_at<T>(tile, x, y, z, 0) = isnan(value) ? 0 : value;
    return 0;
  }
};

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
  Pack<T> pack = {job.in, {}, tile};
  for (int axis = 0; axis < 3; axis++)
    pack.size[axis] = job.taps[axis].count + (step == PC_PACK_INPUT ? int(job.size[axis]) - 1 : 0);
  if (step == PC_PACK_WEIGHTS) {
    pack.tile.data = job.spectrum;
    pack.in.array = rows_of(const_cast<void *>(job.taps[0].weights), job.row_pitch, pack.size[1]);
    pack.in.array.type = type_of<T>;
    for (int axis = 0; axis < 3; axis++)
      pack.in.map[axis] = {{pack.size[axis], PARACONV_NEAREST, false}, 0, 0, pack.size[axis]};
  }
  return launch_pointwise(queue, size, 1, pack);
}

} // namespace
} // namespace paraconv

cudaError_t pc_launch_fft_step(const pc_queue *queue, const pc_convolution *convolution,
                               pc_fft_step step) {
  return convolution->type == PARACONV_FLOAT32
             ? paraconv::launch_step<float>(queue, *convolution, step)
             : paraconv::launch_step<double>(queue, *convolution, step);
}
