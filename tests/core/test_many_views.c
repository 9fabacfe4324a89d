/* An input in hundreds of views, which the engine finds through a tree. */
#include "grid.h"

enum { EDGE = 24, CUTS = 6, STEP = EDGE / CUTS, VIEWS = 2 * CUTS * CUTS * CUTS };

static void destroy_plan(void *plan) { paraconv_plan_destroy(plan); }

static float *filtered(const paraconv_plan *plan, const paraconv_view *views, int64_t count,
                       paraconv_status expected) {
  const paraconv_box box = box_of(EDGE, EDGE, EDGE);
  float *result = SCRATCH(float, 2 * volume_of(box));
  const paraconv_job job = {.struct_size = sizeof job,
                            .box = box,
                            .input = {views, count},
                            .result = paraconv_dense_view(result, PARACONV_FLOAT32, box, 2)};
  CHECK_FAILS(paraconv_execute(shared_context(), plan, &job, NULL, LAST_ERROR), expected,
              expected == PARACONV_OK ? "" : "do not cover");
  return result;
}

TEST_CASES(tiles, shuffled_views_give_the_bits_of_one_and_the_first_counts, 6) {
  const paraconv_box box = box_of(EDGE, EDGE, EDGE);
  const paraconv_kernel_options gaussian = {.struct_size = sizeof gaussian, .sigma = {1, 1, 1}};
  const paraconv_plan_options options = {.struct_size = sizeof options,
                                         .domain = box,
                                         .components = 2,
                                         .boundary = {PARACONV_PERIODIC}};
  paraconv_kernel *kernel = NULL;
  paraconv_plan *plan = NULL;
  CHECK_OK(paraconv_kernel_create(&gaussian, &kernel, LAST_ERROR));
  CHECK_OK(paraconv_plan_create(kernel, &options, &plan, LAST_ERROR));
  paraconv_kernel_destroy(kernel);
  at_end_of_case(destroy_plan, plan);

  const int64_t count = 2 * volume_of(box);
  float *values = SCRATCH(float, count);
  for (int64_t i = 0; i < count; i++)
    values[i] = (float)random_real(-1, 1);
  const paraconv_view whole = paraconv_dense_view(values, PARACONV_FLOAT32, box, 2);
  paraconv_view *views = SCRATCH(paraconv_view, VIEWS + 1);
  for (int64_t i = 0; i < VIEWS; i++) {
    paraconv_view view = whole;
    for (int64_t axis = 0, rest = i / 2; axis < 3; axis++, rest /= CUTS) {
      view.box.begin[axis] = rest % CUTS * STEP;
      view.box.end[axis] = min_of(view.box.begin[axis] + STEP + number % 2, EDGE);
    }
    view.first_component = i % 2, view.components = 1;
    view.data = values + 2 * index_in(box, view.box.begin) + i % 2;
    view.version = number < 2 ? 0 : random_bits() | 1;
    const int64_t place = random_int(0, i);
    views[i] = views[place];
    views[place] = view;
  }
  views[VIEWS] = paraconv_dense_view(SCRATCH(float, count), PARACONV_FLOAT32, box, 2);

  const float *expected = filtered(plan, &whole, 1, PARACONV_OK);
  for (int again = 0; again < 2; again++) { /* then some are kept on a GPU */
    const float *found = filtered(plan, views, VIEWS + 1, PARACONV_OK);
    for (int64_t i = 0; i < count; i++)
      CHECK(found[i] == expected[i]);
  }
  filtered(plan, views + 1, VIEWS - 1, PARACONV_INVALID);
}
