/* A map on plain views, outside a program. */
#include "engine/view_map.h"

#include "base/view.h"
#include "engine/partners.h"
#include "program/cutoff.h"

#include <stdlib.h>
#include <string.h>

/* Moves the axis along which the view's values lie closest to `order[0]`. */
static void lead_with_closest(const paraconv_view *view, int *order, int count) {
  for (int i = 1; i < count; i++) {
    const int axis = order[i];
    if (pc_box_size(&view->box, axis) > 1 &&
        (pc_box_size(&view->box, order[0]) == 1 ||
         llabs(view->stride[axis]) < llabs(view->stride[order[0]])))
      order[i] = order[0], order[0] = axis;
  }
}

static pc_array in_order(const paraconv_view *view, const int order[3]) {
  pc_array array = pc_view_array(view);
  for (int axis = 0; axis < 3; axis++)
    array.stride[axis] = view->stride[order[axis]];
  return array;
}

/* Rows run along the target and follow each other along the source, so that a transpose uses all
 * of each cache line. */
paraconv_status pc_map_views(pc_lane *lane, const pc_map *map, const void *settings, size_t size,
                             const paraconv_view *reads, const paraconv_view *to,
                             paraconv_error *error) {
  if (pc_box_empty(&to->box))
    return PARACONV_OK;
  int order[3] = {0, 1, 2};
  lead_with_closest(to, order, 3);
  lead_with_closest(reads->data ? reads : to, order + 1, 2);
  pc_map_call call = {.map = map, .groups = 1, .writes = {{in_order(to, order)}}};
  memcpy(call.settings, settings, size);
  for (int axis = 0; axis < 3; axis++)
    call.size[axis] = pc_box_size(&to->box, order[axis]);
  for (int i = 0; i < PC_MOST_READS && map->reads[i]; i++) {
    call.reads[i] = (pc_reader){.from.array = in_order(&reads[i], order), .inside = true};
    for (int axis = 0; axis < 3; axis++)
      call.reads[i].from.map[axis].end = call.size[axis];
  }
  return lane->backend->table->map(lane, &call, error);
}

paraconv_status pc_copy_across(pc_lane *lane, const paraconv_view *from, const paraconv_view *to,
                               paraconv_error *error) {
  paraconv_view source = *from, target = *to;
  if (!pc_views_share(&source, &target))
    return PARACONV_OK;
  return source.memory == target.memory
             ? pc_map_views(lane, &pc_move_map, "", 1, &source, &target, error)
             : lane->backend->table->copy(lane, &source, &target, error);
}
