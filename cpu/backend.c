/* The CPU back end: its table, its memory, and the sharing of rows between threads. */
#include "base/pages.h"
#include "base/status.h"
#include "base/view.h"
#include "cpu.h"
#include "engine/ranges.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A tile of this size stays in the caches from one pass to the next. */
enum { TILE_BYTES = 4 << 20 };

/* A march needs no buffers. Its tiles are as large as still lets progress and a cancel be prompt.
 */
enum { TILE_VALUES = 4 << 20 };

/* Taps in one thread's chunk of rows: about 30 microseconds, well above the cost of sharing. */
enum { CHUNK = 1 << 19, SAMPLE_COST = 8 };

/* Waking threads takes as long as several chunks. */
enum { LEAST_CHUNKS = 6 };

typedef struct segment_loop {
  pc_lane *lane;
  const int64_t *size;
  int64_t per_row, total, chunk;
  pc_segment_function function;
  const void *argument;
} segment_loop;

static paraconv_status run_chunk(void *argument, int64_t index, int worker, paraconv_error *error) {
  (void)worker, (void)error;
  const segment_loop *loop = argument;
  const int64_t first = index * loop->chunk, row = first / loop->per_row;
  pc_segment at = {first % loop->per_row * PC_SEGMENT, row % loop->size[1], row / loop->size[1], 0};
  int flags = 0;
  for (int64_t left = pc_min(loop->chunk, loop->total - first); left > 0; left--) {
    at.length = pc_min(PC_SEGMENT, loop->size[0] - at.x);
    flags |= loop->function((const pc_cpu *)loop->lane->backend, loop->argument, at);
    at.x += at.length;
    if (at.x == loop->size[0])
      at = at.y + 1 < loop->size[1] ? (pc_segment){0, at.y + 1, at.z, 0}
                                    : (pc_segment){0, 0, at.z + 1, 0};
  }
  if (flags)
    __atomic_fetch_or(&loop->lane->found->flags, flags, __ATOMIC_RELAXED);
  return PARACONV_OK;
}

paraconv_status pc_cpu_for_segments(pc_lane *lane, const int64_t size[3], int64_t cost,
                                    pc_segment_function function, const void *argument,
                                    paraconv_error *error) {
  segment_loop loop = {lane, size, pc_ceil_div(size[0], PC_SEGMENT), 0, 0, function, argument};
  loop.total = loop.per_row * size[1] * size[2];
  loop.chunk = pc_ceil_div(CHUNK, pc_min(size[0], PC_SEGMENT) * (cost + SAMPLE_COST));
  if (loop.total < LEAST_CHUNKS * loop.chunk)
    loop.chunk = loop.total;
  return pc_pool_run(lane->backend->pool, lane->worker, pc_ceil_div(loop.total, loop.chunk),
                     run_chunk, &loop, error);
}

/* Zeroed, since the loops run over the ends of rows, and subnormal numbers there would be slow. */
paraconv_status pc_cpu_rings(pc_lane *lane, int worker, int64_t bytes, void **memory,
                             paraconv_error *error) {
  pc_rings *rings = &((pc_cpu *)lane->backend)->rings[worker];
  if (rings->bytes < bytes) {
    free(rings->memory);
    *rings = (pc_rings){0};
    if (posix_memalign(&rings->memory, PC_LINE_BYTES, (size_t)bytes) != 0)
      return PC_NO_MEMORY(error, "a thread's rows");
    memset(rings->memory, 0, (size_t)bytes);
    rings->bytes = bytes;
  }
  *memory = rings->memory;
  return PARACONV_OK;
}

/* Frees those that are larger than `bytes`. */
static void trim_rings(pc_cpu *cpu, int64_t bytes) {
  for (pc_rings *rings = cpu->rings; rings < cpu->rings + cpu->workers; rings++)
    if (rings->bytes > bytes) {
      free(rings->memory);
      *rings = (pc_rings){0};
    }
}

static void destroy(pc_backend *backend) {
  trim_rings((pc_cpu *)backend, 0);
  free(backend);
}

/* The CPU does its work as it is given, so there is nothing to order or to wait for. */
static paraconv_status begin(pc_backend *backend, bool ordered, void *stream,
                             paraconv_error *error) {
  (void)backend, (void)ordered, (void)stream, (void)error;
  return PARACONV_OK;
}

static paraconv_status join(pc_backend *backend, paraconv_error *error) {
  (void)backend, (void)error;
  return PARACONV_OK;
}

static paraconv_status end(pc_backend *backend, bool wait, paraconv_error *error) {
  (void)wait;
  trim_rings((pc_cpu *)backend, PC_RING_BYTES * 2);
  return join(backend, error);
}

static paraconv_status fork_lanes(pc_backend *backend, int lanes, paraconv_error *error) {
  ((pc_cpu *)backend)->lanes = lanes;
  return join(backend, error);
}

/* Half, as the fields themselves need the rest. */
static paraconv_status share(pc_backend *backend, int64_t held, pc_share *bytes,
                             paraconv_error *error) {
  (void)held, (void)error;
  *bytes = (pc_share){backend->host.fair / 2, backend->host.most};
  return PARACONV_OK;
}

static paraconv_status allocate(pc_backend *backend, int64_t bytes, void **memory,
                                paraconv_error *error) {
  (void)backend;
  *memory = pc_allocate_pages(bytes, PC_BUFFER_ALIGNMENT);
  return *memory ? PARACONV_OK
                 : PC_FAIL(error, PARACONV_OUT_OF_MEMORY,
                           "Out of host memory for %" PRId64 " bytes of tiles.", bytes);
}

static paraconv_status release(pc_backend *backend, void *memory, paraconv_error *error) {
  (void)backend, (void)error;
  free(memory);
  return PARACONV_OK;
}

static pc_tile_shape tile_shape(const pc_backend *backend, bool resident, int64_t bytes) {
  (void)resident, (void)bytes;
  return (pc_tile_shape){
      pc_pool_size(backend->pool), TILE_BYTES, {120, 0, 0}, {16, 1, 1}, TILE_VALUES, 4};
}

static paraconv_status copy(pc_lane *lane, const paraconv_view *from, const paraconv_view *to,
                            paraconv_error *error) {
  (void)lane, (void)error;
  pc_view_copy(from, to);
  return PARACONV_OK;
}

typedef struct range_loop {
  const paraconv_view *view;
  pc_range_keys *keys;
  int64_t size[3];
} range_loop;

static paraconv_status range_part(void *argument, int64_t index, int worker,
                                  paraconv_error *error) {
  (void)worker, (void)error;
  const range_loop *loop = argument;
  const paraconv_box box = pc_box_part(&loop->view->box, loop->size, index);
  const paraconv_view part = pc_view_crop(loop->view, &box);
  pc_raise_ranges(&part, NULL, 0, loop->keys);
  return PARACONV_OK;
}

static paraconv_status ranges(pc_lane *lane, const paraconv_view *view, pc_range_keys *keys,
                              paraconv_error *error) {
  range_loop loop = {view, keys, {0}};
  const int64_t parts = pc_box_cut(&view->box, CHUNK / view->components, loop.size);
  return pc_pool_run(lane->backend->pool, lane->worker, parts, range_part, &loop, error);
}

static paraconv_status take_findings(pc_lane *lane, pc_findings *found, paraconv_error *error) {
  (void)error;
  if (found)
    *found = *lane->found;
  *lane->found = (pc_findings){0};
  return PARACONV_OK;
}

static const pc_backend_table TABLE = {.memory = PARACONV_MEMORY_HOST,
                                       .modest_bytes = INT64_C(448) << 20,
                                       .most_plane_values = INT64_MAX,
                                       .fft_factor = 5,
                                       .destroy = destroy,
                                       .begin = begin,
                                       .end = end,
                                       .share = share,
                                       .allocate = allocate,
                                       .release = release,
                                       .tile_shape = tile_shape,
                                       .fork = fork_lanes,
                                       .join = join,
                                       .lower = pc_cpu_lower,
                                       .why_no_fft = pc_cpu_why_no_fft,
                                       .prepare_fft = pc_cpu_prepare_fft,
                                       .mend = pc_cpu_mend,
                                       .copy = copy,
                                       .scan = pc_cpu_scan,
                                       .ranges = ranges,
                                       .map = pc_cpu_map,
                                       .convolve = pc_cpu_convolve,
                                       .scale = pc_cpu_scale,
                                       .moments = pc_cpu_moments,
                                       .reduce = pc_cpu_reduce,
                                       .transform = pc_cpu_transform,
                                       .mesh = pc_cpu_mesh,
                                       .take_findings = take_findings};

paraconv_status pc_cpu_create(pc_pool *pool, pc_backend **backend, paraconv_error *error) {
  pc_cpu *cpu = calloc(1, sizeof *cpu + (size_t)pc_pool_size(pool) * sizeof *cpu->rings);
  if (!cpu)
    return PC_NO_MEMORY(error, "the CPU back end");
  cpu->base = (pc_backend){.table = &TABLE, .gpu = -1, .pool = pool};
  cpu->workers = pc_pool_size(pool);
  pc_row_sums usable[PC_INSTRUCTION_SETS];
  pc_usable_row_sums(usable);
  cpu->sums = usable[0];
  snprintf(cpu->base.name, sizeof cpu->base.name, "%s", cpu->sums.instructions);
  *backend = &cpu->base;
  return PARACONV_OK;
}
