/* Failing with a message, and reading the size-prefixed structs of the interface. */
#ifndef PARACONV_STATUS_H
#define PARACONV_STATUS_H

#include "paraconv.h"

/* Returns from the calling function unless `call` gives PARACONV_OK. */
#define PC_TRY(call) \
  do { \
    const paraconv_status tried_ = (call); \
    if (tried_ != PARACONV_OK) \
      return tried_; \
  } while (0)

/* Makes `call`, which is due whatever went before, and keeps the first failure. Within `call`,
 * `error` is NULL if there has been one, so that its message stays. */
#define PC_KEEP_FIRST(status, error, call) \
  do { \
    paraconv_error *const saved_ = (error); \
    (error) = (status) == PARACONV_OK ? saved_ : NULL; \
    const paraconv_status next_ = (call); \
    (error) = saved_; \
    (status) = (status) == PARACONV_OK ? next_ : (status); \
  } while (0)

/* Writes the message and gives `status`. A macro, so that analysers see which status it is. */
#define PC_FAIL(error, status, ...) (pc_set_message(error, __VA_ARGS__), (status))
#define PC_NO_MEMORY(error, what) \
  PC_FAIL(error, PARACONV_OUT_OF_MEMORY, "Out of host memory for %s.", what)

#ifdef __cplusplus
extern "C" {
#endif

void pc_set_message(paraconv_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Every public function starts with this. */
void pc_clear_message(paraconv_error *error);

/* Copies the caller's size-prefixed struct into ours, zeroing members that it does not have.
 * `first_size` is the struct's size in the release that introduced it. */
paraconv_status pc_read_struct(void *ours, size_t size, size_t first_size, const void *theirs,
                               const char *name, paraconv_error *error);

/* Copies ours into as much as the caller's size-prefixed struct holds. */
paraconv_status pc_write_struct(void *theirs, const void *ours, size_t size, const char *name,
                                paraconv_error *error);

#ifdef __cplusplus
}
#endif

/* The size of a struct up to and including `member`. */
#define PC_SIZE_THROUGH(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))

#endif
