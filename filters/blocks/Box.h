// Boxes of samples, and their relation to VTK's extents.
#ifndef PARACONV_FILTERS_BOX_H
#define PARACONV_FILTERS_BOX_H

#include "base/box.h"

#include <algorithm>
#include <array>

namespace paraconv {

using Box = paraconv_box;
using Extent = std::array<int, 6>;
using Offset = std::array<int64_t, 3>;

constexpr std::array<paraconv_centering, 2> Centerings{PARACONV_POINTS, PARACONV_CELLS};

// The core's arithmetic, by reference. Here every empty box is Box{}, and lies within any other.
inline int64_t Size(const Box &box, int axis) { return pc_box_size(&box, axis); }
inline bool IsEmpty(const Box &box) { return pc_box_empty(&box); }
inline int64_t Volume(const Box &box) { return pc_box_volume(&box); }
inline bool Meet(const Box &a, const Box &b) { return pc_boxes_meet(&a, &b); }
inline Box Hull(const Box &a, const Box &b) { return pc_box_hull(&a, &b); }

inline Box Intersection(const Box &a, const Box &b) {
  return Meet(a, b) ? pc_box_intersection(&a, &b) : Box{};
}

inline bool Contains(const Box &outer, const Box &inner) {
  return IsEmpty(inner) || pc_box_contains(&outer, &inner);
}

inline bool Same(const Box &a, const Box &b) { return Contains(a, b) && Contains(b, a); }

inline Box Grown(Box box, int64_t layers) {
  if (IsEmpty(box))
    return box;
  for (int axis = 0; axis < 3; axis++) {
    box.begin[axis] -= layers;
    box.end[axis] += layers;
  }
  return box;
}

inline Box Moved(Box box, const Offset &offset, int sign = 1) {
  for (int axis = 0; axis < 3; axis++) {
    box.begin[axis] += sign * offset[axis];
    box.end[axis] += sign * offset[axis];
  }
  return box;
}

// Where sample (x, y, z) lies in an array over `box`.
inline int64_t IndexIn(const Box &box, int64_t x, int64_t y, int64_t z) {
  return ((z - box.begin[2]) * Size(box, 1) + (y - box.begin[1])) * Size(box, 0) + x - box.begin[0];
}

// Calls visit(y, z) for each row of `box`.
template <class Visit>
void ForEachRow(const Box &box, Visit visit) {
  for (int64_t z = box.begin[2]; z < box.end[2]; z++)
    for (int64_t y = box.begin[1]; y < box.end[1]; y++)
      visit(y, z);
}

inline Box PointsOf(const int *extent) {
  const Box box{{extent[0], extent[2], extent[4]},
                {extent[1] + int64_t{1}, extent[3] + int64_t{1}, extent[5] + int64_t{1}}};
  return IsEmpty(box) ? Box{} : box;
}

inline Extent ExtentOf(const Box &points) {
  Extent extent{0, -1, 0, -1, 0, -1};
  for (size_t axis = 0; axis < 3 && !IsEmpty(points); axis++) {
    extent[2 * axis] = static_cast<int>(points.begin[axis]);
    extent[2 * axis + 1] = static_cast<int>(points.end[axis] - 1);
  }
  return extent;
}

// The samples of a grid over `points`. VTK gives a plane of points one layer of cells: that is the
// layer above it, or below it at the upper end of `domain`.
inline Box SamplesOf(Box points, paraconv_centering centering, const Box &domain) {
  if (centering == PARACONV_POINTS || IsEmpty(points))
    return points;
  for (int axis = 0; axis < 3; axis++) {
    if (Size(points, axis) > 1)
      points.end[axis]--;
    else if (points.end[axis] == domain.end[axis] && Size(domain, axis) > 1)
      points.end[axis] = points.begin[axis]--;
  }
  return points;
}

// The points around `samples`, in a grid over `domain`.
inline Box PointsAround(Box samples, paraconv_centering centering, const Box &domain) {
  if (centering == PARACONV_POINTS || IsEmpty(samples))
    return samples;
  for (int axis = 0; axis < 3; axis++)
    samples.end[axis] += Size(domain, axis) > 1 ? 1 : 0;
  return samples;
}

// Whether `points` is flat along an axis where `domain` is not, and so has none of its cells.
inline bool IsFlatIn(const Box &points, const Box &domain) {
  for (int axis = 0; axis < 3; axis++)
    if (Size(points, axis) == 1 && Size(domain, axis) > 1)
      return true;
  return false;
}

} // namespace paraconv

#endif
