/* A plan: an operation's program for one kernel, grid and type of field. */
#ifndef PARACONV_PLAN_H
#define PARACONV_PLAN_H

#include "program/builder.h"

struct paraconv_plan {
  paraconv_plan_options options; /* in the user's terms, without what they point to */
  pc_lattice lattice;
  pc_program program; /* pruned to `outputs` */
  pc_constants constants;
  pc_mesh_request mesh;
  pc_ids outputs; /* that jobs may want, as bits by id */
  paraconv_error withheld;
  paraconv_box output_domain;
  paraconv_port ports[PC_MOST_FIELDS]; /* the inputs, then the outputs */
  int input_count, output_count;
};

/* Whether it is for a job to bring an input. */
static inline bool pc_is_brought(const paraconv_plan *plan, pc_id id) {
  return plan->program.fields[id].components && !pc_is_summed(&plan->mesh, id) &&
         !(plan->program.loop.own >> id & 1);
}

/* `mesh` is NULL for a lattice, and else has its `samples` and `east_north`. */
paraconv_status pc_plan_create(const paraconv_kernel *kernel, const paraconv_plan_options *options,
                               const pc_mesh_request *mesh, paraconv_plan **plan,
                               paraconv_error *error);

/* Checks that a user's box has indices within the limit. */
paraconv_status pc_check_box(const paraconv_box *box, const char *name, paraconv_error *error);

/* Checks a user's box of outputs, and gives it in the engine's terms. */
paraconv_status pc_take_output_box(const paraconv_plan *plan, const paraconv_box *given,
                                   paraconv_box *box, paraconv_error *error);

/* The output of that name, if the plan can give it. */
paraconv_status pc_find_output(const paraconv_plan *plan, const char *name, pc_id *id,
                               paraconv_error *error);

/* The boxes of the domain that the outputs in `box` need. Returns how many. */
int pc_plan_sources(const paraconv_plan *plan, const paraconv_box *box,
                    pc_source_box sources[PARACONV_MAX_SOURCE_BOXES]);

/* The engine's axis across which tallies are kept apart, or -1. */
int pc_profile_axis(const paraconv_plan *plan);

/* The same in any process for plans that give the same results. */
uint64_t pc_plan_hash(const paraconv_plan *plan);

/* Checks each option by itself, and resolves the defaults. */
paraconv_status pc_check_plan_options(paraconv_plan_options *options, paraconv_error *error);

#endif
