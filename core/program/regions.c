/* Halos, worked out backwards from the outputs. */
#include "program/regions.h"

#include <string.h>

static paraconv_box place(const pc_lattice *lattice, paraconv_box need, unsigned padded,
                          pc_placing placing) {
  if (placing == PC_FOLDED && !pc_box_empty(&need))
    return pc_window_of(lattice, &need, padded);
  for (int axis = 0; axis < 3 && placing == PC_LARGEST; axis++)
    if (!(padded >> axis & 1))
      need.end[axis] = pc_min(need.end[axis], need.begin[axis] + lattice->edge[axis].size);
  return need;
}

/* Sums go on across a periodic edge. Under Shared End their images inside the domain would read the
 * last sample in place of the first, and the bits would depend on the tile. Differences read sums
 * unfolded too, but a loop takes none, and so it stops at one period. */
static unsigned unfolded_axes(const pc_program *program, const pc_lattice *lattice,
                              const pc_step *step) {
  unsigned axes = step->weights ? pc_periodic_axes(lattice) : 0;
  for (int axis = 0; axis < 3 && program->loop.rounds; axis++)
    axes &= ~((unsigned)(lattice->edge[axis].rule == PARACONV_PERIODIC) << axis);
  return step->pads | axes;
}

/* A stretched axis has taps only for a margin beyond its ends. Past that, readers fold. */
static void keep_to_margin(const pc_lattice *lattice, const pc_stencil *stencil, pc_placing placing,
                           paraconv_box *region) {
  for (int axis = 0; axis < 3 && placing != PC_UNFOLDED; axis++) {
    const int64_t size = lattice->edge[axis].size, length = pc_box_size(region, axis);
    if (stencil->line[0][axis].varying &&
        (region->begin[axis] < -PC_MARGIN || region->end[axis] > size + PC_MARGIN)) {
      region->begin[axis] = 0;
      region->end[axis] = placing == PC_LARGEST ? pc_max(size, length) : size;
    }
  }
}

/* One-sided differences reach twice as far inward. */
static paraconv_box gradient_reach(const pc_lattice *lattice, const paraconv_box *domain,
                                   int64_t radius, paraconv_box box, pc_placing placing) {
  for (int axis = 0; axis < lattice->dimensions; axis++) {
    const int64_t low = domain->begin[axis], high = domain->end[axis];
    const int64_t begin = box.begin[axis] -= radius, end = box.end[axis] += radius;
    if (placing != PC_LARGEST && !pc_is_periodic(&lattice->edge[axis])) {
      box.begin[axis] = pc_max(low, pc_min(begin, high - 2 * radius - 1));
      box.end[axis] = pc_min(high, pc_max(end, low + 2 * radius + 1));
    }
  }
  return box;
}

void pc_find_regions(const pc_program *program, const pc_lattice *lattice, const paraconv_box *box,
                     pc_placing placing, pc_regions *regions) {
  /* A field's entry is the hull of its readers' needs, until its writer's turn comes. */
  paraconv_box *field = regions->field;
  memset(field, 0, (size_t)program->field_count * sizeof *field);
  memset(regions->padded, 0, sizeof regions->padded);
  PC_EACH_STEP(program) {
    for (int i = 0; i < PC_MOST_WRITES; i++)
      if (step->writes[i])
        regions->padded[step->writes[i]] = step->pads;
  }
  for (int index = program->step_count - 1; index >= 0; index--) {
    const pc_step *step = &program->steps[index];
    paraconv_box region = {0};
    bool delivers = false;
    for (int i = 0; i < PC_MOST_WRITES; i++) {
      delivers |= program->fields[step->writes[i]].role == PC_OUTPUT;
      region = pc_box_hull(&region, &field[step->writes[i]]);
    }
    region =
        delivers ? *box : place(lattice, region, unfolded_axes(program, lattice, step), placing);
    if (step->weights)
      keep_to_margin(lattice, &step->weights->stencil, placing, &region);
    regions->step[index] = region;
    for (int i = 0; i < PC_MOST_WRITES; i++)
      if (step->writes[i])
        field[step->writes[i]] = region;
    if (step->weights) {
      region = pc_stencil_reach(&step->weights->stencil, &region);
      regions->read[index] = place(lattice, region, regions->padded[step->reads[0].field], placing);
    }
    if (step->cutoff)
      region = program->shared ? *box : pc_lattice_box(lattice);
    for (const pc_operand *read = step->reads; read < step->reads + PC_MOST_READS; read++) {
      if (!read->field)
        continue;
      const paraconv_box need = read->reading == PC_GRADIENT
                                    ? gradient_reach(lattice, &program->fields[read->field].domain,
                                                     program->differences[0].rim, region, placing)
                                    : pc_box_shifted(region, read->shift);
      field[read->field] = pc_box_hull(&field[read->field], &need);
    }
  }
  PC_EACH_FIELD(program, PC_INPUT) { field[id] = place(lattice, field[id], 0, placing); }
}

paraconv_box pc_input_hull(const pc_program *program, const pc_regions *regions) {
  paraconv_box hull = {0};
  PC_EACH_FIELD(program, PC_INPUT) { hull = pc_box_hull(&hull, &regions->field[id]); }
  return hull;
}
