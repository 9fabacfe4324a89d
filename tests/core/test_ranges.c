/* The ranges that jobs and copies give, against a scan of what they wrote. */
#include "buffer.h"
#include "device.h"

#include <paraconv_exchange.h>

static const int64_t COMPONENTS[] = {1, 1, 2, 3, 4, 6, 9, 17, 256};

static void widen(paraconv_range *range, double value, bool finite) {
  range->all[0] = fmin(range->all[0], value), range->all[1] = fmax(range->all[1], value);
  if (finite)
    range->finite[0] = fmin(range->finite[0], value),
    range->finite[1] = fmax(range->finite[1], value);
}

static void check_ranges(const paraconv_range *found, const double *values, int64_t samples,
                         int64_t components, const uint8_t *skipped) {
  paraconv_range *expected = SCRATCH(paraconv_range, components + 1);
  for (int64_t c = 0; c <= components; c++)
    expected[c] = (paraconv_range){{INFINITY, -INFINITY}, {INFINITY, -INFINITY}};
  for (int64_t i = 0; i < samples; i++) {
    if (skipped && skipped[i] & 2)
      continue;
    double sum = 0;
    for (int64_t c = 0; c < components; c++) {
      const double value = values[i * components + c];
      const volatile double square = value * value; /* never fused with the sum */
      sum += square;
      widen(&expected[c], value, isfinite(value));
    }
    widen(&expected[components], sqrt(sum), isfinite(sum));
  }
  for (int64_t c = 0; c < components + (components > 1); c++)
    for (int end = 0; end < 2; end++)
      CHECK_THAT(found[c].all[end] == expected[c].all[end] &&
                     found[c].finite[end] == expected[c].finite[end],
                 "end %d of range %" PRId64 " is %g and %g, not %g and %g", end, c,
                 found[c].all[end], found[c].finite[end], expected[c].all[end],
                 expected[c].finite[end]);
}

static paraconv_view random_field(int64_t number) {
  const paraconv_type type = (paraconv_type)(number % 2 ? number / 2 % TYPE_COUNT : number / 2 % 2);
  const int64_t components = RANDOM_OF(COMPONENTS), most = components > 9 ? 9 : 60;
  const paraconv_box box =
      one_in(5) ? box_of(random_int(2, 100 * most), 1, 1)
                : box_of(random_int(2, 2 * most), random_int(1, most), random_int(1, most / 2));
  const int64_t count = volume_of(box) * components;
  void *values = scratch(count, TYPES[type].size);
  const double low = fmax(TYPES[type].least, -1e18), high = fmin(TYPES[type].most, 1e18);
  for (int64_t i = 0; i < count; i++)
    store_value(values, type, i, floor(random_real(low, high)));
  const double odd[] = {NAN, INFINITY, -INFINITY, TYPES[type].most / 2};
  for (int64_t i = is_integer(type) ? 0 : random_int(0, 4); i > 0; i--)
    store_value(values, type, random_int(0, count - 1), RANDOM_OF(odd));
  for (int64_t i = !is_integer(type) && one_in(8) ? 0 : count; i < count; i += components)
    store_value(values, type, i, NAN);
  return paraconv_dense_view(values, type, box, components);
}

static void destroy_plan(void *plan) { paraconv_plan_destroy(plan); }

static paraconv_plan *smoothing_of(const paraconv_view *input) {
  const paraconv_kernel_options box = {
      .struct_size = sizeof box, .shape = PARACONV_BOX, .width = {3, 3, 3}};
  const paraconv_plan_options options = {.struct_size = sizeof options,
                                         .domain = input->box,
                                         .input_type = input->type,
                                         .components = input->components,
                                         .output_type = PARACONV_OUTPUT_SAME_AS_INPUT};
  paraconv_kernel *kernel = NULL;
  paraconv_plan *plan = NULL;
  CHECK_OK(paraconv_kernel_create(&box, &kernel, LAST_ERROR));
  const paraconv_status status = paraconv_plan_create(kernel, &options, &plan, LAST_ERROR);
  paraconv_kernel_destroy(kernel);
  CHECK_OK(status);
  at_end_of_case(destroy_plan, plan);
  return plan;
}

TEST_CASES(ranges, a_job_gives_those_of_its_outputs_for_any_tiles_and_layout, 120) {
  const paraconv_view input = random_field(number);
  const paraconv_plan *plan = smoothing_of(&input);
  paraconv_plan_info info = {.struct_size = sizeof info};
  CHECK_OK(paraconv_plan_describe(plan, &info, LAST_ERROR));
  paraconv_context *context = shared_context();
  if (one_in(3)) {
    const paraconv_context_options small = {.struct_size = sizeof small,
                                            .device = back_end(),
                                            .threads = 3,
                                            .memory_limit = input.components * (64 << 10)};
    CHECK_OK(paraconv_context_create(&small, &context, LAST_ERROR));
    at_end_of_case(destroy_context, context);
  }
  paraconv_box box = input.box;
  box.begin[0] = random_int(0, 1);
  const bool on_device = on_gpu() && one_in(2);
  void *stream = on_device ? device_stream() : NULL;
  buffer buffers[2];
  paraconv_range *ranges[2];
  for (int i = 0; i < 2; i++) {
    buffers[i] = new_buffer(i ? info.residual_type : info.result_type, input.box, input.components,
                            (layout)random_int(0, LAYOUT_COUNT - 1));
    buffers[i].view.memory = on_device ? PARACONV_MEMORY_DEVICE : PARACONV_MEMORY_HOST;
    ranges[i] =
        i || number % 3 ? SCRATCH(paraconv_range, input.components + (input.components > 1)) : NULL;
  }
  buffers_submit(buffers, 2, stream);
  const paraconv_output outputs[] = {{"result", buffers[0].view}, {"residual", buffers[1].view}};
  const paraconv_job job = {.struct_size = sizeof job,
                            .box = box,
                            .input = {&input, 1},
                            .stream = stream,
                            .outputs = outputs,
                            .output_count = 2,
                            .ranges = ranges};
  CHECK_OK(paraconv_execute(context, plan, &job, NULL, LAST_ERROR));
  for (int i = 0; i < 2; i++) {
    buffer_fetch(&buffers[i], stream);
    if (ranges[i])
      check_ranges(ranges[i], buffer_take(&buffers[i], box), volume_of(box), input.components,
                   NULL);
  }
}

TEST_CASES(ranges, copies_give_those_of_the_samples_that_are_not_flagged, 60) {
  paraconv_view sources[3];
  paraconv_copy copies[3];
  for (int i = 0; i < 3; i++) {
    sources[i] = random_field(number + i);
    const paraconv_view *source = &sources[i];
    const int64_t samples = volume_of(source->box);
    uint8_t *flags = one_in(2) ? SCRATCH(uint8_t, samples) : NULL;
    for (int64_t at = 0; flags && at < samples; at++)
      flags[at] = (uint8_t)random_int(0, 3);
    copies[i] = (paraconv_copy){
        {source, 1}, *source, SCRATCH(paraconv_range, source->components + 1), flags, 2};
    copies[i].target.data = scratch(samples * source->components, TYPES[source->type].size);
  }
  CHECK_OK(paraconv_copy_fields(number % 4 ? shared_context() : NULL, copies, 3, LAST_ERROR));
  for (int i = 0; i < 3; i++) {
    const paraconv_view *source = &sources[i];
    const int64_t count = volume_of(source->box) * source->components;
    CHECK(!memcmp(copies[i].target.data, source->data, (size_t)(count * TYPES[source->type].size)));
    double *values = SCRATCH(double, count);
    for (int64_t at = 0; at < count; at++)
      values[at] = load_value(source->data, source->type, at);
    check_ranges(copies[i].ranges, values, volume_of(source->box), source->components,
                 copies[i].flags);
  }
}

TEST(ranges, too_many_components_are_refused) {
  enum { COUNT = PARACONV_MAX_RANGED_COMPONENTS + 1 };
  const paraconv_view input =
      paraconv_dense_view(SCRATCH(float, COUNT), PARACONV_FLOAT32, box_of(1, 1, 1), COUNT);
  paraconv_output result = {"result", input};
  result.view.data = SCRATCH(float, COUNT);
  paraconv_range *ranges = SCRATCH(paraconv_range, COUNT + 1);
  const paraconv_job job = {.struct_size = sizeof job,
                            .box = input.box,
                            .input = {&input, 1},
                            .outputs = &result,
                            .output_count = 1,
                            .ranges = &ranges};
  CHECK_FAILS(paraconv_execute(shared_context(), smoothing_of(&input), &job, NULL, LAST_ERROR),
              PARACONV_LIMIT, "256 components");
  const paraconv_copy scan = {.target = input, .ranges = ranges};
  CHECK_FAILS(paraconv_copy_fields(NULL, &scan, 1, LAST_ERROR), PARACONV_LIMIT, "256 components");
}
