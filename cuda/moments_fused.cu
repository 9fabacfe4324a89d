// Centred moments along all axes in one kernel, so that no part reaches device memory.
//
// A block has a strip of one plane, and marches along y by two rows for each row of its threads.
// It merges along z first, straight from the input: samples are a quarter the size of parts, and
// the blocks of the planes nearby, which run at the same time, keep them in the second cache. The
// parts go to a ring of rows in shared memory, are merged along x in place, and then along y. In
// both, a thread has two neighbouring outputs, which share each part that it reads. Instruction
// issue bounds it.
#include "moments.cuh"

namespace paraconv {
namespace {

constexpr int MostWidth = 32, MostHeight = MomentThreads / MostWidth; // of a block
constexpr int TableBytes = 1024; // of shared memory beside the ring, at most

// The arithmetic of moments.h. Without weights the taps sum to 1, and so does every part's weight.
template <class T, int N, bool Weighted>
struct Centred {
  using Tap = T;
  using Real = T;
  using Input = Parts<T, N, true, Weighted>;
  static constexpr int W = Input::W;
  struct Part {
    T value[W + Weighted];
    __device__ const T *centre() const { return value; }
    __device__ T weight() const { return Weighted ? value[W + Weighted - 1] : 1; }
  };

  T sum[PC_MOST_PART] = {}, heaviest = 0;

  __device__ __forceinline__ void start(const T *centre, T size) {
    heaviest = size;
#pragma unroll
    for (int a = 0; a < N; a++)
      sum[a] = centre_at(T(), centre[a]);
  }

  template <int Count = N>
  __device__ __forceinline__ void add(Tap k, const T *values, T weight) {
    T part[PC_MOST_PART] = {};
    __builtin_memcpy(part, values, Count * sizeof(T));
    part[W] = weight;
    merge_part(T(), N, Count == N, k, part, sum);
  }
  __device__ __forceinline__ void add(Tap k, const Part &part) {
    add<W>(k, part.value, part.weight());
  }

  __device__ __forceinline__ Part part() {
    sum[W] = Weighted ? sum[W] : 1;
    centre_part(T(), N, Weighted ? heaviest : T(0), sum);
    Part made;
    __builtin_memcpy(&made, sum, sizeof made);
    return made;
  }
  __device__ __forceinline__ void write(const Input &input, int64_t offset) {
    sum[W] = Weighted ? sum[W] : 1;
    input.write_result(offset, sum);
  }
};

// For floats whose weights do not cancel. A double holds their mean, so a part needs no S, and its
// Q is the filtered Q plus that of the means.
template <int N, bool Weighted>
struct ExactMean {
  struct Tap {
    double exact;
    float rounded;
    Tap() = default;
    explicit Tap(double k) : exact(k), rounded(float(k)) {}
    __device__ operator double() const { return exact; }
  };
  using Real = double;
  using Input = Parts<float, N, true, Weighted>;
  static constexpr int Pairs = N * (N + 1) / 2;
  struct Part {
    double value[N + Weighted]; // the mean, and W
    float second[Pairs];
    __device__ const double *centre() const { return value; }
    __device__ double weight() const { return Weighted ? value[N + Weighted - 1] : 1; }
  };

  double centre[N] = {}, first[N] = {}, second[Pairs] = {}, total = 0;
  float filtered[Pairs] = {};

  template <class Value>
  __device__ __forceinline__ void start(const Value *values, double) {
#pragma unroll
    for (int a = 0; a < N; a++)
      centre[a] = centre_at(Value(), values[a]);
  }

  template <class Value>
  __device__ __forceinline__ void add(Tap k, const Value *values, double weight) {
    const double share = k * weight;
    double shift[N];
    total += share;
#pragma unroll
    for (int a = 0; a < N; a++) {
      shift[a] = values[a] - centre[a];
      first[a] = fma(share, shift[a], first[a]);
    }
#pragma unroll
    for (int p = 0; p < Pairs; p++)
      second[p] = fma(share * shift[pc_pair_row(p)], shift[pc_pair_column(p)], second[p]);
  }
  __device__ __forceinline__ void add(Tap k, const Part &part) {
    add(k, part.value, part.weight());
#pragma unroll
    for (int p = 0; p < Pairs; p++)
      filtered[p] = fma(k.rounded, part.second[p], filtered[p]);
  }

  // `inverse` is that of the weight, or what stands for it where there is none.
  __device__ __forceinline__ Part about_mean(double inverse) const {
    Part made;
    made.value[N + Weighted - 1] = total;
#pragma unroll
    for (int a = 0; a < N; a++)
      made.value[a] = fma(first[a], inverse, centre[a]);
#pragma unroll
    for (int p = 0; p < Pairs; p++)
      made.second[p] = filtered[p] + float(fma(-first[pc_pair_row(p)] * inverse,
                                               first[pc_pair_column(p)], second[p]));
    return made;
  }
  __device__ __forceinline__ Part part() const {
    return about_mean(!Weighted ? 1 : total > 0 ? 1 / total : 0);
  }
  __device__ __forceinline__ void write(const Input &input, int64_t offset) const {
    const double inverse = !Weighted ? 1 : total > 0 ? 1 / total : NAN;
    const float weight = float(total);
    Part made = about_mean(inverse);
#pragma unroll
    for (int p = 0; p < Pairs; p++)
      made.second[p] = float(made.second[p] * inverse);
    if (Weighted)
      input.template write_planes<float, 1>(input.pass.out_weight, offset, &weight);
    if (input.pass.mean.data)
      input.template write_planes<double, N>(input.pass.mean, offset, made.value);
    input.template write_planes<float, Pairs>(input.pass.out, offset, made.second);
  }
};

// The heaviest of some taps, to within 1e-4: a tap's number replaces the last bits of its share, so
// that one maximum of integers finds both.
template <class Real>
struct Heaviest {
  static constexpr int Number = 31;
  static_assert(PC_FUSED_MOMENTS_MOST_TAPS <= Number + 1);
  int key = 0;

  __device__ __forceinline__ void see(int tap, Real share) {
    const int bits = sizeof(Real) == 8 ? __double2hiint(share) : __float_as_int(share);
    key = max(key, (bits & (INT32_MAX - Number)) | tap);
  }
  __device__ int tap() const { return key & Number; }
  __device__ Real size() const {
    return sizeof(Real) == 8 ? __hiloint2double(key & ~Number, 0) : __int_as_float(key & ~Number);
  }
};

template <class Tap>
struct Line {
  Tap tap[PC_FUSED_MOMENTS_MOST_TAPS];
  int count, heaviest;
};

// A part in shared memory, and a row of them, are an odd number of words. So neighbouring threads
// meet different banks, whether they lie along a row or take turns between two.
template <class Part>
struct Slot {
  using Word =
      std::conditional_t<(sizeof(Part) + 15) / 16 % 2 && sizeof(Part) % 16 != 8, int4, int2>;
  static constexpr int Used = (sizeof(Part) + sizeof(Word) - 1) / sizeof(Word), Words = Used | 1;

  __device__ __forceinline__ static Part read(const Word *from) {
    Word words[Used];
#pragma unroll
    for (int i = 0; i < Used; i++)
      words[i] = from[i];
    Part part;
    __builtin_memcpy(&part, words, sizeof part);
    return part;
  }
  __device__ __forceinline__ static void write(const Part &part, Word *to) {
    Word words[Used] = {};
    __builtin_memcpy(words, &part, sizeof part);
#pragma unroll
    for (int i = 0; i < Used; i++)
      to[i] = words[i];
  }
};

template <class Tap>
struct Strip {
  Line<Tap> line[3];
  int columns, rows, pitch; // of the ring. The pitch counts words
  pc_divisor by_columns;
};

template <class T, int N, bool Weighted>
struct Fused {
  using Sum =
      std::conditional_t<sizeof(T) == 4 && N == 3, ExactMean<N, Weighted>, Centred<T, N, Weighted>>;
  using Tap = typename Sum::Tap;
  using Real = typename Sum::Real;
  using Part = typename Sum::Part;
  using Input = typename Sum::Input;
  using Ring = Slot<Part>;
  using Word = typename Ring::Word;

  // Calls visit(tap, constant count) on batches that cover the taps. A batch has no branch, so its
  // loads are in flight together.
  template <int Most, class Visit>
  __device__ __forceinline__ static void in_batches(int tap, int end, Visit visit) {
#pragma unroll 1
    for (; tap + Most <= end; tap += Most)
      visit(tap, std::integral_constant<int, Most>());
    if constexpr (Most > 1)
      in_batches<(Most == 3 ? 1 : Most / 2 + 1)>(tap, end, visit);
  }

  // The part of the samples at `base` plus offsets[begin] to offsets[end - 1], all in bytes.
  __device__ __forceinline__ static Part merge_samples(const Input &input, const Line<Tap> &line,
                                                       int64_t base, const int64_t *offsets,
                                                       int begin, int end) {
    const char *in = reinterpret_cast<const char *>(input.in) + base;
    const char *shares = reinterpret_cast<const char *>(input.shares) + base;
    const int64_t plane = input.pass.in.array.component_stride;
    const auto weight = [&](int i) {
      return Weighted ? __ldg(reinterpret_cast<const T *>(shares + offsets[i])) : T(1);
    };
    const auto read = [&](int i, int64_t stride, T(&values)[N]) {
      const T *from = reinterpret_cast<const T *>(in + offsets[i]);
#pragma unroll
      for (int c = 0; c < N; c++, from += stride)
        values[c] = __ldg(from);
    };
    Heaviest<Real> heaviest = {Weighted ? begin : line.heaviest};
    if (Weighted)
      in_batches<9>(begin, end, [&](int tap, auto count) {
#pragma unroll
        for (int i = tap; i < tap + count.value; i++)
          heaviest.see(i, line.tap[i] * Real(weight(i)));
      });
    T centre[N];
    read(heaviest.tap(), plane, centre);
    Sum sum;
    in_batches<(sizeof(T) * (N + Weighted) > 24 ? 5 : 9)>(begin, end, [&](int tap, auto count) {
      T values[count.value][N], weights[count.value];
      const auto read_all = [&](int64_t stride) {
#pragma unroll
        for (int b = 0; b < count.value; b++)
          read(tap + b, stride, values[b]), weights[b] = weight(tap + b);
      };
      N > 1 && !Weighted && plane == 1 ? read_all(1) : read_all(plane);
      sum.start(centre, heaviest.size());
#pragma unroll
      for (int b = 0; b < count.value; b++)
        sum.add(line.tap[tap + b], values[b], weights[b]);
    });
    return sum.part();
  }

  // Two neighbouring sums, of the parts from `first` on and from the next on. `ahead(part, i)` is
  // the one i further. The loops are unrolled so that the taps have fixed addresses.
  template <class Ahead>
  __device__ __forceinline__ static void merge_parts(const Line<Tap> &line, const Word *first,
                                                     Ahead ahead, Sum (&sums)[2]) {
    const auto each_part = [&](auto read, auto visit) {
      const Word *at = first;
      visit(0, 0, read(at));
#pragma unroll
      for (int i = 1; i < pc_fused_moments_most_taps(N, type_of<T>); i++) {
        if (i >= line.count)
          break;
        const auto part = read(at = ahead(at, 1));
        visit(0, i, part);
        visit(1, i - 1, part);
      }
      visit(1, line.count - 1, read(ahead(at, 1)));
    };
    Heaviest<Real> heaviest[2] = {{Weighted ? 0 : line.heaviest}, {Weighted ? 0 : line.heaviest}};
    if (Weighted)
      each_part([](const Word *at) { return reinterpret_cast<const Part *>(at)->weight(); },
                [&](int r, int i, Real weight) { heaviest[r].see(i, line.tap[i] * weight); });
#pragma unroll
    for (int r = 0; r < 2; r++)
      sums[r].start(Ring::read(ahead(first, heaviest[r].tap() + r)).centre(), heaviest[r].size());
    each_part([](const Word *at) { return Ring::read(at); },
              [&](int r, int i, const Part &part) { sums[r].add(line.tap[i], part); });
  }
};

// The grid's axes are z, x and y, so that neighbouring planes run together.
template <class T, int N, bool Weighted>
__global__ void __launch_bounds__(MomentThreads, N > 1 && (sizeof(T) == 8 || Weighted) ? 2 : 3)
    fused_moments(const __grid_constant__ pc_block_grid grid,
                  const __grid_constant__ pc_moments_pass pass,
                  const __grid_constant__ Strip<typename Fused<T, N, Weighted>::Tap> strip) {
  using F = Fused<T, N, Weighted>;
  using Ring = typename F::Ring;
  using Word = typename F::Word;
  const Block block = this_block(grid);
  const int x = block.y, y = block.z, z = block.x, halo = strip.line[1].count - 1;
  const int length = min(grid.length[2], int(pass.size[1]) - y), step = 2 * blockDim.y;
  const int thread = threadIdx.y * blockDim.x + threadIdx.x, threads = blockDim.x * blockDim.y;
  const typename F::Input input(pass, block.group);
  const auto offset_of = [&](int axis, int i) {
    const int last = int(pass.size[axis]) + strip.line[axis].count - 2;
    const pc_image image = pc_look_up(&pass.in.map[axis], min(i, last));
    return pc_is_outside(image.marks) ? Outside
                                      : image.index * pass.in.array.stride[axis] * int(sizeof(T));
  };

  __shared__ int64_t along_z[PC_FUSED_MOMENTS_MOST_TAPS], along_y[2 * MostHeight],
      along_x[MostWidth + PC_FUSED_MOMENTS_MOST_TAPS];
  extern __shared__ int4 shared[];
  Word *ring = reinterpret_cast<Word *>(shared);
#pragma unroll 1
  for (int i = thread; i < strip.line[2].count + strip.columns; i += threads) {
    const int column = i - strip.line[2].count;
    (column < 0 ? along_z[i] : along_x[column]) =
        offset_of(column < 0 ? 2 : 0, column < 0 ? z + i : x + column);
  }
  __syncthreads();
  int begin = 0, end = strip.line[2].count; // the taps along z that are not outside
  while (Weighted && begin + 1 < end && along_z[begin] == Outside)
    begin++;
  while (Weighted && begin + 1 < end && along_z[end - 1] == Outside)
    end--;

  // `done` rows of the input have been merged, and the next goes to row `top` of the ring.
  const auto wrap = [](int i, int size) { return int(min(unsigned(i), unsigned(i - size))); };
  const auto row_at = [&](int row) { return ring + wrap(row, strip.rows) * strip.pitch; };
  for (int done = 0, top = 0; done < length + halo;
       done += step, top = wrap(top + step, strip.rows)) {
    if (thread < step)
      along_y[thread] = offset_of(1, y + done + thread);
    __syncthreads();
    const int rows = min(step, length + halo - done);
#pragma unroll 1
    for (int i = thread; i < rows * strip.columns; i += threads) {
      const int row = pc_divide(i, strip.by_columns), column = i - row * strip.columns;
      typename F::Part part = {};
      if (!Weighted || (along_x[column] != Outside && along_y[row] != Outside))
        part = F::merge_samples(input, strip.line[2], along_x[column] + along_y[row], along_z,
                                begin, end);
      Ring::write(part, row_at(top + row) + column * Ring::Words);
    }
    __syncthreads();

    const int own = 2 * threadIdx.y;
    Word *pair = row_at(top + own + threadIdx.x % 2) + (threadIdx.x & ~1) * Ring::Words;
    typename F::Sum across[2], down[2];
    F::merge_parts(
        strip.line[0], pair, [](const Word *at, int i) { return at + i * Ring::Words; }, across);
    const typename F::Part merged[2] = {across[0].part(), across[1].part()};
    __syncwarp(); // a pair of rows lies within one
    Ring::write(merged[0], pair);
    Ring::write(merged[1], pair + Ring::Words);
    __syncthreads();

    const int row = done + own - halo, words = strip.rows * strip.pitch;
    if (row < -1 || row >= length || x + int(threadIdx.x) >= int(pass.size[0]))
      continue;
    const Word *oldest = row_at(wrap(top + own, strip.rows) + strip.rows - halo);
    F::merge_parts(
        strip.line[1], oldest + threadIdx.x * Ring::Words,
        [&](const Word *at, int i) {
          const auto *start = reinterpret_cast<const char *>(ring);
          const int bytes = int(reinterpret_cast<const char *>(at + i * strip.pitch) - start);
          return reinterpret_cast<const Word *>(start + wrap(bytes, words * sizeof(Word)));
        },
        down);
    const int64_t offset =
        x + threadIdx.x + (y + row) * pass.out.stride[1] + z * pass.out.stride[2];
#pragma unroll
    for (int r = 0; r < 2; r++)
      if (unsigned(row + r) < unsigned(length))
        down[r].write(input, offset + r * pass.out.stride[1]);
  }
}

template <class T, class Sum, bool Weighted>
Line<typename Sum::Tap> line_of(const pc_taps &taps) {
  const T one = 1, *weights = taps.weights ? static_cast<const T *>(taps.host_weights) : &one;
  Line<typename Sum::Tap> line = {{}, taps.count, 0};
  long double total = 0;
  for (int i = 0; i < line.count; i++) {
    total += weights[i];
    line.heaviest = fabs(weights[i]) > fabs(weights[line.heaviest]) ? i : line.heaviest;
  }
  for (int i = 0; i < line.count; i++)
    line.tap[i] = typename Sum::Tap(Weighted ? weights[i] : double(weights[i] / total));
  return line;
}

template <class T, int N, bool, bool Weighted>
struct Launcher {
  static cudaError_t run(const pc_queue *queue, const pc_moments_pass &pass) {
    using F = Fused<T, N, Weighted>;
    const auto kernel = fused_moments<T, N, Weighted>;
    Strip<typename F::Tap> strip;
    for (int axis = 0; axis < 3; axis++)
      strip.line[axis] = line_of<T, typename F::Sum, Weighted>(pass.taps[axis]);
    int device = 0, room = 0, resident = 0;
    cudaError_t status = cudaGetDevice(&device);
    if (status == cudaSuccess)
      status = cudaDeviceGetAttribute(&room, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
    if (status == cudaSuccess)
      status = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    room -= TableBytes);
    if (status != cudaSuccess)
      return status;

    const int halo = strip.line[1].count - 1;
    dim3 threads(MostWidth, MostHeight);
    const auto lay_out = [&] {
      strip.columns = threads.x + strip.line[0].count - 1;
      strip.rows = 2 * threads.y + halo + halo % 2;
      strip.pitch = strip.columns * F::Ring::Words | 1;
      strip.by_columns = pc_divisor_of(strip.columns);
      return strip.rows * strip.pitch * sizeof(typename F::Word);
    };
    // Smaller blocks, which give the same bits, for a device with less shared memory.
    while (lay_out() > size_t(room) && threads.x * threads.y > 32)
      (threads.y > 4 ? threads.y : threads.x) /= 2;
    const size_t bytes = lay_out();
    status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, threads.x * threads.y,
                                                           bytes);
    if (status != cudaSuccess)
      return status;
    const int64_t size[3] = {pass.size[2], pass.size[0], pass.size[1]};
    const pc_block_grid grid = pc_cover_with_marches(
        size, pass.groups, 1, threads.x, halo + 2 * threads.y, resident * queue->multiprocessors);
    const cudaLaunchConfig_t config = {grid.blocks, threads, bytes, queue->stream, nullptr, 0};
    return cudaLaunchKernelEx(&config, kernel, grid, pass, strip);
  }
};

} // namespace
} // namespace paraconv

cudaError_t pc_launch_moments_fused(const pc_queue *queue, const pc_moments_pass *pass) {
  return paraconv::launch_moments<paraconv::Launcher>(queue, *pass);
}
