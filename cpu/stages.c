/* The pointwise stages on the CPU. */
#include "base/view.h"
#include "cpu.h"

/* A pointwise stage costs about this many taps for each channel. */
enum { STAGE_COST = 64 };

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

static int scan_segment(const pc_cpu *cpu, const void *argument, pc_segment at) {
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
  return pc_cpu_for_segments(lane, pc_box_sizes(&view->box).along, view->components, scan_segment,
                             view, error);
}

/* With nothing to mask or to multiply, loading is padding. */
static int pad_segment(const pc_cpu *cpu, const void *argument, pc_segment at) {
  const pc_load_stage *stage = argument;
  const pc_array *out = &stage->out;
  const int components = stage->in.channels.components;
  for (int c = 0; c < components; c++) {
    const int64_t offset = pc_offset(out, at.x, at.y, at.z) + c * out->component_stride;
    if (out->type == PARACONV_FLOAT32)
      pc_cpu_read_float(&stage->in.value, at, c, (float *)out->data + offset);
    else
      pc_cpu_read_double(&stage->in.value, at, c, (double *)out->data + offset);
  }
  const paraconv_view written = {.data = out->data,
                                 .type = out->type,
                                 .stride = {out->stride[0], out->stride[1], out->stride[2]},
                                 .component_stride = out->component_stride,
                                 .components = components};
  return scan_segment(cpu, &written, at);
}

static int load_segment(const pc_cpu *cpu, const void *argument, pc_segment at) {
  (void)cpu;
  const pc_load_stage stage = *(const pc_load_stage *)argument; /* a copy cannot alias the output */
  int flags = 0;
  for (int64_t x = at.x; x < at.x + at.length; x++)
    flags |= pc_load_sample(&stage, x, at.y, at.z);
  return flags;
}

paraconv_status pc_cpu_load(pc_lane *lane, const pc_load_stage *stage, paraconv_error *error) {
  const pc_channels *channels = &stage->in.channels;
  if (channels->count == channels->components && !channels->use_marker && !channels->blank_bits)
    return pc_cpu_for_segments(lane, stage->size, channels->count, pad_segment, stage, error);
  return pc_cpu_for_segments(lane, stage->size, (int64_t)STAGE_COST * channels->count, load_segment,
                             stage, error);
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

static int store_segment(const pc_cpu *cpu, const void *argument, pc_segment at) {
  (void)cpu;
  const pc_store_stage stage = *(const pc_store_stage *)argument;
  int flags = 0;
  for (int64_t x = at.x; x < at.x + at.length; x++)
    flags |= stage.in.channels.stress ? pc_store_stress(&stage, x, at.y, at.z)
                                      : pc_store_values(&stage, x, at.y, at.z);
  return flags;
}

paraconv_status pc_cpu_store(pc_lane *lane, const pc_store_stage *stage, paraconv_error *error) {
  return pc_cpu_for_segments(lane, stage->size, (int64_t)STAGE_COST * stage->in.channels.count,
                             store_segment, stage, error);
}
