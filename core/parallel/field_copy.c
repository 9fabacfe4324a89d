/* Copies boxes between host views, to pack halos, and to put grids together or take them apart. */
#include "base/status.h"
#include "base/view.h"
#include "engine/context.h"
#include "engine/ranges.h"
#include "paraconv_exchange.h"

#include <stdlib.h>

/* A part is still in a core's own cache when it is scanned. */
enum { PART_BYTES = 512 << 10 };

static bool usable(const paraconv_view *view, paraconv_type type) {
  return view->type == type && view->memory == PARACONV_MEMORY_HOST &&
         (view->data || pc_box_empty(&view->box));
}

static paraconv_status check_copy(const paraconv_field *source, const paraconv_view *target,
                                  paraconv_error *error) {
  if (!source || !target || (source->count > 0 && !source->views))
    return PC_FAIL(error, PARACONV_INVALID, "A copy needs a source and a target.");
  bool valid = paraconv_type_size(target->type) > 0 && usable(target, target->type);
  for (int64_t i = 0; i < source->count; i++)
    valid = valid && usable(&source->views[i], target->type);
  return valid ? PARACONV_OK
               : PC_FAIL(error, PARACONV_INVALID, "A copy needs host views with data of one type.");
}

/* Backwards, because the first view counts where they overlap. */
static void copy_field(const paraconv_field *source, const paraconv_view *target) {
  for (int64_t i = source->count - 1; i >= 0; i--) {
    if (!pc_boxes_meet(&source->views[i].box, &target->box))
      continue;
    paraconv_view from = source->views[i], to = *target;
    if (pc_views_share(&from, &to))
      pc_view_copy(&from, &to);
  }
}

paraconv_status paraconv_field_copy(const paraconv_field *source, const paraconv_view *target,
                                    paraconv_error *error) {
  pc_clear_message(error);
  PC_TRY(check_copy(source, target, error));
  copy_field(source, target);
  return PARACONV_OK;
}

/* A copy, cut into parts. */
typedef struct cutting {
  const paraconv_copy *copy;
  int64_t size[3];
  int64_t first_part, first_key; /* among those of all copies */
} cutting;

typedef struct copying {
  cutting *cuts;
  int64_t count, parts, key_count, bytes;
  pc_range_keys *keys;
} copying;

static paraconv_status add_copy(copying *all, const paraconv_copy *copy, paraconv_error *error) {
  const paraconv_view *target = &copy->target;
  PC_TRY(check_copy(&copy->source, target, error));
  if (copy->ranges)
    PC_TRY(pc_check_ranged(target->components, error));
  cutting *cut = &all->cuts[all->count++];
  *cut = (cutting){copy, {0}, all->parts, all->key_count};
  all->key_count += copy->ranges ? pc_range_count(target->components) : 0;
  if (pc_view_bytes(target) <= 0)
    return PARACONV_OK;
  const int64_t sample = target->components * paraconv_type_size(target->type);
  all->parts += pc_box_cut(&target->box, PART_BYTES / sample, cut->size);
  all->bytes += pc_view_bytes(target);
  return PARACONV_OK;
}

static paraconv_status copy_part(void *argument, int64_t index, int worker, paraconv_error *error) {
  (void)worker, (void)error;
  const copying *all = argument;
  const cutting *cut = all->cuts;
  for (int64_t left = all->count; left > 1; left -= left / 2)
    cut += cut[left / 2].first_part <= index ? left / 2 : 0;
  const paraconv_copy *copy = cut->copy;
  const paraconv_box box = pc_box_part(&copy->target.box, cut->size, index - cut->first_part);
  const paraconv_view part = pc_view_crop(&copy->target, &box);
  copy_field(&copy->source, &part);
  paraconv_view flags =
      paraconv_dense_view((void *)copy->flags, PARACONV_UINT8, copy->target.box, 1);
  if (copy->flags)
    flags = pc_view_crop(&flags, &box);
  if (copy->ranges)
    pc_raise_ranges(&part, copy->flags ? &flags : NULL, copy->skip_bits,
                    &all->keys[cut->first_key]);
  return PARACONV_OK;
}

static paraconv_status copy_all(paraconv_context *context, const paraconv_copy *copies,
                                int64_t count, copying *all, paraconv_error *error) {
  all->cuts = malloc((size_t)(count + 1) * sizeof *all->cuts);
  if (!all->cuts)
    return PC_NO_MEMORY(error, "the list of copies");
  for (int64_t i = 0; i < count; i++)
    PC_TRY(add_copy(all, &copies[i], error));
  all->keys = calloc((size_t)all->key_count + 1, sizeof *all->keys);
  if (!all->keys)
    return PC_NO_MEMORY(error, "the ranges");
  if (context && all->bytes > PART_BYTES) {
    PC_TRY(pc_context_start_cpu(context, error));
    PC_TRY(pc_pool_run(context->pool, 0, all->parts, copy_part, all, error));
  } else {
    for (int64_t part = 0; part < all->parts; part++)
      copy_part(all, part, 0, error);
  }
  for (int64_t i = 0; i < count; i++)
    if (copies[i].ranges)
      pc_read_ranges(&all->keys[all->cuts[i].first_key], copies[i].target.components,
                     copies[i].ranges);
  return PARACONV_OK;
}

paraconv_status paraconv_copy_fields(paraconv_context *context, const paraconv_copy *copies,
                                     int64_t count, paraconv_error *error) {
  pc_clear_message(error);
  if (count < 0 || count > INT32_MAX || (count && !copies))
    return PC_FAIL(error, PARACONV_INVALID, "The list of copies is NULL, or its count is wrong.");
  copying all = {0};
  const paraconv_status status = copy_all(context, copies, count, &all, error);
  free(all.cuts);
  free(all.keys);
  return status;
}
