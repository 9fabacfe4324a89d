/* One running case: how it fails, what it holds and its random sequence. All are per thread. */
#include "harness.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <time.h>

typedef struct holding {
  void (*release)(void *resource);
  void *resource;
  struct holding *next;
} holding;

static _Thread_local struct {
  jmp_buf end;
  holding *holdings;
  uint64_t random;
  paraconv_error error;
  char note[CASE_NOTE_SIZE];
  void (*describe)(const void *subject);
  const void *subject;
} current;

void fail_at(const char *file, int line, const char *format, ...) {
  printf("%s:%d: ", file, line);
  va_list arguments;
  va_start(arguments, format);
  vprintf(format, arguments);
  va_end(arguments);
  printf("\n");
  if (current.note[0])
    printf("  %s\n", current.note);
  if (current.describe)
    current.describe(current.subject);
  longjmp(current.end, 1);
}

char *case_note(void) { return current.note; }
paraconv_error *last_error(void) { return &current.error; }

void check_status(const char *file, int line, paraconv_status got, paraconv_status expected,
                  const char *words) {
  const char *message = current.error.message;
  if (got != expected || !strcasestr(message, words) || (got == PARACONV_OK) != (*message == '\0'))
    fail_at(file, line, "got status %d and \"%s\", expected status %d and the words \"%s\"", got,
            message, expected, words);
}

void describe_on_failure(void (*describe)(const void *subject), const void *subject) {
  current.describe = describe;
  current.subject = subject;
}

bool run_case(void (*body)(int64_t number), int64_t number, uint64_t seed) {
  random_seed(seed);
  current.note[0] = '\0';
  describe_on_failure(NULL, NULL);
  if (setjmp(current.end)) {
    scratch_release(NULL);
    return false;
  }
  body(number);
  scratch_release(NULL);
  return true;
}

void at_end_of_case(void (*release)(void *resource), void *resource) {
  holding *added = malloc(sizeof *added);
  if (!added)
    abort();
  *added = (holding){release, resource, current.holdings};
  current.holdings = added;
}

void *scratch(int64_t count, int64_t size) {
  void *memory = calloc((size_t)(count > 0 ? count : 1), (size_t)size);
  CHECK_THAT(memory, "the test has no memory for %" PRId64 " values", count);
  at_end_of_case(free, memory);
  return memory;
}

const void *scratch_mark(void) { return current.holdings; }

void scratch_release(const void *mark) {
  while (current.holdings && current.holdings != mark) {
    holding *first = current.holdings;
    current.holdings = first->next;
    if (first->resource == current.subject)
      describe_on_failure(NULL, NULL);
    first->release(first->resource);
    free(first);
  }
}

void random_seed(uint64_t seed) { current.random = seed; }

/* SplitMix64: unlike rand(), the same sequence on every platform. */
uint64_t random_bits(void) {
  uint64_t bits = current.random += UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
  return bits ^ (bits >> 31);
}

int64_t random_int(int64_t least, int64_t most) {
  return least + (int64_t)(random_bits() % (uint64_t)(most - least + 1));
}

double random_real(double least, double most) {
  return least + (most - least) * ldexp((double)(random_bits() >> 11), -53);
}

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
