/* The filtered velocity, and its subfilter stress, energy and energy flux. The weight is a density.
 */
#include "program/masked.h"
#include "program/moments.h"

typedef struct stress_settings {
  double direction[3][3]; /* [grid axis][world axis] */
  double kernel_sum;      /* or 1, where the density's sum has it */
} stress_settings;

enum { MEAN, COVARIANCE, DENSITY, VALID, GRADIENT, VALUE, WEIGHT, STORED, BLANKED };
enum { VELOCITY, STRESS, ENERGY, FLUX };

PC_MAP(pc_stress_map, stress_settings, (3, 6, 1, 1, 9, 3, 1, 3, 1), (3, 6, 1, 1)) {
  const bool blanked = in[BLANKED][0] != 0;
  bool missing = isnan(in[WEIGHT][0]); /* it and VALUE are read only where holes are kept */
  PC_UNROLL for (int c = 0; c < 3; c++) missing |= isnan(in[MEAN][c]) | isnan(in[VALUE][c]);
  /* Where samples dropped out, K is the renormalised one. */
  const double renormalised = in[DENSITY][0] * pc_ratio(settings->kernel_sum, in[VALID][0]);
  const double scale = missing ? NAN : renormalised;
  PC_UNROLL for (int c = 0; c < 3; c++) out[VELOCITY][c] = blanked        ? in[STORED][c]
                                                           : isnan(scale) ? NAN
                                                                          : in[MEAN][c];

  double stress[3][3], flux = 0;
  PC_UNROLL for (int p = 0; p < 6; p++) {
    const int a = pc_pair_row(p), b = pc_pair_column(p);
    out[STRESS][p] = stress[a][b] = stress[b][a] = blanked ? 0 : scale * in[COVARIANCE][p];
  }
  out[ENERGY][0] = (stress[0][0] + stress[1][1] + stress[2][2]) / 2;
  /* The stress is symmetric, so the velocity gradient can stand for the strain. */
  PC_UNROLL for (int i = 0; i < 9; i++) {
    const double *row = stress[i / 3], *d = settings->direction[i % 3];
    flux -= (row[0] * d[0] + row[1] * d[1] + row[2] * d[2]) * in[GRADIENT][i];
  }
  out[FLUX][0] = blanked ? 0 : flux;
  return 0;
}

#ifndef __CUDACC__

paraconv_status pc_build_subfilter_stress(pc_builder *builder) {
  const paraconv_plan_options *options = builder->options;
  const paraconv_type type = pc_result_type(options);
  if (options->components != 3)
    return PC_FAIL(builder->error, PARACONV_INVALID,
                   "Subfilter stress needs a velocity of 3 components, not %d.",
                   (int)options->components);
  if (!pc_is_real(type))
    return PC_FAIL(builder->error, PARACONV_INVALID,
                   "Subfilter stress cannot be stored as integers.");
  pc_moments moments;
  PC_TRY(pc_add_moments(builder, "Subfilter stress", 3, &moments));
  const pc_masked *input = &moments.input;
  const bool keep_holes = builder->program->masking.keep_holes;
  stress_settings settings = {.kernel_sum = moments.valid || (!input->weight && input->weights)
                                                ? input->weights->stencil.sum
                                                : 1};

  /* Without a usable spacing there is no flux, which is an error only where it is wanted. */
  pc_operand gradient;
  PC_TRY(pc_add_gradient(builder, moments.mean, &gradient, settings.direction));
  gradient.serves = 1 << FLUX;
  const pc_id velocity = pc_output(builder, "result", type, 3);
  const pc_id stress = pc_output(builder, "stress", type, 6);
  const pc_id energy = pc_output(builder, "energy", type, 1);
  const pc_id flux = pc_output(builder, "flux", type, gradient.field != 0);
  PC_ADD_MAP(builder, pc_stress_map, settings,
             .reads = {{moments.mean},
                       {moments.covariance},
                       {input->weight ? moments.total : 0, PC_FACTOR},
                       {moments.valid, PC_FACTOR},
                       gradient,
                       {keep_holes ? input->value : 0, PC_VALUE},
                       {keep_holes ? input->weight : 0},
                       {input->blank ? input->value : 0},
                       {input->blank, PC_ABSENT}},
             .writes = {velocity, stress, energy, flux});
  return PARACONV_OK;
}

#endif
