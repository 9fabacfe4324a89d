/* The differences that give a field's gradient. */
#include "program/builder.h"

/* The row for output `i`: the slope of the polynomial through its neighbours. They lie on both
 * sides, but for an end of the outputs that is not periodic. */
static void fill_row(const pc_axis *axis, int radius, int64_t begin, int64_t end, int64_t i,
                     double *row) {
  const bool periodic = pc_is_periodic(&axis->edge);
  if (end - begin == 1)
    return;
  const int count = (int)pc_min(2 * radius + 1, periodic ? INT32_MAX : end - begin);
  const int own = (int)(periodic ? radius : i - pc_min(pc_max(i - radius, begin), end - count));
  const double sign = axis->spacing > 0 ? 1 : -1;
  double offsets[PC_DIFFERENCE_ROW] = {0};
  for (int k = own + 1; k < count; k++)
    offsets[k] = offsets[k - 1] + sign * pc_axis_step(axis, i - own + k - 1);
  for (int k = own - 1; k >= 0; k--)
    offsets[k] = offsets[k + 1] - sign * pc_axis_step(axis, i - own + k);
  row[0] = -own;
  row[1] = count;
  for (int k = 0; k < count; k++) {
    row[2 + k] = k == own ? 0 : 1 / offsets[k];
    for (int other = 0; other < count && k != own; other++)
      row[2 + k] *= other == k || other == own ? 1 : offsets[other] / (offsets[other] - offsets[k]);
  }
}

static paraconv_status add_differences(pc_builder *builder, const pc_axis axes[3], pc_id field) {
  const paraconv_box *domain = &builder->program->fields[field].domain;
  for (int axis = 0; axis < 3; axis++) {
    const int64_t begin = domain->begin[axis], end = domain->end[axis];
    pc_row_table *table = &builder->program->differences[axis];
    *table = (pc_row_table){0, builder->options->difference_order / 2, !axes[axis].coordinates};
    int64_t count = 0;
    PC_TRY(pc_add_rows(builder, table, end - begin, PC_DIFFERENCE_ROW, &count));
    double *rows = (double *)(builder->constants->bytes + table->offset);
    for (int64_t r = 0; r < count; r++)
      fill_row(&axes[axis], table->rim, begin, end, begin + pc_index_of_row(table, end - begin, r),
               rows + r * PC_DIFFERENCE_ROW);
  }
  return PARACONV_OK;
}

paraconv_status pc_add_gradient(pc_builder *builder, pc_id means, pc_operand *gradient,
                                double direction[3][3]) {
  *gradient = (pc_operand){0};
  if (builder->mesh) {
    gradient->field = builder->mesh->gradient =
        pc_input(builder, "gradient", PARACONV_FLOAT64, 3 * builder->options->components);
    for (int k = 0; k < 9; k++)
      direction[k / 3][k % 3] = k / 3 == k % 3;
    return PARACONV_OK;
  }
  pc_axis axes[3];
  if (pc_lattice_axes(builder->lattice, builder->options, PARACONV_WORLD, axes,
                      builder->withheld) != PARACONV_OK)
    return PARACONV_OK;
  *gradient = (pc_operand){.field = means, .reading = PC_GRADIENT};
  PC_TRY(pc_invert_direction(builder->lattice, builder->options->direction, direction,
                             builder->error));
  return add_differences(builder, axes, means);
}
