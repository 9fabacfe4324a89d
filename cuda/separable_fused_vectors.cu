// The fused separable kernel in float, on three interleaved components at a time.
#include "separable_fused.cuh"

using namespace paraconv;

cudaError_t pc_launch_fused_vectors(const pc_queue *queue, const pc_convolution *convolution,
                                    int32_t *flags) {
  using Shape = MarchShape<float, PC_VECTORS_MOST_TAPS / 2, 8, 32, 1, 3, 96>;
  return has_taps(*convolution, Shape::Taps)
             ? launch_fused<Shape, true>(queue, *convolution, flags)
             : launch_fused<Shape, false>(queue, *convolution, flags);
}
