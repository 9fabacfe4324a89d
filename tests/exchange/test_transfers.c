/* Exchange plans of random pieces, checked sample by sample against what each rank must get. */
#include "harness.h"

#include <paraconv_exchange.h>

enum { SIDE = 8, SAMPLES = SIDE * SIDE * SIDE, MOST_RANKS = 7, MOST_BOXES = 14 };

typedef struct world {
  int32_t ranks;
  paraconv_piece pieces[MOST_BOXES];
  paraconv_need needs[MOST_BOXES];
  int64_t piece_count;
  int64_t need_count;
  paraconv_transfer *transfers[MOST_RANKS];
  int64_t transfer_count[MOST_RANKS];
} world;

static bool holds(const paraconv_box *box, int sample) {
  for (int axis = 0; axis < 3; axis++, sample /= SIDE)
    if (sample % SIDE < box->begin[axis] || sample % SIDE >= box->end[axis])
      return false;
  return true;
}

/* Now and then it is empty. */
static paraconv_box random_box(void) {
  paraconv_box box;
  for (int axis = 0; axis < 3; axis++) {
    box.begin[axis] = one_in(2) ? 0 : random_int(0, SIDE - 1);
    box.end[axis] = one_in(2) ? SIDE : random_int(box.begin[axis], SIDE);
  }
  return box;
}

static void release(void *transfers) { paraconv_exchange_free(transfers); }

static world *random_world(void) {
  world *w = SCRATCH(world, 1);
  w->ranks = (int32_t)random_int(1, MOST_RANKS);
  for (int32_t rank = 0; rank < w->ranks; rank++) {
    for (int64_t n = random_int(0, 2); n > 0; n--) {
      paraconv_piece piece = {.rank = rank, .held = random_box()};
      piece.owned = piece.held;
      piece.owned.begin[random_int(0, 2)] += random_int(0, 2);
      w->pieces[w->piece_count++] = piece;
    }
    for (int64_t n = random_int(0, 2); n > 0; n--)
      w->needs[w->need_count++] = (paraconv_need){rank, random_box()};
  }
  for (int32_t rank = 0; rank < w->ranks; rank++) {
    CHECK_OK(paraconv_exchange_plan(w->pieces, w->piece_count, w->needs, w->need_count, rank,
                                    &w->transfers[rank], &w->transfer_count[rank], LAST_ERROR));
    at_end_of_case(release, w->transfers[rank]);
  }
  return w;
}

/* From the best source to none. */
typedef enum source { OWN, OWNER, OWN_GHOST, GHOST, NOWHERE } source;

static source source_in(const paraconv_piece *piece, int32_t rank, int sample) {
  if (holds(&piece->owned, sample))
    return piece->rank == rank ? OWN : OWNER;
  if (holds(&piece->held, sample))
    return piece->rank == rank ? OWN_GHOST : GHOST;
  return NOWHERE;
}

static void check_sample(const world *w, int32_t rank, int sample) {
  bool needed = false;
  for (int64_t i = 0; i < w->need_count; i++)
    needed = needed || (w->needs[i].rank == rank && holds(&w->needs[i].box, sample));
  source best = NOWHERE;
  for (int64_t i = 0; i < w->piece_count; i++)
    if (source_in(&w->pieces[i], rank, sample) < best)
      best = source_in(&w->pieces[i], rank, sample);

  int arrivals = 0;
  for (int64_t i = 0; i < w->transfer_count[rank]; i++) {
    const paraconv_transfer *transfer = &w->transfers[rank][i];
    if (transfer->to_rank != rank || !holds(&transfer->box, sample))
      continue;
    arrivals++;
    CHECK(w->pieces[transfer->piece].rank == transfer->from_rank);
    CHECK(source_in(&w->pieces[transfer->piece], rank, sample) == best);
  }
  CHECK(arrivals == (needed && (best == OWNER || best == GHOST)));
}

TEST_CASES(transfers, a_needed_sample_comes_once_from_its_best_source_and_no_other_comes, 400) {
  const world *w = random_world();
  for (int32_t rank = 0; rank < w->ranks; rank++)
    for (int sample = 0; sample < SAMPLES; sample++)
      check_sample(w, rank, sample);
}

/* The next transfer between two ranks in the list of `rank`, or NULL. */
static const paraconv_transfer *next_between(const world *w, int32_t rank, int32_t from, int32_t to,
                                             int64_t *cursor) {
  while (*cursor < w->transfer_count[rank]) {
    const paraconv_transfer *transfer = &w->transfers[rank][(*cursor)++];
    if (transfer->from_rank == from && transfer->to_rank == to)
      return transfer;
  }
  return NULL;
}

TEST_CASES(transfers, sender_and_receiver_list_the_same_messages_in_the_same_order, 400) {
  const world *w = random_world();
  for (int32_t from = 0; from < w->ranks; from++)
    for (int32_t to = 0; to < w->ranks; to++)
      for (int64_t i = 0, j = 0;;) {
        const paraconv_transfer *sent = next_between(w, from, from, to, &i);
        const paraconv_transfer *received = next_between(w, to, from, to, &j);
        if (!sent && !received)
          break;
        CHECK(sent && received && sent->piece == received->piece);
        CHECK(memcmp(&sent->box, &received->box, sizeof sent->box) == 0);
      }
}

TEST_CASES(transfers, boxes_cover_a_box_only_if_they_hold_each_sample, 1000) {
  paraconv_box boxes[MOST_BOXES];
  const int64_t count = random_int(0, MOST_BOXES);
  for (int64_t i = 0; i < count; i++)
    boxes[i] = random_box();
  const paraconv_box box = random_box();
  bool expected = true;
  for (int sample = 0; sample < SAMPLES; sample++) {
    bool found = !holds(&box, sample);
    for (int64_t i = 0; i < count; i++)
      found = found || holds(&boxes[i], sample);
    expected = expected && found;
  }
  int32_t covered = -1;
  CHECK_OK(paraconv_boxes_cover(boxes, count, &box, &covered, LAST_ERROR));
  CHECK(covered == expected);
}

TEST(transfers, needs_out_of_order_are_refused) {
  const paraconv_need needs[] = {{.rank = 1}, {.rank = 0}};
  paraconv_transfer *transfers = NULL;
  int64_t count = -1;
  CHECK_FAILS(paraconv_exchange_plan(NULL, 0, needs, 2, 0, &transfers, &count, LAST_ERROR),
              PARACONV_INVALID, "sorted");
  CHECK(!transfers && count == 0);
}
