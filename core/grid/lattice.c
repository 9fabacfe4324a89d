/* A structured grid in the engine's terms. */
#include "grid/lattice.h"

#include "base/box.h"
#include "base/status.h"
#include "base/symmetric.h"

#include <math.h>

pc_lattice pc_lattice_of(const paraconv_plan_options *options) {
  pc_lattice lattice = {0};
  int axis = 0;
  for (int flat = 0; flat < 2; flat++)
    for (int user = 0; user < 3; user++) {
      const int64_t size = pc_box_size(&options->domain, user);
      if ((size == 1) != flat)
        continue;
      lattice.origin[user] = options->domain.begin[user];
      lattice.dimensions += !flat;
      lattice.user_axis[axis] = user;
      const bool extrapolates = options->boundary[user] == PARACONV_EXTRAPOLATE;
      lattice.extrapolated |= (unsigned)(extrapolates && !flat) << axis;
      lattice.edge[axis++] =
          (pc_edge){size, extrapolates ? PARACONV_MIRROR : options->boundary[user],
                    options->centering == PARACONV_CELLS};
    }
  return lattice;
}

paraconv_box pc_lattice_box(const pc_lattice *lattice) {
  return (paraconv_box){{0}, {lattice->edge[0].size, lattice->edge[1].size, lattice->edge[2].size}};
}

paraconv_box pc_box_to_engine(const pc_lattice *lattice, const paraconv_box *box) {
  paraconv_box ours;
  for (int axis = 0; axis < 3; axis++) {
    const int user = lattice->user_axis[axis];
    ours.begin[axis] = box->begin[user] - lattice->origin[user];
    ours.end[axis] = box->end[user] - lattice->origin[user];
  }
  return ours;
}

paraconv_box pc_box_to_user(const pc_lattice *lattice, const paraconv_box *box) {
  paraconv_box theirs = {0};
  for (int axis = 0; axis < 3; axis++) {
    const int user = lattice->user_axis[axis];
    theirs.begin[user] = box->begin[axis] + lattice->origin[user];
    theirs.end[user] = box->end[axis] + lattice->origin[user];
  }
  return theirs;
}

paraconv_status pc_lattice_axes(const pc_lattice *lattice, const paraconv_plan_options *options,
                                paraconv_units units, pc_axis axes[3], paraconv_error *error) {
  for (int axis = 0; axis < 3; axis++) {
    const int user = lattice->user_axis[axis];
    axes[axis] = (pc_axis){.edge = lattice->edge[axis], .name = (char)('x' + user), .spacing = 1};
    if (units == PARACONV_WORLD && axis < lattice->dimensions)
      PC_TRY(
          pc_axis_measure(&axes[axis], options->spacing[user], options->coordinates[user], error));
  }
  return PARACONV_OK;
}

paraconv_status pc_invert_direction(const pc_lattice *lattice, const double direction[9],
                                    double (*inverse)[3], paraconv_error *error) {
  static const double identity[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
  const double *m = identity;
  for (int k = 0; k < 9; k++)
    if (direction[k] != 0)
      m = direction;
  double cofactor[3][3], determinant = 0;
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      cofactor[i][j] = m[(i + 1) % 3 * 3 + (j + 1) % 3] * m[(i + 2) % 3 * 3 + (j + 2) % 3] -
                       m[(i + 1) % 3 * 3 + (j + 2) % 3] * m[(i + 2) % 3 * 3 + (j + 1) % 3];
  for (int j = 0; j < 3; j++)
    determinant += m[j] * cofactor[0][j];
  if (!isnormal(determinant))
    return PC_FAIL(error, PARACONV_INVALID, "The grid's direction matrix has no inverse.");
  for (int axis = 0; axis < 3; axis++)
    for (int j = 0; j < 3; j++)
      inverse[axis][j] = cofactor[j][lattice->user_axis[axis]] / determinant;
  /* A sheared plane has no slope across itself, wherever its flat axis points. */
  double normals[3][3] = {{0}};
  for (int flat = 2; flat >= lattice->dimensions; flat--) {
    pc_add_normal(normals, 2 - flat, inverse[flat]);
    for (int axis = 0; axis < lattice->dimensions; axis++)
      pc_take_out(normals[2 - flat], inverse[axis]);
  }
  return PARACONV_OK;
}

unsigned pc_walled_axes(const pc_lattice *lattice) {
  unsigned axes = 0;
  for (int axis = 0; axis < 3; axis++) {
    const paraconv_boundary rule = lattice->edge[axis].rule;
    axes |= (unsigned)(rule == PARACONV_CONSTANT || rule == PARACONV_ANTISYMMETRIC) << axis;
  }
  return axes;
}

unsigned pc_periodic_axes(const pc_lattice *lattice) {
  unsigned axes = 0;
  for (int axis = 0; axis < 3; axis++)
    axes |= (unsigned)pc_is_periodic(&lattice->edge[axis]) << axis;
  return axes;
}

static void fold_range(const pc_edge *edge, int64_t *begin, int64_t *end) {
  const int64_t size = edge->size, below = -*begin, above = *end - size;
  if (pc_is_periodic(edge)) {
    if (*end - *begin > pc_period(edge))
      *begin = 0, *end = size;
    return;
  }
  if (edge->rule == PARACONV_REFLECT || edge->rule == PARACONV_MIRROR ||
      edge->rule == PARACONV_ANTISYMMETRIC) {
    if (below > 0)
      *end = pc_max(*end, below + pc_turns_on_sample(edge));
    if (above > 0)
      *begin = pc_min(*begin, size - above - pc_turns_on_sample(edge));
  }
  *begin = pc_max(*begin, 0);
  *end = pc_min(*end, size);
}

paraconv_box pc_window_of(const pc_lattice *lattice, const paraconv_box *box, unsigned padded) {
  paraconv_box window = *box;
  for (int axis = 0; axis < 3; axis++)
    if (!(padded >> axis & 1))
      fold_range(&lattice->edge[axis], &window.begin[axis], &window.end[axis]);
  return window;
}

int pc_source_boxes(const pc_lattice *lattice, const paraconv_box *window,
                    pc_source_box sources[PARACONV_MAX_SOURCE_BOXES]) {
  int count = 1;
  sources[0] = (pc_source_box){*window, *window};
  for (int axis = 0; axis < 3; axis++) {
    const pc_edge *edge = &lattice->edge[axis];
    const bool below = window->begin[axis] < 0;
    if (!below && window->end[axis] <= edge->size)
      continue;
    for (int i = 0; i < count; i++) {
      pc_source_box *inside = &sources[i], *outside = &sources[count + i];
      *outside = *inside;
      if (below)
        inside->box.begin[axis] = outside->in_window.end[axis] = 0;
      else
        inside->box.end[axis] = outside->in_window.begin[axis] = edge->size;
      inside->in_window.begin[axis] = inside->box.begin[axis];
      inside->in_window.end[axis] = inside->box.end[axis];
      outside->box.begin[axis] = pc_fold(edge, outside->in_window.begin[axis]).index;
      outside->box.end[axis] = outside->box.begin[axis] + pc_box_size(&outside->in_window, axis);
    }
    count *= 2;
  }
  return count;
}
