/* The subfilter stress, energy and flux that a problem should give. */
#include "reference.h"

static const int PAIRS[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {1, 2}, {0, 2}};

/* Returns the largest product that was summed. */
static double fill_stress(const problem *p, const reference_kernel *kernel, expectation *e) {
  const padded u[3] = {pad(p, kernel, 0), pad(p, kernel, 1), pad(p, kernel, 2)};
  const double *density = convolve(p, kernel, u[0].weight, false);
  const double *valid = convolve(p, kernel, u[0].mask, false);
  const double *velocity = e->values[RESULT];
  double speed = 0;
  for (int pair = 0; pair < 6; pair++) {
    const int a = PAIRS[pair][0];
    const int b = PAIRS[pair][1];
    const double *products = convolve_weighted(p, kernel, &u[a], u[b].values);
    speed = fmax(speed, largest_finite(u[a].values, volume_of(u[a].box)));
    FOR_EACH_SAMPLE(at, e->box) {
      const int64_t i = index_in(e->box, at);
      const double stress =
          (products[i] - density[i] * velocity[3 * i + a] * velocity[3 * i + b]) / valid[i];
      e->values[STRESS][6 * i + pair] = is_blanked(p, index_in(p->plan.domain, at)) ? 0 : stress;
    }
  }
  return speed * speed * largest_finite(u[0].weight, volume_of(u[0].box));
}

/* The samples and weights of a second-order difference at `index`, counted from the domain's
 * first. Returns how many samples. */
static int difference_at(const problem *p, paraconv_box box, int axis, int64_t index,
                         int64_t samples[3], double weights[3]) {
  const paraconv_boundary rule = p->plan.boundary[axis];
  const bool wraps = rule == PARACONV_PERIODIC || rule == PARACONV_PERIODIC_SHARED_END;
  const int64_t first = box.begin[axis] - p->plan.domain.begin[axis];
  const int count = wraps && !is_flat(p, axis) ? 3 : (int)min_of(size_of(box, axis), 3);
  if (count == 1)
    return 0;
  const int64_t start =
      wraps ? index - 1 : max_of(first, min_of(index - 1, first + size_of(box, axis) - count));
  double x[3] = {0};
  for (int i = 0; i < count; i++) {
    samples[i] = image_of(p, axis, start + i).index;
    x[i] = i == 0 ? 0 : x[i - 1] + step_after(p, axis, start + i - 1);
  }
  for (int i = 0; i < count; i++) { /* the slopes of Lagrange's polynomials */
    const double next = x[(i + 1) % count];
    const double other = x[(i + 2) % count];
    weights[i] = count == 2
                     ? 1 / (x[i] - next)
                     : (2 * x[index - start] - next - other) / (x[i] - next) / (x[i] - other);
  }
  return count;
}

/* Fills the world gradient [component][world axis], and returns by how much it can be off. */
static double gradient_at(const problem *p, const expectation *e, const int64_t at[3],
                          double gradient[3][3]) {
  const bool rotated = largest_finite(p->plan.direction, 9) > 0;
  double bound = 0;
  for (int axis = 0; axis < 3; axis++) {
    int64_t samples[3];
    double weights[3];
    const int64_t origin = p->plan.domain.begin[axis];
    for (int i = difference_at(p, e->box, axis, at[axis] - origin, samples, weights); i-- > 0;) {
      int64_t from[3] = {at[0], at[1], at[2]};
      from[axis] = origin + samples[i];
      for (int c = 0; c < 3; c++) {
        const int64_t value = 3 * index_in(e->box, from) + c;
        bound += fabs(weights[i]) * e->filled_bounds[value];
        for (int world = 0; world < 3; world++)
          gradient[c][world] += weights[i] * e->filled[value] *
                                (rotated ? p->plan.direction[3 * world + axis] : world == axis);
      }
    }
  }
  return bound;
}

static void fill_flux(const problem *p, const int64_t at[3], expectation *e) {
  const int64_t i = index_in(e->box, at);
  double gradient[3][3] = {{0}};
  const double gradient_bound = gradient_at(p, e, at, gradient);
  for (int pair = 0; pair < 6; pair++) {
    const int a = PAIRS[pair][0];
    const int b = PAIRS[pair][1];
    const double strain = a == b ? gradient[a][a] : gradient[a][b] + gradient[b][a];
    const double stress = e->values[STRESS][6 * i + pair];
    e->values[FLUX][i] -= stress * strain;
    e->bounds[FLUX][i] +=
        e->bounds[STRESS][6 * i + pair] * fabs(strain) + fabs(stress) * gradient_bound;
  }
}

void expect_stress(const problem *p, const reference_kernel *kernel, expectation *e) {
  const double gain = kernel_sum(p, kernel, e->box.begin, true);
  double bound = 1e-13 * gain * gain * fill_stress(p, kernel, e);
  if (type_of(p, STRESS) == PARACONV_FLOAT32)
    bound = fmax(bound, 1e-4 * largest_finite(e->values[STRESS], 6 * volume_of(e->box)));
  FOR_EACH_SAMPLE(at, e->box) {
    const int64_t i = index_in(e->box, at);
    const double *stress = e->values[STRESS] + 6 * i;
    for (int pair = 0; pair < 6; pair++)
      e->bounds[STRESS][6 * i + pair] = bound;
    e->values[ENERGY][i] = (stress[0] + stress[1] + stress[2]) / 2;
    e->bounds[ENERGY][i] = 1.5 * bound;
    if (!is_blanked(p, index_in(p->plan.domain, at)))
      fill_flux(p, at, e);
  }
}
