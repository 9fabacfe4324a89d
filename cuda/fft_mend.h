/* The launchers of fft_mend.cu. */
#ifndef PARACONV_FFT_MEND_H
#define PARACONV_FFT_MEND_H

#include "engine/mending.h"
#include "launch.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Zeroes the totals that are empty, and adds the number of doubtful ones to `count`. */
cudaError_t pc_launch_settle(const pc_queue *queue, const pc_mending *call,
                             unsigned long long *count);
cudaError_t pc_launch_mend(const pc_queue *queue, const pc_mending *call);

#ifdef __cplusplus
}
#endif

#endif
