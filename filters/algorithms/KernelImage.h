// Weights that a filter's second input gives.
#ifndef PARACONV_FILTERS_KERNEL_IMAGE_H
#define PARACONV_FILTERS_KERNEL_IMAGE_H

#include "Selection.h"
#include "blocks/Ranks.h"
#include "pipeline/FilterSpec.h"

class vtkInformation;

namespace paraconv {

struct KernelImage {
  vtkInformation *Input; // may be null
  SelectedArray Array;
  bool Normalizes = false;
  bool Resamples = false;

  // Until the image is there, a kernel of its size tells how far the real one reaches.
  void Foresee(FilterSpec &spec) const;
  // Collective: gives the spec the real one. Returns its centroid's distance from its centre along
  // each axis, in its own samples.
  std::array<double, 3> Read(const Ranks &ranks, FilterSpec &spec) const;
};

} // namespace paraconv

#endif
