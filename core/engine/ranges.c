/* The ranges of views on the host.
 *
 * Interleaved values pass through a row of running bounds whose length is a multiple of the
 * components, so one vector loop serves any number of them. */
#include "engine/ranges.h"

#include "base/status.h"
#include "base/view.h"
#include "program/map.h"

enum { BOUNDS = PARACONV_MAX_RANGED_COMPONENTS, VECTOR = 16, BATCH = 2048 };

typedef struct ranging {
  pc_array values, flags;
  int64_t size[3];
  int components;
  uint32_t skip_bits;
} ranging;

#define REAL double
#define TYPED(name) name##_double
#include "engine/ranges_body.h"

#define REAL float
#define TYPED(name) name##_float
#include "engine/ranges_body.h"

void pc_raise_ranges(const paraconv_view *view, const paraconv_view *flags, uint32_t skip_bits,
                     pc_range_keys *keys) {
  ranging job = {
      .values = pc_view_array(view),
      .size = {pc_box_size(&view->box, 0), pc_box_size(&view->box, 1), pc_box_size(&view->box, 2)},
      .components = (int)view->components,
      .skip_bits = flags ? skip_bits : 0};
  if (flags)
    job.flags = pc_view_array(flags);
  for (int axis = 1; axis < 3; axis++) { /* rows that follow each other become one */
    if (job.size[axis] > 1 && (job.values.stride[axis] != job.values.stride[0] * job.size[0] ||
                               job.flags.stride[axis] != job.flags.stride[0] * job.size[0]))
      break;
    job.size[0] *= job.size[axis];
    job.size[axis] = 1;
  }
  int (*scan)(const ranging *, bool, pc_range_keys *) =
      pc_fits_float(view->type) ? scan_float : scan_double;
  if (scan(&job, false, keys))
    scan(&job, true, keys);
}

static void read_keys(const unsigned long long keys[2], bool squared, double range[2]) {
  pc_range_found(&(const pc_findings){.keys = {keys[0], keys[1]}}, range);
  if (squared && range[0] <= range[1])
    range[0] = sqrt(range[0]), range[1] = sqrt(range[1]);
}

void pc_read_ranges(const pc_range_keys *keys, int64_t components, paraconv_range *ranges) {
  for (int64_t i = 0; i < pc_range_count(components); i++) {
    read_keys(keys[i].all, i == components, ranges[i].all);
    read_keys(keys[i].finite, i == components, ranges[i].finite);
  }
}

paraconv_status pc_check_ranged(int64_t components, paraconv_error *error) {
  if (components < 1 || components > PARACONV_MAX_RANGED_COMPONENTS)
    return PC_FAIL(error, PARACONV_LIMIT, "Ranges are found of 1 to %d components.",
                   PARACONV_MAX_RANGED_COMPONENTS);
  return PARACONV_OK;
}
