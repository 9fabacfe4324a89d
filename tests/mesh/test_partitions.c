/* Any partition gives the bits of the whole. */
#include "cloud.h"

static cloud random_cloud(int64_t number) {
  const double sigma = pow(10, random_real(-2.5, 0));
  cloud c = number % 5 == 4 ? globe_cloud(6000, 3, 2 * sigma)
                            : graded_cloud(6000, 3 - (int)(number % 5 / 2), 30, 3, sigma);
  c.mesh.dimensions = one_in(2) ? 3 : 0;
  c.east_north = c.mesh.on_globe && one_in(2);
  c.plan.operation_name = (const char *[]){NULL, "variance", "subfilter_stress"}[number % 3];
  c.plan.missing = (paraconv_missing)random_int(0, 2);
  if (one_in(5) && sigma < 0.3)
    c.kernel.shape = one_in(2) ? PARACONV_BOX : PARACONV_SPHERE;
  if (one_in(3))
    c.plan.boundary[0] = PARACONV_PERIODIC;
  c.weights = one_in(2) ? SCRATCH(double, c.count) : NULL;
  c.levels = one_in(4) ? SCRATCH(double, c.count) : NULL;
  for (int64_t i = 0; i < c.count; i++) {
    if (c.weights)
      c.weights[i] = i % 1000 ? random_real(0, 2) : 1e7;
    if (c.levels)
      c.levels[i] = (double)(i % 2);
    if (number % 2 && c.positions[3 * i + 1] > 0.7)
      c.values[3 * i + i % 3] = NAN;
  }
  return c;
}

static void append(cloud *part, int64_t *origins, const cloud *whole, int64_t i, double size) {
  const int64_t at = part->count++;
  origins[at] = i;
  memcpy(part->positions + 3 * at, whole->positions + 3 * i, 3 * sizeof(double));
  memcpy(part->values + 3 * at, whole->values + 3 * i, 3 * sizeof(double));
  part->sizes[at] = size;
  if (whole->weights)
    part->weights[at] = whole->weights[i];
  if (whole->levels)
    part->levels[at] = whole->levels[i];
}

/* In slabs or at random. Some samples are shared by two ranks, and some have ghosts. */
static void cut(const cloud *whole, int ranks, bool slabs, cloud *parts, int64_t **origins) {
  const int64_t room = 3 * whole->count;
  for (int rank = 0; rank < ranks; rank++) {
    cloud *part = &parts[rank];
    *part = *whole;
    part->count = 0;
    part->positions = SCRATCH(double, 3 * room), part->values = SCRATCH(double, 3 * room);
    part->sizes = SCRATCH(double, room);
    part->weights = whole->weights ? SCRATCH(double, room) : NULL;
    part->levels = whole->levels ? SCRATCH(double, room) : NULL;
    origins[rank] = SCRATCH(int64_t, room);
  }
  const int first = ranks > 2 && one_in(2); /* rank 0 may stay empty */
  for (int64_t i = whole->count - 1; i >= 0; i--) {
    const int other = (int)random_int(first, ranks - 1);
    const int rank =
        slabs ? first + (int)(sqrt(fabs(whole->positions[3 * i])) * 0.999 * (ranks - first))
              : (int)random_int(first, ranks - 1);
    const double share = one_in(20) ? whole->sizes[i] / 4 : 0;
    append(&parts[rank], origins[rank], whole, i, whole->sizes[i] - share);
    if (share > 0 || one_in(30))
      append(&parts[other], origins[other], whole, i, share);
  }
}

static bool same(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

TEST_CASES(partitions, give_the_same_bits, 45) {
  const cloud whole = random_cloud(number);
  const outcome wanted = filtered(&whole);
  const int ranks = (int)random_int(1, MOST_RANKS);
  cloud parts[MOST_RANKS];
  int64_t *origins[MOST_RANKS];
  outcome got[MOST_RANKS];
  paraconv_context_options options[MOST_RANKS];
  for (int rank = 0; rank < ranks; rank++)
    options[rank] =
        (paraconv_context_options){sizeof *options, back_end(), .threads = 1 + rank % 3};
  cut(&whole, ranks, number % 4, parts, origins);
  filter_as_ranks(parts, options, got, ranks);
  const int widths[3][5] = {{3, 3}, {3}, {3, 6, 1, 1, 6}};
  for (int rank = 0; rank < ranks; rank++) {
    CHECK_THAT(got[rank].status == PARACONV_OK, "%s", got[rank].error.message);
    for (int array = 0; array < LENGTH(*widths); array++)
      for (int64_t k = 0, width = widths[number % 3][array]; k < parts[rank].count * width; k++) {
        const double whole_value =
            wanted.arrays[array][origins[rank][k / width] * width + k % width];
        CHECK_THAT(same(got[rank].arrays[array][k], whole_value),
                   "output %d on rank %d of %d, %s: %a, not %a", array, rank, ranks,
                   wanted.report.method, got[rank].arrays[array][k], whole_value);
      }
  }
}

TEST_CASES(partitions, exchange_far_less_than_the_mesh, 3) {
  const cloud whole = graded_cloud(200000, 2, 1, 3, (double[]){0.0005, 0.02, 10}[number]);
  cloud parts[2] = {whole, whole};
  parts[0].count = parts[1].count = whole.count / 2;
  parts[1].positions += 3 * parts[0].count;
  for (int64_t i = 0; i < whole.count; i++)
    whole.positions[3 * i] += i < parts[0].count ? 0 : 1;
  const paraconv_context_options options[2] = {{sizeof *options, .device = back_end()},
                                               {sizeof *options, .device = back_end()}};
  outcome got[2];
  filter_as_ranks(parts, options, got, 2);
  CHECK(got[0].status == PARACONV_OK);
  /* The other rank's positions, sizes and values would be 56 bytes each. */
  CHECK_THAT(got[0].report.bytes_received > 0 && got[0].report.bytes_received < 10 * parts[1].count,
             "%" PRId64 " bytes", got[0].report.bytes_received);
}

TEST(partitions, twins_with_other_values_stay_apart_and_copies_count_once) {
  cloud c = graded_cloud(4, 1, 1, 1, 100);
  memcpy(c.positions, (const double[12]){[9] = 1e-3}, 12 * sizeof(double));
  memcpy(c.values, (const double[]){1, 1, 4, 10}, 4 * sizeof(double));
  CHECK(fabs(filtered(&c).arrays[0][0] - 4) < 1e-8);
  c.mesh.repeats_are_copies = 1;
  CHECK(fabs(filtered(&c).arrays[0][0] - 5) < 1e-8);
}

TEST_CASES(partitions, fail_together, 3) {
  cloud parts[2] = {graded_cloud(3000, 2, 1, 1, 0.1), graded_cloud(3000, 2, 1, 1, 0.1)};
  parts[0].weights = parts[0].sizes, parts[1].weights = SCRATCH(double, 3000);
  double *spoilt[] = {&parts[1].positions[4], &parts[1].weights[7], &parts[1].kernel.sigma[0]};
  *spoilt[number] = (double[]){NAN, -1, 0.2}[number];
  const paraconv_context_options options[2] = {{sizeof *options, .device = back_end()},
                                               {sizeof *options, .device = back_end()}};
  outcome got[2];
  filter_as_ranks(parts, options, got, 2);
  for (int rank = 0; rank < 2; rank++)
    CHECK_THAT(got[rank].status == PARACONV_INVALID &&
                   strstr(got[rank].error.message,
                          (const char *[]){"rank 1: Sample 1 lies", "negative", "differ"}[number]),
               "%s", got[rank].error.message);
}

GPU_TEST_CASES(partitions, go_on_when_one_rank_loses_its_gpu, 1) {
  cloud parts[2] = {graded_cloud(120000, 2, 1, 1, 0.02), graded_cloud(120000, 2, 1, 1, 0.02)};
  paraconv_context_options options[2] = {{.struct_size = sizeof *options},
                                         {sizeof *options, .memory_limit = 2 << 20}};
  outcome got[2], wanted[2];
  filter_as_ranks(parts, options, got, 2);
  options[0].device = options[1].device = PARACONV_DEVICE_CPU;
  filter_as_ranks(parts, options, wanted, 2);
  CHECK_THAT(got[0].status == PARACONV_OK, "%s", got[0].error.message);
  CHECK(got[0].report.gpu >= 0 && got[1].report.gpu < 0 && got[1].report.gpu_failed);
  for (int64_t i = 0; i < 2 * parts[0].count; i++)
    CHECK(fabs(got[i % 2].arrays[0][i / 2] - wanted[i % 2].arrays[0][i / 2]) < 1e-9);
}
