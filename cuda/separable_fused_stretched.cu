// The fused separable kernel with taps that vary along one or more axes.
#include "separable_fused.cuh"

using namespace paraconv;

cudaError_t pc_launch_fused_stretched(const pc_queue *queue, const pc_convolution *convolution,
                                      int32_t *flags) {
  const pc_convolution &job = *convolution;
  const int most = most_taps(job);
  const auto in_float = most <= 9    ? launch_fused<MarchShape<float, 4, 8, 32, 2>, false, true>
                        : most <= 13 ? launch_fused<MarchShape<float, 6, 8, 48, 1>, false, true>
                                     : launch_fused<MarchShape<float, 8, 4, 32, 1>, false, true>;
  const auto in_double = most <= 9
                             ? launch_fused<MarchShape<double, 4, 4, 32, 2, 1, 32>, false, true>
                             : launch_fused<MarchShape<double, 8, 4, 32, 1, 1, 32>, false, true>;
  return (job.type == PARACONV_FLOAT32 ? in_float : in_double)(queue, job, flags);
}
