// Filters' engines come, work and go on several threads, and none waits for another's job.
#include "pipeline/Engine.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <thread>

using namespace paraconv;

namespace {

constexpr int Threads = 3;
constexpr int Rounds = 20;
constexpr int Side = 48;
constexpr paraconv_box Domain{{0, 0, 0}, {Side, Side, Side}};

std::atomic<int> Arrivals;

// Holds each job at its start until all threads have one.
int Meet(void *round, double fraction) {
  if (fraction == 0)
    for (Arrivals++; Arrivals < Threads * (*static_cast<int *>(round) + 1);)
      std::this_thread::yield();
  return 0;
}

// A failure ends the program, as the other threads would wait for this one.
// NOLINTNEXTLINE(bugprone-exception-escape)
bool Work(const paraconv_plan *plan, paraconv_device device, int thread) noexcept {
  std::vector<float> input(size_t{Side} * Side * Side);
  std::vector<float> result(input.size());
  std::unique_ptr<Engine> engine;
  bool right = true;
  for (int round = 0; round < Rounds; round++) {
    if (round % Threads == thread || !engine)
      engine = std::make_unique<Engine>();
    const int value = 1 + thread + Threads * (round / 2);
    std::fill(input.begin(), input.end(), value);
    paraconv_view view = paraconv_dense_view(input.data(), PARACONV_FLOAT32, Domain, 1);
    view.version = value;
    paraconv_context_options options{};
    options.device = device;
    options.memory_limit = int64_t{thread} << 20;
    engine->Prepare(options, {view.version});
    paraconv_job job{};
    job.struct_size = sizeof job;
    job.box = Domain;
    job.input = {&view, 1};
    job.result = paraconv_dense_view(result.data(), PARACONV_FLOAT32, Domain, 1);
    job.progress = Meet;
    job.progress_user = &round;
    right &= (engine->Execute(plan, job).gpu >= 0) == (device == PARACONV_DEVICE_GPU);
    for (const float mean : result)
      right &= std::abs(mean - value) < 1e-3;
  }
  return right;
}

bool WorkOnAllThreads(paraconv_device device) {
  paraconv_kernel_options gaussian{};
  gaussian.struct_size = sizeof gaussian;
  std::fill_n(gaussian.sigma, 3, 1);
  paraconv_plan_options options{};
  options.struct_size = sizeof options;
  options.domain = Domain;
  paraconv_kernel *kernel = nullptr;
  paraconv_plan *plan = nullptr;
  Call(paraconv_kernel_create, &gaussian, &kernel);
  Call(paraconv_plan_create, kernel, &options, &plan);
  std::vector<std::future<bool>> workers(Threads);
  for (int thread = 0; thread < Threads; thread++)
    workers[thread] = std::async(std::launch::async, Work, plan, device, thread);
  bool right = true;
  for (auto &worker : workers)
    right &= worker.get();
  paraconv_plan_destroy(plan);
  paraconv_kernel_destroy(kernel);
  return right;
}

} // namespace

int main(int argc, char **argv) try {
  const bool onGpu = argc > 1 && std::string(argv[1]) == "gpu";
  int32_t count = 0;
  if (onGpu && paraconv_gpu_count(&count, nullptr) != PARACONV_OK) {
    const char *required = std::getenv("PARACONV_REQUIRE_GPU");
    return required && std::string(required) == "1" ? 1 : 77;
  }
  if (!WorkOnAllThreads(onGpu ? PARACONV_DEVICE_GPU : PARACONV_DEVICE_CPU))
    throw Failure("A result is wrong, or came from the wrong device.");
  return 0;
} catch (const std::exception &exception) {
  std::puts(exception.what());
  return 1;
}
