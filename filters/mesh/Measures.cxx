#include "mesh/Measures.h"

#include "blocks/Failure.h"

#include <vtkBitArray.h>
#include <vtkCellType.h>
#include <vtkGenericCell.h>
#include <vtkHyperTreeGrid.h>
#include <vtkHyperTreeGridNonOrientedGeometryCursor.h>
#include <vtkPoints.h>
#include <vtkUnsignedCharArray.h>

#include <numeric>

namespace paraconv {
namespace {

// Of a line, a triangle or a tetrahedron; the last has a sign.
template <class At>
double SimplexSize(int dimension, At at) {
  const Point edge = at(1) - at(0);
  if (dimension == 1)
    return Length(edge);
  const Point normal = Cross(edge, at(2) - at(0));
  return dimension == 2 ? Length(normal) / 2 : Dot(normal, at(3) - at(0)) / 6;
}

// How VTK cuts a cell of fixed corners into simplices, and their weights at its centre.
struct Pattern {
  int Dimension = 0;
  std::vector<vtkIdType> Simplices;
  std::vector<double> Weights;
};

Pattern PatternOf(int type) {
  const vtkNew<vtkGenericCell> cell;
  const vtkNew<vtkIdList> ids;
  const vtkNew<vtkPoints> points;
  cell->SetCellType(type);
  const vtkIdType count = cell->GetNumberOfPoints();
  for (vtkIdType i = 0; i < count; i++) {
    cell->GetPointIds()->SetId(i, i);
    cell->GetPoints()->SetPoint(i, cell->GetParametricCoords() + 3 * i);
  }
  cell->Triangulate(1, ids, points);
  Pattern pattern{cell->GetCellDimension(), {ids->begin(), ids->end()}, std::vector<double>(count)};
  Point centre{};
  cell->GetParametricCenter(centre.data());
  cell->InterpolateFunctions(centre.data(), pattern.Weights.data());
  return pattern;
}

// nullptr for the other types.
const Pattern *FindPattern(int type) {
  static const auto patterns = [] {
    std::array<Pattern, VTK_PYRAMID + 1> all;
    for (const int each : {VTK_VERTEX, VTK_LINE, VTK_TRIANGLE, VTK_PIXEL, VTK_QUAD, VTK_TETRA,
                           VTK_VOXEL, VTK_HEXAHEDRON, VTK_WEDGE, VTK_PYRAMID})
      all[each] = PatternOf(each);
    return all;
  }();
  return type <= VTK_PYRAMID && !patterns[type].Weights.empty() ? &patterns[type] : nullptr;
}

Point AreaVector(const std::vector<Point> &points, const vtkIdType *ids, vtkIdType count) {
  Point sum{};
  for (vtkIdType i = 2; i < count; i++)
    sum = sum + Cross(points[ids[i - 1]] - points[ids[0]], points[ids[i]] - points[ids[0]]);
  return 0.5 * sum;
}

// Faces that all look outward, or all inward, close. Others give pyramids about the mean point.
double PolyhedronVolume(const std::vector<Point> &points, const Cell &cell, vtkGenericCell &whole) {
  Point apex{}, closure{};
  for (const vtkIdType id : cell)
    apex = apex + 1.0 / static_cast<double>(cell.Count) * points[id];
  double volume = 0, unsignedVolume = 0, area = 0;
  for (int f = 0; f < whole.GetNumberOfFaces(); f++) {
    vtkIdList *ids = whole.GetFace(f)->GetPointIds();
    const Point normal = AreaVector(points, ids->GetPointer(0), ids->GetNumberOfIds());
    Point middle{};
    for (const vtkIdType id : *ids)
      middle = middle + 1.0 / static_cast<double>(ids->GetNumberOfIds()) * (points.at(id) - apex);
    volume += Dot(normal, middle) / 3, unsignedVolume += std::abs(Dot(normal, middle)) / 3;
    closure = closure + normal, area += Length(normal);
  }
  return Length(closure) <= 1e-9 * area ? volume : unsignedVolume;
}

class Measurer {
public:
  Measurer(const Shape &shape, Measures &measures) : Block(shape), Found(measures) {}

  void operator()(const Cell &cell) {
    if (cell.IsHidden)
      return;
    const Pattern *pattern = FindPattern(cell.Type);
    if (pattern && static_cast<size_t>(cell.Count) != pattern->Weights.size())
      throw Failure("Cell " + std::to_string(cell.Index) + " has " + std::to_string(cell.Count) +
                    " points, which its type does not.");
    const double size = pattern ? this->ByPattern(cell, *pattern) : this->ByVtk(cell);
    this->Found.Sizes[cell.Index] = cell.Counts ? std::abs(size) : 0;
  }

private:
  double SizeOf(const Cell &cell, int dimension, const vtkIdType *corners, size_t count,
                bool local) const {
    this->Found.Dimensions[cell.Index] = static_cast<int8_t>(dimension);
    const std::vector<Point> &points = this->Block.Points;
    if (dimension == 0)
      return static_cast<double>(cell.Count);
    if (cell.Type == VTK_QUAD)
      return Length(AreaVector(points, cell.Ids, 4));
    if (cell.Type == VTK_POLYGON)
      return PolygonArea(points, cell.Ids, cell.Count);
    double size = 0;
    for (size_t first = 0; first + dimension < count; first += dimension + 1)
      size += SimplexSize(dimension, [&](int k) {
        return points[local ? cell.Ids[corners[first + k]] : corners[first + k]];
      });
    return size;
  }

  // From its first point, so that a flat mesh's centres stay in its plane.
  double ByPattern(const Cell &cell, const Pattern &pattern) const {
    const Point first = this->Block.Points[cell.Ids[0]];
    Point offset{};
    for (vtkIdType i = 1; i < cell.Count; i++)
      offset = offset + pattern.Weights[i] * (this->Block.Points[cell.Ids[i]] - first);
    this->Found.Centres[cell.Index] = first + offset;
    return this->SizeOf(cell, pattern.Dimension, pattern.Simplices.data(), pattern.Simplices.size(),
                        true);
  }

  double ByVtk(const Cell &cell) {
    this->Block.Grid->GetCell(cell.Index, this->Whole);
    Point parametric{}, &centre = this->Found.Centres[cell.Index];
    int part = this->Whole->GetParametricCenter(parametric.data());
    centre = this->Block.Points[cell.Ids[0]]; // all that a degenerate cell may have
    this->Weights.resize(cell.Count);
    if (cell.Count > this->Whole->GetCellDimension())
      this->Whole->EvaluateLocation(part, parametric.data(), centre.data(), this->Weights.data());
    if (!std::isfinite(centre[0] + centre[1] + centre[2]))
      centre = this->Block.Points[cell.Ids[0]];
    this->Corners->Reset();
    if (cell.Type != VTK_POLYGON && cell.Type != VTK_POLYHEDRON)
      this->Whole->Triangulate(1, this->Corners, this->Unused);
    const double size =
        this->SizeOf(cell, this->Whole->GetCellDimension(), this->Corners->GetPointer(0),
                     this->Corners->GetNumberOfIds(), false);
    return cell.Type == VTK_POLYHEDRON ? PolyhedronVolume(this->Block.Points, cell, *this->Whole)
                                       : size;
  }

  const Shape &Block;
  Measures &Found;
  vtkNew<vtkGenericCell> Whole;
  vtkNew<vtkIdList> Corners;
  vtkNew<vtkPoints> Unused;
  std::vector<double> Weights;
};

// NOLINTNEXTLINE(misc-no-recursion): it follows a tree.
void MeasureTree(vtkHyperTreeGridNonOrientedGeometryCursor &cursor, vtkUnsignedCharArray *ghosts,
                 Measures &found) {
  if (cursor.IsMasked())
    return;
  const vtkIdType index = cursor.GetGlobalNodeIndex();
  double size = cursor.IsLeaf() && !(ghosts && ghosts->GetValue(index)) ? 1 : 0;
  for (int axis = 0; axis < 3; axis++) {
    const double side = cursor.GetSize()[axis];
    found.Centres.at(index)[axis] = cursor.GetOrigin()[axis] + side / 2;
    size *= side == 0 ? 1 : std::abs(side);
  }
  found.Sizes[index] = size;
  found.Dimensions[index] = static_cast<int8_t>(cursor.GetDimension());
  for (unsigned char child = 0; !cursor.IsLeaf() && child < cursor.GetNumberOfChildren(); child++) {
    cursor.ToChild(child);
    MeasureTree(cursor, ghosts, found);
    cursor.ToParent();
  }
}

void MeasureTrees(vtkHyperTreeGrid &grid, Measures &found) {
  vtkHyperTreeGrid::vtkHyperTreeGridIterator trees;
  const vtkNew<vtkHyperTreeGridNonOrientedGeometryCursor> cursor;
  grid.InitializeTreeIterator(trees);
  for (vtkIdType tree = 0; trees.GetNextTree(tree);) {
    grid.InitializeNonOrientedGeometryCursor(cursor, tree);
    const Point origin{{cursor->GetOrigin()[0], cursor->GetOrigin()[1], cursor->GetOrigin()[2]}};
    found.Extent.Add(origin);
    found.Extent.Add(origin +
                     Point{{cursor->GetSize()[0], cursor->GetSize()[1], cursor->GetSize()[2]}});
    MeasureTree(*cursor, GhostsOf(&grid, PARACONV_CELLS), found);
  }
}

} // namespace

int Measures::Dimension() const {
  return std::accumulate(this->Dimensions.begin(), this->Dimensions.end(), int8_t{0},
                         [](int8_t a, int8_t b) { return std::max(a, b); });
}

double PolygonArea(const std::vector<Point> &points, const vtkIdType *ids, vtkIdType count) {
  const Point normal = AreaVector(points, ids, count);
  double area = 0;
  for (vtkIdType i = 2; i < count; i++) {
    const Point part = Cross(points[ids[i - 1]] - points[ids[0]], points[ids[i]] - points[ids[0]]);
    area += std::copysign(Length(part) / 2, Dot(part, normal));
  }
  return std::abs(area);
}

Measures MeasureCells(const Shape &shape) {
  Measures found(shape.Info.Counts[PARACONV_CELLS]);
  found.Extent = shape.Extent;
  if (auto *trees = vtkHyperTreeGrid::SafeDownCast(shape.Data))
    MeasureTrees(*trees, found);
  ForRuns(shape.Threads, shape.Info.Counts[PARACONV_CELLS], [&](int64_t begin, int64_t end) {
    Measurer measure(shape, found);
    shape.ForCells(begin, end, std::ref(measure));
  });
  return found;
}

// Veltkamp's split.
double RoundedShare(double share) {
  const volatile double scaled = share * 0x20000001;
  return scaled - (scaled - share);
}

void SharePoints(const Shape &shape, const Measures &cells, const double *sizes, bool cloud,
                 double *shares) {
  if (cloud) {
    for (size_t i = 0; i < shape.Points.size(); i++)
      shares[i] =
          shape.HidesPoint(static_cast<int64_t>(i)) || shape.RepeatsPoint(static_cast<int64_t>(i))
              ? 0
              : 1;
    return;
  }
  ForRuns(shape.Threads, shape.Info.Counts[PARACONV_CELLS], [&](int64_t begin, int64_t end) {
    shape.ForCells(begin, end, [&](const Cell &cell) {
      if (sizes[cell.Index] == 0)
        return;
      const double share = RoundedShare(sizes[cell.Index] / static_cast<double>(cell.Count));
      for (const vtkIdType point : cell)
        for (double known = 0, sum = share; !__atomic_compare_exchange(
                 &shares[point], &known, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED);)
          sum = known + share;
    });
  });
  for (const auto &[point, share] : cells.Closing)
    shares[point] += share;
}

} // namespace paraconv
