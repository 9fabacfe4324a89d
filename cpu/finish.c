/* The end of a pass on the CPU: from rows of sums to the output and the residual. */
#include "base/values.h"
#include "cpu.h"

/* The values of a target in an array, as a row. */
typedef struct row {
  pc_array array;
  int64_t offset;
} row;

PC_INLINE row row_in(const pc_array *array, const pc_target *target) {
  const pc_segment at = target->at;
  row in = {*array,
            pc_offset(array, at.x, at.y, at.z) + target->component * array->component_stride};
  if (target->width > 1)
    in.array.stride[0] = 1;
  return in;
}

/* Whether float sums would round otherwise than doubles do, on their way to the outputs. */
PC_INLINE bool needs_double(const pc_convolution *job, bool divides) {
  if (job->type == PARACONV_FLOAT64)
    return false;
  if (job->residual.data)
    return divides || job->residual.type != job->type;
  return divides && (job->out.type != job->type || fabs(job->kernel_sum - 1) > 4 * DBL_EPSILON);
}

#define REAL double
#define MOST DBL_MAX
#define TYPED(name) name##_double
#include "finish_body.h"

#define REAL float
#define MOST FLT_MAX
#define TYPED(name) name##_float
#include "finish_body.h"
