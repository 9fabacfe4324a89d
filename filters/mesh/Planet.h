// How an input lies on the globe.
#ifndef PARACONV_FILTERS_PLANET_H
#define PARACONV_FILTERS_PLANET_H

#include <string>

namespace paraconv {

struct Planet {
  double Radius = 0;               // 0 where it does not
  std::string Longitude, Latitude; // arrays in degrees, or both empty
};

} // namespace paraconv

#endif
