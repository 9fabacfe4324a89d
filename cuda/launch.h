/* The launchers of the kernels, as the C drivers call them. Each only queues work. */
#ifndef PARACONV_LAUNCH_H
#define PARACONV_LAUNCH_H

#include "engine/calls.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pc_queue {
  cudaStream_t stream;
  int32_t multiprocessors;
} pc_queue;

/* These add what they find to `flags`. */
typedef cudaError_t pc_storing_launcher(const pc_queue *queue, const pc_convolution *convolution,
                                        int32_t *flags);
pc_storing_launcher pc_launch_fused_float, pc_launch_fused_gradient, pc_launch_fused_vectors,
    pc_launch_fused_double, pc_launch_fused_masked, pc_launch_fused_weighted,
    pc_launch_fused_stretched, pc_launch_line, pc_launch_pass, pc_launch_thinning;

cudaError_t pc_launch_stretched_pass(const pc_queue *queue, const pc_convolution *convolution);
cudaError_t pc_launch_wide_float(const pc_queue *queue, const pc_convolution *convolution);
cudaError_t pc_launch_wide_double(const pc_queue *queue, const pc_convolution *convolution);
cudaError_t pc_launch_dense_cube(const pc_queue *queue, const pc_convolution *convolution);
cudaError_t pc_launch_dense_tiled(const pc_queue *queue, const pc_convolution *convolution);

/* Whether the kernel is one of the small cubes that pc_launch_dense_cube takes. */
bool pc_is_dense_cube(const pc_convolution *convolution);

/* The most taps along an axis that pc_launch_fused_vectors takes. */
enum { PC_VECTORS_MOST_TAPS = 13 };

/* The general kernel's variant. A texture of 0 means global memory. */
typedef struct pc_variant {
  int32_t warps;
  bool constant_weights;
  cudaTextureObject_t weights, input;
} pc_variant;

enum { PC_CONSTANT_BYTES = 65536, PC_MOST_WARPS = 32 };

/* Constant memory belongs to the process: the caller keeps others out until the kernel is done. */
cudaError_t pc_fill_constant_weights(const pc_queue *queue, const void *weights, size_t bytes);
cudaError_t pc_launch_general(const pc_queue *queue, const pc_convolution *convolution,
                              const pc_variant *variant);

/* What map.cuh makes of a PC_MAP. */
struct pc_map_kernel {
  cudaError_t (*launch)(const pc_queue *queue, const pc_map_call *call, int32_t *flags);
};

/* The most taps that pc_launch_moments_line takes: their tables must fit in shared memory. */
enum { PC_MOMENTS_MOST_TAPS = 2049 };
cudaError_t pc_launch_moments_line(const pc_queue *queue, const pc_moments_pass *pass);
/* Lines along several axes. It gives the mean of three floats to a double's precision. */
cudaError_t pc_launch_moments_fused(const pc_queue *queue, const pc_moments_pass *pass);
/* The same precision, along one of several axes, for wide taps without weights. */
cudaError_t pc_launch_moments_runs(const pc_queue *queue, const pc_moments_pass *pass);
cudaError_t pc_launch_moments_general(const pc_queue *queue, const pc_moments_pass *pass);

/* A box of values of `width` bytes, whatever their type. Strides count such values. */
typedef struct pc_box_copy {
  pc_array from, to;
  int64_t size[3];
  int32_t components, width;
} pc_box_copy;

cudaError_t pc_launch_copy(const pc_queue *queue, const pc_box_copy *copy);
/* Of one type of reals, closest along y in `from` and along x in `to`. No `from->data` gives zeros.
 */
cudaError_t pc_launch_transpose(const pc_queue *queue, const pc_array *from, const pc_array *to,
                                const int64_t size[3]);
cudaError_t pc_launch_scan(const pc_queue *queue, const pc_array *array, const int64_t size[3],
                           int32_t components, const pc_marks *marks, int wanted,
                           pc_findings *found);
struct pc_range_keys;
cudaError_t pc_launch_ranges(const pc_queue *queue, const pc_array *array, const int64_t size[3],
                             int32_t components, struct pc_range_keys *keys);

cudaError_t pc_launch_reduce(const pc_queue *queue, const pc_reduction *call);

cudaError_t pc_launch_scale(const pc_queue *queue, const pc_array *array, const int64_t size[3],
                            int32_t components, int axis, const void *factors);

/* Around the transforms: the weights into `spectrum`, the input into the first buffer, the product
 * of the two spectra, and the result into the output. */
typedef enum pc_fft_step { PC_PACK_WEIGHTS, PC_PACK_INPUT, PC_MULTIPLY, PC_UNPACK } pc_fft_step;
cudaError_t pc_launch_fft_step(const pc_queue *queue, const pc_convolution *convolution,
                               pc_fft_step step);

struct pc_mesh_call;
cudaError_t pc_launch_mesh(const pc_queue *queue, const struct pc_mesh_call *call);

/* Fails if this build has no code that the current device can run. */
cudaError_t pc_check_kernels(void);

#ifdef __cplusplus
}
#endif

#endif
