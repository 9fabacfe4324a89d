/* A transport between threads. */
#include "cloud.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct letter {
  struct letter *next;
  int32_t bytes;
  char data[];
} letter;

typedef struct crowd {
  pthread_barrier_t barrier;
  pthread_mutex_t lock;
  pthread_cond_t posted;
  const void *shown[MOST_RANKS];
  letter *mail[MOST_RANKS][MOST_RANKS]; /* from, to */
} crowd;

typedef struct member {
  crowd *all;
  paraconv_transport transport;
  const paraconv_context_options *options;
  const cloud *part;
  outcome *out;
} member;

static int all_gather(void *user, const void *mine, void *all, const int32_t *bytes,
                      const int32_t *offsets) {
  member *self = user;
  self->all->shown[self->transport.rank] = mine;
  pthread_barrier_wait(&self->all->barrier);
  for (int rank = 0; rank < self->transport.ranks; rank++)
    if (bytes[rank])
      memcpy((char *)all + offsets[rank], self->all->shown[rank], (size_t)bytes[rank]);
  pthread_barrier_wait(&self->all->barrier);
  return 0;
}

static int minimum(void *user, int64_t *values, int32_t count) {
  member *self = user;
  self->all->shown[self->transport.rank] = values;
  for (int turn = 0; turn < self->transport.ranks; turn++) {
    pthread_barrier_wait(&self->all->barrier);
    for (int rank = 0; rank < self->transport.ranks && turn == self->transport.rank; rank++)
      for (int32_t i = 0; i < count; i++)
        if (((const int64_t *)self->all->shown[rank])[i] < values[i])
          values[i] = ((const int64_t *)self->all->shown[rank])[i];
  }
  pthread_barrier_wait(&self->all->barrier);
  return 0;
}

static int exchange(void *user, const paraconv_message *messages, int64_t count) {
  member *self = user;
  crowd *all = self->all;
  int wrong = 0;
  pthread_mutex_lock(&all->lock);
  for (const paraconv_message *each = messages; each < messages + count; each++) {
    if (each->incoming)
      continue;
    letter **end = &all->mail[self->transport.rank][each->peer];
    while (*end)
      end = &(*end)->next;
    *end = calloc(1, sizeof **end + (size_t)each->bytes);
    if (!*end)
      abort();
    (*end)->bytes = each->bytes;
    memcpy((*end)->data, each->data, (size_t)each->bytes);
  }
  pthread_cond_broadcast(&all->posted);
  for (const paraconv_message *each = messages; each < messages + count; each++) {
    if (!each->incoming)
      continue;
    letter **first = &all->mail[each->peer][self->transport.rank];
    while (!*first)
      pthread_cond_wait(&all->posted, &all->lock);
    letter *taken = *first;
    *first = taken->next;
    wrong |= taken->bytes != each->bytes;
    if (!wrong)
      memcpy(each->data, taken->data, (size_t)each->bytes);
    free(taken);
  }
  pthread_mutex_unlock(&all->lock);
  return wrong;
}

static void *run_member(void *user) {
  member *self = user;
  paraconv_context *context = NULL;
  paraconv_context_create(self->options, &context, NULL);
  filter_among(&self->transport, context, self->part, self->out);
  paraconv_context_destroy(context);
  return NULL;
}

void filter_as_ranks(const cloud *parts, const paraconv_context_options *options, outcome *outcomes,
                     int ranks) {
  crowd all = {.lock = PTHREAD_MUTEX_INITIALIZER, .posted = PTHREAD_COND_INITIALIZER};
  pthread_barrier_init(&all.barrier, NULL, (unsigned)ranks);
  member members[MOST_RANKS];
  pthread_t threads[MOST_RANKS];
  for (int rank = 0; rank < ranks; rank++) {
    outcomes[rank] = new_outcome(&parts[rank]);
    members[rank] = (member){
        &all,
        {sizeof(paraconv_transport), &members[rank], rank, ranks, minimum, all_gather, exchange},
        &options[rank],
        &parts[rank],
        &outcomes[rank]};
  }
  for (int rank = 0; rank < ranks; rank++)
    CHECK(pthread_create(&threads[rank], NULL, run_member, &members[rank]) == 0);
  for (int rank = 0; rank < ranks; rank++)
    pthread_join(threads[rank], NULL);
  pthread_barrier_destroy(&all.barrier);
}
