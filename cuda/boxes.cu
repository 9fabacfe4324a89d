// Plain work on a box: copying between any two layouts, and scaling along an axis.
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
struct Scale {
  static constexpr int Batch = 4;
  pc_array array;
  int axis;
  const void *factors;
  __device__ T read(int x, int y, int z, int c) const {
    const T value = value_at<T>(array, x, y, z, c), most = T(pc_largest(type_of<T>));
    const T scaled = value * static_cast<const T *>(factors)[axis == 0 ? x : axis == 1 ? y : z];
    return PC_SATURATE(scaled, value, most);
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

cudaError_t pc_launch_scale(const pc_queue *queue, const pc_array *array, const int64_t size[3],
                            int32_t components, int axis, const void *factors) {
  return array->type == PARACONV_FLOAT32
             ? launch_pointwise(queue, size, components, Scale<float>{*array, axis, factors})
             : launch_pointwise(queue, size, components, Scale<double>{*array, axis, factors});
}

cudaError_t pc_check_kernels() {
  cudaFuncAttributes attributes;
  return cudaFuncGetAttributes(&attributes, pointwise<Scale<float>>);
}
