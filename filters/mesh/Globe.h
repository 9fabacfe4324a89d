// A block as a part of the globe: its longitudes, latitudes, heights and areas.
#ifndef PARACONV_FILTERS_GLOBE_H
#define PARACONV_FILTERS_GLOBE_H

#include "blocks/Lattice.h"
#include "mesh/Measures.h"
#include "mesh/Planet.h"

namespace paraconv {

// `grid` is that of a structured block's lattice, in the block's indices. The points lie on
// `shells`, or else x and y are degrees. NumberLevels completes the result.
Measures MeasureOnGlobe(const Shape &shape, const Geometry &grid, const Planet &planet,
                        bool shells);

} // namespace paraconv

#endif
