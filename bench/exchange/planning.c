/* Times what one of 4,096 simulated ranks does to plan a halo exchange on a periodic grid. */
#include <paraconv_exchange.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SIDE = 16, RANKS = SIDE * SIDE * SIDE, PIECE = 64, HOST_RANKS = 8, HOST_CORES = 64 };
enum { LENGTH = SIDE * PIECE };
enum { SAMPLED_RANKS = 65 }; /* evenly spaced, so corners, faces and the inside are all met */

static paraconv_error error;
static paraconv_piece pieces[RANKS];
static paraconv_box owned[RANKS];
static paraconv_need needs[RANKS * PARACONV_MAX_SOURCE_BOXES];
static paraconv_process processes[RANKS];
static const paraconv_box domain = {{0, 0, 0}, {LENGTH, LENGTH, LENGTH}};

static void check(paraconv_status status) {
  if (status == PARACONV_OK)
    return;
  fprintf(stderr, "%s\n", error.message);
  exit(EXIT_FAILURE);
}

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static void make_ranks(void) {
  static char hosts[RANKS / HOST_RANKS][16];
  static int32_t cores[HOST_CORES];
  for (int32_t core = 0; core < HOST_CORES; core++)
    cores[core] = core;
  for (int32_t rank = 0; rank < RANKS; rank++) {
    for (int axis = 0, rest = rank; axis < 3; axis++, rest /= SIDE) {
      owned[rank].begin[axis] = (int64_t)(rest % SIDE) * PIECE;
      owned[rank].end[axis] = owned[rank].begin[axis] + PIECE;
    }
    pieces[rank] = (paraconv_piece){rank, owned[rank], owned[rank]};
    snprintf(hosts[rank / HOST_RANKS], sizeof *hosts, "node%04d", rank / HOST_RANKS);
    processes[rank] = (paraconv_process){hosts[rank / HOST_RANKS], NULL, cores, HOST_CORES};
  }
}

static paraconv_plan *make_plan(int radius) {
  const double width = 2.0 * radius + 1;
  const paraconv_kernel_options box = {
      .struct_size = sizeof box, .shape = PARACONV_BOX, .width = {width, width, width}};
  const paraconv_plan_options grid = {
      .struct_size = sizeof grid,
      .domain = domain,
      .boundary = {PARACONV_PERIODIC, PARACONV_PERIODIC, PARACONV_PERIODIC}};
  paraconv_kernel *kernel = NULL;
  paraconv_plan *plan = NULL;
  check(paraconv_kernel_create(&box, &kernel, &error));
  check(paraconv_plan_create(kernel, &grid, &plan, &error));
  paraconv_kernel_destroy(kernel);
  return plan;
}

/* The calls that the filter makes. Returns the samples that the rank receives. */
static int64_t plan_rank(const paraconv_plan *plan, int32_t rank) {
  paraconv_placement placement = {0};
  int32_t threads = 0;
  int32_t covered = 0;
  check(paraconv_share_host(processes, RANKS, rank, &placement, &threads, &error));
  check(paraconv_boxes_cover(owned, RANKS, &domain, &covered, &error));
  int64_t need_count = 0;
  for (int32_t other = 0; other < RANKS; other++) {
    paraconv_box boxes[PARACONV_MAX_SOURCE_BOXES];
    int32_t count = 0;
    check(paraconv_plan_source_boxes(plan, &owned[other], boxes, &count, &error));
    for (int32_t i = 0; i < count; i++)
      needs[need_count++] = (paraconv_need){other, boxes[i]};
  }
  paraconv_transfer *transfers = NULL;
  int64_t count = 0;
  check(paraconv_exchange_plan(pieces, RANKS, needs, need_count, rank, &transfers, &count, &error));
  int64_t received = 0;
  for (int64_t i = 0; i < count; i++) {
    int64_t samples = transfers[i].to_rank == rank;
    for (int axis = 0; axis < 3; axis++)
      samples *= transfers[i].box.end[axis] - transfers[i].box.begin[axis];
    received += samples;
  }
  paraconv_exchange_free(transfers);
  return received;
}

static int compare(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(void) {
  make_ranks();
  puts("| Radius | Neighbours | Planning, median ms | Slowest ms |\n|---|---|---|---|");
  const int radii[] = {4, 40, 100};
  for (int i = 0; i < 3; i++) {
    paraconv_plan *plan = make_plan(radii[i]);
    const int64_t reach = PIECE + 2 * radii[i];
    double times[SAMPLED_RANKS];
    for (int32_t sample = 0; sample < SAMPLED_RANKS; sample++) {
      const double start = milliseconds();
      const int64_t received = plan_rank(plan, sample * (RANKS - 1) / (SAMPLED_RANKS - 1));
      times[sample] = milliseconds() - start;
      if (received != reach * reach * reach - (int64_t)PIECE * PIECE * PIECE) {
        fprintf(stderr, "%" PRId64 " samples are not the halo.\n", received);
        return EXIT_FAILURE;
      }
    }
    qsort(times, SAMPLED_RANKS, sizeof *times, compare);
    const int across = 1 + 2 * ((radii[i] + PIECE - 1) / PIECE);
    printf("| %d | %d | %.2f | %.2f |\n", radii[i], across * across * across - 1,
           times[SAMPLED_RANKS / 2], times[SAMPLED_RANKS - 1]);
    paraconv_plan_destroy(plan);
  }
  return EXIT_SUCCESS;
}
