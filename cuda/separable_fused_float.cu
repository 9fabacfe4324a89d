// The fused separable kernel in float.
#include "separable_fused.cuh"

using namespace paraconv;

// The shapes were chosen by timing on an H100 and an H200.
cudaError_t pc_launch_fused_float(const pc_queue *queue, const pc_convolution *convolution,
                                  int32_t *flags) {
  using Small = MarchShape<float, 4, 8, 32, 2>;
  using Large = MarchShape<float, 8, 4, 32, 1>;
  using Narrow = MarchShape<float, 4, 8, 128, 2, 1, 16>;
  using Low = MarchShape<float, 4, 8, 16, 2, 1, 128>;
  const pc_convolution &job = *convolution;
  if (has_taps(job, 11))
    return launch_fused<MarchShape<float, 5, 8, 64, 1>, true, false,
                        MarchShape<float, 5, 8, 48, 1>>(queue, job, flags);
  if (has_taps(job, 13))
    return launch_fused<MarchShape<float, 6, 8, 48, 1>, true>(queue, job, flags);
  if (has_taps(job, 15))
    return launch_fused<MarchShape<float, 7, 8, 48, 1>, true, false,
                        MarchShape<float, 7, 4, 32, 1>>(queue, job, flags);
  if (most_taps(job) > Small::Taps)
    return has_taps(job, Large::Taps) ? launch_fused<Large, true>(queue, job, flags)
                                      : launch_fused<Large, false>(queue, job, flags);
  if (job.size[0] <= Small::Width / 2)
    return launch_fused<Narrow, false>(queue, job, flags);
  if (job.size[1] <= Small::Height / 2)
    return launch_fused<Low, false>(queue, job, flags);
  if (has_taps(job, 3))
    return launch_fused<MarchShape<float, 1, 8, 32, 3>, true>(queue, job, flags);
  if (has_taps(job, 5))
    return launch_fused<MarchShape<float, 2, 8, 32, 3>, true, false,
                        MarchShape<float, 2, 8, 32, 2>>(queue, job, flags);
  return has_taps(job, Small::Taps) ? launch_fused<Small, true>(queue, job, flags)
                                    : launch_fused<Small, false>(queue, job, flags);
}
