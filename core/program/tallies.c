/* Outputs that are no fields of the job: sums over the samples, and what a loop carries. */
#include "program/builder.h"

static double size_of(const pc_axis *axis, int64_t i) {
  const pc_edge *edge = &axis->edge;
  if (edge->cells || edge->size == 1)
    return pc_axis_width(axis, i);
  const bool periodic = pc_is_periodic(edge);
  const double below = i > 0 || periodic ? pc_axis_step(axis, i - 1) : 0;
  const double above = i < edge->size - 1 || periodic ? pc_axis_step(axis, i) : 0;
  return i < pc_period(edge) ? (below + above) / 2 : 0;
}

static paraconv_status add_sizes(pc_builder *builder) {
  pc_axis axes[3];
  PC_TRY(pc_lattice_axes(builder->lattice, builder->options, PARACONV_WORLD, axes, builder->error));
  for (int axis = 0; axis < 3; axis++) {
    const int64_t size = axes[axis].edge.size;
    pc_row_table *table = &builder->program->sizes[axis];
    *table = (pc_row_table){0, 1, !axes[axis].coordinates};
    int64_t count = 0;
    PC_TRY(pc_add_rows(builder, table, size, 1, &count));
    /* A plane's mean does not depend on its thickness, which is 0 at a shared end. */
    const bool across = axes[axis].name - 'x' == builder->options->profile_axis - 1;
    double *rows = (double *)(builder->constants->bytes + table->offset);
    for (int64_t r = 0; r < count; r++)
      rows[r] = across ? 1 : size_of(&axes[axis], pc_index_of_row(table, size, r));
  }
  return PARACONV_OK;
}

static paraconv_status check_limits(const pc_builder *builder) {
  const paraconv_plan_options *options = builder->options;
  if (pc_box_volume(&options->domain) > PARACONV_MAX_TALLIED_SAMPLES)
    return PC_FAIL(builder->error, PARACONV_LIMIT, "Means are taken over at most 2^39 samples.");
  if (options->profile_axis && builder->mesh)
    return PC_FAIL(builder->error, PARACONV_INVALID,
                   "A profile needs the planes of one image or rectilinear grid, which a mesh or "
                   "the globe does not have.");
  if (options->profile_axis &&
      pc_box_size(&options->domain, options->profile_axis - 1) > PARACONV_MAX_TALLIED_PLANES)
    return PC_FAIL(builder->error, PARACONV_LIMIT, "A profile has at most %d planes.",
                   PARACONV_MAX_TALLIED_PLANES);
  return PARACONV_OK;
}

static pc_id add_reduction(pc_builder *builder, const char *name, pc_id field) {
  const pc_id output = pc_output(builder, name, PARACONV_FLOAT64, 1);
  builder->program->fields[output].tallied = true;
  pc_add_step(builder,
              &(const pc_step){.kind = PC_REDUCE_STEP,
                               .reads = {{field}, {builder->mesh ? builder->mesh->size : 0}},
                               .writes = {output}});
  return output;
}

paraconv_status pc_add_tally(pc_builder *builder, const char *name, pc_id field) {
  PC_TRY(check_limits(builder));
  pc_mesh_request *mesh = builder->mesh;
  if (mesh && !mesh->size)
    mesh->size = pc_input(builder, "size", PARACONV_FLOAT64, 1);
  if (!mesh && !builder->program->sizes[0].rim)
    PC_TRY(add_sizes(builder));
  add_reduction(builder, name, field);
  return PARACONV_OK;
}

pc_carried_field pc_carry(pc_builder *builder, paraconv_type type, bool changes) {
  pc_loop *loop = &builder->program->loop;
  const int64_t components = builder->options->components;
  pc_carried_field *field = loop->carried;
  while (field->now)
    field++;
  field->first = pc_output(builder, "first state", type, components);
  field->now = pc_input(builder, "state", type, components);
  field->next = changes ? pc_output(builder, "next state", type, components) : 0;
  loop->own |= (pc_ids)1 << field->first | (pc_ids)1 << field->now | (pc_ids)changes << field->next;
  return *field;
}

paraconv_status pc_add_loop(pc_builder *builder, int32_t rounds, pc_id level, pc_id change) {
  PC_TRY(check_limits(builder));
  if (builder->options->profile_axis)
    return PC_FAIL(builder->error, PARACONV_INVALID, "Iterations have no profile.");
  if (rounds < 1 || rounds > PARACONV_MAX_ITERATIONS)
    return PC_FAIL(builder->error, rounds < 1 ? PARACONV_INVALID : PARACONV_LIMIT,
                   "Iterations is %d: it must be from 1 to %d.", rounds, PARACONV_MAX_ITERATIONS);
  pc_loop *loop = &builder->program->loop;
  loop->rounds = rounds;
  loop->level = add_reduction(builder, "level", level);
  loop->change = add_reduction(builder, "change", change);
  loop->own |= (pc_ids)1 << loop->level | (pc_ids)1 << loop->change;
  return PARACONV_OK;
}
