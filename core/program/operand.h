/* The ways in which a map reads a field. Shared by the CPU and the GPU. */
#ifndef PARACONV_OPERAND_H
#define PARACONV_OPERAND_H

#include "base/findings.h"
#include "grid/sampler.h"

typedef enum pc_reading {
  PC_STORED,  /* as it is. 0 where there is no field */
  PC_FACTOR,  /* the same, but 1 where there is no field */
  PC_VALUE,   /* NaN where it is marked missing, and padded with the boundary value */
  PC_ABSENT,  /* of the blank field, if any: 1 where blanked or outside the domain, else 0 */
  PC_GRADIENT /* of 3 components in double: value 3 c + a is that of c along grid axis a */
} pc_reading;

/* Which samples count, and what becomes of the others. */
typedef struct pc_masking {
  pc_marks marks;
  uint32_t blank_bits;
  bool renormalize;   /* absent samples drop out; otherwise they count as NaN */
  bool drop_nan;      /* so do NaN samples */
  bool keep_holes;    /* and their results are NaN */
  bool nan_outweighs; /* a NaN that does not drop out spreads even with a weight of 0 */
} pc_masking;

PC_INLINE bool pc_is_absent(int marks, bool blanked) {
  return pc_is_outside(marks) || (!pc_is_constant(marks) && blanked);
}

/* A row of numbers for each index of an axis. A uniform one has rows only for the `rim` indices at
 * each end, and one between them for all others. */
typedef struct pc_axis_rows {
  const double *rows;
  int64_t start, size; /* of the call's box and of the domain, from the domain's begin */
  int32_t rim;
  bool uniform;
} pc_axis_rows;

PC_INLINE int64_t pc_row_at(const pc_axis_rows *along, int64_t local) {
  const int64_t i = along->start + local, after = along->size - 1 - i, rim = along->rim;
  return !along->uniform || i < rim ? i : after < rim ? 2 * rim - after : rim;
}

/* Differences are rows of {first offset, count, coefficients}, with their radius as the rim. The
 * coefficients sum to zero, so readers apply them to differences from the centre. */
enum { PC_DIFFERENCE_ROW = 2 + 7 };

PC_INLINE const double *pc_difference_row(const pc_axis_rows *along, int64_t local) {
  return along->rows + PC_DIFFERENCE_ROW * pc_row_at(along, local);
}

#endif
