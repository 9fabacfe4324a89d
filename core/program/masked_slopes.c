/* The slopes of a masked field: derivatives, or where samples drop out, those of the plane that
 * fits the others under the Gaussian's weights. */
#include "base/symmetric.h"
#include "program/bank.h"
#include "program/moments.h"

enum { VALUE, ABSENT, SLOPES };

PC_MAP(pc_whole_map, char, (1, 1), (1)) {
  const bool absent = in[ABSENT][0] != 0;
  out[0][0] = absent ? NAN : in[VALUE][0];
  return (void)settings, isnan(in[VALUE][0]) & !absent ? PC_NAN_SPREADS : 0;
}

/* Of its mean square, the least that offsets spread along a direction that they span. */
#define LEAST_SPREAD 1e-9

enum { INVERSE, CENTRE };

/* From the ten moments of the weights. The inverse takes the sums of value times offset from the
 * centre to the slope, which has no part along a direction that is not spanned. */
PC_MAP(pc_plane_map, char, (1, 1, 1, 1, 1, 1, 1, 1, 1, 1), (9, 3)) {
  const double share = pc_ratio(1, in[0][0]);
  double matrix[3][3], rows[3][3] = {{0}}, normals[3][3] = {{0}};
  PC_UNROLL for (int a = 0; a < 3; a++) {
    out[CENTRE][a] = in[1 + a][0] * share;
    rows[a][a] = in[4 + a][0] > 0 ? 1 / sqrt(in[4 + a][0] * share) : 1;
  }
  PC_UNROLL for (int p = 0; p < 6; p++) {
    const int a = pc_pair_row(p), b = pc_pair_column(p);
    matrix[a][b] = matrix[b][a] =
        (in[4 + p][0] * share - out[CENTRE][a] * out[CENTRE][b]) * rows[a][a] * rows[b][b];
  }
  pc_diagonalise(matrix, rows);
  double gains[3];
  PC_UNROLL for (int k = 0; k < 3; k++) {
    gains[k] = matrix[k][k] > LEAST_SPREAD ? share / matrix[k][k] : 0;
    if (gains[k] == 0)
      pc_add_normal(normals, k, rows[k]);
  }
  PC_UNROLL for (int b = 0; b < 3; b++) {
    double column[3] = {0};
    PC_UNROLL for (int i = 0; i < 9; i++) column[i % 3] +=
        gains[i / 3] * rows[i / 3][i % 3] * rows[i / 3][b];
    PC_UNROLL for (int k = 0; k < 3; k++) pc_take_out(normals[k], column);
    PC_UNROLL for (int a = 0; a < 3; a++) out[INVERSE][3 * a + b] =
        gains[0] + gains[1] + gains[2] > 0 ? column[a] : NAN;
  }
  return (void)settings, 0;
}

PC_INLINE void write_slopes(bool keep_holes, double (*in)[PC_MOST_WIDTH], const double slopes[3],
                            double (*out)[PC_MOST_WIDTH]) {
  PC_UNROLL for (int a = 0; a < 3; a++) out[a][0] = in[ABSENT][0] != 0                 ? 0
                                                    : keep_holes & isnan(in[VALUE][0]) ? NAN
                                                                                       : slopes[a];
}

enum { PLANE = SLOPES, MIDDLE, SUMS };

PC_MAP(pc_fit_map, bool, (1, 1, 9, 3, 1, 1, 1, 1), (1, 1, 1)) {
  double sums[3], slopes[3];
  PC_UNROLL for (int a = 0; a < 3; a++) sums[a] = in[SUMS + 1 + a][0] - in[SUMS][0] * in[MIDDLE][a];
  PC_UNROLL for (int a = 0; a < 3; a++) slopes[a] = pc_dot(&in[PLANE][3 * a], sums);
  write_slopes(*settings, in, slopes, out);
  return isnan(in[PLANE][0]) & !isnan(in[VALUE][0]) & (in[ABSENT][0] == 0) ? PC_WITHOUT_SLOPE : 0;
}

PC_MAP(pc_mesh_slopes_map, bool, (1, 1, 3), (1, 1, 1)) {
  write_slopes(*settings, in, in[SLOPES], out);
  return 0;
}

#ifndef __CUDACC__

static paraconv_status check_settings(const pc_builder *builder) {
  const paraconv_kernel_options *kernel = builder->kernel;
  const int32_t *order = kernel->derivative_order;
  const paraconv_plan_options *options = builder->options;
  if (kernel->shape != PARACONV_GAUSSIAN || order[0] || order[1] || order[2] ||
      kernel->scale_normalize)
    return PC_FAIL(builder->error, PARACONV_INVALID, "Derivatives need a plain Gaussian.");
  if (options->weighted || options->last_component_is_alpha || pc_is_tuned(options))
    return PC_FAIL(builder->error, PARACONV_INVALID,
                   "Derivatives take no weight, no alpha and no tuning controls.");
  if (!builder->mesh && builder->lattice->dimensions == 0)
    return PC_FAIL(builder->error, PARACONV_INVALID,
                   "The grid has one sample, and so no derivatives.");
  return PARACONV_OK;
}

paraconv_status pc_add_smooth_field(pc_builder *builder, paraconv_type type,
                                    pc_smooth_field *field) {
  *field = (pc_smooth_field){.type = type, .direction = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  PC_TRY(check_settings(builder));
  PC_TRY(pc_add_masked_input(builder, type, false, &field->input));
  if (builder->mesh)
    return PARACONV_OK;
  const pc_lattice *lattice = builder->lattice;
  pc_masking *masking = &builder->program->masking;
  for (int axis = 0; axis < lattice->dimensions; axis++)
    field->misses_outside |= lattice->edge[axis].rule == PARACONV_RENORMALIZE;
  masking->renormalize |= field->misses_outside;
  field->extended = pc_extended_along(builder, &field->input, 7, type);
  field->whole = field->extended.value;
  if (!pc_is_plain(builder->program, &field->input) ||
      builder->program->fields[field->whole].type != type) {
    field->whole = pc_temporary(builder, type, builder->options->components);
    const char none = 0;
    PC_ADD_MAP(builder, pc_whole_map, none,
               .reads = {{field->extended.value, PC_VALUE}, {field->extended.blank, PC_ABSENT}},
               .writes = {field->whole});
  }
  return pc_invert_direction(lattice, builder->options->direction, field->direction,
                             builder->error);
}

/* Gives the operands of pc_fit_map from PLANE on. The sums cancel, so they are in double. */
static paraconv_status add_fit(pc_builder *builder, const pc_smooth_field *field,
                               pc_operand *reads) {
  pc_id products = 0, shares = 0;
  pc_add_weighing(builder, &field->extended, PARACONV_FLOAT64, &products, &shares);
  pc_bank bank = {*builder->kernel, PARACONV_WORLD,          0, 2,
                  .moments = true,  .type = PARACONV_FLOAT64};
  pc_step plane = {.map = &pc_plane_map};
  PC_TRY(pc_add_bank(builder, &bank, shares, plane.reads));
  const int64_t groups = builder->program->fields[shares].components;
  reads[PLANE].field = plane.writes[INVERSE] = pc_temporary(builder, PARACONV_FLOAT64, 9 * groups);
  reads[MIDDLE].field = plane.writes[CENTRE] = pc_temporary(builder, PARACONV_FLOAT64, 3 * groups);
  pc_add_step(builder, &plane);
  bank.order = 1;
  return pc_add_bank(builder, &bank, products, reads + SUMS);
}

paraconv_status pc_add_slopes(pc_builder *builder, const pc_smooth_field *field,
                              pc_operand slopes[3]) {
  const pc_masking *masking = &builder->program->masking;
  if (!builder->mesh && !masking->renormalize)
    return pc_add_bank(
        builder, &(const pc_bank){*builder->kernel, PARACONV_WORLD, 1, 1, .type = field->type},
        field->whole, slopes);
  pc_step step = {.map = builder->mesh ? &pc_mesh_slopes_map : &pc_fit_map,
                  .reads = {{field->input.value, PC_VALUE}, {field->input.blank, PC_ABSENT}}};
  if (builder->mesh)
    builder->mesh->width = 1;
  PC_TRY(builder->mesh ? pc_add_gradient(builder, 0, &step.reads[SLOPES], (double[3][3]){{0}})
                       : add_fit(builder, field, step.reads));
  for (int axis = 0; axis < 3; axis++) {
    step.writes[axis] = pc_temporary(builder, PARACONV_FLOAT64, builder->options->components);
    slopes[axis] = (pc_operand){.field = step.writes[axis]};
  }
  pc_add_map(builder, &step, &masking->keep_holes, sizeof masking->keep_holes);
  return PARACONV_OK;
}

#endif
