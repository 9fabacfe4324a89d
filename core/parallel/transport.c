/* Agreeing on a status, and gathering bytes. */
#include "parallel/transport.h"

#include "base/box.h"

#include <stdlib.h>
#include <string.h>

paraconv_status pc_check_transport(const paraconv_transport *transport, paraconv_error *error) {
  paraconv_transport ours;
  PC_TRY(pc_read_struct(&ours, sizeof ours, PC_SIZE_THROUGH(paraconv_transport, exchange),
                        transport, "transport", error));
  if (ours.rank < 0 || ours.rank >= ours.ranks)
    return PC_FAIL(error, PARACONV_INVALID, "There is no rank %d among the transport's %d.",
                   ours.rank, ours.ranks);
  if (ours.ranks > 1 && !(ours.minimum && ours.all_gather && ours.exchange))
    return PC_FAIL(error, PARACONV_INVALID, "A call of the transport is NULL.");
  return PARACONV_OK;
}

paraconv_status pc_transport_status(int returned, paraconv_error *error) {
  return returned == 0 ? PARACONV_OK
                       : PC_FAIL(error, PARACONV_TRANSPORT_ERROR,
                                 "Communication between the ranks failed with code %d.", returned);
}

paraconv_status pc_minimum(const paraconv_transport *transport, int64_t *values, int32_t count,
                           paraconv_error *error) {
  return pc_transport_status(
      transport->ranks > 1 ? transport->minimum(transport->user, values, count) : 0, error);
}

/* It must not allocate, so the failed rank's words reach the others as a minimum too. */
paraconv_status paraconv_agree(const paraconv_transport *transport, paraconv_status status,
                               int32_t culprit, paraconv_error *error) {
  PC_TRY(pc_check_transport(transport, error));
  if (transport->ranks == 1)
    return status;
  const int64_t own =
      status == PARACONV_OK
          ? INT64_MAX
          : transport->rank + (status == PARACONV_CANCELLED ? (int64_t)transport->ranks : 0);
  int64_t first = own;
  PC_TRY(pc_minimum(transport, &first, 1, error));
  if (first == INT64_MAX)
    return PARACONV_OK;
  int64_t words[1 + sizeof(paraconv_error) / sizeof(int64_t)];
  for (size_t i = 0; i < sizeof words / sizeof *words; i++)
    words[i] = INT64_MAX;
  if (first == own) {
    paraconv_error told = {""};
    pc_set_message(&told, "On rank %d: %s", culprit < 0 ? transport->rank : culprit,
                   error ? error->message : "");
    words[0] = status;
    memcpy(words + 1, &told, sizeof told);
  }
  PC_TRY(pc_minimum(transport, words, sizeof words / sizeof *words, error));
  if (error)
    memcpy(error, words + 1, sizeof *error);
  return (paraconv_status)words[0];
}

/* `sizes` has a place for each rank, and `counts` two. */
static paraconv_status gather(const paraconv_transport *transport, const void *mine, int64_t bytes,
                              int64_t *sizes, int32_t *counts, void **all, int64_t *total,
                              paraconv_error *error) {
  for (int32_t rank = 0; rank < transport->ranks; rank++)
    sizes[rank] = rank == transport->rank ? pc_min(bytes, INT64_C(1) << 31) : INT64_MAX;
  PC_TRY(pc_minimum(transport, sizes, transport->ranks, error));
  int32_t *offsets = counts + transport->ranks;
  for (int32_t rank = 0; rank < transport->ranks; *total += sizes[rank++]) {
    if (*total + sizes[rank] > INT32_MAX)
      return PC_FAIL(error, PARACONV_LIMIT,
                     "What the ranks tell each other passes the limit of 2 GiB.");
    counts[rank] = (int32_t)sizes[rank];
    offsets[rank] = (int32_t)*total;
  }
  *all = malloc((size_t)*total + 1);
  PC_TRY_TOGETHER(transport,
                  *all ? PARACONV_OK : PC_NO_MEMORY(error, "what the ranks tell each other"));
  if (transport->ranks > 1)
    return pc_transport_status(transport->all_gather(transport->user, mine, *all, counts, offsets),
                               error);
  if (bytes > 0)
    memcpy(*all, mine, (size_t)bytes);
  return PARACONV_OK;
}

paraconv_status paraconv_gather(const paraconv_transport *transport, const void *mine,
                                int64_t bytes, void **all, int64_t *total, paraconv_error *error) {
  pc_clear_message(error);
  PC_TRY(pc_check_transport(transport, error));
  int64_t *sizes = malloc((size_t)transport->ranks * (sizeof(int64_t) + 2 * sizeof(int32_t)));
  const paraconv_status own =
      !all || !total || bytes < 0 || (bytes && !mine)
          ? PC_FAIL(error, PARACONV_INVALID, "A gather has a NULL argument or a negative size.")
      : sizes ? PARACONV_OK
              : PC_NO_MEMORY(error, "the list of ranks");
  paraconv_status status = paraconv_agree(transport, own, -1, error);
  void *found = NULL;
  int64_t size = 0;
  if (status == PARACONV_OK && own == PARACONV_OK)
    status = gather(transport, mine, bytes, sizes, (int32_t *)(sizes + transport->ranks), &found,
                    &size, error);
  free(sizes);
  if (status != PARACONV_OK || own != PARACONV_OK) {
    free(found);
    return status;
  }
  *all = found;
  *total = size;
  return PARACONV_OK;
}

void paraconv_gather_free(void *all) { free(all); }
