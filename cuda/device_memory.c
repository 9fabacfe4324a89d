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

/* An even part of four fifths of the device, if that much is free: the rest is for rendering and
 * for each process's own CUDA context. */
paraconv_status pc_gpu_share(pc_backend *backend, int64_t held, int64_t *bytes,
                             paraconv_error *error) {
  size_t free_bytes = 0, total = 0;
  PC_CUDA(cudaMemGetInfo(&free_bytes, &total));
  *bytes = pc_min((int64_t)total / 5 * 4 / backend->sharers,
                  held + (int64_t)free_bytes / 10 * 9 / backend->sharers);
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
