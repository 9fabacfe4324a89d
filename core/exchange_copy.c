/* Copies boxes between host views, to pack halos and to put grids together. */
#include "box.h"
#include "paraconv_exchange.h"
#include "status.h"

#include <string.h>

static char *address(const paraconv_view *view, const int64_t index[3], int64_t component,
                     int64_t size) {
  int64_t offset = (component - view->first_component) * view->component_stride;
  for (int axis = 0; axis < 3; axis++)
    offset += (index[axis] - view->box.begin[axis]) * view->stride[axis];
  return (char *)view->data + offset * size;
}

static bool interleaves(const paraconv_view *view, int64_t components) {
  return view->stride[0] == components && (components == 1 || view->component_stride == 1);
}

static void copy_row(const paraconv_view *source, const paraconv_view *target,
                     const int64_t start[3], int64_t length) {
  const int64_t size = paraconv_type_size(target->type);
  const int64_t first = pc_max(source->first_component, target->first_component);
  const int64_t end = pc_min(source->first_component + source->components,
                             target->first_component + target->components);
  if (end > first && interleaves(source, end - first) && interleaves(target, end - first)) {
    memcpy(address(target, start, first, size), address(source, start, first, size),
           (size_t)(length * (end - first) * size));
    return;
  }
  for (int64_t component = first; component < end; component++) {
    char *to = address(target, start, component, size);
    const char *from = address(source, start, component, size);
    for (int64_t x = 0; x < length; x++)
      memcpy(to + x * target->stride[0] * size, from + x * source->stride[0] * size, (size_t)size);
  }
}

static bool usable(const paraconv_view *view, paraconv_type type) {
  return view->type == type && view->memory == PARACONV_MEMORY_HOST &&
         (view->data || pc_box_empty(&view->box));
}

paraconv_status paraconv_field_copy(const paraconv_field *source, const paraconv_view *target,
                                    paraconv_error *error) {
  pc_clear_message(error);
  if (!source || !target || (source->count > 0 && !source->views))
    return PC_FAIL(error, PARACONV_INVALID, "A copy needs a source and a target.");
  bool valid = paraconv_type_size(target->type) > 0 && usable(target, target->type);
  for (int64_t i = 0; i < source->count; i++)
    valid = valid && usable(&source->views[i], target->type);
  if (!valid)
    return PC_FAIL(error, PARACONV_INVALID, "A copy needs host views with data of one type.");

  /* Backwards, because the first view counts where they overlap. */
  for (int64_t i = source->count - 1; i >= 0; i--) {
    const paraconv_box box = pc_box_intersection(&source->views[i].box, &target->box);
    if (pc_box_empty(&box))
      continue;
    for (int64_t z = box.begin[2]; z < box.end[2]; z++)
      for (int64_t y = box.begin[1]; y < box.end[1]; y++)
        copy_row(&source->views[i], target, (int64_t[3]){box.begin[0], y, z}, pc_box_size(&box, 0));
  }
  return PARACONV_OK;
}
