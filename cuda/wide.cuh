// A pass of wide taps along one axis (see kernel/wide.h).
//
// A lane has a line, and a warp two blocks of outputs on 32 lines. First the warps share the fitted
// runs between them and exchange their moments in shared memory. Then each sums the other runs of
// its blocks directly, from registers. Along x, runs are turned through shared memory on their way
// in and out. A sample is read about four times, mostly from the caches; instruction issue bounds
// it.
#pragma once

#include "blocks.cuh"

namespace paraconv {

template <class T>
struct WideShape {
  static constexpr int Warps = 32 / sizeof(T), Blocks = 2, Pitch = PC_RUN + 1;
};

// The convolution with its axes as the kernel has them: lines, taps, and the third.
template <class T>
struct Wide {
  pc_sampler in;
  pc_array out, own;
  int size[3], taps, place;
  const T *weights;
  pc_fit fit;
  int chunk; // runs whose moments shared memory holds
  bool accumulate;
  float gain;

  int layers;              // that a thread sums, of values and of validity
  int components;          // groups past these are of validity
  bool tests, keeps_holes; // the input is the field itself; the output is the ratio
  MissingMarks<T> marks;
  T valid_wall, scale;
  T ends[2][PC_RUN]; // the taps from each end inward
};

constexpr unsigned Warp = ~0U;

// Loads what lies at each lane's offset from `own`. The offsets nearly always lie evenly.
template <class T>
__device__ __forceinline__ void load_run(const T *own, int64_t offset, T (&run)[PC_RUN]) {
  const int64_t first = __shfl_sync(Warp, offset, 0);
  const int step = __shfl_sync(Warp, int(offset), 1) - int(first);
  if (__all_sync(Warp, offset == first + int64_t(step) * threadIdx.x)) {
#pragma unroll
    for (int r = 0; r < PC_RUN; r++)
      run[r] = __ldg(static_cast<const T *>(address(own + first, step, r * int(sizeof(T)))));
  } else {
#pragma unroll
    for (int r = 0; r < PC_RUN; r++)
      run[r] = __ldg(own + __shfl_sync(Warp, offset, r));
  }
}

template <class T>
__device__ __forceinline__ void turn(T *tile, T (&run)[PC_RUN]) {
#pragma unroll
  for (int r = 0; r < PC_RUN; r++)
    tile[r * WideShape<T>::Pitch + threadIdx.x] = run[r];
  __syncwarp();
#pragma unroll
  for (int r = 0; r < PC_RUN; r++)
    run[r] = tile[threadIdx.x * WideShape<T>::Pitch + r];
  __syncwarp();
}

template <class T, bool AlongX>
struct WideLines {
  const Wide<T> &job;
  const Block &block;
  T *tile;
  const T *plane;
  int64_t line;
  bool validity;

  __device__ __forceinline__ WideLines(const Wide<T> &of, const Block &at, T *own_tile, int group)
      : job(of), block(at), tile(own_tile), validity(group >= of.components) {
    const pc_array &in = job.in.array;
    plane = static_cast<const T *>(in.data) +
            pc_look_up(&job.in.map[2], block.z).index * in.stride[2] +
            (job.tests && validity ? group - job.components : group) * in.component_stride;
    line = pc_look_up(&job.in.map[0], min(block.x + int(threadIdx.x), job.size[0] - 1)).index *
           in.stride[0];
  }

  // Samples that no output of the box needs repeat the nearest that one does.
  __device__ __forceinline__ void read(int number, T (&run)[PC_RUN], int shift = 0) const {
    const int sample = number * PC_RUN + shift + int(threadIdx.x) - job.place;
    const pc_image image =
        pc_look_up(&job.in.map[1], min(max(sample, 0), job.size[1] + job.taps - 2));
    const int64_t along = image.index * job.in.array.stride[1];
    load_run(plane + (AlongX ? along : line), AlongX ? line : along, run);
    if constexpr (AlongX)
      turn(tile, run);
    if (job.tests) {
#pragma unroll
      for (T &value : run)
        value = !job.marks.is_valid(value) ? 0 : validity ? 1 : value;
    }
    const unsigned marked = __ballot_sync(Warp, image.marks);
    if (!marked)
      return;
    // An axis has one kind of mark. Validity is even about a wall.
    const int marks = __shfl_sync(Warp, image.marks, __ffs(int(marked)) - 1);
    const T wall = validity ? job.valid_wall : T(job.in.wall);
    if (!validity || !pc_is_flipped(marks)) {
#pragma unroll
      for (int j = 0; j < PC_RUN; j++)
        run[j] = marked >> j & 1 ? PC_PADDED(run[j], marks, wall) : run[j];
    }
  }

  // The second of two layers finds the first in the output, and is divided by it.
  __device__ __forceinline__ void write(int number, int group, T (&sums)[PC_RUN]) const {
    if constexpr (AlongX)
      turn(tile, sums);
    const int first[2] = {block.x, number * PC_RUN - job.place}, across = AlongX, down = !AlongX;
    const int at = first[across] + int(threadIdx.x);
    if (at < 0 || at >= job.size[across])
      return;
    const auto corner = [&](const pc_array &array) {
      return static_cast<T *>(array.data) + at * array.stride[across] +
             first[down] * array.stride[down] + block.z * array.stride[2] +
             group * array.component_stride;
    };
    const auto has = [&](int r) { return unsigned(first[down] + r) < unsigned(job.size[down]); };
    T *out = corner(job.out);
    const int64_t stride = job.out.stride[down];
    if (job.accumulate || (job.layers == 2 && !validity)) {
      const T *own = corner(job.own);
#pragma unroll
      for (int r = 0; r < PC_RUN; r++) {
        const T before = has(r) ? out[r * stride] : 0;
        const bool hole =
            job.keeps_holes && has(r) && !job.marks.is_valid(__ldg(own + r * job.own.stride[down]));
        sums[r] = job.accumulate        ? before + sums[r]
                  : before > 0 && !hole ? sums[r] / before * job.scale
                                        : T(NAN);
      }
    }
    if (has(0) && has(PC_RUN - 1) && stride == int(stride)) {
#pragma unroll
      for (int r = 0; r < PC_RUN; r++)
        __stcg(static_cast<T *>(const_cast<void *>(address(out, int(stride), r * int(sizeof(T))))),
               with_gain(sums[r], job.gain));
      return;
    }
#pragma unroll
    for (int r = 0; r < PC_RUN; r++, out += stride)
      if (has(r))
        *out = with_gain(sums[r], job.gain);
  }
};

// The polynomials are even or odd, so half of the products serve. The higher moments of an infinity
// would turn it into NaN.
template <int Order, class T>
__device__ __forceinline__ void take_moments(const T (&run)[PC_RUN], T *moments) {
  T sums[Order] = {};
#pragma unroll
  for (int j = PC_RUN / 2; j < PC_RUN; j++) {
    const T scale = T(1) / PC_MOMENT_SCALE, mirrored = run[PC_RUN - 1 - j] * scale;
    const T parts[2] = {fma(run[j], scale, mirrored), fma(run[j], scale, -mirrored)};
#pragma unroll
    for (int b = 0; b < Order; b++)
      sums[b] = fma(T(pc_run_polynomial(b, j)), parts[b % 2], sums[b]);
  }
#pragma unroll
  for (int b = 0; b < Order; b++)
    moments[b * 32] = b == 0 || isfinite(sums[0]) ? sums[b] : 0;
}

template <int Order, class T>
__device__ __forceinline__ void add_fitted(const T *moments, const T *matrix,
                                           T (&coefficients)[Order + 1]) {
  T entries[Order * Order];
  if constexpr (Order == 1)
    entries[0] = *matrix;
  else
    read_vectors(matrix, entries);
#pragma unroll
  for (int b = 0; b < Order; b++) {
    const T moment = moments[b * 32];
#pragma unroll
    for (int a = 0; a < Order; a++)
      coefficients[a] = fma(entries[b * Order + a], moment, coefficients[a]);
  }
}

template <int Order, class T>
__device__ __forceinline__ void expand(const T (&coefficients)[Order + 1], T (&sums)[PC_RUN]) {
  const T mean = coefficients[Order] + coefficients[0];
#pragma unroll
  for (int i = PC_RUN / 2; i < PC_RUN; i++) {
    T parts[2] = {mean, 0};
#pragma unroll
    for (int a = 1; a < Order; a++)
      parts[a % 2] =
          fma(T(pc_run_polynomial(a, i)), isfinite(mean) ? coefficients[a] : 0, parts[a % 2]);
    sums[i] = parts[0] + parts[1];
    sums[PC_RUN - 1 - i] = parts[0] - parts[1];
  }
}

// The first `count` samples of a run, on each of which every output has a tap.
template <class T>
__device__ __forceinline__ void add_whole(const T *weights, T *column, const T (&run)[PC_RUN],
                                          int count, T (&sums)[PC_RUN]) {
  constexpr int Samples = 8;
#pragma unroll
  for (int j = 0; j < PC_RUN; j++)
    column[j * 32] = run[j];
  for (int j = count; j % Samples; j++)
    column[j * 32] = 0;
#pragma unroll 1
  for (int first = 0; first < count; first += Samples) {
    T taps[PC_RUN + Samples];
    read_vectors(weights + first, taps);
#pragma unroll
    for (int j = 0; j < Samples; j++) {
      const T value = column[(first + j) * 32];
#pragma unroll
      for (int i = 0; i < PC_RUN; i++)
        sums[i] = fma(taps[PC_RUN + j - i], value, sums[i]);
    }
  }
  __syncwarp();
}

// Of the warp's blocks, which lie Warps apart. The last coefficient holds the means of earlier
// sums.
template <int Order, class T, class Lines>
__device__ __forceinline__ void sum_fitted(const Wide<T> &job, const Lines &lines, int first_block,
                                           int end_block, T *moments,
                                           T (&coefficients)[WideShape<T>::Blocks][Order + 1]) {
  using Shape = WideShape<T>;
  const int end = job.fit.count ? end_block - 1 + job.fit.first + job.fit.count : 0;
#pragma unroll 1
  for (int chunk = first_block + job.fit.first; chunk < end; chunk += job.chunk) {
#pragma unroll 1
    for (int i = threadIdx.y; i < job.chunk && chunk + i < end; i += Shape::Warps) {
      T run[PC_RUN];
      lines.read(chunk + i, run);
      take_moments<Order>(run, moments + i * Order * 32);
    }
    __syncthreads();
#pragma unroll
    for (int own = 0; own < Shape::Blocks; own++) {
      const int number = first_block + own * Shape::Warps + int(threadIdx.y),
                from = number + job.fit.first;
      const int last = number < end_block ? min(job.fit.count, chunk + job.chunk - from) : 0;
#pragma unroll 1
      for (int d = max(0, chunk - from); d < last; d++) {
        add_fitted<Order>(moments + (from + d - chunk) * Order * 32,
                          job.weights + job.fit.offset + d * Order * Order, coefficients[own]);
        if (d % PC_RUNS_PER_SUM == PC_RUNS_PER_SUM - 1) {
          coefficients[own][Order] += coefficients[own][0];
          coefficients[own][0] = 0;
        }
      }
    }
    __syncthreads();
  }
}

// A float keeps the error bound over this many runs. Longer sums go on in local memory.
constexpr int DirectRunsPerSum = 4;

// The first run and the one from the last tap on are triangles. The runs between serve all outputs.
template <class T, class Lines>
__device__ __forceinline__ void sum_direct(const Wide<T> &job, const Lines &lines, int number,
                                           T (&sums)[PC_RUN]) {
  const int between = (job.taps - 2) / PC_RUN - job.fit.count;
  T memory[PC_RUN + 1],
      *earlier = memory + (between < 0); // an unknown index keeps it out of registers
#pragma unroll 1
  for (int n = -2; n < between; n++) {
    if (n > 0 && n % DirectRunsPerSum == 0) {
#pragma unroll
      for (int r = 0; r < PC_RUN; r++) {
        earlier[r] = sums[r] + (n > DirectRunsPerSum ? earlier[r] : 0);
        sums[r] = 0;
      }
    }
    const int q = n < 0 ? 0 : n + 1 + (n + 1 < job.fit.first ? 0 : job.fit.count);
    T run[PC_RUN];
    lines.read(number + q, run, n == -1 ? job.taps - 1 : 0);
    if (n >= 0) {
      add_whole(job.weights + (q - 1) * PC_RUN, lines.tile + threadIdx.x, run,
                min(job.taps - 1 - q * PC_RUN, PC_RUN), sums);
    } else if (n == -2) {
#pragma unroll
      for (int k = 0; k < PC_RUN; k++)
#pragma unroll
        for (int i = 0; i + k < PC_RUN; i++)
          sums[i] = fma(job.ends[0][k], run[i + k], sums[i]);
    } else {
#pragma unroll
      for (int k = 0; k < PC_RUN; k++)
#pragma unroll
        for (int i = k; i < PC_RUN; i++)
          sums[i] = fma(job.ends[1][k], run[i - k], sums[i]);
    }
  }
  if (between > DirectRunsPerSum) {
#pragma unroll
    for (int r = 0; r < PC_RUN; r++)
      sums[r] += earlier[r];
  }
}

template <class T, class Lines>
__device__ __forceinline__ void sum_flat(const Wide<T> &job, const Lines &lines, int number,
                                         T fitted, T (&sums)[PC_RUN]) {
  const T first = job.ends[0][0], inner = job.ends[0][1], last = job.ends[1][0];
  T run[PC_RUN], sum = fitted;
  if (const int rest = (job.taps - 1) % PC_RUN) {
    lines.read(number + 1 + job.fit.count, run);
    T common = 0;
#pragma unroll
    for (int j = 0; j < PC_RUN; j++)
      common = j < rest ? fma(inner, run[j], common) : common;
    sum += common;
  }
  lines.read(number, sums);
  lines.read(number, run, job.taps - 1);
  T suffix = 0, prefix = 0;
#pragma unroll
  for (int i = PC_RUN - 1; i >= 0; i--) {
    const T value = sums[i];
    sums[i] = fma(first, value, suffix);
    suffix = fma(inner, value, suffix);
  }
#pragma unroll
  for (int i = 0; i < PC_RUN; i++) {
    sums[i] = sum + (sums[i] + fma(last, run[i], prefix));
    prefix = fma(inner, run[i], prefix);
  }
}

// Leaves the warp's blocks in `fitted`, as polynomials of the highest order.
template <class T, int Most, int Order, class Lines>
__device__ __forceinline__ void fit_blocks(const Wide<T> &job, const Lines &lines, int first_block,
                                           int end_block, T *moments,
                                           T (&fitted)[WideShape<T>::Blocks][Most + 1]) {
  T coefficients[WideShape<T>::Blocks][Order + 1] = {};
  sum_fitted<Order>(job, lines, first_block, end_block, moments, coefficients);
#pragma unroll
  for (int own = 0; own < WideShape<T>::Blocks; own++) {
    fitted[own][Most] = coefficients[own][Order];
#pragma unroll
    for (int a = 0; a < Order; a++)
      fitted[own][a] = coefficients[own][a];
  }
}

template <class T>
constexpr int MostOrder = sizeof(T) == 4 ? 10 : PC_MOST_ORDER;

template <class T, bool AlongX, bool Flat>
__global__ void __launch_bounds__(32 * WideShape<T>::Warps, 2)
    wide_pass(const __grid_constant__ pc_block_grid grid, const __grid_constant__ Wide<T> job) {
  using Shape = WideShape<T>;
  constexpr int Most = Flat ? 1 : MostOrder<T>;
  extern __shared__ __align__(16) char shared[];
  T *moments = reinterpret_cast<T *>(shared) + threadIdx.x;
  T *tile =
      reinterpret_cast<T *>(shared) + (job.chunk * job.fit.order + threadIdx.y * Shape::Pitch) * 32;
  const Block block = this_block(grid);
  const int end_block =
      min(block.y + grid.length[1], (job.place + job.size[1] + PC_RUN - 1) / PC_RUN);
#pragma unroll 1
  for (int layer = job.layers - 1; layer >= 0; layer--) {
    const WideLines<T, AlongX> lines(job, block, tile, block.group + layer * job.components);
    T fitted[Shape::Blocks][Most + 1] = {};
#define PC_FIT(Order) \
  if (job.fit.order == (Order)) \
    fit_blocks<T, Most, Order>(job, lines, block.y, end_block, moments, fitted);
    if constexpr (Flat) {
      PC_FIT(1)
    } else if constexpr (sizeof(T) == 4) {
      PC_EACH_ORDER_float(PC_FIT)
    } else {
      PC_EACH_ORDER_double(PC_FIT)
    }
#undef PC_FIT
#pragma unroll 1
    for (int number = block.y + int(threadIdx.y); number < end_block; number += Shape::Warps) {
      T sums[PC_RUN];
      if constexpr (Flat) {
        sum_flat(job, lines, number, fitted[0][Most] + fitted[0][0], sums);
      } else {
        expand<Most>(fitted[0], sums);
        sum_direct(job, lines, number, sums);
      }
#pragma unroll
      for (int a = 0; a <= Most; a++)
        fitted[0][a] = fitted[1][a];
      lines.write(number, block.group, sums);
    }
  }
}

template <class T>
Wide<T> wide_of(const pc_convolution &job, int axis) {
  const pc_taps &taps = job.taps[axis];
  Wide<T> wide = {job.in,
                  job.out,
                  job.own,
                  {},
                  taps.count,
                  pc_place_in_block(job.in.map[axis].start, taps.count),
                  static_cast<const T *>(taps.weights),
                  taps.fit,
                  0,
                  job.accumulate,
                  float(job.gain),
                  1,
                  job.components};
  const int axes[3] = {axis == 0, axis, axis == 2 ? 1 : 2};
  for (int i = 0; i < 3; i++) {
    wide.in.map[i] = job.in.map[axes[i]];
    wide.in.array.stride[i] = job.in.array.stride[axes[i]];
    wide.out.stride[i] = job.out.stride[axes[i]];
    wide.own.stride[i] = job.own.stride[axes[i]];
    wide.size[i] = int(job.size[axes[i]]);
  }
  for (int k = 0; k < PC_RUN; k++) {
    wide.ends[0][k] = static_cast<const T *>(taps.host_weights)[k];
    wide.ends[1][k] = static_cast<const T *>(taps.host_weights)[taps.count - 1 - k];
  }
  if (job.mask) {
    wide.layers += job.last;
    wide.tests = job.first;
    wide.keeps_holes = job.last && job.mask->keep_holes;
    wide.marks = MissingMarks<T>::of(job.mask->marks);
    wide.valid_wall = T(job.valid_wall);
    wide.scale = T(job.kernel_sum);
  }
  return wide;
}

template <class T>
cudaError_t launch_wide(const pc_queue *queue, const pc_convolution &job) {
  using Shape = WideShape<T>;
  const int axis = job.taps[0].weights ? 0 : job.taps[1].weights ? 1 : 2;
  Wide<T> wide = wide_of<T>(job, axis);
  const int64_t blocks = pc_ceil_div(wide.place + wide.size[1], PC_RUN),
                size[3] = {wide.size[0], blocks, wide.size[2]};
  const int64_t each = pc_ceil_div(blocks, pc_ceil_div(blocks, Shape::Warps * Shape::Blocks));
  constexpr int Most = (64 << 10) / (32 * sizeof(T)),
                Tiles = Shape::Warps * Shape::Pitch; // rows of shared memory
  wide.chunk = wide.fit.count
                   ? int(pc_min(int(each) + wide.fit.count - 1, (Most - Tiles) / wide.fit.order))
                   : 0;
  const bool tiled = axis == 0 || (!wide.fit.flat && wide.fit.count < (wide.taps - 2) / PC_RUN);
  const size_t values = wide.chunk * wide.fit.order + (tiled ? Tiles : 0);
  const decltype(&wide_pass<T, false, false>) kernels[2][2] = {
      {wide_pass<T, false, false>, wide_pass<T, false, true>},
      {wide_pass<T, true, false>, wide_pass<T, true, true>}};
  return launch(queue, kernels[axis == 0][wide.fit.flat],
                pc_cover_with_blocks(size, job.components * (job.mask && !job.last ? 2 : 1), 32,
                                     int(each), 1),
                dim3(32, Shape::Warps), values * 32 * sizeof(T), wide);
}

} // namespace paraconv
