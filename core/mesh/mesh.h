/* A mesh: its samples in an order that follows their positions alone, and what has been worked out
 * for the last kernel. */
#ifndef PARACONV_MESH_MESH_H
#define PARACONV_MESH_MESH_H

#include "mesh/sort.h"
#include "mesh/steps/all.h"
#include "paraconv_mesh.h"

/* Rows of an array that other ranks get, and where among theirs those that come belong. */
typedef struct pc_link {
  pc_route route;
  int32_t *sent, *received;
} pc_link;

/* Samples that share their position with others. Each group has a home, which decides for it. */
typedef struct pc_twins {
  int64_t everywhere;
  pc_route route;  /* its items are the samples */
  int32_t *groups; /* at home: of each that comes */
  double *sizes;
} pc_twins;

/* Sources for the direct sum. */
typedef struct pc_tree {
  int32_t count, leaves;
  int32_t *samples; /* those of other ranks come after this rank's */
  pc_point *points;
  pc_bounds *nodes;
} pc_tree;

/* One axis's pass from one set of bricks to the next. */
typedef struct pc_sweep_of_bricks {
  int64_t bricks;
  int32_t *neighbours;
} pc_sweep_of_bricks;

enum { PC_AROUND = 27 };

typedef struct pc_bricks {
  int32_t dimensions;
  int32_t axis[3];                     /* the world's, for each of the lattice's */
  double nodes_in_sigma[3], period[3]; /* the period in sigmas, or 0 */
  int64_t count[3];                    /* of bricks along each */

  int32_t span;    /* bricks that a sweep reads on each side, at least */
  double fineness; /* over the plain lattice's nodes in sigma */

  int64_t dense; /* boxes of all ranks that deposit; 0 for no lattice */
  int64_t box_count, chunk_count;
  pc_box_bricks *boxes;
  int32_t (*around)[PC_AROUND]; /* for each box, the dense ones at and next to it; or -1 */
  double *populations;          /* of the dense boxes */
  pc_chunk *chunks;
  pc_spot *spots;

  int64_t deposited;            /* bricks that this rank adds to, or reads */
  pc_link shares, totals;       /* both lead from a brick's users to its home */
  pc_sweep_of_bricks sweeps[3]; /* from the lattice's last axis to its first */
} pc_bricks;

/* What a binding depends on. It has no padding, and is compared as bytes. */
typedef struct pc_binding_key {
  double size[3], reach;
  int32_t shape, periodic, direct_only, weighted;
} pc_binding_key;

typedef struct pc_binding {
  pc_arena memory;
  pc_binding_key key;
  uint64_t version;
  pc_metric metric;
  pc_places places; /* the mesh's, with the axes that the kernel leaves alone as layers too */
  int64_t layers;
  pc_bricks bricks;
  bool any_direct; /* on any rank */
  pc_tree near;
  pc_link halo;
  pc_tree all; /* made when a sum is first in doubt */
} pc_binding;

struct paraconv_mesh {
  pc_arena memory;
  uint64_t version;
  int32_t rank, ranks, dimensions;
  bool on_globe, repeats_are_copies;
  pc_places places;
  int32_t levels;
  int32_t *user; /* each sample's index in the user's arrays */
  double *sizes; /* at most 1, in units of `size_unit` */
  double size_unit;
  uint8_t *distinct;
  double total;   /* distinct samples of all ranks */
  double samples; /* and all of them */
  double low[3], high[3], period[3];
  pc_twins twins;
  pc_binding binding;
};

/* Tells a table on a device from those that it has held before. */
uint64_t pc_new_version(const void *owner);

/* ---- order.c ---- */

/* Rounds to 24 bits, so that the sum of a few like ones is exact. */
double pc_rounded_size(double size);

/* Sorts the indices along a Hilbert curve through the mesh's bounds, level by level. A place's
 * level is its layer modulo the mesh's levels. */
paraconv_status pc_sort_places(pc_team *team, const paraconv_mesh *mesh, const pc_places *places,
                               pc_keyed *order);

/* Collective: numbers the distinct values, and adds each sample's number times `*layers` to its
 * layer. `what` names the values in a message. */
paraconv_status pc_add_layers(pc_team *team, const double *values, int64_t count, const char *what,
                              int32_t *layer, int64_t *layers);

/* ---- twins.c ---- */

paraconv_status pc_find_twins(pc_team *team, paraconv_mesh *mesh);

/* Collective: from the fingerprint of each twin, the size that it is to have. */
paraconv_status pc_merge_twins(pc_team *team, const paraconv_mesh *mesh, uint64_t *prints,
                               double *sizes);

/* ---- binding.c, bricks.c, taps.c, tree.c ---- */

/* Collective. Does nothing if the mesh is bound to that key. */
paraconv_status pc_bind(pc_team *team, paraconv_mesh *mesh, const pc_binding_key *key);

/* Collective: finds the boxes that are full enough for the lattice, and clears `direct` for their
 * samples. */
paraconv_status pc_plan_bricks(pc_team *team, paraconv_mesh *mesh, bool weighted, uint8_t *direct);

/* Along the lattice's axis: for the Gaussian times the offset to a power, or with a power of -1 for
 * the wider one that bounds its error. */
void pc_lattice_taps(const pc_bricks *bricks, int axis, int power, double *taps);

/* Over the samples whose flag is set, or without flags all that have a size. */
paraconv_status pc_make_tree(pc_team *team, paraconv_mesh *mesh, const uint8_t *flags,
                             pc_tree *tree);

/* Collective: the binding's `near` and `halo`. */
paraconv_status pc_plan_neighbours(pc_team *team, paraconv_mesh *mesh, const uint8_t *direct);

#endif
