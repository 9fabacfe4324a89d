/* The two filters of a masked mean as one step, which an FFT can then serve (engine/mending.h). */
#ifndef PARACONV_RATIO_H
#define PARACONV_RATIO_H

#include "program/program.h"

/* The operands that the step has besides the products and their sums. */
enum { PC_RATIO_SHARES = 1, PC_RATIO_TOTALS = 2 };

/* Whether the step filters the products, and the next one the shares, with no negative weight. */
bool pc_starts_ratio(const pc_program *program, const pc_step *step);
void pc_fuse_ratio(pc_program *program, pc_step *step);

/* Whether an output whose own share is 0 gets its value elsewhere, as a hole or a blank does. */
bool pc_replaces_dropped(const pc_program *program, const pc_step *step);

#endif
