/* The memory that a context holds in one back end between jobs: tiles, weights and kept inputs. */
#ifndef PARACONV_WORKSPACE_H
#define PARACONV_WORKSPACE_H

#include "engine/tile.h"

enum { PC_MOST_KEPT = 64, PC_MOST_BUFFERS = 40 + PC_MOST_FIELDS };

typedef struct pc_held_buffer {
  void *memory;
  int64_t bytes;
  uint64_t version; /* of what it holds, or 0 */
} pc_held_buffer;

typedef struct pc_kept_input {
  paraconv_view source, copy; /* the slot is free if the copy's data is NULL */
  bool filled;
  int64_t used; /* when, by the workspace's clock */
} pc_kept_input;

typedef struct pc_workspace {
  pc_backend *backend;
  pc_share share; /* as last asked */
  char *memory;
  int64_t bytes;
  pc_program lowered; /* of the running job: too large for a caller's stack */

  /* What the start of `memory` holds, so that it need not be sent or transformed again. */
  void *weights;
  int64_t weight_bytes;
  int64_t spectrum_key[8]; /* FFT size, taps, type and offset; zeros for none */

  pc_kept_input kept[PC_MOST_KEPT];
  int64_t clock, round_start; /* a round of jobs starts with pc_kept_only */
  int64_t idle_limit;         /* these two are the context's options */
  bool keeps_old_versions;

  pc_held_buffer buffers[PC_MOST_BUFFERS]; /* of jobs on a mesh; any other job frees them */
} pc_workspace;

/* All of these happen between the back end's begin and end. */

/* Fills in the run's tiles and memory, with the weights in place, and the job's kept inputs. */
paraconv_status pc_workspace_prepare(pc_workspace *workspace, pc_job *job, int64_t limit,
                                     pc_run *run, paraconv_error *error);

/* Frees everything but the back end itself. */
paraconv_status pc_workspace_clear(pc_workspace *workspace, paraconv_error *error);

paraconv_status pc_release_buffer(pc_workspace *workspace, pc_held_buffer *buffer,
                                  paraconv_error *error);
paraconv_status pc_release_buffers(pc_workspace *workspace, paraconv_error *error);
int64_t pc_buffer_bytes(const pc_workspace *workspace);

int64_t pc_kept_bytes(const pc_workspace *workspace);

/* All that counts against the budget. */
static inline int64_t pc_held_bytes(const pc_workspace *workspace) {
  return workspace->bytes + pc_kept_bytes(workspace);
}

/* Bytes for kept inputs. Those that the job does not use may take `spare` besides. */
typedef struct pc_kept_room {
  int64_t bytes, spare;
} pc_kept_room;

/* What the kept inputs take of the room's `bytes`. */
int64_t pc_kept_charge(const pc_workspace *workspace, pc_job *job, pc_kept_room room);

/* Points the job's versioned host views at their copies, and makes new ones while all fit. */
paraconv_status pc_kept_attach(pc_workspace *workspace, pc_job *job, const pc_program *program,
                               pc_kept_room room, paraconv_error *error);
void pc_kept_detach(pc_job *job);

/* After a job: its new copies are whole if it `succeeded`, and are freed if not. */
paraconv_status pc_kept_settle(pc_workspace *workspace, bool succeeded, paraconv_error *error);

/* Frees the copies whose version is not listed. */
paraconv_status pc_kept_only(pc_workspace *workspace, const uint64_t *versions, int64_t count,
                             paraconv_error *error);

#endif
