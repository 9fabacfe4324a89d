/* Adding fields, stencils and steps to a program. */
#include "program/builder.h"

#include "base/box.h"
#include "program/cutoff.h"

#include <assert.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

paraconv_type pc_real_type(const paraconv_plan_options *options) {
  return pc_fits_float(options->input_type) ? PARACONV_FLOAT32 : PARACONV_FLOAT64;
}

paraconv_type pc_result_type(const paraconv_plan_options *options) {
  const paraconv_type types[] = {pc_real_type(options), options->input_type, PARACONV_FLOAT32,
                                 PARACONV_FLOAT64};
  return types[options->output_type];
}

static pc_id add_field(pc_builder *builder, const char *name, pc_role role, paraconv_type type,
                       int64_t components) {
  const pc_id id =
      pc_add_field(builder->program, (pc_field){name, role, type, components,
                                                pc_lattice_box(builder->lattice), false});
  return components ? id : 0;
}

pc_id pc_input(pc_builder *builder, const char *name, paraconv_type type, int64_t components) {
  return add_field(builder, name, PC_INPUT, type, components);
}

pc_id pc_output(pc_builder *builder, const char *name, paraconv_type type, int64_t components) {
  return add_field(builder, name, PC_OUTPUT, type, components);
}

pc_id pc_temporary(pc_builder *builder, paraconv_type type, int64_t components) {
  return components ? add_field(builder, NULL, PC_TEMPORARY, type, components) : 0;
}

static bool all_faint(const double *weights, int64_t count) {
  double largest = 0;
  for (int64_t i = 0; i < count; i++)
    largest = fmax(largest, fabs(weights[i]));
  return largest > 0 && largest < FLT_MIN / FLT_EPSILON;
}

/* Whether a float would lose the weights, as those of a derivative over kiloparsecs in centimetres.
 */
static bool is_faint(const pc_stencil *stencil) {
  bool faint = stencil->terms == 0 && all_faint(stencil->table, stencil->table_size);
  for (int term = 0; term < stencil->terms; term++)
    for (int axis = 0; axis < 3; axis++) {
      const pc_line *line = &stencil->line[term][axis];
      faint |= all_faint(stencil->table + line->offset + (line->varying ? PC_SPAN : 0),
                         stencil->taps[axis]);
    }
  return faint;
}

paraconv_status pc_add_stencil(pc_builder *builder, pc_stencil_request request, paraconv_type type,
                               pc_weights **weights) {
  assert(builder->constants->weight_count < PC_MOST_STENCILS);
  pc_weights *made = *weights = &builder->constants->weights[builder->constants->weight_count++];
  if (request.kernel->shape == PARACONV_SPECTRAL_CUTOFF)
    return pc_bind_cutoff(builder, request.kernel, request.axes, type, made);
  request.in_float = type == PARACONV_FLOAT32;
  request.dense = pc_is_tuned(builder->options);
  PC_TRY(pc_stencil_build(&made->stencil, &request, builder->error));
  made->type = is_faint(&made->stencil) ? PARACONV_FLOAT64 : type;
  return PARACONV_OK;
}

paraconv_status pc_add_weights(pc_builder *builder, const paraconv_kernel_options *kernel,
                               paraconv_type type, pc_weights **weights) {
  pc_axis axes[3];
  PC_TRY(pc_lattice_axes(builder->lattice, builder->options, kernel->units, axes, builder->error));
  return pc_add_stencil(builder, (pc_stencil_request){.kernel = kernel, .axes = axes}, type,
                        weights);
}

paraconv_status pc_allow_thinning(pc_builder *builder, pc_weights *weights) {
  const int last = builder->lattice->dimensions - 1;
  if (last < 1 || weights->type != PARACONV_FLOAT32 || weights->divides ||
      builder->options->direct_only)
    return PARACONV_OK;
  pc_axis axes[3];
  PC_TRY(pc_lattice_axes(builder->lattice, builder->options, builder->kernel->units, axes,
                         builder->error));
  return pc_stencil_thin(&weights->stencil, builder->kernel, &axes[last], last, builder->error);
}

paraconv_status pc_copy_weights(pc_builder *builder, const pc_weights *weights, pc_weights **copy) {
  assert(builder->constants->weight_count < PC_MOST_STENCILS);
  pc_weights *made = *copy = &builder->constants->weights[builder->constants->weight_count++];
  *made = *weights;
  made->stencil.table = NULL;
  made->stencil.table_size = 0;
  int64_t offset = 0;
  PC_TRY(pc_stencil_extend(&made->stencil, weights->stencil.table_size, &offset, builder->error));
  memcpy(made->stencil.table, weights->stencil.table,
         (size_t)weights->stencil.table_size * sizeof(double));
  return PARACONV_OK;
}

paraconv_status pc_add_constants(pc_builder *builder, int64_t bytes, int64_t *offset) {
  pc_constants *constants = builder->constants;
  bytes = pc_round_up(bytes, PC_WEIGHT_ALIGNMENT * (int64_t)sizeof(double));
  char *all = realloc(constants->bytes, (size_t)(constants->size + bytes));
  if (!all)
    return PC_NO_MEMORY(builder->error, "the kernel's weights");
  memset(all + constants->size, 0, (size_t)bytes);
  *offset = constants->size;
  constants->bytes = all;
  constants->size += bytes;
  return PARACONV_OK;
}

paraconv_status pc_add_rows(pc_builder *builder, pc_row_table *table, int64_t size, int width,
                            int64_t *count) {
  *count = table->uniform ? 2 * table->rim + 1 : size;
  return pc_add_constants(builder, *count * width * (int64_t)sizeof(double), &table->offset);
}

int64_t pc_index_of_row(const pc_row_table *table, int64_t size, int64_t row) {
  const bool from_end = table->uniform && row > table->rim;
  return from_end ? pc_max(size - 1 - (2 * (int64_t)table->rim - row), 0) : pc_min(row, size - 1);
}

/* Constant, Antisymmetric and Extrapolate act on a value, not on what is made of it. So the map
 * that feeds a stencil writes the padding of those axes out. */
static void pad_walls(pc_builder *builder, const pc_step *step) {
  pc_step *writer = pc_writer_of(builder->program, step->reads[0].field);
  const unsigned axes = pc_walled_axes(builder->lattice) | builder->lattice->extrapolated;
  assert(!writer || !axes || writer->kind == PC_MAP_STEP);
  if (writer)
    writer->pads |= axes;
}

pc_step *pc_add_step(pc_builder *builder, const pc_step *step) {
  pc_program *program = builder->program;
  assert(program->step_count < PC_MOST_STEPS);
  paraconv_box domain = pc_lattice_box(builder->lattice);
  for (int i = 0; i < PC_MOST_READS; i++)
    if (step->reads[i].field)
      domain = pc_box_intersection(&domain, &program->fields[step->reads[i].field].domain);
  if (step->weights)
    pad_walls(builder, step);
  for (int axis = 0; axis < 3 && step->weights; axis++)
    if (builder->lattice->edge[axis].rule == PARACONV_CROP) {
      const pc_stencil *stencil = &step->weights->stencil;
      domain.begin[axis] += stencil->below[axis];
      domain.end[axis] -= stencil->taps[axis] - 1 - stencil->below[axis];
    }
  for (int i = 0; i < PC_MOST_WRITES; i++)
    if (step->writes[i])
      program->fields[step->writes[i]].domain = domain;
  program->steps[program->step_count] = *step;
  return &program->steps[program->step_count++];
}

pc_step *pc_add_map(pc_builder *builder, const pc_step *step, const void *settings, size_t size) {
  pc_step *added = pc_add_step(builder, step);
  memcpy(added->settings, settings, size);
  return added;
}

pc_id pc_add_filter(pc_builder *builder, const pc_weights *weights, pc_id field, bool direct) {
  const pc_id sums =
      pc_temporary(builder, weights->type, builder->program->fields[field].components);
  pc_step step = {.reads = {{field}}, .writes = {sums}, .direct = direct};
  if (weights->cutoff.is_set)
    step.kind = PC_TRANSFORM_STEP, step.cutoff = &weights->cutoff;
  else
    step.kind = PC_FILTER_STEP, step.weights = weights;
  pc_add_step(builder, &step);
  return sums;
}

/* All dense weights, or the line that every back end runs first. */
static void halve(pc_stencil *stencil, const pc_lattice *lattice) {
  const int axis = pc_first_axis(stencil, lattice->dimensions);
  pc_line *line = &stencil->line[0][axis];
  const int64_t count = stencil->terms ? pc_line_length(stencil, line, axis, &lattice->edge[axis])
                                       : stencil->table_size;
  double *weights = stencil->table + (stencil->terms ? line->offset : 0);
  for (int64_t i = 0; i < count; i++)
    if (!line->varying || i % (PC_SPAN + stencil->taps[axis]) >= PC_SPAN)
      weights[i] /= 2;
  line->sum /= 2;
}

/* Three axes leave half of the error bound to rounding. Weights make a float's sums double. */
static paraconv_status fit_lines(pc_builder *builder, pc_weights *weights) {
  pc_stencil *stencil = &weights->stencil;
  const paraconv_plan_options *options = builder->options;
  const bool in_float = weights->type == PARACONV_FLOAT32;
  const bool coarse = in_float || (weights->divides && pc_fits_float(options->input_type) &&
                                   pc_fits_float(pc_result_type(options)));
  const pc_fit_request request = {in_float, coarse ? 1.5e-6 : 1.5e-14, weights->divides};
  for (int term = 0; term < stencil->terms; term++)
    for (int axis = 0; axis < 3; axis++)
      if (pc_is_wide(stencil, builder->lattice->dimensions, axis))
        PC_TRY(pc_stencil_fit(stencil, &stencil->line[term][axis], stencil->taps[axis], request,
                              builder->error));
  return PARACONV_OK;
}

static paraconv_status move_table(pc_builder *builder, pc_weights *weights) {
  pc_stencil *stencil = &weights->stencil;
  if (weights->halved)
    halve(stencil, builder->lattice);
  PC_TRY(fit_lines(builder, weights));
  const bool in_float = weights->type == PARACONV_FLOAT32;
  if (stencil->terms == 0)
    PC_TRY(pc_stencil_extend(stencil, pc_stencil_most_taps(stencil), &weights->zero_taps,
                             builder->error));
  PC_TRY(pc_add_constants(builder, stencil->table_size * paraconv_type_size(weights->type),
                          &weights->offset));
  const pc_array table = {builder->constants->bytes + weights->offset, weights->type, {1}, 0};
  for (int64_t i = 0; i < stencil->table_size; i++) {
    if (fabs(stencil->table[i]) > (in_float ? FLT_MAX : DBL_MAX))
      return PC_FAIL(builder->error, PARACONV_LIMIT, "A weight of the kernel, %g, overflows a %s.",
                     stencil->table[i], in_float ? "float: choose Double output" : "double");
    pc_write_real(&table, i, 0, stencil->table[i]);
  }
  free(stencil->table);
  stencil->table = NULL;
  return PARACONV_OK;
}

paraconv_status pc_finish_building(pc_builder *builder) {
  for (int i = 0; i < builder->constants->weight_count; i++)
    PC_TRY(move_table(builder, &builder->constants->weights[i]));
  return PARACONV_OK;
}

void pc_free_constants(pc_constants *constants) {
  for (int i = 0; i < constants->weight_count; i++)
    free(constants->weights[i].stencil.table);
  free(constants->bytes);
}
