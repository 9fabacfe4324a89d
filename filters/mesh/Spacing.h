// A first size for a kernel on a mesh, from no more than ParaView's client knows of it.
#ifndef PARACONV_FILTERS_SPACING_H
#define PARACONV_FILTERS_SPACING_H

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace paraconv {

// In spacings. They give about the same filter.
constexpr double StartingSigma = 1, StartingWidth = 3.5;

// Of even samples that would fill the extents. An extent below that spacing holds only one.
inline double TypicalSpacing(std::array<double, 3> extents, int64_t points, int64_t cells) {
  const auto samples =
      static_cast<double>(cells > 1 ? std::min(points > 0 ? points : cells, cells) : points);
  std::sort(extents.rbegin(), extents.rend());
  double volume = 1, spacing = 1;
  for (int axis = 0; axis < 3 && extents[axis] > (axis ? spacing : 0); axis++) {
    volume *= extents[axis];
    spacing = std::pow(volume / std::max(samples, 1.0), 1.0 / (axis + 1));
  }
  return spacing;
}

// To two digits.
inline double Rounded(double size) {
  const double exponent = std::floor(std::log10(size)) - 1,
               scale = std::pow(10, std::abs(exponent));
  return exponent < 0 ? std::round(size * scale) / scale : std::round(size / scale) * scale;
}

} // namespace paraconv

#endif
