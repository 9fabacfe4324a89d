// The fused separable kernel in float, renormalised over the valid samples.
#include "separable_fused.cuh"

using namespace paraconv;

// Two layers of partial sums fill the registers, so wider kernels get fewer columns. A square of
// them has the least halo.
template <int Radius, int Rows, int Width, int Height, int Blocks = 1>
using Masked = MarchShape<float, Radius, Rows, Height, Blocks, 1, Width, 2>;

cudaError_t pc_launch_fused_masked(const pc_queue *queue, const pc_convolution *convolution,
                                   int32_t *flags) {
  const pc_convolution &job = *convolution;
  const int most = most_taps(job);
  const auto launcher = has_taps(job, 9)    ? launch_storing<Masked<4, 4, 64, 32>, true>
                        : has_taps(job, 11) ? launch_storing<Masked<5, 4, 64, 32>, true>
                        : has_taps(job, 15) ? launch_storing<Masked<7, 4, 32, 32>, true>
                        : has_taps(job, 17) ? launch_fused<Masked<8, 4, 32, 32>, true>
                        : most <= 5         ? launch_storing<Masked<2, 8, 64, 32, 2>, false>
                        : most <= 9         ? launch_storing<Masked<4, 4, 64, 32>, false>
                        : most <= 13        ? launch_storing<Masked<6, 4, 32, 48>, false>
                                            : launch_storing<Masked<8, 4, 32, 32>, false>;
  return launcher(queue, job, flags);
}
