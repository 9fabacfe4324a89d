// The points and cells of any block, read in a way that several threads can share.
#ifndef PARACONV_FILTERS_SHAPE_H
#define PARACONV_FILTERS_SHAPE_H

#include "blocks/Block.h"
#include "mesh/Threads.h"

#include <vtkDataSet.h>
#include <vtkIdList.h>
#include <vtkNew.h>

#include <cmath>

namespace paraconv {

struct Point : std::array<double, 3> {};

inline Point operator+(Point a, Point b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Point operator-(Point a, Point b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Point operator*(double k, Point a) { return {k * a[0], k * a[1], k * a[2]}; }
inline double Dot(Point a, Point b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline double Length(Point a) { return std::sqrt(Dot(a, a)); }
inline Point Cross(Point a, Point b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

struct Bounds {
  Point Low{{INFINITY, INFINITY, INFINITY}};
  Point High{{-INFINITY, -INFINITY, -INFINITY}};

  void Add(Point point) { this->Add({point, point}); }
  void Add(const Bounds &other) {
    for (int axis = 0; axis < 3; axis++) {
      this->Low[axis] = std::min(this->Low[axis], other.Low[axis]);
      this->High[axis] = std::max(this->High[axis], other.High[axis]);
    }
  }
  bool Holds(Point point, double margin = 0) const {
    bool holds = true;
    for (int axis = 0; axis < 3; axis++)
      holds &= point[axis] >= this->Low[axis] - margin && point[axis] <= this->High[axis] + margin;
    return holds;
  }
};

// A cell's type and points. A structured grid's are lines, quads or hexahedra.
struct Cell {
  int64_t Index = 0;
  int Type = 0;
  vtkIdType Count = 0;
  const vtkIdType *Ids = nullptr;
  bool IsHidden = false; // or empty
  bool Counts = false;   // it is neither that, nor a ghost, nor covered

  const vtkIdType *begin() const { return this->Ids; }
  const vtkIdType *end() const { return this->Ids + this->Count; }
};

class Shape {
public:
  // Throws for a visible point that is not finite. `finer` has, for AMR, the blocks of all levels.
  Shape(const Block &block, vtkDataObject *data, const std::vector<Block> *finer, int threads);

  const Block &Info;
  vtkDataObject *const Data;
  vtkDataSet *const Grid; // nullptr for a hyper tree grid, which has no points
  const int Threads;
  std::vector<Point> Points;
  Bounds Extent;

  bool HidesPoint(int64_t point) const;
  bool RepeatsPoint(int64_t point) const;

  // Calls visit(cell) for those from `begin` to `end`.
  template <class Visit>
  void ForCells(int64_t begin, int64_t end, Visit visit) const {
    Cursor cursor;
    for (int64_t index = begin; index < end && this->Grid; index++)
      visit(this->Read(index, cursor));
  }

private:
  struct Cursor {
    vtkNew<vtkIdList> List;
    std::array<vtkIdType, 8> Own{};
  };
  void ReadPoints();
  Cell Read(int64_t index, Cursor &cursor) const;

  std::array<const unsigned char *, 2> Ghosts{};
  unsigned char Covered = 0; // the ghost bit that counts as that
  std::vector<Bounds> Finer;
  std::array<int64_t, 3> Cells{}, Steps{}; // of a structured grid, along its axes that are not flat
  int Axes = 0;
};

} // namespace paraconv

#endif
