/* Finding out where each rank runs, and what it shares with the others there. */
#include "base/host_limits.h"
#include "engine/backend.h"
#include "parallel/transport.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* As it travels: only as many `cores` as there are. Texts may be cut short, alike on all ranks. */
typedef struct record {
  char host[128], visible_gpus[384];
  pc_host_limits limits;
  int32_t sees_all_gpus, core_count;
  int32_t cores[PC_MOST_CORES];
} record;

/* Whole pairs of cores, so that the next record is aligned. */
static int64_t size_of(const record *own) {
  return (int64_t)(offsetof(record, cores) +
                   (size_t)pc_round_up(own->core_count, 2) * sizeof *own->cores);
}

static void describe_self(record *own) {
  const char *visible = getenv("CUDA_VISIBLE_DEVICES");
  gethostname(own->host, sizeof own->host - 1);
  snprintf(own->visible_gpus, sizeof own->visible_gpus, "%s", visible ? visible : "");
  own->sees_all_gpus = !visible;
  pc_read_host_limits(&own->limits);
  own->core_count = pc_list_cores(own->cores);
}

static bool is_bound_by(const record *rank, const pc_limit *limit) {
  for (int32_t i = 0; i < rank->limits.count; i++)
    if (memcmp(rank->limits.each[i].cgroup, limit->cgroup, sizeof limit->cgroup) == 0)
      return true;
  return false;
}

/* A cgroup may hold one rank or the whole job, so each limit is divided among its own ranks. */
static paraconv_status share_host(const paraconv_transport *transport, const record *own,
                                  const char *records, paraconv_context_options *options,
                                  paraconv_error *error) {
  paraconv_process *processes = malloc((size_t)transport->ranks * sizeof *processes);
  if (!processes)
    return PC_NO_MEMORY(error, "the list of ranks");
  int32_t bound[PC_MOST_LIMITS] = {0};
  for (int32_t rank = 0; rank < transport->ranks; rank++) {
    const record *each = (const record *)records;
    processes[rank] = (paraconv_process){
        each->host, each->sees_all_gpus ? NULL : each->visible_gpus, each->cores, each->core_count};
    for (int32_t i = 0; i < own->limits.count && strcmp(each->host, own->host) == 0; i++)
      bound[i] += is_bound_by(each, &own->limits.each[i]);
    records += size_of(each);
  }
  pc_host_limits part = own->limits;
  for (int32_t i = 0; i < part.count; i++)
    part.each[i].amount /= bound[i];
  options->host_memory = pc_allowed(&part, PC_BYTES, INT64_MAX);
  int32_t threads = 0;
  const paraconv_status status = paraconv_share_host(processes, transport->ranks, transport->rank,
                                                     &options->placement, &threads, error);
  threads = (int32_t)pc_allowed(&part, PC_CORES, threads);
  if (options->threads == 0 && threads != own->core_count)
    options->threads = threads;
  free(processes);
  return status;
}

/* Zeros for no GPU. A rank that gets none out of one need not start CUDA. */
static void identify_gpu(const paraconv_context_options *options, char uuid[16]) {
  int32_t visible = 0, gpu = -1, sharers = 0;
  if (options->device != PARACONV_DEVICE_CPU &&
      paraconv_place(&options->placement, 1, &gpu, &sharers, NULL) == PARACONV_OK && gpu >= 0 &&
      pc_cuda_count(&visible, NULL) == PARACONV_OK &&
      paraconv_place(&options->placement, visible, &gpu, &sharers, NULL) == PARACONV_OK)
    pc_cuda_uuid(gpu, uuid);
}

/* Numbers do not tell: a batch system may call each rank's own GPU 0, and one GPU may be in
 * several ranks' different lists. */
static paraconv_status share_gpu(const paraconv_transport *transport,
                                 paraconv_context_options *options, paraconv_error *error) {
  static const char none[16];
  char own[16] = {0};
  if (transport->ranks > 1)
    identify_gpu(options, own);
  void *all = NULL;
  int64_t bytes = 0;
  PC_TRY(paraconv_gather(transport, own, sizeof own, &all, &bytes, error));
  options->gpu_sharers = 0;
  for (int64_t at = 0; at < bytes && memcmp(own, none, sizeof own) != 0; at += sizeof own)
    options->gpu_sharers += memcmp(own, (const char *)all + at, sizeof own) == 0;
  paraconv_gather_free(all);
  return PARACONV_OK;
}

paraconv_status paraconv_place_ranks(const paraconv_transport *transport,
                                     paraconv_context_options *options, paraconv_error *error) {
  record own = {0};
  describe_self(&own);
  void *records = NULL;
  int64_t bytes = 0;
  PC_TRY(paraconv_gather(transport, &own, size_of(&own), &records, &bytes, error));
  paraconv_context_options ours = {0};
  paraconv_status status =
      pc_read_struct(&ours, sizeof ours, PC_SIZE_THROUGH(paraconv_context_options, placement),
                     options, "context options", error);
  if (status == PARACONV_OK)
    status = share_host(transport, &own, records, &ours, error);
  paraconv_gather_free(records);
  PC_TRY_TOGETHER(transport, status);
  PC_TRY(share_gpu(transport, &ours, error));
  return pc_write_struct(options, &ours, sizeof ours, "context options", error);
}
