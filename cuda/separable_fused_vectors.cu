// The fused separable kernel in float, on three interleaved components at a time.
#include "separable_fused.cuh"

using namespace paraconv;

template <int Taps>
using Vectors = MarchShape<float, Taps / 2, 8, 32, 1, 3, 96>;

cudaError_t pc_launch_fused_vectors(const pc_queue *queue, const pc_convolution *convolution,
                                    int32_t *flags) {
  using Large = Vectors<PC_VECTORS_MOST_TAPS>;
  const pc_convolution &job = *convolution;
  const auto launcher = has_taps(job, 9)             ? launch_fused<Vectors<9>, true>
                        : has_taps(job, 11)          ? launch_fused<Vectors<11>, true>
                        : has_taps(job, Large::Taps) ? launch_fused<Large, true>
                        : most_taps(job) <= 9        ? launch_fused<Vectors<9>, false>
                                                     : launch_fused<Large, false>;
  return launcher(queue, job, flags);
}
