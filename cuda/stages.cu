// The load and store stages of stages.h, a thread for each sample.
#include "pointwise.cuh"

namespace paraconv {
namespace {

// A stage reads many values for each sample, and does so as it writes.
struct WholeSample {
  static constexpr int Batch = 1;
  __device__ static bool read(int, int, int, int) { return true; }
};

struct Load : WholeSample {
  pc_load_stage stage;
  __device__ int write(int x, int y, int z, int, bool) const {
    return pc_load_sample(&stage, x, y, z);
  }
};

template <bool Stress>
struct Store : WholeSample {
  pc_store_stage stage;
  __device__ int write(int x, int y, int z, int, bool) const {
    return Stress ? pc_store_stress(&stage, x, y, z) : pc_store_values(&stage, x, y, z);
  }
};

} // namespace
} // namespace paraconv

using namespace paraconv;

cudaError_t pc_launch_load(const pc_queue *queue, const pc_load_stage *stage, int32_t *flags) {
  return launch_pointwise(queue, stage->size, 1, Load{{}, *stage}, flags);
}

cudaError_t pc_launch_store(const pc_queue *queue, const pc_store_stage *stage, int32_t *flags) {
  return stage->in.channels.stress
             ? launch_pointwise(queue, stage->size, 1, Store<true>{{}, *stage}, flags)
             : launch_pointwise(queue, stage->size, 1, Store<false>{{}, *stage}, flags);
}
