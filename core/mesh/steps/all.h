/* The steps on a mesh, as a back end is asked for them. Step NAME has pc_NAME_arguments. */
#ifndef PARACONV_MESH_STEPS_ALL_H
#define PARACONV_MESH_STEPS_ALL_H

#include "mesh/steps/direct.h"
#include "mesh/steps/lattice.h"
#include "mesh/steps/results.h"

/* VISIT(name, about how many nanoseconds of a core an item takes). These have pc_NAME_item. */
#define PC_EACH_SHARED_STEP(VISIT) \
  VISIT(clear, 1) \
  VISIT(move, 2) \
  VISIT(weigh, 8) \
  VISIT(sizes, 2) \
  VISIT(fingerprint, 20) \
  VISIT(survey, 500) \
  VISIT(pack, 8) \
  VISIT(direct, 5000) \
  VISIT(mass, 200) \
  VISIT(list_doubtful, 10) \
  VISIT(means, 8) \
  VISIT(covariances, 50) \
  VISIT(slopes, 500)
#define PC_EACH_MESH_STEP(VISIT) \
  PC_EACH_SHARED_STEP(VISIT) VISIT(line, 50) VISIT(deposit, 5000) VISIT(gather, 5000)

#define PC_MESH_STEP_NAME(name, cost) pc_##name##_step,
typedef enum pc_mesh_step { PC_EACH_MESH_STEP(PC_MESH_STEP_NAME) } pc_mesh_step;

/* For the direct sum, `items` counts targets. */
typedef struct pc_mesh_call {
  pc_mesh_step step;
  const void *arguments;
  int64_t items;
} pc_mesh_call;

#endif
