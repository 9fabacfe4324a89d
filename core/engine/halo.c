/* Halo geometry: which samples a box of outputs needs. */
#include "engine/halo.h"

#include "base/box.h"
#include "base/status.h"

static void add_strain_neighbours(const paraconv_plan *plan, int axis, int64_t *begin,
                                  int64_t *end) {
  const int64_t low = plan->output_domain.begin[axis], high = plan->output_domain.end[axis];
  const bool periodic = pc_is_periodic(&plan->edge[axis]);
  *begin = periodic ? *begin - 1 : pc_max(low, pc_min(*begin - 1, high - 3));
  *end = periodic ? *end + 1 : pc_min(high, pc_max(*end + 1, low + 3));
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

pc_footprint pc_footprint_of(const paraconv_plan *plan, const paraconv_box *box) {
  pc_footprint print = {.box = *box, .sums = *box};
  for (int axis = 0; axis < 3; axis++) {
    if (plan->has_flux && axis < plan->dimensions)
      add_strain_neighbours(plan, axis, &print.sums.begin[axis], &print.sums.end[axis]);
    print.padded.begin[axis] = print.sums.begin[axis] - plan->stencil.below[axis];
    print.padded.end[axis] =
        print.padded.begin[axis] + pc_box_size(&print.sums, axis) + plan->stencil.taps[axis] - 1;
    print.window.begin[axis] = print.padded.begin[axis];
    print.window.end[axis] = print.padded.end[axis];
    fold_range(&plan->edge[axis], &print.window.begin[axis], &print.window.end[axis]);
  }
  return print;
}

pc_footprint pc_largest_footprint(const paraconv_plan *plan, const int64_t size[3]) {
  pc_footprint print = {0};
  for (int axis = 0; axis < 3; axis++) {
    print.box.end[axis] = size[axis];
    print.sums.end[axis] = size[axis] + (plan->has_flux && axis < plan->dimensions ? 2 : 0);
    print.padded.end[axis] = print.sums.end[axis] + plan->stencil.taps[axis] - 1;
    print.window.end[axis] = pc_min(print.padded.end[axis], plan->edge[axis].size);
  }
  return print;
}

int pc_source_boxes(const paraconv_plan *plan, const paraconv_box *window,
                    pc_source_box sources[PARACONV_MAX_SOURCE_BOXES]) {
  int count = 1;
  sources[0] = (pc_source_box){*window, *window};
  for (int axis = 0; axis < 3; axis++) {
    const pc_edge *edge = &plan->edge[axis];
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

paraconv_status paraconv_plan_source_boxes(const paraconv_plan *plan, const paraconv_box *box,
                                           paraconv_box sources[PARACONV_MAX_SOURCE_BOXES],
                                           int32_t *count, paraconv_error *error) {
  pc_clear_message(error);
  if (!plan || !box || !sources || !count)
    return PC_FAIL(error, PARACONV_INVALID,
                   "The plan, the box or the place for the sources is NULL.");
  *count = 0;
  paraconv_box outputs;
  PC_TRY(pc_take_output_box(plan, box, &outputs, error));
  if (pc_box_empty(&outputs))
    return PARACONV_OK;
  const pc_footprint print = pc_footprint_of(plan, &outputs);
  pc_source_box ours[PARACONV_MAX_SOURCE_BOXES];
  *count = pc_source_boxes(plan, &print.window, ours);
  for (int i = 0; i < *count; i++)
    sources[i] = pc_box_to_user(plan, &ours[i].box);
  return PARACONV_OK;
}
