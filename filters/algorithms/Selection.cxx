#include "Selection.h"

#include <vtkAlgorithm.h>

#include <algorithm>

namespace paraconv {

void AddName(vtkAlgorithm &filter, std::vector<std::string> &names, const char *name) {
  if (!name || !*name || std::find(names.begin(), names.end(), name) != names.end())
    return;
  names.emplace_back(name);
  filter.Modified();
}

void ClearNames(vtkAlgorithm &filter, std::vector<std::string> &names) {
  if (names.empty())
    return;
  names.clear();
  filter.Modified();
}

} // namespace paraconv
