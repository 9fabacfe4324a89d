/* A kernel bound to a grid: the table of weights, and the built-in separable kernels in it. */
#include "kernel/stencil.h"

#include "base/box.h"
#include "base/status.h"
#include "kernel/taps.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

paraconv_status pc_stencil_extend(pc_stencil *stencil, int64_t count, int64_t *offset,
                                  paraconv_error *error) {
  const int64_t size = stencil->table_size + pc_round_up(count, PC_WEIGHT_ALIGNMENT);
  double *table = realloc(stencil->table, (size_t)size * sizeof *table);
  if (!table)
    return PC_NO_MEMORY(error, "the kernel's weights");
  *offset = stencil->table_size;
  memset(table + *offset, 0, (size_t)(size - *offset) * sizeof *table);
  stencil->table = table;
  stencil->table_size = size;
  return PARACONV_OK;
}

paraconv_status pc_stencil_set_taps(pc_stencil *stencil, const pc_axis *axes, int axis, double taps,
                                    paraconv_error *error) {
  if (!(taps <= PARACONV_MAX_TAPS))
    return PC_FAIL(error, PARACONV_LIMIT,
                   "The kernel needs %.10g taps along %c: the limit is %d. Make it narrower, or "
                   "check its units.",
                   taps, axes[axis].name, PARACONV_MAX_TAPS);
  if (axes[axis].edge.rule == PARACONV_CROP && taps > (double)axes[axis].edge.size)
    return PC_FAIL(
        error, PARACONV_INVALID,
        "Crop leaves nothing along %c: the kernel has %.0f taps, and the grid %" PRId64 " %s.",
        axes[axis].name, taps, axes[axis].edge.size, axes[axis].edge.cells ? "cells" : "points");
  stencil->taps[axis] = (int32_t)taps;
  stencil->below[axis] = (stencil->taps[axis] - 1) / 2;
  return PARACONV_OK;
}

/* The built-in kernel along one axis; for the LoG, of the term that does not differentiate it. */
static pc_profile profile_of(const paraconv_kernel_options *kernel, const pc_axis *axis) {
  const int along = axis->name - 'x';
  const bool log = kernel->shape == PARACONV_LAPLACIAN_OF_GAUSSIAN;
  pc_profile profile = {.shape = log ? PARACONV_GAUSSIAN : kernel->shape,
                        .truncate = kernel->truncate,
                        .scale_normalize = kernel->scale_normalize};
  if (axis->edge.size > 1) {
    profile.size = profile.shape == PARACONV_GAUSSIAN ? kernel->sigma[along] : kernel->width[along];
    profile.order = kernel->derivative_order[along];
    profile.least_radius = log && profile.size > 0;
  }
  return profile;
}

static bool varies(const pc_profile *profile, const pc_axis *axis) {
  return axis->coordinates && (profile->size > 0 || profile->order > 0 || profile->least_radius);
}

static paraconv_status measure_varying(pc_stencil *stencil, const pc_profile *profile,
                                       const pc_axis *axes, int axis, paraconv_error *error) {
  const pc_axis *along = &axes[axis];
  if (along->edge.rule == PARACONV_CROP)
    return PC_FAIL(error, PARACONV_INVALID,
                   "Crop is not possible in world units along the stretched axis %c, where the "
                   "kernel's reach varies. Choose Renormalize, or units of samples.",
                   along->name);
  int below = 0, above = 0;
  for (int64_t i = 0; i < along->edge.size; i++) {
    below = (int)pc_max(below, pc_stretched_radius(profile, along, i, -1, PARACONV_MAX_TAPS));
    above = (int)pc_max(above, pc_stretched_radius(profile, along, i, 1, PARACONV_MAX_TAPS));
    const bool capped = pc_max(below, above) == PARACONV_MAX_TAPS;
    PC_TRY(pc_stencil_set_taps(
        stencil, axes, axis,
        capped ? fmax(pc_stretched_tap_count(profile, along, i), PARACONV_MAX_TAPS + 1)
               : below + above + 1,
        error));
    if (along->edge.size > PARACONV_MAX_DENSE_WEIGHTS / stencil->taps[axis])
      return PC_FAIL(error, PARACONV_LIMIT,
                     "The stretched axis %c needs %d taps or more for each of its %" PRId64
                     " samples: the limit is %" PRId64 " weights.",
                     along->name, stencil->taps[axis], along->edge.size,
                     PARACONV_MAX_DENSE_WEIGHTS);
  }
  stencil->below[axis] = below;
  return PARACONV_OK;
}

static paraconv_status add_varying_line(pc_stencil *stencil, const pc_profile *profile,
                                        const pc_axis *along, int axis, pc_line *line,
                                        paraconv_error *error) {
  const int64_t pitch = PC_SPAN + stencil->taps[axis],
                rows = along->edge.size + 2 * (int64_t)PC_MARGIN;
  PC_TRY(pc_stencil_extend(stencil, rows * pitch, &line->offset, error));
  double *scratch = malloc((size_t)pitch * sizeof *scratch);
  if (!scratch)
    return PC_NO_MEMORY(error, "the kernel's weights");
  for (int64_t r = 0; r < rows; r++) {
    const int64_t i = pc_fold(&along->edge, r - PC_MARGIN).index;
    const int below = pc_stretched_radius(profile, along, i, -1, PARACONV_MAX_TAPS);
    const int above = pc_stretched_radius(profile, along, i, 1, PARACONV_MAX_TAPS);
    double *row = stencil->table + line->offset + r * pitch;
    row[0] = stencil->below[axis] - below;
    row[1] = below + above + 1;
    pc_stretched_taps(profile, along, i, below, above, row + PC_SPAN, scratch);
    double moment = 0;
    for (int k = 0; k <= below + above; k++)
      moment += row[PC_SPAN + k] * scratch[k] * scratch[k];
    stencil->width[axis] = fmin(r ? stencil->width[axis] : INFINITY, sqrt(12 * fabs(moment)));
  }
  free(scratch);
  return PARACONV_OK;
}

static paraconv_status add_line(pc_stencil *stencil, const pc_profile *profile,
                                const pc_axis *along, int axis, pc_line *line,
                                paraconv_error *error) {
  line->sum = profile->order == 0;
  line->varying = varies(profile, along);
  line->identity = stencil->taps[axis] == 1 && !line->varying;
  if (line->varying)
    return add_varying_line(stencil, profile, along, axis, line, error);
  PC_TRY(pc_stencil_extend(stencil, stencil->taps[axis], &line->offset, error));
  pc_uniform_taps(profile, along, stencil->below[axis], stencil->table + line->offset);
  return PARACONV_OK;
}

/* Nothing changes along a flat axis, so a derivative there is one tap of zero. */
static void zero_line(pc_stencil *stencil, pc_line *line) {
  stencil->table[line->offset] = line->sum = 0;
  line->identity = false;
}

/* The LoG has a term for each axis that it smooths, with the second derivative along that axis. */
static paraconv_status add_laplacian_terms(pc_stencil *stencil, const pc_profile profiles[3],
                                           const pc_axis *axes, paraconv_error *error) {
  const pc_line smooth[3] = {stencil->line[0][0], stencil->line[0][1], stencil->line[0][2]};
  stencil->terms = 0;
  for (int axis = 0; axis < 3; axis++) {
    pc_profile second = profiles[axis];
    if (second.size == 0)
      continue;
    second.order = 2;
    pc_line *term = stencil->line[stencil->terms++];
    memcpy(term, smooth, sizeof smooth);
    PC_TRY(add_line(stencil, &second, &axes[axis], axis, &term[axis], error));
  }
  if (stencil->terms == 0)
    return PC_FAIL(
        error, PARACONV_INVALID,
        "The Laplacian of Gaussian needs a positive sigma along an axis that is not flat.");
  return PARACONV_OK;
}

static paraconv_status set_taps(pc_stencil *stencil, const pc_profile *profile, const pc_axis *axes,
                                int axis, paraconv_error *error) {
  return varies(profile, &axes[axis])
             ? measure_varying(stencil, profile, axes, axis, error)
             : pc_stencil_set_taps(stencil, axes, axis,
                                   2 * pc_uniform_radius(profile, &axes[axis]) + 1, error);
}

static paraconv_status build_bank(pc_stencil *stencil, const pc_stencil_request *request,
                                  paraconv_error *error) {
  stencil->terms = request->order + 1;
  for (int axis = 0; axis < 3; axis++) {
    const pc_axis *along = &request->axes[axis];
    const bool filters = request->bank_axes >> axis & 1;
    pc_profile profile = {.shape = PARACONV_GAUSSIAN};
    if (filters) {
      profile = profile_of(request->kernel, along);
      profile.least_radius = 1;
      profile.in_samples = request->kernel->units == PARACONV_SAMPLES;
      profile.moments = request->moments;
    }
    PC_TRY(set_taps(stencil, &profile, request->axes, axis, error));
    for (int term = 0; term < stencil->terms; term++) {
      profile.order = filters ? term : 0;
      PC_TRY(add_line(stencil, &profile, along, axis, &stencil->line[term][axis], error));
    }
  }
  return PARACONV_OK;
}

static paraconv_status build_separable(pc_stencil *stencil, const pc_stencil_request *request,
                                       paraconv_error *error) {
  const pc_axis *axes = request->axes;
  pc_profile profiles[3];
  for (int axis = 0; axis < 3; axis++) {
    const pc_profile *profile = &profiles[axis];
    profiles[axis] = profile_of(request->kernel, &axes[axis]);
    if (request->dense && varies(profile, &axes[axis]))
      return PC_FAIL(error, PARACONV_INVALID,
                     "The dense kernel's tuning controls do not apply in world units on a "
                     "stretched grid: leave them automatic.");
    PC_TRY(set_taps(stencil, profile, axes, axis, error));
  }
  stencil->terms = 1;
  stencil->sum = request->kernel->shape != PARACONV_LAPLACIAN_OF_GAUSSIAN;
  for (int axis = 0; axis < 3; axis++) {
    PC_TRY(add_line(stencil, &profiles[axis], &axes[axis], axis, &stencil->line[0][axis], error));
    if (axes[axis].edge.size == 1 && request->kernel->derivative_order[axes[axis].name - 'x'])
      zero_line(stencil, &stencil->line[0][axis]);
    stencil->sum *= stencil->line[0][axis].sum;
  }
  stencil->can_renormalize = stencil->sum != 0;
  if (request->kernel->shape == PARACONV_LAPLACIAN_OF_GAUSSIAN)
    return add_laplacian_terms(stencil, profiles, axes, error);
  return PARACONV_OK;
}

paraconv_status pc_stencil_build(pc_stencil *stencil, const pc_stencil_request *request,
                                 paraconv_error *error) {
  const paraconv_shape shape = request->kernel->shape;
  PC_TRY(request->bank_axes ? build_bank(stencil, request, error)
         : shape == PARACONV_CUSTOM || shape == PARACONV_SPHERE
             ? pc_stencil_from_weights(stencil, request, error)
             : build_separable(stencil, request, error));
  if (request->dense && stencil->terms)
    PC_TRY(pc_stencil_make_dense(stencil, error));
  pc_stencil_measure(stencil, request->axes);
  return PARACONV_OK;
}
