/* The centred moments of a masked field: gate its samples, then merge them as moments.h says. */
#include "program/masked.h"
#include "program/moments.h"

enum { VALUES, WEIGHT, ABSENT };
enum { GATED, SHARE, VALID };

PC_INLINE int gate(int width, const pc_masking *masking, double (*in)[PC_MOST_WIDTH],
                   double (*out)[PC_MOST_WIDTH]) {
  const bool absent = in[ABSENT][0] != 0;
  bool missing = isnan(in[WEIGHT][0]);
  PC_UNROLL for (int c = 0; c < width; c++) missing |= isnan(in[VALUES][c]);
  const bool dropped = pc_drops_out(masking, absent, missing);
  const bool silent = pc_is_silent(masking, dropped, missing, in[WEIGHT][0]);
  PC_UNROLL for (int c = 0; c < width; c++) out[GATED][c] = silent             ? 0
                                                            : absent | missing ? NAN
                                                                               : in[VALUES][c];
  out[SHARE][0] = dropped ? 0 : in[WEIGHT][0];
  out[VALID][0] = dropped ? 0 : 1;
  return missing & !absent & !silent ? PC_FOUND_NAN : 0;
}

PC_MAP(pc_gate_scalar_map, pc_masking, (1, 1, 1), (1, 1, 1)) { return gate(1, settings, in, out); }
PC_MAP(pc_gate_vector_map, pc_masking, (3, 1, 1), (3, 1, 1)) { return gate(3, settings, in, out); }

PC_INLINE int gate_crossed(int components, int group, const pc_masking *masking,
                           double (*in)[PC_MOST_WIDTH], double (*out)[PC_MOST_WIDTH]) {
  double all[PC_MOST_WRITES][PC_MOST_WIDTH];
  const int flags = gate(components, masking, in, all);
  PC_UNROLL for (int slot = 0; slot < 3; slot++) {
    const int pick = pc_cross_pick(components, group, slot);
    out[GATED][slot] = 0;
    PC_UNROLL for (int c = 0; c < components; c++) out[GATED][slot] =
        c == pick ? all[GATED][c] : out[GATED][slot];
  }
  out[SHARE][0] = all[SHARE][0];
  out[VALID][0] = all[VALID][0];
  return flags;
}

PC_MAP(pc_gate_four_map, pc_masking, (4, 1, 1), (3, 1, 1)) {
  return gate_crossed(4, group, settings, in, out);
}
PC_MAP(pc_gate_six_map, pc_masking, (6, 1, 1), (3, 1, 1)) {
  return gate_crossed(6, group, settings, in, out);
}

PC_MAP(pc_mean_map, double, (1, 1), (1)) {
  out[0][0] = pc_ratio(in[0][0], in[1][0]) / *settings;
  return 0;
}

#ifndef __CUDACC__

/* A pass loses at most its number of taps in relative precision. */
enum { MOST_TAPS_IN_FLOAT = 256 };

/* A wall's reflections can leave a float's precision. */
static paraconv_type choose_type(const pc_builder *builder) {
  const paraconv_plan_options *options = builder->options;
  const bool in_float = pc_fits_float(options->input_type) &&
                        pc_fits_float(pc_result_type(options)) &&
                        !(pc_walled_axes(builder->lattice) && options->boundary_value != 0);
  return in_float ? PARACONV_FLOAT32 : PARACONV_FLOAT64;
}

/* Moments in float give a mean only to a float's share of the spread in reach, and its differences
 * across a shear layer need more. So it is summed apart. Each share is 0 or 1. */
static paraconv_status add_exact_mean(pc_builder *builder, pc_id values, pc_id share,
                                      pc_moments *moments) {
  pc_weights *weights = NULL;
  PC_TRY(pc_copy_weights(builder, moments->input.weights, &weights));
  weights->type = PARACONV_FLOAT64;
  const pc_id sums = moments->mean = pc_add_filter(builder, weights, values, true);
  const double divisor = share ? 1 : weights->stencil.sum;
  if (!share && divisor == 1)
    return PARACONV_OK;
  const pc_id total = share ? pc_add_filter(builder, weights, share, true) : 0;
  moments->mean = pc_temporary(builder, PARACONV_FLOAT64, builder->options->components);
  PC_ADD_MAP(builder, pc_mean_map, divisor, .reads = {{sums}, {total, PC_FACTOR}},
             .writes = {moments->mean}, .pads = pc_periodic_axes(builder->lattice));
  return PARACONV_OK;
}

void pc_fuse_mean(pc_program *program, pc_step *step) {
  pc_step *next = step + 1;
  const pc_step *end = program->steps + program->step_count;
  if (next == end || next->kind != PC_FILTER_STEP || next->reads[0].field != step->reads[0].field)
    return;
  int count = step->reads[1].field ? 2 : 1; /* the filters of add_exact_mean, and then its map */
  count += next + count < end && next[count].map == &pc_mean_map;
  step->writes[0] = next[count - 1].writes[0];
  while (count--)
    pc_remove_step(program, next);
}

static const pc_map *gate_of(int width, bool crossed, int64_t components) {
  if (crossed)
    return components == 4 ? &pc_gate_four_map : &pc_gate_six_map;
  return width == 1 ? &pc_gate_scalar_map : &pc_gate_vector_map;
}

static paraconv_status add_moments(pc_builder *builder, const char *name, int width, bool crossed,
                                   pc_moments *moments) {
  const pc_program *program = builder->program;
  pc_masked *input = &moments->input;
  if (width > 1 && builder->options->last_component_is_alpha)
    return PC_FAIL(builder->error, PARACONV_INVALID, "%s takes no alpha.", name);
  PC_TRY(pc_add_masked_input(builder, choose_type(builder), false, input));
  if (builder->mesh)
    return pc_add_mesh_moments(builder, width, crossed, moments), PARACONV_OK;
  pc_weights *weights = input->weights;
  const pc_stencil *stencil = &weights->stencil;
  if (stencil->sum == 0)
    return PC_FAIL(builder->error, PARACONV_INVALID,
                   "%s needs a smoothing kernel, but this one sums to zero, as derivatives and the "
                   "Laplacian of Gaussian do.",
                   name);
  if ((stencil->terms ? pc_stencil_most_taps(stencil) : pc_stencil_volume(stencil)) >
          MOST_TAPS_IN_FLOAT ||
      weights->cutoff.is_set)
    weights->type = PARACONV_FLOAT64;

  const int64_t components = builder->options->components,
                groups = crossed ? pc_cross_groups((int)components) : components / width;
  const int64_t shares = pc_count_shares(program, input, crossed ? 1 : groups);
  const pc_masked read = pc_extended(builder, input);
  pc_id values = read.value, share = 0, valid = 0;
  if (!pc_is_plain(program, input) || pc_walled_axes(builder->lattice) || crossed) {
    values = pc_temporary(builder, weights->type, groups * width);
    share = pc_temporary(builder, weights->type, shares);
    valid = pc_temporary(builder, weights->type,
                         input->weight && program->masking.renormalize ? shares : 0);
    PC_ADD_MAP(builder, *gate_of(width, crossed, components), program->masking,
               .reads = {{read.value, PC_VALUE}, {read.weight, PC_FACTOR}, {read.blank, PC_ABSENT}},
               .writes = {values, share, valid});
  }
  if (weights->cutoff.is_set)
    return pc_add_cutoff_moments(builder, width, values, share, choose_type(builder), moments);
  const bool in_double = weights->type == PARACONV_FLOAT64;
  moments->mean = pc_temporary(builder, PARACONV_FLOAT64, in_double ? groups * width : 0);
  moments->covariance = pc_temporary(builder, weights->type, groups * (width * (width + 1) / 2));
  moments->total = pc_temporary(builder, weights->type, shares ? groups : 0);
  pc_add_step(builder,
              &(const pc_step){.kind = PC_MOMENTS_STEP,
                               .reads = {{values}, {share}},
                               .writes = {moments->mean, moments->covariance, moments->total},
                               .weights = weights,
                               .width = width,
                               .direct = true});
  if (!in_double && !crossed)
    PC_TRY(add_exact_mean(builder, values, share, moments));
  moments->valid = valid ? pc_add_filter(builder, weights, valid, true) : 0;
  return pc_drop_cancelled(builder, input, share, moments->total,
                           (pc_id *[]){&moments->covariance, &moments->mean}, crossed ? 1 : 2);
}

paraconv_status pc_add_moments(pc_builder *builder, const char *name, int width,
                               pc_moments *moments) {
  return add_moments(builder, name, width, false, moments);
}

paraconv_status pc_add_cross_moments(pc_builder *builder, const char *name, pc_moments *moments) {
  return add_moments(builder, name, 3, true, moments);
}

#endif
