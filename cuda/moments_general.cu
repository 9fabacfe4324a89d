// A pass of centred moments with any taps: dense, varying or very many. A thread for each output.
#include "moments.cuh"
#include "pointwise.cuh"

namespace paraconv {
namespace {

template <class T, int N, bool First, bool Weighted>
struct General {
  static constexpr int Batch = 1;
  pc_moments_pass pass;

  // Calls visit(weight, offset) for each tap that is not outside.
  template <class Visit>
  __device__ __forceinline__ void each_tap(int x, int y, int z, Visit visit) const {
    const pc_taps &line = pass.taps[pass.axis];
    const T *weights = static_cast<const T *>(line.weights);
    int first = 0, count = line.count;
    if (line.varying) {
      weights += int64_t(pass.axis == 0 ? x : pass.axis == 1 ? y : z) * (PC_SPAN + count) + PC_SPAN;
      first = int(weights[-2]), count = int(weights[-1]);
    }
    const pc_axis_map &along = pass.in.map[pass.axis];
    const int64_t stride = pass.in.array.stride[pass.axis];
    const int own = pass.axis == 0 ? x : pass.axis == 1 ? y : z;
    const int height = pass.row_pitch ? pass.taps[1].count : 1,
              rows = pass.row_pitch ? height * pass.taps[2].count : 1;
    const int64_t own_offset = pc_look_up(&along, own + first).index * stride;
#pragma unroll 1
    for (int row = 0; row < rows; row++, weights += pass.row_pitch) {
      const pc_image start = pc_locate(&pass.in, x + (pass.axis == 0) * first,
                                       y + (pass.axis == 1) * first + row % height,
                                       z + (pass.axis == 2) * first + row / height);
      if (pc_is_outside(start.marks - pc_look_up(&along, own + first).marks))
        continue;
#pragma unroll 1
      for (int i = 0; i < count; i++)
        if (const pc_image image = pc_look_up(&along, own + first + i); !pc_is_outside(image.marks))
          visit(__ldg(weights + i), start.index - own_offset + image.index * stride);
    }
  }

  __device__ static bool read(int, int, int, int) { return true; }
  __device__ __forceinline__ int write(int x, int y, int z, int group, bool) const {
    const Parts<T, N, First, Weighted> parts(pass, group);
    T heaviest = -1, sum[PC_MOST_PART];
    int64_t centre = 0;
    each_tap(x, y, z, [&](T k, int64_t offset) {
      if (const T size = fabs(k * parts.weight(offset)); size > heaviest || heaviest < 0)
        heaviest = size, centre = offset;
    });
    parts.start(heaviest, centre, sum);
    each_tap(x, y, z, [&](T k, int64_t offset) {
      T part[PC_MOST_PART] = {};
      parts.read_part(offset, part);
      merge_part(T(), N, First, k, part, sum);
    });
    parts.write(pc_offset(&pass.out, x, y, z), heaviest, sum);
    return 0;
  }

  static cudaError_t run(const pc_queue *queue, const pc_moments_pass &pass) {
    return launch_pointwise(queue, pass.size, pass.groups, General{pass});
  }
};

} // namespace
} // namespace paraconv

cudaError_t pc_launch_moments_general(const pc_queue *queue, const pc_moments_pass *pass) {
  return paraconv::launch_moments<paraconv::General>(queue, *pass);
}
