/* From the engine's calls to the kernels that run them. */
#include "gpu.h"

#include "base/view.h"
#include "launch_geometry.h"
#include "program/cutoff.h"

#include <stdlib.h>

/* A narrower box would leave most of a transpose's tile empty. */
enum { LEAST_TRANSPOSED = 12 };

/* Whether a field's components lie interleaved in threes, which one block can read as whole rows.
 */
static bool suits_vectors(const pc_convolution *job) {
  return job->components % 3 == 0 && job->in.array.component_stride == 1 &&
         pc_max(job->taps[0].count, pc_max(job->taps[1].count, job->taps[2].count)) <=
             PC_VECTORS_MOST_TAPS;
}

static bool varies(const pc_convolution *job) {
  return job->taps[0].varying || job->taps[1].varying || job->taps[2].varying;
}

/* All of these add the same taps in the same order, so the choice may follow the layout. */
static pc_storing_launcher *fused_launcher(const pc_convolution *job) {
  if (job->gradient)
    return pc_launch_fused_gradient;
  if (varies(job))
    return pc_launch_fused_stretched;
  if (job->type == PARACONV_FLOAT64)
    return job->mask ? pc_launch_fused_weighted : pc_launch_fused_double;
  if (job->mask)
    return pc_launch_fused_masked;
  return suits_vectors(job) ? pc_launch_fused_vectors : pc_launch_fused_float;
}

/* The kernels for lines and for stretched axes add in the general kernel's order. */
static paraconv_status run_general(pc_lane *lane, const pc_queue *queue, const pc_convolution *job,
                                   paraconv_error *error) {
  const pc_taps *along_x = &job->taps[0];
  if (!job->dense && job->dimensions == 1 && along_x->weights && !along_x->varying &&
      along_x->count <= PC_LINE_MOST_TAPS)
    return pc_cuda_status(pc_launch_line(queue, job, &lane->found->flags), "the line kernel",
                          error);
  if (job->dimensions > 1 && varies(job))
    return pc_cuda_status(pc_launch_stretched_pass(queue, job), "a stretched pass", error);
  return pc_gpu_general(lane, queue, job, error);
}

static cudaError_t launch_dense(const pc_queue *queue, const pc_convolution *job) {
  return pc_is_dense_cube(job) ? pc_launch_dense_cube(queue, job)
                               : pc_launch_dense_tiled(queue, job);
}

paraconv_status pc_gpu_convolve(pc_lane *lane, const pc_convolution *convolution,
                                paraconv_error *error) {
  pc_queue queue;
  PC_TRY(pc_gpu_queue(lane, &queue, error));
  switch (convolution->algorithm) {
  case PC_FUSED:
    return pc_cuda_status(fused_launcher(convolution)(&queue, convolution, &lane->found->flags),
                          "the fused separable kernel", error);
  case PC_PASSES:
    return pc_cuda_status(pc_launch_pass(&queue, convolution, &lane->found->flags),
                          "a separable pass", error);
  case PC_THIN:
  case PC_FILL_OUT:
    return pc_cuda_status(pc_launch_thinning(&queue, convolution, &lane->found->flags),
                          "a thinning pass", error);
  case PC_WIDE:
    return pc_cuda_status((convolution->type == PARACONV_FLOAT32
                               ? pc_launch_wide_float
                               : pc_launch_wide_double)(&queue, convolution),
                          "a wide pass", error);
  case PC_DENSE:
    return pc_cuda_status(launch_dense(&queue, convolution), "the dense kernel", error);
  case PC_FFT:
    return pc_gpu_fft_convolve(lane, &queue, convolution, error);
  default:
    return run_general(lane, &queue, convolution, error);
  }
}

paraconv_status pc_gpu_scan(pc_lane *lane, const paraconv_view *view, const pc_marks *marks,
                            int wanted, paraconv_error *error) {
  pc_array array = pc_view_array(view);
  int64_t size[3] = {pc_box_size(&view->box, 0), pc_box_size(&view->box, 1),
                     pc_box_size(&view->box, 2)};
  int32_t components = (int32_t)view->components;
  if (array.component_stride == 1 && array.stride[0] == components &&
      size[0] * components <= INT32_MAX / 2) {
    size[0] *= components;
    array.stride[0] = components = 1;
  }
  pc_queue queue;
  PC_TRY(pc_gpu_queue(lane, &queue, error));
  PC_CUDA(pc_launch_scan(&queue, &array, size, components, marks, wanted, lane->found));
  return PARACONV_OK;
}

paraconv_status pc_gpu_ranges(pc_lane *lane, const paraconv_view *view, pc_range_keys *keys,
                              paraconv_error *error) {
  const pc_array array = pc_view_array(view);
  pc_queue queue;
  PC_TRY(pc_gpu_queue(lane, &queue, error));
  PC_CUDA(pc_launch_ranges(&queue, &array, pc_box_sizes(&view->box).along,
                           (int32_t)view->components, keys));
  return PARACONV_OK;
}

static bool transposes(const pc_map_call *call) {
  const pc_array *from = &call->reads[0].from.array;
  return call->map == &pc_move_map && pc_min(call->size[0], call->size[1]) >= LEAST_TRANSPOSED &&
         (!from->data || (from->type == call->writes[0].to.type &&
                          llabs(from->stride[1]) < llabs(from->stride[0])));
}

paraconv_status pc_gpu_map(pc_lane *lane, const pc_map_call *call, paraconv_error *error) {
  pc_queue queue;
  PC_TRY(pc_gpu_queue(lane, &queue, error));
  if (transposes(call))
    return pc_cuda_status(
        pc_launch_transpose(&queue, &call->reads[0].from.array, &call->writes[0].to, call->size),
        "a transpose", error);
  return pc_cuda_status(call->map->kernel->launch(&queue, call, &lane->found->flags), "a map",
                        error);
}

paraconv_status pc_gpu_scale(pc_lane *lane, const paraconv_view *view, int axis,
                             const void *factors, paraconv_error *error) {
  const pc_array array = pc_view_array(view);
  pc_queue queue;
  PC_TRY(pc_gpu_queue(lane, &queue, error));
  PC_CUDA(pc_launch_scale(&queue, &array, pc_box_sizes(&view->box).along, (int32_t)view->components,
                          axis, factors));
  return PARACONV_OK;
}

paraconv_status pc_gpu_reduce(pc_lane *lane, const pc_reduction *call, paraconv_error *error) {
  pc_queue queue;
  PC_TRY(pc_gpu_queue(lane, &queue, error));
  PC_CUDA(pc_launch_reduce(&queue, call));
  return PARACONV_OK;
}

paraconv_status pc_gpu_mesh(pc_lane *lane, const struct pc_mesh_call *call, paraconv_error *error) {
  pc_queue queue;
  PC_TRY(pc_gpu_queue(lane, &queue, error));
  return pc_cuda_status(pc_launch_mesh(&queue, call), "a step on a mesh", error);
}

paraconv_status pc_gpu_moments(pc_lane *lane, const pc_moments_pass *pass, paraconv_error *error) {
  pc_queue queue;
  PC_TRY(pc_gpu_queue(lane, &queue, error));
  if (pass->algorithm == PC_WIDE)
    return pc_cuda_status(pc_launch_moments_runs(&queue, pass), "a wide pass of moments", error);
  if (pass->algorithm == PC_FUSED)
    return pc_cuda_status(pc_launch_moments_fused(&queue, pass), "the fused moments", error);
  const pc_taps *taps = &pass->taps[pass->axis];
  const bool line = !pass->row_pitch && !taps->varying && taps->count <= PC_MOMENTS_MOST_TAPS;
  return pc_cuda_status((line ? pc_launch_moments_line : pc_launch_moments_general)(&queue, pass),
                        "a pass of moments", error);
}

paraconv_status pc_gpu_take_findings(pc_lane *lane, pc_findings *found, paraconv_error *error) {
  pc_queue queue;
  PC_TRY(pc_gpu_queue(lane, &queue, error));
  if (found) {
    PC_CUDA(
        cudaMemcpyAsync(found, lane->found, sizeof *found, cudaMemcpyDeviceToHost, queue.stream));
    PC_CUDA(cudaStreamSynchronize(queue.stream));
  }
  PC_CUDA(cudaMemsetAsync(lane->found, 0, sizeof *lane->found, queue.stream));
  return PARACONV_OK;
}
