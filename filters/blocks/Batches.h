// Joins small boxes into large ones, since a job costs as much as thousands of its samples.
#ifndef PARACONV_FILTERS_BATCHES_H
#define PARACONV_FILTERS_BATCHES_H

#include "blocks/Box.h"

#include <vector>

namespace paraconv {

// Members whose boxes fill `Hull`.
struct Batch {
  Box Hull{};
  std::vector<size_t> Members;
};

// Whether it is quicker to copy so many values than to give them a job of their own.
bool IsSmall(int64_t values);

// Takes a batch for each member, for fields of up to so many components.
std::vector<Batch> Joined(std::vector<Batch> batches, int components);

} // namespace paraconv

#endif
