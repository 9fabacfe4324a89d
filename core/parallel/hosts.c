/* Shares a host's GPUs and cores among the ranks that run on it. */
#include "base/status.h"
#include "paraconv_exchange.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool same_text(const char *a, const char *b) { return a && b ? strcmp(a, b) == 0 : a == b; }

static int compare_cores(const void *a, const void *b) {
  const int32_t first = *(const int32_t *)a;
  const int32_t second = *(const int32_t *)b;
  return (first > second) - (first < second);
}

static bool may_use(const paraconv_process *process, int32_t core) {
  return process->core_count > 0 &&
         bsearch(&core, process->cores, (size_t)process->core_count, sizeof core, compare_cores);
}

/* The ranks that may use a core take it in turn, so each core goes to exactly one of them. */
static int32_t share_cores(const paraconv_process *processes, int32_t count, int32_t rank) {
  const paraconv_process *self = &processes[rank];
  int32_t share = 0;
  for (int32_t i = 0; i < self->core_count; i++) {
    int32_t before = 0;
    int32_t users = 1;
    for (int32_t other = 0; other < count; other++)
      if (other != rank && same_text(processes[other].host, self->host) &&
          may_use(&processes[other], self->cores[i])) {
        before += other < rank;
        users++;
      }
    share += i % users == before;
  }
  return share > 0 ? share : 1;
}

static void place(const paraconv_process *processes, int32_t count, int32_t rank,
                  paraconv_placement *placement) {
  const paraconv_process *self = &processes[rank];
  const int32_t limit = placement->gpu_ranks_per_host;
  paraconv_placement host = *placement;
  host.rank_in_host = host.ranks_in_host = 0;
  paraconv_placement peers = host;
  for (int32_t other = 0; other < count; other++) {
    if (!same_text(processes[other].host, self->host))
      continue;
    if ((limit <= 0 || host.ranks_in_host < limit) &&
        same_text(processes[other].visible_gpus, self->visible_gpus)) {
      peers.rank_in_host += other < rank;
      peers.ranks_in_host++;
    }
    host.rank_in_host += other < rank;
    host.ranks_in_host++;
  }
  *placement = limit > 0 && host.rank_in_host >= limit ? host : peers;
}

paraconv_status paraconv_share_host(const paraconv_process *processes, int32_t count, int32_t rank,
                                    paraconv_placement *placement, int32_t *threads,
                                    paraconv_error *error) {
  pc_clear_message(error);
  if (!processes || !placement || !threads || rank < 0 || rank >= count)
    return PC_FAIL(error, PARACONV_INVALID, "Rank %d is not among the %d processes given.", rank,
                   count);
  place(processes, count, rank, placement);
  *threads = share_cores(processes, count, rank);
  return PARACONV_OK;
}
