/* A kernel as the user describes it, checked, before it meets a grid. */
#ifndef PARACONV_KERNEL_H
#define PARACONV_KERNEL_H

#include "paraconv.h"

/* Defaults are resolved, members that the shape ignores are zero, and custom weights are ours and
 * already normalised. */
struct paraconv_kernel {
  paraconv_kernel_options options;
};

/* Refuses sizes that are negative or not finite. */
paraconv_status pc_check_lengths(const double lengths[3], const char *name, paraconv_error *error);

#endif
