// The arrays that a filter's properties name.
#ifndef PARACONV_FILTERS_SELECTION_H
#define PARACONV_FILTERS_SELECTION_H

#include <paraconv.h>

#include <string>
#include <vector>

class vtkAlgorithm;

namespace paraconv {

struct SelectedArray {
  std::string Name; // empty for none
  paraconv_centering Centering = PARACONV_POINTS;
};

// These mark the filter modified if the list changes. A name is listed once, and never empty.
void AddName(vtkAlgorithm &filter, std::vector<std::string> &names, const char *name);
void ClearNames(vtkAlgorithm &filter, std::vector<std::string> &names);

} // namespace paraconv

#endif
