/* Runs the tests that the command line selects on one back end. */
#include "harness.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const char USAGE[] =
    "Usage: %s cpu|gpu [NAME...] [--count N] [--case N] [--seed N] [--list]\n"
    "  NAME       run the tests whose names start so, such as \"sums\" or \"sums.dense\"\n"
    "  --count N  at most N cases of each test; 16 still reaches every kind of kernel\n"
    "  --case N   only that case\n"
    "  --seed N   other random cases\n";

enum { EXIT_USAGE = 2, EXIT_SKIPPED = 77, MOST_FAILURES_SHOWN = 3, MOST_NAMES = 64 };

/* These need gigabytes, or an environment that ctest gives them. */
static const char *const ONLY_BY_NAME[] = {"huge.", "locale.", "no_gpu."};

typedef struct selection {
  const char *program;
  const char *names[MOST_NAMES];
  int name_count;
  int64_t count;
  int64_t only_case;
  int64_t seed;
  bool list;
} selection;

static test *tests;
static paraconv_device device;
static paraconv_context *context;
static char repeat_command[512]; /* of the running case */

void register_test(test *added) {
  test **end = &tests;
  while (*end)
    end = &(*end)->next;
  *end = added;
}

paraconv_device back_end(void) { return device; }

paraconv_context *shared_context(void) {
  const paraconv_context_options options = {.struct_size = sizeof options, .device = device};
  if (!context)
    CHECK_OK(paraconv_context_create(&options, &context, LAST_ERROR));
  return context;
}

static bool read_arguments(int argc, char **argv, selection *chosen) {
  if (argc < 2 || (strcmp(argv[1], "cpu") != 0 && strcmp(argv[1], "gpu") != 0))
    return false;
  device = strcmp(argv[1], "gpu") == 0 ? PARACONV_DEVICE_GPU : PARACONV_DEVICE_CPU;
  for (int i = 2; i < argc; i++) {
    const bool has_value = i + 1 < argc;
    if (has_value && strcmp(argv[i], "--count") == 0)
      chosen->count = strtoll(argv[++i], NULL, 10);
    else if (has_value && strcmp(argv[i], "--case") == 0)
      chosen->only_case = strtoll(argv[++i], NULL, 10);
    else if (has_value && strcmp(argv[i], "--seed") == 0)
      chosen->seed = strtoll(argv[++i], NULL, 10);
    else if (strcmp(argv[i], "--list") == 0)
      chosen->list = true;
    else if (argv[i][0] != '-' && chosen->name_count < MOST_NAMES)
      chosen->names[chosen->name_count++] = argv[i];
    else
      return false;
  }
  return true;
}

static bool is_selected(const selection *chosen, const test *entry) {
  if (entry->needs_gpu && !on_gpu())
    return false;
  for (int i = 0; i < chosen->name_count; i++)
    if (strncmp(entry->name, chosen->names[i], strlen(chosen->names[i])) == 0)
      return true;
  for (int64_t i = 0; i < LENGTH(ONLY_BY_NAME); i++)
    if (strncmp(entry->name, ONLY_BY_NAME[i], strlen(ONLY_BY_NAME[i])) == 0)
      return false;
  return chosen->name_count == 0;
}

static uint64_t seed_of(const char *name, int64_t number, int64_t seed) {
  random_seed((uint64_t)seed);
  for (; *name; name++)
    random_seed(random_bits() + (uint64_t)*name);
  random_seed(random_bits() + (uint64_t)number);
  return random_bits();
}

static void name_the_crash(int signal_number) {
  if (write(STDOUT_FILENO, repeat_command, strlen(repeat_command)) < 0)
    _exit(EXIT_FAILURE);
  signal(signal_number, SIG_DFL);
  raise(signal_number);
}

static bool run_test(const selection *chosen, const test *entry) {
  const double start = seconds_now();
  int64_t ran = 0;
  int failures = 0;
  for (int64_t number = 0; number < entry->cases && number < chosen->count; number++) {
    if (chosen->only_case >= 0 && number != chosen->only_case)
      continue;
    snprintf(repeat_command, sizeof repeat_command,
             "  repeat with: %s %s %s --seed %" PRId64 " --case %" PRId64 "\n\n", chosen->program,
             on_gpu() ? "gpu" : "cpu", entry->name, chosen->seed, number);
    ran++;
    if (run_case(entry->body, number, seed_of(entry->name, number, chosen->seed)))
      continue;
    fputs(repeat_command, stdout);
    if (++failures == MOST_FAILURES_SHOWN)
      break;
  }
  printf("%s %s: %" PRId64 " cases, %.2f s\n", failures ? "FAILED" : "ok    ", entry->name, ran,
         seconds_now() - start);
  return failures == 0;
}

/* 0 where the back end can run; otherwise the exit status. */
static int check_back_end(void) {
  int32_t count = 0;
  if (!on_gpu() || paraconv_gpu_count(&count, LAST_ERROR) == PARACONV_OK)
    return 0;
  printf("No GPU: %s\n", LAST_ERROR->message);
  const char *required = getenv("PARACONV_REQUIRE_GPU");
  return required && strcmp(required, "1") == 0 ? EXIT_FAILURE : EXIT_SKIPPED;
}

int main(int argc, char **argv) {
  selection chosen = {.program = argv[0], .count = INT64_MAX, .only_case = -1};
  if (!read_arguments(argc, argv, &chosen)) {
    fprintf(stderr, USAGE, argv[0]);
    return EXIT_USAGE;
  }
  setvbuf(stdout, NULL, _IOLBF, 0);
  signal(SIGABRT, name_the_crash);
#ifndef __SANITIZE_ADDRESS__
  signal(SIGSEGV, name_the_crash);
  signal(SIGFPE, name_the_crash);
#endif
  const int unusable = chosen.list ? 0 : check_back_end();
  if (unusable)
    return unusable;
  int ran = 0;
  int failed = 0;
  for (const test *entry = tests; entry; entry = entry->next) {
    if (!is_selected(&chosen, entry))
      continue;
    ran++;
    if (chosen.list)
      printf("%s (%" PRId64 ")\n", entry->name, entry->cases);
    else
      failed += !run_test(&chosen, entry);
  }
  paraconv_context_destroy(context);
  printf("%d tests, %d failed\n", ran, failed);
  return failed || ran == 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
