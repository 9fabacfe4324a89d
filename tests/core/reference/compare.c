/* Holds an outcome against its expectation. */
#include "reference.h"

static bool is_acceptable(const expectation *e, paraconv_type type, double got, double expected,
                          double bound) {
  if (isnan(expected) || isinf(expected))
    return !e->exact_infinities ? !isfinite(got) : isnan(expected) ? isnan(got) : got == expected;
  if (is_integer(type))
    return fabs(got - fmin(fmax(expected, TYPES[type].least), TYPES[type].most)) <= 0.5 + bound;
  return fabs(got - expected) <= bound;
}

/* The flux reads its neighbours' results, which lie within two samples or across the domain. */
static bool may_be_nan(const problem *p, const expectation *e, const int64_t at[3], output which,
                       int64_t component) {
  if (which != FLUX)
    return e
        ->borderline[index_in(e->box, at) * p->plan.components + (which < STRESS ? component : 0)];
  bool any = false;
  for (int axis = 0; axis < 3; axis++)
    for (int step = -2; step <= 2; step++) {
      int64_t there[3] = {at[0], at[1], at[2]};
      const int64_t size = size_of(e->box, axis);
      there[axis] = e->box.begin[axis] + (at[axis] - e->box.begin[axis] + 2 * size + step) % size;
      any |= e->borderline[3 * index_in(e->box, there)];
    }
  return any;
}

static void check_values(const problem *p, const expectation *e, const outcome *got, output which) {
  const int64_t components = components_of(p, which);
  const paraconv_type type = type_of(p, which);
  paraconv_box wrong = {{INT64_MAX, INT64_MAX, INT64_MAX}, {INT64_MIN, INT64_MIN, INT64_MIN}};
  int64_t count = 0;
  FOR_EACH_SAMPLE(at, got->box) {
    for (int64_t c = 0; c < components; c++) {
      const int64_t i = index_in(e->box, at) * components + c;
      const double value = got->values[which][index_in(got->box, at) * components + c];
      if (is_acceptable(e, type, value, e->values[which][i], e->bounds[which][i]) ||
          (isnan(value) && may_be_nan(p, e, at, which, c)))
        continue;
      if (count++ < 3)
        printf("  %s[%" PRId64 "] at %" PRId64 " %" PRId64 " %" PRId64
               " is %.17g, expected %.17g within %.3g\n",
               OUTPUT_NAMES[which], c, at[0], at[1], at[2], value, e->values[which][i],
               e->bounds[which][i]);
      for (int axis = 0; axis < 3; axis++) {
        wrong.begin[axis] = min_of(wrong.begin[axis], at[axis]);
        wrong.end[axis] = max_of(wrong.end[axis], at[axis] + 1);
      }
    }
  }
  CHECK_THAT(count == 0,
             "%" PRId64 " of %" PRId64 " values are wrong, within [%" PRId64 ", %" PRId64
             ") [%" PRId64 ", %" PRId64 ") [%" PRId64 ", %" PRId64 ")",
             count, volume_of(got->box) * components, wrong.begin[0], wrong.end[0], wrong.begin[1],
             wrong.end[1], wrong.begin[2], wrong.end[2]);
}

/* What the expected result over a box says of the status and the report's flags. */
typedef struct findings {
  bool nan;
  bool undefined;
  bool saturates;
  bool may_saturate;
} findings;

static findings survey(const problem *p, const expectation *e, paraconv_box box) {
  const type_facts *type = &TYPES[type_of(p, RESULT)];
  findings found = {0};
  FOR_EACH_SAMPLE(at, box) {
    for (int64_t c = 0; c < p->plan.components; c++) {
      const int64_t i = index_in(e->box, at) * p->plan.components + c;
      const double value = e->values[RESULT][i];
      const double bound = e->bounds[RESULT][i];
      const double excess = fmax(type->least - value, value - type->most);
      found.undefined |= e->borderline[i];
      found.nan |= isnan(value) && !is_blanked(p, index_in(p->plan.domain, at));
      found.saturates |= excess > 0.5 + bound;
      found.may_saturate |= excess >= 0.5 - bound;
    }
  }
  return found;
}

static void check_flags(const problem *p, const expectation *e, const findings *found,
                        const paraconv_report *report) {
  CHECK(report->saturated ? found->may_saturate : !found->saturates);
  bool missing = false;
  bool infinite = false;
  for (int64_t i = 0; i < value_count(p); i++) {
    missing |= is_missing(p, i / p->plan.components, i % p->plan.components);
    infinite |= isinf(p->input[i]) != 0;
  }
  if (infinite || p->blank || p->weight) /* these make NaN of their own */
    return;
  if (e->propagates && missing && found->nan)
    CHECK(report->met_missing);
  if (!e->propagates || (!missing && !found->nan && !found->undefined))
    CHECK(!report->met_missing);
}

void check_outcome(const problem *p, const expectation *e, const outcome *got) {
  if (got->status != PARACONV_NAN_IN_INTEGER)
    CHECK_OK(got->status);
  CHECK_THAT(memcmp(&got->info.output_domain, &e->box, sizeof e->box) == 0,
             "the output domain is wrong");
  const findings found = survey(p, e, got->box);
  if (is_integer(type_of(p, RESULT)) &&
      (found.nan || (found.undefined && got->status != PARACONV_OK))) {
    CHECK_FAILS(got->status, PARACONV_NAN_IN_INTEGER, "NaN");
    return;
  }
  CHECK_OK(got->status);
  for (output which = 0; which < OUTPUT_COUNT; which++)
    check_values(p, e, got, which);
  if (got->report.tiles > 0)
    check_flags(p, e, &found, &got->report);
}

outcome check_problem(const problem *p, const setup *how) {
  const outcome got = try_problem(p, how);
  if (got.status != PARACONV_NAN_IN_INTEGER)
    CHECK_OK(got.status);
  const expectation e = expect(p);
  check_outcome(p, &e, &got);
  return got;
}
