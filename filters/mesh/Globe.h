// A block as a part of the globe: its longitudes and latitudes, its levels, and its areas.
#ifndef PARACONV_FILTERS_GLOBE_H
#define PARACONV_FILTERS_GLOBE_H

#include "blocks/Lattice.h"
#include "mesh/Measures.h"
#include "mesh/Planet.h"

namespace paraconv {

// How many of a block's cells, or of a cloud's points, speak for each way to read it. The counts of
// all blocks add up.
struct Votes {
  int64_t All = 0, OnShells = 0, OnPlanes = 0;

  void Add(const Votes &more);
  bool Shells() const { return this->OnShells > this->All * 9 / 10; }
  bool Layered() const { return this->Shells() || this->OnPlanes > this->All * 9 / 10; }
};

Votes VotesOf(const Shape &shape);

// `grid` is that of a structured block's lattice, in the block's indices.
Measures MeasureOnGlobe(const Shape &shape, const Geometry &grid, const Planet &planet,
                        const Votes &votes);

} // namespace paraconv

#endif
