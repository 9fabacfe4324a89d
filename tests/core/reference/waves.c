/* Fields whose Spectral Cutoff is known. */
#include "reference.h"

/* Mode `mode` of an axis at index i, and its wavenumber over pi. */
static double wave_at(paraconv_boundary rule, int64_t size, int64_t mode, int64_t i,
                      double *number) {
  const bool on_sample = rule == PARACONV_MIRROR || rule == PARACONV_PERIODIC_SHARED_END;
  const bool even = rule == PARACONV_REFLECT || rule == PARACONV_MIRROR;
  *number = (even ? 1 : 2) * (double)mode / (double)(size - on_sample);
  const double phase = rule == PARACONV_REFLECT ? 0.5 : even ? 0 : 0.3;
  return cos(M_PI * *number * ((double)i + phase));
}

problem *two_waves(int64_t number, double **kept) {
  static const paraconv_boundary RULES[] = {PARACONV_PERIODIC, PARACONV_PERIODIC_SHARED_END,
                                            PARACONV_REFLECT, PARACONV_MIRROR};
  problem *p = new_problem(random_int(12, 70), one_in(4) ? 1 : random_int(12, 40),
                           one_in(4) ? 1 : random_int(12, 30));
  p->kernel = (paraconv_kernel_options){sizeof p->kernel, PARACONV_SPECTRAL_CUTOFF,
                                        .width = {2, 2, one_in(3) ? 0 : 2}};
  p->plan.input_type = number % 2 ? PARACONV_FLOAT64 : PARACONV_FLOAT32;
  p->plan.components = 1 + number / 2 % 3;
  for (int axis = 0; axis < 3; axis++)
    p->plan.boundary[axis] = number < 6 ? PARACONV_PERIODIC : RANDOM_OF(RULES);
  p->input = SCRATCH(double, value_count(p));
  *kept = SCRATCH(double, value_count(p));
  FOR_EACH_SAMPLE(at, p->plan.domain) {
    for (int64_t c = 0; c < 2 * p->plan.components; c++) {
      const int64_t index = index_in(p->plan.domain, at) * p->plan.components + c / 2;
      double value = (double)(1 + c), squares = 0;
      for (int axis = 0; axis < 3; axis++) {
        const int64_t size = size_of(p->plan.domain, axis);
        double wavenumber = 0;
        if (size > 1)
          value *= wave_at(p->plan.boundary[axis], size, c % 2 ? (size - 1) / 2 - c / 2 : 1,
                           at[axis] - p->plan.domain.begin[axis], &wavenumber);
        squares += pow(wavenumber * p->kernel.width[axis], 2);
      }
      p->input[index] += value;
      p->input[index] = number % 2 ? p->input[index] : (float)p->input[index];
      (*kept)[index] += squares <= 1 + 1e-9 ? value : 0;
    }
  }
  return p;
}

void check_wave(const problem *p, const double *kept, const double *found, paraconv_box box) {
  const int64_t components = p->plan.components;
  const double bound =
      (p->plan.input_type == PARACONV_FLOAT32 ? 1e-5 : 1e-13) * 4 * (double)components;
  FOR_EACH_SAMPLE(at, box) {
    for (int64_t c = 0; c < components; c++) {
      const double error = found[index_in(box, at) * components + c] -
                           kept[index_in(p->plan.domain, at) * components + c];
      CHECK_THAT(fabs(error) <= bound, "a wave is off by %g", error);
    }
  }
}
