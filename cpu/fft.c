/* Convolution through KissFFT's one-dimensional transforms, in float.
 *
 * The tile lies in place as rows of pc_fft_pitch reals, which become rows of complex numbers. */
#include "base/box.h"
#include "base/status.h"
#include "cpu.h"

#ifdef PARACONV_HAS_KISSFFT

#include <kiss_fftr.h>
#include <stdlib.h>
#include <string.h>

/* Columns that one task moves together: a cache line of complex numbers. */
enum { COLUMNS = 8, ROWS_PER_TASK = 64, TABLE_ALIGNMENT = 64 };

/* A real transform's table holds its scratch, so each thread has tables and lines of its own. */
typedef struct tables {
  kiss_fftr_cfg real[2];     /* forward, inverse */
  kiss_fft_cfg across[2][2]; /* [axis - 1][forward, inverse] */
  kiss_fft_cpx *lines;       /* COLUMNS + 1 of the longest axis */
} tables;

typedef struct transform {
  const pc_convolution *job;
  const tables *tables;
  float *data;
  int axis;
  bool inverse;
} transform;

const char *pc_cpu_why_no_fft(pc_backend *backend, paraconv_type type) {
  (void)backend;
  return type == PARACONV_FLOAT32 ? NULL : "The CPU has no FFT in double: used the direct kernel.";
}

/* Lays one thread's tables out from `memory`, or with NULL only counts their bytes. */
static size_t place_tables(const int64_t size[3], char *memory, tables *own) {
  size_t used = 0;
  for (int axis = 0; axis < 3; axis++)
    for (int inverse = 0; inverse < 2; inverse++) {
      size_t bytes = memory ? SIZE_MAX : 0;
      void *at = memory ? memory + used : NULL;
      if (axis == 0)
        own->real[inverse] = kiss_fftr_alloc((int)size[0], inverse, at, &bytes);
      else
        own->across[axis - 1][inverse] = kiss_fft_alloc((int)size[axis], inverse, at, &bytes);
      used += (size_t)pc_round_up((int64_t)bytes, TABLE_ALIGNMENT);
    }
  own->lines = memory ? (kiss_fft_cpx *)(memory + used) : NULL;
  const int64_t values = pc_max(pc_fft_pitch(size) / 2, (COLUMNS + 1) * pc_max(size[1], size[2]));
  return used + (size_t)pc_round_up(values * (int64_t)sizeof *own->lines, TABLE_ALIGNMENT);
}

static paraconv_status transform_rows(void *argument, int64_t task, int worker,
                                      paraconv_error *error) {
  (void)error;
  const transform *step = argument;
  const tables *own = &step->tables[worker];
  const int64_t *size = step->job->fft_size, pitch = pc_fft_pitch(size);
  const int64_t last = pc_min((task + 1) * ROWS_PER_TASK, size[1] * size[2]);
  for (int64_t r = task * ROWS_PER_TASK; r < last; r++) {
    float *row = step->data + r * pitch;
    memcpy(own->lines, row, (size_t)pitch * sizeof *row);
    if (step->inverse)
      kiss_fftri(own->real[1], own->lines, row);
    else
      kiss_fftr(own->real[0], (const float *)own->lines, (kiss_fft_cpx *)row);
  }
  return PARACONV_OK;
}

static paraconv_status transform_columns(void *argument, int64_t task, int worker,
                                         paraconv_error *error) {
  (void)error;
  const transform *step = argument;
  const tables *own = &step->tables[worker];
  const int64_t *size = step->job->fft_size, width = pc_fft_pitch(size) / 2;
  const int64_t groups = pc_ceil_div(width, COLUMNS), x = task % groups * COLUMNS;
  const int64_t columns = pc_min(COLUMNS, width - x), length = size[step->axis];
  const int64_t stride = step->axis == 1 ? width : width * size[1];
  kiss_fft_cpx *first =
      (kiss_fft_cpx *)step->data + x + task / groups * (step->axis == 1 ? width * size[1] : width);
  for (int64_t i = 0; i < length; i++)
    for (int64_t c = 0; c < columns; c++)
      own->lines[(c + 1) * length + i] = first[i * stride + c];
  for (int64_t c = 0; c < columns; c++)
    kiss_fft(own->across[step->axis - 1][step->inverse], own->lines + (c + 1) * length,
             own->lines + c * length);
  for (int64_t i = 0; i < length; i++)
    for (int64_t c = 0; c < columns; c++)
      first[i * stride + c] = own->lines[c * length + i];
  return PARACONV_OK;
}

static paraconv_status transform_tile(pc_lane *lane, const pc_convolution *job, void *data,
                                      bool inverse, paraconv_error *error) {
  const int64_t *size = job->fft_size;
  for (int i = 0; i < 3; i++) {
    transform step = {job, ((const pc_cpu *)lane->backend)->fft, data, inverse ? 2 - i : i,
                      inverse};
    const int64_t tasks = step.axis == 0
                              ? pc_ceil_div(size[1] * size[2], ROWS_PER_TASK)
                              : pc_ceil_div(pc_fft_pitch(size) / 2, COLUMNS) * size[3 - step.axis];
    if (size[step.axis] > 1)
      PC_TRY(pc_pool_run(lane->backend->pool, lane->worker, tasks,
                         step.axis == 0 ? transform_rows : transform_columns, &step, error));
  }
  return PARACONV_OK;
}

static float *tile_row(const pc_convolution *job, void *data, pc_segment at) {
  return (float *)data + (at.z * job->fft_size[1] + at.y) * pc_fft_pitch(job->fft_size) + at.x;
}

paraconv_status pc_cpu_prepare_fft(pc_lane *lane, const pc_convolution *convolution,
                                   paraconv_error *error) {
  pc_cpu *cpu = (pc_cpu *)lane->backend;
  const int64_t *size = convolution->fft_size;
  const size_t threads = (size_t)pc_pool_size(cpu->base.pool);
  const size_t each = place_tables(size, NULL, &(tables){0});
  const size_t head = (size_t)pc_round_up((int64_t)(threads * sizeof(tables)), TABLE_ALIGNMENT);
  free(cpu->fft);
  cpu->fft = malloc(head + threads * each);
  if (!cpu->fft)
    return PC_NO_MEMORY(error, "the FFT's tables");
  for (size_t i = 0; i < threads; i++)
    place_tables(size, (char *)cpu->fft + head + i * each, (tables *)cpu->fft + i);

  const float *weights = convolution->taps[0].weights;
  memset(convolution->spectrum, 0, (size_t)pc_fft_bytes(size, PARACONV_FLOAT32));
  for (int z = 0; z < convolution->taps[2].count; z++)
    for (int y = 0; y < convolution->taps[1].count; y++, weights += convolution->row_pitch)
      memcpy(tile_row(convolution, convolution->spectrum, (pc_segment){0, y, z, 0}), weights,
             (size_t)convolution->taps[0].count * sizeof *weights);
  return transform_tile(lane, convolution, convolution->spectrum, false, error);
}

static int pack(const pc_cpu *cpu, const void *argument, pc_segment at) {
  (void)cpu;
  const pc_convolution *job = argument;
  float *row = tile_row(job, job->fft_buffers[0], at);
  const bool inside =
      at.y < job->size[1] + job->taps[1].count - 1 && at.z < job->size[2] + job->taps[2].count - 1;
  const int64_t length =
      inside ? pc_min(at.length, job->size[0] + job->taps[0].count - 1 - at.x) : 0;
  if (length > 0)
    pc_cpu_read_float(&job->in, (pc_segment){at.x, at.y, at.z, length}, 0, row);
  for (int64_t i = 0; i < at.length; i++)
    row[i] = i < length && !isnan(row[i]) ? row[i] : 0;
  return 0;
}

/* By the conjugate, since taps are stored in the order of a correlation. */
static int multiply(const pc_cpu *cpu, const void *argument, pc_segment at) {
  (void)cpu;
  const pc_convolution *job = argument;
  const float scale = 1 / (float)(job->fft_size[0] * job->fft_size[1] * job->fft_size[2]);
  float *row = tile_row(job, job->fft_buffers[0], at);
  const float *by = tile_row(job, job->spectrum, at);
  for (int64_t i = 0; i < at.length; i += 2) {
    const float real = row[i] * scale, imaginary = row[i + 1] * scale;
    row[i] = real * by[i] + imaginary * by[i + 1];
    row[i + 1] = imaginary * by[i] - real * by[i + 1];
  }
  return 0;
}

static int unpack(const pc_cpu *cpu, const void *argument, pc_segment at) {
  (void)cpu;
  const pc_convolution *job = argument;
  const float *row = tile_row(job, job->fft_buffers[0], at);
  float *out = (float *)job->out.data + pc_offset(&job->out, at.x, at.y, at.z);
  const float least = (float)job->bounds[0], most = (float)job->bounds[1];
  for (int64_t i = 0; i < at.length; i++) {
    const float sum = row[i] * (float)job->gain;
    out[i * job->out.stride[0]] = sum < least ? least : sum > most ? most : sum;
  }
  return 0;
}

paraconv_status pc_cpu_fft(pc_lane *lane, const pc_convolution *convolution,
                           paraconv_error *error) {
  const int64_t *size = convolution->fft_size, reals[3] = {pc_fft_pitch(size), size[1], size[2]};
  PC_TRY(pc_cpu_for_segments(lane, reals, 1, pack, convolution, error));
  PC_TRY(transform_tile(lane, convolution, convolution->fft_buffers[0], false, error));
  PC_TRY(pc_cpu_for_segments(lane, reals, 1, multiply, convolution, error));
  PC_TRY(transform_tile(lane, convolution, convolution->fft_buffers[0], true, error));
  return pc_cpu_for_segments(lane, convolution->size, 1, unpack, convolution, error);
}

#else

const char *pc_cpu_why_no_fft(pc_backend *backend, paraconv_type type) {
  (void)backend, (void)type;
  return "ParaConv was built without KissFFT: used the direct kernel.";
}

paraconv_status pc_cpu_fft(pc_lane *lane, const pc_convolution *convolution,
                           paraconv_error *error) {
  return PC_FAIL(error, PARACONV_INVALID, "%s",
                 pc_cpu_why_no_fft(lane->backend, convolution->type));
}

paraconv_status pc_cpu_prepare_fft(pc_lane *lane, const pc_convolution *convolution,
                                   paraconv_error *error) {
  return pc_cpu_fft(lane, convolution, error);
}

#endif
