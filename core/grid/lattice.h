/* A structured grid in the engine's terms: indices count from the domain's begin, and the flat axes
 * come last, so that all three planes run as XY and every line as X. */
#ifndef PARACONV_LATTICE_H
#define PARACONV_LATTICE_H

#include "grid/axis.h"

typedef struct pc_lattice {
  int64_t origin[3]; /* the domain's begin, in the user's terms */
  int user_axis[3];
  int dimensions; /* axes that are not flat */
  pc_edge edge[3];
  unsigned extrapolated; /* axes, as bits. Their edges mirror, as the samples that they read do */
} pc_lattice;

pc_lattice pc_lattice_of(const paraconv_plan_options *options);

paraconv_box pc_lattice_box(const pc_lattice *lattice);
paraconv_box pc_box_to_engine(const pc_lattice *lattice, const paraconv_box *box);
paraconv_box pc_box_to_user(const pc_lattice *lattice, const paraconv_box *box);

/* The axes with the spacing that `units` mean. They refer to the options' coordinates. */
paraconv_status pc_lattice_axes(const pc_lattice *lattice, const paraconv_plan_options *options,
                                paraconv_units units, pc_axis axes[3], paraconv_error *error);

/* A derivative along grid axis a adds inverse[a][j] times itself to that along world axis j. */
paraconv_status pc_invert_direction(const pc_lattice *lattice, const double direction[9],
                                    double (*inverse)[3], paraconv_error *error);

/* The axes, as bits, whose rule puts the boundary value into the padding. */
unsigned pc_walled_axes(const pc_lattice *lattice);
unsigned pc_periodic_axes(const pc_lattice *lattice);

/* The window of a box that may leave the domain: it holds an image of each of the box's samples and
 * none twice, and leaves the domain only across a periodic edge. The `padded` axes stay as they
 * are. */
paraconv_box pc_window_of(const pc_lattice *lattice, const paraconv_box *box, unsigned padded);

/* A box of the domain, and where a window has it. */
typedef struct pc_source_box {
  paraconv_box box, in_window;
} pc_source_box;

/* Cuts a window at periodic edges. Returns how many boxes that gives. */
int pc_source_boxes(const pc_lattice *lattice, const paraconv_box *window,
                    pc_source_box sources[PARACONV_MAX_SOURCE_BOXES]);

#endif
