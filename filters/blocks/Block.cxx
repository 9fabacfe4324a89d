#include "blocks/Block.h"

#include "blocks/ArrayViews.h"
#include "blocks/Failure.h"

#include <vtkCompositeDataIterator.h>
#include <vtkDataSetAttributes.h>
#include <vtkHyperTreeGrid.h>
#include <vtkImageData.h>
#include <vtkMath.h>
#include <vtkMatrix3x3.h>
#include <vtkMultiBlockDataSet.h>
#include <vtkPartitionedDataSet.h>
#include <vtkPartitionedDataSetCollection.h>
#include <vtkRectilinearGrid.h>
#include <vtkStructuredGrid.h>
#include <vtkUnsignedCharArray.h>

#include <numeric>

namespace paraconv {
namespace {

static_assert(int{vtkDataSetAttributes::DUPLICATEPOINT} == vtkDataSetAttributes::DUPLICATECELL);
constexpr unsigned char DuplicateBit = vtkDataSetAttributes::DUPLICATECELL;

// NOLINTNEXTLINE(misc-no-recursion): it follows a tree.
void CollectLeaves(vtkDataObject *node, const std::string &path, std::vector<Leaf> &leaves) {
  const auto child = [&](unsigned index) { return path + "/" + std::to_string(index); };
  auto *composite = vtkCompositeDataSet::SafeDownCast(node);
  auto *collection = vtkPartitionedDataSetCollection::SafeDownCast(node);
  if (auto *blocks = vtkMultiBlockDataSet::SafeDownCast(node)) {
    for (unsigned i = 0; i < blocks->GetNumberOfBlocks(); i++)
      CollectLeaves(blocks->GetBlock(i), child(i), leaves);
  } else if (collection) {
    for (unsigned i = 0; i < collection->GetNumberOfPartitionedDataSets(); i++)
      CollectLeaves(collection->GetPartitionedDataSet(i), child(i), leaves);
  } else if (composite) {
    const auto iterator = vtk::TakeSmartPointer(composite->NewIterator());
    for (iterator->InitTraversal(); !iterator->IsDoneWithTraversal(); iterator->GoToNextItem())
      leaves.push_back({iterator->GetCurrentDataObject(), path, true});
  } else if (node) {
    leaves.push_back({node, path, false});
  }
}

bool IsFilterable(vtkDataSetAttributes *attributes, vtkAbstractArray *array) {
  const std::string name = array->GetName();
  const bool isIds = array->GetDataType() == VTK_ID_TYPE || array == attributes->GetGlobalIds() ||
                     array == attributes->GetPedigreeIds() || name == "vtkOriginalPointIds" ||
                     name == "vtkOriginalCellIds";
  return NumbersOf(array) && !isIds && name != vtkDataSetAttributes::GhostArrayName() &&
         name != "vtkValidPointMask";
}

void RequireTuples(vtkAbstractArray *array, int64_t count, const std::string &label) {
  const int64_t tuples = array ? array->GetNumberOfTuples() : 0;
  if (tuples < count)
    throw Failure("The grid asks for " + std::to_string(count) + " values in its " + label +
                  ", but there are " + std::to_string(tuples) + ".");
}

void ReadArrays(vtkDataObject *grid, paraconv_centering centering, Block &block) {
  vtkDataSetAttributes *attributes = AttributesOf(grid, centering);
  for (int i = 0; attributes && i < attributes->GetNumberOfArrays(); i++) {
    vtkAbstractArray *array = attributes->GetAbstractArray(i);
    const char *name = array->GetName();
    RequireTuples(array, block.Counts[centering], ArrayLabel(centering, name ? name : ""));
    if (name)
      block.Arrays.push_back({name, centering, array->GetDataType(), array->GetNumberOfComponents(),
                              IsFilterable(attributes, array), i});
  }
}

void ReadImage(vtkImageData &image, Block &block) {
  image.GetSpacing(block.Spacing.data());
  std::copy_n(image.GetDirectionMatrix()->GetData(), 9, block.Direction.begin());
  std::array<double, 9> inverse{};
  vtkMatrix3x3::Invert(block.Direction.data(), inverse.data());
  vtkMatrix3x3::MultiplyPoint(inverse.data(), image.GetOrigin(), block.OriginIndex.data());
  for (int axis = 0; axis < 3; axis++)
    if (block.Spacing[axis] != 0)
      block.OriginIndex[axis] /= block.Spacing[axis];
}

void ReadRectilinear(vtkRectilinearGrid &grid, Block &block) {
  block.Kind = GridKind::Rectilinear;
  const std::array<vtkDataArray *, 3> arrays{grid.GetXCoordinates(), grid.GetYCoordinates(),
                                             grid.GetZCoordinates()};
  for (int axis = 0; axis < 3; axis++) {
    RequireTuples(arrays[axis], Size(block.Held, axis), "coordinates");
    for (int64_t i = 0; i < Size(block.Held, axis); i++)
      block.Coordinates[axis].push_back(arrays[axis]->GetComponent(i, 0));
  }
}

void ReadCurvilinear(vtkStructuredGrid &grid, Block &block) {
  block.Kind = GridKind::Curvilinear;
  RequireTuples(grid.GetPoints()->GetData(), Volume(block.Held), "points");
  block.PointsType = grid.GetPoints()->GetDataType();
}

auto KeyOf(const ArrayInfo &array) { return std::tie(array.Centering, array.Name); }

// The part of a row between its duplicate ends.
Box OwnedPart(const unsigned char *row, const Box &box, int64_t y, int64_t z) {
  int64_t first = 0;
  int64_t end = Size(box, 0);
  while (first < end && (row[first] & DuplicateBit))
    first++;
  while (first < end && (row[end - 1] & DuplicateBit))
    end--;
  return {{box.begin[0] + first, y, z}, {box.begin[0] + end, y + 1, z + 1}};
}

} // namespace

const ArrayInfo *Block::Find(paraconv_centering centering, const std::string &name) const {
  const auto key = std::tie(centering, name);
  const auto at = std::partition_point(this->ByName.begin(), this->ByName.end(),
                                       [&](size_t i) { return KeyOf(this->Arrays[i]) < key; });
  return at != this->ByName.end() && KeyOf(this->Arrays[*at]) == key ? &this->Arrays[*at] : nullptr;
}

void DropHollowCopies(std::vector<Block> &blocks) {
  Box filled{};
  for (const Block &block : blocks)
    if (!block.Arrays.empty() && Volume(block.Held) > Volume(filled))
      filled = block.Held;
  const auto isHollow = [&](const Block &block) {
    return block.Arrays.empty() && block.Kind != GridKind::Unstructured && Same(block.Held, filled);
  };
  blocks.erase(std::remove_if(blocks.begin(), blocks.end(), isHollow), blocks.end());
}

std::vector<Leaf> LeavesOf(vtkDataObject *input) {
  std::vector<Leaf> leaves;
  CollectLeaves(input, "", leaves);
  return leaves;
}

bool IsAmr(vtkDataObject *data) {
  return data->IsA("vtkUniformGridAMR") || data->IsA("vtkAMRDataObject");
}

bool IsStructured(vtkDataObject *data) {
  return vtkImageData::SafeDownCast(data) || vtkRectilinearGrid::SafeDownCast(data) ||
         vtkStructuredGrid::SafeDownCast(data);
}

bool IsUnstructured(vtkDataObject *data) {
  return !IsStructured(data) &&
         (vtkDataSet::SafeDownCast(data) || vtkHyperTreeGrid::SafeDownCast(data));
}

int64_t CountOf(vtkDataObject *block, paraconv_centering centering) {
  if (const Box points = PointsOf(block); IsStructured(block))
    return IsEmpty(points) ? 0 : Volume(SamplesOf(points, centering, points));
  return block->GetNumberOfElements(centering == PARACONV_POINTS ? vtkDataObject::POINT
                                                                 : vtkDataObject::CELL);
}

Box PointsOf(vtkDataObject *grid) {
  if (auto *image = vtkImageData::SafeDownCast(grid))
    return PointsOf(image->GetExtent());
  if (auto *rectilinear = vtkRectilinearGrid::SafeDownCast(grid))
    return PointsOf(rectilinear->GetExtent());
  auto *curvilinear = vtkStructuredGrid::SafeDownCast(grid);
  return curvilinear && curvilinear->GetNumberOfPoints() > 0 ? PointsOf(curvilinear->GetExtent())
                                                             : Box{};
}

vtkDataSetAttributes *AttributesOf(vtkDataObject *grid, paraconv_centering centering) {
  return grid->GetAttributes(centering == PARACONV_POINTS ? vtkDataObject::POINT
                                                          : vtkDataObject::CELL);
}

// VTK compares a name with all the others, unless it comes later. Ghost arrays it must recognise.
int Append(vtkDataSetAttributes &attributes, vtkAbstractArray *array, const char *name) {
  if (name && std::string_view(name) == vtkDataSetAttributes::GhostArrayName())
    array->SetName(name);
  const int index = attributes.AddArray(array);
  array->SetName(name);
  return index;
}

vtkUnsignedCharArray *GhostsOf(vtkDataObject *grid, paraconv_centering centering) {
  vtkDataSetAttributes *attributes = AttributesOf(grid, centering);
  return vtkUnsignedCharArray::FastDownCast(
      attributes ? attributes->GetAbstractArray(vtkDataSetAttributes::GhostArrayName()) : nullptr);
}

unsigned char HiddenBits(paraconv_centering centering) {
  if (centering == PARACONV_POINTS)
    return vtkDataSetAttributes::HIDDENPOINT;
  return vtkDataSetAttributes::HIDDENCELL | vtkDataSetAttributes::REFINEDCELL;
}

std::string ArrayLabel(paraconv_centering centering, const std::string &name) {
  return (centering == PARACONV_POINTS ? "point array " : "cell array ") + Quoted(name);
}

void BlockReader::Start(vtkMTimeType inputTime) {
  this->Previous = std::move(this->Current);
  this->Current.clear();
  this->InputTime = inputTime;
}

BlockReader::GhostSummary BlockReader::Summarize(vtkDataObject *grid,
                                                 paraconv_centering centering) {
  const Box points = PointsOf(grid);
  vtkUnsignedCharArray *ghosts = GhostsOf(grid, centering);
  if (!ghosts)
    return {points, false};
  const Key key{grid, centering, std::max(grid->GetMTime(), this->InputTime)};
  if (const auto known = this->Previous.find(key); known != this->Previous.end())
    return this->Current[key] = known->second;

  const Box box = SamplesOf(points, centering, points);
  const int64_t length = Size(box, 0);
  Box owned{};
  unsigned char bits = 0;
  ForEachRow(box, [&](int64_t y, int64_t z) {
    const unsigned char *row = ghosts->GetPointer(IndexIn(box, box.begin[0], y, z));
    unsigned char rowBits = 0;
    for (int64_t x = 0; x < length; x++)
      rowBits |= row[x];
    bits |= rowBits;
    owned = Hull(owned, OwnedPart(row, box, y, z));
  });
  return this->Current[key] = {Intersection(PointsAround(owned, centering, points), points),
                               (bits & HiddenBits(centering)) != 0};
}

Block BlockReader::Outline(const Leaf &leaf) {
  Block block;
  block.Kind = GridKind::Unstructured;
  block.Counts = {CountOf(leaf.Data, PARACONV_POINTS), CountOf(leaf.Data, PARACONV_CELLS)};
  auto *set = vtkDataSet::SafeDownCast(leaf.Data);
  const double *bounds =
      set ? set->GetBounds() : vtkHyperTreeGrid::SafeDownCast(leaf.Data)->GetBounds();
  for (int k = 0; k < 6; k++)
    block.Corners[k % 2][k / 2] = bounds[k];
  return block;
}

Block BlockReader::Read(const Leaf &leaf) {
  Block block;
  block.Family = leaf.Family;
  block.IsPartition = leaf.IsPartition;
  block.Held = PointsOf(leaf.Data);
  block.Counts = {CountOf(leaf.Data, PARACONV_POINTS), CountOf(leaf.Data, PARACONV_CELLS)};
  if (auto *image = vtkImageData::SafeDownCast(leaf.Data))
    ReadImage(*image, block);
  else if (auto *rectilinear = vtkRectilinearGrid::SafeDownCast(leaf.Data))
    ReadRectilinear(*rectilinear, block);
  else if (auto *curvilinear = vtkStructuredGrid::SafeDownCast(leaf.Data))
    ReadCurvilinear(*curvilinear, block);
  else
    block.Kind = GridKind::Unstructured;

  for (const paraconv_centering centering : Centerings) {
    ReadArrays(leaf.Data, centering, block);
    if (block.Kind == GridKind::Unstructured)
      continue;
    const GhostSummary summary = this->Summarize(leaf.Data, centering);
    block.HasHidden[centering] = summary.HasHidden || block.HasHidden[PARACONV_POINTS];
    // Neighbours share a plane of points, so cells, which come second, tell ownership best.
    if (centering == PARACONV_POINTS || GhostsOf(leaf.Data, centering))
      block.Owned = summary.Owned;
  }
  block.ByName.resize(block.Arrays.size());
  std::iota(block.ByName.begin(), block.ByName.end(), 0);
  std::stable_sort(block.ByName.begin(), block.ByName.end(), [&](size_t a, size_t b) {
    return KeyOf(block.Arrays[a]) < KeyOf(block.Arrays[b]);
  });
  return block;
}

} // namespace paraconv
