/* Linked round the release's suite, this prints a hash of each output that the suite reads. */
#include "buffer.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names.
__typeof__(paraconv_context_create) __real_paraconv_context_create;
__typeof__(paraconv_context_configure) __real_paraconv_context_configure;
__typeof__(paraconv_execute) __real_paraconv_execute;
__typeof__(buffer_take) __real_buffer_take;

extern _Thread_local bool is_low_pass_ratio, is_cpu_fft;

/* Of the last job on this thread; NULL if it failed. */
static _Thread_local const char *kind;

/* An FFT's bits follow the tiles, and those the threads, so the machine must not choose them. */
static const paraconv_context_options *with_threads(const paraconv_context_options *options) {
  static _Thread_local paraconv_context_options fixed;
  if (!options || options->threads)
    return options;
  fixed = *options;
  fixed.threads = 2;
  return &fixed;
}

paraconv_status __wrap_paraconv_context_create(const paraconv_context_options *options,
                                               paraconv_context **context, paraconv_error *error) {
  return __real_paraconv_context_create(with_threads(options), context, error);
}

paraconv_status __wrap_paraconv_context_configure(paraconv_context *context,
                                                  const paraconv_context_options *options,
                                                  paraconv_error *error) {
  return __real_paraconv_context_configure(context, with_threads(options), error);
}

static bool is_wide(const paraconv_plan *plan) {
  paraconv_plan_info info = {.struct_size = sizeof info};
  paraconv_plan_describe(plan, &info, NULL);
  return max_of(info.taps[0], max_of(info.taps[1], info.taps[2])) >= 65;
}

paraconv_status __wrap_paraconv_execute(paraconv_context *context, const paraconv_plan *plan,
                                        const paraconv_job *job, paraconv_report *report,
                                        paraconv_error *error) {
  const paraconv_status status = __real_paraconv_execute(context, plan, job, report, error);
  kind = status != PARACONV_OK        ? NULL
         : job->stress.data           ? "stress"
         : is_low_pass_ratio          ? "low_pass_ratio"
         : is_wide(plan)              ? "wide"
         : is_cpu_fft                 ? "cpu_fft"
         : report && report->used_fft ? "fft"
                                      : "direct";
  if (kind && report && report->device[0])
    printf("device %s\n", report->device);
  return status;
}

double *__wrap_buffer_take(buffer *b, paraconv_box box) {
  double *values = __real_buffer_take(b, box);
  uint64_t hash = 0;
  for (int64_t i = 0; i < volume_of(box) * b->view.components; i++) {
    uint64_t bits = 1; /* all NaN are alike */
    if (!isnan(values[i]))
      memcpy(&bits, &values[i], sizeof bits);
    hash = (hash ^ bits) * UINT64_C(0x9e3779b97f4a7c15);
    hash ^= hash >> 29;
  }
  if (kind)
    printf("hash %s %" PRIx64 "\n", kind, hash);
  return values;
}
// NOLINTEND(bugprone-reserved-identifier)
