/* Makes and prints problems. */
#include "problem.h"

const char *const OUTPUT_NAMES[OUTPUT_COUNT] = {"result", "residual", "stress", "energy", "flux"};

problem *new_problem(int64_t x, int64_t y, int64_t z) {
  problem *p = SCRATCH(problem, 1);
  p->kernel = (paraconv_kernel_options){.struct_size = sizeof p->kernel, .sigma = {1, 1, 1}};
  p->plan = (paraconv_plan_options){.struct_size = sizeof p->plan,
                                    .domain = box_of(x, y, z),
                                    .spacing = {1, 1, 1},
                                    .components = 1};
  return p;
}

problem *copy_problem(const problem *original) {
  problem *p = SCRATCH(problem, 1);
  *p = *original;
  return p;
}

void use_box(problem *p, double width) {
  p->kernel.shape = PARACONV_BOX;
  for (int axis = 0; axis < 3; axis++)
    p->kernel.width[axis] = width;
}

void use_weights(problem *p, const char *text) {
  paraconv_weights parsed;
  CHECK_OK(paraconv_weights_parse(text, (int64_t)strlen(text), &parsed, LAST_ERROR));
  const int64_t count = parsed.size[0] * parsed.size[1] * parsed.size[2];
  p->kernel.shape = PARACONV_CUSTOM;
  p->kernel.weights = parsed;
  p->kernel.weights.values =
      memcpy(SCRATCH(double, count), parsed.values, (size_t)count * sizeof(double));
  paraconv_weights_free(&parsed);
}

void use_boundary(problem *p, paraconv_boundary boundary) {
  for (int axis = 0; axis < 3; axis++)
    p->plan.boundary[axis] = boundary;
}

int64_t value_count(const problem *p) { return volume_of(p->plan.domain) * p->plan.components; }

int64_t components_of(const problem *p, output which) {
  if (which == RESULT || which == RESIDUAL)
    return which == RESULT || p->residual ? p->plan.components : 0;
  if (p->plan.operation != PARACONV_SUBFILTER_STRESS)
    return 0;
  return which == STRESS ? 6 : 1;
}

paraconv_type type_of(const problem *p, output which) {
  const paraconv_type input = p->plan.input_type;
  switch (which == RESIDUAL ? PARACONV_OUTPUT_AUTOMATIC : p->plan.output_type) {
  case PARACONV_OUTPUT_SAME_AS_INPUT:
    return input;
  case PARACONV_OUTPUT_FLOAT:
    return PARACONV_FLOAT32;
  case PARACONV_OUTPUT_DOUBLE:
    return PARACONV_FLOAT64;
  default:
    return input == PARACONV_FLOAT32 || TYPES[input].size <= 2 ? PARACONV_FLOAT32
                                                               : PARACONV_FLOAT64;
  }
}

static void print_box(const char *name, paraconv_box box) {
  printf("  %s", name);
  for (int axis = 0; axis < 3; axis++)
    printf(" [%" PRId64 ", %" PRId64 ")", box.begin[axis], box.end[axis]);
  printf(" = %" PRId64 " x %" PRId64 " x %" PRId64, size_of(box, 0), size_of(box, 1),
         size_of(box, 2));
}

static void print_kernel(const paraconv_kernel_options *k) {
  static const char *const SHAPES[] = {"Gaussian", "Box", "LoG", "Sphere", "Low Pass", "Custom"};
  printf("  kernel %s", SHAPES[k->shape]);
  if (k->shape == PARACONV_CUSTOM) {
    const int64_t *size = k->weights.size;
    printf(" %" PRId64 " x %" PRId64 " x %" PRId64 ", levels %d, normalize %d:", size[0], size[1],
           size[2], k->weights.levels, k->normalize);
    for (int64_t i = 0; i < min_of(size[0] * size[1] * size[2], 9); i++)
      printf(" %.4g", k->weights.values[i]);
    printf("\n");
    return;
  }
  printf(" in %s, sigma %g %g %g, width %g %g %g, from width %d, truncate %g, order %d %d %d, "
         "scale-normalised %d\n",
         k->units == PARACONV_WORLD ? "world units" : "samples", k->sigma[0], k->sigma[1],
         k->sigma[2], k->width[0], k->width[1], k->width[2], k->sigma_from_width, k->truncate,
         k->derivative_order[0], k->derivative_order[1], k->derivative_order[2],
         k->scale_normalize);
}

void print_problem(const problem *p) {
  static const char *const BOUNDARIES[] = {"Reflect",       "Mirror",     "Nearest", "Periodic",
                                           "SharedEnd",     "Constant",   "Crop",    "Renormalize",
                                           "Antisymmetric", "Extrapolate"};
  static const char *const MISSING[] = {"Propagate", "Ignore", "Fill"};
  const paraconv_plan_options *plan = &p->plan;
  print_kernel(&p->kernel);
  print_box(plan->centering == PARACONV_CELLS ? "cells" : "points", plan->domain);
  printf(", spacing");
  for (int axis = 0; axis < 3; axis++)
    if (plan->coordinates[axis])
      printf(" coordinates");
    else
      printf(" %g", plan->spacing[axis]);
  printf("\n  boundaries %s %s %s, value %g\n", BOUNDARIES[plan->boundary[0]],
         BOUNDARIES[plan->boundary[1]], BOUNDARIES[plan->boundary[2]], plan->boundary_value);
  printf("  %s of %" PRId64 " x %s to %s, residual %d\n",
         plan->operation == PARACONV_CONVOLVE ? "convolution" : "stress", plan->components,
         TYPES[plan->input_type].name, TYPES[type_of(p, RESULT)].name, p->residual);
  int64_t nans = 0;
  int64_t infinities = 0;
  for (int64_t i = 0; p->input && i < value_count(p); i++) {
    nans += isnan(p->input[i]) != 0;
    infinities += isinf(p->input[i]) != 0;
  }
  printf("  %s with %" PRId64 " NaN and %" PRId64
         " Inf, marker %d (%g), weight %s, blank bits %u\n",
         MISSING[plan->missing], nans, infinities, plan->use_missing_marker, plan->missing_marker,
         plan->weighted ? TYPES[plan->weight_type].name : "none", plan->blank_bits);
  printf("  warps %d, weights storage %d, input storage %d, direct only %d\n",
         plan->warps_per_block, plan->weights_storage, plan->input_storage, plan->direct_only);
}

void print_setup(const setup *how) {
  static const char *const LAYOUTS[] = {"interleaved", "separate", "planar", "padded", "scrambled"};
  static const char *const COVERS[] = {"whole", "least boxes", "pieces"};
  static const char *const MEMORIES[] = {"host", "device"};
  print_box("box", how->box);
  printf("\n  sources %s, %s, %s; outputs %s, %s; memory limit %" PRId64
         ", threads %d, report %d, kept %d\n",
         LAYOUTS[how->source_layout], COVERS[how->cover], MEMORIES[how->source_memory],
         LAYOUTS[how->output_layout], MEMORIES[how->output_memory], how->memory_limit, how->threads,
         !how->no_report, how->keep_input);
}
