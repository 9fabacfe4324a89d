// The fused separable kernel in double.
#include "separable_fused.cuh"

using namespace paraconv;

cudaError_t pc_launch_fused_double(const pc_queue *queue, const pc_convolution *convolution,
                                   int32_t *flags) {
  using Small = MarchShape<double, 4, 4, 16, 2>;
  using Storing = MarchShape<double, 4, 4, 24, 1>;
  using Large = MarchShape<double, 8, 4, 16, 1>;
  const pc_convolution &job = *convolution;
  if (has_taps(job, Small::Taps))
    return launch_fused<Small, true, false, Storing>(queue, job, flags);
  if (has_taps(job, 11))
    return launch_fused<MarchShape<double, 5, 4, 32, 2, 1, 32>, true, false,
                        MarchShape<double, 5, 4, 24, 1>>(queue, job, flags);
  if (has_taps(job, 13))
    return launch_fused<MarchShape<double, 6, 4, 24, 2, 1, 32>, true>(queue, job, flags);
  if (has_taps(job, 15))
    return launch_fused<MarchShape<double, 7, 4, 48, 1, 1, 32>, true, false,
                        MarchShape<double, 7, 4, 16, 1>>(queue, job, flags);
  if (has_taps(job, Large::Taps))
    return launch_fused<MarchShape<double, 8, 4, 16, 2, 1, 32>, true>(queue, job, flags);
  return most_taps(job) <= Small::Taps
             ? launch_fused<Small, false, false, Storing>(queue, job, flags)
             : launch_fused<Large, false>(queue, job, flags);
}
