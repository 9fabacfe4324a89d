/* A context: its options, its threads, and a workspace for each back end that it has started. */
#ifndef PARACONV_CONTEXT_H
#define PARACONV_CONTEXT_H

#include "base/host_limits.h"
#include "engine/workspace.h"

#include <sys/types.h>

struct paraconv_context {
  paraconv_context_options options; /* defaults resolved */
  pc_host_limits limits;            /* as they were when it was made */
  pid_t process;                    /* that owns the threads and the GPU's state */
  bool forked_from_gpu;
  pc_pool *pool;
  pc_workspace cpu, gpu;
};

paraconv_status pc_context_start_cpu(paraconv_context *context, paraconv_error *error);

/* `placed` is false, with no failure, if the placement leaves this process on the CPU. */
paraconv_status pc_context_start_gpu(paraconv_context *context, bool *placed,
                                     paraconv_error *error);

/* Whether the whole domain is enough work to repay the way to a GPU and back. */
bool pc_gains_from_gpu(const paraconv_plan *plan);

/* In seconds. */
double pc_now(void);

/* Runs a job that has been taken. */
paraconv_status pc_execute(paraconv_context *context, pc_job *job, paraconv_report *report,
                           paraconv_error *error);

/* Frees a workspace and its back end. The next job that needs them starts them afresh. */
void pc_context_stop(pc_workspace *workspace);

#endif
