/* Device memory: stream-ordered from a pool of our own where the device has pools, else plain. */
#include "base/box.h"
#include "gpu.h"

paraconv_status pc_gpu_open_memory(pc_gpu *gpu, paraconv_error *error) {
  int has_pools = 0;
  PC_CUDA(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, gpu->base.gpu));
  if (!has_pools)
    return PARACONV_OK;
  const struct cudaMemPoolProps properties = {
      .allocType = cudaMemAllocationTypePinned,
      .location = {.type = cudaMemLocationTypeDevice, .id = gpu->base.gpu}};
  PC_CUDA(cudaMemPoolCreate(&gpu->memory_pool, &properties));
  /* What a job frees stays for its next allocation, until pc_gpu_trim. */
  uint64_t threshold = UINT64_MAX;
  PC_CUDA(cudaMemPoolSetAttribute(gpu->memory_pool, cudaMemPoolAttrReleaseThreshold, &threshold));
  return PARACONV_OK;
}

/* A kernel that reads what its GPU cannot reach ends all use of CUDA in the process. Pinned and
 * managed memory serve as either kind. */
paraconv_status pc_gpu_check_view(pc_backend *backend, const paraconv_view *view, const char *name,
                                  paraconv_error *error) {
  struct cudaPointerAttributes pointer;
  PC_CUDA(cudaPointerGetAttributes(&pointer, view->data));
  const bool on_host = view->memory == PARACONV_MEMORY_HOST;
  if (pointer.type == cudaMemoryTypeDevice && on_host)
    return PC_FAIL(error, PARACONV_INVALID,
                   "A view of the %s lies on a GPU: set its memory to PARACONV_MEMORY_DEVICE.",
                   name);
  if (pointer.type == cudaMemoryTypeDevice && pointer.device != backend->gpu)
    return PC_FAIL(error, PARACONV_INVALID,
                   "A view of the %s lies on GPU %d, but this context uses GPU %d. Choose the GPU "
                   "with the context's placement, or with CUDA_VISIBLE_DEVICES.",
                   name, pointer.device, backend->gpu);
  int reachable = on_host || pointer.type != cudaMemoryTypeUnregistered;
  if (!reachable)
    PC_CUDA(cudaDeviceGetAttribute(&reachable, cudaDevAttrPageableMemoryAccess, backend->gpu));
  return reachable ? PARACONV_OK
                   : PC_FAIL(error, PARACONV_INVALID,
                             "A view of the %s is not on a GPU: set its memory to "
                             "PARACONV_MEMORY_HOST.",
                             name);
}

/* An even part of four fifths of the device, if that much is free: the rest is for rendering and
 * for each process's own CUDA context. Even a limit leaves some for kernels and cuFFT's plans. */
paraconv_status pc_gpu_share(pc_backend *backend, int64_t held, pc_share *share,
                             paraconv_error *error) {
  size_t free_bytes = 0, total = 0;
  PC_CUDA(cudaMemGetInfo(&free_bytes, &total));
  share->fair = pc_min((int64_t)total / 5 * 4 / backend->sharers,
                       held + (int64_t)free_bytes / 10 * 9 / backend->sharers);
  share->most = held + (int64_t)free_bytes / 20 * 19;
  return PARACONV_OK;
}

paraconv_status pc_gpu_allocate(pc_backend *backend, int64_t bytes, void **memory,
                                paraconv_error *error) {
  pc_gpu *gpu = (pc_gpu *)backend;
  if (gpu->memory_pool)
    PC_CUDA(cudaMallocFromPoolAsync(memory, (size_t)bytes, gpu->memory_pool, gpu->first));
  else
    PC_CUDA(cudaMalloc(memory, (size_t)bytes));
  return PARACONV_OK;
}

paraconv_status pc_gpu_release(pc_backend *backend, void *memory, paraconv_error *error) {
  pc_gpu *gpu = (pc_gpu *)backend;
  gpu->freed = true;
  if (gpu->memory_pool)
    PC_CUDA(cudaFreeAsync(memory, gpu->first));
  else
    PC_CUDA(cudaFree(memory));
  return PARACONV_OK;
}

paraconv_status pc_gpu_trim(pc_gpu *gpu, paraconv_error *error) {
  const bool due = gpu->freed && gpu->memory_pool;
  gpu->freed = false;
  if (due)
    PC_CUDA(cudaMemPoolTrimTo(gpu->memory_pool, 0));
  return PARACONV_OK;
}
