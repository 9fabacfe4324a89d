/* One width of a scale sweep: the tallies of a velocity's energies and of its energy flux. */
#include "operations/flow.h"

enum { MEAN, GRADIENT, COVARIANCE, DENSITY, VALID, VALUE, WEIGHT, BLANKED };
enum { RESOLVED, SUBFILTER, FLUX, TERMS };

/* A sample that is not to count gets NaN. */
PC_MAP(pc_sweep_map, pc_flow_settings, (3, 9, 6, 1, 1, 3, 1, 1), (1, 1, 1)) {
  bool missing = isnan(in[WEIGHT][0]) | (in[BLANKED][0] != 0);
  PC_UNROLL for (int c = 0; c < 3; c++) missing |= isnan(in[VALUE][c]) | isnan(in[MEAN][c]);
  const double density = pc_filtered_density(settings, in[DENSITY][0], in[VALID][0]);
  const double scale = missing ? NAN : density, *u = in[MEAN], *pairs = in[COVARIANCE];
  out[RESOLVED][0] = scale * (u[0] * u[0] + u[1] * u[1] + u[2] * u[2]) / 2;
  out[SUBFILTER][0] = scale * (pairs[0] + pairs[1] + pairs[2]) / 2;
  out[FLUX][0] = scale * pc_energy_flux(settings, pairs, in[GRADIENT]);
  return 0;
}

#ifndef __CUDACC__

paraconv_status pc_build_sweep(pc_builder *builder) {
  pc_moments moments;
  PC_TRY(pc_add_flow(builder, "A sweep", &moments));
  const pc_masked *input = &moments.input;
  const bool has_holes = builder->program->masking.drop_nan;
  pc_flow_settings settings = pc_flow_settings_of(&moments);
  pc_operand gradient;
  PC_TRY(pc_add_gradient(builder, moments.mean, &gradient, settings.direction));
  pc_id terms[TERMS];
  for (int term = 0; term < TERMS; term++)
    terms[term] = pc_temporary(builder, PARACONV_FLOAT64, 1);
  PC_ADD_MAP(builder, pc_sweep_map, settings,
             .reads = {{moments.mean},
                       {gradient.field, gradient.reading, 1 << FLUX},
                       {moments.covariance},
                       pc_density_of(&moments),
                       {moments.valid, PC_FACTOR},
                       {has_holes ? input->value : 0, PC_VALUE},
                       {has_holes ? input->weight : 0},
                       {input->blank, PC_ABSENT}},
             .writes = {terms[RESOLVED], terms[SUBFILTER], terms[FLUX]});
  PC_TRY(pc_add_tally(builder, "resolved_energy", terms[RESOLVED]));
  PC_TRY(pc_add_tally(builder, "subfilter_energy", terms[SUBFILTER]));
  return pc_add_tally(builder, "energy_flux", terms[FLUX]);
}

#endif
