// Where each rank runs, and this rank's share of its host.
#ifndef PARACONV_FILTERS_HOSTS_H
#define PARACONV_FILTERS_HOSTS_H

#include <paraconv.h>

#include <string>
#include <vector>

namespace paraconv {

struct RankHost {
  std::string Host;
  bool SeesAllGpus = true;
  std::string VisibleGpus;
  std::vector<int32_t> Cores;

  template <class Archive>
  void Visit(Archive &archive) {
    archive(this->Host, this->SeesAllGpus, this->VisibleGpus, this->Cores);
  }
};

RankHost ThisHost();

// Sets the placement and the threads of `options`, whose limits per host are already set.
void ShareHost(const std::vector<RankHost> &processes, int rank, paraconv_context_options &options);

} // namespace paraconv

#endif
