/* Separable kernels of every length up to 129 taps, which a GPU takes in pieces of several sizes.
 */
#include "random_problem.h"
#include "reference.h"

enum { MOST_TAPS = 129 };

/* Unequal positive weights, with `taps` along one axis and any number, or one, along the others. */
static problem *passes_problem(int64_t taps, bool doubles) {
  problem *p = new_problem(2, 2, one_in(3) ? 1 : 2);
  const int axes = is_flat(p, 2) ? 2 : 3, chosen = (int)random_int(0, axes - 1);
  paraconv_weights *w = &p->kernel.weights;
  *w = (paraconv_weights){.size = {1, 1, 1}, .levels = 3};
  double lines[3][MOST_TAPS] = {{1}, {1}, {1}};
  for (int axis = 0; axis < axes; axis++) {
    w->size[axis] = axis == chosen ? taps
                    : one_in(4)    ? 1
                                   : random_int(2, axes == 2 ? MOST_TAPS : 24);
    for (int64_t k = 0; k < w->size[axis]; k++)
      lines[axis][k] = (double)random_int(1, 64);
  }
  const paraconv_box box = box_of(w->size[0], w->size[1], w->size[2]);
  double *values = SCRATCH(double, volume_of(box));
  FOR_EACH_SAMPLE(at, box) {
    values[index_in(box, at)] = lines[0][at[0]] * lines[1][at[1]] * lines[2][at[2]];
  }
  w->values = values;
  p->kernel.shape = PARACONV_CUSTOM;
  p->kernel.normalize = 1;
  p->plan.input_type = doubles ? PARACONV_FLOAT64 : PARACONV_FLOAT32;
  return p;
}

static void check_parts(const problem *p) {
  const outcome whole = check_problem(p, NULL);
  CHECK_THAT(strstr(whole.report.method, "separable"), "by %s", whole.report.method);
  setup how = random_setup(p);
  how.box = random_box_within(whole.box);
  const outcome part = run_problem(p, &how);
  check_same_bits(p, &whole, &part);
}

TEST_CASES(passes, every_length_adds_its_own_taps_and_no_others, 2 * MOST_TAPS) {
  problem *p = passes_problem(1 + number / 2 * 37 % MOST_TAPS, number % 2);
  p->plan.components = one_in(4) ? 3 : 1;
  random_grid(p, true);
  random_values(p);
  if (one_in(2))
    sprinkle(p, NAN);
  check_parts(p);
}

/* The first cases go through all mixes of the boundaries that change values. */
TEST_CASES(passes, holes_meet_every_boundary, 180) {
  static const paraconv_boundary WALLS[] = {PARACONV_CONSTANT, PARACONV_ANTISYMMETRIC,
                                            PARACONV_RENORMALIZE};
  problem *p = passes_problem(random_int(18, one_in(3) ? MOST_TAPS : 40), number % 2);
  if (one_in(2))
    random_types(p);
  p->plan.output_type = PARACONV_OUTPUT_AUTOMATIC;
  random_grid(p, one_in(3));
  for (int64_t axis = 0, rest = number / 2; axis < 3 && number < 2 * 27 * 2; axis++, rest /= 3)
    p->plan.boundary[axis] = WALLS[rest % 3];
  random_values(p);
  add_holes(p);
  check_parts(p);
}

TEST_CASES(passes, every_type_is_stored_with_its_residual, TYPE_COUNT * 4 * 2) {
  problem *p = passes_problem(random_int(18, 70), false);
  p->plan.input_type = (paraconv_type)(number % TYPE_COUNT);
  p->plan.output_type = (paraconv_output_type)(number / TYPE_COUNT % 4);
  p->plan.components = number % 3 + 1;
  p->residual = number >= TYPE_COUNT * 4;
  random_grid(p, one_in(2));
  random_values(p);
  check_parts(p);
}

/* More rows than one block of a GPU streams through. */
TEST_CASES(passes, long_columns_are_cut, 4) {
  problem *p = new_problem(3, number % 2 ? 40000 : 3, number % 2 ? 1 : 20000);
  use_box(p, 21);
  p->kernel.width[0] = 3;
  p->kernel.width[1] = number % 2 ? 21 : 3;
  random_values(p);
  if (number >= 2)
    add_holes(p);
  check_parts(p);
}
