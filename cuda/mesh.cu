// The steps on a mesh. Most are a thread for each item. The lattice's deposit and gather take a
// block for each chunk, and shared memory bounds them.
#include "launch.h"
#include "mesh/steps/all.h"

namespace paraconv {
namespace {

constexpr int ItemThreads = 128, DepositThreads = 128, GatherThreads = 64;

// A thread's line is a cache line of its own, so a block's go out together.
__global__ void __launch_bounds__(ItemThreads)
    mesh_line(const __grid_constant__ pc_line_arguments call, int64_t items) {
  __shared__ double lines[ItemThreads][PC_BRICK + 1];
  const int64_t first = int64_t(blockIdx.x) * ItemThreads;
  if (first + threadIdx.x < items)
    pc_line_sums(&call, first + threadIdx.x, lines[threadIdx.x]);
  __syncthreads();
#pragma unroll
  for (int i = threadIdx.x; i < ItemThreads * PC_BRICK; i += ItemThreads)
    if (first + i / PC_BRICK < items)
      call.to[first * PC_BRICK + i] = lines[i / PC_BRICK][i % PC_BRICK];
}

#define PC_KERNEL(name, cost) \
  __global__ void __launch_bounds__(ItemThreads) \
      mesh_##name(const __grid_constant__ pc_##name##_arguments arguments, int64_t items) { \
    if (const int64_t item = int64_t(blockIdx.x) * ItemThreads + threadIdx.x; item < items) \
      pc_##name##_item(&arguments, item); \
  }
PC_EACH_SHARED_STEP(PC_KERNEL)

constexpr __host__ __device__ int along(int axis, int dimensions, int nodes) {
  return axis < dimensions ? nodes : 1;
}

// A thread keeps a column of the patch in registers, and adds every sample to all of it.
template <int Dimensions>
__global__ void __launch_bounds__(DepositThreads)
    mesh_deposit(const __grid_constant__ pc_deposit_arguments call, int64_t /*items*/) {
  constexpr int Group = 32, Pitch = 14, Depth = along(2, Dimensions, PC_PATCH);
  __shared__ __align__(16) double splines[3][Group][Pitch]; // over the patch; z has the charge
  const pc_chunk chunk = call.of.chunks[blockIdx.x];
  const pc_box_bricks &box = call.of.boxes[chunk.box];
  if (box.dense < 0)
    return;
  const int x = threadIdx.x % PC_PATCH, y = threadIdx.x / PC_PATCH;
  const bool has_column = y < along(1, Dimensions, PC_PATCH);
  const double anchor = PC_ANCHOR * call.quanta[chunk.box];
  double sums[Depth];
#pragma unroll
  for (int z = 0; z < Depth; z++)
    sums[z] = anchor;
  for (int done = 0; done < chunk.count; done += Group) {
    const int count = chunk.count - done < Group ? chunk.count - done : Group;
    const int axis = threadIdx.x / Group, own = threadIdx.x % Group;
    __syncthreads();
    if (axis < 3 && own < count) {
      const pc_spot &spot = call.of.spots[chunk.first + done + own];
      const double charge = axis == 2 ? pc_charge(&call.from, &call.channel, spot.sample) : 1;
      const float at = spot.at[axis];
      double weights[PC_ORDER] = {1}, *row = splines[axis][own];
      if (axis < Dimensions)
        pc_spline(at - float(int(at)), weights);
#pragma unroll
      for (int k = 0; k < PC_TILE - 1; k++)
        row[k] = row[PC_ORDER + k] = 0;
#pragma unroll
      for (int k = 0; k < PC_ORDER; k++)
        row[int(at) + k] = axis == 2 ? pc_untied(weights[k] * charge) : weights[k];
    }
    __syncthreads();
    for (int i = 0; i < count && has_column; i++) {
      const double across = splines[0][i][x] * splines[1][i][y];
#pragma unroll
      for (int z = 0; z < Depth; z++)
        sums[z] = fma(across, splines[2][i][z], sums[z]);
    }
  }
#pragma unroll
  for (int z = 0; z < Depth; z++)
    if (sums[z] != anchor)
      atomicAdd(call.nodes + pc_node_of(box.in, chunk.tile, Dimensions, x, y, z), sums[z] - anchor);
}

template <int Dimensions>
__global__ void __launch_bounds__(GatherThreads)
    mesh_gather(const __grid_constant__ pc_gather_arguments call, int64_t /*items*/) {
  // With these pitches, few of a tile's cells share a bank.
  constexpr int Row = 12, Plane = PC_PATCH * Row + 2;
  constexpr int Height = along(1, Dimensions, PC_PATCH), Depth = along(2, Dimensions, PC_PATCH);
  __shared__ double patch[Depth * Plane];
  const pc_chunk chunk = call.of.chunks[blockIdx.x];
  for (int i = threadIdx.x; i < Height * PC_PATCH; i += GatherThreads) {
    const int x = i % PC_PATCH, y = i / PC_PATCH;
#pragma unroll
    for (int z = 0; z < Depth; z++) {
      const int64_t node =
          pc_node_of(call.of.boxes[chunk.box].out, chunk.tile, Dimensions, x, y, z);
      patch[z * Plane + y * Row + x] = node < 0 ? 0 : call.nodes[node];
    }
  }
  __syncthreads();
  for (int i = threadIdx.x; i < chunk.count; i += GatherThreads) {
    const pc_spot spot = call.of.spots[chunk.first + i];
    double weights[3][PC_ORDER] = {{1}, {1}, {1}}, sum = 0;
#pragma unroll
    for (int a = 0; a < Dimensions; a++)
      pc_spline(spot.at[a] - float(int(spot.at[a])), weights[a]);
    const double *corner =
        patch + int(spot.at[2]) * Plane + int(spot.at[1]) * Row + int(spot.at[0]);
#pragma unroll
    for (int z = 0; z < along(2, Dimensions, PC_ORDER); z++) {
      double plane = 0;
#pragma unroll
      for (int y = 0; y < along(1, Dimensions, PC_ORDER); y++) {
        double line = 0;
#pragma unroll
        for (int x = 0; x < PC_ORDER; x++)
          line = fma(weights[0][x], corner[z * Plane + y * Row + x], line);
        plane = fma(weights[1][y], line, plane);
      }
      sum = fma(weights[2][z], plane, sum);
    }
    call.sums[spot.sample] = sum + (call.extra ? call.extra[chunk.box] : 0);
  }
}

template <class Arguments>
cudaError_t start(const pc_queue *queue, void (*kernel)(Arguments, int64_t),
                  const pc_mesh_call *call, int threads, int items_of_a_block) {
  const int64_t blocks = (call->items + items_of_a_block - 1) / items_of_a_block;
  if (blocks > INT32_MAX)
    return cudaErrorInvalidConfiguration;
  const cudaLaunchConfig_t config = {unsigned(blocks), unsigned(threads), 0,
                                     queue->stream,    nullptr,           0};
  return cudaLaunchKernelEx(&config, kernel, *static_cast<const Arguments *>(call->arguments),
                            call->items);
}

template <int Dimensions>
cudaError_t start_on_chunks(const pc_queue *queue, const pc_mesh_call *call) {
  return call->step == pc_deposit_step
             ? start(queue, mesh_deposit<Dimensions>, call, DepositThreads, 1)
             : start(queue, mesh_gather<Dimensions>, call, GatherThreads, 1);
}

} // namespace
} // namespace paraconv

cudaError_t pc_launch_mesh(const pc_queue *queue, const pc_mesh_call *call) {
  using namespace paraconv;
#define PC_START(name, cost) \
  if (call->step == pc_##name##_step) \
    return start(queue, mesh_##name, call, ItemThreads, ItemThreads);
  PC_EACH_SHARED_STEP(PC_START)
  PC_START(line, )
  const int dimensions = static_cast<const pc_chunks *>(call->arguments)->dimensions;
  return dimensions == 3   ? start_on_chunks<3>(queue, call)
         : dimensions == 2 ? start_on_chunks<2>(queue, call)
                           : start_on_chunks<1>(queue, call);
}
