// A loop over many points or cells. VTK's own is sequential in Debian's build, and knows nothing of
// a rank's share of the cores.
#ifndef PARACONV_FILTERS_THREADS_H
#define PARACONV_FILTERS_THREADS_H

#include <algorithm>
#include <cstdint>
#include <future>
#include <vector>

namespace paraconv {

// Calls body(begin, end) for runs that cover 0 to `count`, of at least `least` items each.
template <class Body>
void ForRuns(int threads, int64_t count, Body body, int64_t least = 1 << 14) {
  const int64_t runs = std::clamp<int64_t>(count / least, 1, threads);
  std::vector<std::future<void>> others;
  for (int64_t run = 1; run < runs; run++)
    others.push_back(
        std::async(std::launch::async, body, count * run / runs, count * (run + 1) / runs));
  body(int64_t{0}, count / runs);
  for (std::future<void> &other : others)
    other.get();
}

} // namespace paraconv

#endif
