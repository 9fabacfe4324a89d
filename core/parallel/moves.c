/* Moving a field from one partition to another. */
#include "parallel/moves.h"

#include "base/view.h"
#include "parallel/buffers.h"

#include <stdlib.h>

/* What a rank tells the others of its move. */
typedef struct outline {
  paraconv_box from, to[PARACONV_MAX_SOURCE_BOXES];
} outline;

typedef struct moving {
  pc_mover *mover;
  pc_lane *lane; /* NULL outside a job */
  const pc_move *move;
  outline *all;
  paraconv_piece *pieces;
  paraconv_need *needs;
  paraconv_transfer *transfers;
  int64_t count;
  paraconv_view *buffers; /* one for each transfer */
  paraconv_halos *halos;
} moving;

static paraconv_status copy(const moving *work, const paraconv_view *from, const paraconv_view *to,
                            paraconv_error *error) {
  return work->lane ? pc_copy_across(work->lane, from, to, error)
                    : pc_buffer_copy(work->mover->context, work->mover->stream, from, to, error);
}

static paraconv_status unpack(const moving *work, const paraconv_view *from,
                              paraconv_error *error) {
  for (int i = 0; i < work->move->count; i++)
    PC_TRY(copy(work, from, &work->move->to[i], error));
  return PARACONV_OK;
}

static paraconv_status plan(moving *work, paraconv_error *error) {
  const paraconv_transport *transport = work->mover->transport;
  const size_t ranks = (size_t)transport->ranks;
  work->pieces = calloc(ranks, sizeof *work->pieces);
  work->needs = calloc(ranks * PARACONV_MAX_SOURCE_BOXES, sizeof *work->needs);
  if (!work->pieces || !work->needs)
    return PC_NO_MEMORY(error, "the plan of a move");
  int64_t needs = 0;
  for (int32_t rank = 0; rank < transport->ranks; rank++) {
    const outline *each = &work->all[rank];
    work->pieces[rank] = (paraconv_piece){rank, each->from, each->from};
    for (int i = 0; i < PARACONV_MAX_SOURCE_BOXES; i++)
      if (!pc_box_empty(&each->to[i]))
        work->needs[needs++] = (paraconv_need){rank, each->to[i]};
  }
  return paraconv_exchange_plan(work->pieces, transport->ranks, work->needs, needs, transport->rank,
                                &work->transfers, &work->count, error);
}

static paraconv_status pack(moving *work, paraconv_error *error) {
  const pc_move *move = work->move;
  const int32_t rank = work->mover->transport->rank;
  PC_TRY(plan(work, error));
  PC_TRY(paraconv_halos_create(rank, &work->halos, error));
  work->buffers = calloc((size_t)work->count + 1, sizeof *work->buffers);
  if (!work->buffers)
    return PC_NO_MEMORY(error, "the plan of a move");
  for (int64_t t = 0; t < work->count; t++) {
    const bool sends = work->transfers[t].from_rank == rank;
    const paraconv_view *like = sends ? &move->from : move->to;
    PC_TRY(pc_halos_reserve(work->halos, &work->transfers[t], like->type, like->components,
                            &work->buffers[t], error));
    if (sends)
      PC_TRY(copy(work, &move->from, &work->buffers[t], error));
  }
  return unpack(work, &move->from, error);
}

/* All ranks fail together, or none does. */
static paraconv_status exchange(moving *work, paraconv_error *error) {
  pc_mover *mover = work->mover;
  outline own = {.from = work->move->from.box};
  for (int i = 0; i < work->move->count; i++)
    own.to[i] = work->move->to[i].box;
  void *all = NULL;
  int64_t size = 0, bytes[2] = {0};
  PC_TRY(paraconv_gather(mover->transport, &own, sizeof own, &all, &size, error));
  work->all = all;
  PC_TRY_TOGETHER(mover->transport, pack(work, error));
  PC_TRY(paraconv_halos_exchange(mover->transport, work->halos, bytes, error));
  mover->bytes[0] += bytes[0], mover->bytes[1] += bytes[1];
  return PARACONV_OK;
}

static paraconv_status run_move(pc_mover *mover, pc_lane *lane, const pc_move *move,
                                paraconv_error *error) {
  moving work = {.mover = mover, .lane = lane, .move = move};
  paraconv_status status = exchange(&work, error);
  mover->stopped = status != PARACONV_OK;
  for (int64_t t = 0; t < work.count && status == PARACONV_OK; t++)
    if (work.transfers[t].to_rank == mover->transport->rank)
      status = unpack(&work, &work.buffers[t], error);
  paraconv_halos_destroy(work.halos);
  paraconv_exchange_free(work.transfers);
  paraconv_gather_free(work.all);
  free(work.buffers);
  free(work.needs);
  free(work.pieces);
  return status;
}

typedef enum answer { FAILED, MOVING, FINISHED } answer;

/* Gives the least of the ranks' answers. */
static paraconv_status call_the_roll(pc_mover *mover, int64_t *least, paraconv_error *error) {
  const paraconv_status status = pc_minimum(mover->transport, least, 1, error);
  mover->stopped = status != PARACONV_OK;
  return status;
}

static paraconv_status move_together(pc_partners *partners, pc_lane *lane, const pc_move *move,
                                     paraconv_error *error) {
  pc_mover *mover = (pc_mover *)partners;
  int64_t least = MOVING;
  partners->met = true;
  PC_TRY(call_the_roll(mover, &least, error));
  if (least == MOVING)
    return run_move(mover, lane, move, error);
  mover->stopped = true;
  return paraconv_agree(mover->transport, PARACONV_OK, -1, error);
}

pc_mover pc_mover_of(const paraconv_transport *transport, paraconv_context *context, void *stream) {
  return (pc_mover){{transport->rank, transport->ranks, .move = move_together},
                    transport,
                    context,
                    .stream = stream};
}

paraconv_status pc_move_field(pc_mover *mover, const pc_move *move, paraconv_error *error) {
  return move_together(&mover->partners, NULL, move, error);
}

paraconv_status pc_finish_moves(pc_mover *mover, paraconv_status status, paraconv_error *error) {
  while (!mover->stopped) {
    int64_t least = status == PARACONV_OK ? FINISHED : FAILED;
    PC_TRY(call_the_roll(mover, &least, error));
    if (least != MOVING)
      return paraconv_agree(mover->transport, status, -1, error);
    status = run_move(mover, NULL, &(const pc_move){0}, error);
  }
  return status;
}
