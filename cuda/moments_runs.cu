// A pass of the centred moments of three floats under a wide line of taps, without weights.
//
// Outputs go in runs of PC_MOMENTS_RUN, anchored to the domain, that share the centre of the sample
// in their middle. Each part is moved to that centre once, and a tap then costs one multiply-add
// for each of its nine values. The lowering has seen to it that this sample is heavy for the whole
// run. A part is its mean in double and its covariance in float, so the two kinds of units share
// the work. Instruction issue bounds it.
//
// Along x, a warp stages two rows in shared memory, and trades its results through there.
#include "moments.cuh"

namespace paraconv {

extern __shared__ int4 run_memory[];

namespace {

constexpr int Run = PC_MOMENTS_RUN, Threads = 128, Lanes = 32;
constexpr int RowLanes = 16; // of a row, along x

struct alignas(16) Tap {
  double exact;
  float rounded;
};

struct alignas(16) Part {
  double mean[3];
  float second[6];
};
constexpr int Words = sizeof(Part) / sizeof(int4);

// With a gap after each run, the threads of a row read different banks.
__host__ __device__ constexpr int spread(int i) { return i + i / Run; }

// Of one component of a staged row. Two rows lie half the banks apart.
__host__ __device__ constexpr int row_pitch(int taps) {
  return spread(RowLanes * Run + taps) / Lanes * Lanes + Lanes + RowLanes;
}

__host__ __device__ constexpr int warp_words(int taps) {
  const int staged = 2 * 3 * row_pitch(taps) / 4, traded = spread(Lanes * Run);
  return staged > traded ? staged : traded;
}

// `read(i)` gives the part under the first output's tap i, and may be asked for one past the last.
template <bool First, class Read>
__device__ __forceinline__ void sum_run(const Tap *taps, int count, Read read, Part (&sums)[Run]) {
  Part centre = read((count - 1) / 2 + Run / 2), next = read(0);
#pragma unroll
  for (double &value : centre.mean)
    value = centre_at(double(), value);
  Tap window[Run];
  const auto round = [&](int first, auto whole) {
#pragma unroll
    for (int slot = 0; slot < Run; slot++) {
      const int i = first + slot;
      if (!whole.value && i >= count + Run - 1)
        break;
      Part part = next;
      next = read(i + 1);
      window[slot] = taps[whole.value ? i : min(i, count - 1)];
      float shift[3];
#pragma unroll
      for (int a = 0; a < 3; a++)
        shift[a] = float(part.mean[a] -= centre.mean[a]);
#pragma unroll
      for (int p = 0; p < 6; p++) {
        const float a = shift[pc_pair_row(p)], b = shift[pc_pair_column(p)];
        part.second[p] = First ? __fmul_rn(a, b) : fma(a, b, part.second[p]);
      }
#pragma unroll
      for (int r = 0; r < Run; r++) {
        if (!whole.value && unsigned(i - r) >= unsigned(count))
          continue;
        const Tap &k = window[(slot + Run - r) % Run];
#pragma unroll
        for (int a = 0; a < 3; a++)
          sums[r].mean[a] = fma(k.exact, part.mean[a], sums[r].mean[a]);
#pragma unroll
        for (int p = 0; p < 6; p++)
          sums[r].second[p] = fma(k.rounded, part.second[p], sums[r].second[p]);
      }
    }
  };
#pragma unroll 1
  for (int first = 0; first < count + Run - 1; first += Run)
    first > 0 && first + Run <= count ? round(first, std::true_type())
                                      : round(first, std::false_type());
#pragma unroll
  for (Part &sum : sums) {
    const float shift[3] = {float(sum.mean[0]), float(sum.mean[1]), float(sum.mean[2])};
#pragma unroll
    for (int p = 0; p < 6; p++)
      sum.second[p] = fma(-shift[pc_pair_row(p)], shift[pc_pair_column(p)], sum.second[p]);
#pragma unroll
    for (int a = 0; a < 3; a++)
      sum.mean[a] += centre.mean[a];
  }
}

__device__ __forceinline__ int4 word_of(const Part &part, int word) {
  int4 bits;
  __builtin_memcpy(&bits, reinterpret_cast<const int4 *>(&part) + word, sizeof bits);
  return bits;
}

struct Line {
  int before;   // outputs of the first run that lie before the box
  double scale; // takes the taps to a sum of 1
};

__device__ __forceinline__ void stage_taps(const pc_taps &from, double scale, Tap *taps) {
  for (int i = threadIdx.y * blockDim.x + threadIdx.x; i < from.count; i += Threads) {
    const double k = static_cast<const float *>(from.weights)[i] * scale;
    taps[i] = {k, float(k)};
  }
}

// Of the sample under tap `i` of output 0. Those that serve no output of the box repeat its ends.
__device__ __forceinline__ int64_t offset_of_tap(const pc_moments_pass &pass, int axis, int i) {
  const int last = int(pass.size[axis]) + pass.taps[axis].count - 2;
  return pc_look_up(&pass.in.map[axis], max(0, min(i, last))).index * pass.in.array.stride[axis];
}

__global__ void __launch_bounds__(Threads, 3)
    runs_along_x(const __grid_constant__ pc_block_grid grid,
                 const __grid_constant__ pc_moments_pass pass, const Line line) {
  const Block block = this_block(grid);
  const int count = pass.taps[0].count, pitch = row_pitch(count);
  const int x = block.x - line.before, y = block.y + threadIdx.y, half = threadIdx.y % 2;
  Tap *taps = reinterpret_cast<Tap *>(run_memory);
  int4 *own = run_memory + count + threadIdx.y / 2 * warp_words(count);
  float *row = reinterpret_cast<float *>(own) + half * 3 * pitch;
  stage_taps(pass.taps[0], line.scale, taps);
  const Parts<float, 3, true, false> parts(pass, block.group);
  const int64_t base = offset_of_tap(pass, 1, y) + offset_of_tap(pass, 2, block.z);
#pragma unroll 4
  for (int i = threadIdx.x; i < RowLanes * Run + count; i += RowLanes) {
    float values[3];
    parts.read<3>(base + offset_of_tap(pass, 0, x + i), values);
#pragma unroll
    for (int a = 0; a < 3; a++)
      row[a * pitch + spread(i)] = values[a];
  }
  __syncthreads();

  Part sums[Run] = {};
  const float *first = row + spread(threadIdx.x * Run);
  sum_run<true>(
      taps, count,
      [&](unsigned i) {
        const float *at = first + i + i / Run;
        return Part{{at[0], at[pitch], at[2 * pitch]}, {}};
      },
      sums);

  int4 *traded = own + half * spread(RowLanes * Run);
  int4 *out = static_cast<int4 *>(pass.out.data) + pc_offset(&pass.out, x, y, block.z) +
              block.group * Words * pass.out.component_stride;
#pragma unroll
  for (int word = 0; word < Words; word++, out += pass.out.component_stride) {
    __syncwarp();
#pragma unroll
    for (int r = 0; r < Run; r++)
      traded[spread(threadIdx.x * Run) + r] = word_of(sums[r], word);
    __syncwarp();
#pragma unroll
    for (int r = 0, i = threadIdx.x; r < Run; r++, i += RowLanes)
      if (unsigned(x + i) < unsigned(pass.size[0]) && y < pass.size[1])
        out[i] = traded[spread(i)];
  }
}

// Blocks follow each other along the taps, so that the second cache holds what they share.
template <bool First>
__global__ void __launch_bounds__(Threads, 3)
    runs_across(const __grid_constant__ pc_block_grid grid,
                const __grid_constant__ pc_moments_pass pass, const Line line) {
  const Block block = this_block(grid);
  const int axis = pass.axis, count = pass.taps[axis].count;
  Tap *taps = reinterpret_cast<Tap *>(run_memory);
  int64_t *offsets = reinterpret_cast<int64_t *>(taps + count);
  stage_taps(pass.taps[axis], line.scale, taps);
  for (int i = threadIdx.y * Lanes + threadIdx.x; i < grid.length[0] + count; i += Threads)
    offsets[i] = offset_of_tap(pass, axis, block.x - line.before + i);
  __syncthreads();

  // The rows of a layer follow each other in the lanes, so that none is idle past a row's end.
  const int place = block.y + threadIdx.x, first = block.x - line.before + threadIdx.y * Run;
  const int layer = place / int(pass.size[0]), x = place - layer * int(pass.size[0]);
  if (layer >= pass.size[3 - axis] || first >= pass.size[axis])
    return;
  const Parts<float, 3, First, false> parts(pass, block.group);
  const int64_t base = offset_of_tap(pass, 0, x) + offset_of_tap(pass, 3 - axis, layer);
  const int64_t *own = offsets + threadIdx.y * Run;
  Part sums[Run] = {};
  sum_run<First>(
      taps, count,
      [&](int i) {
        float values[sizeof(Part) / sizeof(float)];
        parts.template read<parts.Values>(base + own[i], values);
        Part part = {{values[0], values[1], values[2]}, {}};
        if (!First)
          __builtin_memcpy(&part, values, sizeof part);
        return part;
      },
      sums);

  const int64_t step = pass.out.stride[axis];
  int64_t out = x + first * step + layer * pass.out.stride[3 - axis];
#pragma unroll
  for (int r = 0; r < Run; r++, out += step) {
    if (unsigned(first + r) >= unsigned(pass.size[axis]))
      continue;
    const int4 words[Words] = {word_of(sums[r], 0), word_of(sums[r], 1), word_of(sums[r], 2)};
    if (!pass.last)
      parts.template write_planes<int4, Words>(pass.out, out, words);
    if (pass.last)
      parts.template write_planes<float, 6>(pass.out, out, sums[r].second);
    if (pass.last && pass.mean.data)
      parts.template write_planes<double, 3>(pass.mean, out, sums[r].mean);
  }
}

} // namespace
} // namespace paraconv

cudaError_t pc_launch_moments_runs(const pc_queue *queue, const pc_moments_pass *pass) {
  using namespace paraconv;
  const int axis = pass->axis, count = pass->taps[axis].count;
  long double total = 0;
  for (int i = 0; i < count; i++)
    total += static_cast<const float *>(pass->taps[axis].host_weights)[i];
  const Line line = {int((pass->in.map[axis].start + (count - 1) / 2) & (Run - 1)),
                     double(1 / total)};
  const int64_t length = pass->size[axis] + line.before;
  if (axis == 0) {
    const int64_t size[3] = {length, pass->size[1], pass->size[2]};
    const dim3 threads(RowLanes, Threads / RowLanes);
    return launch(queue, runs_along_x,
                  pc_cover_with_blocks(size, pass->groups, RowLanes * Run, threads.y, 1), threads,
                  (count + Threads / Lanes * warp_words(count)) * sizeof(int4), *pass, line);
  }
  const int64_t size[3] = {length, pass->size[0] * pass->size[3 - axis], 1};
  const dim3 threads(Lanes, Threads / Lanes);
  const pc_block_grid grid = pc_cover_with_blocks(size, pass->groups, threads.y * Run, Lanes, 1);
  return launch(queue, pass->first ? runs_across<true> : runs_across<false>, grid, threads,
                count * sizeof(Tap) + (grid.length[0] + count) * sizeof(int64_t), *pass, line);
}
