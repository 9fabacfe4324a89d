/* Moving a field from one partition to another, for the ranks that share a transform or a loop.
 *
 * Each move starts with a roll call. A rank that has ended its job, well or not, or that had no
 * share in it, answers those in pc_finish_moves. So none waits for one that has failed. */
#ifndef PARACONV_MOVES_H
#define PARACONV_MOVES_H

#include "engine/context.h"
#include "parallel/transport.h"

typedef struct pc_mover {
  pc_partners partners;
  const paraconv_transport *transport;
  paraconv_context *context;
  void *stream;
  bool stopped;     /* all ranks know of a failure */
  int64_t bytes[2]; /* sent and received */
} pc_mover;

pc_mover pc_mover_of(const paraconv_transport *transport, paraconv_context *context, void *stream);

/* Collective, outside a job. */
paraconv_status pc_move_field(pc_mover *mover, const pc_move *move, paraconv_error *error);

/* Collective: makes this rank's `status` everyone's, once all have made their last move. */
paraconv_status pc_finish_moves(pc_mover *mover, paraconv_status status, paraconv_error *error);

#endif
