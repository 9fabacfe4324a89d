/* Convolves straight into an OpenGL buffer, frame after frame, with no copy through the host.
 * The buffer is registered with CUDA once, as that is slow, and mapped for each frame. */
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <cuda_gl_interop.h>
#include <paraconv.h>

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 256, CENTRE = N / 2 * N + N / 2, MOST_DEVICES = 16, EXIT_SKIPPED = 77 };

static paraconv_error error;

static void check(bool failed, const char *what) {
  if (!failed)
    return;
  fprintf(stderr, "%s failed. %s\n", what, error.message);
  exit(EXIT_FAILURE);
}
#define CHECK(call) check((call) != 0, #call)

/* Makes an OpenGL context current on the first GPU that CUDA uses too. It needs no window. */
static bool start_opengl(void) {
  const PFNEGLQUERYDEVICESEXTPROC query_devices =
      (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
  EGLDeviceEXT devices[MOST_DEVICES];
  EGLint count = 0;
  if (!query_devices || !query_devices(MOST_DEVICES, devices, &count))
    return false;
  for (EGLint i = 0; i < count; i++) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
      continue;
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL);
    unsigned found = 0;
    int gpu = -1;
    if (context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) &&
        cudaGLGetDevices(&found, &gpu, 1, cudaGLDeviceListAll) == cudaSuccess && gpu == 0)
      return true;
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(display);
  }
  return false;
}

static void draw_frame(paraconv_context *context, const paraconv_view *source, double width,
                       cudaGraphicsResource_t resource, cudaStream_t stream) {
  const paraconv_kernel_options mean = {
      .struct_size = sizeof mean, .shape = PARACONV_BOX, .width = {width, width}};
  const paraconv_plan_options options = {.struct_size = sizeof options, .domain = source->box};
  paraconv_kernel *kernel = NULL;
  paraconv_plan *plan = NULL;
  CHECK(paraconv_kernel_create(&mean, &kernel, &error));
  CHECK(paraconv_plan_create(kernel, &options, &plan, &error));

  paraconv_job job = {.struct_size = sizeof job,
                      .box = source->box,
                      .input = {source, 1},
                      .result = paraconv_dense_view(NULL, PARACONV_FLOAT32, source->box, 1),
                      .stream = stream};
  job.result.memory = PARACONV_MEMORY_DEVICE;
  size_t bytes = 0;
  CHECK(cudaGraphicsMapResources(1, &resource, stream));
  CHECK(cudaGraphicsResourceGetMappedPointer(&job.result.data, &bytes, resource));
  CHECK(paraconv_execute(context, plan, &job, NULL, &error));
  CHECK(cudaGraphicsUnmapResources(1, &resource, stream));

  paraconv_plan_destroy(plan);
  paraconv_kernel_destroy(kernel);
}

int main(void) {
  if (!start_opengl()) {
    puts("No GPU offers both OpenGL, through EGL, and CUDA.");
    const char *required = getenv("PARACONV_REQUIRE_GPU");
    return required && *required == '1' ? EXIT_FAILURE : EXIT_SKIPPED;
  }
  static float image[N * N] = {[CENTRE] = 1};
  paraconv_view source =
      paraconv_dense_view(image, PARACONV_FLOAT32, (paraconv_box){.end = {N, N, 1}}, 1);
  source.version = 1; /* uploaded once */

  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBuffer(GL_ARRAY_BUFFER, buffer);
  glBufferData(GL_ARRAY_BUFFER, sizeof image, NULL, GL_DYNAMIC_DRAW);
  cudaGraphicsResource_t resource = NULL;
  cudaStream_t stream = NULL;
  paraconv_context *context = NULL;
  CHECK(cudaGraphicsGLRegisterBuffer(&resource, buffer, cudaGraphicsRegisterFlagsWriteDiscard));
  CHECK(cudaStreamCreate(&stream));
  CHECK(paraconv_context_create(NULL, &context, &error));

  for (int width = 3; width <= 9; width += 2) {
    draw_frame(context, &source, width, resource, stream);
    float centre = 0; /* a renderer would draw from the buffer instead */
    glGetBufferSubData(GL_ARRAY_BUFFER, CENTRE * sizeof centre, sizeof centre, &centre);
    printf("Width %d: OpenGL sees %g at the impulse.\n", width, centre);
    check(!(fabs(centre - 1.0 / (width * width)) <= 1e-5), "Comparing with 1 / width^2");
  }

  paraconv_context_destroy(context);
  CHECK(cudaStreamDestroy(stream));
  CHECK(cudaGraphicsUnregisterResource(resource));
  glDeleteBuffers(1, &buffer);
  return EXIT_SUCCESS;
}
