/* A kernel as the user describes it, checked, before it meets a grid. */
#ifndef PARACONV_KERNEL_H
#define PARACONV_KERNEL_H

#include "paraconv.h"

/* Defaults are resolved, members that the shape ignores are zero, and custom weights are ours and
 * already normalised. */
struct paraconv_kernel {
  paraconv_kernel_options options;
};

#endif
