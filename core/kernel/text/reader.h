/* What the parts of the weights parser share. Text goes through pc_weights_clean, then through the
 * reader of brackets or of lines; both cut it into rows for pc_weights_read_cells. */
#ifndef PARACONV_WEIGHTS_READER_H
#define PARACONV_WEIGHTS_READER_H

#include "base/status.h"

#include <locale.h>
#include <stdbool.h>
#include <string.h>

/* Characters [begin, end) of the cleaned text, which ends with a NUL. */
typedef struct pc_span {
  const char *begin;
  const char *end;
} pc_span;

/* The weights read so far, and how the text writes them. */
typedef struct pc_weights_reader {
  pc_span typed; /* the text before cleaning, which has no NUL */
  double *values;
  int64_t count;
  int64_t capacity;
  int64_t size[3];     /* of the first row and the first slice, once they have ended */
  int64_t position[3]; /* weights in this row, rows in this slice, slices */
  int32_t levels;
  double factor;
  bool decimal_commas;
  locale_t c_locale; /* the host program's own may have another decimal mark */
  paraconv_error *error;
} pc_weights_reader;

#define DIGITS "0123456789"

/* <ctype.h> follows the locale; these do not. */
static inline bool pc_is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool pc_is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
static inline bool pc_is_one_of(char c, const char *set) { return c != '\0' && strchr(set, c); }

static inline bool pc_span_empty(pc_span span) { return span.begin >= span.end; }

/* The first character of `span` that is in `set`, or its end. */
static inline const char *pc_span_find(pc_span span, const char *set) {
  while (span.begin < span.end && !pc_is_one_of(*span.begin, set))
    span.begin++;
  return span.begin;
}

static inline bool pc_span_has(pc_span span, const char *set) {
  return pc_span_find(span, set) < span.end;
}

static inline pc_span pc_span_trim(pc_span span, const char *set) {
  while (span.begin < span.end && pc_is_one_of(*span.begin, set))
    span.begin++;
  while (span.begin < span.end && pc_is_one_of(span.end[-1], set))
    span.end--;
  return span;
}

/* Takes from `rest` what precedes its first character in `set`, and drops that character. */
static inline pc_span pc_span_take(pc_span *rest, const char *set) {
  const pc_span head = {rest->begin, pc_span_find(*rest, set)};
  rest->begin = head.end < rest->end ? head.end + 1 : rest->end;
  return head;
}

/* Copies `text` with plain signs, spaces and line ends, and without comments or variable names.
 * `clean` holds PC_CLEAN_SIZE(length) bytes. */
#define PC_CLEAN_SIZE(length) ((length) + (length) / 2 + 1)
paraconv_status pc_weights_clean(const char *text, size_t length, char *clean,
                                 paraconv_error *error);

/* The first piece of `typed` that cleans to `clean`, or else `clean`. */
pc_span pc_weights_as_typed(pc_span typed, pc_span clean);

/* `text` from its first line of weights on. `heading` is the last title above that, or empty. */
pc_span pc_weights_skip_titles(const pc_weights_reader *reader, pc_span text, pc_span *heading);
/* Once `text` is read, fails if its first row or column may be labels. */
paraconv_status pc_weights_check_labels(const pc_weights_reader *reader, pc_span heading,
                                        pc_span text);
#define PC_ROW_NAMES \
  "the first column seems to hold row names. Leave them out: row.names=FALSE in R, index=False " \
  "in pandas."

/* Sets `decimal_commas` for text without brackets, and tells whether semicolons part its cells or
 * its rows. Fails where it reads well both ways. */
paraconv_status pc_weights_choose_commas(pc_weights_reader *reader, pc_span text,
                                         bool *semicolon_cells);
/* For text whose commas are to part weights: fails if they may as well lie within numbers. */
paraconv_status pc_weights_check_commas(const pc_weights_reader *reader, pc_span text,
                                        bool in_brackets);

/* Whether all of `text` is one decimal number or fraction. Its value may be infinite. */
bool pc_weights_number(const pc_weights_reader *reader, pc_span text, bool decimal_comma,
                       double *value);

/* Fails with a message that names the current row. */
paraconv_status pc_weights_fail(const pc_weights_reader *reader, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
paraconv_status pc_weights_fail_at(const pc_weights_reader *reader, pc_span text,
                                   const char *cause);

paraconv_status pc_weights_append(pc_weights_reader *reader, double value);
/* These two do nothing where no weight has come since the last end. */
paraconv_status pc_weights_end_row(pc_weights_reader *reader);
paraconv_status pc_weights_end_slice(pc_weights_reader *reader);

/* Appends the numbers of `row` and ends it. */
paraconv_status pc_weights_read_cells(pc_weights_reader *reader, pc_span row);
/* The same for each of the rows that the characters of `ends` part. */
paraconv_status pc_weights_read_rows(pc_weights_reader *reader, pc_span text, const char *ends);

paraconv_status pc_weights_read_lines(pc_weights_reader *reader, pc_span text);
paraconv_status pc_weights_read_brackets(pc_weights_reader *reader, pc_span text);

#endif
