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
// So many cells tell which axis is vertical, and a grid repeats at most so many columns.
constexpr int64_t Voters = 1000, MostRepeated = 4;

// Across the date line the short way, unless that is all of the axis.
double StepBetween(double longitude, double next, size_t points) {
  return points > 2 ? std::remainder(next - longitude, 360) : next - longitude;
}

// In degrees, between two places.
double Turn(Point a, Point b) {
  return std::abs(std::atan2(Cross(a, b)[2], a[0] * b[0] + a[1] * b[1])) / Degree;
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
  Surveyor(const Shape &shape, const Geometry &grid, const Planet &planet, bool shells)
      : Block(shape), Whole(grid), Earth(planet), Shells(shells),
        Found(shape.Info.Counts[PARACONV_CELLS]) {}

  Measures Run();

private:
  std::optional<std::array<ArrayViews, 2>> Arrays(paraconv_centering centering) const;
  void PlacePoints();
  void FindVertical();
  double MeasureZone(const Cell &cell, Point &centre, int &dimension) const;
  void MeasureCell(const Cell &cell, vtkGenericCell &whole);
  double AreaOf(const Cell &cell, vtkGenericCell &whole, int &dimension) const;
  void Close(const Cell &cell);
  void TakeGivenCentres();
  Offset IndexOf(vtkIdType point) const;
  // From the unit sphere's sizes to the planet's.
  double Scale(int dimension) const {
    return (dimension > 0 ? this->Earth.Radius : 1) * (dimension > 1 ? this->Earth.Radius : 1);
  }

  const Shape &Block;
  const Geometry &Whole;
  const Planet &Earth;
  const bool Shells;
  Measures Found;
  bool InDegrees = false;     // x and y are, of a grid with straight axes
  std::vector<double> Turned; // by then, at each of its columns
  int Vertical = -1;          // the axis of a structured volume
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
  const bool shells = this->Shells;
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
              this->Found.Levels[PARACONV_POINTS][i] = shells ? Length(points[i]) : points[i][2];
            }
          });
}

Offset Surveyor::IndexOf(vtkIdType point) const {
  const Box &box = this->Block.Info.Held;
  return {box.begin[0] + point % Size(box, 0), box.begin[1] + point / Size(box, 0) % Size(box, 1),
          box.begin[2] + point / Size(box, 0) / Size(box, 1)};
}

// Levels may follow the terrain, or lie closer than their heights tell, so their index counts.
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
  this->Found.ByIndex = true;
  for (size_t i = 0; i < vertices.size(); i++)
    this->Found.Levels[PARACONV_POINTS][i] =
        static_cast<double>(this->Whole.Domain.begin[this->Vertical] - 1 -
                            this->IndexOf(static_cast<vtkIdType>(i))[this->Vertical]);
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
  if (whole.GetCellDimension() == 3 && !whole.IsLinear())
    throw Failure(
        "Kilometres filter level by level, which quadratic volumes have not. Set Units to World.");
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

// Between parallels and meridians.
double Surveyor::MeasureZone(const Cell &cell, Point &centre, int &dimension) const {
  const Point first = this->Block.Points[cell.Ids[0]];
  const Point last = this->Block.Points[cell.Ids[cell.Count == 8 ? 6 : cell.Count / 2]];
  const int64_t column = this->IndexOf(cell.Ids[0])[0] - this->Whole.Domain.begin[0];
  const double step = StepBetween(first[0], last[0], this->Turned.size());
  const double width = std::abs(step), height = std::abs(last[1] - first[1]);
  const double latitude = (first[1] + last[1]) / 2;
  const auto sine = [](double y) { return std::sin(std::clamp(y, -90.0, 90.0) * Degree); };
  centre = Direction(first[0] + step / 2, latitude);
  dimension = (width > 0) + (height > 0);
  if (this->Turned.at(column) + width / 2 > 360) // the columns repeat
    return 0;
  return dimension == 2 ? width * Degree * std::abs(sine(last[1]) - sine(first[1]))
         : dimension    ? (width * std::cos(latitude * Degree) + height) * Degree
                        : 1;
}

void Surveyor::MeasureCell(const Cell &cell, vtkGenericCell &whole) {
  Point centre{};
  int dimension = 0;
  for (const vtkIdType id : cell)
    centre = centre + Snapped(this->Found.Vertices[id]);
  const double size = this->InDegrees ? this->MeasureZone(cell, centre, dimension)
                                      : this->AreaOf(cell, whole, dimension);
  this->Found.Centres[cell.Index] =
      Length(centre) > 0 ? 1 / Length(centre) * centre : this->Found.Vertices[cell.Ids[0]];
  this->Found.Sizes[cell.Index] = cell.Counts ? size : 0;
  this->Found.Dimensions[cell.Index] = static_cast<int8_t>(dimension);
}

// At the ends of an axis that goes round. Where one more step would complete the turn, the last
// points get a share of the cell that is not there. Cells past the turn have no size. A curvilinear
// grid is taken to go on by this cell's step.
void Surveyor::Close(const Cell &cell) {
  const Box &domain = this->Whole.Domain;
  const Offset first = this->IndexOf(cell.Ids[0]);
  for (int axis = 0, edge = 0; axis < 3 && this->Found.Sizes[cell.Index] > 0; axis++) {
    if (Size(this->Block.Info.Held, axis) == 1)
      continue;
    const Point a = this->Found.Vertices[cell.Ids[0]];
    const Point b = this->Found.Vertices[cell.Ids[std::array{1, 3, 4}[edge++]]];
    const int64_t column = first[axis] - domain.begin[axis], columns = Size(domain, axis) - 1;
    if (column > 0 && column < columns - MostRepeated)
      continue;
    const double step = Turn(a, b);
    const double gap = 360 - (this->InDegrees && axis == 0 ? this->Turned.back()
                                                           : step * static_cast<double>(columns));
    if (!this->InDegrees && (static_cast<double>(column) + 0.5) * step > 360 &&
        gap > -(MostRepeated + 0.5) * step && std::abs(a[2] - b[2]) < 1e-6)
      this->Found.Sizes[cell.Index] = 0;
    if (gap <= (this->InDegrees ? 0.01 : 0.5) * step || gap >= 1.5 * step)
      continue;
    const double share = this->Found.Sizes[cell.Index] * (this->InDegrees ? gap / step : 1) /
                         static_cast<double>(cell.Count);
    for (const vtkIdType id : cell)
      if (const int64_t at = this->IndexOf(id)[axis];
          at == domain.begin[axis] || at == domain.end[axis] - 1)
        this->Found.Closing.emplace_back(id, share);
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
  this->PlacePoints();
  this->FindVertical();
  const std::vector<double> &x = this->Whole.Coordinates[0];
  this->Turned.resize(this->InDegrees ? Size(this->Whole.Domain, 0) : 0);
  for (size_t i = 1; i < this->Turned.size(); i++)
    this->Turned[i] =
        this->Turned[i - 1] +
        std::abs(x.empty() ? this->Whole.Spacing[0] : StepBetween(x[i - 1], x[i], x.size()));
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
  for (size_t i = 0; i < this->Found.Sizes.size(); i++)
    this->Found.Sizes[i] *= this->Scale(this->Found.Dimensions[i]);
  const double scale = this->Scale(this->Found.Dimension());
  for (auto &closing : this->Found.Closing)
    closing.second = RoundedShare(closing.second * scale);
  return std::move(this->Found);
}

} // namespace

Measures MeasureOnGlobe(const Shape &shape, const Geometry &grid, const Planet &planet,
                        bool shells) {
  return Surveyor(shape, grid, planet, shells).Run();
}

} // namespace paraconv
