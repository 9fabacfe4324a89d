/* Finding out where each rank runs. */
#include "parallel/transport.h"

#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* As it travels: only as many `cores` as there are. Texts may be cut short, alike on all ranks. */
typedef struct record {
  char host[128], visible_gpus[384];
  int32_t sees_all_gpus, core_count;
  int32_t cores[CPU_SETSIZE];
} record;

static int64_t size_of(const record *own) {
  return (int64_t)(offsetof(record, cores) + (size_t)own->core_count * sizeof *own->cores);
}

static void describe_self(record *own) {
  const char *visible = getenv("CUDA_VISIBLE_DEVICES");
  gethostname(own->host, sizeof own->host - 1);
  snprintf(own->visible_gpus, sizeof own->visible_gpus, "%s", visible ? visible : "");
  own->sees_all_gpus = !visible;
  cpu_set_t mask;
  const bool masked = sched_getaffinity(0, sizeof mask, &mask) == 0;
  const long online = sysconf(_SC_NPROCESSORS_ONLN);
  for (int core = 0; core < CPU_SETSIZE; core++)
    if (masked ? CPU_ISSET(core, &mask) : core < online)
      own->cores[own->core_count++] = core;
}

static paraconv_status share(const paraconv_transport *transport, const char *records,
                             paraconv_context_options *options, paraconv_error *error) {
  paraconv_process *processes = malloc((size_t)transport->ranks * sizeof *processes);
  if (!processes)
    return PC_NO_MEMORY(error, "the list of ranks");
  for (int32_t rank = 0; rank < transport->ranks; rank++) {
    const record *each = (const record *)records;
    processes[rank] = (paraconv_process){
        each->host, each->sees_all_gpus ? NULL : each->visible_gpus, each->cores, each->core_count};
    records += size_of(each);
  }
  int32_t threads = 0;
  const paraconv_status status = paraconv_share_host(processes, transport->ranks, transport->rank,
                                                     &options->placement, &threads, error);
  if (options->threads == 0 && threads != processes[transport->rank].core_count)
    options->threads = threads;
  free(processes);
  return status;
}

paraconv_status paraconv_place_ranks(const paraconv_transport *transport,
                                     paraconv_context_options *options, paraconv_error *error) {
  record own = {0};
  describe_self(&own);
  void *records = NULL;
  int64_t bytes = 0;
  PC_TRY(paraconv_gather(transport, &own, size_of(&own), &records, &bytes, error));
  const paraconv_status status =
      options ? share(transport, records, options, error)
              : PC_FAIL(error, PARACONV_INVALID, "The context options are NULL.");
  paraconv_gather_free(records);
  return paraconv_agree(transport, status, -1, error);
}
