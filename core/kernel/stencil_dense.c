/* Dense stencils: the Sphere, custom weights, and the way between dense and separable. */
#include "base/box.h"
#include "base/status.h"
#include "kernel/rebin.h"
#include "kernel/stencil.h"
#include "kernel/taps.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Loops over the taps (x, y, z) of a stencil. */
#define FOR_EACH_TAP(stencil) \
  for (int z = 0; z < (stencil)->taps[2]; z++) \
    for (int y = 0; y < (stencil)->taps[1]; y++) \
      for (int x = 0; x < (stencil)->taps[0]; x++)

static double *weight_at(const pc_stencil *stencil, int x, int y, int z) {
  return stencil->table + ((int64_t)z * stencil->taps[1] + y) * stencil->row_pitch + x;
}

static paraconv_status allocate_dense(pc_stencil *stencil, paraconv_error *error) {
  if (pc_stencil_volume(stencil) > PARACONV_MAX_DENSE_WEIGHTS)
    return PC_FAIL(error, PARACONV_LIMIT,
                   "The kernel needs %" PRId64 " dense weights: the limit is %" PRId64 ".",
                   pc_stencil_volume(stencil), PARACONV_MAX_DENSE_WEIGHTS);
  int64_t offset = 0;
  stencil->row_pitch = pc_round_up(stencil->taps[0], PC_WEIGHT_ALIGNMENT);
  return pc_stencil_extend(stencil, stencil->row_pitch * stencil->taps[1] * stencil->taps[2],
                           &offset, error);
}

static paraconv_status fill_sphere(pc_stencil *stencil, const pc_stencil_request *request,
                                   paraconv_error *error) {
  double width[3];
  for (int axis = 0; axis < 3; axis++) {
    const pc_axis *along = &request->axes[axis];
    const double given = along->edge.size > 1 ? request->kernel->width[along->name - 'x'] : 0;
    if (along->coordinates && given > 0)
      return PC_FAIL(error, PARACONV_INVALID,
                     "The Sphere is not possible in world units along the stretched axis %c. "
                     "Choose Box or Gaussian, units of samples, or Resample To Image first.",
                     along->name);
    width[axis] = fmax(1, pc_width_in_samples(given, along));
    PC_TRY(
        pc_stencil_set_taps(stencil, request->axes, axis, 2 * floor(width[axis] / 2) + 1, error));
  }
  PC_TRY(allocate_dense(stencil, error));
  double inside = 0;
  FOR_EACH_TAP(stencil) {
    const double u = 2 * (x - stencil->below[0]) / width[0];
    const double v = 2 * (y - stencil->below[1]) / width[1];
    const double w = 2 * (z - stencil->below[2]) / width[2];
    /* The slack keeps samples that lie exactly on the surface, such as (3, 4) at radius 5. */
    inside += *weight_at(stencil, x, y, z) = u * u + v * v + w * w <= 1 + 8 * DBL_EPSILON;
  }
  FOR_EACH_TAP(stencil) { *weight_at(stencil, x, y, z) /= inside; }
  return PARACONV_OK;
}

/* The axes come with the flat ones last, which is where weights of few levels lie. */
static int level_of(const paraconv_weights *weights, const pc_axis *axes, int axis) {
  return weights->levels == 1 || weights->levels == 2 ? axis : axes[axis].name - 'x';
}

static paraconv_status place_taps(pc_stencil *stencil, const pc_stencil_request *request,
                                  const paraconv_weights *weights, int axis,
                                  paraconv_error *error) {
  const int level = level_of(weights, request->axes, axis);
  PC_TRY(pc_stencil_set_taps(stencil, request->axes, axis, (double)weights->size[level], error));
  stencil->below[axis] -= request->kernel->weights_origin[level];
  return PARACONV_OK;
}

/* Gives 0 for a sum that is only rounding. */
static double sum_weights(pc_stencil *stencil, const double *weights, int64_t count) {
  long double sum = 0, magnitude = 0;
  for (int64_t i = 0; i < count; i++) {
    sum += weights[i];
    magnitude += fabs(weights[i]);
    stencil->can_renormalize &= weights[i] >= 0;
  }
  return fabsl(sum) <= 4 * DBL_EPSILON * magnitude ? 0 : (double)sum;
}

static paraconv_status copy_lines(pc_stencil *stencil, const pc_stencil_request *request,
                                  paraconv_error *error) {
  const paraconv_weights *weights = &request->kernel->weights;
  const int64_t *size = weights->size;
  const int64_t ends[3] = {size[0], size[0] + size[1], size[0] + size[1] + size[2]};
  stencil->terms = 1;
  stencil->sum = 1;
  for (int axis = 0; axis < 3; axis++) {
    pc_line *line = &stencil->line[0][axis];
    PC_TRY(place_taps(stencil, request, weights, axis, error));
    PC_TRY(pc_stencil_extend(stencil, stencil->taps[axis], &line->offset, error));
    double *taps = stencil->table + line->offset;
    for (int k = 0; k < stencil->taps[axis]; k++)
      taps[k] = weights->values[ends[level_of(weights, request->axes, axis)] - 1 - k];
    stencil->sum *= line->sum = sum_weights(stencil, taps, stencil->taps[axis]);
    line->identity = stencil->taps[axis] == 1 && line->sum == 1;
  }
  return PARACONV_OK;
}

static paraconv_status copy_weights(pc_stencil *stencil, const pc_stencil_request *request,
                                    const paraconv_weights *weights, paraconv_error *error) {
  const int64_t strides[3] = {1, weights->size[0], weights->size[0] * weights->size[1]};
  int64_t stride[3];
  for (int axis = 0; axis < 3; axis++) {
    stride[axis] = strides[level_of(weights, request->axes, axis)];
    PC_TRY(place_taps(stencil, request, weights, axis, error));
  }
  PC_TRY(allocate_dense(stencil, error));
  const double *last = weights->values + pc_stencil_volume(stencil) - 1;
  FOR_EACH_TAP(stencil) {
    *weight_at(stencil, x, y, z) = last[-(x * stride[0] + y * stride[1] + z * stride[2])];
  }
  return PARACONV_OK;
}

static paraconv_status fill_custom(pc_stencil *stencil, const pc_stencil_request *request,
                                   paraconv_error *error) {
  const paraconv_weights *given = &request->kernel->weights;
  double steps[3] = {1, 1, 1};
  for (int axis = 0; axis < 3; axis++) {
    const pc_axis *along = &request->axes[axis];
    const int level = level_of(given, request->axes, axis);
    const double spacing = request->kernel->weights_spacing[level];
    if (spacing == 0 || along->edge.size == 1 || given->size[level] == 1)
      continue;
    if (along->coordinates)
      return PC_FAIL(error, PARACONV_INVALID,
                     "The kernel cannot be resampled to the stretched axis %c. Apply Resample To "
                     "Image to the input first.",
                     along->name);
    steps[level] = spacing / along->spacing;
  }
  paraconv_weights weights = *given;
  paraconv_status status = pc_rebin(&weights, steps, error);
  if (status == PARACONV_OK)
    status = copy_weights(stencil, request, &weights, error);
  if (weights.values != given->values)
    free((void *)weights.values);
  return status;
}

/* Whether each weight is the product of those on the three lines through the largest one. */
static bool find_pivot(const pc_stencil *stencil, double tolerance, int pivot[3]) {
  double largest = 0;
  FOR_EACH_TAP(stencil) {
    if (fabs(*weight_at(stencil, x, y, z)) > fabs(largest)) {
      largest = *weight_at(stencil, x, y, z);
      pivot[0] = x, pivot[1] = y, pivot[2] = z;
    }
  }
  if (largest == 0)
    return false;
  FOR_EACH_TAP(stencil) {
    const double weight = *weight_at(stencil, x, y, z);
    const double product = *weight_at(stencil, x, pivot[1], pivot[2]) *
                           (*weight_at(stencil, pivot[0], y, pivot[2]) / largest) *
                           (*weight_at(stencil, pivot[0], pivot[1], z) / largest);
    if (!(fabs(weight - product) <= tolerance * fabs(weight)))
      return false;
  }
  return true;
}

static paraconv_status factor(pc_stencil *stencil, const int pivot[3], paraconv_error *error) {
  const pc_stencil dense = *stencil;
  const double largest = *weight_at(&dense, pivot[0], pivot[1], pivot[2]);
  /* One line carries the scale: the first with several taps, so that the others can be skipped. */
  const int scaled = dense.taps[0] > 1 ? 0 : dense.taps[1] > 1 ? 1 : dense.taps[2] > 1 ? 2 : 0;
  paraconv_status status = PARACONV_OK;
  stencil->table = NULL;
  stencil->table_size = 0;
  stencil->terms = 1;
  for (int axis = 0; axis < 3 && status == PARACONV_OK; axis++) {
    pc_line *line = &stencil->line[0][axis];
    int at[3] = {pivot[0], pivot[1], pivot[2]};
    long double sum = 0;
    status = pc_stencil_extend(stencil, dense.taps[axis], &line->offset, error);
    for (at[axis] = 0; at[axis] < dense.taps[axis] && status == PARACONV_OK; at[axis]++)
      sum += stencil->table[line->offset + at[axis]] =
          *weight_at(&dense, at[0], at[1], at[2]) / (axis == scaled ? 1 : largest);
    line->sum = (double)sum;
    line->identity = dense.taps[axis] == 1 && sum == 1;
  }
  free(dense.table);
  return status;
}

paraconv_status pc_stencil_from_weights(pc_stencil *stencil, const pc_stencil_request *request,
                                        paraconv_error *error) {
  stencil->can_renormalize = true;
  if (request->kernel->weights_are_lines)
    return copy_lines(stencil, request, error);
  PC_TRY(request->kernel->shape == PARACONV_SPHERE ? fill_sphere(stencil, request, error)
                                                   : fill_custom(stencil, request, error));
  stencil->sum = sum_weights(stencil, stencil->table, stencil->table_size);

  /* A tenth of the error bound, and wider than the rounding of weights stored in that type. */
  const double tolerance = request->in_float ? 1e-6 : 1e-14;
  int pivot[3] = {0};
  if (!request->dense && find_pivot(stencil, tolerance, pivot))
    return factor(stencil, pivot, error);
  return PARACONV_OK;
}

static void swap(double *a, double *b) {
  const double first = *a;
  *a = *b, *b = first;
}

void pc_stencil_reverse(pc_stencil *stencil) {
  const int32_t *taps = stencil->taps;
  for (int axis = 0; axis < 3; axis++) {
    stencil->below[axis] = taps[axis] - 1 - stencil->below[axis];
    double *line = stencil->table + stencil->line[0][axis].offset;
    for (int k = 0; k < taps[axis] / 2 && stencil->terms; k++)
      swap(&line[k], &line[taps[axis] - 1 - k]);
  }
  if (stencil->terms)
    return;
  FOR_EACH_TAP(stencil) {
    double *own = weight_at(stencil, x, y, z);
    double *opposite = weight_at(stencil, taps[0] - 1 - x, taps[1] - 1 - y, taps[2] - 1 - z);
    if (own < opposite)
      swap(own, opposite);
  }
}

paraconv_status pc_stencil_make_dense(pc_stencil *stencil, paraconv_error *error) {
  double *lines = stencil->table;
  stencil->table = NULL;
  stencil->table_size = 0;
  const paraconv_status status = allocate_dense(stencil, error);
  for (int term = 0; term < stencil->terms && status == PARACONV_OK; term++) {
    const pc_line *line = stencil->line[term];
    FOR_EACH_TAP(stencil) {
      *weight_at(stencil, x, y, z) +=
          lines[line[0].offset + x] * lines[line[1].offset + y] * lines[line[2].offset + z];
    }
  }
  stencil->terms = 0;
  free(lines);
  return status;
}
