/* Stands for the CUDA back end in a build without it. */
#include "base/status.h"
#include "engine/backend.h"

#ifndef PARACONV_HAS_CUDA

paraconv_status pc_cuda_count(int32_t *count, paraconv_error *error) {
  *count = 0;
  return PC_FAIL(error, PARACONV_NO_DEVICE, "No usable GPU: ParaConv was built without CUDA.");
}

void pc_cuda_uuid(int gpu, char uuid[16]) { (void)gpu, (void)uuid; }

paraconv_status pc_cuda_create(pc_pool *pool, int gpu, pc_backend **backend,
                               paraconv_error *error) {
  (void)pool;
  *backend = NULL;
  return pc_cuda_count(&gpu, error);
}

#endif
