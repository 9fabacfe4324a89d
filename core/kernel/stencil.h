/* A kernel bound to a grid: every weight that the back ends multiply by, in one table. */
#ifndef PARACONV_STENCIL_H
#define PARACONV_STENCIL_H

#include "base/box.h"
#include "grid/axis.h"
#include "kernel/kernel.h"
#include "kernel/thinning.h"
#include "kernel/wide.h"

/* Lines of taps and rows of dense weights start at multiples of this, and are padded to one, so
 * that the GPU can load them as vectors. */
enum { PC_WEIGHT_ALIGNMENT = 4 };

/* A varying line has a row of {first tap, taps, weights...} for each output, and for PC_MARGIN
 * more beyond each end, which differences read across a periodic edge. A row's taps are the part of
 * the stencil's box that this output reaches. */
enum { PC_SPAN = 2, PC_MARGIN = 3 };

typedef struct pc_line {
  int64_t offset; /* into the table */
  double sum;
  bool varying;
  bool identity; /* one tap of 1 */
  pc_fit fit;
} pc_line;

/* Output i sums weight k times sample i - below + k, on each axis. */
typedef struct pc_stencil {
  int32_t taps[3], below[3];
  int32_t terms;      /* separable terms to add; 0 if the stencil is dense */
  pc_line line[3][3]; /* [term][axis] */
  int64_t row_pitch;  /* dense weights start the table */
  double sum;
  bool can_renormalize; /* no weight is negative, or it is the Low Pass */
  bool has_negative;
  double faintest; /* no weight but 0 is smaller in size */
  double width[3]; /* as paraconv_plan_info's effective_width */
  pc_thinning thinning;
  double *table;
  int64_t table_size;
} pc_stencil;

typedef struct pc_stencil_request {
  const paraconv_kernel_options *kernel;
  const pc_axis *axes; /* with the spacing that the kernel's units mean */
  bool in_float;       /* weights need be separable only to a float's precision */
  bool dense;          /* even if it is separable */

  /* For a bank of a Gaussian's derivatives or moments: term k has those of order k, up to `order`,
   * along the axes in `bank_axes`. Their spacing is then the world's, whatever the kernel's units.
   */
  unsigned bank_axes;
  int order;
  bool moments;
} pc_stencil_request;

/* `stencil` starts as zeros; free its table afterwards, also after a failure. */
paraconv_status pc_stencil_build(pc_stencil *stencil, const pc_stencil_request *request,
                                 paraconv_error *error);

/* Adds `count` zeros to the table, which may move, and tells where they start. */
paraconv_status pc_stencil_extend(pc_stencil *stencil, int64_t count, int64_t *offset,
                                  paraconv_error *error);

/* Sets the taps of `axis` and centres them, if they are within the limit and Crop leaves something.
 */
paraconv_status pc_stencil_set_taps(pc_stencil *stencil, const pc_axis *axes, int axis, double taps,
                                    paraconv_error *error);

/* The Sphere and custom weights, which become separable where they are. */
paraconv_status pc_stencil_from_weights(pc_stencil *stencil, const pc_stencil_request *request,
                                        paraconv_error *error);

/* Turns a stencil of one term that does not vary, or a dense one, into its adjoint. */
void pc_stencil_reverse(pc_stencil *stencil);

/* Multiplies separable terms that do not vary out into dense weights. */
paraconv_status pc_stencil_make_dense(pc_stencil *stencil, paraconv_error *error);

/* Sets has_negative and faintest, and of each line that does not vary the width and whether it is
 * flat. */
void pc_stencil_measure(pc_stencil *stencil, const pc_axis *axes);

typedef struct pc_fit_request {
  bool in_float;
  double tolerance; /* of the sum of the weights' sizes, */
  bool relative;    /* or of each weight, for a ratio that may rest on any one */
} pc_fit_request;

/* Sets the fit of a wide line, whose taps are final, and adds its matrices to the table. */
paraconv_status pc_stencil_fit(pc_stencil *stencil, pc_line *line, int taps, pc_fit_request request,
                               paraconv_error *error);

/* Sets the thinning of the last axis and adds its tables, if the kernel allows one. */
paraconv_status pc_stencil_thin(pc_stencil *stencil, const paraconv_kernel_options *kernel,
                                const pc_axis *along, int axis, paraconv_error *error);

/* Whether an axis goes as wide.h says. That works on many lines side by side. */
static inline bool pc_is_wide(const pc_stencil *stencil, int dimensions, int axis) {
  return dimensions > 1 && stencil->terms &&
         stencil->taps[axis] >=
             (stencil->line[0][axis].fit.flat ? PC_LEAST_FLAT_TAPS : PC_LEAST_WIDE_TAPS) &&
         !stencil->line[0][axis].varying;
}

/* The values that a line has in the table. */
static inline int64_t pc_line_length(const pc_stencil *stencil, const pc_line *line, int axis,
                                     const pc_edge *edge) {
  return line->varying ? (edge->size + 2 * (int64_t)PC_MARGIN) * (PC_SPAN + stencil->taps[axis])
                       : stencil->taps[axis];
}

static inline int64_t pc_stencil_volume(const pc_stencil *stencil) {
  return (int64_t)stencil->taps[0] * stencil->taps[1] * stencil->taps[2];
}

static inline int64_t pc_stencil_most_taps(const pc_stencil *stencil) {
  return pc_max(stencil->taps[0], pc_max(stencil->taps[1], stencil->taps[2]));
}

/* Whether any separable term does something along the axis. */
static inline bool pc_stencil_filters(const pc_stencil *stencil, int axis) {
  bool any = false;
  for (int term = 0; term < stencil->terms; term++)
    any |= !stencil->line[term][axis].identity;
  return any;
}

/* The axis whose pass comes first. Tiles are cut across the last axis, so if that is wide, taking
 * it first spares the other passes its halo. */
static inline int pc_first_axis(const pc_stencil *stencil, int dimensions) {
  if (dimensions > 1 && pc_is_wide(stencil, dimensions, dimensions - 1))
    return dimensions - 1;
  int axis = 0;
  while (axis < 3 && !pc_stencil_filters(stencil, axis))
    axis++;
  return axis % 3;
}

/* `box` with the thin samples that its outputs are filled from. */
static inline paraconv_box pc_thin_box(const pc_thinning *thinning, paraconv_box box) {
  const int axis = thinning->axis;
  box.begin[axis] = pc_floor_div(box.begin[axis], thinning->step) - PC_PHASE_TAPS + 1;
  box.end[axis] = pc_floor_div(box.end[axis] - 1, thinning->step) + 1;
  return box;
}

/* The samples that the outputs in `box` reach. */
static inline paraconv_box pc_stencil_reach(const pc_stencil *stencil, const paraconv_box *box) {
  paraconv_box reach = *box;
  for (int axis = 0; axis < 3; axis++) {
    reach.begin[axis] -= stencil->below[axis];
    reach.end[axis] += stencil->taps[axis] - 1 - stencil->below[axis];
  }
  const pc_thinning *thinning = &stencil->thinning;
  if (thinning->step) {
    const int axis = thinning->axis;
    const int64_t radius = (int64_t)PC_PHASE_TAPS * thinning->step - 1;
    reach.begin[axis] = pc_min(reach.begin[axis], box->begin[axis] - radius);
    reach.end[axis] = pc_max(reach.end[axis], box->end[axis] + radius);
  }
  return reach;
}

/* Whether the options ask for the general dense kernel. */
static inline bool pc_is_tuned(const paraconv_plan_options *options) {
  return options->warps_per_block || options->weights_storage || options->input_storage;
}

#endif
