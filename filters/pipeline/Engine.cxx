#include "pipeline/Engine.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

namespace paraconv {
namespace {

using Context = std::unique_ptr<paraconv_context, Destroyer<paraconv_context_destroy>>;

Context NewContext(const paraconv_context_options *options) {
  paraconv_context *context = nullptr;
  Call(paraconv_context_create, options, &context);
  return Context(context);
}

// -1 for the CPU. A host's first rank gets the first GPU, which is known without starting CUDA.
int GpuOf(const paraconv_context_options &options) {
  int32_t visible = 1;
  int32_t gpu = -1;
  int32_t sharers = 0;
  if (options.device != PARACONV_DEVICE_CPU)
    Call(paraconv_place, &options.placement, visible, &gpu, &sharers);
  if (gpu >= 0 && options.placement.rank_in_host > 0) {
    paraconv_gpu_count(&visible, nullptr);
    Call(paraconv_place, &options.placement, visible, &gpu, &sharers);
  }
  return gpu;
}

} // namespace

// The context of one device, and what each engine wants of it. It lasts as long as any does.
class SharedContext {
public:
  struct Claim {
    int64_t Limit;
    std::vector<uint64_t> Versions;
  };

  static std::shared_ptr<SharedContext> Of(int gpu) {
    static std::mutex lock;
    static std::map<int, std::weak_ptr<SharedContext>> all;
    const std::lock_guard guard(lock);
    std::shared_ptr<SharedContext> shared = all[gpu].lock();
    if (!shared)
      all[gpu] = shared = std::make_shared<SharedContext>();
    return shared;
  }

  void Join(const Engine *engine, Claim claim) {
    const std::lock_guard guard(this->Lock);
    this->Wanted.reserve(this->Wanted.size() + claim.Versions.size());
    this->Claims[engine] = std::move(claim);
    this->ListWanted();
  }

  void Leave(const Engine *engine) noexcept {
    const std::lock_guard guard(this->Lock);
    this->Claims.erase(engine);
    this->ListWanted();
  }

  // False if the context is at work. Waiting for it could last for ever: an observer of one
  // filter's progress may update another, or need a lock that the waiting thread holds.
  bool TryRun(paraconv_context_options options, const Engine::Work &work) {
    std::unique_lock guard(this->Lock);
    if (this->Busy)
      return false;
    this->Reconcile(options);
    Call(paraconv_context_configure, this->Library.get(), &options);
    this->Busy = true;
    guard.unlock();
    paraconv_error error{};
    const paraconv_status status = work(this->Library.get(), &error);
    guard.lock();
    this->Busy = false;
    this->FreeUnwanted();
    Check(status, error);
    return true;
  }

private:
  // Keeps one filter's settings from costing the others their inputs. A new number of threads
  // would restart the context. Filters with the same limit share it, and other limits add to it.
  void Reconcile(paraconv_context_options &options) {
    if (options.threads && (!this->Threads || options.threads < this->Threads))
      this->Threads = options.threads;
    options.threads = this->Threads;
    options.keep_old_versions = 1;
    std::set<int64_t> counted{options.memory_limit};
    for (const auto &[engine, claim] : this->Claims)
      if (counted.insert(claim.Limit).second)
        options.idle_limit =
            claim.Limit ? std::min(options.idle_limit + claim.Limit, Unlimited) : Unlimited;
  }

  // Does not allocate, as Join has reserved the room.
  void ListWanted() {
    this->Wanted.clear();
    for (const auto &[engine, claim] : this->Claims)
      this->Wanted.insert(this->Wanted.end(), claim.Versions.begin(), claim.Versions.end());
    this->WantedChanged = true;
    this->FreeUnwanted();
  }

  void FreeUnwanted() {
    if (this->Busy || !this->WantedChanged)
      return;
    paraconv_context_keep_only(this->Library.get(), this->Wanted.data(),
                               static_cast<int64_t>(this->Wanted.size()), nullptr);
    this->WantedChanged = false;
  }

  static constexpr int64_t Unlimited = INT64_MAX / 2;

  std::mutex Lock; // guards all below, but for the context while it is busy
  Context Library = NewContext(nullptr);
  bool Busy = false;
  std::map<const Engine *, Claim> Claims;
  std::vector<uint64_t> Wanted; // the versions of all claims
  bool WantedChanged = false;
  int32_t Threads = 0;
};

Engine::~Engine() {
  if (this->Shared)
    this->Shared->Leave(this);
}

void Engine::Prepare(paraconv_context_options options, const std::vector<uint64_t> &versions) {
  options.struct_size = sizeof options;
  const std::shared_ptr<SharedContext> shared = SharedContext::Of(GpuOf(options));
  shared->Join(this, {options.memory_limit, versions});
  if (this->Shared && this->Shared != shared)
    this->Shared->Leave(this);
  this->Shared = shared;
  this->Options = options;
}

void Engine::Run(const Work &work) {
  if (!this->Shared->TryRun(this->Options, work))
    Call(work, NewContext(&this->Options).get());
}

void Engine::Copy(const std::vector<paraconv_copy> &copies) {
  this->Run([&](paraconv_context *context, paraconv_error *error) {
    return paraconv_copy_fields(context, copies.data(), static_cast<int64_t>(copies.size()), error);
  });
}

paraconv_mesh *Engine::CreateMesh(const paraconv_transport *transport,
                                  const paraconv_mesh_options &options) {
  paraconv_mesh *mesh = nullptr;
  this->Run([&](paraconv_context *context, paraconv_error *error) {
    return paraconv_mesh_create(transport, context, &options, &mesh, error);
  });
  return mesh;
}

template <class Function>
paraconv_report Engine::Reported(Function function) {
  paraconv_report report{};
  report.struct_size = sizeof report;
  this->Run([&](paraconv_context *context, paraconv_error *error) {
    return function(context, &report, error);
  });
  return report;
}

paraconv_report Engine::Execute(const paraconv_transport *transport, paraconv_mesh *mesh,
                                const paraconv_plan *plan, const paraconv_job &job) {
  return this->Reported([&](paraconv_context *context, auto... rest) {
    return paraconv_mesh_execute(transport, context, mesh, plan, &job, rest...);
  });
}

paraconv_report Engine::Execute(const paraconv_transport *transport, const paraconv_plan *plan,
                                const paraconv_job &job) {
  return this->Reported([&](paraconv_context *context, auto... rest) {
    return paraconv_execute_collective(transport, context, plan, &job, rest...);
  });
}

paraconv_report Engine::Execute(const paraconv_plan *plan, const paraconv_job &job) {
  return this->Reported([&](paraconv_context *context, auto... rest) {
    return paraconv_execute(context, plan, &job, rest...);
  });
}

} // namespace paraconv
