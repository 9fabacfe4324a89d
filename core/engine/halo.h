/* Halo geometry: which samples a box of outputs needs. */
#ifndef PARACONV_HALO_H
#define PARACONV_HALO_H

#include "engine/plan.h"

typedef struct pc_footprint {
  paraconv_box box;    /* the outputs */
  paraconv_box sums;   /* what is convolved: the outputs, and for the strain their neighbours */
  paraconv_box padded; /* the sums and the stencil's reach, whether inside the domain or not */
  paraconv_box window; /* holds an image of each padded sample, and none twice. It leaves the domain
                          only across a periodic edge. */
} pc_footprint;

/* A box of the domain, and where a window has it. */
typedef struct pc_source_box {
  paraconv_box box, in_window;
} pc_source_box;

pc_footprint pc_footprint_of(const paraconv_plan *plan, const paraconv_box *box);

/* Boxes, at no particular place, as large as any that outputs of this size can need. */
pc_footprint pc_largest_footprint(const paraconv_plan *plan, const int64_t size[3]);

/* Cuts a window at periodic edges. Returns how many boxes that gives. */
int pc_source_boxes(const paraconv_plan *plan, const paraconv_box *window,
                    pc_source_box sources[PARACONV_MAX_SOURCE_BOXES]);

#endif
