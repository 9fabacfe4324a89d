/* Copies boxes between host views, to pack halos and to put grids together. */
#include "base/status.h"
#include "base/view.h"
#include "paraconv_exchange.h"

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
    paraconv_view from = source->views[i], to = *target;
    if (pc_views_share(&from, &to))
      pc_view_copy(&from, &to);
  }
  return PARACONV_OK;
}
