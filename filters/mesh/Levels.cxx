#include "mesh/Levels.h"

#include "blocks/Failure.h"

#include <vtkCellTypes.h>

namespace paraconv {
namespace {

constexpr int64_t Voters = 1000;
// Two heights agree within the rounding of a float.
constexpr double HeightTolerance = 1e-7;
// A surface lies on a shell if its radius changes by less than this part of its size.
constexpr double SteepestSlope = 0.3;
// The corners of a volume stand in columns if they lean by less than this part of its width.
constexpr double MostLean = 0.05;

int DimensionOf(const Cell &cell) {
  return cell.Type == VTK_POLYHEDRON
             ? 3
             : vtkCellTypes::GetDimension(static_cast<unsigned char>(cell.Type));
}

// Whether each place has another at it.
bool StandInColumns(const std::vector<Point> &places) {
  Bounds bounds;
  for (const Point place : places)
    bounds.Add(place);
  const double lean = MostLean * Length(bounds.High - bounds.Low);
  return std::all_of(places.begin(), places.end(), [&](Point place) {
    return std::count_if(places.begin(), places.end(),
                         [&](Point other) { return Length(other - place) <= lean; }) > 1;
  });
}

bool IsOnShell(const std::vector<Point> &points) {
  Bounds bounds, radii;
  for (const Point point : points)
    bounds.Add(point), radii.Add(Point{{Length(point)}});
  const Point size = bounds.High - bounds.Low;
  return radii.High[0] - radii.Low[0] < std::min(size[2], SteepestSlope * Length(size));
}

bool IsBetweenShells(const std::vector<Point> &points) {
  std::vector<Point> directions, degrees;
  for (const Point point : points)
    directions.push_back(1 / Length(point) * point), degrees.push_back({{point[0], point[1], 0}});
  return StandInColumns(directions) && !StandInColumns(degrees);
}

// A cloud on several shells has few radii.
bool HasFewRadii(const std::vector<Point> &points) {
  std::vector<double> radii(points.size());
  std::transform(points.begin(), points.end(), radii.begin(), Length);
  std::sort(radii.begin(), radii.end());
  const auto end =
      std::unique(radii.begin(), radii.end(), [](double a, double b) { return b - a <= 1e-5 * b; });
  const auto level = [&](Point point) { return point[2] == points[0][2]; };
  return 10 * (end - radii.begin()) < static_cast<ptrdiff_t>(points.size()) &&
         10 * std::count_if(points.begin(), points.end(), level) <
             9 * static_cast<ptrdiff_t>(points.size());
}

bool Joins(const std::array<double, 2> &lower, double height) {
  return height - lower[1] <= HeightTolerance * std::abs(height);
}

} // namespace

int64_t LeadOfShells(const Shape &shape) {
  const int64_t cells = shape.Info.Counts[PARACONV_CELLS];
  int64_t lead = 0, votes = 0;
  std::vector<Point> points;
  for (int64_t i = 0; i < cells; i += 1 + cells / Voters)
    shape.ForCells(i, i + 1, [&](const Cell &cell) {
      if (cell.IsHidden || DimensionOf(cell) == 0)
        return;
      points.clear();
      for (const vtkIdType id : cell)
        points.push_back(shape.Points[id]);
      const bool shells = DimensionOf(cell) == 3 ? IsBetweenShells(points) : IsOnShell(points);
      lead += shells && !shape.Info.IsStraight() ? 1 : -1, votes++;
    });
  if (votes > 0)
    return lead;
  for (size_t i = 0; i < shape.Points.size(); i += 1 + shape.Points.size() / Voters)
    if (!shape.HidesPoint(static_cast<int64_t>(i)))
      points.push_back(shape.Points[i]);
  const auto count = static_cast<int64_t>(points.size());
  return count < 2 ? 0 : IsOnShell(points) || HasFewRadii(points) ? count : -count;
}

void Strata::Add(const Strata &more) {
  if (more.Dimension > this->Dimension)
    *this = {more.Dimension, {}};
  if (more.Dimension == this->Dimension)
    this->Stretches.insert(this->Stretches.end(), more.Stretches.begin(), more.Stretches.end());
  std::sort(this->Stretches.begin(), this->Stretches.end());
  std::vector<std::array<double, 2>> joined;
  for (const auto &stretch : this->Stretches)
    if (!joined.empty() && Joins(joined.back(), stretch[0]))
      joined.back()[1] = std::max(joined.back()[1], stretch[1]);
    else
      joined.push_back(stretch);
  this->Stretches = std::move(joined);
}

Strata StrataOf(const Shape &shape, const Measures &found) {
  Strata own, all;
  std::vector<double> heights;
  const auto add = [&](double low, double high) {
    const auto known = [&](const auto &stretch) { return stretch[0] <= low && high <= stretch[1]; };
    if (std::none_of(own.Stretches.end() -
                         std::min<ptrdiff_t>(2, static_cast<ptrdiff_t>(own.Stretches.size())),
                     own.Stretches.end(), known))
      own.Stretches.push_back({low, high});
  };
  shape.ForCells(0, found.ByIndex ? 0 : shape.Info.Counts[PARACONV_CELLS], [&](const Cell &cell) {
    const int dimension = cell.IsHidden ? 0 : DimensionOf(cell);
    if (dimension > own.Dimension)
      own = {dimension, {}};
    if (dimension == 0 || dimension < own.Dimension)
      return;
    heights.clear();
    for (const vtkIdType id : cell)
      heights.push_back(found.Levels[PARACONV_POINTS][id]);
    std::sort(heights.begin(), heights.end());
    const size_t floor = dimension == 3 ? heights.size() / 2 : 0;
    if (floor > 0)
      add(heights.front(), heights[floor - 1]);
    add(heights[floor], heights.back());
  });
  all.Add(own);
  return all;
}

void NumberLevels(const Shape &shape, const Strata &strata, Measures &found) {
  std::vector<double> &levels = found.Levels[PARACONV_POINTS];
  const auto &stretches = strata.Stretches;
  for (size_t i = 0; i < levels.size() && !found.ByIndex && strata.Dimension > 0; i++) {
    const auto below = [&](const auto &stretch) { return !Joins(stretch, levels[i]); };
    levels[i] = static_cast<double>(
        std::partition_point(stretches.begin(), stretches.end(), below) - stretches.begin());
  }
  found.Levels[PARACONV_CELLS].resize(found.Sizes.size());
  ForRuns(shape.Threads, shape.Info.Counts[PARACONV_CELLS], [&](int64_t begin, int64_t end) {
    shape.ForCells(begin, end, [&](const Cell &cell) {
      if (cell.IsHidden)
        return;
      const auto [low, high] =
          std::minmax_element(cell.begin(), cell.end(),
                              [&](vtkIdType a, vtkIdType b) { return levels[a] < levels[b]; });
      const auto onFloor = [&, low = low](vtkIdType id) { return levels[id] == levels[*low]; };
      if (!found.ByIndex && DimensionOf(cell) == 3 &&
          2 * std::count_if(cell.begin(), cell.end(), onFloor) != cell.Count)
        throw Failure(
            "Kilometres filter level by level, but the volume's cells are no prisms between "
            "levels of their own depths. Filter a slice, or set Units to World.");
      found.Levels[PARACONV_CELLS][cell.Index] = (levels[*low] + levels[*high]) / 2;
    });
  });
}

} // namespace paraconv
