/* From a plan's program to the one that a back end runs, and the choices that back ends share. */
#ifndef PARACONV_LOWERING_H
#define PARACONV_LOWERING_H

#include "engine/backend.h"

/* Prunes the plan's program to the `wanted` outputs, and has the back end lower it. */
void pc_lower(pc_backend *backend, const paraconv_plan *plan, pc_ids wanted, pc_program *program);

/* Whether the step is faster through an FFT, and may take one. */
bool pc_wants_fft(const paraconv_plan *plan, const pc_program *program, const pc_step *step);

/* The least length of at least `size` whose prime factors are at most `factor`. */
int64_t pc_fft_length(int64_t size, int factor, bool real);

/* A pass along each axis that the stencil filters, or one pass for a dense one. */
pc_method pc_moments_method(const pc_stencil *stencil);

/* Moves the pass along pc_first_axis to the front. */
void pc_order_passes(pc_method *method, const pc_stencil *stencil, int dimensions);

/* The axes that passes after `pass` filter. */
unsigned pc_later_axes(const pc_method *method, int pass);

/* What a pass writes, of a step that reads `read` and computes `box`. */
paraconv_box pc_pass_box(const pc_method *method, int pass, const paraconv_box *read,
                         const paraconv_box *box);

void pc_name_method(const paraconv_plan *plan, const pc_program *program, char *name, size_t size);

#endif
