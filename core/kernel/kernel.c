/* A kernel as the user describes it, checked, before it meets a grid. */
#include "kernel/kernel.h"

#include "base/status.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

paraconv_status pc_check_lengths(const double lengths[3], const char *name, paraconv_error *error) {
  for (int axis = 0; axis < 3; axis++) {
    if (!isfinite(lengths[axis]))
      return PC_FAIL(error, PARACONV_INVALID, "%s along %c is %g: it must be finite.", name,
                     'x' + axis, lengths[axis]);
    if (lengths[axis] < 0)
      return PC_FAIL(error, PARACONV_INVALID, "%s along %c is %g: it must not be negative.", name,
                     'x' + axis, lengths[axis]);
  }
  return PARACONV_OK;
}

static paraconv_status take_gaussian(const paraconv_kernel_options *given,
                                     paraconv_kernel_options *kept, paraconv_error *error) {
  PC_TRY(given->sigma_from_width ? pc_check_lengths(given->width, "Width", error)
                                 : pc_check_lengths(given->sigma, "Sigma", error));
  if (!isfinite(given->truncate) || given->truncate < 0)
    return PC_FAIL(error, PARACONV_INVALID, "Truncate is %g: it must be positive and finite.",
                   given->truncate);
  if (given->width_is_fwhm && !given->sigma_from_width)
    return PC_FAIL(error, PARACONV_INVALID,
                   "The kernel sets width_is_fwhm but lacks sigma_from_width, so its width would "
                   "not count.");
  kept->truncate = given->truncate == 0 ? 4 : given->truncate;
  kept->scale_normalize = given->scale_normalize;
  for (int axis = 0; axis < 3; axis++) {
    const int32_t order = given->shape == PARACONV_GAUSSIAN ? given->derivative_order[axis] : 0;
    if (order < 0 || order > 2)
      return PC_FAIL(error, PARACONV_INVALID,
                     "The derivative order along %c is %d: it must be 0, 1 or 2.", 'x' + axis,
                     order);
    kept->derivative_order[axis] = order;
    kept->sigma[axis] = given->sigma_from_width
                            ? given->width[axis] / sqrt(given->width_is_fwhm ? 8 * M_LN2 : 12)
                            : given->sigma[axis];
  }
  return PARACONV_OK;
}

static paraconv_status count_weights(const paraconv_weights *weights, bool lines, int64_t *count,
                                     paraconv_error *error) {
  if (weights->levels < 0 || weights->levels > 3)
    return PC_FAIL(error, PARACONV_INVALID, "The weights have %d levels: the most is 3.",
                   weights->levels);
  *count = !lines;
  for (int axis = 0; axis < 3; axis++) {
    const int64_t size = weights->size[axis];
    if (!weights->values || size < 1)
      return PC_FAIL(error, PARACONV_INVALID, "The custom kernel has no weights.");
    if (size > PARACONV_MAX_TAPS)
      return PC_FAIL(error, PARACONV_LIMIT,
                     "The kernel has %" PRId64 " taps along %c: the limit is %d.", size, 'x' + axis,
                     PARACONV_MAX_TAPS);
    if (size > 1 && weights->levels > 0 && axis >= weights->levels)
      return PC_FAIL(error, PARACONV_INVALID, "Weights of %d levels cannot extend along %c.",
                     weights->levels, 'x' + axis);
    *count = lines ? *count + size : *count * size;
  }
  if (*count > PARACONV_MAX_DENSE_WEIGHTS)
    return PC_FAIL(error, PARACONV_LIMIT,
                   "The kernel has %" PRId64 " weights: the limit is %" PRId64 ".", *count,
                   PARACONV_MAX_DENSE_WEIGHTS);
  return PARACONV_OK;
}

static paraconv_status take_placing(const paraconv_kernel_options *given,
                                    paraconv_kernel_options *kept, paraconv_error *error) {
  kept->weights_are_lines = given->weights_are_lines;
  for (int level = 0; level < 3; level++) {
    const double spacing = kept->weights_spacing[level] = given->weights_spacing[level];
    const int32_t origin = kept->weights_origin[level] = given->weights_origin[level];
    const int64_t size = given->weights.size[level];
    if (!isfinite(spacing))
      return PC_FAIL(error, PARACONV_INVALID, "The kernel's spacing is %g: it must be finite.",
                     spacing);
    if (origin < -(size / 2) || origin > (size - 1) / 2)
      return PC_FAIL(error, PARACONV_INVALID,
                     "An origin of %d puts the centre outside the %" PRId64 " weights.", origin,
                     size);
    if (spacing != 0 && (origin || given->weights_are_lines))
      return PC_FAIL(error, PARACONV_INVALID,
                     "Weights with an origin, or in lines, cannot be resampled.");
    kept->units = spacing != 0 ? PARACONV_WORLD : kept->units;
  }
  return PARACONV_OK;
}

static paraconv_status copy_run(const paraconv_kernel_options *given, int64_t first, int64_t end,
                                double *copy, paraconv_error *error) {
  const double *values = given->weights.values;
  long double sum = 0, magnitude = 0;
  for (int64_t i = first; i < end; i++) {
    if (!isfinite(values[i]))
      return PC_FAIL(error, PARACONV_INVALID,
                     "Kernel weight %" PRId64 " is %g: weights must be finite.", i + 1, values[i]);
    sum += values[i];
    magnitude += fabs(values[i]);
  }
  /* 0.1 + 0.2 - 0.3 is zero to the user. */
  if (given->normalize && fabsl(sum) <= 4 * DBL_EPSILON * magnitude)
    return PC_FAIL(error, PARACONV_INVALID,
                   "The kernel's weights sum to zero, so it cannot be normalized.");
  for (int64_t i = first; i < end; i++)
    copy[i] = given->normalize ? (double)(values[i] / sum) : values[i];
  return PARACONV_OK;
}

static paraconv_status take_weights(const paraconv_kernel_options *given,
                                    paraconv_kernel_options *kept, paraconv_error *error) {
  int64_t count = 0;
  PC_TRY(count_weights(&given->weights, given->weights_are_lines, &count, error));
  PC_TRY(take_placing(given, kept, error));
  double *copy = malloc((size_t)count * sizeof *copy);
  if (!copy)
    return PC_NO_MEMORY(error, "the kernel's weights");
  kept->weights = given->weights;
  kept->weights.values = copy;
  for (int64_t first = 0, level = 0; first < count; level++) {
    const int64_t end = given->weights_are_lines ? first + given->weights.size[level] : count;
    PC_TRY(copy_run(given, first, end, copy, error));
    first = end;
  }
  return PARACONV_OK;
}

static paraconv_status take_options(const paraconv_kernel_options *given,
                                    paraconv_kernel_options *kept, paraconv_error *error) {
  kept->shape = given->shape;
  if (given->shape == PARACONV_CUSTOM)
    return take_weights(given, kept, error);
  if (given->units != PARACONV_SAMPLES && given->units != PARACONV_WORLD)
    return PC_FAIL(error, PARACONV_INVALID, "Unknown units %d.", (int)given->units);
  kept->units = given->units;
  /* To a program whose header lacks a kernel, its number stays unknown. */
  if (given->shape > PARACONV_CUSTOM &&
      given->struct_size <= offsetof(paraconv_kernel_options, width_is_fwhm))
    return PC_FAIL(error, PARACONV_INVALID, "Unknown kernel %d.", (int)given->shape);
  switch (given->shape) {
  case PARACONV_GAUSSIAN:
  case PARACONV_LAPLACIAN_OF_GAUSSIAN:
    return take_gaussian(given, kept, error);
  case PARACONV_BOX:
  case PARACONV_SPHERE:
  case PARACONV_LOW_PASS:
  case PARACONV_SPECTRAL_CUTOFF:
    for (int axis = 0; axis < 3; axis++)
      kept->width[axis] = given->width[axis];
    return pc_check_lengths(given->width, "Width", error);
  default:
    return PC_FAIL(error, PARACONV_INVALID, "Unknown kernel %d.", (int)given->shape);
  }
}

paraconv_status paraconv_kernel_create(const paraconv_kernel_options *options,
                                       paraconv_kernel **kernel, paraconv_error *error) {
  pc_clear_message(error);
  if (!kernel)
    return PC_FAIL(error, PARACONV_INVALID, "The place for the kernel is NULL.");
  *kernel = NULL;
  paraconv_kernel_options given;
  PC_TRY(pc_read_struct(&given, sizeof given, PC_SIZE_THROUGH(paraconv_kernel_options, weights),
                        options, "kernel options", error));
  paraconv_kernel *made = calloc(1, sizeof *made);
  if (!made)
    return PC_NO_MEMORY(error, "the kernel");
  const paraconv_status status = take_options(&given, &made->options, error);
  if (status == PARACONV_OK)
    *kernel = made;
  else
    paraconv_kernel_destroy(made);
  return status;
}

void paraconv_kernel_destroy(paraconv_kernel *kernel) {
  if (kernel)
    free((void *)kernel->options.weights.values);
  free(kernel);
}
