#include "blocks/Layout.h"

#include "blocks/BoxIndex.h"
#include "blocks/Failure.h"

#include <paraconv_exchange.h>

#include <vtkExtentTranslator.h>
#include <vtkNew.h>

namespace paraconv {
namespace {

Box Clipped(const Window &window, const Box &all) {
  return window.SubExtent ? Intersection(all, *window.SubExtent) : all;
}

} // namespace

bool Cover(const std::vector<Box> &boxes, const Box &box) {
  int32_t covered = 0;
  Call(paraconv_boxes_cover, boxes.data(), static_cast<int64_t>(boxes.size()), &box, &covered);
  return covered != 0;
}

Box Window::Owned(const Box &all) const {
  const Box asked = Clipped(*this, all);
  if (this->Pieces == 1 || IsEmpty(asked))
    return asked;
  Extent whole = ExtentOf(asked);
  Extent piece{};
  const vtkNew<vtkExtentTranslator> translator;
  translator->PieceToExtentThreadSafe(this->Piece, this->Pieces, 0, whole.data(), piece.data(),
                                      vtkExtentTranslator::BLOCK_MODE, 0);
  return PointsOf(piece.data());
}

Box Window::WithGhosts(const Box &all) const {
  return Intersection(Grown(this->Owned(all), this->GhostLayers), Clipped(*this, all));
}

Layout::Layout(const Lattice &lattice, const std::vector<Window> &windows,
               const std::function<Box(const Geometry &)> &crop)
    : Source(lattice), WholeGrid(lattice.Grid) {
  for (const Window &window : windows)
    this->WholeGrid.Domain = Hull(this->WholeGrid.Domain, window.Domain);
  // Upstream is asked for a part only where the result does not depend on coordinates.
  if (!Same(this->WholeGrid.Domain, lattice.Grid.Domain))
    this->WholeGrid.Coordinates = {};
  this->Cropped = crop(this->WholeGrid);

  const bool mayGrow = std::any_of(windows.begin(), windows.end(),
                                   [](const Window &window) { return window.GhostLayers > 0; }) &&
                       this->Covers(&Member::Held, PARACONV_CELLS);
  for (const Member &member : lattice.Members)
    this->Outputs.push_back(this->Place(member, windows[member.Source->Rank], mayGrow));
  this->DropSlivers(windows);
}

OutputBox Layout::Place(const Member &member, const Window &window, bool mayGrow) const {
  const Box limit = Intersection(Clipped(window, this->Cropped), this->Source.Grid.Domain);
  const Box owned = Intersection(member.Owned(), window.Owned(this->Cropped));
  if (IsEmpty(owned) && !IsEmpty(member.Owned()))
    return {};
  const Box grown = Grown(owned, mayGrow ? window.GhostLayers : 0);
  return {owned, Intersection(window.Pieces > 1 ? grown : Hull(grown, member.Held()), limit)};
}

// Cutting may leave a block with just the plane that it shares with a neighbour. VTK would take
// that for a layer of cells.
void Layout::DropSlivers(const std::vector<Window> &windows) {
  std::vector<size_t> slivers;
  for (size_t i = 0; i < this->Outputs.size(); i++) {
    const Member &member = this->Members()[i];
    const Box limit = Clipped(windows[member.Source->Rank], this->Cropped);
    const Box owned = this->Outputs[i].Owned;
    if (IsFlatIn(owned, limit) && !Same(owned, member.Owned()))
      slivers.push_back(i);
  }
  const BoxIndex index(slivers.empty() ? 0 : this->Outputs.size(),
                       [&](size_t i) { return this->Outputs[i].Owned; });
  for (const size_t i : slivers) {
    const Box limit = Clipped(windows[this->Members()[i].Source->Rank], this->Cropped);
    if (index.Any(this->Outputs[i].Owned, [&](size_t other) {
          const Box &owned = this->Outputs[other].Owned;
          return !IsEmpty(owned) && !IsFlatIn(owned, limit);
        }))
      this->Outputs[i] = {};
  }
}

Box Layout::Offered(const Box &points, paraconv_centering centering) const {
  const bool hasNoCells = centering == PARACONV_CELLS && IsFlatIn(points, this->Source.Grid.Domain);
  return hasNoCells ? Box{} : this->Samples(points, centering);
}

bool Layout::Covers(Box (Member::*points)() const, paraconv_centering centering) const {
  std::optional<bool> &known = this->Covered[2 * (points == &Member::Held) + centering];
  if (known)
    return *known;
  std::vector<Box> boxes;
  for (const Member &member : this->Members())
    boxes.push_back(this->Offered((member.*points)(), centering));
  return known.emplace(Cover(boxes, this->Samples(this->Source.Grid.Domain, centering)));
}

bool Layout::IsReshaped(size_t member) const {
  return !Same(this->Outputs[member].Held, this->Members()[member].Held()) ||
         !Same(this->Outputs[member].Owned, this->Members()[member].Owned());
}

bool Layout::Grows(size_t member, paraconv_centering centering) const {
  return !Contains(this->Samples(this->Members()[member].Held(), centering),
                   this->Samples(this->Outputs[member].Held, centering));
}

} // namespace paraconv
