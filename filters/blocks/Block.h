// The blocks of an input, as every rank gets to know them.
#ifndef PARACONV_FILTERS_BLOCK_H
#define PARACONV_FILTERS_BLOCK_H

#include "blocks/Box.h"

#include <vtkType.h>

#include <map>
#include <string>
#include <vector>

class vtkAbstractArray;
class vtkDataObject;
class vtkDataSet;
class vtkDataSetAttributes;
class vtkUnsignedCharArray;

namespace paraconv {

enum class GridKind { Image, Rectilinear, Curvilinear, Unstructured };

struct ArrayInfo {
  std::string Name;
  paraconv_centering Centering = PARACONV_POINTS;
  int VtkType = VTK_VOID;
  int Components = 0;
  bool Filterable = false; // false for strings, and for ghost, valid-point and id arrays
  int Index = 0;           // among its grid's attributes

  template <class Archive>
  void Visit(Archive &archive) {
    archive(this->Name, this->Centering, this->VtkType, this->Components, this->Filterable,
            this->Index);
  }
};

// A leaf of the input. Leaves at one place in the tree, on any rank, form a family, and so do the
// partitions of one data set.
struct Leaf {
  vtkDataObject *Data = nullptr;
  std::string Family;
  bool IsPartition = false;
};

struct Block {
  int Rank = 0;
  int LeafIndex = 0; // on its rank
  std::string Family;
  bool IsPartition = false;
  GridKind Kind = GridKind::Image;
  Box Held{};  // points, in the block's own indices
  Box Owned{}; // the points of the cells that are no ghosts
  std::array<bool, 2> HasHidden{};
  std::array<double, 3> Spacing{1, 1, 1};
  std::array<double, 9> Direction{1, 0, 0, 0, 1, 0, 0, 0, 1};
  std::array<double, 3> OriginIndex{}; // an image's origin, in steps along its axes
  std::array<std::vector<double>, 3> Coordinates;
  int PointsType = VTK_VOID;                      // of a curvilinear grid
  std::array<int64_t, 2> Counts{};                // of its points and its cells
  std::array<std::array<double, 3>, 2> Corners{}; // of an unstructured one that is not filtered
  std::vector<ArrayInfo> Arrays;
  std::vector<size_t> ByName; // their places, sorted by centering and name

  bool IsStraight() const {
    return this->Kind == GridKind::Image || this->Kind == GridKind::Rectilinear;
  }
  const ArrayInfo *Find(paraconv_centering centering, const std::string &name) const;

  template <class Archive>
  void Visit(Archive &archive) {
    archive(this->Rank, this->LeafIndex, this->Family, this->IsPartition, this->Kind, this->Held,
            this->Owned, this->HasHidden, this->Spacing, this->Direction, this->OriginIndex,
            this->Coordinates, this->PointsType, this->Counts, this->Corners, this->Arrays,
            this->ByName);
  }
};

// A serial reader may leave the other ranks the whole extent without any array.
void DropHollowCopies(std::vector<Block> &blocks);

// The leaves that are not null, in the order of the input's iterator.
std::vector<Leaf> LeavesOf(vtkDataObject *input);

bool IsAmr(vtkDataObject *data);
bool IsStructured(vtkDataObject *data);
// Any other data set, or a hyper tree grid.
bool IsUnstructured(vtkDataObject *data);
// Of a structured or an unstructured block.
int64_t CountOf(vtkDataObject *block, paraconv_centering centering);

// Of a structured grid; empty if it has no points.
Box PointsOf(vtkDataObject *grid);

// nullptr for the points of a hyper tree grid.
vtkDataSetAttributes *AttributesOf(vtkDataObject *grid, paraconv_centering centering);
// Adds an array, names it, and returns its index. Only if it has its name already does it take the
// place of another.
int Append(vtkDataSetAttributes &attributes, vtkAbstractArray *array, const char *name);
vtkUnsignedCharArray *GhostsOf(vtkDataObject *grid, paraconv_centering centering);
// The ghost flags with which VTK hides a sample.
unsigned char HiddenBits(paraconv_centering centering);

// "point array 'name'".
std::string ArrayLabel(paraconv_centering centering, const std::string &name);

// Describes blocks, and reads a ghost array again only when it has changed.
class BlockReader {
public:
  // `inputTime` is when the input was last produced.
  void Start(vtkMTimeType inputTime);
  Block Read(const Leaf &leaf);
  // Of an unstructured block, only how large it is.
  static Block Outline(const Leaf &leaf);

private:
  struct GhostSummary {
    Box Owned{};
    bool HasHidden = false;
  };
  GhostSummary Summarize(vtkDataObject *grid, paraconv_centering centering);

  using Key = std::tuple<const void *, paraconv_centering, vtkMTimeType>;
  std::map<Key, GhostSummary> Current;
  std::map<Key, GhostSummary> Previous;
  vtkMTimeType InputTime = 0;
};

} // namespace paraconv

#endif
