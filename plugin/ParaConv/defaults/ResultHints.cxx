#include "ResultHints.h"

#include <vtkPVXMLElement.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMProxy.h>
#include <vtkSMStringVectorProperty.h>
#include <vtkVariant.h>

#include <algorithm>

namespace paraconv {
namespace {

bool IsSwitchedOn(vtkSMProxy *filter, vtkPVXMLElement *hint) {
  const char *condition = hint->GetAttribute("if");
  if (!condition)
    return true;
  const std::vector<int> values = vtkSMPropertyHelper(filter, condition).GetIntArray();
  int entry = 0;
  return hint->GetScalarAttribute("has", &entry)
             ? std::count(values.begin(), values.end(), entry) > 0
             : values.at(0) != 0;
}

std::vector<vtkPVXMLElement *> ActiveHints(vtkSMProxy *filter) {
  std::vector<vtkPVXMLElement *> active;
  vtkPVXMLElement *hints = filter->GetHints();
  for (unsigned i = 0; hints && i < hints->GetNumberOfNestedElements(); i++) {
    vtkPVXMLElement *hint = hints->GetNestedElement(i);
    if (hint->GetName() == std::string("Result") && IsSwitchedOn(filter, hint))
      active.push_back(hint);
  }
  return active;
}

Result Expand(vtkSMProxy *filter, vtkPVXMLElement *hint, const std::string &source) {
  Result result{source, hint->GetAttributeOrEmpty("name"), hint->GetAttribute("if") != nullptr};
  hint->GetScalarAttribute("component", &result.Component);
  std::string &name = result.Name;
  for (size_t open = name.find('{'); open != std::string::npos; open = name.find('{', open)) {
    const std::string key = name.substr(open + 1, name.find('}', open) - open - 1);
    const size_t bar = key.find('|');
    std::string value =
        key.empty()
            ? source
            : vtkSMPropertyHelper(filter, key.substr(0, bar).c_str()).GetAsVariant(0).ToString();
    if (value.empty() && bar != std::string::npos)
      value = bar + 1 < key.size() ? key.substr(bar + 1) : source;
    name.replace(open, key.size() + 2, value);
    open += value.size();
  }
  return result;
}

} // namespace

std::vector<Result> ResultsOf(vtkSMProxy *filter, vtkSMProperty *selection,
                              const std::string &source) {
  std::vector<Result> results;
  for (vtkPVXMLElement *hint : ActiveHints(filter))
    if (filter->GetProperty(hint->GetAttributeOrEmpty("of")) == selection)
      results.push_back(Expand(filter, hint, source));
  return results;
}

std::vector<Result> ResultsOf(vtkSMProxy *filter) {
  std::vector<Result> results;
  for (vtkPVXMLElement *hint : ActiveHints(filter)) {
    auto *selection = vtkSMStringVectorProperty::SafeDownCast(
        filter->GetProperty(hint->GetAttributeOrEmpty("of")));
    const unsigned count = selection ? selection->GetNumberOfElements() : 0;
    // A single selection has its name last.
    for (unsigned i = count && !selection->GetRepeatable() ? count - 1 : 0; i < count; i++)
      if (const std::string source = selection->GetElement(i); !source.empty() && source != "None")
        results.push_back(Expand(filter, hint, source));
  }
  return results;
}

} // namespace paraconv
