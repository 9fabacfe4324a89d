/* Random grids, values, masks and setups. */
#include "random_problem.h"
#include "reference.h"

/* Multiply-adds that one reference sum may take: about a tenth of a second for a large grid. */
static const double SMALL_WORK = 4e6;
static const double LARGE_WORK = 6e7;
/* No random value is this, in any type. */
static const double INTEGER_MARKER = 99;

void random_types(problem *p) {
  static const int64_t COMPONENTS[] = {1, 1, 1, 2, 3, 3, 6, 9};
  p->plan.components = RANDOM_OF(COMPONENTS);
  if (one_in(2))
    p->plan.input_type = (paraconv_type)random_int(0, TYPE_COUNT - 1);
  p->plan.output_type = (paraconv_output_type)(one_in(2) ? 0 : random_int(0, 3));
  p->residual = one_in(4);
}

static double work_of(const problem *p, const reference_kernel *kernel) {
  double samples = 1;
  double work = 0;
  for (int axis = 0; axis < 3; axis++)
    samples *= (double)(size_of(p->plan.domain, axis) + size_of(kernel->reach, axis) - 1);
  const double padding = 30 * samples;
  for (int axis = 0; axis < 3; axis++) {
    const double size = (double)size_of(p->plan.domain, axis);
    const double taps = (double)size_of(kernel->reach, axis);
    samples *= size / (size + taps - 1);
    work += samples * (taps + 10) * kernel->terms;
  }
  if (kernel->dense)
    work = samples * (double)volume_of(kernel->reach);
  return (work + padding) * (double)p->plan.components;
}

static void choose_sizes(problem *p, const reference_kernel *kernel, bool large) {
  int64_t *size = p->plan.domain.end;
  const int rank = !is_flat(p, 0) + !is_flat(p, 1) + !is_flat(p, 2);
  const int64_t most = rank == 1 ? 20000 : rank == 2 ? 330 : 150;
  for (int axis = 0; axis < 3; axis++) {
    if (is_flat(p, axis))
      continue;
    size[axis] = !large ? random_int(2, one_in(4) ? 5 : 40) : random_int(66, most);
    if (large && rank == 3 && axis == 2)
      size[axis] = random_int(10, 70);
    if (large && one_in(3)) /* aligned rows take other loads */
      size[axis] += -size[axis] & 15;
  }
  /* A large grid gives up its depth first, and a small one may end smaller than its kernel. */
  for (int round = 0; round < 60 && work_of(p, kernel) > (large ? LARGE_WORK : SMALL_WORK);
       round++) {
    const int axis = large && round < 6 ? 2 : round % 3;
    if (size[axis] > 8)
      size[axis] -= size[axis] / 4;
  }
}

void random_grid(problem *p, bool large) {
  const reference_kernel kernel = make_reference_kernel(p);
  choose_sizes(p, &kernel, large);
  p->plan.centering = one_in(3) ? PARACONV_CELLS : PARACONV_POINTS;
  p->plan.boundary_value = one_in(2) ? 0 : (double)random_int(-20, 20) / 4;
  const bool shifted = one_in(2);
  for (int axis = 0; axis < 3; axis++) {
    paraconv_boundary *rule = &p->plan.boundary[axis];
    do
      *rule = (paraconv_boundary)random_int(PARACONV_REFLECT, PARACONV_EXTRAPOLATE);
    while (*rule == PARACONV_RENORMALIZE ||
           (*rule == PARACONV_CROP && size_of(p->plan.domain, axis) < size_of(kernel.reach, axis)));
    const int64_t origin = !shifted ? 0 : random_int(-100, 100) * (one_in(8) ? 1LL << 30 : 1);
    p->plan.domain.begin[axis] += origin;
    p->plan.domain.end[axis] += origin;
  }
}

static double random_value(paraconv_type type, double least, double most) {
  const double value = random_real(least, most);
  if (is_integer(type))
    return rint(value) == INTEGER_MARKER ? 0 : rint(value) + 0.0;
  return type == PARACONV_FLOAT32 ? (float)value : value;
}

void random_values(problem *p) {
  const paraconv_type type = p->plan.input_type;
  const double scale = is_integer(type) ? 0x1p50 : pow(10, random_real(-1, 3));
  const double least = fmax(one_in(3) ? 0 : -scale, TYPES[type].least);
  const double most = fmin(scale, TYPES[type].most);
  p->input = SCRATCH(double, value_count(p));
  for (int64_t i = 0; i < value_count(p); i++)
    p->input[i] = random_value(type, least, most);
}

problem *random_problem(family kind, int64_t variant) {
  /* The first variants are the tuned cases: three axes, one component, several blocks. */
  const bool plain = variant < 16;
  problem *p = random_kernel(kind, plain ? 7 : random_axes(), variant);
  if (!plain)
    random_types(p);
  random_grid(p, (plain && variant % 16 < 6) || (plain && kind == SMALL_RADIUS) || one_in(5));
  random_values(p);
  return p;
}

problem *small_problem(int64_t setting) {
  random_seed((uint64_t)setting);
  problem *p = random_kernel((family)(setting % FAMILY_COUNT), random_axes(), setting);
  random_types(p);
  random_grid(p, false);
  random_values(p);
  return p;
}

problem *random_smoothing_problem(int64_t variant) {
  static const family KINDS[] = {SMALL_RADIUS,  MIXED_RADII, DENSE_CUBE,       SMALL_RADIUS,
                                 MEDIUM_RADIUS, DENSE_OTHER, SEPARABLE_CUSTOM, SPHERE};
  problem *p = random_problem(KINDS[variant / 2 % LENGTH(KINDS)],
                              variant < 16 ? variant % 2 + 2 * random_int(0, 7) : variant);
  make_weights_positive(p);
  if (is_integer(type_of(p, RESULT)) && !one_in(4))
    p->plan.output_type = PARACONV_OUTPUT_AUTOMATIC;
  return p;
}

void sprinkle(problem *p, double value) {
  for (int64_t count = random_int(1, 3); count > 0; count--) {
    int64_t at[3];
    for (int axis = 0; axis < 3; axis++) {
      const int64_t ends[2] = {p->plan.domain.begin[axis], p->plan.domain.end[axis] - 1};
      at[axis] = one_in(4) ? RANDOM_OF(ends) : random_int(ends[0], ends[1]);
    }
    p->input[index_in(p->plan.domain, at) * p->plan.components +
             random_int(0, p->plan.components - 1)] = value;
  }
}

paraconv_box random_box_within(paraconv_box box) {
  for (int axis = 0; axis < 3; axis++) {
    if (!one_in(3))
      box.begin[axis] += random_int(0, size_of(box, axis) * 2 / 3);
    if (!one_in(3))
      box.end[axis] -= random_int(0, size_of(box, axis) * 2 / 3);
  }
  return box;
}

/* Chooses a solid block, which may be wider than the kernel, and scattered samples. */
static bool *random_samples(const problem *p, int64_t scatter) {
  const paraconv_box block = random_box_within(random_box_within(p->plan.domain));
  bool *chosen = SCRATCH(bool, volume_of(p->plan.domain));
  FOR_EACH_SAMPLE(at, p->plan.domain) {
    chosen[index_in(p->plan.domain, at)] = is_inside(block, at) || one_in(scatter);
  }
  return chosen;
}

void add_holes(problem *p) {
  p->plan.missing = one_in(2) ? PARACONV_IGNORE : PARACONV_FILL;
  const paraconv_type type = p->plan.input_type;
  p->plan.use_missing_marker = is_integer(type) || one_in(3);
  p->plan.missing_marker = is_integer(type) ? INTEGER_MARKER : 1e20;
  const bool *chosen = random_samples(p, 10);
  for (int64_t i = 0; i < value_count(p); i++)
    if (chosen[i / p->plan.components] && !is_blanked(p, i / p->plan.components) &&
        (p->plan.components == 1 || !one_in(50)))
      p->input[i] = is_integer(type) || (p->plan.use_missing_marker && one_in(2))
                        ? (type == PARACONV_FLOAT32 ? (float)1e20 : p->plan.missing_marker)
                        : NAN;
}

void add_blanks(problem *p) {
  p->plan.blank_bits = one_in(2) ? 2 : 32 | 8;
  p->blank = SCRATCH(double, volume_of(p->plan.domain));
  const bool *chosen = random_samples(p, 20);
  for (int64_t i = 0; i < volume_of(p->plan.domain); i++) {
    const uint32_t other_bits = (uint32_t)random_int(0, 255) & ~p->plan.blank_bits;
    p->blank[i] = other_bits | (chosen[i] ? p->plan.blank_bits & (one_in(2) ? 34 : 10) : 0);
    /* Whatever a blanked sample holds must not leak out of it. */
    for (int64_t c = 0; chosen[i] && c < p->plan.components; c++)
      p->input[i * p->plan.components + c] = is_integer(p->plan.input_type) ? 100
                                             : one_in(2)                    ? 0x1p50
                                                                            : NAN;
  }
}

void add_weight(problem *p) {
  const paraconv_type type = (paraconv_type)random_int(0, one_in(3) ? TYPE_COUNT - 1 : 1);
  p->plan.weighted = 1;
  p->plan.weight_type = type;
  p->weight = SCRATCH(double, volume_of(p->plan.domain));
  const bool *zero = one_in(4) ? random_samples(p, 20) : NULL;
  for (int64_t i = 0; i < volume_of(p->plan.domain); i++)
    p->weight[i] = zero && zero[i] ? 0 : random_value(type, 0.6, 8);
}

void add_renormalize(problem *p) {
  for (int axis = 0; axis < 3; axis++)
    if (!one_in(3))
      p->plan.boundary[axis] = PARACONV_RENORMALIZE;
}

void add_random_masks(problem *p) {
  if (one_in(2))
    add_blanks(p);
  if (one_in(2))
    add_holes(p);
  if (one_in(2))
    add_weight(p);
  if (one_in(3))
    add_renormalize(p);
}

setup random_setup(const problem *p) {
  setup how = {0};
  if (one_in(3))
    return how;
  how.source_layout = (layout)random_int(0, LAYOUT_COUNT - 1);
  how.output_layout = one_in(2) ? INTERLEAVED : (layout)random_int(0, LAYOUT_COUNT - 1);
  how.cover = (cover)random_int(0, COVER_COUNT - 1);
  how.threads = (int32_t)random_int(0, 1) * 3;
  how.keep_input = on_gpu() && one_in(3);
  if (on_gpu() && one_in(3)) {
    how.source_memory = one_in(5) ? PARACONV_MEMORY_HOST : PARACONV_MEMORY_DEVICE;
    how.output_memory = one_in(5) ? PARACONV_MEMORY_HOST : PARACONV_MEMORY_DEVICE;
  }
  if (one_in(2)) {
    const reference_kernel kernel = make_reference_kernel(p);
    how.box = random_box_within(output_domain_of(p, &kernel));
  }
  return how;
}
