/* The GPU's methods. This needs no device, so that it can be tested anywhere. */
#ifndef PARACONV_GPU_LOWER_H
#define PARACONV_GPU_LOWER_H

#include "engine/plan.h"

void pc_gpu_lower(const paraconv_plan *plan, pc_program *program, bool use_fft);

#endif
