/* Threads that share loops. A task may start a loop of its own, which idle threads then join. */
#ifndef PARACONV_THREAD_POOL_H
#define PARACONV_THREAD_POOL_H

#include "paraconv.h"

typedef struct pc_pool pc_pool;

/* `worker` names the thread, from 0 (the one that called the library) to the pool's size - 1. */
typedef paraconv_status (*pc_task)(void *argument, int64_t index, int worker,
                                   paraconv_error *error);

/* `size` counts the caller. Threads start when a loop first has work for them. */
paraconv_status pc_pool_create(int size, pc_pool **pool, paraconv_error *error);
void pc_pool_destroy(pc_pool *pool);
/* Destroys it in a forked child, which has none of its threads. */
void pc_pool_abandon(pc_pool *pool);
int pc_pool_size(const pc_pool *pool);

/* Runs indices 0 to count - 1, the first on the calling `worker`, and waits for them. After a
 * failure no more start, and the first failure is returned. */
paraconv_status pc_pool_run(pc_pool *pool, int worker, int64_t count, pc_task task, void *argument,
                            paraconv_error *error);

#endif
