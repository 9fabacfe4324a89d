/* Plain work on a box: scanning for NaN, and scaling along an axis. */
#include "base/view.h"
#include "cpu.h"

/* Written so that it vectorises: any value that is NaN or huge is rare. */
#define SCAN_RUN(T, huge) \
  do { \
    const T *values = (const T *)view->data + offset; \
    int odd = 0; \
    if (stride == 1) \
      for (int64_t i = 0; i < length; i++) \
        odd |= !(values[i] <= (huge)) | (values[i] < -(huge)); \
    for (int64_t i = 0; (odd || stride != 1) && i < length; i++) \
      flags |= isnan(values[i * stride])                   ? PC_FOUND_NAN \
               : fabs((double)values[i * stride]) > (huge) ? PC_FOUND_HUGE \
                                                           : 0; \
  } while (0)

int pc_cpu_scan_segment(const pc_cpu *cpu, const void *argument, pc_segment at) {
  (void)cpu;
  const paraconv_view *view = argument;
  const pc_array array = pc_view_array(view);
  const bool packed = view->component_stride == 1 && view->stride[0] == view->components;
  const int64_t stride = packed ? 1 : view->stride[0];
  const int64_t length = packed ? at.length * view->components : at.length;
  int flags = 0;
  for (int64_t c = 0; c < (packed ? 1 : view->components); c++) {
    const int64_t offset = pc_offset(&array, at.x, at.y, at.z) + c * view->component_stride;
    if (view->type == PARACONV_FLOAT32)
      SCAN_RUN(float, PC_HUGE_FLOAT);
    else
      SCAN_RUN(double, PC_HUGE_DOUBLE);
  }
  return flags;
}

paraconv_status pc_cpu_scan(pc_lane *lane, const paraconv_view *view, paraconv_error *error) {
  return pc_cpu_for_segments(lane, pc_box_sizes(&view->box).along, view->components,
                             pc_cpu_scan_segment, view, error);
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
    for (int c = 0; c < job->components; c++)
      pc_write_real(&job->array, sample, c, pc_read_real(&job->array, sample, c) * factor);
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
