/* A job, checked against its plan and put into the engine's terms. */
#ifndef PARACONV_JOB_H
#define PARACONV_JOB_H

#include "base/box_tree.h"
#include "engine/partners.h"

typedef struct pc_source {
  paraconv_view view;
  paraconv_view kept; /* if its data is not NULL: a device copy of a part of `view` */
  bool filling;       /* that copy is not there yet: this job's tiles write it */
} pc_source;

/* The views of one input. */
typedef struct pc_sources {
  const pc_field *field;
  pc_source *sources;
  int64_t count;
  pc_box_node *tree; /* of their boxes; NULL for a few */
} pc_sources;

typedef struct pc_job {
  const paraconv_plan *plan;
  paraconv_job given;
  paraconv_box box;
  pc_sources inputs[PC_MOST_FIELDS]; /* both by id */
  paraconv_view outputs[PC_MOST_FIELDS];
  pc_ids wanted; /* outputs, as bits by id */
  bool any_on_host, any_on_device;
  bool any_integers;                                /* among the outputs */
  paraconv_range *ranges[PC_MOST_FIELDS];           /* by id; NULL where they are not wanted */
  int64_t first_range[PC_MOST_FIELDS], range_count; /* their places in one list */
  paraconv_tally *tallies[PC_MOST_FIELDS];          /* the same three */
  int64_t first_tally[PC_MOST_FIELDS], tally_count;
  pc_steering steering;
  pc_partners *partners;  /* NULL unless ranks share its transforms or its loop */
  int64_t attached_after; /* the kept inputs that were used since then are this job's */
} pc_job;

/* A job that `lends` is one rank's: it may have inputs with no box, or a box with no inputs.
 * Release `job` afterwards, also after a failure. */
paraconv_status pc_job_take(pc_job *job, const paraconv_plan *plan, const paraconv_job *given,
                            bool lends, paraconv_error *error);
void pc_job_release(pc_job *job);

/* Tells the job's callback how far it is, and fails if that cancels it. */
paraconv_status pc_tell_job(const paraconv_job *job, double fraction, paraconv_error *error);

/* Whether the steps write an output where the job wants it. */
static inline bool pc_writes_in_place(const pc_job *job, pc_id id, const pc_backend *backend) {
  return job->outputs[id].data && job->outputs[id].memory == backend->table->memory;
}

/* These give a wanted output the places for them. */
void pc_want_ranges(pc_job *job, pc_id id, paraconv_range *ranges);
void pc_want_tallies(pc_job *job, pc_id id, paraconv_tally *tallies);

/* Of each tallied output. */
int64_t pc_count_tallies(const pc_job *job);

/* This rank's, of a transform step. */
pc_pencils pc_pencils_for(const pc_job *job, const pc_step *step);

/* Makes the tree, after any change to the list. */
paraconv_status pc_index_sources(pc_sources *input, paraconv_error *error);

/* pc_box_tree_search among the sources. */
int64_t pc_search_sources(const pc_sources *input, const paraconv_box *box, int64_t bound,
                          pc_box_visitor visit, void *user);

/* Refuses an output that shares memory with an input. */
paraconv_status pc_check_apart(const pc_job *job, pc_id id, paraconv_error *error);

#endif
