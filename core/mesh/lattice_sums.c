/* The sums over the dense boxes, through the lattice. */
#include "mesh/run.h"

#include <string.h>

/* A box's weights are added in steps of 2^-24 of its greatest, and so exactly. */
enum { MASS_BITS = 24 };
/* The weight round a box is at most 2^50 of its quanta: see PC_ANCHOR. */
enum { QUANTA_BITS = 50 };

/* Collective: a bound on each dense box's weight that no partition changes. */
static paraconv_status weigh_boxes(pc_mesh_run *run, const pc_chunks *chunks, const double *weights,
                                   double *masses) {
  pc_team *team = run->team;
  const pc_bricks *bricks = &run->mesh->binding.bricks;
  const int64_t count = bricks->dense;
  PC_SCRATCH(double, gains, count);
  double *found = pc_buffer(run, PC_SPARE_SLOTS, count * 8);
  PC_RUN(run, clear, count, found);
  PC_RUN(run, mass, bricks->chunk_count, *chunks, weights, NULL, found);
  PC_TRY(pc_download(run, gains, found, count * 8));
  PC_TRY(pc_team_greatest(team, gains, count));
  for (int64_t box = 0; box < count; box++)
    gains[box] = ldexp(1, MASS_BITS - ilogb(fmax(gains[box], 0x1p-900)));
  PC_RUN(run, clear, count, found);
  PC_RUN(run, mass, bricks->chunk_count, *chunks, weights,
         pc_table(run, PC_SPARE_SLOTS + 1, gains, count * 8, 0), found);
  PC_TRY(pc_download(run, masses, found, count * 8));
  PC_TRY(pc_team_sum(team, masses, count));
  for (int64_t box = 0; box < count; box++)
    masses[box] /= gains[box];
  return PARACONV_OK;
}

/* Gives each box its quantum, and after those the doubt that rounding in it or next to it brings.
 * Every box that adds to a brick has a quantum in which that brick's sums are exact. */
static paraconv_status choose_quanta(pc_mesh_run *run, const pc_chunks *chunks,
                                     const double *weights, const double **chosen) {
  pc_team *team = run->team;
  const pc_bricks *bricks = &run->mesh->binding.bricks;
  PC_SCRATCH(double, masses, bricks->dense);
  PC_SCRATCH(double, doubts, bricks->dense);
  PC_SCRATCH(double, quanta, 2 * bricks->box_count);
  PC_TRY(weigh_boxes(run, chunks, weights, masses));
  for (int64_t box = 0; box < bricks->box_count; box++) {
    const int32_t dense = bricks->boxes[box].dense;
    double mass = 0x1p-900;
    for (int n = 0; n < PC_AROUND; n++)
      mass += bricks->around[box][n] < 0 ? 0 : masses[bricks->around[box][n]];
    quanta[box] = ldexp(1, ilogb(mass) + 1 - QUANTA_BITS);
    if (dense >= 0 && masses[dense] > 0)
      doubts[dense] = quanta[box] * sqrt(bricks->populations[dense]) * PC_ORDER / PC_DOUBT_UNIT;
  }
  PC_TRY(pc_team_greatest(team, doubts, bricks->dense));
  for (int64_t box = 0; box < bricks->box_count; box++) {
    double *doubt = &quanta[bricks->box_count + box];
    for (int n = 0; n < PC_AROUND; n++)
      *doubt = bricks->around[box][n] < 0 ? *doubt : fmax(*doubt, doubts[bricks->around[box][n]]);
  }
  *chosen = pc_table(run, PC_QUANTA_SLOT, quanta, bricks->box_count * 16, 0);
  return pc_run_status(run);
}

typedef struct lattice {
  pc_chunks chunks;
  double *nodes[3];                           /* the deposits, and two for the sweeps */
  double taps[3][4][2 * PC_FURTHEST_TAP + 1]; /* by axis, and by power from -1 */
} lattice;

/* Gives the nodes after the last sweep. NULL for a channel stands for the doubt. */
static const double *convolve(pc_mesh_run *run, const lattice *work, const pc_channel *channel) {
  const pc_binding *binding = &run->mesh->binding;
  const pc_bricks *bricks = &binding->bricks;
  pc_line_arguments line = {.to = work->nodes[0],
                            .line_bits = PC_BRICK_BITS * (bricks->dimensions - 1)};
  for (int n = 0, axis = bricks->dimensions - 1; axis >= 0; n++, axis--) {
    const pc_sweep_of_bricks *sweep = &bricks->sweeps[n];
    const int power = channel ? (channel->axis[0] == bricks->axis[axis]) +
                                    (channel->axis[1] == bricks->axis[axis])
                              : -1;
    line.from = line.to, line.to = work->nodes[1 + n % 2];
    line.neighbours = pc_table(run, PC_SWEEP_SLOTS + n, sweep->neighbours,
                               sweep->bricks * PC_NEIGHBOURS * 4, binding->version);
    memcpy(line.taps, work->taps[axis][1 + power], sizeof line.taps);
    pc_run_step(run, pc_line_step, &line, sweep->bricks << line.line_bits);
  }
  return line.to;
}

static bool same_charges(const pc_channel *a, const pc_channel *b) {
  return a->value[0] == b->value[0] && a->value[1] == b->value[1];
}

paraconv_status pc_lattice_sums(pc_mesh_run *run, const pc_sums *sums) {
  const pc_binding *binding = &run->mesh->binding;
  const pc_bricks *bricks = &binding->bricks;
  if (bricks->dense == 0)
    return PARACONV_OK;
  const int64_t samples = binding->places.count, chunks = bricks->chunk_count;
  const int bits = PC_BRICK_BITS * bricks->dimensions;
  const pc_sweep_of_bricks *sweeps = bricks->sweeps;
  lattice work = {
      {pc_table(run, PC_CHUNKS_SLOT, bricks->chunks, chunks * (int64_t)sizeof(pc_chunk),
                binding->version),
       pc_table(run, PC_SPOTS_SLOT, bricks->spots, samples * (int64_t)sizeof(pc_spot),
                binding->version),
       pc_table(run, PC_BOXES_SLOT, bricks->boxes,
                bricks->box_count * (int64_t)sizeof(pc_box_bricks), binding->version),
       bricks->dimensions},
      {pc_buffer(run, PC_NODE_SLOTS, bricks->deposited * 8 << bits),
       pc_buffer(run, PC_NODE_SLOTS + 1, pc_max(sweeps[0].bricks, sweeps[2].bricks) * 8 << bits),
       pc_buffer(run, PC_NODE_SLOTS + 2, sweeps[1].bricks * 8 << bits)},
      {{{0}}}};
  const double *quanta = NULL;
  PC_TRY(choose_quanta(run, &work.chunks, sums->from.weights, &quanta));

  for (int first = 0; first < sums->count; first++) {
    const pc_channel *charges = &sums->channels[first];
    if (charges->axis[0] >= 0) /* it went with the channel of the same charges and no offset */
      continue;
    PC_TRY(pc_tell_progress(run));
    PC_RUN(run, clear, bricks->deposited << bits, work.nodes[0]);
    PC_RUN(run, deposit, chunks, work.chunks, sums->from, *charges, quanta, work.nodes[0]);
    for (int axis = 0; axis < bricks->dimensions && first == 0; axis++) /* while a GPU is busy */
      for (int power = -1; power <= (pc_has_offsets(sums) ? 2 : 0); power++)
        pc_lattice_taps(bricks, axis, power, work.taps[axis][1 + power]);
    PC_TRY(pc_swap_rows(run, &bricks->shares, false, true, bits, work.nodes[0]));
    PC_TRY(pc_swap_rows(run, &bricks->totals, true, false, bits, work.nodes[0]));
    for (int c = first; c < sums->count; c++)
      if (same_charges(charges, &sums->channels[c]))
        PC_RUN(run, gather, chunks, work.chunks, convolve(run, &work, &sums->channels[c]),
               sums->sums + c * samples, NULL);
    if (first == 0)
      PC_RUN(run, gather, chunks, work.chunks, convolve(run, &work, NULL), sums->doubts,
             quanta + bricks->box_count);
  }
  return pc_run_status(run);
}
