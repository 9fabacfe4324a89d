/* The buffers of a halo exchange, and the exchange itself. */
#include "base/view.h"
#include "parallel/transport.h"

#include <stdlib.h>

/* MPI counts in int, so a longer transfer travels in parts. */
enum { PART_BYTES = 1 << 30 };

struct paraconv_halos {
  int32_t rank;
  bool exchanged;
  paraconv_message *messages;
  void **buffers; /* that of each transfer, beside its first message */
  int64_t count, capacity;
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
  halos->capacity = messages && buffers ? (int64_t)capacity : halos->capacity;
  return messages && buffers;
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
  if (!make_room(halos, pc_ceil_div(bytes, PART_BYTES)) || !(buffer->data = malloc((size_t)bytes)))
    return PC_NO_MEMORY(error, "the halos");
  for (int64_t at = 0; at < bytes; at += PART_BYTES) {
    halos->buffers[halos->count] = at ? NULL : buffer->data;
    halos->messages[halos->count++] =
        (paraconv_message){incoming ? transfer->from_rank : transfer->to_rank, incoming,
                           (char *)buffer->data + at, (int32_t)pc_min(PART_BYTES, bytes - at)};
  }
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
  int64_t moved[2] = {0};
  for (int64_t i = 0; i < halos->count; i++) {
    moved[halos->messages[i].incoming] += halos->messages[i].bytes;
    if (!halos->messages[i].incoming && returned == 0) {
      free(halos->buffers[i]);
      halos->buffers[i] = NULL;
    }
  }
  for (int way = 0; way < 2 && bytes; way++)
    bytes[way] = moved[way];
  return paraconv_agree(transport, pc_transport_status(returned, error), -1, error);
}

void paraconv_halos_destroy(paraconv_halos *halos) {
  if (!halos)
    return;
  for (int64_t i = 0; i < halos->count; i++)
    free(halos->buffers[i]);
  free((void *)halos->buffers);
  free(halos->messages);
  free(halos);
}
