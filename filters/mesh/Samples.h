// Handing a rank's samples to the library.
#ifndef PARACONV_FILTERS_SAMPLES_H
#define PARACONV_FILTERS_SAMPLES_H

#include "blocks/Ranks.h"
#include "mesh/Shape.h"

#include <paraconv_mesh.h>

namespace paraconv {

using MeshHandle = std::unique_ptr<paraconv_mesh, Destroyer<paraconv_mesh_destroy>>;
// On the threads of some context.
using CreateMesh = std::function<paraconv_mesh *(const paraconv_mesh_options &)>;

// Of this rank's blocks, one after the other.
struct Samples {
  std::vector<Point> Positions;
  std::vector<double> Sizes, Levels;
  std::vector<uint8_t> Hidden;
};

// Of the blocks of all ranks.
struct Outline {
  int Dimension = 0;
  Bounds Extent;
};

// Its calls are collective.
struct Maker {
  const Ranks &Group;
  const CreateMesh &Create;
  Outline Whole;
  double Radius; // of the globe, or 0

  // Moves the hidden samples to where they change no bounds.
  MeshHandle Make(Samples &samples, bool repeatsAreCopies) const;
  // Of the samples at one place, leaves only one a size.
  void DropCopies(Samples &samples) const;
  // Of the samples that have a size. A cloud's are taken to fill its bounds.
  double MeanSpacing(const Samples &samples) const;
  // Whether a cloud on the globe has points above each other, as levels give and stations do not.
  bool HasColumns(const Samples &samples) const;
};

} // namespace paraconv

#endif
