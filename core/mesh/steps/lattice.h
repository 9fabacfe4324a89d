/* A Gaussian through a sparse lattice: deposit the charges on its nodes with B-splines, convolve
 * axis by axis, and gather with the same splines.
 *
 * Nodes are kept in bricks of 16 an axis. The samples in a brick's cells are its box, and reach
 * into the next brick along each axis. A box is cut into tiles of 4 cells an axis, whose samples
 * touch a patch of 11 nodes an axis. An axis that the lattice lacks has one node. */
#ifndef PARACONV_MESH_STEPS_LATTICE_H
#define PARACONV_MESH_STEPS_LATTICE_H

#include "mesh/steps/common.h"

enum {
  PC_ORDER = 8,
  PC_BRICK_BITS = 4,
  PC_BRICK = 1 << PC_BRICK_BITS,
  PC_TILE = 4,
  PC_PATCH = PC_TILE + PC_ORDER - 1,
  PC_MOST_CHUNK = 512,
  PC_NEIGHBOURS = 5, /* bricks along an axis that one reads: itself and two on each side */
  PC_FURTHEST_TAP = 3 * PC_BRICK - 1
};

/* A sample's position within its tile, in cells. */
typedef struct __attribute__((aligned(16))) pc_spot {
  float at[3];
  int32_t sample;
} pc_spot;

/* Spots of one tile. */
typedef struct pc_chunk {
  int32_t first, count, box;
  int32_t tile; /* two bits for each axis */
} pc_chunk;

/* Its bricks have a bit for each axis; -1 for none. */
typedef struct pc_box_bricks {
  int32_t dense; /* its number among the boxes of all ranks that deposit, or -1 */
  int32_t in[8], out[8];
} pc_box_bricks;

typedef struct pc_chunks {
  const pc_chunk *chunks;
  const pc_spot *spots;
  const pc_box_bricks *boxes;
  int32_t dimensions;
} pc_chunks;

/* The weights of the nodes from the cell's own on, a part `t` of the way through it. */
PC_INLINE void pc_spline(double t, double weights[PC_ORDER]) {
#define PC_OVER(a, b, c, d, e, f, g, h) \
  { a / 5040., b / 5040., c / 5040., d / 5040., e / 5040., f / 5040., g / 5040., h / 5040. }
  const double powers[PC_ORDER][PC_ORDER] = {
      PC_OVER(-1, 7, -21, 35, -35, 21, -7, 1),      PC_OVER(7, -42, 105, -140, 105, -42, 7, 0),
      PC_OVER(-21, 84, -105, 0, 105, -84, 21, 0),   PC_OVER(35, 0, -315, 560, -315, 0, 35, 0),
      PC_OVER(-35, -280, 665, 0, -665, 280, 35, 0), PC_OVER(21, 504, 315, -1680, 315, 504, 21, 0),
      PC_OVER(-7, -392, -1715, 0, 1715, 392, 7, 0), PC_OVER(1, 120, 1191, 2416, 1191, 120, 1, 0)};
  PC_VECTOR_LOOP for (int node = 0; node < PC_ORDER; node++) {
    double weight = powers[0][node];
    PC_UNROLL for (int k = 1; k < PC_ORDER; k++) weight = fma(weight, t, powers[k][node]);
    weights[node] = weight;
  }
}

/* Where a node of a chunk's patch lies among the nodes, or -1. */
PC_INLINE int64_t pc_node_of(const int32_t bricks[8], int tile, int dimensions, int x, int y,
                             int z) {
  x += PC_TILE * (tile & 3), y += PC_TILE * (tile >> 2 & 3), z += PC_TILE * (tile >> 4);
  const int64_t brick = bricks[x / PC_BRICK | y / PC_BRICK << 1 | z / PC_BRICK << 2];
  return brick < 0 ? -1
                   : (brick << PC_BRICK_BITS * dimensions) +
                         (z % PC_BRICK * PC_BRICK + y % PC_BRICK) * PC_BRICK + x % PC_BRICK;
}

/* A sum that starts from this many quanta stays in one binade, so a fused multiply-add rounds each
 * term to whole quanta, whatever went before. Only a tie would depend on that, and no product with
 * a factor from pc_untied is one. */
#define PC_ANCHOR 0x1.8p52

PC_INLINE double pc_untied(double factor) {
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &factor, sizeof bits);
  bits |= factor != 0 ? 1 : 0;
  __builtin_memcpy(&factor, &bits, sizeof bits);
  return factor;
}

/* Of each dense box: its greatest weight, or with `gains` the sum of its weights times its gain,
 * each rounded up. */
typedef struct pc_mass_arguments {
  pc_chunks of;
  const double *weights, *gains;
  double *masses;
} pc_mass_arguments;

PC_INLINE void pc_mass_item(const pc_mass_arguments *call, int64_t item) {
  const pc_chunk chunk = call->of.chunks[item];
  const int32_t dense = call->of.boxes[chunk.box].dense;
  if (dense < 0)
    return;
  const double gain = call->gains ? call->gains[dense] : 0;
  double most = 0, sum = 0;
  for (int32_t i = chunk.first; i < chunk.first + chunk.count; i++) {
    const double weight = call->weights[call->of.spots[i].sample];
    most = weight > most ? weight : most;
    sum += ceil(weight * gain);
  }
  if (call->gains)
    pc_add_to(&call->masses[dense], sum);
  else
    pc_raise_real(&call->masses[dense], most);
}

/* These two are the back ends' own. An item is a chunk. */
typedef struct pc_deposit_arguments {
  pc_chunks of;
  pc_carried from;
  pc_channel channel;
  const double *quanta; /* by box */
  double *nodes;
} pc_deposit_arguments;

typedef struct pc_gather_arguments {
  pc_chunks of;
  const double *nodes;
  double *sums;
  const double *extra; /* NULL, or what each box adds */
} pc_gather_arguments;

/* Convolves one line of a brick along its slowest axis, which becomes the fastest. */
typedef struct pc_line_arguments {
  const double *from;
  double *to;
  const int32_t *neighbours;            /* in `from`, for each brick of `to`; -1 for zeros */
  int32_t line_bits;                    /* a brick has 2^line_bits lines */
  double taps[2 * PC_FURTHEST_TAP + 1]; /* by the output's index less the input's */
} pc_line_arguments;

PC_INLINE void pc_line_sums(const pc_line_arguments *call, int64_t item, double out[PC_BRICK]) {
  const int64_t brick = item >> call->line_bits, lines = 1 << call->line_bits;
  double sums[2][PC_BRICK] = {{0}}; /* two chains hide the latency */
  PC_UNROLL for (int n = 0; n < PC_NEIGHBOURS; n++) {
    const int64_t other = call->neighbours[brick * PC_NEIGHBOURS + n];
    if (other < 0)
      continue;
    const double *line = call->from + other * lines * PC_BRICK + (item & (lines - 1));
    double in[PC_BRICK];
    PC_UNROLL for (int k = 0; k < PC_BRICK; k++) in[k] = line[k * lines];
    PC_VECTOR_LOOP for (int o = 0; o < PC_BRICK; o++) {
      PC_UNROLL for (int k = 0; k < PC_BRICK; k++) sums[k % 2][o] =
          fma(in[k], call->taps[PC_FURTHEST_TAP + o - k - (n - PC_NEIGHBOURS / 2) * PC_BRICK],
              sums[k % 2][o]);
    }
  }
  PC_VECTOR_LOOP for (int o = 0; o < PC_BRICK; o++) out[o] = sums[0][o] + sums[1][o];
}

#endif
