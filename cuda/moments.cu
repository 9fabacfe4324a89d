// One pass of centred moments (moments.h), a thread for each output.
//
// A block is a warp wide along x, and its height runs along the taps, so that the first cache
// serves all but the first read of a part. Device memory bounds it up to about 9 taps, and that
// cache from there.
#include "blocks.cuh"
#include "program/moments.h"

namespace paraconv {
namespace {

constexpr int Threads = 256;

#define PC_OVERLOAD(name) \
  template <class... Arguments> \
  __device__ __forceinline__ auto name(float, Arguments... all) { \
    return pc_##name##_float(all...); \
  } \
  template <class... Arguments> \
  __device__ __forceinline__ auto name(double, Arguments... all) { \
    return pc_##name##_double(all...); \
  }
PC_OVERLOAD(centre_at)
PC_OVERLOAD(merge_part)
PC_OVERLOAD(centre_part)
PC_OVERLOAD(finish_part)

// The taps of one output.
template <class T>
struct Taps {
  const pc_moments_pass &pass;
  int at[3]; // the pass's axis first, and the other two in their order
  const T *weights;
  int count;

  __device__ __forceinline__ int other(int i) const {
    return i == 1 ? (pass.axis == 0) : 2 - (pass.axis == 2);
  }

  __device__ __forceinline__ Taps(const pc_moments_pass &of, int x, int y, int z)
      : pass(of), at{of.axis == 0   ? x
                     : of.axis == 1 ? y
                                    : z,
                     of.axis == 0 ? y : x, of.axis == 2 ? y : z},
        weights(static_cast<const T *>(of.taps[of.axis].weights)), count(of.taps[of.axis].count) {
    if (!pass.taps[pass.axis].varying)
      return;
    const T *row = weights + int64_t(at[0]) * (PC_SPAN + count);
    at[0] += int(row[0]);
    count = int(row[1]);
    weights = row + PC_SPAN;
  }

  // Calls visit(weight, offset) for taps `first` to `last` - 1 of a row, if they are not outside.
  template <class Visit>
  __device__ __forceinline__ void along_row(int j, int k, int first, int last, Visit visit) const {
    const pc_axis_map &map = pass.in.map[pass.axis];
    const pc_image u = pc_look_up(&pass.in.map[other(1)], at[1] + j),
                   v = pc_look_up(&pass.in.map[other(2)], at[2] + k);
    if (pc_is_outside(u.marks + v.marks))
      return;
    const int64_t *strides = pass.in.array.stride, stride = strides[pass.axis];
    const int64_t row = u.index * strides[other(1)] + v.index * strides[other(2)];
    const T *weight = weights + (k * pass.taps[other(1)].count + j) * pass.row_pitch;
    const int64_t start = map.start + at[0];
    if (start >= map.begin && start + count <= map.end) {
      int64_t offset = row + (start + first - map.begin) * stride;
#pragma unroll 3
      for (int i = first; i < last; i++, offset += stride)
        visit(__ldg(weight + i), offset);
      return;
    }
#pragma unroll 1
    for (int i = first; i < last; i++)
      if (const pc_image image = pc_look_up(&map, at[0] + i); !pc_is_outside(image.marks))
        visit(__ldg(weight + i), row + image.index * stride);
  }

  template <bool Line, class Visit>
  __device__ __forceinline__ void each(Visit visit) const {
    if constexpr (Line)
      along_row(0, 0, 0, count, visit);
    else
#pragma unroll 1
      for (int k = 0; k < pass.taps[other(2)].count; k++)
#pragma unroll 1
        for (int j = 0; j < pass.taps[other(1)].count; j++)
          along_row(j, k, 0, count, visit);
  }
};

template <class T>
__device__ __forceinline__ T *planes_at(const pc_array &array, int x, int y, int z, int first) {
  return static_cast<T *>(array.data) + pc_offset(&array, x, y, z) + first * array.component_stride;
}

// `heaviest_tap` is that of a line that all outputs share, or -1 if each must look for its own.
template <class T, int N, bool First, bool Weighted>
__global__ void __launch_bounds__(Threads)
    merge_moments(const __grid_constant__ pc_block_grid grid,
                  const __grid_constant__ pc_moments_pass pass, const int heaviest_tap) {
  constexpr int W = 2 * N + N * (N + 1) / 2, Values = First ? N : W;
  const Block block = this_block(grid);
  const int x = block.x + threadIdx.x, row = block.y + threadIdx.y;
  const int y = pass.axis == 2 ? block.z : row, z = pass.axis == 2 ? row : block.z;
  if (x >= pass.size[0] || y >= pass.size[1] || z >= pass.size[2])
    return;
  const int64_t plane = pass.in.array.component_stride;
  const T *in = static_cast<const T *>(pass.in.array.data) + block.group * Values * plane;
  const T *shares =
      static_cast<const T *>(pass.weight.data) + block.group * pass.weight.component_stride;
  const auto weight_at = [&](int64_t offset) {
    return Weighted ? __ldg(shares + offset) : T(pass.constant_weight);
  };
  const Taps<T> taps(pass, x, y, z);

  T heaviest = 0, sum[PC_MOST_PART] = {};
  int64_t centre = 0;
  const auto weigh = [&](T k, int64_t offset) {
    if (const T size = fabs(k * weight_at(offset)); size > heaviest)
      heaviest = size, centre = offset;
  };
  if (!Weighted && heaviest_tap >= 0)
    taps.along_row(0, 0, heaviest_tap, heaviest_tap + 1, weigh);
  else
    taps.template each<!First>(weigh);
#pragma unroll
  for (int c = 0; c < N; c++)
    sum[c] = heaviest > 0 ? centre_at(T(), __ldg(in + centre + c * plane)) : 0;

  taps.template each<!First>([&](T k, int64_t offset) {
    T part[PC_MOST_PART] = {};
#pragma unroll
    for (int v = 0; v < Values; v++)
      part[v] = __ldg(in + offset + v * plane);
    part[W] = weight_at(offset);
    merge_part(T(), N, First, k, part, sum);
  });

  if (Weighted && pass.out_weight.data)
    *planes_at<T>(pass.out_weight, x, y, z, block.group) = sum[W];
  if (!pass.last) {
    centre_part(T(), N, heaviest, sum);
    T *out = planes_at<T>(pass.out, x, y, z, block.group * W);
#pragma unroll
    for (int v = 0; v < W; v++)
      out[v * pass.out.component_stride] = sum[v];
    return;
  }
  double mean[3];
  T covariance[6];
  finish_part(T(), N, Weighted ? T(0) : -T(INFINITY), sum, mean, covariance);
  double *means = planes_at<double>(pass.mean, x, y, z, block.group * N);
  T *out = planes_at<T>(pass.out, x, y, z, block.group * (W - 2 * N));
#pragma unroll
  for (int c = 0; c < N; c++)
    means[c * pass.mean.component_stride] = mean[c];
#pragma unroll
  for (int p = 0; p < W - 2 * N; p++)
    out[p * pass.out.component_stride] = covariance[p];
}

template <class T>
int find_heaviest_tap(const pc_moments_pass &pass) {
  const pc_taps &line = pass.taps[pass.axis];
  if (line.varying || pass.row_pitch)
    return -1;
  const T *weights = static_cast<const T *>(line.host_weights);
  int heaviest = 0;
  for (int i = 1; i < line.count; i++)
    heaviest = fabs(weights[i]) > fabs(weights[heaviest]) ? i : heaviest;
  return heaviest;
}

template <class T, int N>
cudaError_t launch_moments(const pc_queue *queue, const pc_moments_pass &pass) {
  const bool swaps = pass.axis == 2, weighted = pass.weight.data != nullptr;
  const int64_t size[3] = {pass.size[0], pass.size[swaps ? 2 : 1], pass.size[swaps ? 1 : 2]};
  const int width = size[1] == 1 ? Threads : 32, height = Threads / width;
  const auto kernel =
      pass.first
          ? (weighted ? merge_moments<T, N, true, true> : merge_moments<T, N, true, false>)
          : (weighted ? merge_moments<T, N, false, true> : merge_moments<T, N, false, false>);
  return launch(queue, kernel, pc_cover_with_blocks(size, pass.groups, width, height, 1),
                dim3(width, height), 0, pass, find_heaviest_tap<T>(pass));
}

} // namespace
} // namespace paraconv

using namespace paraconv;

cudaError_t pc_launch_moments(const pc_queue *queue, const pc_moments_pass *pass) {
  if (pass->in.array.type == PARACONV_FLOAT32)
    return (pass->width == 1 ? launch_moments<float, 1> : launch_moments<float, 3>)(queue, *pass);
  return (pass->width == 1 ? launch_moments<double, 1> : launch_moments<double, 3>)(queue, *pass);
}
