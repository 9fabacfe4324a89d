// Which way is up for blocks on the globe, and which level each sample is on.
#ifndef PARACONV_FILTERS_LEVELS_H
#define PARACONV_FILTERS_LEVELS_H

#include "mesh/Measures.h"

namespace paraconv {

// Some of a block's cells, or of a cloud's points, vote on whether it lies on shells round the
// origin. The leads of all blocks add up; without one, x and y are degrees.
int64_t LeadOfShells(const Shape &shape);

// The heights that surfaces, or the floors and roofs of volumes, take up. Each stretch is a level.
struct Strata {
  int Dimension = 0; // only the highest cells count
  std::vector<std::array<double, 2>> Stretches;

  void Add(const Strata &more);

  template <class Archive>
  void Visit(Archive &archive) {
    archive(this->Dimension, this->Stretches);
  }
};

// Of a block whose points' levels are still heights.
Strata StrataOf(const Shape &shape, const Measures &found);

// Turns those heights into numbers, but for a cloud's, and gives the cells theirs. `strata` are of
// all blocks.
void NumberLevels(const Shape &shape, const Strata &strata, Measures &found);

} // namespace paraconv

#endif
