/* Direct methods give the same bits however the work is cut or laid out. */
#include "random_problem.h"
#include "reference.h"

static problem *direct_problem(int64_t number) {
  const int64_t choice = number % (FAMILY_COUNT + 3);
  const int64_t variant = number / (FAMILY_COUNT + 3) * 5 + number % 2;
  problem *p = random_problem(choice < FAMILY_COUNT ? (family)choice : MIXED_RADII, variant);
  p->plan.direct_only = 1;
  if (choice == FAMILY_COUNT)
    add_random_masks(p);
  if (choice == FAMILY_COUNT + 1)
    use_world_units(p, true);
  if (choice == FAMILY_COUNT + 2) {
    p->plan.operation = PARACONV_SUBFILTER_STRESS;
    p->plan.components = 3;
    p->residual = false;
    random_values(p);
  }
  if (choice >= FAMILY_COUNT)
    p->plan.output_type = PARACONV_OUTPUT_AUTOMATIC;
  return p;
}

TEST_CASES(tiles, any_box_layout_and_thread_count_gives_the_same_bits, 112) {
  const problem *p = direct_problem(number);
  const outcome whole = run_problem(p, NULL);
  for (int i = 0; i < 3; i++) {
    setup how = random_setup(p);
    how.box = random_box_within(whole.box);
    how.cover = (cover)i;
    const outcome part = run_problem(p, &how);
    check_same_bits(p, &whole, &part);
  }
}

TEST_CASES(tiles, any_memory_limit_gives_the_same_bits, 84) {
  const problem *p = direct_problem(number);
  const outcome whole = run_problem(p, NULL);
  setup how = {.threads = 2};
  const int64_t least = least_memory_limit(p, &how);
  how.memory_limit =
      least + (int64_t)(random_real(0, 0.4) * (double)max_of(whole.report.memory_used - least, 0));
  if (one_in(3) && value_count(p) < 20000)
    how.memory_limit = least;
  const outcome tiled = run_problem(p, &how);
  CHECK(tiled.report.memory_used <= how.memory_limit);
  check_same_bits(p, &whole, &tiled);
}

TEST_CASES(tiles, tiled_fft_keeps_the_bound, 6) {
  problem *p = random_kernel(FFT_SIZED, 7, number);
  p->plan.domain = box_of(70, 48, 40);
  p->plan.components = 1;
  random_values(p);
  if (number >= 4) {
    make_weights_positive(p);
    add_holes(p);
  }
  setup how = {.threads = 2};
  const int64_t least = least_memory_limit(p, &how);
  how.context = new_context(back_end(), 0);
  how.memory_limit = (least + run_problem(p, &how).report.memory_used) / 2;
  how.context = NULL;
  const paraconv_report report = check_problem(p, &how).report;
  CHECK(report.memory_used <= how.memory_limit && report.tiles > 1);
  CHECK_THAT(report.used_fft || strstr(report.notes, "without an FFT"), "no FFT. %s", report.notes);
}

TEST(tiles, a_field_larger_than_the_budget_gives_the_untiled_bits) {
  problem *p = new_problem(128, 128, 128);
  p->input = SCRATCH(double, value_count(p));
  for (int64_t i = 0; i < value_count(p); i++)
    p->input[i] = (double)i;
  const outcome whole = run_problem(p, NULL);
  const outcome tiled = run_problem(p, &(setup){.memory_limit = 4 << 20});
  CHECK(tiled.report.tiles > 1 && tiled.report.memory_used <= 4 << 20);
  check_same_bits(p, &whole, &tiled);
}

GPU_TEST_CASES(tiles, device_views_follow_the_callers_stream, 28) {
  const problem *p = direct_problem(number);
  const outcome host = run_problem(p, NULL);
  setup how = {.source_memory = PARACONV_MEMORY_DEVICE,
               .output_memory = PARACONV_MEMORY_DEVICE,
               .no_report = number / 14 == 0};
  const outcome queued = run_problem(p, &how);
  check_same_bits(p, &host, &queued);
}
