/* Plain work on a box: scanning its values, and scaling along an axis. */
#include "base/view.h"
#include "cpu.h"

#include <string.h>

typedef struct scan {
  pc_array array;
  int64_t components;
  pc_marks marks;
  int wanted;
  pc_findings *found;
} scan;

#define REAL float
#define BITS int32_t
#define TYPED(name) name##_float
#include "scan_body.h"

#define REAL double
#define BITS int64_t
#define TYPED(name) name##_double
#include "scan_body.h"

paraconv_status pc_cpu_scan(pc_lane *lane, const paraconv_view *view, const pc_marks *marks,
                            int wanted, paraconv_error *error) {
  scan job = {pc_view_array(view), view->components, *marks, wanted, lane->found};
  pc_sizes size = pc_box_sizes(&view->box);
  if (view->component_stride == 1 && view->stride[0] == view->components) {
    size.along[0] *= view->components;
    job.array.stride[0] = job.components = 1;
  }
  return pc_cpu_for_segments(lane, size.along, job.components,
                             pc_fits_float(view->type) ? scan_segment_float : scan_segment_double,
                             &job, error);
}

typedef struct scaling {
  pc_array array, factors;
  int components;
} scaling;

static int scale_segment(const pc_cpu *cpu, const void *argument, pc_segment at) {
  (void)cpu;
  const scaling *job = argument;
  for (int64_t x = at.x; x < at.x + at.length; x++) {
    const int64_t sample = pc_offset(&job->array, x, at.y, at.z);
    const double factor = pc_read_real(&job->factors, pc_offset(&job->factors, x, at.y, at.z), 0);
    for (int c = 0; c < job->components; c++) {
      const double value = pc_read_real(&job->array, sample, c), scaled = value * factor;
      pc_write_real(&job->array, sample, c,
                    PC_SATURATE(scaled, value, pc_largest(job->array.type)));
    }
  }
  return 0;
}

paraconv_status pc_cpu_scale(pc_lane *lane, const paraconv_view *view, int axis,
                             const void *factors, paraconv_error *error) {
  scaling job = {
      pc_view_array(view), {.data = (void *)factors, .type = view->type}, (int)view->components};
  job.factors.stride[axis] = 1;
  return pc_cpu_for_segments(lane, pc_box_sizes(&view->box).along, view->components, scale_segment,
                             &job, error);
}
