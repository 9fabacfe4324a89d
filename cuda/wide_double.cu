// The wide pass in double.
#include "wide.cuh"

cudaError_t pc_launch_wide_double(const pc_queue *queue, const pc_convolution *convolution) {
  return paraconv::launch_wide<double>(queue, *convolution);
}
