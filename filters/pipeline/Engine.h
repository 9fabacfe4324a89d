// The library's context, as a filter holds it from one update to the next.
#ifndef PARACONV_FILTERS_ENGINE_H
#define PARACONV_FILTERS_ENGINE_H

#include "blocks/Failure.h"

#include <memory>
#include <vector>

namespace paraconv {

class Engine {
public:
  // Before an update's jobs. Of the inputs that this filter left on the device, only those with
  // the listed `versions` are still of use.
  void Prepare(paraconv_context_options options, const std::vector<uint64_t> &versions);
  paraconv_report Execute(const paraconv_plan *plan, const paraconv_job &job);

private:
  std::unique_ptr<paraconv_context, Destroyer<paraconv_context_destroy>> Context;
};

} // namespace paraconv

#endif
