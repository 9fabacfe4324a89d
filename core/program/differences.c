/* The second-order differences that give a field's gradient. */
#include "kernel/taps.h"
#include "program/builder.h"

/* The row for output `i`: central, or one-sided at an end of the outputs that is not periodic. */
static void fill_row(const pc_axis *axis, int64_t begin, int64_t end, int64_t i, double *row) {
  const double sign = axis->spacing > 0 ? 1 : -1;
  const bool periodic = pc_is_periodic(&axis->edge);
  if (end - begin == 1)
    return;
  if (end - begin == 2 && !periodic) {
    row[0] = (double)(begin - i);
    row[1] = 2;
    row[3] = sign / pc_axis_step(axis, begin);
    row[2] = -row[3];
    return;
  }
  const int64_t first = periodic ? i - 1 : pc_min(pc_max(i - 1, begin), end - 3);
  const double low = sign * pc_axis_step(axis, first), high = sign * pc_axis_step(axis, first + 1);
  const double offsets[3][3] = {{0, low, low + high}, {-low, 0, high}, {-low - high, -high, 0}};
  row[0] = (double)(first - i);
  row[1] = 3;
  pc_three_point_taps(offsets[i - first], 1, row + 2);
}

static paraconv_status add_differences(pc_builder *builder, const pc_axis axes[3], pc_id field) {
  pc_program *program = builder->program;
  const paraconv_box *domain = &program->fields[field].domain;
  for (int axis = 0; axis < 3; axis++) {
    const int64_t begin = domain->begin[axis], end = domain->end[axis];
    const bool uniform = program->uniform[axis] = !axes[axis].coordinates;
    const int64_t count = uniform ? 3 : end - begin;
    PC_TRY(pc_add_constants(builder, count * PC_DIFFERENCE_ROW * (int64_t)sizeof(double),
                            &program->differences[axis]));
    double *rows = (double *)(builder->constants->bytes + program->differences[axis]);
    for (int64_t r = 0; r < count; r++)
      fill_row(&axes[axis], begin, end, uniform && r == 2 ? end - 1 : pc_min(begin + r, end - 1),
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
  *gradient = (pc_operand){means, PC_GRADIENT, 0};
  PC_TRY(pc_invert_direction(builder->lattice, builder->options->direction, direction,
                             builder->error));
  return add_differences(builder, axes, means);
}
