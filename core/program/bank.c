/* Filtering one field with several derivatives or moments of a Gaussian. */
#include "program/bank.h"

#include "base/symmetric.h"

typedef struct turning {
  double direction[3][3];
} turning;

PC_MAP(pc_gradient_map, turning, (1, 1, 1), (3, 1)) {
  pc_world_gradient(settings->direction, in, 0, out[0]);
  out[1][0] = sqrt(pc_dot(out[0], out[0]));
  return 0;
}

#ifndef __CUDACC__
#include <string.h>

static const pc_member MEMBERS[PC_MOST_MEMBERS] = {
    {{0, 0, 0}, 0}, {{1, 0, 0}, 0}, {{0, 1, 0}, 0}, {{0, 0, 1}, 0}, {{2, 0, 0}, 0},
    {{0, 2, 0}, 0}, {{0, 0, 2}, 0}, {{1, 1, 0}, 0}, {{0, 1, 1}, 0}, {{1, 0, 1}, 0}};
static const int FIRST_OF_ORDER[] = {0, 1, 4, PC_MOST_MEMBERS};

/* Up to this radius a filter along all axes costs little more than the trip through memory, which a
 * shared pass would add. */
static const double MOST_RADIUS_IN_ONE = 8.5;

static paraconv_status add_step(pc_builder *builder, const pc_bank *bank, const pc_axis axes[3],
                                unsigned along, const pc_member *members, int count, pc_id *field) {
  const pc_stencil_request request = {.kernel = &bank->kernel,
                                      .axes = axes,
                                      .bank_axes = along,
                                      .order = bank->order,
                                      .moments = bank->moments};
  pc_weights *weights = NULL;
  PC_TRY(pc_add_stencil(builder, request, bank->type, &weights));
  weights->divides = bank->moments;
  int sources = 1;
  for (int i = 0; i < count; i++) {
    weights->members[weights->member_count++] = members[i];
    sources = (int)pc_max(sources, members[i].source + 1);
  }
  *field = pc_add_filter(builder, weights, *field, true);
  int64_t *components = &builder->program->fields[*field].components;
  *components = *components / sources * count;
  return PARACONV_OK;
}

/* A boundary value acts on the field, and not on what a pass has made of it. */
static bool shares_last_axis(const pc_builder *builder, const pc_bank *bank, const pc_axis *last) {
  const pc_lattice *lattice = builder->lattice;
  const double step = bank->kernel.units == PARACONV_WORLD ? fabs(last->spacing) : 1;
  return !bank->one_step && lattice->dimensions == 3 && !pc_walled_axes(lattice) &&
         !lattice->extrapolated &&
         bank->kernel.truncate * bank->kernel.sigma[last->name - 'x'] / step >= MOST_RADIUS_IN_ONE;
}

paraconv_status pc_add_bank(pc_builder *builder, const pc_bank *bank, pc_id field,
                            pc_operand *members) {
  const int dimensions = builder->lattice->dimensions, first = FIRST_OF_ORDER[bank->least_order];
  const int32_t components = (int32_t)builder->program->fields[field].components;
  pc_axis axes[3];
  PC_TRY(pc_lattice_axes(builder->lattice, builder->options, bank->per, axes, builder->error));
  const bool shares = shares_last_axis(builder, bank, &axes[2]);
  if (shares)
    PC_TRY(add_step(builder, bank, axes, 4, (const pc_member[]){MEMBERS[0], MEMBERS[3], MEMBERS[6]},
                    bank->order + 1, &field));
  pc_member chosen[PC_MOST_MEMBERS] = {0};
  int count = 0;
  const int total = FIRST_OF_ORDER[bank->order + 1] - first;
  for (int i = 0; i < total; i++) {
    pc_member member = MEMBERS[first + i];
    const bool flat = (dimensions < 3 && member.term[2]) || (dimensions < 2 && member.term[1]);
    members[i] = (pc_operand){.first = count * components, .count = flat ? 0 : components};
    if (shares)
      member.source = member.term[2], member.term[2] = 0;
    if (!flat)
      chosen[count++] = member;
  }
  PC_TRY(add_step(builder, bank, axes, shares ? 3 : (1u << dimensions) - 1, chosen, count, &field));
  for (int i = 0; i < total; i++)
    members[i].field = members[i].count ? field : 0;
  return PARACONV_OK;
}

void pc_fuse_gradient(pc_program *program, pc_step *step) {
  const pc_weights *weights = step->weights;
  step->method.gradient =
      weights->member_count == 3 && memcmp(weights->members, &MEMBERS[1], 3 * sizeof *MEMBERS) == 0;
  pc_step *map = step + 1;
  if (!step->method.gradient || map->map != &pc_gradient_map ||
      map->reads[0].field != step->writes[0] || pc_count_readers(program, step->writes[0]) != 3)
    return;
  step->map = map->map;
  memcpy(step->settings, map->settings, sizeof step->settings);
  memcpy(step->writes, map->writes, sizeof step->writes);
  pc_remove_step(program, map);
}

#endif
