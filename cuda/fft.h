/* cuFFT, which is loaded when a kernel first needs it, and its plans. */
#ifndef PARACONV_CUDA_FFT_H
#define PARACONV_CUDA_FFT_H

#include "gpu.h"

#include <cufftXt.h>
#include <pthread.h>

#define EACH_FUNCTION(VISIT) \
  VISIT(cufftCreate) \
  VISIT(cufftDestroy) \
  VISIT(cufftSetAutoAllocation) \
  VISIT(cufftMakePlanMany64) \
  VISIT(cufftSetStream) \
  VISIT(cufftSetWorkArea) \
  VISIT(cufftXtExec)

#define PC_CUFFT(name, ...) PC_TRY(status_of(fft->name(__VA_ARGS__), #name, error))

enum { FORWARD, INVERSE };

/* A plan for a batch of lines. */
typedef struct pc_line_plan {
  int64_t key[5]; /* length, pitch, count, type and way; zeros for none */
  cufftHandle handle;
} pc_line_plan;

/* Enough for the stages of two cutoffs, there and back. */
enum { PC_LINE_PLANS = 24 };

struct pc_gpu_fft {
  void *library; /* NULL if it is not installed */
#define DECLARE(name) __typeof__(name) *(name);
  EACH_FUNCTION(DECLARE)
#undef DECLARE
  pthread_mutex_t lock; /* the lanes share the plans, each with its own stream and scratch */
  cufftHandle plans[2];
  int plan_count;
  int64_t size[3]; /* of the plans; zeros until both are made */
  paraconv_type type;
  char *own_scratch; /* for each lane, in the rare case that a tile's scratch is too small */
  size_t scratch_bytes;

  pc_line_plan lines[PC_LINE_PLANS]; /* the last to be used first */
  void *line_scratch;
  size_t line_scratch_bytes;
};

static inline paraconv_status status_of(cufftResult result, const char *call,
                                        paraconv_error *error) {
  return result == CUFFT_SUCCESS
             ? PARACONV_OK
             : PC_FAIL(error, PARACONV_DEVICE_ERROR, "Error %d in %s.", (int)result, call);
}

static inline cufftType pc_cufft_type(paraconv_type type, int way) {
  const cufftType kinds[2][2] = {{CUFFT_R2C, CUFFT_C2R}, {CUFFT_D2Z, CUFFT_Z2D}};
  return kinds[type == PARACONV_FLOAT64][way];
}

void pc_gpu_drop_line_plans(pc_gpu_fft *fft);

#endif
