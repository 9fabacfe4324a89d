/* What simulated processes take of their hosts: under cgroups, and beside other ranks. */
#include "random_problem.h"
#include "seam.h"

#include <paraconv_exchange.h>

#include <ftw.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MIB = 1 << 20, RANKS = 4, PATH = 512 };

static char folder[PATH / 2], mounts[4 * PATH];

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
  return (void)facts, (void)kind, (void)place, remove(path);
}

static void remove_folder(void *path) { nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS); }

/* Both versions side by side, as on hybrid hosts. `root` is the cgroup at the top of each mount. */
static void mount_cgroups(const char *root) {
  snprintf(folder, sizeof folder, "%s", P_tmpdir "/paraconv-cgroups-XXXXXX");
  CHECK(mkdtemp(folder));
  at_end_of_case(remove_folder, folder);
  snprintf(mounts, sizeof mounts,
           "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
           "30 20 0:26 %s %s/v2 rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
           "31 20 0:27 %s %s/cpuset rw - cgroup cgroup rw,cpuset\n"
           "32 20 0:28 %s %s/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
           "33 20 0:29 %s %s/memory rw - cgroup cgroup rw,memory\n",
           root, folder, root, folder, root, folder, root, folder);
}

static void write_file(const char *name, const char *text) {
  char path[PATH];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    mkdir(path, 0700);
  }
  FILE *file = fopen(path, "w");
  CHECK(file);
  fprintf(file, "%s\n", text);
  fclose(file);
}

static paraconv_report report_in(const char *cgroup, paraconv_context_options options) {
  problem *p = new_problem(128, 128, 64);
  use_boundary(p, PARACONV_EXTRAPOLATE); /* which copies each tile */
  random_values(p);
  options.struct_size = sizeof options;
  options.device = PARACONV_DEVICE_CPU;
  setup how = {0};
  const machine pretended = {"n", .cgroup = cgroup, .mounts = mounts};
  seam_machine = &pretended;
  const paraconv_status status = paraconv_context_create(&options, &how.context, LAST_ERROR);
  seam_machine = NULL;
  CHECK_OK(status);
  at_end_of_case(destroy_context, how.context);
  return run_problem(p, &how).report;
}

static const char STEP[] = "5:cpuset:/other\n4:cpu,cpuacct:/job/step\n3:memory:/job/step\n"
                           "0::/job/step\n";

/* Each case allows 2 MiB and two and a half cores. */
TEST_CASES(shares, a_context_stays_within_its_cgroups, 5) {
  static const struct {
    const char *root, *files[4][2];
  } CASES[] = {
      {"/", {{"v2/job/step/memory.max", "2097152"}, {"v2/job/step/cpu.max", "250000 100000"}}},
      {"/",
       {{"v2/job/step/memory.max", "max"},
        {"v2/job/memory.high", "2097152"},
        {"v2/job/step/cpu.max", "800000 100000"},
        {"v2/cpu.max", "25000 10000"}}},
      {"/",
       {{"memory/job/step/memory.limit_in_bytes", "9223372036854771712"},
        {"memory/job/memory.limit_in_bytes", "2097152"},
        {"cpu/job/cpu.cfs_quota_us", "125000"},
        {"cpu/job/cpu.cfs_period_us", "50000"}}},
      {"/job/step",
       {{"memory/memory.limit_in_bytes", "2097152"},
        {"cpu/cpu.cfs_quota_us", "250000"},
        {"cpu/cpu.cfs_period_us", "100000"}}},
      {"/job", {{"v2/step/memory.max", "2097152"}, {"v2/cpu.max", "250000 100000"}}}};
  mount_cgroups(CASES[number].root);
  for (int i = 0; i < 4 && CASES[number].files[i][0]; i++)
    write_file(CASES[number].files[i][0], CASES[number].files[i][1]);
  const paraconv_report fair = report_in(STEP, (paraconv_context_options){0});
  CHECK(fair.threads == 3 && fair.memory_used <= MIB);
  const paraconv_report greedy =
      report_in(STEP, (paraconv_context_options){.threads = 5, .memory_limit = 64 * MIB});
  CHECK(greedy.threads == 5 && greedy.memory_used > MIB && greedy.memory_used <= 2 * MIB);
}

TEST_CASES(shares, no_limit_or_another_cgroups_leaves_the_whole_host, 3) {
  mount_cgroups(number == 2 ? "/jo" : "/");
  write_file("v2/job/step/cpu.max", "max 100000");
  write_file("v2/job/step/memory.max", "");
  write_file("cpu/job/step/cpu.cfs_quota_us", "-1");
  write_file("cpu/job/step/cpu.cfs_period_us", "100000");
  write_file("cpu/other/cpu.cfs_quota_us", "100000");
  write_file("cpu/other/cpu.cfs_period_us", "100000");
  write_file("v2/job/step/inner/memory.max", "2097152");
  if (number == 2)
    write_file("v2/memory.max", "2097152");
  const paraconv_report report = report_in(number ? STEP : NULL, (paraconv_context_options){0});
  CHECK(report.threads == MACHINE_CORES && report.memory_used > 2 * MIB);
}

/* Ranks are threads. They talk by showing each other their buffers. */
typedef struct rank {
  machine where;
  paraconv_context_options options;
  paraconv_status status;
  const void *shown;
} rank;

static rank ranks[RANKS];
static pthread_barrier_t barrier;

static int minimum(void *self, int64_t *values, int32_t count) {
  int64_t own[128];
  ((rank *)self)->shown = memcpy(own, values, (size_t)count * sizeof *own);
  pthread_barrier_wait(&barrier);
  for (int r = 0; r < RANKS; r++)
    for (int32_t i = 0; i < count; i++)
      values[i] = min_of(values[i], ((const int64_t *)ranks[r].shown)[i]);
  pthread_barrier_wait(&barrier);
  ((rank *)self)->shown = NULL;
  return 0;
}

static int all_gather(void *self, const void *mine, void *all, const int32_t *bytes,
                      const int32_t *offsets) {
  ((rank *)self)->shown = mine;
  pthread_barrier_wait(&barrier);
  for (int r = 0; r < RANKS; r++)
    memcpy((char *)all + offsets[r], ranks[r].shown, (size_t)bytes[r]);
  pthread_barrier_wait(&barrier);
  return 0;
}

static int no_exchange(void *self, const paraconv_message *messages, int64_t count) {
  return (void)self, (void)messages, (void)count, 1;
}

static void *place(void *argument) {
  rank *self = argument;
  const paraconv_transport transport = {
      sizeof transport, self, (int32_t)(self - ranks), RANKS, minimum, all_gather, no_exchange};
  seam_machine = self->where.host ? &self->where : NULL;
  self->status = paraconv_place_ranks(&transport, &self->options, NULL);
  return NULL;
}

static void place_all(const machine where[RANKS], paraconv_context_options options) {
  pthread_t threads[RANKS];
  options.struct_size = options.struct_size ? options.struct_size : sizeof options;
  pthread_barrier_init(&barrier, NULL, RANKS);
  for (int r = 0; r < RANKS; r++)
    ranks[r] = (rank){where[r], options, PARACONV_OK, NULL};
  for (int r = 0; r < RANKS; r++)
    CHECK(pthread_create(&threads[r], NULL, place, &ranks[r]) == 0);
  for (int r = 0; r < RANKS; r++)
    pthread_join(threads[r], NULL);
  pthread_barrier_destroy(&barrier);
  for (int r = 0; r < RANKS; r++)
    CHECK(ranks[r].status == PARACONV_OK);
}

#define CHECK_EACH(member, ...) \
  for (int r = 0; r < RANKS; r++) \
  CHECK_THAT(ranks[r].options.member == ((int64_t[]){__VA_ARGS__})[r], "rank %d has %" PRId64, r, \
             (int64_t)ranks[r].options.member)

static const machine OWN_GPUS[RANKS] = {{"n", "0", .gpus = "a"},
                                        {"n", "1", .gpus = "b"},
                                        {"m", "0", .gpus = "c"},
                                        {"m", "1", .gpus = "d"}};

TEST(shares, ranks_with_their_own_gpus_still_divide_the_hosts_memory) {
  place_all(OWN_GPUS, (paraconv_context_options){0});
  const int64_t half = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2;
  CHECK_EACH(host_memory, half, half, half, half);
  CHECK_EACH(threads, 8, 8, 8, 8);
}

TEST(shares, options_of_the_first_release_are_not_written_past_their_end) {
  place_all(OWN_GPUS, (paraconv_context_options){offsetof(paraconv_context_options, host_memory),
                                                 .host_memory = -7});
  CHECK_EACH(host_memory, -7, -7, -7, -7);
  CHECK_EACH(threads, 8, 8, 8, 8);
}

TEST(shares, each_limit_is_divided_among_the_ranks_that_it_binds) {
  mount_cgroups("/");
  write_file("v2/job/memory.max", "900");
  write_file("v2/job/cpu.max", "600000 100000");
  write_file("v2/job/a/memory.max", "500");
  write_file("v2/job/b/memory.max", "100");
  write_file("v2/job/b/cpu.max", "100000 100000");
  const machine where[RANKS] = {{"n", .cgroup = "0::/job/a\n", mounts},
                                {"n", .cgroup = "0::/job/b\n", mounts},
                                {"n", .cgroup = "0::/job/c\n", mounts},
                                {"m", .cgroup = "0::/job/a\n", mounts}};
  place_all(where, (paraconv_context_options){0});
  CHECK_EACH(host_memory, 300, 100, 300, 500);
  CHECK_EACH(threads, 2, 1, 2, 6);
}

TEST(uuids, gpus_that_are_all_number_0_are_told_apart) {
  const machine where[RANKS] = {{"n", "0", .gpus = "a"},
                                {"n", "0", .gpus = "b"},
                                {"n", "0", .gpus = "c"},
                                {"n", "0", .gpus = "c"}};
  place_all(where, (paraconv_context_options){0});
  CHECK_EACH(gpu_sharers, 1, 1, 2, 2);
}

TEST(uuids, one_gpu_under_several_names_is_shared) {
  const machine where[RANKS] = {{"n", "1", .gpus = "b"},
                                {"n", .gpus = "ab"},
                                {"n", .gpus = "ab"},
                                {"container", "0", .gpus = "b"}};
  place_all(where, (paraconv_context_options){0});
  CHECK_EACH(gpu_sharers, 3, 1, 3, 3);
}

TEST(uuids, ranks_on_the_cpu_take_no_part_of_a_gpu) {
  const machine where[RANKS] = {
      {"n", .gpus = "a"}, {"n", .gpus = "a"}, {"n", .gpus = "a"}, {"m", .gpus = ""}};
  place_all(where, (paraconv_context_options){.placement.gpu_ranks_per_host = 2});
  CHECK_EACH(gpu_sharers, 2, 2, 0, 0);
  place_all(where, (paraconv_context_options){.device = PARACONV_DEVICE_CPU});
  CHECK_EACH(gpu_sharers, 0, 0, 0, 0);
}

GPU_TEST_CASES(cuda, ranks_on_the_real_gpu_find_each_other_by_its_uuid, 1) {
  static const machine REAL[RANKS];
  place_all(REAL, (paraconv_context_options){.placement.gpus_per_host = 1});
  CHECK_EACH(gpu_sharers, RANKS, RANKS, RANKS, RANKS);
}
