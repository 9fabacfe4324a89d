/* A field with missing samples, weights and blanks, and the two things that operations make of it:
 * its convolution and its centred moments. */
#ifndef PARACONV_MASKED_H
#define PARACONV_MASKED_H

#include "program/builder.h"

/* The inputs "input", "weight" and "blank"; the last two are 0 unless the options ask for them.
 * With an alpha, `weight` is made of it, for each component. */
typedef struct pc_masked {
  pc_id value, weight, blank;
  pc_weights *weights; /* NULL on a mesh */
} pc_masked;

/* Declares the inputs, binds the plan's kernel and sets the program's masking. The sums are in
 * `type` if that can hold them. `rescales` allows edge factors in place of a denominator. */
paraconv_status pc_add_masked_input(pc_builder *builder, paraconv_type type, bool rescales,
                                    pc_masked *input);

/* Whether sums over the input are divided by the sum of their weights. */
static inline bool pc_has_denominator(const pc_program *program, const pc_masked *input) {
  return program->masking.renormalize || input->weight;
}

/* Whether a stencil can read the input as it is stored. */
static inline bool pc_is_plain(const pc_program *program, const pc_masked *input) {
  return !pc_has_denominator(program, input) && !input->blank &&
         !pc_any_marks(&program->masking.marks);
}

/* How many different denominators `groups` of components have. */
static inline int64_t pc_count_shares(const pc_program *program, const pc_masked *input,
                                      int64_t groups) {
  const bool own = program->masking.drop_nan || program->fields[input->weight].components > 1;
  return !pc_has_denominator(program, input) ? 0 : own ? groups : 1;
}

/* The input as stencils are to read it: with its padding written out where that extrapolates. */
pc_masked pc_extended(pc_builder *builder, const pc_masked *input);

/* The same in `type`, for stencils that reach along the `axes`, as bits. */
pc_masked pc_extended_along(pc_builder *builder, const pc_masked *input, unsigned axes,
                            paraconv_type type);

/* The values times their weights, and the weights if the sums have a denominator, in `type`. */
void pc_add_weighing(pc_builder *builder, const pc_masked *input, paraconv_type type,
                     pc_id *products, pc_id *shares);

/* The weight of each component: the `weight` field, times the last component for the others. */
pc_id pc_add_alpha(pc_builder *builder, pc_id value, pc_id weight);

/* Negative weights can cancel in the `total` of `shares`, and a ratio then leaves the data far
 * behind. This replaces each of the `fields` by one that is NaN there. */
paraconv_status pc_drop_cancelled(pc_builder *builder, const pc_masked *input, pc_id shares,
                                  pc_id total, pc_id *const *fields, int count);

/* Whether a sample leaves the sums. */
PC_INLINE bool pc_drops_out(const pc_masking *masking, bool absent, bool missing) {
  return (absent & masking->renormalize) | (!absent & missing & masking->drop_nan);
}

/* Whether a sample adds nothing to them, whatever it holds. */
PC_INLINE bool pc_is_silent(const pc_masking *masking, bool dropped, bool missing, double weight) {
  return dropped | ((weight == 0) & !(missing & masking->nan_outweighs));
}

/* Writes K(m w f) / K(m w) to `result`, and the input less that to `residual`. */
paraconv_status pc_add_masked_filter(pc_builder *builder, const pc_masked *input, pc_id result,
                                     pc_id residual);

/* For a back end whose kernel renormalises by itself: whether the step is a filter with masks but
 * no weights or blanks, and that filter in place of the steps that served it. */
bool pc_is_masked_filter(pc_program *program, const pc_step *step);
/* The same for a filter with a weight array, which pc_fuse_masked_filter makes its second read. */
bool pc_is_weighted_filter(pc_program *program, const pc_step *step);
pc_step *pc_fuse_masked_filter(pc_program *program, pc_step *step);

/* For a back end whose kernel stores by itself: whether the map after a filter only converts its
 * sums or takes them from the input, and the filter writing the result and the residual in its
 * place. */
bool pc_only_stores(pc_program *program, const pc_step *step);
void pc_fuse_store(pc_program *program, pc_step *step);

/* Under the weights K m w. `covariance` has xx, yy, zz, xy, yz, xz for groups of three. */
typedef struct pc_moments {
  pc_masked input;
  pc_id mean; /* in double */
  pc_id covariance;
  pc_id total; /* K(m w), if the sums have a denominator */
  pc_id valid; /* K(m), if they have weights and drop samples */
} pc_moments;

/* Declares the inputs and adds the steps, for each group of `width` components: 1 or 3. A sample is
 * missing for its whole group. `name` is the operation's, for messages. */
paraconv_status pc_add_moments(pc_builder *builder, const char *name, int width,
                               pc_moments *moments);

/* The same for the groups of pc_cross_pick, without `mean`. A sample is missing for all of them. */
paraconv_status pc_add_cross_moments(pc_builder *builder, const char *name, pc_moments *moments);

/* What the calls above do with a cutoff: the moments of `values` and their `share` of weight. */
paraconv_status pc_add_cutoff_moments(pc_builder *builder, int width, pc_id values, pc_id share,
                                      paraconv_type type, pc_moments *moments);

/* What they do on a mesh. */
paraconv_status pc_check_mesh_kernel(pc_builder *builder);
void pc_add_mesh_filter(pc_builder *builder, const pc_masked *input, pc_id result, pc_id residual);
void pc_add_mesh_moments(pc_builder *builder, int width, bool crossed, pc_moments *moments);

/* For a back end whose moments of floats give their mean to a double's precision: the step
 * writes it in place of those that summed it apart. */
void pc_fuse_mean(pc_program *program, pc_step *step);

#endif
