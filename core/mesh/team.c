#include "mesh/team.h"

#include "base/pages.h"
#include "parallel/transport.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_PART = 1 << 14, MOST_MESSAGE = 1 << 30 };

struct pc_block {
  struct pc_block *older;
  max_align_t data[];
};

void *pc_arena_add(pc_arena *arena, int64_t bytes) {
  struct pc_block *block = calloc(1, sizeof *block + (size_t)bytes);
  if (!block)
    return NULL;
  const int64_t ahead = (int64_t)(-(uintptr_t)block % PC_HUGE_PAGE);
  if (bytes > ahead + PC_HUGE_PAGE) /* only advice */
    madvise((char *)block + ahead, (size_t)((bytes - ahead) / PC_HUGE_PAGE * PC_HUGE_PAGE),
            MADV_HUGEPAGE);
  block->older = *arena;
  *arena = block;
  return block->data;
}

void pc_arena_release(pc_arena *arena, pc_arena mark) {
  while (*arena != mark) {
    struct pc_block *block = *arena;
    *arena = block->older;
    free(block);
  }
}

paraconv_status pc_team_start(pc_team *team, const paraconv_transport *transport,
                              paraconv_error *error) {
  *team = (pc_team){{.struct_size = sizeof team->transport, .ranks = 1}, .error = error};
  if (transport) {
    PC_TRY(pc_check_transport(transport, error));
    team->transport = *transport;
  }
  return PARACONV_OK;
}

static paraconv_status together(pc_team *team, paraconv_status status) {
  team->failed_together = status != PARACONV_OK;
  return status;
}

static paraconv_status agree(pc_team *team) {
  return together(team, paraconv_agree(&team->transport, PARACONV_OK, -1, team->error));
}

paraconv_status pc_team_finish(pc_team *team, paraconv_status status) {
  pc_arena_release(&team->scratch, NULL);
  if (!team->failed_together)
    status = paraconv_agree(&team->transport, status, -1, team->error);
  team->failed_together = false;
  return status;
}

typedef struct loop {
  int64_t count, parts;
  pc_loop_body body;
  void *argument;
} loop;

static paraconv_status run_part(void *argument, int64_t part, int worker, paraconv_error *error) {
  (void)worker, (void)error;
  const loop *all = argument;
  all->body(all->argument, all->count * part / all->parts, all->count * (part + 1) / all->parts,
            (int)part);
  return PARACONV_OK;
}

int pc_team_parts(const pc_team *team, int64_t count) {
  return (int)pc_min(1 + count / LEAST_PART,
                     pc_min(PC_MOST_PARTS, 2 * (int64_t)pc_pool_size(team->pool)));
}

paraconv_status pc_team_loop(pc_team *team, int64_t count, pc_loop_body body, void *argument) {
  loop all = {count, pc_team_parts(team, count), body, argument};
  return pc_pool_run(team->pool, 0, all.parts, run_part, &all, team->error);
}

paraconv_status pc_team_greatest(pc_team *team, double *values, int64_t count) {
  pc_arena mark = team->scratch;
  PC_SCRATCH(int64_t, falling, count);
  memcpy(falling, values, (size_t)count * sizeof *values);
  for (int64_t i = 0; i < count; i++)
    falling[i] = falling[i] < 0 ? falling[i] ^ INT64_MIN : ~falling[i];
  PC_TRY(agree(team));
  PC_TRY(together(team, pc_minimum(&team->transport, falling, (int32_t)count, team->error)));
  for (int64_t i = 0; i < count; i++)
    falling[i] = falling[i] < 0 ? ~falling[i] : falling[i] ^ INT64_MIN;
  memcpy(values, falling, (size_t)count * sizeof *values);
  pc_arena_release(&team->scratch, mark);
  return PARACONV_OK;
}

paraconv_status pc_team_gather(pc_team *team, const void *mine, int64_t count, int64_t size,
                               pc_gathered *all) {
  const int32_t ranks = team->transport.ranks;
  PC_NEW(&team->scratch, all->first, ranks + 1);
  PC_TRY(agree(team));
  for (int32_t rank = 0; rank < ranks; rank++)
    all->first[rank + 1] = rank == team->transport.rank ? count : INT64_MAX;
  PC_TRY(together(team, pc_minimum(&team->transport, all->first + 1, ranks, team->error)));
  for (int32_t rank = 0; rank < ranks; rank++)
    all->first[rank + 1] += all->first[rank];
  all->count = all->first[ranks];
  void *bytes = NULL;
  int64_t total = 0;
  PC_TRY(together(
      team, paraconv_gather(&team->transport, mine, count * size, &bytes, &total, team->error)));
  all->items = pc_arena_add(&team->scratch, total);
  if (all->items)
    memcpy(all->items, bytes, (size_t)total);
  paraconv_gather_free(bytes);
  team->sent += ranks > 1 ? count * size : 0;
  team->received += total - count * size;
  return all->items ? PARACONV_OK : PC_NO_MEMORY(team->error, "what the ranks tell each other");
}

/* Few ranks have a part in each value, so only those travel. */
paraconv_status pc_team_sum(pc_team *team, double *values, int64_t count) {
  typedef struct term {
    int64_t index;
    double value;
  } term;
  pc_arena mark = team->scratch;
  PC_SCRATCH(term, terms, count);
  int64_t used = 0;
  for (int64_t i = 0; i < count; i++) {
    if (values[i] != 0)
      terms[used++] = (term){i, values[i]};
    values[i] = 0;
  }
  pc_gathered all;
  PC_TRY(pc_team_gather(team, terms, used, sizeof *terms, &all));
  terms = all.items;
  for (int64_t i = 0; i < all.count; i++)
    values[terms[i].index] += terms[i].value;
  pc_arena_release(&team->scratch, mark);
  return PARACONV_OK;
}

paraconv_status pc_route_create(pc_team *team, pc_arena *arena, const int32_t *ranks, int64_t count,
                                pc_route *route) {
  typedef struct parcel {
    int64_t from, to, count;
  } parcel;
  const int32_t peers = team->transport.ranks, self = team->transport.rank;
  *route = (pc_route){0};
  PC_NEW(arena, route->sends, peers);
  PC_NEW(arena, route->comes, peers);
  for (int64_t i = 0; i < count; i++)
    if (ranks[i] >= 0)
      route->sends[ranks[i]]++;
  PC_SCRATCH(int64_t, next, peers);
  PC_SCRATCH(parcel, parcels, peers);
  int64_t used = 0;
  for (int32_t peer = 0; peer < peers; route->sent += route->sends[peer++]) {
    next[peer] = route->sent;
    if (route->sends[peer])
      parcels[used++] = (parcel){self, peer, route->sends[peer]};
  }
  PC_NEW(arena, route->item, route->sent);
  for (int64_t i = 0; i < count; i++)
    if (ranks[i] >= 0)
      route->item[next[ranks[i]]++] = (int32_t)i;
  pc_gathered all;
  PC_TRY(pc_team_gather(team, parcels, used, sizeof *parcels, &all));
  parcels = all.items;
  for (int64_t i = 0; i < all.count; i++)
    if (parcels[i].to == self)
      route->received += route->comes[parcels[i].from] = parcels[i].count;
  return route->received < INT32_MAX / 2
             ? PARACONV_OK
             : PC_FAIL(team->error, PARACONV_LIMIT, "A rank would receive over 2^30 samples.");
}

paraconv_status pc_route_move(pc_team *team, const pc_route *route, bool back, int64_t size,
                              void *sent, void *received) {
  const int32_t peers = team->transport.ranks;
  pc_arena mark = team->scratch;
  PC_SCRATCH(paraconv_message, messages,
             2 * peers + (route->sent + route->received) * size / MOST_MESSAGE);
  int64_t count = 0;
  char *ends[2] = {sent, received};
  for (int32_t peer = 0; peer < peers; peer++) {
    const int64_t bytes[2] = {route->sends[peer] * size, route->comes[peer] * size};
    if (peer == team->transport.rank)
      memcpy(ends[!back], ends[back], (size_t)bytes[0]);
    for (int end = 0; end < 2; ends[end] += bytes[end], end++)
      for (int64_t at = 0; at < bytes[end] && peer != team->transport.rank; at += MOST_MESSAGE) {
        messages[count] = (paraconv_message){peer, end != back, ends[end] + at,
                                             (int32_t)pc_min(bytes[end] - at, MOST_MESSAGE)};
        *(end != back ? &team->received : &team->sent) += messages[count++].bytes;
      }
  }
  PC_TRY(agree(team));
  if (count)
    PC_TRY(pc_transport_status(team->transport.exchange(team->transport.user, messages, count),
                               team->error));
  pc_arena_release(&team->scratch, mark);
  return PARACONV_OK;
}
