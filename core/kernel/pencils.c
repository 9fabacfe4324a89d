/* Which lines of a transform each rank takes. */
#include "base/box.h"
#include "kernel/cutoff.h"

/* A cut along a second axis costs one more transpose, and must shrink the parts to this share. */
static const double WORTH_A_CUT = 0.8;

/* Axes that are left alone never need a transpose, and the last axis needs one last. */
static void list_others(const pc_cutoff *cutoff, int axis, int others[2]) {
  others[0] = axis == 2 ? 1 : 2;
  others[1] = axis == 0 ? 1 : 0;
  if (cutoff->axes[others[0]].period && !cutoff->axes[others[1]].period) {
    const int alone = others[1];
    others[1] = others[0], others[0] = alone;
  }
}

/* Gives the rank's box, and lowers `ranks` to those that get one. */
static paraconv_box cut(const int64_t size[3], const int others[2], int32_t rank, int32_t *ranks) {
  int64_t parts[2] = {1, 1};
  double least = 0;
  for (int64_t second = 1; second <= pc_min(*ranks, size[others[1]]); second++) {
    const int64_t first = pc_min(*ranks / second, size[others[0]]);
    const double lines =
        (double)pc_ceil_div(size[others[0]], first) * (double)pc_ceil_div(size[others[1]], second);
    if (second == 1 || lines < WORTH_A_CUT * least)
      least = lines, parts[0] = first, parts[1] = second;
  }
  *ranks = (int32_t)(parts[0] * parts[1]);
  if (rank >= *ranks)
    return (paraconv_box){0};
  paraconv_box box = {{0}, {size[0], size[1], size[2]}};
  for (int i = 0; i < 2; i++) {
    const int64_t place = i ? rank % parts[1] : rank / parts[1];
    const int64_t each = size[others[i]] / parts[i], more = size[others[i]] % parts[i];
    box.begin[others[i]] = place * each + place * more / parts[i];
    box.end[others[i]] = (place + 1) * each + (place + 1) * more / parts[i];
  }
  return box;
}

pc_pencils pc_pencils_of(const pc_cutoff *cutoff, int32_t rank, int32_t ranks) {
  const pc_cutoff_axis *axes = cutoff->axes;
  int64_t size[3] = {axes[0].size, axes[1].size, axes[2].size};
  const bool any = axes[0].period || axes[1].period || axes[2].period;
  pc_pencils pencils = {0};
  for (int axis = 0; axis < 3; axis++) {
    if (any ? !axes[axis].period : axis > 0)
      continue;
    int others[2];
    list_others(cutoff, axis, others);
    int32_t used = ranks;
    const pc_pencil pencil = {axis, cut(size, others, rank, &used),
                              pc_max(axes[axis].period, size[axis]), axes[axis].period / 2 * 2 + 2};
    ranks = pencils.count ? ranks : used;
    pencils.stage[pencils.count++] = pencil;
    pencils.values = pc_max(pencils.values, pc_box_volume(&pencil.box) / size[axis] *
                                                pc_max(pencil.real_pitch, pencil.spectrum_pitch));
    size[axis] = axes[axis].kept;
  }
  return pencils;
}
