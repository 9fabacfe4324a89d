/* The Spectral Cutoff in a program: binding it, and the maps that the engine runs round its FFTs.
 */
#ifndef PARACONV_PROGRAM_CUTOFF_H
#define PARACONV_PROGRAM_CUTOFF_H

#include "program/builder.h"

/* Refuses what a transform cannot take, and adds the tables to the constants. */
paraconv_status pc_bind_cutoff(pc_builder *builder, const paraconv_kernel_options *kernel,
                               const pc_axis axes[3], paraconv_type type, pc_weights *weights);

/* Gives its one operand. */
extern const pc_map pc_move_map;

/* Reads a complex number and a phase. Turns it to the real axis, or if its bool is set, back. */
extern const pc_map pc_phase_map;

/* Reads a mode and its squares along the three axes, and scales it by its double or drops
 * it.
 */
extern const pc_map pc_gain_map;

#endif
