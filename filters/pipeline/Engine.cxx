#include "pipeline/Engine.h"

namespace paraconv {

void Engine::Prepare(paraconv_context_options options, const std::vector<uint64_t> &versions) {
  options.struct_size = sizeof options;
  if (this->Context) {
    Call(paraconv_context_configure, this->Context.get(), &options);
  } else {
    paraconv_context *context = nullptr;
    Call(paraconv_context_create, &options, &context);
    this->Context.reset(context);
  }
  Call(paraconv_context_keep_only, this->Context.get(), versions.data(),
       static_cast<int64_t>(versions.size()));
}

paraconv_report Engine::Execute(const paraconv_plan *plan, const paraconv_job &job) {
  paraconv_report report{};
  report.struct_size = sizeof report;
  Call(paraconv_execute, this->Context.get(), plan, &job, &report);
  return report;
}

} // namespace paraconv
