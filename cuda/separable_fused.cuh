// A separable kernel along all three axes in one march (see march.cuh).
//
// Per plane: x from the input tile to a second one in shared memory, with a thread on a run of one
// row; y from there to registers; z as a chain of partial sums, each of which moves one place on as
// its tap is added. Device memory bounds it up to 9 taps, and instruction issue from there.
#pragma once

#include "separable_fused_masks.cuh"
#include "separable_fused_varying.cuh"

namespace paraconv {

// Taps along x and y start their arrays; those along z end theirs, where the chain ends.
template <class Shape>
struct FusedTaps {
  typename Shape::T along[3][Shape::Taps];
};

// Unless Exact, only the first `taps` count. The rest are skipped, as a zero would spread NaN.
template <bool Exact, int Step, class T, int Taps, int Outputs, int Inputs>
__device__ __forceinline__ void filter(const T (&weights)[Taps], int taps, const T (&in)[Inputs],
                                       T (&out)[Outputs]) {
#pragma unroll
  for (int i = 0; i < Outputs; i++)
    out[i] = weights[0] * in[i];
#pragma unroll
  for (int k = 1; k < Taps; k++) {
    if (!Exact && k >= taps)
      break;
#pragma unroll
    for (int i = 0; i < Outputs; i++)
      out[i] = fma(weights[k], in[i + k * Step], out[i]);
  }
}

// Adds a plane to the chain, and replaces it by the sum that this completes.
template <bool Exact, class T, int Taps, int Rows>
__device__ __forceinline__ void advance(const T (&weights)[Taps], int taps,
                                        T (&chain)[Taps - 1][Rows], T (&plane)[Rows]) {
  T done[Rows];
#pragma unroll
  for (int r = 0; r < Rows; r++)
    done[r] = fma(weights[Taps - 1], plane[r], chain[Taps - 2][r]);
#pragma unroll
  for (int k = Taps - 2; k >= 0; k--) {
    if (!Exact && k < Taps - taps)
      break;
#pragma unroll
    for (int r = 0; r < Rows; r++)
      chain[k][r] = k ? fma(weights[k], plane[r], chain[k ? k - 1 : 0][r]) : weights[0] * plane[r];
  }
#pragma unroll
  for (int r = 0; r < Rows; r++)
    plane[r] = done[r];
}

// A shape of two layers is masked: it carries the values that count, and their shares.
template <class Shape, bool Exact, bool Varies, bool Stores>
__global__ void __launch_bounds__(Shape::Threads, Shape::Blocks)
    fused_separable(const __grid_constant__ pc_block_grid grid, const __grid_constant__ March march,
                    const __grid_constant__ FusedTaps<Shape> weights,
                    const __grid_constant__ Mask<typename Shape::T> mask,
                    const __grid_constant__ VaryingRows varying,
                    const __grid_constant__ Store store) {
  using T = typename Shape::T;
  constexpr int Layers = Shape::Layers, Rows = Shape::Rows, Halo = 2 * Shape::Radius;
  constexpr bool Masked = Layers == 2;
  constexpr int Step = Shape::Group * Layers; // from a number to its neighbour along x
  constexpr int Run = Step > 1 ? 4 * Step : 32 / sizeof(T), Runs = Shape::Width * Layers / Run;
  constexpr int InPitch = Shape::InPitch * Layers,
                Pitch = PC_ODD_PITCH(Shape::Width * Layers, int(sizeof(T)));
  // Of two layers there is no room for the loads past the last row.
  __shared__ alignas(16) T tile[Masked ? InPitch * Shape::InHeight : Shape::InValues],
      rows[Shape::InHeight * Pitch];
  __shared__ std::conditional_t<Varies, VaryingTaps<Shape>, char> tables;

  const Block block = this_block(grid);
  __shared__ typename PlaneReader<Shape>::Marks marks;
  auto reader = [&] {
    int *scratch = reinterpret_cast<int *>(tile);
    if constexpr (Masked)
      return MaskedReader<Shape>(march, mask, block, marks, scratch);
    else
      return PlaneReader<Shape>(march, block, marks, scratch);
  }();
  ColumnWriter<Shape> writer(march, block);
  ColumnStorer<Shape> storer(march, store, block, writer.x, writer.y);
  if constexpr (Varies)
    tables.fill_plane(varying, march, block);
  T chain[Halo][Rows * Layers];
#pragma unroll
  for (int i = 0; i < Halo * Rows * Layers; i++) // adding this changes not even a zero's sign
    chain[i / (Rows * Layers)][i % (Rows * Layers)] = T(-0.0);
  uint64_t holes = 0; // Rows bits for each plane, the newest lowest
  const int planes = planes_to_read(grid, march, block);

  reader.fetch(block.z);
  for (int plane = 0; plane < planes; plane++) {
    reader.deliver(tile);
    if (plane + 1 < planes)
      reader.fetch(block.z + plane + 1);
    __syncthreads();
    if constexpr (Varies)
      tables.fill_ahead(varying, march, block, plane);

      // Neighbouring threads take neighbouring rows, whose odd pitches keep the banks apart.
#pragma unroll 1
    for (int item = threadIdx.x; item < Runs * Shape::InHeight; item += Shape::Threads) {
      const int y = item % Shape::InHeight, x = item / Shape::InHeight * Run;
      T in[Run + Halo * Step], out[Run];
      read_vectors(&tile[y * InPitch + x], in);
      if (!Varies || !varying.along[0])
        filter<Exact, Step>(weights.along[0], march.taps[0], in, out);
      else if constexpr (Varies)
        filter_varying(&tables.x[x], march.taps[0], in, out);
      write_vectors(out, &rows[y * Pitch + x]);
    }
    if (Masked && (mask.keep_holes || (Stores && store.residual.data))) {
      const T *share = &tile[(writer.y + (march.taps[1] - 1) / 2) * InPitch +
                             (writer.x + (march.taps[0] - 1) / 2) * Layers + 1];
      holes <<= Rows;
#pragma unroll
      for (int r = 0; r < Rows; r++)
        holes |= unsigned(is_hole(share[r * InPitch])) << r;
    }
    __syncthreads();

    T column[(Rows + Halo) * Layers], sums[Rows * Layers];
#pragma unroll
    for (int r = 0; r < Rows + Halo; r++) {
      const T *from = &rows[(writer.y + r) * Pitch + writer.x * Layers];
      if constexpr (Masked) {
        const Pair<T> pair = *reinterpret_cast<const Pair<T> *>(from);
        column[2 * r] = pair.value, column[2 * r + 1] = pair.share;
      } else {
        column[r] = *from;
      }
    }
    if (!Varies || !varying.along[1])
      filter<Exact, Layers>(weights.along[1], march.taps[1], column, sums);
    else if constexpr (Varies)
      filter_varying(&tables.y[writer.y], march.taps[1], column, sums);
    const bool completes = plane >= march.taps[2] - 1;
    if constexpr (Stores)
      storer.fetch(completes);
    if (!Varies || !varying.along[2])
      advance<Exact>(weights.along[2], march.taps[2], chain, sums);
    else if constexpr (Varies)
      advance_varying(tables.at_plane(plane), march.taps[2], chain, sums);
    if (!completes)
      continue;

    static_assert(!Masked || Rows * (Shape::Radius + 1) <= 64);
    const unsigned hole = Masked ? unsigned(holes >> Rows * (march.taps[2] / 2)) : 0;
    T results[Rows];
#pragma unroll
    for (int r = 0; r < Rows; r++)
      if constexpr (Masked)
        results[r] = mask.mean(sums[2 * r], sums[2 * r + 1], march.gain, hole >> r & 1);
      else
        results[r] = sums[r];
    const float gain = Masked && sizeof(T) == 8 ? 1 : march.gain;
    if constexpr (Stores)
      storer.write(results, gain, hole);
    else
      writer.write(results, gain);
  }
  if constexpr (Masked)
    raise_flags(store.flags, reader.found);
}

inline int most_taps(const pc_convolution &job) {
  return int(pc_max(job.taps[0].count, pc_max(job.taps[1].count, job.taps[2].count)));
}

inline bool has_taps(const pc_convolution &job, int taps) {
  return job.taps[0].count == taps && job.taps[1].count == taps && job.taps[2].count == taps;
}

template <class Shape>
FusedTaps<Shape> fused_taps(const pc_taps (&along)[3]) {
  FusedTaps<Shape> weights = {};
  for (int axis = 0; axis < 3; axis++)
    for (int k = 0; k < along[axis].count && !along[axis].varying; k++)
      weights.along[axis][k + (axis == 2 ? Shape::Taps - along[axis].count : 0)] =
          static_cast<const typename Shape::T *>(along[axis].host_weights)[k];
  return weights;
}

// The kernel that Stores serves any job but one that accumulates.
template <class Shape, bool Exact, bool Varies = false, bool Stores = true>
cudaError_t launch_storing(const pc_queue *queue, const pc_convolution &job, int32_t *flags) {
  using T = typename Shape::T;
  VaryingRows varying = {};
  for (int axis = 0; axis < 3; axis++)
    varying.along[axis] = job.taps[axis].varying ? job.taps[axis].weights : nullptr;
  return launch(queue, fused_separable<Shape, Exact, Varies, Stores>, march_grid<Shape>(queue, job),
                Shape::Threads, 0, march_of(job), fused_taps<Shape>(job.taps),
                job.mask ? Mask<T>::of(job) : Mask<T>{}, varying,
                Store{job.residual, job.own, flags});
}

// Stores take registers, so they may need a shape of their own: one that spills waits for its
// loads.
template <class Shape, bool Exact, bool Varies = false, class Storing = Shape>
cudaError_t launch_fused(const pc_queue *queue, const pc_convolution &job, int32_t *flags) {
  return needs_store(job) ? launch_storing<Storing, Exact, Varies>(queue, job, flags)
                          : launch_storing<Shape, Exact, Varies, false>(queue, job, flags);
}

} // namespace paraconv
