/* A context: its options, its threads, and a workspace for each back end that it has started. */
#include "engine/context.h"

#include "base/box.h"
#include "base/status.h"

#include <stdlib.h>
#include <unistd.h>

/* Each may hold 4 MiB of pinned memory, and staging is promised to stay within 512 MiB. */
enum { MOST_THREADS = 128 };

paraconv_status paraconv_place(const paraconv_placement *placement, int32_t visible_gpus,
                               int32_t *gpu, int32_t *sharers, paraconv_error *error) {
  pc_clear_message(error);
  if (!placement || !gpu || !sharers)
    return PC_FAIL(error, PARACONV_INVALID, "The placement or a place for the result is NULL.");
  const int32_t rank = placement->rank_in_host,
                ranks = (int32_t)pc_max(placement->ranks_in_host, 1);
  if (rank < 0 || rank >= ranks || placement->ranks_in_host < 0)
    return PC_FAIL(error, PARACONV_INVALID, "There is no rank %d among %d ranks of a host.", rank,
                   placement->ranks_in_host);
  if (visible_gpus < 0 || placement->gpus_per_host < 0 || placement->gpu_ranks_per_host < 0)
    return PC_FAIL(error, PARACONV_INVALID, "A number of GPUs or of GPU ranks is negative.");
  const int64_t gpus =
      placement->gpus_per_host ? pc_min(placement->gpus_per_host, visible_gpus) : visible_gpus;
  const int64_t users =
      placement->gpu_ranks_per_host ? pc_min(placement->gpu_ranks_per_host, ranks) : ranks;
  const bool placed = gpus > 0 && rank < users;
  *gpu = placed ? (int32_t)(rank % gpus) : -1;
  *sharers = placed ? (int32_t)pc_ceil_div(users - *gpu, gpus) : 0;
  return PARACONV_OK;
}

paraconv_status paraconv_gpu_count(int32_t *count, paraconv_error *error) {
  pc_clear_message(error);
  if (!count)
    return PC_FAIL(error, PARACONV_INVALID, "The place for the count is NULL.");
  return pc_cuda_count(count, error);
}

void pc_context_stop(pc_workspace *workspace) {
  pc_backend *backend = workspace->backend;
  if (!backend)
    return;
  /* There is nobody to tell of a failure here, and nothing more to do about it. */
  backend->table->begin(backend, false, NULL, NULL);
  pc_workspace_clear(workspace, NULL);
  backend->table->end(backend, true, NULL);
  backend->table->destroy(backend);
  *workspace = (pc_workspace){0};
}

/* A forked child has none of the threads, and must not call CUDA, not even to free what it holds.
 */
static void notice_fork(paraconv_context *context) {
  if (context->process == getpid())
    return;
  context->process = getpid();
  context->forked_from_gpu |= context->gpu.backend != NULL;
  context->gpu = (pc_workspace){0};
  pc_context_stop(&context->cpu);
  pc_pool_abandon(context->pool);
  context->pool = NULL;
}

static void stop_all(paraconv_context *context) {
  notice_fork(context);
  pc_context_stop(&context->gpu);
  pc_context_stop(&context->cpu);
  pc_pool_destroy(context->pool);
  context->pool = NULL;
}

static paraconv_status start_threads(paraconv_context *context, paraconv_error *error) {
  return context->pool ? PARACONV_OK
                       : pc_pool_create(context->options.threads, &context->pool, error);
}

paraconv_status pc_context_start_cpu(paraconv_context *context, paraconv_error *error) {
  notice_fork(context);
  PC_TRY(start_threads(context, error));
  if (!context->cpu.backend)
    PC_TRY(pc_cpu_create(context->pool, &context->cpu.backend, error));
  const paraconv_context_options *options = &context->options;
  const int64_t all = pc_allowed(&context->limits, PC_BYTES, INT64_MAX);
  const int64_t part = options->host_memory ? pc_min(options->host_memory, all)
                                            : all / pc_max(options->placement.ranks_in_host, 1);
  context->cpu.backend->host = (pc_share){part, all};
  return PARACONV_OK;
}

paraconv_status pc_context_start_gpu(paraconv_context *context, bool *placed,
                                     paraconv_error *error) {
  const paraconv_placement *placement = &context->options.placement;
  int32_t visible = 1, gpu = 0, sharers = 0;
  /* A rank that gets no GPU out of one gets none out of many, and need not start CUDA. */
  PC_TRY(paraconv_place(placement, visible, &gpu, &sharers, error));
  *placed = gpu >= 0;
  if (!*placed)
    return PARACONV_OK;
  notice_fork(context);
  if (context->forked_from_gpu)
    return PC_FAIL(error, PARACONV_NO_DEVICE,
                   "No usable GPU: this process was forked from one that had started CUDA.");
  PC_TRY(pc_cuda_count(&visible, error));
  PC_TRY(paraconv_place(placement, visible, &gpu, &sharers, error));
  if (context->gpu.backend && context->gpu.backend->gpu != gpu)
    pc_context_stop(&context->gpu);
  PC_TRY(start_threads(context, error));
  if (!context->gpu.backend)
    PC_TRY(pc_cuda_create(context->pool, gpu, &context->gpu.backend, error));
  context->gpu.backend->sharers =
      context->options.gpu_sharers ? context->options.gpu_sharers : sharers;
  return PARACONV_OK;
}

static paraconv_status take_options(const paraconv_context_options *given,
                                    const pc_host_limits *limits, paraconv_context_options *options,
                                    paraconv_error *error) {
  *options = (paraconv_context_options){0};
  if (given)
    PC_TRY(pc_read_struct(options, sizeof *options,
                          PC_SIZE_THROUGH(paraconv_context_options, placement), given,
                          "context options", error));
  if ((unsigned)options->device > PARACONV_DEVICE_CPU)
    return PC_FAIL(error, PARACONV_INVALID, "Unknown device %d.", (int)options->device);
  if (options->threads < 0 || options->memory_limit < 0)
    return PC_FAIL(error, PARACONV_INVALID, "The %s is negative.",
                   options->threads < 0 ? "number of threads" : "memory limit");
  if (options->host_memory < 0 || options->gpu_sharers < 0 || options->idle_limit < 0)
    return PC_FAIL(error, PARACONV_INVALID, "host_memory, gpu_sharers or idle_limit is negative.");
  int32_t cores[PC_MOST_CORES];
  if (options->threads == 0)
    options->threads = (int32_t)pc_allowed(limits, PC_CORES, pc_list_cores(cores));
  options->threads = (int32_t)pc_min(options->threads, MOST_THREADS);
  int32_t gpu = 0, sharers = 0;
  return paraconv_place(&options->placement, 1, &gpu, &sharers, error);
}

static bool is_over(const pc_workspace *workspace, int64_t limit, int64_t idle_limit) {
  return limit && pc_held_bytes(workspace) - limit > idle_limit;
}

paraconv_status paraconv_context_configure(paraconv_context *context,
                                           const paraconv_context_options *options,
                                           paraconv_error *error) {
  pc_clear_message(error);
  if (!context)
    return PC_FAIL(error, PARACONV_INVALID, "The context is NULL.");
  paraconv_context_options next;
  PC_TRY(take_options(options, &context->limits, &next, error));
  notice_fork(context);
  if (next.threads != context->options.threads)
    stop_all(context);
  if (next.device == PARACONV_DEVICE_CPU ||
      is_over(&context->gpu, next.memory_limit, next.idle_limit))
    pc_context_stop(&context->gpu);
  if ((next.device == PARACONV_DEVICE_GPU && next.device != context->options.device) ||
      is_over(&context->cpu, next.memory_limit, 0))
    pc_context_stop(&context->cpu);
  context->options = next;
  return PARACONV_OK;
}

paraconv_status paraconv_context_create(const paraconv_context_options *options,
                                        paraconv_context **context, paraconv_error *error) {
  pc_clear_message(error);
  if (!context)
    return PC_FAIL(error, PARACONV_INVALID, "The place for the context is NULL.");
  *context = NULL;
  paraconv_context_options first;
  pc_host_limits limits;
  pc_read_host_limits(&limits);
  PC_TRY(take_options(options, &limits, &first, error));
  *context = calloc(1, sizeof **context);
  if (!*context)
    return PC_NO_MEMORY(error, "the context");
  (*context)->options = first;
  (*context)->limits = limits;
  (*context)->process = getpid();
  return PARACONV_OK;
}

paraconv_status paraconv_context_keep_only(paraconv_context *context, const uint64_t *versions,
                                           int64_t count, paraconv_error *error) {
  pc_clear_message(error);
  if (!context || count < 0 || (count > 0 && !versions))
    return PC_FAIL(error, PARACONV_INVALID, "The context or the list of versions is NULL.");
  notice_fork(context);
  pc_backend *backend = context->gpu.backend;
  if (!backend || pc_kept_bytes(&context->gpu) == 0)
    return PARACONV_OK;
  paraconv_status status = backend->table->begin(backend, false, NULL, NULL);
  PC_KEEP_FIRST(status, error, pc_kept_only(&context->gpu, versions, count, NULL));
  PC_KEEP_FIRST(status, error, backend->table->end(backend, false, NULL));
  /* Nothing is kept on a GPU that fails. The next job finds out whether it is lost. */
  if (status != PARACONV_OK)
    pc_context_stop(&context->gpu);
  return PARACONV_OK;
}

void paraconv_context_destroy(paraconv_context *context) {
  if (context)
    stop_all(context);
  free(context);
}
