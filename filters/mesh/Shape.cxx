#include "mesh/Shape.h"

#include "blocks/ArrayViews.h"
#include "blocks/Failure.h"

#include <vtkCellType.h>
#include <vtkDataSetAttributes.h>
#include <vtkGenericCell.h>
#include <vtkPointSet.h>
#include <vtkUnsignedCharArray.h>

#include <mutex>

namespace paraconv {
namespace {

using Flags = vtkDataSetAttributes;

// Of an image or a rectilinear grid.
Point PointAt(const Block &block, const Offset &index) {
  Point along{}, point{};
  for (int axis = 0; axis < 3; axis++)
    along[axis] =
        block.Kind == GridKind::Image
            ? (block.OriginIndex[axis] + static_cast<double>(index[axis])) * block.Spacing[axis]
            : block.Coordinates[axis][index[axis] - block.Held.begin[axis]];
  for (int k = 0; k < 9; k++)
    point[k / 3] += block.Direction[k] * along[k % 3];
  return point;
}

Bounds BoundsOf(const Block &image) {
  const Box &box = image.Held;
  Bounds bounds;
  bounds.Add(PointAt(image, {box.begin[0], box.begin[1], box.begin[2]}));
  bounds.Add(PointAt(image, {box.end[0] - 1, box.end[1] - 1, box.end[2] - 1}));
  return bounds;
}

bool IsFiner(const Block &block, const Block &than) {
  bool finer = false;
  for (int axis = 0; axis < 3; axis++)
    finer |= Size(than.Held, axis) > 1 &&
             std::abs(block.Spacing[axis]) < 0.99 * std::abs(than.Spacing[axis]);
  return finer && block.Kind == GridKind::Image;
}

} // namespace

// The flags of AMR may be absent, or tell of levels that were not loaded, so its boxes decide.
Shape::Shape(const Block &block, vtkDataObject *data, const std::vector<Block> *finer, int threads)
    : Info(block), Data(data), Grid(vtkDataSet::SafeDownCast(data)), Threads(threads),
      Covered(finer ? 0 : Flags::REFINEDCELL) {
  if (!this->Grid)
    return;
  for (const paraconv_centering centering : Centerings)
    if (vtkUnsignedCharArray *ghosts = GhostsOf(data, centering))
      this->Ghosts[centering] = ghosts->GetPointer(0);
  for (int64_t axis = 0, step = 1; axis < 3 && block.Kind != GridKind::Unstructured;
       step *= Size(block.Held, static_cast<int>(axis++)))
    if (const int64_t cells = Size(block.Held, static_cast<int>(axis)) - 1; cells > 0)
      this->Cells[this->Axes] = cells, this->Steps[this->Axes++] = step;
  this->ReadPoints();
  if (block.Counts[PARACONV_CELLS] > 0) // VTK builds its tables at the first of these
    this->Grid->GetCell(0, vtkNew<vtkGenericCell>());
  for (size_t i = 0; finer && i < finer->size(); i++) {
    if (!IsFiner((*finer)[i], block))
      continue;
    const Bounds other = BoundsOf((*finer)[i]);
    bool meets = true;
    for (int axis = 0; axis < 3; axis++)
      meets &=
          other.Low[axis] <= this->Extent.High[axis] && other.High[axis] >= this->Extent.Low[axis];
    if (meets)
      this->Finer.push_back(other);
  }
}

bool Shape::HidesPoint(int64_t point) const {
  return this->Ghosts[PARACONV_POINTS] && this->Ghosts[PARACONV_POINTS][point] & Flags::HIDDENPOINT;
}

bool Shape::RepeatsPoint(int64_t point) const {
  return this->Ghosts[PARACONV_POINTS] &&
         this->Ghosts[PARACONV_POINTS][point] & Flags::DUPLICATEPOINT;
}

void Shape::ReadPoints() {
  const int64_t count = this->Info.Counts[PARACONV_POINTS];
  const Box &box = this->Info.Held;
  auto *set = vtkPointSet::SafeDownCast(this->Grid);
  const bool straight = this->Info.IsStraight();
  this->Points.resize(count);
  std::optional<ArrayViews> stored;
  if (set) {
    vtkDataArray *array = set->GetPoints()->GetData();
    stored.emplace(array, array->GetDataType() == VTK_FLOAT ? PARACONV_FLOAT32 : PARACONV_FLOAT64,
                   Box{{}, {count, 1, 1}});
  }
  const auto read = [&](int64_t i, Point &point) {
    if (straight)
      point = PointAt(this->Info, {box.begin[0] + i % Size(box, 0),
                                   box.begin[1] + i / Size(box, 0) % Size(box, 1),
                                   box.begin[2] + i / Size(box, 0) / Size(box, 1)});
    else if (!stored)
      this->Grid->GetPoint(i, point.data());
    else
      for (const paraconv_view &view : stored->List)
        for (int64_t c = 0, at = i * view.stride[0]; c < view.components; c++, at++)
          point.at(view.first_component + c) = view.type == PARACONV_FLOAT32
                                                   ? static_cast<const float *>(view.data)[at]
                                                   : static_cast<const double *>(view.data)[at];
  };
  std::mutex lock;
  ForRuns(this->Threads, count, [&](int64_t begin, int64_t end) {
    Bounds bounds;
    for (int64_t i = begin; i < end; i++) {
      Point &point = this->Points[i];
      read(i, point);
      if (this->HidesPoint(i))
        continue;
      if (!std::isfinite(point[0] + point[1] + point[2]))
        throw Failure("Point " + std::to_string(i) +
                      " has a coordinate that is NaN or infinite. Remove or hide such points.");
      bounds.Add(point);
    }
    const std::lock_guard guard(lock);
    this->Extent.Add(bounds);
  });
}

Cell Shape::Read(int64_t index, Cursor &cursor) const {
  Cell cell{index};
  if (this->Info.Kind == GridKind::Unstructured) {
    cell.Type = this->Grid->GetCellType(index);
    if (cell.Type != VTK_EMPTY_CELL) {
      this->Grid->GetCellPoints(index, cursor.List);
      cell.Count = cursor.List->GetNumberOfIds(), cell.Ids = cursor.List->GetPointer(0);
    }
  } else {
    vtkIdType first = 0;
    for (int64_t axis = 0, rest = index; axis < this->Axes; rest /= this->Cells[axis++])
      first += rest % this->Cells[axis] * this->Steps[axis];
    const auto [x, y, z] = this->Steps;
    cursor.Own = {first,     first + x,     first + x + y,     first + y,
                  first + z, first + x + z, first + x + y + z, first + y + z};
    cell.Type = std::array{VTK_VERTEX, VTK_LINE, VTK_QUAD, VTK_HEXAHEDRON}[this->Axes];
    cell.Count = 1 << this->Axes, cell.Ids = cursor.Own.data();
  }
  const unsigned char flags =
      this->Ghosts[PARACONV_CELLS] ? this->Ghosts[PARACONV_CELLS][index] : 0;
  cell.IsHidden = cell.Count == 0 || flags & Flags::HIDDENCELL;
  for (const vtkIdType point : cell) {
    if (point < 0 || point >= this->Info.Counts[PARACONV_POINTS])
      throw Failure("Cell " + std::to_string(index) + " names point " + std::to_string(point) +
                    ", which the mesh does not have.");
    cell.IsHidden |= this->HidesPoint(point);
  }
  cell.Counts = !cell.IsHidden && !(flags & (Flags::DUPLICATECELL | this->Covered));
  if (cell.Counts && cell.Ids && !this->Finer.empty()) {
    const Point centre = 0.5 * (this->Points[cell.Ids[0]] +
                                this->Points[cell.Ids[std::array{0, 1, 2, 6}[this->Axes]]]);
    const double margin = 1e-3 * Length(centre - this->Points[cell.Ids[0]]);
    cell.Counts = std::none_of(this->Finer.begin(), this->Finer.end(),
                               [&](const Bounds &box) { return box.Holds(centre, margin); });
  }
  return cell;
}

} // namespace paraconv
