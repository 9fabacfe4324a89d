#include "mesh/Globe.h"

#include "blocks/ArrayViews.h"
#include "blocks/Failure.h"

#include <vtkCellType.h>
#include <vtkDataSetAttributes.h>
#include <vtkGenericCell.h>
#include <vtkPoints.h>

namespace paraconv {
namespace {

constexpr double Degree = M_PI / 180;
// Two heights agree within three roundings of a float.
constexpr double HeightTolerance = 4e-7;
// So many of a block's cells or points vote, and so many of those points make a level.
constexpr int64_t Voters = 1000, LeastOnLevel = 8;

// Whether they take at most two values, of which the second is not the first's neighbour on a
// slope.
bool OnLevels(std::vector<double> &heights, size_t most) {
  std::sort(heights.begin(), heights.end());
  const double tolerance = HeightTolerance * std::max(-heights.front(), heights.back());
  const size_t low = std::upper_bound(heights.begin(), heights.end(), heights.front() + tolerance) -
                     heights.begin();
  return low == heights.size() ||
         (most > 1 && 2 * low == heights.size() && heights.back() - heights[low] <= tolerance);
}

int64_t CountOnLevels(std::vector<double> heights) {
  std::sort(heights.begin(), heights.end());
  int64_t count = 0;
  for (auto first = heights.begin(), end = first; first != heights.end(); first = end) {
    end = std::upper_bound(first, heights.end(), *first + HeightTolerance * std::abs(*first));
    if (end - first >= std::min<int64_t>(LeastOnLevel, static_cast<int64_t>(heights.size())))
      count += end - first;
  }
  return count;
}

// On a grid of 2^-40, so that the sum of a cell's corners does not depend on their order.
Point Snapped(Point direction) {
  const double length = Length(direction);
  for (double &x : direction)
    x = std::rint(x / length * 0x1p40) * 0x1p-40;
  return direction;
}

// A pole keeps a trace of its longitude, and so its east.
Point Direction(double longitude, double latitude) {
  if (!(std::abs(latitude) <= 90.001 && std::abs(longitude) <= 1080))
    throw Failure("Kilometres need places on the globe, but one lies at longitude " +
                  std::to_string(longitude) + " and latitude " + std::to_string(latitude) +
                  ". Choose Longitude and Latitude arrays in degrees, or set Units to World.");
  const double lambda = (longitude - 360 * std::floor(longitude / 360)) * Degree;
  const double phi = std::clamp(latitude, -90.0, 90.0) * Degree;
  return {std::cos(phi) * std::cos(lambda), std::cos(phi) * std::sin(lambda), std::sin(phi)};
}

class Surveyor {
public:
  Surveyor(const Shape &shape, const Geometry &grid, const Planet &planet, const Votes &votes)
      : Block(shape), Whole(grid), Earth(planet), Vote(votes),
        Found(shape.Info.Counts[PARACONV_CELLS]) {}

  Measures Run();

private:
  std::optional<std::array<ArrayViews, 2>> Arrays(paraconv_centering centering) const;
  void PlacePoints();
  void FindVertical();
  void MeasureCell(const Cell &cell, vtkGenericCell &whole);
  double AreaOf(const Cell &cell, vtkGenericCell &whole, int &dimension) const;
  void Close(const Cell &cell);
  void TakeGivenCentres();
  Offset IndexOf(vtkIdType point) const;

  const Shape &Block;
  const Geometry &Whole;
  const Planet &Earth;
  const Votes &Vote;
  Measures Found;
  bool InDegrees = false; // x and y are, of a grid with straight axes
  int Vertical = -1;      // the axis of a structured volume
};

double At(const ArrayViews &array, int64_t i) {
  return static_cast<const double *>(array.List.front().data)[i];
}

std::optional<std::array<ArrayViews, 2>> Surveyor::Arrays(paraconv_centering centering) const {
  const auto views = [&](const std::string &name) {
    const ArrayInfo *info = this->Block.Info.Find(centering, name);
    if (!info || info->Components != 1 || !TypeOf(info->VtkType))
      throw Failure("The " + ArrayLabel(centering, name) +
                    " cannot give degrees: each block needs it, with one number for each sample.");
    return ArrayViews(
        NumbersOf(AttributesOf(this->Block.Data, centering)->GetAbstractArray(info->Index)),
        PARACONV_FLOAT64, {{}, {this->Block.Info.Counts[centering], 1, 1}});
  };
  const bool ofCells = !this->Block.Info.Find(PARACONV_POINTS, this->Earth.Longitude) &&
                       this->Block.Info.Find(PARACONV_CELLS, this->Earth.Longitude);
  if (this->Earth.Longitude.empty() || ofCells != (centering == PARACONV_CELLS))
    return std::nullopt;
  return std::array{views(this->Earth.Longitude), views(this->Earth.Latitude)};
}

void Surveyor::PlacePoints() {
  const auto arrays = this->Arrays(PARACONV_POINTS);
  const std::vector<Point> &points = this->Block.Points;
  const bool shells = this->Vote.Shells();
  this->InDegrees = !arrays && this->Block.Info.IsStraight() &&
                    this->Block.Info.Direction == Geometry().Direction;
  this->Found.Vertices.resize(points.size());
  this->Found.Levels[PARACONV_POINTS].resize(points.size());
  ForRuns(this->Block.Threads, static_cast<int64_t>(points.size()),
          [&](int64_t begin, int64_t end) {
            for (int64_t i = begin; i < end; i++) {
              if (this->Block.HidesPoint(i))
                continue;
              if (shells && !arrays && Length(points[i]) == 0)
                throw Failure("Point " + std::to_string(i) +
                              " lies at the centre of the globe, where it has "
                              "no longitude. For NetCDF, set the reader's Vertical Bias.");
              this->Found.Vertices[i] = arrays ? Direction(At((*arrays)[0], i), At((*arrays)[1], i))
                                        : shells ? 1 / Length(points[i]) * points[i]
                                                 : Direction(points[i][0], points[i][1]);
              this->Found.Levels[PARACONV_POINTS][i] = shells                 ? Length(points[i])
                                                       : this->Vote.Layered() ? points[i][2]
                                                                              : 0;
            }
          });
}

Offset Surveyor::IndexOf(vtkIdType point) const {
  const Box &box = this->Block.Info.Held;
  return {box.begin[0] + point % Size(box, 0), box.begin[1] + point / Size(box, 0) % Size(box, 1),
          box.begin[2] + point / Size(box, 0) / Size(box, 1)};
}

// Levels that follow the terrain are told by their index.
void Surveyor::FindVertical() {
  const Box &box = this->Block.Info.Held;
  const std::vector<Point> &vertices = this->Found.Vertices;
  if (this->Block.Info.Kind == GridKind::Unstructured ||
      std::min({Size(box, 0), Size(box, 1), Size(box, 2)}) == 1)
    return;
  std::array<double, 3> moved{};
  const int64_t cells = this->Block.Info.Counts[PARACONV_CELLS];
  for (int64_t i = 0; i < cells; i += 1 + cells / Voters)
    this->Block.ForCells(i, i + 1, [&](const Cell &cell) {
      for (int axis = 0; axis < 3 && !cell.IsHidden; axis++)
        moved[axis] +=
            Length(vertices[cell.Ids[std::array{1, 3, 4}[axis]]] - vertices[cell.Ids[0]]);
    });
  this->Vertical = static_cast<int>(std::min_element(moved.begin(), moved.end()) - moved.begin());
  if (moved[this->Vertical] > 0.1 * *std::max_element(moved.begin(), moved.end()))
    throw Failure(
        "Kilometres filter level by level, but no axis of the grid is vertical. Set Units "
        "to World.");
  for (size_t i = 0; i < vertices.size() && !this->Vote.Layered(); i++)
    this->Found.Levels[PARACONV_POINTS][i] =
        static_cast<double>(this->IndexOf(static_cast<vtkIdType>(i))[this->Vertical]);
}

// Of a volume, its footprint.
double Surveyor::AreaOf(const Cell &cell, vtkGenericCell &whole, int &dimension) const {
  const std::vector<Point> &vertices = this->Found.Vertices;
  const auto area = [&](const vtkIdType *ids, vtkIdType count, bool pixel) {
    const std::array<vtkIdType, 4> round{ids[0], ids[1 % count], ids[3 % count], ids[2 % count]};
    return PolygonArea(vertices, pixel ? round.data() : ids, count);
  };
  dimension = 2;
  if (this->Vertical >= 0) {
    constexpr std::array<std::array<int, 4>, 3> floors{{{0, 3, 7, 4}, {0, 1, 5, 4}, {0, 1, 2, 3}}};
    std::array<vtkIdType, 4> ids{};
    for (int k = 0; k < 4; k++)
      ids[k] = cell.Ids[floors[this->Vertical][k]];
    return area(ids.data(), 4, false);
  }
  if (cell.Type == VTK_TRIANGLE || cell.Type == VTK_QUAD || cell.Type == VTK_POLYGON ||
      cell.Type == VTK_PIXEL)
    return area(cell.Ids, cell.Count, cell.Type == VTK_PIXEL);
  this->Block.Grid->GetCell(cell.Index, &whole);
  double size = 0;
  if (whole.GetCellDimension() == 3 && (!this->Vote.Layered() || !whole.IsLinear()))
    throw Failure("Kilometres filter level by level, but the volume's cells are not linear ones "
                  "between levels of equal depth. Filter a slice, or set Units to World.");
  for (int f = 0; f < whole.GetNumberOfFaces(); f++) {
    vtkCell *face = whole.GetFace(f);
    size += area(face->GetPointIds()->GetPointer(0), face->GetNumberOfPoints(),
                 face->GetCellType() == VTK_PIXEL) /
            2;
  }
  dimension = std::min(whole.GetCellDimension(), 2);
  if (whole.GetCellDimension() == 3 || dimension == 0)
    return dimension ? size : 1;
  const vtkNew<vtkIdList> ids;
  whole.Triangulate(1, ids, vtkNew<vtkPoints>());
  for (const vtkIdType *first = ids->begin(); first < ids->end(); first += dimension + 1)
    size +=
        dimension == 2 ? area(first, 3, false) : Length(vertices[first[1]] - vertices[first[0]]);
  return size;
}

void Surveyor::MeasureCell(const Cell &cell, vtkGenericCell &whole) {
  const std::vector<double> &heights = this->Found.Levels[PARACONV_POINTS];
  Point centre{};
  Bounds degrees;
  double low = INFINITY, high = -INFINITY;
  for (const vtkIdType id : cell) {
    centre = centre + Snapped(this->Found.Vertices[id]);
    low = std::min(low, heights[id]), high = std::max(high, heights[id]);
    degrees.Add(this->Block.Points[id]);
  }
  int dimension = 0;
  double size = this->AreaOf(cell, whole, dimension);
  if (const Point span = degrees.High - degrees.Low; this->InDegrees) {
    const Point middle = degrees.Low + 0.5 * span;
    const auto sine = [](double latitude) {
      return std::sin(std::clamp(latitude, -90.0, 90.0) * Degree);
    };
    centre = Direction(middle[0], middle[1]);
    dimension = (span[0] > 0) + (span[1] > 0);
    size = dimension == 2 ? span[0] * Degree * (sine(degrees.High[1]) - sine(degrees.Low[1]))
           : dimension    ? (span[0] * std::cos(middle[1] * Degree) + span[1]) * Degree
                          : 1;
    // Past a whole turn, the columns repeat.
    const auto cells =
        static_cast<double>(this->IndexOf(cell.Ids[0])[0] - this->Whole.Domain.begin[0]);
    const std::vector<double> &x = this->Whole.Coordinates[0];
    if ((x.empty() ? (cells + 0.5) * span[0] : std::abs(middle[0] - x.front())) > 360)
      size = 0;
  }
  this->Found.Centres[cell.Index] =
      Length(centre) > 0 ? 1 / Length(centre) * centre : this->Found.Vertices[cell.Ids[0]];
  this->Found.Sizes[cell.Index] = cell.Counts ? size : 0;
  this->Found.Dimensions[cell.Index] = static_cast<int8_t>(dimension);
  this->Found.Levels[PARACONV_CELLS][cell.Index] = (low + high) / 2;
}

// Where one more step along an axis would complete a turn, the points at its ends get a share of
// the cell that is not there.
void Surveyor::Close(const Cell &cell) {
  const Box &domain = this->Whole.Domain;
  const Offset first = this->IndexOf(cell.Ids[0]);
  for (int axis = 0, edge = 0; axis < 3 && this->Found.Sizes[cell.Index] > 0; axis++) {
    if (Size(this->Block.Info.Held, axis) == 1)
      continue;
    const Point a = this->Found.Vertices[cell.Ids[0]];
    const Point b = this->Found.Vertices[cell.Ids[std::array{1, 3, 4}[edge++]]];
    if (first[axis] != domain.begin[axis] && first[axis] != domain.end[axis] - 2)
      continue;
    const double step = std::abs(std::atan2(Cross(a, b)[2], a[0] * b[0] + a[1] * b[1])) / Degree;
    const std::vector<double> &x = this->Whole.Coordinates[0];
    const double gap = this->InDegrees && axis == 0 && !x.empty()
                           ? 360 - std::abs(x.back() - x.front())
                           : 360 - step * static_cast<double>(Size(domain, axis) - 1);
    if (!(gap > 0.01 * step && gap < 1.5 * step) || (!this->InDegrees && gap < 0.5 * step))
      continue;
    const double part = this->InDegrees ? gap / step : 1;
    for (const vtkIdType id : cell)
      if (const int64_t at = this->IndexOf(id)[axis];
          at == domain.begin[axis] || at == domain.end[axis] - 1)
        this->Found.Closing.emplace_back(id, RoundedShare(this->Found.Sizes[cell.Index] * part /
                                                          static_cast<double>(cell.Count)));
  }
}

// Cell arrays give no corners, so the areas are the mesh's own, which must then lie there too.
void Surveyor::TakeGivenCentres() {
  const auto arrays = this->Arrays(PARACONV_CELLS);
  int64_t astray = 0, sized = 0;
  for (size_t i = 0; arrays && i < this->Found.Centres.size(); i++) {
    if (this->Found.Dimensions[i] == Measures::Hidden)
      continue;
    const auto index = static_cast<int64_t>(i);
    const Point given = Direction(At((*arrays)[0], index), At((*arrays)[1], index));
    const Point off = given - std::exchange(this->Found.Centres[i], given);
    sized += this->Found.Sizes[i] > 0;
    astray += this->Found.Sizes[i] > 0 && Dot(off, off) > 4 * this->Found.Sizes[i];
  }
  if (astray > sized / 2)
    throw Failure(
        "Longitude and Latitude are cell arrays, but the mesh's points do not lie there, so "
        "the cells' areas are unknown. Give them as point arrays.");
}

Measures Surveyor::Run() {
  if (!this->Block.Grid)
    throw Failure(
        "Kilometres do not take a hyper tree grid. Apply Hyper Tree Grid To Unstructured Grid.");
  const int64_t cells = this->Block.Info.Counts[PARACONV_CELLS];
  this->Found.Levels[PARACONV_CELLS].resize(cells);
  this->PlacePoints();
  this->FindVertical();
  ForRuns(this->Block.Threads, cells, [&](int64_t begin, int64_t end) {
    const vtkNew<vtkGenericCell> whole;
    this->Block.ForCells(begin, end, [&](const Cell &cell) {
      if (!cell.IsHidden)
        this->MeasureCell(cell, *whole);
    });
  });
  if (this->Block.Info.Kind != GridKind::Unstructured)
    this->Block.ForCells(0, cells, [&](const Cell &cell) { this->Close(cell); });
  this->TakeGivenCentres();
  for (std::vector<Point> *points : {&this->Found.Vertices, &this->Found.Centres})
    for (Point &point : *points)
      point = this->Earth.Radius * point;
  return std::move(this->Found);
}

} // namespace

void Votes::Add(const Votes &more) {
  this->All += more.All, this->OnShells += more.OnShells, this->OnPlanes += more.OnPlanes;
}

// What lies in one plane of z is in degrees, however small it is.
Votes VotesOf(const Shape &shape) {
  Votes votes;
  const int64_t cells = shape.Info.Counts[PARACONV_CELLS];
  const bool canBeShells = !shape.Info.IsStraight() && shape.Extent.Low[2] < shape.Extent.High[2];
  std::vector<double> radii, heights;
  const auto add = [&](int64_t point) {
    radii.push_back(Length(shape.Points[point])), heights.push_back(shape.Points[point][2]);
  };
  for (int64_t i = 0; i < cells; i += 1 + cells / Voters)
    shape.ForCells(i, i + 1, [&](const Cell &cell) {
      if (cell.IsHidden || cell.Type == VTK_VERTEX || cell.Type == VTK_POLY_VERTEX)
        return;
      radii.clear(), heights.clear();
      std::for_each(cell.begin(), cell.end(), add);
      const size_t most = cell.Count > 4 || shape.Info.IsStraight() ? 2 : 1;
      const bool flat = OnLevels(heights, 1), shell = OnLevels(radii, most);
      votes.Add({1, canBeShells && shell && !flat, OnLevels(heights, most)});
    });
  if (votes.All > 0)
    return votes;
  const auto points = static_cast<int64_t>(shape.Points.size());
  for (int64_t i = 0; i < points; i += 1 + points / Voters)
    if (!shape.HidesPoint(i))
      add(i);
  return {static_cast<int64_t>(radii.size()), canBeShells ? CountOnLevels(radii) : 0,
          CountOnLevels(heights)};
}

Measures MeasureOnGlobe(const Shape &shape, const Geometry &grid, const Planet &planet,
                        const Votes &votes) {
  return Surveyor(shape, grid, planet, votes).Run();
}

} // namespace paraconv
