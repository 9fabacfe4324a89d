/* Fields that are spread over ranks: who sends which samples to whom, how the ranks of a host share
 * it, and the communication itself, over a transport that the caller fills in. With MPI, use
 * paraconv_mpi.h instead. */
#ifndef PARACONV_EXCHANGE_H
#define PARACONV_EXCHANGE_H

#include "paraconv.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A box of the field that one rank holds. A rank may have any number, and they may overlap. */
typedef struct paraconv_piece {
  int32_t rank;
  paraconv_box owned; /* within `held`; may be empty */
  paraconv_box held;  /* with its ghost layers, which count only where no piece owns a sample */
} paraconv_piece;

/* Samples that a rank must see, such as a box from paraconv_plan_source_boxes. */
typedef struct paraconv_need {
  int32_t rank;
  paraconv_box box;
} paraconv_need;

typedef struct paraconv_transfer {
  int64_t piece; /* the index of the piece that gives the samples */
  int32_t from_rank;
  int32_t to_rank;
  paraconv_box box;
} paraconv_transfer;

/* The transfers to and from `rank`, given the same pieces and needs on all ranks, the needs sorted
 * by rank. No sample reaches a rank twice, or one that owns it. Two ranks list the transfers from
 * one to the other in the same order. Release them with paraconv_exchange_free. */
PARACONV_API paraconv_status paraconv_exchange_plan(const paraconv_piece *pieces,
                                                    int64_t piece_count, const paraconv_need *needs,
                                                    int64_t need_count, int32_t rank,
                                                    paraconv_transfer **transfers, int64_t *count,
                                                    paraconv_error *error);
PARACONV_API void paraconv_exchange_free(paraconv_transfer *transfers);

/* Whether every sample of `box` lies in one of `boxes`. */
PARACONV_API paraconv_status paraconv_boxes_cover(const paraconv_box *boxes, int64_t count,
                                                  const paraconv_box *box, int32_t *covered,
                                                  paraconv_error *error);

/* Copies into `target` the samples and components that it shares with `source`. All views are on
 * the host and of one type. */
PARACONV_API paraconv_status paraconv_field_copy(const paraconv_field *source,
                                                 const paraconv_view *target,
                                                 paraconv_error *error);

typedef struct paraconv_copy {
  paraconv_field source; /* without views, the target is only read */
  paraconv_view target;
  paraconv_range *ranges; /* NULL, or gets the target's */
  const uint8_t *flags;   /* NULL, or one for each sample of the target, x fastest */
  uint32_t skip_bits;     /* the ranges leave out the samples with any of these flags */
} paraconv_copy;

/* paraconv_field_copy for each, in any order, on the context's threads. Without a context, the
 * calling thread does it all. */
PARACONV_API paraconv_status paraconv_copy_fields(paraconv_context *context,
                                                  const paraconv_copy *copies, int64_t count,
                                                  paraconv_error *error);

/* What a rank tells the others about where it runs. */
typedef struct paraconv_process {
  const char *host;
  const char *visible_gpus; /* its CUDA_VISIBLE_DEVICES; NULL where that is not set */
  const int32_t *cores;     /* its affinity mask, as rising core numbers */
  int32_t core_count;
} paraconv_process;

/* Sets the placement's rank_in_host and ranks_in_host for `rank`, keeping its two limits, and gives
 * the rank's share of the cores, at least 1. Only ranks that see the same GPUs are counted, so
 * where those differ, also set the context's host_memory. paraconv_place_ranks does. */
PARACONV_API paraconv_status paraconv_share_host(const paraconv_process *processes, int32_t count,
                                                 int32_t rank, paraconv_placement *placement,
                                                 int32_t *threads, paraconv_error *error);

/* ---- Communication ---- */

typedef struct paraconv_message {
  int32_t peer;
  int32_t incoming;
  void *data;
  int32_t bytes;
} paraconv_message;

/* How ranks talk. Each call returns 0 on success. None is made where there is one rank. */
typedef struct paraconv_transport {
  size_t struct_size;
  void *user;
  int32_t rank, ranks;
  /* Collective: each value becomes its least over the ranks. */
  int (*minimum)(void *user, int64_t *values, int32_t count);
  /* Collective: rank r's bytes[r] bytes reach offsets[r] of `all`, on every rank. */
  int (*all_gather)(void *user, const void *mine, void *all, const int32_t *bytes,
                    const int32_t *offsets);
  /* Moves all the messages. Two ranks list those from one to the other in the same order. */
  int (*exchange)(void *user, const paraconv_message *messages, int64_t count);
} paraconv_transport;

/* The calls that take a transport are collective, and give the same status on all ranks. */

/* Makes one rank's failure everyone's, so that none is left waiting. `error` brings the message of
 * `status`, and leaves with the lowest failed rank's. That names `culprit`, or that rank itself if
 * it is negative. Cancelling counts only if nothing else failed. */
PARACONV_API paraconv_status paraconv_agree(const paraconv_transport *transport,
                                            paraconv_status status, int32_t culprit,
                                            paraconv_error *error);

/* All ranks' bytes, one rank after the other, up to 2 GiB. Release them with paraconv_gather_free.
 */
PARACONV_API paraconv_status paraconv_gather(const paraconv_transport *transport, const void *mine,
                                             int64_t bytes, void **all, int64_t *total,
                                             paraconv_error *error);
PARACONV_API void paraconv_gather_free(void *all);

/* paraconv_share_host among the transport's ranks, within their cgroups' limits. It also sets
 * `host_memory`, and `gpu_sharers` by the GPUs' UUIDs, which starts the CUDA driver on ranks that
 * may use one. It sets `threads` only if that is 0 and the rank does not get all its cores. */
PARACONV_API paraconv_status paraconv_place_ranks(const paraconv_transport *transport,
                                                  paraconv_context_options *options,
                                                  paraconv_error *error);

/* The halos of any number of fields, which travel together. */
typedef struct paraconv_halos paraconv_halos;

PARACONV_API paraconv_status paraconv_halos_create(int32_t rank, paraconv_halos **halos,
                                                   paraconv_error *error);
/* Adds a transfer to or from this rank. One from it is packed from the host views of `source` at
 * once. For one to it, `received` tells where the samples will be until `halos` is destroyed. */
PARACONV_API paraconv_status paraconv_halos_add(paraconv_halos *halos,
                                                const paraconv_transfer *transfer,
                                                const paraconv_field *source, paraconv_type type,
                                                int64_t components, paraconv_view *received,
                                                paraconv_error *error);
/* Once. `bytes`, if not NULL, gets what this rank sent and what it received. */
PARACONV_API paraconv_status paraconv_halos_exchange(const paraconv_transport *transport,
                                                     paraconv_halos *halos, int64_t bytes[2],
                                                     paraconv_error *error);
PARACONV_API void paraconv_halos_destroy(paraconv_halos *halos);

/* The box that a rank computes under a global plan, which may be empty. A job with another box
 * costs one more exchange, and cannot have ranges or tallies. */
PARACONV_API paraconv_status paraconv_plan_share(const paraconv_plan *plan, int32_t rank,
                                                 int32_t ranks, paraconv_box *box,
                                                 paraconv_error *error);

/* paraconv_execute for a field that is spread over ranks, which all have the same plan. Each job
 * has its rank's box, which may be empty, and its rank's views alone. What these hold outside the
 * box counts only where no rank's box has the sample, so ghost layers need no update. An output may
 * overlap an input: it is then written only once every rank has succeeded. */
PARACONV_API paraconv_status paraconv_execute_collective(
    const paraconv_transport *transport, paraconv_context *context, const paraconv_plan *plan,
    const paraconv_job *job, paraconv_report *report, paraconv_error *error);

#ifdef __cplusplus
}
#endif

#endif
