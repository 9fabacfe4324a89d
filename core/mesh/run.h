/* One job on a mesh, on one back end: its buffers, its steps, and the sums that they make.
 *
 * The calls that give no status keep the first failure in the run, and do nothing after it. It
 * comes out with the next download or pc_run_status. */
#ifndef PARACONV_MESH_RUN_H
#define PARACONV_MESH_RUN_H

#include "engine/workspace.h"
#include "mesh/mesh.h"

/* Each names one buffer of the workspace, which stays from job to job on a GPU. */
typedef enum pc_slot {
  PC_INPUT_SLOTS,
  PC_X_SLOTS = PC_INPUT_SLOTS + PC_MOST_FIELDS,
  PC_LAYER_SLOT = PC_X_SLOTS + 3,
  PC_USER_SLOT,
  PC_SIZES_SLOT,
  PC_CHUNKS_SLOT,
  PC_SPOTS_SLOT,
  PC_BOXES_SLOT,
  PC_SWEEP_SLOTS,
  PC_NEAR_SLOTS = PC_SWEEP_SLOTS + 3,
  PC_ALL_SLOTS = PC_NEAR_SLOTS + 3,
  PC_NODE_SLOTS = PC_ALL_SLOTS + 3,
  PC_CARRIED_SLOT = PC_NODE_SLOTS + 3,
  PC_STATES_SLOT,
  PC_SUMS_SLOT,
  PC_DOUBTS_SLOT,
  PC_NANS_SLOT,
  PC_CHARGES_SLOT,
  PC_QUANTA_SLOT,
  PC_SPARE_SLOTS, /* for what one function needs for a moment */
  PC_SLOTS = PC_SPARE_SLOTS + 5
} pc_slot;

_Static_assert((int)PC_SLOTS <= (int)PC_MOST_BUFFERS, "the workspace has too few buffers");

typedef struct pc_mesh_run {
  pc_team *team;
  paraconv_mesh *mesh;
  const paraconv_job *job;
  pc_workspace *workspace;
  pc_lane lane;
  int64_t limit; /* of a GPU's bytes, or 0 */
  paraconv_status status;
  double progress;
  int64_t uploaded, mended;
} pc_mesh_run;

static inline paraconv_status pc_run_status(const pc_mesh_run *run) { return run->status; }

/* Its contents are undefined. NULL after a failure. */
void *pc_buffer(pc_mesh_run *run, int slot, int64_t bytes);
/* The host's bytes, where the steps can read them. They are sent unless the slot has that version;
 * 0 is none. */
void *pc_table(pc_mesh_run *run, int slot, const void *host, int64_t bytes, uint64_t version);
void pc_copy_view(pc_mesh_run *run, const paraconv_view *from, const paraconv_view *to);
paraconv_status pc_download(pc_mesh_run *run, void *host, const void *from, int64_t bytes);
pc_places pc_places_for_steps(pc_mesh_run *run);

void pc_run_step(pc_mesh_run *run, pc_mesh_step step, const void *arguments, int64_t items);
/* The arguments after `items` are members of the step's own. */
#define PC_RUN(run, name, items, ...) \
  pc_run_step(run, pc_##name##_step, &(const pc_##name##_arguments){__VA_ARGS__}, items)

/* Tells the job's callback how far the run is, and gives it the chance to cancel. */
paraconv_status pc_tell_progress(pc_mesh_run *run);

/* Collective: moves rows of 2^bits values along a link, or back. They replace what is there, unless
 * `adds`. */
paraconv_status pc_swap_rows(pc_mesh_run *run, const pc_link *link, bool back, bool adds, int bits,
                             double *rows);

/* ---- The sums. Each of these is collective ---- */

enum { PC_MOST_CHANNELS = 40 };

typedef struct pc_sums {
  pc_carried from; /* with room for the halo after this rank's samples */
  int32_t values;
  const uint8_t *states;
  pc_channel channels[PC_MOST_CHANNELS]; /* the first is the weight alone */
  int32_t count;
  double *sums;   /* a row for each channel. Like the next, they start at 0 */
  double *doubts; /* a row for the lattice, and one for the direct sum */
} pc_sums;

/* The channels with offsets, which slopes need, come last. */
static inline bool pc_has_offsets(const pc_sums *sums) {
  return sums->channels[sums->count - 1].axis[0] >= 0;
}

/* Those over the dense boxes. They come first. */
paraconv_status pc_lattice_sums(pc_mesh_run *run, const pc_sums *sums);
/* Adds those over the other sources. */
paraconv_status pc_direct_sums(pc_mesh_run *run, const pc_sums *sums);
/* Sums a Gaussian again, over all sources and further out, where a valid sample's is in doubt. */
paraconv_status pc_mend_sums(pc_mesh_run *run, const pc_sums *sums, pc_finish_arguments judge);

/* ---- fields.c ---- */

/* The mean, covariance, total, gradient and sizes that a plan's program reads, into those of the
 * `fields` (by id) that have `data`. `found` gets what the report tells of the input. */
paraconv_status pc_mesh_fields(pc_mesh_run *run, const paraconv_plan *plan,
                               const pc_array fields[PC_MOST_FIELDS], paraconv_report *found);

#endif
