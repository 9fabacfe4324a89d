/* Ranks on simulated hosts get the right GPU and their share of the cores. */
#include "harness.h"

#include <paraconv_exchange.h>

static const int32_t CORES[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

typedef struct share {
  int32_t gpu;
  int32_t sharers;
  int32_t threads;
} share;

static share share_of(const paraconv_process *processes, int64_t count, int32_t rank,
                      paraconv_placement limits, int32_t visible_gpus) {
  share got = {0};
  CHECK_OK(paraconv_share_host(processes, (int32_t)count, rank, &limits, &got.threads, LAST_ERROR));
  CHECK_OK(paraconv_place(&limits, visible_gpus, &got.gpu, &got.sharers, LAST_ERROR));
  return got;
}

static const paraconv_placement NO_LIMITS = {0};

TEST(hosts, ranks_that_alternate_between_hosts_spread_over_the_gpus) {
  const paraconv_process ranks[] = {{.host = "n1"}, {.host = "n2"}, {.host = "n1"}, {.host = "n2"}};
  const int32_t expected[] = {0, 0, 1, 1};
  for (int32_t rank = 0; rank < 4; rank++) {
    const share got = share_of(ranks, 4, rank, NO_LIMITS, 2);
    CHECK(got.gpu == expected[rank] && got.sharers == 1);
  }
}

TEST(hosts, names_are_compared_whole) {
  const paraconv_process ranks[] = {{.host = "node1"}, {.host = "node10"}, {.host = "node"}};
  for (int32_t rank = 0; rank < 3; rank++)
    CHECK(share_of(ranks, 3, rank, NO_LIMITS, 4).gpu == 0);
}

TEST(hosts, limits_per_host_choose_the_first_gpus_and_ranks) {
  paraconv_process ranks[6];
  for (int i = 0; i < 6; i++)
    ranks[i] = (paraconv_process){.host = "n"};
  const paraconv_placement limits = {.gpus_per_host = 2, .gpu_ranks_per_host = 3};
  const int32_t expected[] = {0, 1, 0, -1, -1, -1};
  for (int32_t rank = 0; rank < 6; rank++)
    CHECK(share_of(ranks, 6, rank, limits, 4).gpu == expected[rank]);
  CHECK(share_of(ranks, 6, 0, limits, 4).sharers == 2);
  CHECK(share_of(ranks, 6, 1, limits, 4).sharers == 1);
}

TEST(hosts, a_rank_that_is_shown_its_own_gpu_has_all_its_memory) {
  const paraconv_process ranks[] = {{.host = "n", .visible_gpus = "0"},
                                    {.host = "n", .visible_gpus = "1"},
                                    {.host = "n", .visible_gpus = "2"},
                                    {.host = "n", .visible_gpus = "2"}};
  const int32_t sharers[] = {1, 1, 2, 2};
  for (int32_t rank = 0; rank < 4; rank++) {
    const share got = share_of(ranks, 4, rank, NO_LIMITS, 1);
    CHECK(got.gpu == 0 && got.sharers == sharers[rank]);
    const share limited =
        share_of(ranks, 4, rank, (paraconv_placement){.gpu_ranks_per_host = 2}, 1);
    CHECK(limited.gpu == (rank < 2 ? 0 : -1));
  }
}

TEST_CASES(hosts, unbound_ranks_divide_the_cores, 20) {
  const int32_t count = (int32_t)number + 1;
  paraconv_process ranks[21];
  for (int32_t i = 0; i <= count; i++)
    ranks[i] = (paraconv_process){i < count ? "n1" : "n2", NULL, CORES, 16};
  int32_t total = 0;
  for (int32_t rank = 0; rank < count; rank++) {
    const int32_t threads = share_of(ranks, count + 1, rank, NO_LIMITS, 1).threads;
    CHECK(threads >= 1 && threads >= 16 / count && threads <= 16 / count + 1);
    total += threads;
  }
  CHECK(total == (count < 16 ? 16 : count));
  CHECK(share_of(ranks, count + 1, count, NO_LIMITS, 1).threads == 16);
}

TEST(hosts, bound_ranks_share_only_their_own_cores) {
  const paraconv_process ranks[] = {{"n", NULL, CORES, 8},
                                    {"n", NULL, CORES + 8, 6},
                                    {"n", NULL, CORES, 8},
                                    {"n", NULL, CORES + 14, 2}};
  const int32_t expected[] = {4, 6, 4, 2};
  for (int32_t rank = 0; rank < 4; rank++)
    CHECK(share_of(ranks, 4, rank, NO_LIMITS, 1).threads == expected[rank]);
}

TEST(hosts, a_rank_past_the_list_is_refused) {
  const paraconv_process only = {.host = "n"};
  paraconv_placement placement = {0};
  int32_t threads = 0;
  CHECK_FAILS(paraconv_share_host(&only, 1, 1, &placement, &threads, LAST_ERROR), PARACONV_INVALID,
              "Rank 1");
}
