/* The Spectral Cutoff in a program. */
#include "program/cutoff.h"

/* A mode right on the cutoff stays, however its wavenumber was rounded. */
#define ON_THE_CUTOFF (1 + 1e-9)

PC_MAP(pc_move_map, char, (1), (1)) {
  (void)settings;
  out[0][0] = in[0][0];
  return 0;
}

PC_MAP(pc_phase_map, bool, (2, 2), (2)) {
  out[0][0] = in[0][0] * in[1][0] + (*settings ? 0 : in[0][1] * in[1][1]);
  out[0][1] = *settings ? in[0][0] * in[1][1] : 0;
  return 0;
}

PC_MAP(pc_gain_map, double, (2, 1, 1, 1), (2)) {
  const bool stays = in[1][0] + in[2][0] + in[3][0] <= ON_THE_CUTOFF;
  PC_UNROLL for (int part = 0; part < 2; part++) out[0][part] = stays ? in[0][part] * *settings : 0;
  return 0;
}

#ifndef __CUDACC__
#include <float.h>

/* A transform cannot leave a sample out, as every output rests on all of them. */
static paraconv_status check_options(const paraconv_plan_options *options, paraconv_error *error) {
  const char *mask = options->blank_bits                   ? "blanked samples or gaps"
                     : options->missing == PARACONV_IGNORE ? "Missing Values set to Ignore"
                     : options->missing == PARACONV_FILL   ? "Missing Values set to Fill"
                     : options->use_missing_marker         ? "a Missing Marker"
                     : options->use_valid_range            ? "a Valid Range"
                     : options->last_component_is_alpha    ? "an alpha"
                                                           : NULL;
  if (mask)
    return PC_FAIL(error, PARACONV_INVALID,
                   "Spectral Cutoff takes no mask, and so not %s. Low Pass does.", mask);
  if (options->direct_only)
    return PC_FAIL(error, PARACONV_INVALID,
                   "Spectral Cutoff needs an FFT, which Direct Only forbids.");
  return PARACONV_OK;
}

static paraconv_status find_period(const pc_builder *builder, const pc_axis *axis,
                                   pc_cutoff_axis *bound) {
  static const char *const names[] = {
      "Reflect", "Mirror",      "Nearest",       "",           "", "Constant",
      "Crop",    "Renormalize", "Antisymmetric", "Extrapolate"};
  const paraconv_boundary rule = builder->options->boundary[axis->name - 'x'];
  bound->even = rule == PARACONV_REFLECT || rule == PARACONV_MIRROR;
  if (!bound->even && !pc_is_periodic(&axis->edge))
    return PC_FAIL(builder->error, PARACONV_INVALID,
                   "Spectral Cutoff needs a Periodic, Reflect or Mirror boundary along %c, not %s. "
                   "A Width of 0 leaves that axis alone.",
                   axis->name, names[rule]);
  if (axis->coordinates)
    return PC_FAIL(builder->error, PARACONV_INVALID,
                   "Spectral Cutoff needs even spacing in world units, but %c is stretched. A "
                   "Width of 0 leaves that axis alone.",
                   axis->name);
  bound->period =
      bound->even ? 2 * (bound->size - pc_turns_on_sample(&axis->edge)) : pc_period(&axis->edge);
  return PARACONV_OK;
}

/* From one mode to the next, in units of the cutoff. Coordinates often come as floats, whose
 * rounding must not push a mode that is on the cutoff over it. */
static double mode_step(const pc_builder *builder, const pc_axis *axis, double width,
                        double period) {
  const double step = 2 * (width / fabs(axis->spacing)) / period, modes = round(1 / step);
  const double *x = builder->options->coordinates[axis->name - 'x'];
  if (!x || builder->kernel->units != PARACONV_WORLD)
    return step;
  const double rounding = FLT_EPSILON * (1 + fabs(*x / axis->spacing) / (double)axis->edge.size);
  return fabs(modes * step - 1) <= fmin(2 * rounding, 1e-5) ? 1 / modes : step;
}

static paraconv_status add_tables(pc_builder *builder, const pc_axis *axis, double width,
                                  pc_cutoff_axis *bound) {
  const double period = (double)bound->period, step = mode_step(builder, axis, width, period);
  const int64_t highest = bound->even ? bound->size - 1 : bound->period / 2;
  /* A little further than is due, so that the gain alone decides. */
  const int64_t modes = 1 + (int64_t)fmin((double)highest, 1.000001 / step);
  const int parts = bound->even ? 1 : 2;
  bound->kept = parts * modes;
  PC_TRY(pc_add_constants(builder, bound->kept * (int64_t)sizeof(double), &bound->squares));
  double *squares = (double *)(builder->constants->bytes + bound->squares);
  for (int64_t mode = 1; mode < modes; mode++)
    squares[parts * mode] = squares[parts * mode + parts - 1] = pow((double)mode * step, 2);
  if (!bound->even)
    return PARACONV_OK;
  PC_TRY(pc_add_constants(builder, 2 * modes * (int64_t)sizeof(double), &bound->phases));
  double *phases = (double *)(builder->constants->bytes + bound->phases);
  for (int64_t mode = 0; mode < modes; mode++) {
    const double angle = pc_turns_on_sample(&axis->edge) ? 0 : M_PI * (double)mode / period;
    phases[2 * mode] = cos(angle), phases[2 * mode + 1] = sin(angle);
  }
  return PARACONV_OK;
}

paraconv_status pc_bind_cutoff(pc_builder *builder, const paraconv_kernel_options *kernel,
                               const pc_axis axes[3], paraconv_type type, pc_weights *weights) {
  PC_TRY(check_options(builder->options, builder->error));
  const paraconv_kernel_options one_tap = {.shape = PARACONV_BOX};
  PC_TRY(pc_stencil_build(&weights->stencil,
                          &(const pc_stencil_request){.kernel = &one_tap, .axes = axes},
                          builder->error));
  weights->type = type;
  weights->cutoff.is_set = true;
  for (int axis = 0; axis < 3; axis++) {
    pc_cutoff_axis *bound = &weights->cutoff.axes[axis];
    const double width = kernel->width[axes[axis].name - 'x'];
    bound->size = axes[axis].edge.size;
    if (width == 0 || bound->size == 1)
      continue;
    weights->stencil.width[axis] = width;
    PC_TRY(find_period(builder, &axes[axis], bound));
    PC_TRY(add_tables(builder, &axes[axis], width, bound));
  }
  return PARACONV_OK;
}

#endif
