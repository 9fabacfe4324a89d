/* Loading cuFFT, and convolution through it. */
#include "fft.h"
#include "base/box.h"
#include "fft_mend.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Has the engine run the job again. If it is the device that failed, that run finds out. */
static paraconv_status give_up(pc_backend *backend, paraconv_status status,
                               const paraconv_error *why, paraconv_error *error) {
  if (status == PARACONV_OK)
    return status;
  snprintf(backend->fft_failure, sizeof backend->fft_failure,
           "cuFFT failed: used the direct kernel. %.80s", why->message);
  return PC_FAIL(error, status, "%s", why->message);
}

static void *load(pc_gpu_fft *fft) {
  /* Those of CUDA 12 and 13, which have the same interface. The build's own comes first, as the
   * driver may be too old for the other. CUDA's libraries cannot be unloaded. */
  static const char *const names[2] = {"libcufft.so.11", "libcufft.so.12"};
  int runtime = CUDART_VERSION;
  cudaRuntimeGetVersion(&runtime);
  const bool own = runtime >= 13000;
  void *library = dlopen(names[own], RTLD_LAZY | RTLD_NODELETE);
  if (!library)
    library = dlopen(names[!own], RTLD_LAZY | RTLD_NODELETE);
  bool whole = library != NULL;
#define FIND(name) whole = whole && (*(void **)&fft->name = dlsym(library, #name));
  EACH_FUNCTION(FIND)
#undef FIND
  if (library && !whole)
    dlclose(library);
  return whole ? library : NULL;
}

const char *pc_gpu_why_no_fft(pc_backend *backend, paraconv_type type) {
  (void)type;
  pc_gpu *gpu = (pc_gpu *)backend;
  if (backend->fft_failure[0])
    return backend->fft_failure;
  if (!gpu->fft) {
    gpu->fft = calloc(1, sizeof *gpu->fft);
    if (!gpu->fft)
      return "Out of host memory for cuFFT: used the direct kernel.";
    gpu->fft->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    gpu->fft->library = load(gpu->fft);
  }
  return gpu->fft->library ? NULL : "cuFFT was not found: used the direct kernel.";
}

static void drop_plans(pc_gpu_fft *fft) {
  while (fft->plan_count > 0)
    fft->cufftDestroy(fft->plans[--fft->plan_count]);
  if (fft->own_scratch)
    cudaFree(fft->own_scratch);
  fft->own_scratch = NULL;
  fft->scratch_bytes = 0;
  memset(fft->size, 0, sizeof fft->size);
}

void pc_gpu_close_fft(pc_gpu *gpu) {
  if (!gpu->fft)
    return;
  drop_plans(gpu->fft);
  pc_gpu_drop_line_plans(gpu->fft);
  if (gpu->fft->library)
    dlclose(gpu->fft->library);
  pthread_mutex_destroy(&gpu->fft->lock);
  free(gpu->fft);
}

static paraconv_status make_plans(pc_gpu_fft *fft, const int64_t size[3], paraconv_type type,
                                  paraconv_error *error) {
  long long lengths[3];
  int rank = 0;
  for (int axis = 2; axis >= 0; axis--)
    if (size[axis] > 1)
      lengths[rank++] = size[axis];
  for (int way = FORWARD; way <= INVERSE; way++) {
    size_t bytes = 0;
    PC_CUFFT(cufftCreate, &fft->plans[way]);
    fft->plan_count++;
    PC_CUFFT(cufftSetAutoAllocation, fft->plans[way], 0);
    PC_CUFFT(cufftMakePlanMany64, fft->plans[way], rank, lengths, NULL, 1, 0, NULL, 1, 0,
             pc_cufft_type(type, way), 1, &bytes);
    fft->scratch_bytes =
        (size_t)pc_max((int64_t)fft->scratch_bytes, pc_round_up((int64_t)bytes, 256));
  }
  if ((int64_t)fft->scratch_bytes > pc_round_up(pc_fft_bytes(size, type), 256))
    PC_CUDA(cudaMalloc((void **)&fft->own_scratch, PC_GPU_LANES * fft->scratch_bytes));
  memcpy(fft->size, size, sizeof fft->size);
  fft->type = type;
  return PARACONV_OK;
}

static paraconv_status queue_transform(pc_gpu_fft *fft, int way, const pc_queue *queue, void *data,
                                       void *scratch, paraconv_error *error) {
  PC_CUFFT(cufftSetStream, fft->plans[way], queue->stream);
  PC_CUFFT(cufftSetWorkArea, fft->plans[way], scratch);
  PC_CUFFT(cufftXtExec, fft->plans[way], data, data,
           way == FORWARD ? CUFFT_FORWARD : CUFFT_INVERSE);
  return PARACONV_OK;
}

static paraconv_status transform(const pc_lane *lane, const pc_queue *queue,
                                 const pc_convolution *job, int way, void *data,
                                 paraconv_error *error) {
  pc_gpu_fft *fft = ((pc_gpu *)lane->backend)->fft;
  void *scratch = fft->own_scratch ? fft->own_scratch + (size_t)lane->index * fft->scratch_bytes
                                   : job->fft_buffers[1];
  paraconv_error why = {""};
  pthread_mutex_lock(&fft->lock);
  const paraconv_status status =
      give_up(lane->backend, queue_transform(fft, way, queue, data, scratch, &why), &why, error);
  pthread_mutex_unlock(&fft->lock);
  return status;
}

paraconv_status pc_gpu_prepare_fft(pc_lane *lane, const pc_convolution *convolution,
                                   paraconv_error *error) {
  pc_gpu_fft *fft = ((pc_gpu *)lane->backend)->fft;
  pc_queue queue;
  PC_TRY(pc_gpu_queue(lane, &queue, error));
  if (memcmp(fft->size, convolution->fft_size, sizeof fft->size) != 0 ||
      fft->type != convolution->type) {
    PC_CUDA(cudaStreamSynchronize(queue.stream)); /* the last job may still use the old plans */
    drop_plans(fft);
    paraconv_error why = {""};
    const paraconv_status status = make_plans(fft, convolution->fft_size, convolution->type, &why);
    PC_TRY(give_up(lane->backend, status, &why, error));
  }
  PC_CUDA(pc_launch_fft_step(&queue, convolution, PC_PACK_WEIGHTS));
  return transform(lane, &queue, convolution, FORWARD, convolution->spectrum, error);
}

paraconv_status pc_gpu_fft_convolve(pc_lane *lane, const pc_queue *queue,
                                    const pc_convolution *convolution, paraconv_error *error) {
  PC_CUDA(pc_launch_fft_step(queue, convolution, PC_PACK_INPUT));
  PC_TRY(transform(lane, queue, convolution, FORWARD, convolution->fft_buffers[0], error));
  PC_CUDA(pc_launch_fft_step(queue, convolution, PC_MULTIPLY));
  PC_TRY(transform(lane, queue, convolution, INVERSE, convolution->fft_buffers[0], error));
  PC_CUDA(pc_launch_fft_step(queue, convolution, PC_UNPACK));
  return PARACONV_OK;
}

/* Mending an output takes about this many times as long as the register-tiled kernel does. */
enum { MENDING_COST = 24 };

paraconv_status pc_gpu_mend(pc_lane *lane, const pc_mending *call, paraconv_error *error) {
  pc_queue queue;
  PC_TRY(pc_gpu_queue(lane, &queue, error));
  unsigned long long *counter = call->totals.fft_buffers[0], count = 0;
  PC_CUDA(cudaMemsetAsync(counter, 0, sizeof count, queue.stream));
  PC_CUDA(pc_launch_settle(&queue, call, counter));
  PC_CUDA(cudaMemcpyAsync(&count, counter, sizeof count, cudaMemcpyDeviceToHost, queue.stream));
  PC_CUDA(cudaStreamSynchronize(queue.stream));
  const int64_t *size = call->sums.size;
  if (call->sums.algorithm == PC_DENSE &&
      (int64_t)count * MENDING_COST > size[0] * size[1] * size[2]) {
    PC_TRY(pc_gpu_convolve(lane, &call->sums, error));
    return pc_gpu_convolve(lane, &call->totals, error);
  }
  if (count)
    PC_CUDA(pc_launch_mend(&queue, call));
  return PARACONV_OK;
}
