#include "Selection.h"

#include <vtkAlgorithm.h>
#include <vtkDataObject.h>
#include <vtkInformation.h>

#include <algorithm>

namespace paraconv {

SelectedArray Selected(vtkAlgorithm &filter, int index) {
  vtkInformation *selection = filter.GetInputArrayInformation(index);
  const char *name = selection->Get(vtkDataObject::FIELD_NAME());
  const bool onCells =
      selection->Get(vtkDataObject::FIELD_ASSOCIATION()) == vtkDataObject::FIELD_ASSOCIATION_CELLS;
  return {name && std::string(name) != "None" ? name : "",
          onCells ? PARACONV_CELLS : PARACONV_POINTS};
}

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
