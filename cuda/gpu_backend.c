/* The CUDA back end: finding and opening a device, and ordering a job's streams. */
#include "base/box.h"
#include "gpu.h"
#include "lower.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Streamed tiles: enough of them that filling and draining the lanes is a small part of the job,
 * and each large enough to hide its latencies. Resident tiles only bound the scratch memory. */
enum { STREAMED_TILES = 24, LEAST_STREAMED_BYTES = 8 << 20, MOST_STREAMED_BYTES = 256 << 20 };
static const int64_t RESIDENT_BYTES = INT64_C(4) << 30;

paraconv_status pc_cuda_status(cudaError_t status, const char *call, paraconv_error *error) {
  if (status == cudaSuccess)
    return PARACONV_OK;
  const int name = (int)strcspn(call, "(");
  if (status == cudaErrorMemoryAllocation)
    return PC_FAIL(error, PARACONV_OUT_OF_MEMORY, "Out of GPU or pinned memory in %.*s.", name,
                   call);
  return PC_FAIL(error, PARACONV_DEVICE_ERROR, "The GPU failed in %.*s: %s.", name, call,
                 cudaGetErrorString(status));
}

paraconv_status pc_cuda_count(int32_t *count, paraconv_error *error) {
  int found = 0, driver = 0;
  const cudaError_t status = cudaGetDeviceCount(&found);
  *count = status == cudaSuccess ? found : 0;
  if (*count > 0)
    return PARACONV_OK;
  if (cudaDriverGetVersion(&driver) == cudaSuccess && driver == 0)
    return PC_FAIL(error, PARACONV_NO_DEVICE, "No usable GPU: there is no NVIDIA driver.");
  if (status == cudaErrorInsufficientDriver)
    return PC_FAIL(error, PARACONV_NO_DEVICE,
                   "No usable GPU: the NVIDIA driver is for CUDA %d.%d, and this build needs %d.",
                   driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
  return PC_FAIL(error, PARACONV_NO_DEVICE, "No usable GPU: %s.",
                 cudaGetErrorString(status == cudaSuccess ? cudaErrorNoDevice : status));
}

/* The runtime has loaded it. */
static void *open_driver(void) { return dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD); }

/* From the driver, as its call tells the MIG instances of a GPU apart. */
void pc_cuda_uuid(int gpu, char uuid[16]) {
  void *driver = open_driver();
  if (!driver)
    return;
  int (*get_device)(int *device, int ordinal) = NULL, (*get_uuid)(char *uuid, int device) = NULL;
  *(void **)&get_device = dlsym(driver, "cuDeviceGet");
  *(void **)&get_uuid = dlsym(driver, "cuDeviceGetUuid_v2");
  int device = 0;
  if (get_device && get_uuid && get_device(&device, gpu) == 0)
    get_uuid(uuid, device);
  dlclose(driver);
}

static paraconv_status enter(pc_gpu *gpu, paraconv_error *error) {
  if (gpu->get_context(&gpu->callers_context) != 0)
    gpu->callers_context = NULL;
  PC_CUDA(cudaSetDevice(gpu->base.gpu));
  return PARACONV_OK;
}

static paraconv_status leave(const pc_gpu *gpu, paraconv_error *error) {
  if (gpu->set_context(gpu->callers_context) != 0)
    return PC_FAIL(error, PARACONV_DEVICE_ERROR, "The GPU failed to restore the caller's device.");
  return PARACONV_OK;
}

paraconv_status pc_gpu_queue(const pc_lane *lane, pc_queue *queue, paraconv_error *error) {
  const pc_gpu *gpu = (const pc_gpu *)lane->backend;
  *queue = (pc_queue){lane->index ? gpu->own[lane->index] : gpu->first, gpu->multiprocessors};
  PC_CUDA(cudaSetDevice(gpu->base.gpu));
  return PARACONV_OK;
}

static paraconv_status begin(pc_backend *backend, bool ordered, void *stream,
                             paraconv_error *error) {
  pc_gpu *gpu = (pc_gpu *)backend;
  /* That handle names another stream on each of our threads, so ours stands in for it. */
  gpu->stands_in = ordered && stream == cudaStreamPerThread;
  gpu->first = ordered && !gpu->stands_in ? stream : gpu->own[0];
  if (!gpu->memory_pool)
    pc_add_note(backend->notes, sizeof backend->notes,
                "The GPU has no memory pools: used plain allocation.");
  PC_TRY(enter(gpu, error));
  PC_CUDA(cudaStreamWaitEvent(gpu->first, gpu->job_done, 0));
  if (gpu->stands_in) {
    PC_CUDA(cudaEventRecord(gpu->reached[0], cudaStreamPerThread));
    PC_CUDA(cudaStreamWaitEvent(gpu->first, gpu->reached[0], 0));
  }
  return PARACONV_OK;
}

static paraconv_status mark_done(pc_gpu *gpu, paraconv_error *error) {
  PC_CUDA(cudaEventRecord(gpu->job_done, gpu->first));
  if (gpu->stands_in)
    PC_CUDA(cudaStreamWaitEvent(cudaStreamPerThread, gpu->job_done, 0));
  return PARACONV_OK;
}

static paraconv_status finish(pc_gpu *gpu, bool wait, paraconv_error *error) {
  paraconv_status status = mark_done(gpu, error);
  if (wait || gpu->freed || status != PARACONV_OK)
    PC_KEEP_FIRST(
        status, error,
        pc_cuda_status(cudaStreamSynchronize(gpu->first), "cudaStreamSynchronize", error));
  PC_KEEP_FIRST(status, error, pc_gpu_trim(gpu, error));
  return status;
}

static paraconv_status end(pc_backend *backend, bool wait, paraconv_error *error) {
  pc_gpu *gpu = (pc_gpu *)backend;
  paraconv_status status = finish(gpu, wait, error);
  PC_KEEP_FIRST(status, error, leave(gpu, error));
  return status;
}

static paraconv_status fork_lanes(pc_backend *backend, int lanes, paraconv_error *error) {
  pc_gpu *gpu = (pc_gpu *)backend;
  if (lanes > 1)
    PC_CUDA(cudaEventRecord(gpu->reached[0], gpu->first));
  for (int lane = 1; lane < lanes; lane++)
    PC_CUDA(cudaStreamWaitEvent(gpu->own[lane], gpu->reached[0], 0));
  gpu->lanes = lanes;
  return PARACONV_OK;
}

static paraconv_status join_lane(pc_gpu *gpu, int lane, paraconv_error *error) {
  PC_CUDA(cudaEventRecord(gpu->reached[lane], gpu->own[lane]));
  PC_CUDA(cudaStreamWaitEvent(gpu->first, gpu->reached[lane], 0));
  return PARACONV_OK;
}

static paraconv_status join(pc_backend *backend, paraconv_error *error) {
  pc_gpu *gpu = (pc_gpu *)backend;
  paraconv_status status = PARACONV_OK;
  for (int lane = 1; lane < gpu->lanes; lane++) {
    PC_KEEP_FIRST(status, error, join_lane(gpu, lane, error));
    if (status != PARACONV_OK) /* its memory is about to be freed */
      cudaStreamSynchronize(gpu->own[lane]);
  }
  gpu->lanes = 0;
  return status;
}

static pc_tile_shape tile_shape(const pc_backend *backend, bool resident, int64_t bytes) {
  if (resident)
    return (pc_tile_shape){1, RESIDENT_BYTES, {120, 16, 0}, {64, 32, 1}, .length_per_halo = 16};
  /* Long rows keep the host's copies fast. The copy engine makes do with shorter ones. */
  return (pc_tile_shape){
      (int)pc_min(PC_GPU_LANES, pc_pool_size(backend->pool)),
      pc_min(pc_max(bytes / STREAMED_TILES, LEAST_STREAMED_BYTES), MOST_STREAMED_BYTES),
      {((const pc_gpu *)backend)->pinned ? 30 : 120, 4, 0},
      {64, 32, 1},
      .length_per_halo = 4};
}

/* Failures are ignored here: a lost device takes its streams and its memory with it. */
static void destroy(pc_backend *backend) {
  pc_gpu *gpu = (pc_gpu *)backend;
  if (gpu->get_context && gpu->set_context) {
    enter(gpu, NULL);
    for (int lane = 0; lane < PC_GPU_LANES; lane++) {
      if (gpu->own[lane]) {
        cudaStreamSynchronize(gpu->own[lane]);
        cudaStreamDestroy(gpu->own[lane]);
      }
      if (gpu->reached[lane])
        cudaEventDestroy(gpu->reached[lane]);
    }
    pc_gpu_close_fft(gpu);
    pc_gpu_close_staging(gpu);
    if (gpu->job_done)
      cudaEventDestroy(gpu->job_done);
    if (gpu->memory_pool)
      cudaMemPoolDestroy(gpu->memory_pool);
    leave(gpu, NULL);
  }
  if (gpu->driver)
    dlclose(gpu->driver);
  free(gpu);
}

static const pc_backend_table TABLE = {.memory = PARACONV_MEMORY_DEVICE,
                                       .keeps_inputs = true,
                                       .most_plane_values =
                                           INT32_MAX, /* the marching kernels count in 32 bits */
                                       .fft_factor = 7,
                                       .destroy = destroy,
                                       .begin = begin,
                                       .end = end,
                                       .check_view = pc_gpu_check_view,
                                       .share = pc_gpu_share,
                                       .allocate = pc_gpu_allocate,
                                       .release = pc_gpu_release,
                                       .pin = pc_gpu_pin,
                                       .tile_shape = tile_shape,
                                       .fork = fork_lanes,
                                       .join = join,
                                       .lower = pc_gpu_lower,
                                       .why_no_fft = pc_gpu_why_no_fft,
                                       .prepare_fft = pc_gpu_prepare_fft,
                                       .mend = pc_gpu_mend,
                                       .copy = pc_gpu_copy,
                                       .scan = pc_gpu_scan,
                                       .ranges = pc_gpu_ranges,
                                       .map = pc_gpu_map,
                                       .convolve = pc_gpu_convolve,
                                       .scale = pc_gpu_scale,
                                       .moments = pc_gpu_moments,
                                       .reduce = pc_gpu_reduce,
                                       .transform = pc_gpu_transform,
                                       .mesh = pc_gpu_mesh,
                                       .take_findings = pc_gpu_take_findings};

static paraconv_status open_device(pc_gpu *gpu, paraconv_error *error) {
  struct cudaDeviceProp properties;
  PC_CUDA(cudaGetDeviceProperties(&properties, gpu->base.gpu));
  gpu->multiprocessors = properties.multiProcessorCount;
  snprintf(gpu->base.name, sizeof gpu->base.name, "%.120s", properties.name);
  const cudaError_t runnable = pc_check_kernels();
  if (runnable == cudaErrorNoKernelImageForDevice || runnable == cudaErrorInvalidDeviceFunction) {
    return PC_FAIL(error, PARACONV_NO_DEVICE,
                   "No usable GPU: this build has no code for the %s (compute capability %d.%d).",
                   gpu->base.name, properties.major, properties.minor);
  }
  if (runnable == cudaErrorUnsupportedPtxVersion)
    return PC_FAIL(error, PARACONV_NO_DEVICE,
                   "No usable GPU: the driver is too old to compile this build for the %s. Update "
                   "it, or build with CMAKE_CUDA_ARCHITECTURES=%d%d.",
                   gpu->base.name, properties.major, properties.minor);
  PC_TRY(pc_cuda_status(runnable, "loading the kernels", error));
  for (int lane = 0; lane < PC_GPU_LANES; lane++) {
    PC_CUDA(cudaStreamCreateWithFlags(&gpu->own[lane], cudaStreamNonBlocking));
    PC_CUDA(cudaEventCreateWithFlags(&gpu->reached[lane], cudaEventDisableTiming));
  }
  PC_CUDA(cudaEventCreateWithFlags(&gpu->job_done, cudaEventDisableTiming));
  return pc_gpu_open_memory(gpu, error);
}

static paraconv_status open_gpu(pc_gpu *gpu, paraconv_error *error) {
  gpu->driver = open_driver();
  if (gpu->driver) {
    *(void **)&gpu->get_context = dlsym(gpu->driver, "cuCtxGetCurrent");
    *(void **)&gpu->set_context = dlsym(gpu->driver, "cuCtxSetCurrent");
  }
  if (!gpu->get_context || !gpu->set_context)
    return PC_FAIL(error, PARACONV_NO_DEVICE, "No usable GPU: the NVIDIA driver is incomplete.");
  paraconv_status status = enter(gpu, error);
  if (status == PARACONV_OK)
    status = open_device(gpu, error);
  PC_KEEP_FIRST(status, error, leave(gpu, error));
  return status;
}

paraconv_status pc_cuda_create(pc_pool *pool, int gpu, pc_backend **backend,
                               paraconv_error *error) {
  pc_gpu *made = calloc(1, sizeof *made + (size_t)pc_pool_size(pool) * sizeof *made->staging);
  if (!made)
    return PC_NO_MEMORY(error, "the GPU back end");
  made->base = (pc_backend){.table = &TABLE, .gpu = gpu, .pool = pool};
  const paraconv_status status = open_gpu(made, error);
  if (status == PARACONV_OK)
    *backend = &made->base;
  else
    destroy(&made->base);
  return status;
}
