/* The taps of the built-in separable kernels along one axis.
 *
 * Taps run in the order of the samples that they multiply: a convolution's kernel, reversed. */
#ifndef PARACONV_TAPS_H
#define PARACONV_TAPS_H

#include "grid/axis.h"

typedef struct pc_profile {
  paraconv_shape shape; /* Gaussian, Box or Low Pass */
  double size;          /* sigma or width, in the units of the axis's spacing */
  double truncate;
  int order;
  int least_radius; /* zero weights fill the box up to it */
  bool scale_normalize;
  bool in_samples; /* of a Gaussian: `size` is, and the spacing counts only for `order` */
  bool moments;    /* of a Gaussian: `order` is a power of the offset, and no derivative */
} pc_profile;

/* A width in samples, taken as whole if it is nearly so. */
double pc_width_in_samples(double width, const pc_axis *axis);

/* A double, since it may be far past the limit. */
double pc_uniform_radius(const pc_profile *profile, const pc_axis *axis);

/* Writes 2 radius + 1 taps. */
void pc_uniform_taps(const pc_profile *profile, const pc_axis *axis, int radius, double *taps);

/* How many samples output `i` of a stretched axis reaches toward `side`, up to `most`. */
int pc_stretched_radius(const pc_profile *profile, const pc_axis *axis, int64_t i, int side,
                        int most);

/* The taps of output `i`, in a time that does not grow with them: they may be far past the limit.
 */
double pc_stretched_tap_count(const pc_profile *profile, const pc_axis *axis, int64_t i);

/* Writes below + above + 1 taps for output `i`, and to `scratch` their samples' offsets. */
void pc_stretched_taps(const pc_profile *profile, const pc_axis *axis, int64_t i, int below,
                       int above, double *taps, double *scratch);

/* The derivative of order 1 or 2, at 0, of the parabola through samples at three `offsets`. */
void pc_three_point_taps(const double offsets[3], int order, double taps[3]);

#endif
