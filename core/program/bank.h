/* Banks: the derivatives or the moments of one Gaussian, and the slopes that are made of them. */
#ifndef PARACONV_BANK_H
#define PARACONV_BANK_H

#include "program/masked.h"

typedef struct pc_bank {
  paraconv_kernel_options kernel;
  paraconv_units per;     /* which unit a derivative is per */
  int least_order, order; /* of the members */
  bool moments;           /* the weights times powers of the offset, in place of derivatives */
  bool one_step;          /* to spare the program a field */
  paraconv_type type;
} pc_bank;

/* Filters a field with the members from `least_order` to `order`, and tells how to read each. They
 * come as 1; x, y, z; xx, yy, zz, xy, yz, xz in the grid's axes, and along a flat one they are 0.
 */
paraconv_status pc_add_bank(pc_builder *builder, const pc_bank *bank, pc_id field,
                            pc_operand *members);

/* Of one component, from the first three operands of a map: slopes along the grid's axes. */
PC_INLINE void pc_world_gradient(const double direction[3][3], double (*in)[PC_MOST_WIDTH],
                                 int component, double gradient[3]) {
  PC_UNROLL for (int j = 0; j < 3; j++) gradient[j] = in[0][component] * direction[0][j] +
                                                      in[1][component] * direction[1][j] +
                                                      in[2][component] * direction[2][j];
}

/* Writes that and its magnitude. Its settings are the direction. */
extern const pc_map pc_gradient_map;

/* Has a bank of the three first derivatives go in one march, with that map if only it reads them.
 */
void pc_fuse_gradient(pc_program *program, pc_step *step);

/* A masked field, as derivatives read it. */
typedef struct pc_smooth_field {
  pc_masked input, extended;
  pc_id whole; /* NaN wherever a sample does not count */
  paraconv_type type;
  double direction[3][3]; /* [grid axis][world axis] */
  bool misses_outside;
} pc_smooth_field;

/* Declares the inputs, for the plan's kernel. */
paraconv_status pc_add_smooth_field(pc_builder *builder, paraconv_type type,
                                    pc_smooth_field *field);

/* The derivatives along the grid's axes, per world unit. Where samples may drop out, and on a mesh,
 * they are the slopes of a fitted plane: NaN in a hole that stays, and 0 where blanked. */
paraconv_status pc_add_slopes(pc_builder *builder, const pc_smooth_field *field,
                              pc_operand slopes[3]);

#endif
