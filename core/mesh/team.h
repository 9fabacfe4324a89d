/* The threads and ranks that share a collective call on a mesh, and the host memory that it uses.
 *
 * Every exchange starts by agreeing that all is well. So a rank that fails by itself just returns
 * to pc_team_finish, where its failure meets the others' next agreement. */
#ifndef PARACONV_MESH_TEAM_H
#define PARACONV_MESH_TEAM_H

#include "base/box.h"
#include "base/status.h"
#include "base/thread_pool.h"
#include "paraconv_exchange.h"

/* Zeroed blocks that are freed together, newest first. */
typedef struct pc_block *pc_arena;
void *pc_arena_add(pc_arena *arena, int64_t bytes);
/* Frees what was added since the arena was `mark`; NULL for all. */
void pc_arena_release(pc_arena *arena, pc_arena mark);

typedef struct pc_team {
  paraconv_transport transport;
  pc_pool *pool;
  paraconv_error *error;
  pc_arena scratch;
  bool failed_together;
  int64_t sent, received; /* bytes */
} pc_team;

/* Points `pointer` at `count` zeros in an arena, or returns the failure of `team`. */
#define PC_NEW(arena, pointer, count) \
  do { \
    (pointer) = pc_arena_add(arena, (int64_t)(count) * (int64_t)sizeof *(pointer)); \
    if (!(pointer)) \
      return PC_NO_MEMORY(team->error, "a mesh"); \
  } while (0)

/* Declares such a pointer into the team's scratch memory. */
#define PC_SCRATCH(Type, pointer, count) \
  Type *pointer = NULL; \
  PC_NEW(&team->scratch, pointer, count)

paraconv_status pc_team_start(pc_team *team, const paraconv_transport *transport,
                              paraconv_error *error);
/* Gives the same status on all ranks. The team can then go on to more work. */
paraconv_status pc_team_finish(pc_team *team, paraconv_status status);

/* A loop cuts `count` items into so many runs. */
enum { PC_MOST_PARTS = 64 };
int pc_team_parts(const pc_team *team, int64_t count);
typedef void (*pc_loop_body)(void *argument, int64_t begin, int64_t end, int part);
paraconv_status pc_team_loop(pc_team *team, int64_t count, pc_loop_body body, void *argument);

/* Collective: each value becomes its greatest, or its sum, over the ranks. */
paraconv_status pc_team_greatest(pc_team *team, double *values, int64_t count);
paraconv_status pc_team_sum(pc_team *team, double *values, int64_t count);

/* Every rank's items, in scratch memory. Those of rank r are first[r] to first[r + 1] - 1. */
typedef struct pc_gathered {
  void *items;
  int64_t *first, count;
} pc_gathered;
paraconv_status pc_team_gather(pc_team *team, const void *mine, int64_t count, int64_t size,
                               pc_gathered *all);

/* Takes items to other ranks, and answers back. Both ends list them rank by rank. */
typedef struct pc_route {
  int64_t sent, received;
  int32_t *item;          /* which one each of those sent is */
  int64_t *sends, *comes; /* how many for each rank */
} pc_route;

/* Collective. Item i goes to ranks[i], unless that is negative. */
paraconv_status pc_route_create(pc_team *team, pc_arena *arena, const int32_t *ranks, int64_t count,
                                pc_route *route);
/* Collective. `sent` and `received` hold items of `size` bytes; `back` copies from the second. */
paraconv_status pc_route_move(pc_team *team, const pc_route *route, bool back, int64_t size,
                              void *sent, void *received);

#endif
