#include "pipeline/Hosts.h"

#include "blocks/Failure.h"

#include <paraconv_exchange.h>

#include <array>
#include <cstdlib>
#include <numeric>
#include <thread>

#include <sched.h>
#include <unistd.h>

namespace paraconv {
namespace {

std::vector<int32_t> UsableCores() {
  std::vector<int32_t> cores;
#ifdef CPU_SETSIZE
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) == 0) {
    for (int core = 0; core < CPU_SETSIZE; core++)
      if (CPU_ISSET(core, &mask))
        cores.push_back(core);
    return cores;
  }
#endif
  cores.resize(std::thread::hardware_concurrency());
  std::iota(cores.begin(), cores.end(), 0);
  return cores;
}

} // namespace

RankHost ThisHost() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const char *visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return {host.data(), !visible, visible ? visible : "", UsableCores()};
}

void ShareHost(const std::vector<RankHost> &processes, int rank,
               paraconv_context_options &options) {
  std::vector<paraconv_process> all;
  all.reserve(processes.size());
  for (const RankHost &process : processes)
    all.push_back({process.Host.c_str(),
                   process.SeesAllGpus ? nullptr : process.VisibleGpus.c_str(),
                   process.Cores.data(), static_cast<int32_t>(process.Cores.size())});
  Call(paraconv_share_host, all.data(), static_cast<int32_t>(all.size()), rank, &options.placement,
       &options.threads);
  // A rank that shares no core leaves the count to the engine.
  if (options.threads == all[rank].core_count)
    options.threads = 0;
}

} // namespace paraconv
