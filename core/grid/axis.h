/* One axis of the domain: where its samples lie, inside and beyond its ends. */
#ifndef PARACONV_AXIS_H
#define PARACONV_AXIS_H

#include "grid/sampler.h"

typedef struct pc_axis {
  pc_edge edge;
  char name;                 /* 'x', 'y' or 'z', as the user knows it */
  double spacing;            /* signed; the mean step of a stretched axis */
  const double *coordinates; /* of the points if the axis is stretched, else NULL */
} pc_axis;

/* Sets the spacing and the coordinates, which must outlive `axis`. */
paraconv_status pc_axis_measure(pc_axis *axis, double spacing, const double *coordinates,
                                paraconv_error *error);

/* These are lengths, on a falling axis too, and `i` may lie outside the domain. */

/* From sample i to sample i + 1. */
double pc_axis_step(const pc_axis *axis, int64_t i);
/* A cell's own width; for a point, half the distance between its neighbours or the end step. */
double pc_axis_width(const pc_axis *axis, int64_t i);
/* From sample i to the border of its interval, toward lower (side -1) or higher (+1) indices. */
double pc_axis_reach(const pc_axis *axis, int64_t i, int side);

#endif
