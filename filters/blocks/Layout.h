// Which points each block's output holds, after Crop, ghost layers, sub-extents and streaming.
#ifndef PARACONV_FILTERS_LAYOUT_H
#define PARACONV_FILTERS_LAYOUT_H

#include "blocks/Lattice.h"

#include <functional>

namespace paraconv {

bool Cover(const std::vector<Box> &boxes, const Box &box);

// What downstream asks of one rank.
struct Window {
  std::optional<Box> SubExtent;
  int Piece = 0; // of a streamed update; the ranks of a collective one keep the pieces they have
  int Pieces = 1;
  int GhostLayers = 0;
  Box Domain{}; // the input's whole extent, if upstream was asked for less

  // The points of `all` that are asked for.
  Box Owned(const Box &all) const;
  Box WithGhosts(const Box &all) const;
};

struct OutputBox {
  Box Owned{};
  Box Held{};
};

// Boxes are of points unless they take a centering, and in the lattice's indices.
class Layout {
public:
  // `windows` has one for each rank, and `crop` gives the points that Crop leaves of a grid.
  Layout(const Lattice &lattice, const std::vector<Window> &windows,
         const std::function<Box(const Geometry &)> &crop);

  const std::vector<Member> &Members() const { return this->Source.Members; }
  const Lattice &Input() const { return this->Source; }
  const Geometry &Grid() const { return this->WholeGrid; }
  const Box &OutputDomain() const { return this->Cropped; }
  const OutputBox &Output(size_t member) const { return this->Outputs[member]; }

  Box Samples(const Box &points, paraconv_centering centering) const {
    return SamplesOf(points, centering, this->WholeGrid.Domain);
  }
  // The samples within `points` that a member can give to others.
  Box Offered(const Box &points, paraconv_centering centering) const;

  // Whether the members' boxes leave no gap in their hull.
  bool Covers(Box (Member::*points)() const, paraconv_centering centering) const;

  bool IsReshaped(size_t member) const;
  // Whether the output has samples that the member's own arrays lack.
  bool Grows(size_t member, paraconv_centering centering) const;

private:
  OutputBox Place(const Member &member, const Window &window, bool mayGrow) const;
  void DropSlivers(const std::vector<Window> &windows);

  const Lattice &Source;
  Geometry WholeGrid;
  Box Cropped{};
  std::vector<OutputBox> Outputs;
  mutable std::array<std::optional<bool>, 4> Covered; // as far as Covers has been asked
};

} // namespace paraconv

#endif
