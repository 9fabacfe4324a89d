// A filter's use of the library's context, which all filters of the process on one device share.
#ifndef PARACONV_FILTERS_ENGINE_H
#define PARACONV_FILTERS_ENGINE_H

#include "blocks/Failure.h"

#include <paraconv_mesh.h>

#include <functional>
#include <memory>
#include <vector>

namespace paraconv {

class SharedContext;

// Serves one thread at a time. Different engines may serve different threads.
class Engine {
public:
  Engine() = default;
  Engine(const Engine &) = delete;
  Engine &operator=(const Engine &) = delete;
  ~Engine();

  // Before an update's jobs. Of the inputs that this filter left on the device, only those with
  // the listed `versions` are still of use.
  void Prepare(paraconv_context_options options, const std::vector<uint64_t> &versions);
  paraconv_report Execute(const paraconv_plan *plan, const paraconv_job &job);
  // These three are collective.
  paraconv_report Execute(const paraconv_transport *transport, const paraconv_plan *plan,
                          const paraconv_job &job);
  paraconv_mesh *CreateMesh(const paraconv_transport *transport,
                            const paraconv_mesh_options &options);
  paraconv_report Execute(const paraconv_transport *transport, paraconv_mesh *mesh,
                          const paraconv_plan *plan, const paraconv_job &job);
  void Copy(const std::vector<paraconv_copy> &copies);

  using Work = std::function<paraconv_status(paraconv_context *, paraconv_error *)>;

private:
  void Run(const Work &work);
  // Of a call whose last two arguments are its report and its error.
  template <class Function>
  paraconv_report Reported(Function function);

  std::shared_ptr<SharedContext> Shared;
  paraconv_context_options Options{};
};

} // namespace paraconv

#endif
