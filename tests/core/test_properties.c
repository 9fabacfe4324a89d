/* Properties that hold whatever the weights are, checked without the direct sum. */
#include "random_problem.h"
#include "reference.h"

/* A linear problem in double. */
static problem *linear_problem(int64_t number) {
  problem *p = random_kernel((family)(number % FAMILY_COUNT), random_axes(), 2 * number + 1);
  p->plan.components = random_int(1, 3);
  random_grid(p, false);
  p->plan.boundary_value = 0;
  random_values(p);
  return p;
}

/* The error that the manual allows each value of the result. */
static double error_bound(const problem *p) {
  const reference_kernel kernel = make_reference_kernel(p);
  return relative_error_bound(p) * kernel_sum(p, &kernel, p->plan.domain.begin, true) *
         largest_finite(p->input, value_count(p));
}

TEST_CASES(properties, linearity, 66) {
  const problem *f = linear_problem(number);
  problem *g = copy_problem(f);
  problem *sum = copy_problem(f);
  random_values(g);
  random_values(sum);
  const double a = random_real(-2, 2);
  for (int64_t i = 0; i < value_count(f); i++)
    sum->input[i] = a * f->input[i] + g->input[i];
  const outcome of_f = run_problem(f, NULL);
  const outcome of_g = run_problem(g, NULL);
  const outcome of_sum = run_problem(sum, NULL);
  const double bound = 2 * (fabs(a) * error_bound(f) + error_bound(g));
  for (int64_t i = 0; i < volume_of(of_f.box) * f->plan.components; i++)
    CHECK(fabs(a * of_f.values[RESULT][i] + of_g.values[RESULT][i] - of_sum.values[RESULT][i]) <=
          bound);
}

static long double inner_product(const double *a, const double *b, int64_t count, bool reversed) {
  long double sum = 0;
  for (int64_t i = 0; i < count; i++)
    sum += (long double)a[i] * b[reversed ? count - 1 - i : i];
  return sum;
}

/* With J the reversal of every axis, the adjoint of a periodic or zero-padded convolution K is
 * J K J. So <K f, J g> = <J f, K g>, for kernels of any shape and parity. */
TEST_CASES(properties, adjointness, 66) {
  problem *f = linear_problem(number);
  f->plan.components = 1;
  for (int axis = 0; axis < 3; axis++)
    f->plan.boundary[axis] = one_in(2) ? PARACONV_PERIODIC : PARACONV_CONSTANT;
  problem *g = copy_problem(f);
  random_values(g);
  const int64_t count = value_count(f);
  const long double left =
      inner_product(run_problem(f, NULL).values[RESULT], g->input, count, true);
  const long double right =
      inner_product(run_problem(g, NULL).values[RESULT], f->input, count, true);
  CHECK(fabsl(left - right) <=
        2.0 * (double)count * error_bound(f) * largest_finite(g->input, count));
}

/* Axis `a` of the result is axis `order[a]` of the original. */
static paraconv_box transposed_box(paraconv_box box, const int order[3]) {
  paraconv_box moved;
  for (int axis = 0; axis < 3; axis++) {
    moved.begin[axis] = box.begin[order[axis]];
    moved.end[axis] = box.end[order[axis]];
  }
  return moved;
}

static double *transposed_values(const double *values, paraconv_box box, int64_t components,
                                 const int order[3]) {
  const paraconv_box moved = transposed_box(box, order);
  double *result = SCRATCH(double, volume_of(box) * components);
  FOR_EACH_SAMPLE(at, box) {
    const int64_t to[3] = {at[order[0]], at[order[1]], at[order[2]]};
    memcpy(result + index_in(moved, to) * components, values + index_in(box, at) * components,
           (size_t)components * sizeof *values);
  }
  return result;
}

static problem *transposed_problem(const problem *p, const int order[3]) {
  problem *moved = copy_problem(p);
  moved->plan.domain = transposed_box(p->plan.domain, order);
  moved->input = transposed_values(p->input, p->plan.domain, p->plan.components, order);
  const paraconv_weights *w = &p->kernel.weights;
  for (int axis = 0; axis < 3; axis++) {
    moved->plan.boundary[axis] = p->plan.boundary[order[axis]];
    moved->kernel.sigma[axis] = p->kernel.sigma[order[axis]];
    moved->kernel.width[axis] = p->kernel.width[order[axis]];
    moved->kernel.derivative_order[axis] = p->kernel.derivative_order[order[axis]];
    moved->kernel.weights.size[axis] = w->size[order[axis]];
  }
  if (w->values)
    moved->kernel.weights.values =
        transposed_values(w->values, box_of(w->size[0], w->size[1], w->size[2]), 1, order);
  return moved;
}

TEST_CASES(properties, transposed_axes_give_the_transposed_result, 66) {
  static const int ORDERS[][3] = {{1, 0, 2}, {2, 1, 0}, {0, 2, 1}, {1, 2, 0}, {2, 0, 1}};
  const int *order = RANDOM_OF(ORDERS);
  problem *p = linear_problem(number);
  while (p->kernel.weights.levels % 3 != 0) /* such weights follow the grid's axes by themselves */
    p = linear_problem(number);
  const outcome plain = run_problem(p, NULL);
  const outcome moved = run_problem(transposed_problem(p, order), NULL);
  const double *expected =
      transposed_values(plain.values[RESULT], plain.box, p->plan.components, order);
  const double bound = 2 * error_bound(p);
  CHECK(volume_of(plain.box) == volume_of(moved.box));
  for (int64_t i = 0; i < volume_of(plain.box) * p->plan.components; i++)
    CHECK(fabs(moved.values[RESULT][i] - expected[i]) <= bound);
}

TEST_CASES(properties, a_source_stride_of_zero_repeats_a_value, 3) {
  problem *p = new_problem(20, 9, 7);
  paraconv_plan *plan = NULL;
  CHECK_OK(make_plan(p, &plan));
  float *result = SCRATCH(float, value_count(p));
  float *values = SCRATCH(float, value_count(p));
  for (int64_t i = 0; i < value_count(p); i++)
    values[i] =
        i / (int64_t[]){1, 20, 180}[number] % size_of(p->plan.domain, (int)number) ? NAN : 5;
  paraconv_view source = paraconv_dense_view(values, PARACONV_FLOAT32, p->plan.domain, 1);
  source.stride[number] = 0;
  const paraconv_job job = {.struct_size = sizeof job,
                            .box = source.box,
                            .input = {&source, 1},
                            .result = paraconv_dense_view(result, PARACONV_FLOAT32, source.box, 1)};
  CHECK_OK(paraconv_execute(new_context(back_end(), 0), plan, &job, NULL, LAST_ERROR));
  for (int64_t i = 0; i < value_count(p); i++)
    CHECK(fabsf(result[i] - 5) <= 5e-5F);
}
