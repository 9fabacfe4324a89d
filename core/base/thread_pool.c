/* Threads that share loops. A task may start a loop of its own, which idle threads then join. */
#include "base/thread_pool.h"

#include "base/status.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

typedef struct loop {
  pc_task task;
  void *argument;
  int64_t count, started, running;
  paraconv_status status;
  paraconv_error *error;
  pthread_cond_t *finished; /* where its owner waits */
  struct loop *next;
} loop;

typedef struct member {
  pc_pool *pool;
  pthread_t thread;
  int worker;
} member;

struct pc_pool {
  pthread_mutex_t lock; /* guards everything here, and every loop in the list */
  pthread_cond_t work;
  loop *loops; /* oldest first */
  int size, started, idle;
  bool closing;
  member members[];
};

static loop *find_work(const pc_pool *pool) {
  loop *open = pool->loops;
  while (open && open->started == open->count)
    open = open->next;
  return open;
}

/* Called and returns with the lock held. */
static void run_next(pc_pool *pool, loop *open, int worker) {
  const int64_t index = open->started++;
  open->running++;
  pthread_mutex_unlock(&pool->lock);
  paraconv_error error;
  pc_clear_message(&error);
  const paraconv_status status = open->task(open->argument, index, worker, &error);
  pthread_mutex_lock(&pool->lock);
  if (status != PARACONV_OK && open->status == PARACONV_OK) {
    open->status = PC_FAIL(open->error, status, "%s", error.message);
    open->started = open->count;
  }
  if (--open->running == 0 && open->started == open->count)
    pthread_cond_broadcast(open->finished);
}

static void work_or_wait(pc_pool *pool, int worker) {
  loop *open = find_work(pool);
  if (open) {
    run_next(pool, open, worker);
    return;
  }
  pool->idle++;
  pthread_cond_wait(&pool->work, &pool->lock);
  pool->idle--;
}

static void *serve(void *argument) {
  const member *self = argument;
  pc_pool *pool = self->pool;
  pthread_mutex_lock(&pool->lock);
  while (!pool->closing)
    work_or_wait(pool, self->worker);
  pthread_mutex_unlock(&pool->lock);
  return NULL;
}

/* Some C libraries give a thread less stack than the largest kernels need. */
static bool start(member *fresh) {
  enum { STACK_BYTES = 1 << 20 };
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0)
    return false;
  const bool started = pthread_attr_setstacksize(&attributes, STACK_BYTES) == 0 &&
                       pthread_create(&fresh->thread, &attributes, serve, fresh) == 0;
  pthread_attr_destroy(&attributes);
  return started;
}

/* A thread that cannot start only leaves more work for the others. */
static void summon(pc_pool *pool, int64_t wanted) {
  for (int64_t i = 0; i < wanted && i < pool->idle; i++)
    pthread_cond_signal(&pool->work);
  for (wanted -= pool->idle; wanted > 0 && pool->started < pool->size; wanted--) {
    member *fresh = &pool->members[pool->started];
    *fresh = (member){.pool = pool, .worker = pool->started};
    if (!start(fresh))
      return;
    pool->started++;
  }
}

paraconv_status pc_pool_run(pc_pool *pool, int worker, int64_t count, pc_task task, void *argument,
                            paraconv_error *error) {
  pthread_cond_t finished = PTHREAD_COND_INITIALIZER;
  loop own = {.task = task, .argument = argument, .count = count, .error = error};
  pthread_mutex_lock(&pool->lock);
  const bool outermost = !pool->loops;
  own.finished = outermost ? &pool->work : &finished;
  loop **link = &pool->loops;
  while (*link)
    link = &(*link)->next;
  *link = &own;
  summon(pool, count - 1);

  while (own.started < own.count)
    run_next(pool, &own, worker);
  /* An inner loop's owner must not take up an outer task: its own would stall behind it. */
  while (own.running > 0)
    if (outermost)
      work_or_wait(pool, worker);
    else
      pthread_cond_wait(&finished, &pool->lock);

  for (link = &pool->loops; *link != &own;)
    link = &(*link)->next;
  *link = own.next;
  pthread_mutex_unlock(&pool->lock);
  pthread_cond_destroy(&finished);
  return own.status;
}

paraconv_status pc_pool_create(int size, pc_pool **pool, paraconv_error *error) {
  pc_pool *made = *pool = calloc(1, sizeof *made + (size_t)size * sizeof *made->members);
  if (!made)
    return PC_NO_MEMORY(error, "the threads");
  made->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  made->work = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
  made->size = size;
  made->started = 1;
  return PARACONV_OK;
}

void pc_pool_destroy(pc_pool *pool) {
  if (!pool)
    return;
  pthread_mutex_lock(&pool->lock);
  pool->closing = true;
  pthread_cond_broadcast(&pool->work);
  pthread_mutex_unlock(&pool->lock);
  for (int worker = 1; worker < pool->started; worker++)
    pthread_join(pool->members[worker].thread, NULL);
  pthread_cond_destroy(&pool->work);
  pthread_mutex_destroy(&pool->lock);
  free(pool);
}

void pc_pool_abandon(pc_pool *pool) { free(pool); }

int pc_pool_size(const pc_pool *pool) { return pool->size; }
