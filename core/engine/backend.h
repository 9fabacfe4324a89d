/* What a back end does for the engine: lower a program, hold memory, move boxes, and run the
 * steps on one tile. */
#ifndef PARACONV_BACKEND_H
#define PARACONV_BACKEND_H

#include "base/range_keys.h"
#include "base/thread_pool.h"
#include "engine/mending.h"
#include "engine/plan.h"

typedef struct pc_backend pc_backend;
struct pc_mesh_call;

/* Tiles pass through a lane one after another, and lanes run side by side. The work given to a lane
 * happens in order, but may be queued. */
typedef struct pc_lane {
  pc_backend *backend;
  int index;
  int worker;         /* the thread that drives it */
  pc_findings *found; /* in the back end's memory; the steps add to it */
} pc_lane;

/* How a back end likes its tiles when memory is no object. */
typedef struct pc_tile_shape {
  int lanes;
  int64_t bytes;       /* of one lane */
  int64_t cut_cost[3]; /* what a cut across each axis costs beyond its halo, in samples */
  int64_t multiple[3];
  int64_t values;      /* of a tile, even if it needs no buffers; or 0 */
  int length_per_halo; /* tiles are cut to `bytes` only while this many times as long as a cut costs
                        */
} pc_tile_shape;

typedef struct pc_share {
  int64_t fair; /* without a limit */
  int64_t most; /* that a limit can claim */
} pc_share;

typedef struct pc_backend_table {
  paraconv_memory memory;    /* where its buffers lie */
  bool keeps_inputs;         /* a copy of a host view repays keeping for the next job */
  int64_t modest_bytes;      /* without a limit, tiles stay within this if that is not slow; or 0 */
  int64_t most_plane_values; /* that a plane of a 3D view may span, for it to be read in place */
  int fft_factor;            /* the largest prime of a length that transforms fast */

  void (*destroy)(pc_backend *backend);

  /* Everything below happens between these two. `ordered` says that the job has device views,
   * which `stream` orders. `end` is due even after `begin` fails. */
  paraconv_status (*begin)(pc_backend *backend, bool ordered, void *stream, paraconv_error *error);
  paraconv_status (*end)(pc_backend *backend, bool wait, paraconv_error *error);

  /* Refuses a caller's view that does not lie where it says. NULL if there is no way to tell. */
  paraconv_status (*check_view)(pc_backend *backend, const paraconv_view *view, const char *name,
                                paraconv_error *error);

  /* The memory that this process may hold, given that it holds `held` bytes already. */
  paraconv_status (*share)(pc_backend *backend, int64_t held, pc_share *share,
                           paraconv_error *error);
  paraconv_status (*allocate)(pc_backend *backend, int64_t bytes, void **memory,
                              paraconv_error *error);
  paraconv_status (*release)(pc_backend *backend, void *memory, paraconv_error *error);
  /* Tries to speed up the copies to and from a block on the host, in place of the last such block.
   * That costs about ten copies. NULL in a back end whose memory is the host's. */
  void (*pin)(pc_backend *backend, void *memory, int64_t bytes);

  /* `resident`: no view needs moving. `bytes`: what the job would need as one tile. */
  pc_tile_shape (*tile_shape)(const pc_backend *backend, bool resident, int64_t bytes);

  /* Lanes past the first start after all that the first was given so far, and after `join` the
   * first goes on after them. */
  paraconv_status (*fork)(pc_backend *backend, int lanes, paraconv_error *error);
  paraconv_status (*join)(pc_backend *backend, paraconv_error *error);

  /* Gives each stencil's step its method, and adds or fuses the maps round it. */
  void (*lower)(const paraconv_plan *plan, pc_program *program, bool use_fft);

  /* NULL if there is an FFT in this type, else the reason. */
  const char *(*why_no_fft)(pc_backend *backend, paraconv_type type);
  /* Readies transforms of fft_size, and fills `spectrum` from the weights. */
  paraconv_status (*prepare_fft)(pc_lane *lane, const pc_convolution *convolution,
                                 paraconv_error *error);
  /* Zeroes the totals that are empty, and sums at least the doubtful outputs directly. */
  paraconv_status (*mend)(pc_lane *lane, const pc_mending *call, paraconv_error *error);

  /* Between views of equal size, at least one of them in the back end's memory. A host view is free
   * on return. */
  paraconv_status (*copy)(pc_lane *lane, const paraconv_view *from, const paraconv_view *to,
                          paraconv_error *error);
  /* Finds the range of a view's valid values, and those of its flags that are `wanted`. */
  paraconv_status (*scan)(pc_lane *lane, const paraconv_view *view, const pc_marks *marks,
                          int wanted, paraconv_error *error);
  /* Raises the keys of a view's ranges, which lie in the back end's memory. Lanes share them. */
  paraconv_status (*ranges)(pc_lane *lane, const paraconv_view *view, pc_range_keys *keys,
                            paraconv_error *error);
  paraconv_status (*map)(pc_lane *lane, const pc_map_call *call, paraconv_error *error);
  paraconv_status (*convolve)(pc_lane *lane, const pc_convolution *convolution,
                              paraconv_error *error);
  /* Multiplies each component of a view of the work type by factors[index along `axis`], and takes
   * no finite value to infinity. */
  paraconv_status (*scale)(pc_lane *lane, const paraconv_view *view, int axis, const void *factors,
                           paraconv_error *error);
  paraconv_status (*moments)(pc_lane *lane, const pc_moments_pass *pass, paraconv_error *error);
  paraconv_status (*reduce)(pc_lane *lane, const pc_reduction *call, paraconv_error *error);
  paraconv_status (*transform)(pc_lane *lane, const pc_line_transform *call, paraconv_error *error);
  /* A step of mesh/steps/all.h. */
  paraconv_status (*mesh)(pc_lane *lane, const struct pc_mesh_call *call, paraconv_error *error);

  /* Clears the lane's findings. If `found` is not NULL, first waits for the lane and reads them. */
  paraconv_status (*take_findings)(pc_lane *lane, pc_findings *found, paraconv_error *error);
} pc_backend_table;

struct pc_backend {
  const pc_backend_table *table;
  int gpu;       /* for the report; -1 for the CPU */
  int sharers;   /* GPU: processes that share its memory */
  pc_share host; /* CPU: of the host's memory, for the fields too */
  pc_pool *pool;
  char name[128];
  char variant[80]; /* of the general kernel, if the plan tunes it; only lane 0 writes */
  char notes[256];  /* choices that fell back in this job; only lane 0 writes */

  char fft_failure[128]; /* not empty: the job is to run again, without an FFT */
};

paraconv_status pc_cpu_create(pc_pool *pool, pc_backend **backend, paraconv_error *error);

/* These come from cuda/, or from no_cuda.c in a build without it. */
paraconv_status pc_cuda_count(int32_t *count, paraconv_error *error);
/* Leaves `uuid` alone if the driver does not tell. Takes none of the GPU's memory. */
void pc_cuda_uuid(int gpu, char uuid[16]);
paraconv_status pc_cuda_create(pc_pool *pool, int gpu, pc_backend **backend, paraconv_error *error);

/* Appends a sentence to a buffer of notes, unless it is there already. */
void pc_add_note(char *notes, size_t size, const char *note);

#endif
