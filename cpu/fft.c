/* Convolution through the transforms of transform.h.
 *
 * The tile lies in place as rows of pc_fft_pitch reals. Its layers are its planes, or in 2D its
 * rows. Three sweeps each work on slabs that stay in a core's cache: read and transform some
 * layers; transform some columns across the layers, multiply, and go back; bring some layers back
 * and write. */
#include "base/box.h"
#include "base/status.h"
#include "cpu.h"

#ifdef PARACONV_HAS_DUCC0

#include "transform.h"

#include <string.h>

/* Enough to repay the tables that each transform makes, and well within the second cache. */
enum { SLAB_BYTES = 384 << 10 };

/* Slabs hold whole vectors of rows, and whole cache lines of columns. */
enum { SLAB_MULTIPLE = 8 };

#define REAL float
#define TYPED(name) name##_float
#include "fft_body.h"

#define REAL double
#define TYPED(name) name##_double
#include "fft_body.h"

#define IN_TYPE(job, name, ...) \
  ((job)->type == PARACONV_FLOAT32 ? name##_float(__VA_ARGS__) : name##_double(__VA_ARGS__))

typedef struct sweep sweep;
struct sweep {
  const pc_convolution *job;
  char *data;           /* the tile, or the spectrum */
  int axis;             /* across the layers */
  int64_t rows, pitch;  /* of a layer, and the bytes of a row */
  int64_t filled[3];    /* the size of what is not zeros */
  int64_t count, chunk; /* layers or columns: in all, and of a slab */
  bool (*slab)(const sweep *state, int64_t first, int64_t count);
};

const char *pc_cpu_why_no_fft(pc_backend *backend, paraconv_type type) {
  (void)backend, (void)type;
  return NULL;
}

static bool transform_layers(const sweep *state, int64_t first, int64_t count, bool inverse) {
  return pc_transform_planes(state->job->type, state->data + first * state->rows * state->pitch,
                             state->job->fft_size[0], state->rows, count, inverse);
}

static bool read_layers(const sweep *state, int64_t first, int64_t count) {
  const pc_convolution *job = state->job;
  const int64_t bytes = paraconv_type_size(job->type), *filled = state->filled;
  for (int64_t r = first * state->rows; r < (first + count) * state->rows; r++) {
    char *row = state->data + r * state->pitch;
    const int64_t y = r % job->fft_size[1], z = r / job->fft_size[1];
    const int64_t length = y < filled[1] && z < filled[2] ? filled[0] : 0;
    if (length && state->data == job->spectrum)
      memcpy(row, (const char *)job->taps[0].weights + (z * filled[1] + y) * job->row_pitch * bytes,
             (size_t)(length * bytes));
    else if (length)
      IN_TYPE(job, pack, job, (pc_segment){0, y, z, length}, row);
    memset(row + length * bytes, 0, (size_t)(state->pitch - length * bytes));
  }
  return first >= filled[state->axis] || transform_layers(state, first, count, false);
}

static bool filter_columns(const sweep *state, int64_t first, int64_t count) {
  const pc_convolution *job = state->job;
  const int64_t bytes = 2 * paraconv_type_size(job->type), length = job->fft_size[state->axis];
  char *columns = state->data + first * bytes;
  if (!pc_transform_columns(job->type, columns, length, state->count, count, false))
    return false;
  if (state->data == job->spectrum)
    return true;
  for (int64_t layer = 0; layer < length; layer++)
    IN_TYPE(job, multiply, job, layer * state->count + first, count);
  return pc_transform_columns(job->type, columns, length, state->count, count, true);
}

static bool write_layers(const sweep *state, int64_t first, int64_t count) {
  const pc_convolution *job = state->job;
  if (!transform_layers(state, first, count, true))
    return false;
  for (int64_t r = first * state->rows; r < (first + count) * state->rows; r++) {
    const pc_segment at = {0, r % job->fft_size[1], r / job->fft_size[1], job->size[0]};
    if (at.y < job->size[1])
      IN_TYPE(job, unpack, job, at, state->data + r * state->pitch);
  }
  return true;
}

static paraconv_status run_slab(void *argument, int64_t index, int worker, paraconv_error *error) {
  (void)worker;
  const sweep *state = argument;
  const int64_t first = index * state->chunk;
  return state->slab(state, first, pc_min(state->chunk, state->count - first))
             ? PARACONV_OK
             : PC_NO_MEMORY(error, "the FFT's tables");
}

/* Over `count` layers or columns of `bytes` each. */
static paraconv_status run_sweep(pc_lane *lane, sweep state, __typeof__(state.slab) slab,
                                 int64_t count, int64_t bytes, paraconv_error *error) {
  const bool lines = slab == filter_columns || state.rows == 1;
  state.slab = slab;
  state.count = count;
  state.chunk = pc_round_up(pc_ceil_div(SLAB_BYTES, bytes), lines ? SLAB_MULTIPLE : 1);
  return pc_pool_run(lane->backend->pool, lane->worker, pc_ceil_div(count, state.chunk), run_slab,
                     &state, error);
}

static paraconv_status run_sweeps(pc_lane *lane, const pc_convolution *job, bool of_weights,
                                  paraconv_error *error) {
  const int64_t *size = job->fft_size, bytes = paraconv_type_size(job->type);
  sweep state = {.job = job,
                 .data = of_weights ? job->spectrum : job->fft_buffers[0],
                 .axis = size[2] > 1 ? 2 : 1,
                 .rows = size[2] > 1 ? size[1] : 1,
                 .pitch = pc_fft_pitch(size) * bytes};
  for (int axis = 0; axis < 3; axis++)
    state.filled[axis] =
        pc_min(job->taps[axis].count + (of_weights ? 0 : job->size[axis] - 1), size[axis]);
  const int64_t layers = size[state.axis], layer = state.rows * state.pitch;
  PC_TRY(run_sweep(lane, state, read_layers, layers, layer, error));
  PC_TRY(run_sweep(lane, state, filter_columns, layer / (2 * bytes), layers * 2 * bytes, error));
  return of_weights ? PARACONV_OK
                    : run_sweep(lane, state, write_layers, job->size[state.axis], layer, error);
}

paraconv_status pc_cpu_prepare_fft(pc_lane *lane, const pc_convolution *convolution,
                                   paraconv_error *error) {
  return run_sweeps(lane, convolution, true, error);
}

paraconv_status pc_cpu_fft(pc_lane *lane, const pc_convolution *convolution,
                           paraconv_error *error) {
  return run_sweeps(lane, convolution, false, error);
}

static int64_t lines_in_slab(const pc_line_transform *call) {
  return pc_round_up(pc_ceil_div(SLAB_BYTES, call->pitch * paraconv_type_size(call->type)),
                     SLAB_MULTIPLE);
}

static paraconv_status transform_slab(void *argument, int64_t index, int worker,
                                      paraconv_error *error) {
  (void)worker;
  const pc_line_transform *call = argument;
  const int64_t first = index * lines_in_slab(call), bytes = paraconv_type_size(call->type);
  return pc_transform_lines(call->type, (char *)call->reals + first * call->pitch * bytes,
                            (char *)call->spectrum + first * (call->length / 2 + 1) * 2 * bytes,
                            call->length, call->pitch,
                            pc_min(lines_in_slab(call), call->count - first), call->inverse)
             ? PARACONV_OK
             : PC_NO_MEMORY(error, "the FFT's tables");
}

paraconv_status pc_cpu_transform(pc_lane *lane, const pc_line_transform *call,
                                 paraconv_error *error) {
  return pc_pool_run(lane->backend->pool, lane->worker,
                     pc_ceil_div(call->count, lines_in_slab(call)), transform_slab, (void *)call,
                     error);
}

#else

const char *pc_cpu_why_no_fft(pc_backend *backend, paraconv_type type) {
  (void)backend, (void)type;
  return "ParaConv was built without an FFT for the CPU: used the direct kernel.";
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

paraconv_status pc_cpu_transform(pc_lane *lane, const pc_line_transform *call,
                                 paraconv_error *error) {
  return PC_FAIL(error, PARACONV_INVALID, "%s", pc_cpu_why_no_fft(lane->backend, call->type));
}

#endif
