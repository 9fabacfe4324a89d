/* The CUDA back end's state, and its parts. */
#ifndef PARACONV_GPU_H
#define PARACONV_GPU_H

#include "base/status.h"
#include "engine/backend.h"
#include "launch.h"

/* Enough that some tile always has chunks to upload, and some other to download. */
enum { PC_GPU_LANES = 6 };

/* Returns from the calling function if the CUDA call fails. */
#define PC_CUDA(call) PC_TRY(pc_cuda_status(call, #call, error))

paraconv_status pc_cuda_status(cudaError_t status, const char *call, paraconv_error *error);

/* A thread's two pinned buffers: it fills or drains one while the other crosses the bus. */
typedef struct pc_staging {
  char *memory;
  cudaEvent_t idle[2];
  int turn;
} pc_staging;

typedef struct pc_gpu_fft pc_gpu_fft;

typedef struct pc_gpu {
  pc_backend base;
  int multiprocessors;
  cudaMemPool_t memory_pool; /* NULL where the device has none */

  cudaStream_t own[PC_GPU_LANES];
  cudaEvent_t reached[PC_GPU_LANES];
  cudaEvent_t job_done; /* the next job, on whichever stream, waits for it */
  cudaStream_t first;   /* lane 0's in this job: the caller's, if that orders it */
  bool stands_in;       /* it is ours, in place of the caller's */
  int lanes;            /* forked */
  bool freed;           /* in this job */

  /* The driver's own calls: through the runtime, going back to device 0 would start it. */
  void *driver;
  int (*get_context)(void **context);
  int (*set_context)(void *context);
  void *callers_context;

  char *pinned; /* the engine's block, or NULL */
  int64_t pinned_bytes;

  pc_gpu_fft *fft;
  pc_staging staging[]; /* one for each worker */
} pc_gpu;

/* Makes the device current on this thread, and gives the lane's stream. */
paraconv_status pc_gpu_queue(const pc_lane *lane, pc_queue *queue, paraconv_error *error);

paraconv_status pc_gpu_open_memory(pc_gpu *gpu, paraconv_error *error);
paraconv_status pc_gpu_check_view(pc_backend *backend, const paraconv_view *view, const char *name,
                                  paraconv_error *error);
paraconv_status pc_gpu_share(pc_backend *backend, int64_t held, pc_share *share,
                             paraconv_error *error);
paraconv_status pc_gpu_allocate(pc_backend *backend, int64_t bytes, void **memory,
                                paraconv_error *error);
paraconv_status pc_gpu_release(pc_backend *backend, void *memory, paraconv_error *error);
/* Hands what was freed back to the device, for other processes. */
paraconv_status pc_gpu_trim(pc_gpu *gpu, paraconv_error *error);

paraconv_status pc_gpu_copy(pc_lane *lane, const paraconv_view *from, const paraconv_view *to,
                            paraconv_error *error);
void pc_gpu_pin(pc_backend *backend, void *memory, int64_t bytes);
void pc_gpu_close_staging(pc_gpu *gpu);

paraconv_status pc_gpu_scan(pc_lane *lane, const paraconv_view *view, const pc_marks *marks,
                            int wanted, paraconv_error *error);
paraconv_status pc_gpu_ranges(pc_lane *lane, const paraconv_view *view, pc_range_keys *keys,
                              paraconv_error *error);
paraconv_status pc_gpu_map(pc_lane *lane, const pc_map_call *call, paraconv_error *error);
paraconv_status pc_gpu_scale(pc_lane *lane, const paraconv_view *view, int axis,
                             const void *factors, paraconv_error *error);
paraconv_status pc_gpu_reduce(pc_lane *lane, const pc_reduction *call, paraconv_error *error);
paraconv_status pc_gpu_mesh(pc_lane *lane, const struct pc_mesh_call *call, paraconv_error *error);
paraconv_status pc_gpu_moments(pc_lane *lane, const pc_moments_pass *pass, paraconv_error *error);
paraconv_status pc_gpu_convolve(pc_lane *lane, const pc_convolution *convolution,
                                paraconv_error *error);
paraconv_status pc_gpu_take_findings(pc_lane *lane, pc_findings *found, paraconv_error *error);

paraconv_status pc_gpu_general(pc_lane *lane, const pc_queue *queue,
                               const pc_convolution *convolution, paraconv_error *error);

const char *pc_gpu_why_no_fft(pc_backend *backend, paraconv_type type);
paraconv_status pc_gpu_prepare_fft(pc_lane *lane, const pc_convolution *convolution,
                                   paraconv_error *error);
paraconv_status pc_gpu_fft_convolve(pc_lane *lane, const pc_queue *queue,
                                    const pc_convolution *convolution, paraconv_error *error);
paraconv_status pc_gpu_transform(pc_lane *lane, const pc_line_transform *call,
                                 paraconv_error *error);
paraconv_status pc_gpu_mend(pc_lane *lane, const pc_mending *call, paraconv_error *error);
void pc_gpu_close_fft(pc_gpu *gpu);

#endif
