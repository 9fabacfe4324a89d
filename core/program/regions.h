/* Halos, worked out backwards: the samples of each field that a box of outputs needs. */
#ifndef PARACONV_REGIONS_H
#define PARACONV_REGIONS_H

#include "program/program.h"

typedef enum pc_placing {
  PC_FOLDED,   /* each region is a window, but on the axes that its step pads */
  PC_UNFOLDED, /* regions leave the domain freely */
  PC_LARGEST   /* at no particular place, and as large as outputs of this size can need */
} pc_placing;

typedef struct pc_regions {
  paraconv_box field[PC_MOST_FIELDS]; /* what it holds; empty if nothing needs it */
  unsigned padded[PC_MOST_FIELDS];    /* its step's `pads` */
  paraconv_box step[PC_MOST_STEPS];   /* what it computes */
  paraconv_box read[PC_MOST_STEPS];   /* what a stencil's step reads of its field */
} pc_regions;

void pc_find_regions(const pc_program *program, const pc_lattice *lattice, const paraconv_box *box,
                     pc_placing placing, pc_regions *regions);

/* The smallest box that holds what the inputs do. */
paraconv_box pc_input_hull(const pc_program *program, const pc_regions *regions);

#endif
