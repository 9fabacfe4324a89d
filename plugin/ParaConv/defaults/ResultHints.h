// Reads from a filter's XML hints which arrays it makes, and from which.
//
//   <Result of="PointDataArrays" name="{}{ResultSuffix}"/>
//
// `of` is a property that selects arrays. In `name`, {} stands for each of them and {Property} for
// that property's value. {Property|text} takes the text where that is empty, or without one the
// array. `if` names the switch of an optional result, or a list that `has` its
// entry. `component` says which component of the result the selected scalar becomes. The main
// results come first.
#pragma once

#include <string>
#include <vector>

class vtkSMProperty;
class vtkSMProxy;

namespace paraconv {

struct Result {
  std::string Source;
  std::string Name;
  bool Optional = false;
  int Component = -1;
};

/// What the filter would make of the array `source` if `selection` held it.
std::vector<Result> ResultsOf(vtkSMProxy *filter, vtkSMProperty *selection,
                              const std::string &source);

/// What the filter makes of the arrays that are selected.
std::vector<Result> ResultsOf(vtkSMProxy *filter);

} // namespace paraconv
