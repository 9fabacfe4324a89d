/* device.h in a build without CUDA, where no GPU test gets as far as calling it. */
#include "device.h"
#include "harness.h"

#define NO_CUDA() FAIL("this build has no CUDA")
#define UNUSED __attribute__((unused))

void *device_stream(void) { NO_CUDA(); }
void *device_allocate(UNUSED int64_t bytes) { NO_CUDA(); }
void device_delay(UNUSED void *stream) { NO_CUDA(); }
void device_wait(UNUSED void *stream) { NO_CUDA(); }
void *device_context(void) { NO_CUDA(); }

void device_copy(UNUSED void *to, UNUSED const void *from, UNUSED int64_t bytes,
                 UNUSED void *stream) {
  NO_CUDA();
}
