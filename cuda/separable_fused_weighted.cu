// The fused separable kernel in double, renormalised over the valid samples and their weights.
#include "separable_fused.cuh"

using namespace paraconv;

template <int Radius, int Rows, int Height, int Blocks = 1>
using Weighted = MarchShape<double, Radius, Rows, Height, Blocks, 1, 32, 2>;

cudaError_t pc_launch_fused_weighted(const pc_queue *queue, const pc_convolution *convolution,
                                     int32_t *flags) {
  const pc_convolution &job = *convolution;
  const int most = most_taps(job);
  const auto launcher = has_taps(job, 9)    ? launch_storing<Weighted<4, 4, 32>, true>
                        : has_taps(job, 17) ? launch_storing<Weighted<8, 2, 16>, true>
                        : most <= 5         ? launch_storing<Weighted<2, 2, 16, 2>, false>
                        : most <= 9         ? launch_storing<Weighted<4, 4, 32>, false>
                                            : launch_storing<Weighted<8, 2, 16>, false>;
  return launcher(queue, job, flags);
}
