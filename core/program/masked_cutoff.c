/* Second moments under a Spectral Cutoff.
 *
 * Every output rests on all samples along the filtered axes, so their mean is centre enough. */
#include "program/masked.h"
#include "program/moments.h"

enum { VALUES, CENTRE, SHARE };
enum { FIRST, SECOND, TOTAL, OWN_CENTRE };

PC_INLINE int multiply(int width, double (*in)[PC_MOST_WIDTH], double (*out)[PC_MOST_WIDTH]) {
  PC_UNROLL for (int c = 0; c < width; c++) out[FIRST][c] =
      in[SHARE][0] * (in[VALUES][c] - in[CENTRE][c]);
  PC_UNROLL for (int p = 0; p < pc_pairs(width); p++) {
    const int b = pc_pair_column(p);
    out[SECOND][p] = out[FIRST][pc_pair_row(p)] * (in[VALUES][b] - in[CENTRE][b]);
  }
  return 0;
}

PC_INLINE int centre(int width, double (*in)[PC_MOST_WIDTH], double (*out)[PC_MOST_WIDTH]) {
  const double inverse = pc_ratio(1, in[TOTAL][0]);
  PC_UNROLL for (int c = 0; c < width; c++) out[FIRST][c] =
      in[OWN_CENTRE][c] + in[FIRST][c] * inverse;
  PC_UNROLL for (int p = 0; p < pc_pairs(width); p++) out[SECOND][p] =
      (in[SECOND][p] - in[FIRST][pc_pair_row(p)] * inverse * in[FIRST][pc_pair_column(p)]) *
      inverse;
  return 0;
}

PC_MAP(pc_scalar_products_map, char, (1, 1, 1), (1, 1)) {
  return (void)settings, multiply(1, in, out);
}
PC_MAP(pc_vector_products_map, char, (3, 3, 1), (3, 6)) {
  return (void)settings, multiply(3, in, out);
}
PC_MAP(pc_scalar_centring_map, char, (1, 1, 1, 1), (1, 1)) {
  return (void)settings, centre(1, in, out);
}
PC_MAP(pc_vector_centring_map, char, (3, 6, 1, 3), (3, 6)) {
  return (void)settings, centre(3, in, out);
}

#ifndef __CUDACC__

static paraconv_status add_centre(pc_builder *builder, const pc_weights *weights, pc_id values,
                                  pc_id *centres) {
  pc_weights *widest = NULL;
  PC_TRY(pc_copy_weights(builder, weights, &widest));
  for (int axis = 0; axis < 3; axis++)
    widest->cutoff.axes[axis].kept = widest->cutoff.axes[axis].even ? 1 : 2; /* one mode */
  *centres = pc_add_filter(builder, widest, values, true);
  return PARACONV_OK;
}

paraconv_status pc_add_cutoff_moments(pc_builder *builder, int width, pc_id values, pc_id share,
                                      paraconv_type type, pc_moments *moments) {
  const pc_weights *weights = moments->input.weights;
  const int64_t components = builder->program->fields[values].components;
  const int64_t pairs = components / width * pc_pairs(width);
  const char none = 0;
  pc_id centres = 0;
  PC_TRY(add_centre(builder, weights, values, &centres));
  pc_id first = pc_temporary(builder, PARACONV_FLOAT64, components);
  pc_id second = pc_temporary(builder, PARACONV_FLOAT64, pairs);
  PC_ADD_MAP(builder, *(width == 1 ? &pc_scalar_products_map : &pc_vector_products_map), none,
             .reads = {{values}, {centres}, {share, PC_FACTOR}}, .writes = {first, second});
  first = pc_add_filter(builder, weights, first, true);
  second = pc_add_filter(builder, weights, second, true);
  moments->total = share ? pc_add_filter(builder, weights, share, true) : 0;
  moments->valid = 0;
  moments->mean = pc_temporary(builder, PARACONV_FLOAT64, components);
  moments->covariance = pc_temporary(builder, type, pairs);
  PC_ADD_MAP(builder, *(width == 1 ? &pc_scalar_centring_map : &pc_vector_centring_map), none,
             .reads = {{first}, {second}, {moments->total, PC_FACTOR}, {centres}},
             .writes = {moments->mean, moments->covariance},
             .pads = pc_periodic_axes(builder->lattice));
  return PARACONV_OK;
}

#endif
