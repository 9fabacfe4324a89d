// Plain work on a box: copying between any two layouts, scanning for NaN, and scaling along an
// axis.
#include "pointwise.cuh"

namespace paraconv {
namespace {

template <class Word>
struct Copy {
  static constexpr int Batch = 4;
  pc_array from, to;
  __device__ Word read(int x, int y, int z, int c) const {
    return value_at<Word>(from, x, y, z, c);
  }
  __device__ int write(int x, int y, int z, int c, Word value) const {
    value_at<Word>(to, x, y, z, c) = value;
    return 0;
  }
};

template <class T>
struct Scan {
  static constexpr int Batch = 8;
  pc_array array;
  __device__ T read(int x, int y, int z, int c) const { return value_at<T>(array, x, y, z, c); }
  __device__ static int write(int, int, int, int, T value) {
    const T huge = T(sizeof(T) == 4 ? PC_HUGE_FLOAT : PC_HUGE_DOUBLE);
    return isnan(value) ? PC_FOUND_NAN : fabs(value) > huge ? PC_FOUND_HUGE : 0;
  }
};

template <class T>
struct Scale {
  static constexpr int Batch = 4;
  pc_array array;
  int axis;
  const void *factors;
  __device__ T read(int x, int y, int z, int c) const {
    return value_at<T>(array, x, y, z, c) * static_cast<const T *>(factors)[axis == 0   ? x
                                                                            : axis == 1 ? y
                                                                                        : z];
  }
  __device__ int write(int x, int y, int z, int c, T value) const {
    value_at<T>(array, x, y, z, c) = value;
    return 0;
  }
};

template <class Word>
cudaError_t launch_copy(const pc_queue *queue, const pc_box_copy &copy) {
  return launch_pointwise(queue, copy.size, copy.components, Copy<Word>{copy.from, copy.to});
}

} // namespace
} // namespace paraconv

using namespace paraconv;

cudaError_t pc_launch_copy(const pc_queue *queue, const pc_box_copy *copy) {
  return (copy->width == 1   ? launch_copy<uint8_t>
          : copy->width == 2 ? launch_copy<uint16_t>
          : copy->width == 4 ? launch_copy<uint32_t>
                             : launch_copy<uint64_t>)(queue, *copy);
}

cudaError_t pc_launch_scan(const pc_queue *queue, const pc_array *array, const int64_t size[3],
                           int32_t components, int32_t *flags) {
  return array->type == PARACONV_FLOAT32
             ? launch_pointwise(queue, size, components, Scan<float>{*array}, flags)
             : launch_pointwise(queue, size, components, Scan<double>{*array}, flags);
}

cudaError_t pc_launch_scale(const pc_queue *queue, const pc_array *array, const int64_t size[3],
                            int32_t components, int axis, const void *factors) {
  return array->type == PARACONV_FLOAT32
             ? launch_pointwise(queue, size, components, Scale<float>{*array, axis, factors})
             : launch_pointwise(queue, size, components, Scale<double>{*array, axis, factors});
}

cudaError_t pc_check_kernels() {
  cudaFuncAttributes attributes;
  return cudaFuncGetAttributes(&attributes, pointwise<Scan<float>>);
}
