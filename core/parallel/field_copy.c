/* Copies boxes between host views, to pack halos and to put grids together. */
#include "base/status.h"
#include "base/view.h"
#include "paraconv_exchange.h"

/* Copies the samples and components that both views have. */
static void copy_shared(const paraconv_view *source, const paraconv_view *target) {
  const paraconv_box box = pc_box_intersection(&source->box, &target->box);
  const int64_t first = pc_max(source->first_component, target->first_component);
  const int64_t end = pc_min(source->first_component + source->components,
                             target->first_component + target->components);
  if (pc_box_empty(&box) || end <= first)
    return;
  const paraconv_view from = pc_view_part(source, &box, first, end - first);
  const paraconv_view to = pc_view_part(target, &box, first, end - first);
  pc_view_copy(&from, &to);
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
  for (int64_t i = source->count - 1; i >= 0; i--)
    copy_shared(&source->views[i], target);
  return PARACONV_OK;
}
