/* What the operations on a velocity share. The weight is a density. */
#ifndef PARACONV_FLOW_H
#define PARACONV_FLOW_H

#include "program/masked.h"
#include "program/moments.h"

typedef struct pc_flow_settings {
  double direction[3][3]; /* [grid axis][world axis] */
  double kernel_sum;      /* or 1, where the density's sum has it */
} pc_flow_settings;

/* K(density). Where samples dropped out, K is the renormalised one. */
PC_INLINE double pc_filtered_density(const pc_flow_settings *settings, double total, double valid) {
  return total * pc_ratio(settings->kernel_sum, valid);
}

/* Minus the stress times the strain. As the stress is symmetric, the gradient can stand for that.
 */
PC_INLINE double pc_energy_flux(const pc_flow_settings *settings, const double *pairs,
                                const double *gradient) {
  double stress[3][3], flux = 0;
  PC_UNROLL for (int p = 0; p < 6; p++) stress[pc_pair_row(p)][pc_pair_column(p)] =
      stress[pc_pair_column(p)][pc_pair_row(p)] = pairs[p];
  PC_UNROLL for (int i = 0; i < 9; i++) {
    const double *row = stress[i / 3], *d = settings->direction[i % 3];
    flux -= (row[0] * d[0] + row[1] * d[1] + row[2] * d[2]) * gradient[i];
  }
  return flux;
}

#ifndef __CUDACC__

static inline pc_flow_settings pc_flow_settings_of(const pc_moments *moments) {
  const pc_masked *input = &moments->input;
  const bool in_density = !moments->valid && (input->weight || !input->weights);
  return (pc_flow_settings){.kernel_sum = in_density ? 1 : input->weights->stencil.sum};
}

/* The first operand of pc_filtered_density. */
static inline pc_operand pc_density_of(const pc_moments *moments) {
  return (pc_operand){moments->input.weight ? moments->total : 0, PC_FACTOR, .count = 1};
}

static inline paraconv_status pc_add_flow(pc_builder *builder, const char *name,
                                          pc_moments *moments) {
  if (builder->options->components != 3)
    return PC_FAIL(builder->error, PARACONV_INVALID, "%s needs a velocity of 3 components, not %d.",
                   name, (int)builder->options->components);
  if (!pc_is_real(pc_result_type(builder->options)))
    return PC_FAIL(builder->error, PARACONV_INVALID, "%s cannot be stored as integers.", name);
  return pc_add_moments(builder, name, 3, moments);
}

#endif
#endif
