/* Sorting samples into the lattice's boxes. A box's key is also that of its first brick. */
#ifndef PARACONV_MESH_BOXES_H
#define PARACONV_MESH_BOXES_H

#include "mesh/mesh.h"

#define PC_NO_KEY UINT64_MAX

/* Of the brick so many along an axis, or PC_NO_KEY past the lattice's end. */
uint64_t pc_key_along(const pc_bricks *bricks, uint64_t key, int axis, int offset);

/* Collective. Chooses the lattice, and fills in its chunks and spots for the boxes of this rank,
 * which are `own`. Those of all ranks that are full enough are `dense`; without any, the rest is
 * left undone. */
paraconv_status pc_fill_boxes(pc_team *team, paraconv_mesh *mesh, pc_set *own, pc_set *dense);

#endif
