/* The ways in which a map reads a field. Shared by the CPU and the GPU. */
#ifndef PARACONV_OPERAND_H
#define PARACONV_OPERAND_H

#include "base/findings.h"
#include "grid/sampler.h"

typedef enum pc_reading {
  PC_STORED,  /* as it is. 0 where there is no field */
  PC_FACTOR,  /* the same, but 1 where there is no field */
  PC_VALUE,   /* NaN where it is marked missing, and padded with the boundary value */
  PC_LAST,    /* the same, of the last component for every group */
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

/* Differences along one axis, as rows of {first offset, count, 3 coefficients}: a row for each
 * index of the field's domain, or on a uniform axis for the first, the inner and the last ones. The
 * coefficients sum to zero, so readers apply them to differences from the centre. */
enum { PC_DIFFERENCE_ROW = 5 };
typedef struct pc_differences {
  const double *rows;
  int64_t start, size; /* of the map's box and of that domain, from the domain's begin */
  bool uniform;
} pc_differences;

PC_INLINE const double *pc_difference_row(const pc_differences *along, int64_t local) {
  const int64_t i = along->start + local, kind = i == 0 ? 0 : i == along->size - 1 ? 2 : 1;
  return along->rows + PC_DIFFERENCE_ROW * (along->uniform ? kind : i);
}

#endif
