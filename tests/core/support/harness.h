/* Declaring tests, failing them, and the memory and random numbers of one case. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <paraconv.h>

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define LENGTH(array) ((int64_t)(sizeof(array) / sizeof *(array)))

typedef struct test {
  const char *name; /* group.behaviour */
  void (*body)(int64_t number);
  int64_t cases;
  bool needs_gpu;
  struct test *next;
} test;

void register_test(test *added);

/* A test that runs `count` times, each with its own `number` and random sequence. */
#define DECLARE_TEST(group, behaviour, count, needs_gpu) \
  static void behaviour(int64_t number); \
  __attribute__((constructor)) static void register_##behaviour(void) { \
    static test entry = {#group "." #behaviour, behaviour, 0, needs_gpu, NULL}; \
    entry.cases = (count); \
    register_test(&entry); \
  } \
  static void behaviour(__attribute__((unused)) int64_t number)
#define TEST_CASES(group, behaviour, count) DECLARE_TEST(group, behaviour, count, false)
#define GPU_TEST_CASES(group, behaviour, count) DECLARE_TEST(group, behaviour, count, true)
#define TEST(group, behaviour) TEST_CASES(group, behaviour, 1)

/* The back end under test, and a context on it that every case shares. */
paraconv_device back_end(void);
paraconv_context *shared_context(void);
static inline bool on_gpu(void) { return back_end() == PARACONV_DEVICE_GPU; }

/* Ends the case. */
_Noreturn void fail_at(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define FAIL(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK_THAT(condition, ...) ((condition) ? (void)0 : FAIL(__VA_ARGS__))
#define CHECK(condition) CHECK_THAT(condition, "not true: %s", #condition)

/* Checks the status of a call that was given LAST_ERROR, and that its message holds `words`. */
paraconv_error *last_error(void);
void check_status(const char *file, int line, paraconv_status got, paraconv_status expected,
                  const char *words);
#define LAST_ERROR last_error()
#define CHECK_OK(call) check_status(__FILE__, __LINE__, call, PARACONV_OK, "")
#define CHECK_FAILS(call, status, words) check_status(__FILE__, __LINE__, call, status, words)

/* Calls `describe` if this case fails. `subject` must be scratch memory. */
void describe_on_failure(void (*describe)(const void *subject), const void *subject);

/* A line that is printed if this case fails. */
enum { CASE_NOTE_SIZE = 128 };
char *case_note(void);

/* Runs `body` as a case of its own on the calling thread. Returns whether it did not fail. */
bool run_case(void (*body)(int64_t number), int64_t number, uint64_t seed);

/* Zeroed memory of the exact size, so that sanitizers see any overrun. Freed with the case. */
void *scratch(int64_t count, int64_t size);
#define SCRATCH(type, count) ((type *)scratch(count, sizeof(type)))
void at_end_of_case(void (*release)(void *resource), void *resource);

/* Frees what the case took since `mark`. */
const void *scratch_mark(void);
void scratch_release(const void *mark);

void random_seed(uint64_t seed);
uint64_t random_bits(void);
int64_t random_int(int64_t least, int64_t most);
double random_real(double least, double most);
static inline bool one_in(int64_t n) { return random_int(1, n) == 1; }
#define RANDOM_OF(array) ((array)[random_int(0, LENGTH(array) - 1)])

double seconds_now(void);

#endif
