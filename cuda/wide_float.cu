// The wide pass in float.
#include "wide.cuh"

cudaError_t pc_launch_wide_float(const pc_queue *queue, const pc_convolution *convolution) {
  return paraconv::launch_wide<float>(queue, *convolution);
}
