// A pass along one stretched axis, where each output has taps of its own.
//
// A block has Outputs places along the axis on each of Lines lines, and shared memory holds the
// samples that they reach as [place][line]. A warp takes a run of places, with its lanes on the
// lines, so that all use the same taps and one read feeds a run of FMAs. The work follows the taps
// that are there, not the widest row. Instruction issue bounds it from about 15 taps.
#include "blocks.cuh"
#include "kernel/stencil.h"

#include <cuda_pipeline_primitives.h>

namespace paraconv {
namespace {

constexpr int Warps = 8, Threads = 32 * Warps;

template <class T>
struct Stretch {
  static constexpr int Run = 32 / sizeof(T), Columns = 8 / sizeof(T); // a thread's places and lines
  static constexpr int Outputs = Warps * Run, Lines = 32 * Columns;
  static constexpr int Window = 136; // places: what a block of taps reaches, unless spacing jumps
  static constexpr int Round = 32;   // places whose taps a warp holds

  alignas(16) T taps[Warps][Round][Run]; // NaN where an output does not reach the place
  T tile[Window][Lines + 1];
  int64_t offsets[Window + Lines]; // of each place, then of each line
  uint8_t marks[Window + Lines];
  int2 reach[Warps];
};

// The job's axes in the order: stretched, across the lines, the third.
struct Axes {
  int along, across, third;
};

// Apart from its caller, as clang 22 crashes on a pragma that a lambda's parameter sizes.
template <int Unrolled, class Visit>
__device__ __forceinline__ void for_warps_rows(std::integral_constant<int, Unrolled> /*unrolled*/,
                                               int count, Visit visit) {
#pragma unroll Unrolled
  for (int row = threadIdx.x / 32; row < count; row += Warps)
    visit(row);
}

// Brings `count` places from `first` on into the tile. Lanes lie along x. Ends with a barrier.
template <class T>
__device__ __forceinline__ void read_window(const pc_convolution &job, const Axes &axes, int line,
                                            int plane, int group, int first, int count,
                                            Stretch<T> &shared) {
  using S = Stretch<T>;
  const pc_array &array = job.in.array;
  const int lines = min(S::Lines, int(job.size[axes.across]) - line);
  const pc_image third = pc_look_up(&job.in.map[axes.third], plane);
  int marked = third.marks;
  if (const int i = threadIdx.x; i < count || (i >= S::Window && i < S::Window + lines)) {
    const int axis = i < count ? axes.along : axes.across;
    const pc_image image =
        pc_look_up(&job.in.map[axis], i < count ? first + i : line + i - S::Window);
    shared.offsets[i] = image.index * array.stride[axis];
    marked |= shared.marks[i] = image.marks;
  }
  marked = __syncthreads_or(marked);

  const bool turned = axes.along == 0;
  const int fast = turned ? 0 : S::Window, slow = S::Window - fast;
  const int fast_count = turned ? count : lines, slow_count = turned ? lines : count;
  const int fast_step = turned ? S::Lines + 1 : 1, slow_step = S::Lines + 2 - fast_step;
  const int64_t origin = third.index * array.stride[axes.third] + group * array.component_stride;
  const auto each = [&](auto unrolled, auto visit) {
#pragma unroll 1
    for (int f = threadIdx.x % 32; f < fast_count; f += 32) {
      const int64_t offset = origin + shared.offsets[fast + f];
      for_warps_rows(unrolled, slow_count, [&](int s) {
        visit((&shared.tile[0][0])[f * fast_step + s * slow_step],
              offset + shared.offsets[slow + s], fast + f, slow + s);
      });
    }
  };
  with_type<T>(array.type, [&](auto zero) {
    const auto *values = static_cast<const decltype(zero) *>(array.data);
    each(std::integral_constant<int, 4>{}, [&](T &to, int64_t offset, int, int) {
      if constexpr (std::is_same_v<decltype(zero), T>)
        __pipeline_memcpy_async(&to, values + offset, sizeof(T));
      else
        to = T(__ldg(values + offset));
    });
  });
  __pipeline_commit();
  __pipeline_wait_prior(0);
  if (marked)
    each(std::integral_constant<int, 1>{}, [&](T &value, int64_t, int f, int s) {
      if (const int all = third.marks + shared.marks[f] + shared.marks[s])
        value = PC_PADDED(value, all, T(job.in.wall));
    });
  __syncthreads();
}

// Long sums go in blocks, as the general kernel's do.
template <class T, bool Long>
__global__ void __launch_bounds__(Threads, Long ? 2 : 4)
    stretched_pass(const __grid_constant__ pc_block_grid grid,
                   const __grid_constant__ pc_convolution job, const Axes axes) {
  using S = Stretch<T>;
  constexpr int Run = S::Run, Columns = S::Columns;
  __shared__ S shared;
  const Block block = this_block(grid);
  const bool turned = axes.along == 0;
  const int place = turned ? block.x : block.y, line = turned ? block.y : block.x;
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const int places = int(job.size[axes.along]) - place, lines = int(job.size[axes.across]) - line;

  // Each lane looks after the taps of one of its warp's outputs, for the places `begin` to `end`.
  const int output = warp * Run + lane % Run;
  const T *row = static_cast<const T *>(job.taps[axes.along].weights) +
                 int64_t(place + min(output, places - 1)) * (PC_SPAN + job.taps[axes.along].count);
  const int start = output + int(row[0]), stop = output < places ? start + int(row[1]) : start;

  T sums[Columns][Run];
  double total[Columns][Run] = {};
  for (int begin = start;; begin += PC_BLOCK_TAPS) {
    const int end = min(begin + PC_BLOCK_TAPS, stop);
    int2 own = begin < end ? int2{begin, end} : int2{INT32_MAX, 0};
#pragma unroll
    for (int step = 1; step < Run; step *= 2)
      own = {min(own.x, __shfl_xor_sync(~0u, own.x, step)),
             max(own.y, __shfl_xor_sync(~0u, own.y, step))};
    if (lane == 0)
      shared.reach[warp] = own;
    const bool more = __syncthreads_or(end < stop);
    int2 all = own;
#pragma unroll
    for (int i = 0; i < Warps; i++)
      all = {min(all.x, shared.reach[i].x), max(all.y, shared.reach[i].y)};
#pragma unroll
    for (int i = 0; i < Columns * Run; i++)
      sums[i / Run][i % Run] = 0;

#pragma unroll 1
    for (int window = all.x; window < all.y; window += S::Window) {
      read_window(job, axes, line, block.z, block.group, place + window,
                  min(S::Window, all.y - window), shared);
      const int last = min(own.y, window + S::Window);
#pragma unroll 1
      for (int first = max(own.x, window); first < last; first += S::Round) {
#pragma unroll
        for (int i = 0; i < S::Round; i += 32 / Run) {
          const int at = first + i + lane / Run;
          shared.taps[warp][i + lane / Run][lane % Run] =
              at >= begin && at < end ? __ldg(row + PC_SPAN + (at - start)) : T(NAN);
        }
        __syncwarp();
        const int count = min(S::Round, last - first);
#pragma unroll 4
        for (int i = 0; i < count; i++) {
          T weights[Run];
          read_vectors(shared.taps[warp][i], weights);
#pragma unroll
          for (int c = 0; c < Columns; c++) {
            const T value = shared.tile[first - window + i][lane + 32 * c];
#pragma unroll
            for (int r = 0; r < Run; r++)
              if (!isnan(weights[r])) // a zero would spread NaN
                sums[c][r] = fma(weights[r], value, sums[c][r]);
          }
        }
        __syncwarp();
      }
      __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < Columns * Run && Long; i++)
      sums[i / Run][i % Run] = T(total[i / Run][i % Run] += sums[i / Run][i % Run]);
    if (!Long || !more)
      break;
  }

  const pc_array &out = job.out;
  const int64_t along = out.stride[axes.along], across = out.stride[axes.across];
  T *corner = static_cast<T *>(out.data) + place * along + line * across +
              block.z * out.stride[axes.third] + block.group * out.component_stride;
  if (!turned) {
#pragma unroll
    for (int c = 0; c < Columns; c++)
      write_column(corner + warp * Run * along + (lane + 32 * c) * across, along,
                   lane + 32 * c < lines ? places - warp * Run : 0, job.accumulate, float(job.gain),
                   sums[c]);
    return;
  }
#pragma unroll
  for (int i = 0; i < Columns * Run; i++)
    shared.tile[warp * Run + i % Run][lane + 32 * (i / Run)] = sums[i / Run][i % Run];
  __syncthreads();
  const int x = threadIdx.x % S::Outputs, y = threadIdx.x / S::Outputs * Columns * Run;
  T column[Columns * Run];
#pragma unroll
  for (int i = 0; i < Columns * Run; i++)
    column[i] = shared.tile[x][y + i];
  write_column(corner + x * along + y * across, across, x < places ? lines - y : 0, job.accumulate,
               float(job.gain), column);
}

template <class T>
cudaError_t launch_stretched(const pc_queue *queue, const pc_convolution &job) {
  using S = Stretch<T>;
  static_assert(S::Window + S::Lines <= Threads && S::Outputs == S::Lines);
  const Axes axes = job.taps[0].varying   ? Axes{0, 1, 2}
                    : job.taps[1].varying ? Axes{1, 0, 2}
                                          : Axes{2, 0, 1};
  const int64_t size[3] = {job.size[0], job.size[3 - axes.third], job.size[axes.third]};
  return launch(queue,
                job.taps[axes.along].count > PC_BLOCK_TAPS ? stretched_pass<T, true>
                                                           : stretched_pass<T, false>,
                pc_cover_with_blocks(size, job.components, S::Lines, S::Lines, 1), Threads, 0, job,
                axes);
}

} // namespace
} // namespace paraconv

cudaError_t pc_launch_stretched_pass(const pc_queue *queue, const pc_convolution *convolution) {
  return convolution->type == PARACONV_FLOAT32
             ? paraconv::launch_stretched<float>(queue, *convolution)
             : paraconv::launch_stretched<double>(queue, *convolution);
}
