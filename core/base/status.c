/* Failing with a message, and reading the size-prefixed structs of the interface. */
#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* No struct of ours will grow this large: a larger struct_size is uninitialised memory. */
enum { LARGEST_STRUCT = 1 << 16 };

const char *paraconv_version(void) { return PARACONV_VERSION; }

void pc_set_message(paraconv_error *error, const char *format, ...) {
  if (!error)
    return;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
}

void pc_clear_message(paraconv_error *error) {
  if (error)
    error->message[0] = '\0';
}

static paraconv_status read_size(const void *theirs, size_t least, const char *name, size_t *size,
                                 paraconv_error *error) {
  if (!theirs)
    return PC_FAIL(error, PARACONV_INVALID, "The %s is NULL.", name);
  memcpy(size, theirs, sizeof *size);
  if (*size < least || *size > LARGEST_STRUCT)
    return PC_FAIL(error, PARACONV_INVALID, "The struct_size of the %s is %zu: set it to sizeof.",
                   name, *size);
  return PARACONV_OK;
}

paraconv_status pc_read_struct(void *ours, size_t size, size_t first_size, const void *theirs,
                               const char *name, paraconv_error *error) {
  size_t their_size = 0;
  PC_TRY(read_size(theirs, first_size, name, &their_size, error));
  for (size_t i = size; i < their_size; i++)
    if (((const unsigned char *)theirs)[i])
      return PC_FAIL(error, PARACONV_INVALID, "The %s sets a member that ParaConv %s lacks.", name,
                     PARACONV_VERSION);
  memset(ours, 0, size);
  memcpy(ours, theirs, their_size < size ? their_size : size);
  return PARACONV_OK;
}

paraconv_status pc_write_struct(void *theirs, const void *ours, size_t size, const char *name,
                                paraconv_error *error) {
  size_t their_size = 0;
  PC_TRY(read_size(theirs, sizeof their_size, name, &their_size, error));
  memcpy((char *)theirs + sizeof size, (const char *)ours + sizeof size,
         (their_size < size ? their_size : size) - sizeof size);
  return PARACONV_OK;
}
