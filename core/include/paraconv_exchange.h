/* Geometry for convolving a field that is spread over ranks: who sends which samples to whom, and
 * how the ranks of a host share it. Nothing here communicates; the caller moves the bytes. */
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

/* What a rank tells the others about where it runs. */
typedef struct paraconv_process {
  const char *host;
  const char *visible_gpus; /* its CUDA_VISIBLE_DEVICES; NULL where that is not set */
  const int32_t *cores;     /* its affinity mask, as rising core numbers */
  int32_t core_count;
} paraconv_process;

/* Sets the placement's rank_in_host and ranks_in_host for `rank`, keeping its two limits, and gives
 * the rank's share of the cores, at least 1. Ranks that see different GPUs do not share one. */
PARACONV_API paraconv_status paraconv_share_host(const paraconv_process *processes, int32_t count,
                                                 int32_t rank, paraconv_placement *placement,
                                                 int32_t *threads, paraconv_error *error);

#ifdef __cplusplus
}
#endif

#endif
