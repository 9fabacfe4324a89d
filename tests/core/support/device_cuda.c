/* device.h on the CUDA runtime. */
#include "device.h"
#include "harness.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <unistd.h>

enum { DELAY_MICROSECONDS = 3000 };

static void check(cudaError_t status) {
  CHECK_THAT(status == cudaSuccess, "the test's CUDA call failed: %s", cudaGetErrorString(status));
}

static void destroy_stream(void *stream) { cudaStreamDestroy(stream); }
static void free_memory(void *memory) { cudaFree(memory); }

static void sleep_briefly(void *unused) {
  (void)unused;
  usleep(DELAY_MICROSECONDS);
}

void *device_stream(void) {
  cudaStream_t stream = NULL;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  at_end_of_case(destroy_stream, stream);
  return stream;
}

void *device_allocate(int64_t bytes) {
  void *memory = NULL;
  check(cudaMalloc(&memory, (size_t)bytes));
  at_end_of_case(free_memory, memory);
  return memory;
}

void device_copy(void *to, const void *from, int64_t bytes, void *stream) {
  check(cudaMemcpyAsync(to, from, (size_t)bytes, cudaMemcpyDefault, stream));
}

void device_delay(void *stream) { check(cudaLaunchHostFunc(stream, sleep_briefly, NULL)); }
void device_wait(void *stream) { check(cudaStreamSynchronize(stream)); }

void *device_context(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
  CHECK(driver);
  int (*get_current)(void **context) = NULL;
  *(void **)&get_current = dlsym(driver, "cuCtxGetCurrent");
  void *context = NULL;
  CHECK(get_current && get_current(&context) == 0);
  dlclose(driver);
  return context;
}
