/* A plan: a kernel, a grid and a field's type, checked and put into the engine's own terms.
 *
 * The engine counts indices from the domain's begin, and orders the axes with the flat ones last,
 * so that all three planes run as XY and every line as X. */
#ifndef PARACONV_PLAN_H
#define PARACONV_PLAN_H

#include "engine/stages.h"
#include "kernel/stencil.h"

struct paraconv_plan {
  paraconv_plan_options options; /* in the user's terms, without coordinates */
  int user_axis[3];
  int dimensions; /* axes that are not flat */
  pc_edge edge[3];
  paraconv_box output_domain;

  pc_stencil stencil; /* its table has moved to `weights` */
  void *weights;      /* of work_type */
  int64_t weight_bytes;
  int64_t zero_taps; /* dense stencils: the offset of as many zeros as any axis has taps */

  pc_channels channels;

  /* Where only the outside is missing, a separable kernel's denominator is a product of one factor
   * for each axis, which is 1 away from the edges. Then outputs near an edge are rescaled instead.
   */
  bool rescales[3];
  int64_t edge_factors[3]; /* offsets into `weights`: the first outputs', then the last ones' */

  paraconv_type work_type, result_type, residual_type;

  /* Subfilter stress. Without a usable spacing there is no flux, for the reason given. */
  bool has_flux;
  paraconv_error no_flux;
  int64_t differences[3]; /* offsets into `weights` */
  bool uniform[3];
  double direction[3][3];
};

paraconv_box pc_box_to_engine(const paraconv_plan *plan, const paraconv_box *box);
paraconv_box pc_box_to_user(const paraconv_plan *plan, const paraconv_box *box);

/* Checks that a user's box has indices within the limit. */
paraconv_status pc_check_box(const paraconv_box *box, const char *name, paraconv_error *error);

/* Checks a user's box of outputs, and gives it in the engine's terms. */
paraconv_status pc_take_output_box(const paraconv_plan *plan, const paraconv_box *given,
                                   paraconv_box *box, paraconv_error *error);

/* Whether the options ask for the general dense kernel. */
static inline bool pc_is_tuned(const paraconv_plan_options *options) {
  return options->warps_per_block || options->weights_storage || options->input_storage;
}

/* Checks each option by itself, and resolves the defaults. */
paraconv_status pc_check_plan_options(paraconv_plan_options *options, paraconv_error *error);

/* These add the channels, and what the energy flux needs, to a plan whose stencil has its table. */
paraconv_status pc_plan_channels(paraconv_plan *plan, paraconv_error *error);
paraconv_status pc_plan_strain(paraconv_plan *plan, const pc_axis axes[3], paraconv_error *error);

#endif
