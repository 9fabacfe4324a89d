/* The members of the interface that stand for names: paraconv_operation, and a job's `input` to
 * `flux`. The rest of the engine sees the names alone. */
#ifndef PARACONV_SHORTHAND_H
#define PARACONV_SHORTHAND_H

#include "paraconv.h"

enum { PC_SHORT_INPUTS = 3, PC_SHORT_OUTPUTS = 5 };

/* NULL for a number that is no operation. */
static inline const char *pc_name_of_operation(paraconv_operation operation) {
  return operation == PARACONV_CONVOLVE           ? "convolve"
         : operation == PARACONV_SUBFILTER_STRESS ? "subfilter_stress"
                                                  : NULL;
}

static inline paraconv_input pc_nth_input(const paraconv_job *job, int64_t n) {
  const paraconv_input members[PC_SHORT_INPUTS] = {
      {"input", job->input}, {"weight", job->weight}, {"blank", job->blank}};
  return n < PC_SHORT_INPUTS ? members[n] : job->inputs[n - PC_SHORT_INPUTS];
}

static inline paraconv_output pc_nth_output(const paraconv_job *job, int64_t n) {
  static const char *const names[] = {"result", "residual", "stress", "energy", "flux"};
  const paraconv_view *views[] = {&job->result, &job->residual, &job->stress, &job->energy,
                                  &job->flux};
  return n < PC_SHORT_OUTPUTS ? (paraconv_output){names[n], *views[n]}
                              : job->outputs[n - PC_SHORT_OUTPUTS];
}

#endif
