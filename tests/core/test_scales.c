/* The Spectral Cutoff in any layout and memory, and tallies. */
#include "random_problem.h"
#include "reference.h"

#include <paraconv_exchange.h>

TEST_CASES(scales, a_cutoff_keeps_a_long_wave_and_drops_a_short_one, 48) {
  double *kept = NULL;
  problem *p = two_waves(number, &kept);
  setup how = random_setup(p);
  how.memory_limit = 0;
  const outcome found = run_problem(p, &how);
  CHECK(found.info.is_global && (how.no_report || found.report.used_fft));
  check_wave(p, kept, found.values[RESULT], found.box);
}

enum { RESOLVED, SUBFILTER, ENERGY_FLUX, TERMS };

typedef struct sweep {
  problem *p;
  paraconv_plan *plan;
  paraconv_output outputs[TERMS];
} sweep;

static sweep new_sweep(problem *p) {
  sweep s = {p,
             NULL,
             {{.name = "resolved_energy"}, {.name = "subfilter_energy"}, {.name = "energy_flux"}}};
  p->plan.operation_name = "sweep";
  CHECK_OK(make_plan(p, &s.plan));
  return s;
}

static paraconv_status tally(const sweep *s, paraconv_box box, paraconv_tally found[TERMS]) {
  const paraconv_view input =
      paraconv_dense_view(s->p->input, PARACONV_FLOAT64, s->p->plan.domain, 3);
  const paraconv_job job = {sizeof job,
                            box,
                            {&input, 1},
                            .outputs = s->outputs,
                            .output_count = TERMS,
                            .tallies = (paraconv_tally *[]){found, found + 1, found + 2}};
  return paraconv_execute(shared_context(), s->plan, &job, NULL, LAST_ERROR);
}

/* With no filter, the resolved energy is half the square of each sample. */
TEST_CASES(scales, a_tally_is_exact_in_any_order_and_over_all_magnitudes, 12) {
  problem *p = new_problem(random_int(2, 300), random_int(1, 40), random_int(1, 9));
  p->plan.components = 3, p->plan.input_type = PARACONV_FLOAT64;
  use_box(p, 1);
  use_boundary(p, PARACONV_PERIODIC);
  random_values(p);
  const double scale = pow(10, 20 * (double)(number - 6));
  long double sum = 0;
  for (int64_t i = 0; i < value_count(p); i++) {
    p->input[i] = scale * pow(10, random_real(-12, 12));
    sum += (long double)p->input[i] * p->input[i] / 2;
  }
  const sweep s = new_sweep(p);
  paraconv_tally whole[TERMS], joined = {0};
  CHECK_OK(tally(&s, p->plan.domain, whole));
  const double mean = (double)(sum / volume_of(p->plan.domain));
  CHECK_THAT(fabs(paraconv_tally_mean(whole) / mean - 1) < 1e-15, "%g", paraconv_tally_mean(whole));
  CHECK(paraconv_tally_mean(&whole[SUBFILTER]) == 0 && paraconv_tally_negative_share(whole) == 0);
  for (paraconv_box part = p->plan.domain; part.end[0] > 0; part.end[0] = part.begin[0]) {
    paraconv_tally some[TERMS];
    part.begin[0] = random_int(0, part.end[0] - 1);
    CHECK_OK(tally(&s, part, some));
    paraconv_tally_add(&joined, some);
  }
  CHECK(memcmp(&joined, whole, sizeof joined) == 0);
  CHECK(isnan(paraconv_tally_mean(&(const paraconv_tally){0})));
}

TEST(scales, tallies_and_shares_are_refused_where_there_are_none) {
  problem *p = new_problem(8, 7, 6);
  p->plan.components = 3, p->plan.input_type = PARACONV_FLOAT64;
  random_values(p);
  sweep s = new_sweep(p);
  paraconv_tally found[TERMS];
  paraconv_box share;
  CHECK_FAILS(paraconv_plan_share(s.plan, 0, 1, &share, LAST_ERROR), PARACONV_INVALID, "global");
  s.outputs[0].view = paraconv_dense_view(p->input, PARACONV_FLOAT64, p->plan.domain, 1);
  CHECK_FAILS(tally(&s, p->plan.domain, found), PARACONV_INVALID, "comes as a tally");
  p->plan.difference_order = 3;
  CHECK_FAILS(make_plan(p, &s.plan), PARACONV_INVALID, "2, 4 or 6");
  p->plan.difference_order = 0, p->plan.profile_axis = 1, p->plan.domain.end[0] = 20000;
  CHECK_FAILS(make_plan(p, &s.plan), PARACONV_LIMIT, "planes");
}

TEST(scales, default_widths_are_half_octaves_up_to_a_quarter_of_the_length) {
  double widths[PARACONV_MAX_DEFAULT_WIDTHS];
  CHECK(paraconv_sweep_widths(0.5, 32, widths) == 7 && widths[0] == 1 && widths[6] == 8);
  CHECK(paraconv_sweep_widths(1, 2, widths) == 3 && widths[2] == 4);
  CHECK(paraconv_sweep_widths(1, 1e9, widths) == 13 && widths[12] == 128);
  CHECK(paraconv_sweep_widths(0, 8, widths) == 0 && paraconv_sweep_widths(NAN, 8, widths) == 0);
}

TEST(scales, the_spectrum_is_exact_for_a_parabola) {
  const double widths[] = {1, 2, 5, 6};
  double by_wavenumber[4], by_width[4], found[4];
  for (int i = 0; i < 4; i++)
    by_wavenumber[i] = pow(M_PI / widths[i], 2), by_width[i] = 50 - widths[i] * widths[i];
  paraconv_sweep_spectrum(widths, by_wavenumber, 4, found);
  for (int i = 1; i < 4; i++)
    CHECK(fabs(found[i] - 2 * M_PI / widths[i]) < 1e-13);
  paraconv_sweep_spectrum(widths, by_width, 4, found);
  CHECK(fabs(found[0] - 2 / M_PI) < 1e-13);
  paraconv_sweep_spectrum(widths, by_width, 1, found);
  CHECK(isnan(found[0]));
}
