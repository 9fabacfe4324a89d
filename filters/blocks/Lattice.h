// Finds which blocks are parts of one grid, and where in it each lies.
#ifndef PARACONV_FILTERS_LATTICE_H
#define PARACONV_FILTERS_LATTICE_H

#include "blocks/Block.h"

#include <optional>

namespace paraconv {

// Where the samples of a grid lie.
struct Geometry {
  Box Domain{}; // of points
  std::array<double, 3> Spacing{1, 1, 1};
  std::array<double, 9> Direction{1, 0, 0, 0, 1, 0, 0, 0, 1};
  std::array<double, 3> OriginIndex{};            // where index 0 lies, in steps along the axes
  std::array<std::vector<double>, 3> Coordinates; // over Domain; empty where Spacing holds
};

// Along an axis with these coordinates, or without them this spacing.
inline double MeanStep(const std::vector<double> &coordinates, double spacing) {
  return coordinates.size() < 2 ? spacing
                                : (coordinates.back() - coordinates.front()) /
                                      static_cast<double>(coordinates.size() - 1);
}

struct Member {
  const Block *Source = nullptr;
  Offset Shift{}; // from the block's indices to the lattice's
  Box Held() const { return Moved(this->Source->Held, this->Shift); }
  Box Owned() const { return Moved(this->Source->Owned, this->Shift); }
};

struct Lattice {
  std::vector<Member> Members; // sorted by rank
  Geometry Grid;               // over the hull of the members

  GridKind Kind() const { return this->Members.front().Source->Kind; }
};

// Of the structured ones. `blocks` is sorted by rank, and the result is the same on all ranks.
// `piecesOfOneGrid` says that the input is no composite, so that its blocks belong together even
// where they do not touch.
std::vector<Lattice> FindLattices(const std::vector<Block> &blocks, bool piecesOfOneGrid);

} // namespace paraconv

#endif
