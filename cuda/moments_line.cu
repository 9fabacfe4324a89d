// A pass of centred moments with one line of taps for all outputs.
//
// A block's rows run along x, and its height along the taps or, if they lie along x, along y.
// Shared memory holds the taps and the offset of each sample along them, so edges cost nothing.
// After the first pass a thread has a run of outputs along the taps, which share each part that it
// reads. Device memory bounds it up to about 9 taps, and arithmetic from there.
#include "moments.cuh"

namespace paraconv {
namespace {

template <class T, int N, bool First>
constexpr int RunOfMoments = First                ? 1
                             : N * sizeof(T) > 12 ? 2
                                                  : 4;

template <class T, int N, bool First, bool Weighted>
__global__ void __launch_bounds__(MomentThreads, 2)
    line_moments(const __grid_constant__ pc_block_grid grid,
                 const __grid_constant__ pc_moments_pass pass, const int heaviest_tap) {
  constexpr int Run = RunOfMoments<T, N, First>;
  const Block block = this_block(grid);
  const bool along_x = First && pass.axis == 0;
  const int second = pass.axis == 2 ? 2 : 1, taps = pass.taps[pass.axis].count;
  const int first = along_x ? block.x : block.y, span = grid.length[!along_x] + taps - 1;
  const int last = int(pass.size[pass.axis]) + taps - 2;

  extern __shared__ int64_t offsets[];
  T *weights = reinterpret_cast<T *>(offsets + span);
#pragma unroll 1
  for (int i = threadIdx.y * blockDim.x + threadIdx.x; i < span; i += MomentThreads) {
    const pc_image image = pc_look_up(&pass.in.map[pass.axis], min(first + i, last));
    offsets[i] =
        pc_is_outside(image.marks) ? Outside : image.index * pass.in.array.stride[pass.axis];
    if (i < taps)
      weights[i] = static_cast<const T *>(pass.taps[pass.axis].weights)[i];
  }
  __syncthreads();

  const int x = block.x + threadIdx.x, row = block.y + threadIdx.y * Run;
  const int outputs = int(pass.size[second]) - row;
  if (x >= pass.size[0] || outputs <= 0)
    return;
  // Only the first pass can meet a field that does not hold the other axes as they are.
  const auto offset_along = [&](int axis, int i) {
    const pc_axis_map &map = pass.in.map[axis];
    return (First ? pc_look_up(&map, i).index : map.start - map.begin + i) *
           pass.in.array.stride[axis];
  };
  const int64_t base =
      offset_along(3 - second, block.z) + (along_x ? offset_along(1, row) : offset_along(0, x));
  const int64_t *own = offsets + (along_x ? threadIdx.x : threadIdx.y * Run);
  const Parts<T, N, First, Weighted> parts(pass, block.group);

  T heaviest[Run], sum[Run][PC_MOST_PART];
  int centre[Run];
#pragma unroll
  for (int r = 0; r < Run; r++) {
    heaviest[r] = Weighted ? 0 : fabs(weights[heaviest_tap] * parts.weight(0));
    centre[r] = heaviest_tap + r;
  }
#pragma unroll 2
  for (int i = 0; Weighted && i < taps + Run - 1; i++) {
    const T weight = own[i] == Outside ? 0 : parts.weight(base + own[i]);
#pragma unroll
    for (int r = 0; r < Run; r++)
      if (unsigned(i - r) < unsigned(taps) && fabs(weights[i - r] * weight) > heaviest[r])
        heaviest[r] = fabs(weights[i - r] * weight), centre[r] = i;
  }
#pragma unroll
  for (int r = 0; r < Run; r++)
    parts.start(heaviest[r], base + own[centre[r]], sum[r]);

  // A part outside has no weight, and zeros add nothing.
  const auto fetch = [&](int i, T(&part)[PC_MOST_PART]) {
#pragma unroll
    for (int v = 0; v < PC_MOST_PART; v++)
      part[v] = 0;
    if (!Weighted || own[i] != Outside)
      parts.read_part(base + own[i], part);
  };
#pragma unroll First ? 3 : 2
  for (int i = 0; i < taps + Run - 1; i++) {
    T part[PC_MOST_PART];
    fetch(i, part);
#pragma unroll
    for (int r = 0; r < Run; r++)
      if (Run == 1 || unsigned(i - r) < unsigned(taps))
        merge_part(T(), N, First, weights[i - r], part, sum[r]);
  }

  const int64_t *strides = pass.out.stride;
  int64_t out = x + row * strides[second] + block.z * strides[3 - second];
#pragma unroll
  for (int r = 0; r < Run; r++, out += strides[second])
    if (r < outputs)
      parts.write(out, heaviest[r], sum[r]);
}

template <class T, int N, bool First, bool Weighted>
struct Line {
  static cudaError_t run(const pc_queue *queue, const pc_moments_pass &pass) {
    const pc_taps &line = pass.taps[pass.axis];
    const T *weights = static_cast<const T *>(line.host_weights);
    int heaviest = 0;
    for (int i = 1; i < line.count; i++)
      heaviest = fabs(weights[i]) > fabs(weights[heaviest]) ? i : heaviest;

    const int second = pass.axis == 2 ? 2 : 1;
    const int64_t size[3] = {pass.size[0], pass.size[second], pass.size[3 - second]};
    const int width = size[1] == 1 ? MomentThreads : 32, height = MomentThreads / width;
    const pc_block_grid grid =
        pc_cover_with_blocks(size, pass.groups, width, height * RunOfMoments<T, N, First>, 1);
    const size_t bytes =
        (grid.length[pass.axis != 0] + line.count) * sizeof(int64_t) + line.count * sizeof(T);
    return launch(queue, line_moments<T, N, First, Weighted>, grid, dim3(width, height), bytes,
                  pass, heaviest);
  }
};

} // namespace
} // namespace paraconv

cudaError_t pc_launch_moments_line(const pc_queue *queue, const pc_moments_pass *pass) {
  return paraconv::launch_moments<paraconv::Line>(queue, *pass);
}
