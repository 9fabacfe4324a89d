/* The buffers of a halo exchange, and the exchange itself. */
#include "base/view.h"
#include "parallel/transport.h"

#include <stdlib.h>
#include <string.h>

/* MPI counts in int, so a longer transfer travels in parts. And its time grows with the square of
 * the messages that wait, so short transfers share one. Both ends see the same sizes in the same
 * order, and so cut alike. */
enum { PART_BYTES = 1 << 30, SHARED_BYTES = 256 << 10, SHORT_BYTES = SHARED_BYTES / 4 };

struct paraconv_halos {
  int32_t rank;
  bool exchanged;
  paraconv_message *messages;
  void **buffers; /* each beside its first message */
  int64_t count, capacity;
  int64_t *shared; /* for each peer and way, in their order, the message that may take more */
  int64_t shared_count;
  int64_t moved[2]; /* the values' bytes, sent and received */
};

paraconv_status paraconv_halos_create(int32_t rank, paraconv_halos **halos, paraconv_error *error) {
  pc_clear_message(error);
  if (!halos)
    return PC_FAIL(error, PARACONV_INVALID, "The place for the halos is NULL.");
  *halos = calloc(1, sizeof **halos);
  if (!*halos)
    return PC_NO_MEMORY(error, "the halos");
  (*halos)->rank = rank;
  return PARACONV_OK;
}

static bool make_room(paraconv_halos *halos, int64_t more) {
  if (halos->count + more <= halos->capacity)
    return true;
  const size_t capacity = 2 * (size_t)(halos->count + more);
  paraconv_message *messages = realloc(halos->messages, capacity * sizeof *messages);
  halos->messages = messages ? messages : halos->messages;
  void **buffers = realloc((void *)halos->buffers, capacity * sizeof *buffers);
  halos->buffers = buffers ? buffers : halos->buffers;
  int64_t *shared = realloc(halos->shared, capacity * sizeof *shared);
  halos->shared = shared ? shared : halos->shared;
  halos->capacity = messages && buffers && shared ? (int64_t)capacity : halos->capacity;
  return messages && buffers && shared;
}

/* NULL without memory. */
static void *add_messages(paraconv_halos *halos, paraconv_message way, int64_t bytes,
                          int64_t room) {
  char *buffer = make_room(halos, pc_ceil_div(bytes, PART_BYTES)) ? malloc((size_t)room) : NULL;
  for (int64_t at = 0; buffer && at < bytes; at += PART_BYTES) {
    halos->buffers[halos->count] = at ? NULL : buffer;
    way.data = buffer + at;
    way.bytes = (int32_t)pc_min(PART_BYTES, bytes - at);
    halos->messages[halos->count++] = way;
  }
  return buffer;
}

static int64_t way_of(const paraconv_message *message) {
  return 2 * (int64_t)message->peer + message->incoming;
}

static void *share_message(paraconv_halos *halos, paraconv_message way, int64_t bytes) {
  int64_t place = 0;
  for (int64_t end = halos->shared_count; place < end;) {
    const int64_t middle = (place + end) / 2;
    if (way_of(&halos->messages[halos->shared[middle]]) < way_of(&way))
      place = middle + 1;
    else
      end = middle;
  }
  paraconv_message *open =
      place < halos->shared_count ? &halos->messages[halos->shared[place]] : NULL;
  const bool known = open && way_of(open) == way_of(&way);
  const int64_t start = known ? pc_round_up(open->bytes, sizeof(double)) : 0;
  if (known && start + bytes <= SHARED_BYTES) {
    memset((char *)open->data + open->bytes, 0, (size_t)(start - open->bytes));
    open->bytes = (int32_t)(start + bytes);
    return (char *)open->data + start;
  }
  void *buffer = add_messages(halos, way, bytes, SHARED_BYTES);
  if (!buffer)
    return NULL;
  if (!known)
    memmove(halos->shared + place + 1, halos->shared + place,
            (size_t)(halos->shared_count++ - place) * sizeof *halos->shared);
  halos->shared[place] = halos->count - 1;
  return buffer;
}

paraconv_status pc_halos_reserve(paraconv_halos *halos, const paraconv_transfer *transfer,
                                 paraconv_type type, int64_t components, paraconv_view *buffer,
                                 paraconv_error *error) {
  *buffer = paraconv_dense_view(NULL, type, transfer->box, components);
  const int64_t bytes = pc_view_bytes(buffer);
  const bool incoming = transfer->to_rank == halos->rank;
  if (bytes <= 0 || halos->exchanged || incoming == (transfer->from_rank == halos->rank))
    return PC_FAIL(
        error, PARACONV_INVALID,
        "A transfer must have values, lie between rank %d and another, and precede the exchange.",
        halos->rank);
  const paraconv_message way = {incoming ? transfer->from_rank : transfer->to_rank, incoming, NULL,
                                0};
  buffer->data = bytes <= SHORT_BYTES ? share_message(halos, way, bytes)
                                      : add_messages(halos, way, bytes, bytes);
  if (!buffer->data)
    return PC_NO_MEMORY(error, "the halos");
  halos->moved[incoming] += bytes;
  return PARACONV_OK;
}

paraconv_status paraconv_halos_add(paraconv_halos *halos, const paraconv_transfer *transfer,
                                   const paraconv_field *source, paraconv_type type,
                                   int64_t components, paraconv_view *received,
                                   paraconv_error *error) {
  pc_clear_message(error);
  if (!halos || !transfer || (transfer->to_rank == halos->rank && !received))
    return PC_FAIL(error, PARACONV_INVALID,
                   "The halos, the transfer or the place for its view is NULL.");
  paraconv_view buffer;
  PC_TRY(pc_halos_reserve(halos, transfer, type, components, &buffer, error));
  if (transfer->to_rank != halos->rank)
    return paraconv_field_copy(source, &buffer, error);
  *received = buffer;
  return PARACONV_OK;
}

paraconv_status paraconv_halos_exchange(const paraconv_transport *transport, paraconv_halos *halos,
                                        int64_t bytes[2], paraconv_error *error) {
  pc_clear_message(error);
  PC_TRY_TOGETHER(transport, halos && !halos->exchanged
                                 ? PARACONV_OK
                                 : PC_FAIL(error, PARACONV_INVALID,
                                           "The halos are NULL, or were exchanged before."));
  halos->exchanged = true;
  const int returned = halos->count && transport->ranks > 1
                           ? transport->exchange(transport->user, halos->messages, halos->count)
                           : 0;
  for (int64_t i = 0; i < halos->count; i++)
    if (!halos->messages[i].incoming && returned == 0) {
      free(halos->buffers[i]);
      halos->buffers[i] = NULL;
    }
  for (int way = 0; way < 2 && bytes; way++)
    bytes[way] = halos->moved[way];
  return paraconv_agree(transport, pc_transport_status(returned, error), -1, error);
}

void paraconv_halos_destroy(paraconv_halos *halos) {
  if (!halos)
    return;
  for (int64_t i = 0; i < halos->count; i++)
    free(halos->buffers[i]);
  free((void *)halos->buffers);
  free(halos->messages);
  free(halos->shared);
  free(halos);
}
