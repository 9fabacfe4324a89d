/* The other ranks, to a job whose transforms or loop they share. parallel/ fills this in. */
#ifndef PARACONV_PARTNERS_H
#define PARACONV_PARTNERS_H

#include "engine/backend.h"

/* This rank's part of a field before a move, and the parts that it is to get. */
typedef struct pc_move {
  paraconv_view from, to[PARACONV_MAX_SOURCE_BOXES];
  int count;
} pc_move;

typedef struct pc_partners pc_partners;
struct pc_partners {
  int32_t rank, ranks;
  int32_t sharers; /* the first so many ranks have a share */
  bool met;        /* they have made a move together, so the job cannot start again */
  paraconv_status (*move)(pc_partners *self, pc_lane *lane, const pc_move *move,
                          paraconv_error *error); /* collective; `lane` is NULL between runs */
};

/* Copies the samples that two views of one component share, fast whatever their strides. */
paraconv_status pc_copy_across(pc_lane *lane, const paraconv_view *from, const paraconv_view *to,
                               paraconv_error *error);

#endif
