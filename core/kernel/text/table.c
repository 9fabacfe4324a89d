/* Collects weights into rows and slices of equal size, and words the parser's errors. */
#include "kernel/text/reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 256 };

paraconv_status pc_weights_fail(const pc_weights_reader *reader, const char *format, ...) {
  char cause[sizeof reader->error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  char slice[48] = "";
  if (reader->position[2] > 0)
    snprintf(slice, sizeof slice, " of slice %" PRId64, reader->position[2] + 1);
  return PC_FAIL(reader->error, PARACONV_INVALID, "Weights, row %" PRId64 "%s: %s",
                 reader->position[1] + 1, slice, cause);
}

static paraconv_status step(pc_weights_reader *reader, int axis) {
  static const char *const WHAT[] = {"weights in a row", "rows", "slices"};
  if (reader->position[axis] == PARACONV_MAX_TAPS)
    return PC_FAIL(reader->error, PARACONV_LIMIT,
                   "The weights pass the limit of %d taps an axis: there are more %s.",
                   PARACONV_MAX_TAPS, WHAT[axis]);
  reader->position[axis]++;
  return PARACONV_OK;
}

paraconv_status pc_weights_append(pc_weights_reader *reader, double value) {
  PC_TRY(step(reader, 0));
  value *= reader->factor;
  if (!isfinite(value))
    return pc_weights_fail(reader, "weight %" PRId64 " is not finite.", reader->position[0]);
  if (reader->count == reader->capacity) {
    const int64_t capacity = reader->capacity ? 2 * reader->capacity : FIRST_CAPACITY;
    double *values = realloc(reader->values, (size_t)capacity * sizeof *values);
    if (!values)
      return PC_NO_MEMORY(reader->error, "the weights");
    reader->values = values;
    reader->capacity = capacity;
  }
  reader->values[reader->count++] = value;
  return PARACONV_OK;
}

/* The first row or slice sets the size along `axis`; the others must match it. */
static bool matches_first(pc_weights_reader *reader, int axis) {
  if (reader->size[axis] == 0)
    reader->size[axis] = reader->position[axis];
  return reader->size[axis] == reader->position[axis];
}

paraconv_status pc_weights_end_row(pc_weights_reader *reader) {
  if (reader->position[0] == 0)
    return PARACONV_OK;
  if (!matches_first(reader, 0))
    return pc_weights_fail(reader, "its length is %" PRId64 ", but the first row's is %" PRId64 ".",
                           reader->position[0], reader->size[0]);
  reader->position[0] = 0;
  return step(reader, 1);
}

paraconv_status pc_weights_end_slice(pc_weights_reader *reader) {
  if (reader->position[1] == 0)
    return PARACONV_OK;
  if (!matches_first(reader, 1)) {
    reader->position[1]--;
    return pc_weights_fail(reader,
                           "the slice ends here, but the first one ends at row %" PRId64
                           ". A blank line or a bracket ends a slice.",
                           reader->size[1]);
  }
  reader->position[1] = 0;
  return step(reader, 2);
}
