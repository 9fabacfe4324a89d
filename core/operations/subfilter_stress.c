/* The filtered velocity, and its subfilter stress, energy, energy flux and strain. */
#include "operations/flow.h"

enum { MEAN, GRADIENT, VALUE, WEIGHT, BLANKED, COVARIANCE, DENSITY, VALID, STORED };
enum { VELOCITY, STRESS, ENERGY, FLUX };

/* VALUE and WEIGHT are read only where holes are kept. */
PC_INLINE bool is_missing(double (*in)[PC_MOST_WIDTH]) {
  bool missing = isnan(in[WEIGHT][0]);
  PC_UNROLL for (int c = 0; c < 3; c++) missing |= isnan(in[MEAN][c]) | isnan(in[VALUE][c]);
  return missing;
}

PC_MAP(pc_stress_map, pc_flow_settings, (3, 9, 3, 1, 1, 6, 1, 1, 3), (3, 6, 1, 1)) {
  const bool blanked = in[BLANKED][0] != 0;
  const double density = pc_filtered_density(settings, in[DENSITY][0], in[VALID][0]);
  const double scale = is_missing(in) ? NAN : density;
  PC_UNROLL for (int c = 0; c < 3; c++) out[VELOCITY][c] = blanked        ? in[STORED][c]
                                                           : isnan(scale) ? NAN
                                                                          : in[MEAN][c];
  PC_UNROLL for (int p = 0; p < 6; p++) out[STRESS][p] = blanked ? 0 : scale * in[COVARIANCE][p];
  out[ENERGY][0] = (out[STRESS][0] + out[STRESS][1] + out[STRESS][2]) / 2;
  const double flux = pc_energy_flux(settings, out[STRESS], in[GRADIENT]);
  out[FLUX][0] = blanked ? 0 : flux;
  return 0;
}

PC_MAP(pc_strain_map, pc_flow_settings, (3, 9, 3, 1, 1), (6)) {
  const bool missing = is_missing(in);
  PC_UNROLL for (int p = 0; p < 6; p++) {
    const int a = pc_pair_row(p), b = pc_pair_column(p);
    double twice = 0;
    PC_UNROLL for (int axis = 0; axis < 3; axis++) twice +=
        in[GRADIENT][3 * a + axis] * settings->direction[axis][b] +
        in[GRADIENT][3 * b + axis] * settings->direction[axis][a];
    out[0][p] = in[BLANKED][0] != 0 ? 0 : missing ? NAN : twice / 2;
  }
  return 0;
}

#ifndef __CUDACC__

paraconv_status pc_build_subfilter_stress(pc_builder *builder) {
  const paraconv_type type = pc_result_type(builder->options);
  pc_moments moments;
  PC_TRY(pc_add_flow(builder, "Subfilter stress", &moments));
  const pc_masked *input = &moments.input;
  const bool keep_holes = builder->program->masking.keep_holes;
  const pc_operand value = {.field = keep_holes ? input->value : 0, .reading = PC_VALUE};
  const pc_operand weight = {.field = keep_holes ? input->weight : 0};
  const pc_operand blanked = {.field = input->blank, .reading = PC_ABSENT};
  pc_flow_settings settings = pc_flow_settings_of(&moments);

  /* Without a usable spacing there is no gradient, which is an error only where it is wanted. */
  pc_operand gradient;
  PC_TRY(pc_add_gradient(builder, moments.mean, &gradient, settings.direction));
  const pc_id velocity = pc_output(builder, "result", type, 3);
  const pc_id stress = pc_output(builder, "stress", type, 6);
  const pc_id energy = pc_output(builder, "energy", type, 1);
  const pc_id flux = pc_output(builder, "flux", type, gradient.field != 0);
  const pc_id strain = pc_output(builder, "strain", type, gradient.field ? 6 : 0);
  PC_ADD_MAP(builder, pc_stress_map, settings,
             .reads = {{moments.mean},
                       {gradient.field, gradient.reading, 1 << FLUX},
                       value,
                       weight,
                       blanked,
                       {moments.covariance},
                       pc_density_of(&moments),
                       {moments.valid, PC_FACTOR},
                       {input->blank ? input->value : 0}},
             .writes = {velocity, stress, energy, flux});
  PC_ADD_MAP(builder, pc_strain_map, settings,
             .reads = {{moments.mean}, gradient, value, weight, blanked}, .writes = {strain});
  return PARACONV_OK;
}

#endif
