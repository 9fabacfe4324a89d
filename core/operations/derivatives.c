/* A field's derivatives at the scale of a Gaussian, in the world's axes, and what is made of them.
 */
#include "base/symmetric.h"
#include "program/bank.h"
#include "program/moments.h"

typedef double operands[PC_MOST_WIDTH];

typedef struct frame {
  double direction[3][3]; /* [grid axis][world axis] */
  pc_masking masking;
} frame;

/* The first three operands are the slopes along the grid's axes. */
PC_MAP(pc_curl_map, frame, (3, 3, 3), (1, 3)) {
  double g[3][3];
  PC_UNROLL for (int c = 0; c < 3; c++) pc_world_gradient(settings->direction, in, c, g[c]);
  out[0][0] = g[0][0] + g[1][1] + g[2][2];
  PC_UNROLL for (int k = 0; k < 3; k++) out[1][k] =
      g[(k + 2) % 3][(k + 1) % 3] - g[(k + 1) % 3][(k + 2) % 3];
  return 0;
}

PC_MAP(pc_outer_product_map, frame, (1, 1, 1, 1), (6, 1)) {
  double g[3];
  pc_world_gradient(settings->direction, in, 0, g);
  const bool dropped = pc_drops_out(&settings->masking, in[3][0] != 0, isnan(g[0]));
  PC_UNROLL for (int p = 0; p < 6; p++) out[0][p] =
      dropped ? 0 : g[pc_pair_row(p)] * g[pc_pair_column(p)];
  out[1][0] = !dropped;
  return 0;
}

enum { PRODUCTS, TOTAL, VALUE, HIDDEN };

PC_MAP(pc_structure_map, frame, (6, 1, 1, 1), (6)) {
  const double share =
      settings->masking.keep_holes & isnan(in[VALUE][0]) ? NAN : pc_ratio(1, in[TOTAL][0]);
  PC_UNROLL for (int p = 0; p < 6; p++) out[0][p] =
      in[HIDDEN][0] != 0 ? 0 : share * in[PRODUCTS][p];
  return 0;
}

/* The first six operands are second derivatives along the grid's axes. */
enum { BLANKED = 6, BEST, SAMPLE = BEST };

PC_INLINE void hessian_of(const double to[3][3], operands *in, double hessian[6]) {
  double grid[3][3], half[3][3];
  PC_UNROLL for (int p = 0; p < 6; p++) grid[pc_pair_row(p)][pc_pair_column(p)] =
      grid[pc_pair_column(p)][pc_pair_row(p)] = in[BLANKED][0] != 0 ? 0 : in[p][0];
  PC_UNROLL for (int k = 0; k < 9; k++) half[k / 3][k % 3] =
      to[0][k / 3] * grid[0][k % 3] + to[1][k / 3] * grid[1][k % 3] + to[2][k / 3] * grid[2][k % 3];
  PC_UNROLL for (int p = 0; p < 6; p++) {
    const double *row = half[pc_pair_row(p)];
    const int j = pc_pair_column(p);
    hessian[p] = row[0] * to[0][j] + row[1] * to[1][j] + row[2] * to[2][j];
  }
}

PC_MAP(pc_hessian_map, frame, (1, 1, 1, 1, 1, 1, 1), (6)) {
  return hessian_of(settings->direction, in, out[0]), 0;
}

PC_INLINE int eigenvalues_of(const frame *grid, operands *in, int dimensions, double values[3]) {
  double hessian[6];
  hessian_of(grid->direction, in, hessian);
  return pc_eigenvalues(hessian, dimensions, values), 0;
}

PC_MAP(pc_one_eigenvalue_map, frame, (1, 1, 1, 1, 1, 1, 1), (1)) {
  return eigenvalues_of(settings, in, 1, out[0]);
}
PC_MAP(pc_two_eigenvalues_map, frame, (1, 1, 1, 1, 1, 1, 1), (2)) {
  return eigenvalues_of(settings, in, 2, out[0]);
}
PC_MAP(pc_three_eigenvalues_map, frame, (1, 1, 1, 1, 1, 1, 1), (3)) {
  return eigenvalues_of(settings, in, 3, out[0]);
}

typedef struct frangi {
  double factors[6];         /* that normalise the Hessian, and turn a bright vessel dark */
  double alpha, beta, gamma; /* each as -1 / (2 c^2) */
  double scale;
  double least_norm; /* per unit of the sample: well above the rounding of its Hessian */
  int dimensions;
} frangi;

PC_INLINE void normalised(const frangi *settings, operands *in, double hessian[6]) {
  PC_UNROLL for (int p = 0; p < 6; p++) hessian[p] =
      in[BLANKED][0] != 0 ? 0 : settings->factors[p] * in[p][0];
}

PC_MAP(pc_hessian_norm_map, frangi, (1, 1, 1, 1, 1, 1, 1, 1), (1)) {
  double hessian[6];
  normalised(settings, in, hessian);
  const double norm = sqrt(pc_norm_squared(hessian));
  const double least = in[BLANKED][0] != 0 ? 0 : settings->least_norm * fabs(in[SAMPLE][0]);
  out[0][0] = norm < least ? least : norm;
  return 0;
}

/* Across a dark vessel the eigenvalues are positive, and along it the least in size. */
PC_INLINE double vesselness_of(const frangi *settings, const double hessian[6]) {
  const int dimensions = settings->dimensions;
  const double square = pc_norm_squared(hessian);
  double values[3];
  pc_eigenvalues(hessian, dimensions, values);
  const double across = dimensions == 3 ? values[1] : values[0];
  const double along = dimensions == 3 ? values[2] : dimensions == 2 ? values[1] : 0;
  if (!(across > 0 && across >= -along))
    return 0 * square;
  const double flatness = across / values[0], roundness = along / across;
  return (dimensions == 3 ? -expm1(settings->alpha * flatness * flatness) : 1) *
         exp(settings->beta * roundness * roundness * flatness) * -expm1(settings->gamma * square);
}

/* The best so far is a vesselness and its scale. */
PC_MAP(pc_vesselness_map, frangi, (1, 1, 1, 1, 1, 1, 1, 2), (2, 1, 1)) {
  double hessian[6];
  normalised(settings, in, hessian);
  const double own = vesselness_of(settings, hessian);
  const bool wins = isnan(own) | (own > in[BEST][0]);
  out[1][0] = out[0][0] = wins ? own : in[BEST][0];
  out[2][0] = out[0][1] = wins ? settings->scale + 0 * own : in[BEST][1];
  return 0;
}

#ifndef __CUDACC__
#include <float.h>
#include <string.h>

typedef struct building {
  pc_builder *builder;
  pc_smooth_field field;
  frame grid;
  pc_operand hessian[PC_MOST_READS]; /* at the kernel's sigma, once something needs it */
} building;

/* Declares an output, with `width` values for each of the `groups`. Gives 0 unless the plan is to
 * have it, which it cannot if there is a reason `why_not`. */
static pc_id offer(pc_builder *builder, const char *name, int width, int64_t groups,
                   const char *why_not) {
  const paraconv_plan_options *options = builder->options;
  bool wanted = options->output_count == 0;
  for (int64_t i = 0; i < options->output_count; i++)
    wanted |= options->outputs[i] && strcmp(options->outputs[i], name) == 0;
  if (wanted && why_not && !builder->withheld->message[0])
    pc_set_message(builder->withheld, "%s", why_not);
  const pc_id id = pc_output(builder, name, pc_result_type(options), why_not ? 0 : width * groups);
  return wanted ? id : 0;
}

static paraconv_status add_structure_tensor(building *work, pc_step *outer, pc_id tensor) {
  pc_builder *builder = work->builder;
  const pc_masked *input = &work->field.input;
  const pc_masking *masking = &work->grid.masking;
  const int64_t components = builder->options->components;
  paraconv_kernel_options kernel = *builder->kernel;
  memcpy(kernel.sigma, builder->options->integration_sigma, sizeof kernel.sigma);
  PC_TRY(pc_check_lengths(kernel.sigma, "Integration Sigma", builder->error));
  pc_weights *weights = NULL;
  /* The squares of slopes that need a double, or that were fitted in one, need it too. */
  PC_TRY(pc_add_weights(builder, &kernel, builder->program->fields[outer->reads[0].field].type,
                        &weights));
  weights->divides = masking->renormalize;
  outer->map = &pc_outer_product_map;
  outer->reads[3] = (pc_operand){input->blank, .reading = PC_ABSENT};
  const pc_id products = outer->writes[0] = pc_temporary(builder, weights->type, 6 * components);
  const pc_id shares = outer->writes[1] =
      pc_temporary(builder, weights->type, masking->renormalize ? components : 0);
  pc_add_map(builder, outer, &work->grid, sizeof work->grid);
  const pc_id sums = pc_add_filter(builder, weights, products, true);
  const pc_id total = shares ? pc_add_filter(builder, weights, shares, true) : 0;
  PC_ADD_MAP(builder, pc_structure_map, work->grid,
             .reads = {{sums},
                       {total, PC_FACTOR},
                       {masking->keep_holes ? input->value : 0, PC_VALUE},
                       {input->blank, PC_ABSENT}},
             .writes = {tensor});
  return PARACONV_OK;
}

static const char NO_MESH[] = "It needs a structured grid, and not a mesh or the globe.";

static paraconv_status add_first_order(building *work) {
  pc_builder *builder = work->builder;
  const int64_t components = builder->options->components;
  const char *no_vector = components == 3 ? NULL : "It needs a vector of 3 components.";
  const pc_id gradient = offer(builder, "gradient", 3, components, NULL);
  const pc_id magnitude = offer(builder, "gradient_magnitude", 1, components, NULL);
  const pc_id divergence = offer(builder, "divergence", 1, 1, no_vector);
  const pc_id vorticity = offer(builder, "vorticity", 3, 1, no_vector);
  const pc_id tensor =
      offer(builder, "structure_tensor", 6, components, builder->mesh ? NO_MESH : NULL);
  if (!(gradient || magnitude || divergence || vorticity || tensor))
    return PARACONV_OK;
  pc_step step = {.map = &pc_gradient_map, .writes = {gradient, magnitude}};
  PC_TRY(pc_add_slopes(builder, &work->field, step.reads));
  pc_add_map(builder, &step, work->grid.direction, sizeof work->grid.direction);
  step.map = &pc_curl_map, step.writes[0] = divergence, step.writes[1] = vorticity;
  pc_add_map(builder, &step, &work->grid, sizeof work->grid);
  return tensor ? add_structure_tensor(work, &step, tensor) : PARACONV_OK;
}

/* Gives a step the operands of the Hessian at the kernel's sigma, per world unit. */
static paraconv_status read_hessian(building *work, pc_step *step) {
  const pc_bank bank = {*work->builder->kernel, PARACONV_WORLD, 2, 2, .type = work->field.type};
  if (!work->hessian[0].field)
    PC_TRY(pc_add_bank(work->builder, &bank, work->field.whole, work->hessian));
  memcpy(step->reads, work->hessian, sizeof step->reads);
  return PARACONV_OK;
}

/* Past this many scales, the program has no room for their shared passes. */
enum { MOST_SCALES_IN_TWO_STEPS = 8 };

/* The same for the Hessian at one of the scales, and the factors that normalise it. */
static paraconv_status read_scale(building *work, int index, pc_step *step, frangi *settings) {
  pc_builder *builder = work->builder;
  const paraconv_plan_options *options = builder->options;
  pc_bank bank = {*builder->kernel,
                  builder->kernel->units,
                  2,
                  2,
                  .one_step = options->scale_count > MOST_SCALES_IN_TWO_STEPS,
                  .type = work->field.type};
  for (int axis = 0; axis < 3 && options->scale_count; axis++)
    bank.kernel.sigma[axis] = options->scales[index];
  bank.kernel.scale_normalize = true;
  pc_axis axes[3];
  PC_TRY(pc_lattice_axes(builder->lattice, options, PARACONV_WORLD, axes, builder->error));
  const bool stretched = axes[0].coordinates || axes[1].coordinates || axes[2].coordinates;
  const bool shares = !options->scale_count && !stretched;
  double lengths[3];
  for (int axis = 0; axis < 3; axis++)
    lengths[axis] = !shares ? 1
                            : bank.kernel.sigma[axes[axis].name - 'x'] *
                                  (bank.per == PARACONV_WORLD ? 1 : axes[axis].spacing);
  for (int p = 0; p < 6; p++)
    settings->factors[p] =
        (options->dark_vessels ? 1 : -1) * lengths[pc_pair_row(p)] * lengths[pc_pair_column(p)];
  settings->scale = bank.kernel.sigma[axes[0].name - 'x'];
  return shares ? read_hessian(work, step)
                : pc_add_bank(builder, &bank, work->field.whole, step->reads);
}

static paraconv_status check_frangi(const paraconv_plan_options *options, paraconv_error *error) {
  if (options->scale_count < 0 || options->scale_count > PARACONV_MAX_SCALES)
    return PC_FAIL(error, PARACONV_LIMIT, "There are %d Scales: the limit is %d.",
                   options->scale_count, PARACONV_MAX_SCALES);
  for (int i = 0; i < options->scale_count; i++)
    if (!(options->scales[i] > 0 && isfinite(options->scales[i])))
      return PC_FAIL(error, PARACONV_INVALID,
                     "One of the Scales is %g: each must be positive and finite.",
                     options->scales[i]);
  const double constants[] = {options->frangi_alpha, options->frangi_beta, options->frangi_gamma};
  for (int i = 0; i < 3; i++)
    if (!(constants[i] >= 0 && isfinite(constants[i])))
      return PC_FAIL(error, PARACONV_INVALID, "Frangi's %s is %g: it must be positive and finite.",
                     (const char *[]){"Alpha", "Beta", "Gamma"}[i], constants[i]);
  return PARACONV_OK;
}

static double exponent_for(double constant) {
  return fmax(-DBL_MAX, constant == 0 ? -2 : -0.5 / constant / constant);
}

static paraconv_status add_vesselness(building *work, const char *why_not) {
  pc_builder *builder = work->builder;
  const paraconv_plan_options *options = builder->options;
  const int64_t components = options->components;
  PC_TRY(check_frangi(options, builder->error));
  for (int axis = 0; axis < builder->lattice->dimensions && !why_not; axis++)
    if (!options->scale_count && builder->kernel->sigma[builder->lattice->user_axis[axis]] == 0)
      why_not = "It is normalised by sigma, which must be above 0 along each axis of the grid.";
  const pc_id norm = offer(builder, "hessian_norm", 1, components, why_not);
  if (!why_not && options->frangi_gamma == 0)
    why_not = "It needs a frangi_gamma, such as half the greatest hessian_norm.";
  const pc_id vesselness = offer(builder, "vesselness", 1, components, why_not);
  const pc_id winner = offer(builder, "vesselness_scale", 1, components, why_not);
  frangi settings = {.alpha = exponent_for(options->frangi_alpha),
                     .beta = exponent_for(options->frangi_beta),
                     .gamma = exponent_for(options->frangi_gamma),
                     .least_norm =
                         128 * (work->field.type == PARACONV_FLOAT32 ? FLT_EPSILON : DBL_EPSILON),
                     .dimensions = builder->lattice->dimensions};
  const int count = vesselness || winner ? (int)pc_max(options->scale_count, 1) : norm != 0;
  pc_id best = 0;
  for (int index = 0; index < count; index++) {
    pc_step step = {.map = &pc_hessian_norm_map, .writes = {norm}};
    PC_TRY(read_scale(work, index, &step, &settings));
    step.reads[BLANKED] = (pc_operand){work->field.input.blank, .reading = PC_ABSENT};
    step.reads[SAMPLE] = (pc_operand){work->field.input.value, .reading = PC_VALUE};
    if (index == 0)
      pc_add_map(builder, &step, &settings, sizeof settings);
    const bool last = index + 1 == count;
    step.map = &pc_vesselness_map;
    step.reads[BEST] = (pc_operand){.field = best};
    best = step.writes[0] = pc_temporary(builder, work->field.type, last ? 0 : 2 * components);
    step.writes[1] = last ? vesselness : 0, step.writes[2] = last ? winner : 0;
    pc_add_map(builder, &step, &settings, sizeof settings);
  }
  return PARACONV_OK;
}

static paraconv_status add_second_order(building *work) {
  static const pc_map *const eigenvalue_maps[] = {&pc_one_eigenvalue_map, &pc_two_eigenvalues_map,
                                                  &pc_three_eigenvalues_map};
  pc_builder *builder = work->builder;
  const int64_t components = builder->options->components;
  const int dimensions = builder->lattice->dimensions;
  const char *why_not = builder->mesh ? NO_MESH
                        : work->field.misses_outside
                            ? "Second derivatives cannot take the Renormalize boundary."
                            : NULL;
  const pc_id hessian = offer(builder, "hessian", 6, components, why_not);
  const pc_id eigenvalues = offer(builder, "hessian_eigenvalues", dimensions, components, why_not);
  if (hessian || eigenvalues) {
    pc_step step = {.map = &pc_hessian_map, .writes = {hessian}};
    PC_TRY(read_hessian(work, &step));
    step.reads[BLANKED] = (pc_operand){work->field.input.blank, .reading = PC_ABSENT};
    pc_add_map(builder, &step, &work->grid, sizeof work->grid);
    step.map = eigenvalue_maps[dimensions - 1], step.writes[0] = eigenvalues;
    pc_add_map(builder, &step, &work->grid, sizeof work->grid);
  }
  return add_vesselness(work, why_not);
}

paraconv_status pc_build_derivatives(pc_builder *builder) {
  const paraconv_plan_options *options = builder->options;
  const paraconv_type type = pc_result_type(options);
  if (!pc_is_real(type))
    return PC_FAIL(builder->error, PARACONV_INVALID, "Derivatives cannot be stored as integers.");
  building work = {.builder = builder};
  PC_TRY(pc_add_smooth_field(builder, type == PARACONV_FLOAT32 ? pc_real_type(options) : type,
                             &work.field));
  memcpy(work.grid.direction, work.field.direction, sizeof work.grid.direction);
  work.grid.masking = builder->program->masking;
  PC_TRY(add_first_order(&work));
  return add_second_order(&work);
}

#endif
