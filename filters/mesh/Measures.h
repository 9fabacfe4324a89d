// Where a block's samples lie, and how large they are.
#ifndef PARACONV_FILTERS_MEASURES_H
#define PARACONV_FILTERS_MEASURES_H

#include "mesh/Shape.h"

#include <memory>

namespace paraconv {

struct Measures {
  static constexpr int8_t Hidden = -1;

  explicit Measures(int64_t cells) : Centres(cells), Sizes(cells), Dimensions(cells, Hidden) {}
  int Dimension() const; // the highest; 0 without cells

  std::vector<Point> Centres;
  std::vector<double> Sizes; // 0 for a cell that does not count
  std::vector<int8_t> Dimensions;
  Bounds Extent;

  // On the globe: the points there, and the levels by centering.
  std::vector<Point> Vertices;
  std::array<std::vector<double>, 2> Levels;
  bool ByIndex = false; // they are a structured volume's layers, counted down from -1
  // Shares of the cells that would close a circle of longitudes.
  std::vector<std::pair<vtkIdType, double>> Closing;
};

// As ParaView's Cell Size and Cell Centers, but an inverted cell is as large as its mirror image,
// and a concave polygon or polyhedron has its true size.
Measures MeasureCells(const Shape &shape);

// Of a flat or a slightly bent one.
double PolygonArea(const std::vector<Point> &points, const vtkIdType *ids, vtkIdType count);

// To 24 bits, so that a point's shares add up exactly, in any order and on any ranks.
double RoundedShare(double share);

// Into zeros: an equal share of each of the `sizes` of its cells, or 1 where there are only points.
void SharePoints(const Shape &shape, const Measures &cells, const double *sizes, bool cloud,
                 double *shares);

} // namespace paraconv

#endif
