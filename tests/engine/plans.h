/* A plan that lasts until the end of the case. */
#ifndef TESTS_ENGINE_PLANS_H
#define TESTS_ENGINE_PLANS_H

#include "harness.h"

static inline void destroy_plan(void *plan) { paraconv_plan_destroy(plan); }

static inline paraconv_status try_plan(paraconv_kernel_options kernel_options,
                                       paraconv_plan_options options, paraconv_plan **plan) {
  paraconv_kernel *kernel = NULL;
  kernel_options.struct_size = sizeof kernel_options;
  options.struct_size = sizeof options;
  CHECK_OK(paraconv_kernel_create(&kernel_options, &kernel, LAST_ERROR));
  const paraconv_status status = paraconv_plan_create(kernel, &options, plan, LAST_ERROR);
  paraconv_kernel_destroy(kernel);
  at_end_of_case(destroy_plan, *plan);
  return status;
}

static inline const paraconv_plan *plan_of(paraconv_kernel_options kernel,
                                           paraconv_plan_options options) {
  paraconv_plan *plan = NULL;
  CHECK_OK(try_plan(kernel, options, &plan));
  return plan;
}

#endif
