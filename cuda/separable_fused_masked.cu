// The fused separable kernel in float, renormalised over the valid samples.
#include "separable_fused.cuh"

using namespace paraconv;

cudaError_t pc_launch_fused_masked(const pc_queue *queue, const pc_convolution *convolution) {
  using Small = MarchShape<float, 4, 4, 32, 1>;
  using Large = MarchShape<float, 8, 4, 16, 1>;
  const pc_convolution &job = *convolution;
  if (has_taps(job, Small::Taps))
    return launch_fused<Small, true, true>(queue, job);
  return most_taps(job) <= Small::Taps ? launch_fused<Small, false, true>(queue, job)
                                       : launch_fused<Large, false, true>(queue, job);
}
