// Even taps along a 1D grid.
//
// A block copies a stretch of the line, with its halo, into shared memory. A thread slides the taps
// over a run of outputs in registers; a run is an odd number of vectors, which keeps the banks
// apart. The sums go back through shared memory, so that a warp writes neighbours. Device memory
// bounds it up to about 50 taps, and the FMA units from there.
#include "store.cuh"

namespace paraconv {
namespace {

constexpr int Threads = 256;

template <class T>
constexpr int RunOf = 3 * Vector<T>::size;

template <int Taps, class T>
__device__ __forceinline__ void add_taps(const T *in, const T *weights, int &done,
                                         T (&sums)[RunOf<T>]) {
  T weight[Taps], value[RunOf<T> + Taps - 1];
  read_vectors(weights + done, weight);
  read_vectors(in + done, value);
#pragma unroll
  for (int k = 0; k < Taps; k++)
#pragma unroll
    for (int i = 0; i < RunOf<T>; i++)
      sums[i] = fma(weight[k], value[i + k], sums[i]);
  done += Taps;
}

// The sums of taps `first` to `end` - 1. None is padded with a zero, which would spread NaN.
template <class T>
__device__ __forceinline__ void sum_taps(const T *in, const T *weights, int first, int end,
                                         T (&sums)[RunOf<T>]) {
  constexpr int Piece = 4 * Vector<T>::size;
#pragma unroll
  for (int i = 0; i < RunOf<T>; i++)
    sums[i] = 0;
#pragma unroll 1
  while (end - first >= Piece)
    add_taps<Piece>(in, weights, first, sums);
#pragma unroll 1
  while (end - first >= 4)
    add_taps<4>(in, weights, first, sums);
  if (end - first == 3)
    add_taps<3>(in, weights, first, sums);
  else if (end - first == 2)
    add_taps<2>(in, weights, first, sums);
  else if (end - first == 1)
    add_taps<1>(in, weights, first, sums);
}

// Brings the `count` samples that the block reads into `tile`.
template <class T>
__device__ __forceinline__ void read_line(const pc_sampler &in, const Block &block, int count,
                                          T *tile) {
  constexpr int Batch = RunOf<T> + 1; // loads in flight: all of them, for up to 257 taps
  const pc_image row = pc_look_up(&in.map[1], block.y), plane = pc_look_up(&in.map[2], block.z);
  const int64_t origin =
      pc_offset(&in.array, 0, row.index, plane.index) + block.group * in.array.component_stride;
  const int64_t first = in.map[0].start + block.x - in.map[0].begin, stride = in.array.stride[0];
  if (first < 0 || first + count > in.map[0].end - in.map[0].begin || row.marks || plane.marks) {
#pragma unroll 1
    for (int i = threadIdx.x; i < count; i += Threads) {
      const pc_image sample = pc_look_up(&in.map[0], int64_t(block.x) + i);
      const T value = T(pc_read(&in.array, origin + sample.index * stride));
      tile[i] = PC_PADDED(value, sample.marks + row.marks + plane.marks, T(in.wall));
    }
    return;
  }
#pragma unroll 1
  for (int i = threadIdx.x; i < count; i += Batch * Threads) {
    const Strided<Batch> places = {origin + (first + i) * stride, Threads * stride,
                                   (count - i + Threads - 1) / Threads};
    fetch_values<T>(in.array, places).convert(in.array.type, [&](int k, T value) {
      if (k < places.count)
        tile[i + k * Threads] = value;
    });
  }
}

// Long sums go in blocks, as the general kernel's do.
template <class T, bool Long>
__global__ void __launch_bounds__(Threads, Long ? 3 : 4)
    line(const __grid_constant__ pc_block_grid grid, const __grid_constant__ pc_convolution job,
         const __grid_constant__ Store store) {
  constexpr int Run = RunOf<T>;
  extern __shared__ __align__(16) char shared[];
  T *tile = reinterpret_cast<T *>(shared);
  const Block block = this_block(grid);
  const int taps = job.taps[0].count, outputs = min(Run * Threads, int(job.size[0]) - block.x);
  read_line(job.in, block, outputs + taps - 1, tile);
  __syncthreads();

  const T *weights = static_cast<const T *>(job.taps[0].weights);
  T *run = tile + threadIdx.x * Run, sums[Run];
  double total[Run] = {};
#pragma unroll 1
  for (int first = 0; first < (Long ? taps : 1); first += PC_BLOCK_TAPS) {
    sum_taps(run, weights, first, min(first + PC_BLOCK_TAPS, taps), sums);
#pragma unroll
    for (int i = 0; i < Run && Long; i++)
      total[i] += sums[i];
  }
#pragma unroll
  for (int i = 0; i < Run && Long; i++)
    sums[i] = T(total[i]);
  __syncthreads();
  write_vectors(sums, run);
  __syncthreads();

#pragma unroll
  for (int i = 0; i < Run; i++)
    sums[i] = tile[threadIdx.x + i * Threads];
  const auto places = [&](const pc_array &array) {
    return Strided<Run>{pc_offset(&array, int64_t(block.x) + threadIdx.x, block.y, block.z) +
                            block.group * array.component_stride,
                        Threads * array.stride[0],
                        (outputs - int(threadIdx.x) + Threads - 1) / Threads};
  };
  if (job.accumulate) {
    places(job.out).template each<T>(job.out.data, [&](T *at, int i) { atomicAdd(at, sums[i]); });
    return;
  }
  raise_flags(store.flags, store_values(job.out, places(job.out), float(job.gain), sums));
  if (store.residual.data)
    store_residual(store, places(store.residual), fetch_values<T>(store.own, places(store.own)),
                   sums);
}

template <class T>
cudaError_t launch_line(const pc_queue *queue, const pc_convolution &job, int32_t *flags) {
  constexpr int Outputs = RunOf<T> * Threads;
  const int taps = job.taps[0].count;
  return launch(queue, taps > PC_BLOCK_TAPS ? line<T, true> : line<T, false>,
                pc_cover_with_blocks(job.size, job.components, Outputs, 1, 1), Threads,
                (Outputs + taps + Vector<T>::size) * sizeof(T), job,
                Store{job.residual, job.own, flags});
}

} // namespace
} // namespace paraconv

cudaError_t pc_launch_line(const pc_queue *queue, const pc_convolution *convolution,
                           int32_t *flags) {
  return convolution->type == PARACONV_FLOAT32
             ? paraconv::launch_line<float>(queue, *convolution, flags)
             : paraconv::launch_line<double>(queue, *convolution, flags);
}
