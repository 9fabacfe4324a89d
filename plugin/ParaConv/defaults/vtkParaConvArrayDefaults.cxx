#include "vtkParaConvArrayDefaults.h"

#include "Candidates.h"
#include "ResultHints.h"

#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkPVXMLElement.h>
#include <vtkSMArrayListDomain.h>
#include <vtkSMParaViewPipelineController.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMSourceProxy.h>
#include <vtkSMStringVectorProperty.h>
#include <vtksys/SystemTools.hxx>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

using namespace paraconv;

vtkStandardNewMacro(vtkParaConvArrayDefaults);

namespace {

struct Selection {
  vtkSMStringVectorProperty *Property;
  std::string Names;
  bool Chosen;
  std::vector<Candidate> Candidates;

  bool Offers(const std::string &name) const {
    return std::any_of(this->Candidates.begin(), this->Candidates.end(),
                       [&](const Candidate &array) { return array.Name == name; });
  }
};

vtkSMSourceProxy *InputOf(vtkSMProxy *proxy) {
  const vtkSMPropertyHelper input(proxy, "Input", true);
  return input.GetNumberOfElements() ? vtkSMSourceProxy::SafeDownCast(input.GetAsProxy()) : nullptr;
}

void UpdateInput(vtkSMProxy *proxy) {
  vtkSMSourceProxy *input = InputOf(proxy);
  const vtkNew<vtkSMParaViewPipelineController> controller;
  vtkSMProxy *clock = controller->FindTimeKeeper(proxy->GetSession());
  if (input && clock)
    input->UpdatePipeline(vtkSMPropertyHelper(clock, "Time").GetAsDouble());
  else if (input)
    input->UpdatePipeline();
}

// The main results among the candidates: of the filters upstream, or by their names, as in a file.
std::vector<Result> EarlierResults(vtkSMProxy *proxy, const Selection &selection) {
  std::vector<Result> all, earlier;
  for (vtkSMProxy *filter = InputOf(proxy); filter; filter = InputOf(filter))
    for (const Result &result : ResultsOf(filter))
      all.push_back(result);
  for (const Candidate &array : selection.Candidates)
    for (const Result &result : ResultsOf(proxy, selection.Property, array.Name))
      all.push_back(result);
  std::copy_if(all.begin(), all.end(), std::back_inserter(earlier), [&](const Result &result) {
    return !result.Optional && result.Name != result.Source && selection.Offers(result.Name);
  });
  return earlier;
}

// An optional result counts only where the array lives on in an earlier result: else nothing of it
// would be filtered.
bool WouldReplace(vtkSMProxy *proxy, const Selection &selection, const std::string &name,
                  const std::vector<Result> &earlier) {
  const bool livesOn = std::any_of(earlier.begin(), earlier.end(),
                                   [&](const Result &result) { return result.Source == name; });
  const std::vector<Result> results = ResultsOf(proxy, selection.Property, name);
  return std::any_of(results.begin(), results.end(), [&](const Result &result) {
    return result.Name != name && selection.Offers(result.Name) && (livesOn || !result.Optional);
  });
}

// The first result becomes the active array, so earlier results lead, and the active one of them.
void SelectAll(vtkSMProxy *proxy, const Selection &selection) {
  const std::vector<Result> earlier = EarlierResults(proxy, selection);
  std::multimap<int, std::string, std::greater<>> ranked;
  for (const Candidate &array : selection.Candidates) {
    const bool chained = std::any_of(earlier.begin(), earlier.end(), [&](const Result &result) {
      return result.Name == array.Name;
    });
    if (!WouldReplace(proxy, selection, array.Name, earlier))
      ranked.emplace(chained ? 1 + (array.Roles != 0) : 0, array.Name);
  }
  std::vector<std::string> names;
  for (const auto &entry : ranked)
    names.push_back(entry.second);
  selection.Property->SetElements(names);
}

// Whenever it sets an input, Python fills each selection that has no association, which would pass
// for the user's choice. So the XML gives one, and it is taken away here for a later input.
void SelectOne(vtkSMProxy *proxy, const Selection &selection) {
  if (selection.Candidates.empty()) {
    selection.Property->SetElement(3, "");
    return;
  }
  const int role = selection.Property->FindDomain<vtkSMArrayListDomain>()->GetAttributeType();
  const auto rank = [&](const Candidate &array) {
    const std::string name = " " + vtksys::SystemTools::LowerCase(array.Name) + " ";
    return std::pair(!(array.Roles >> role & 1), (" " + selection.Names + " ").find(name));
  };
  Candidate best =
      *std::min_element(selection.Candidates.begin(), selection.Candidates.end(),
                        [&](const Candidate &a, const Candidate &b) { return rank(a) < rank(b); });
  std::set<std::string> tried;
  while (WouldReplace(proxy, selection, best.Name, {}) && tried.insert(best.Name).second)
    best.Name = ResultsOf(proxy, selection.Property, best.Name).front().Name;
  vtkSMPropertyHelper(selection.Property)
      .SetInputArrayToProcess(best.Association, best.Name.c_str());
}

// A list starts with two empty names, so that a script's empty list counts as a choice. With one,
// ParaView would take it for a single selection and default to one array.
void DropPlaceholder(vtkSMStringVectorProperty *list) {
  if (list->GetRepeatable() && list->GetNumberOfElements() == 2 && !*list->GetElement(0))
    list->SetNumberOfElements(0);
}

} // namespace

// No setting and no piece decides whether a rank takes part in a collective step.
void vtkParaConvArrayDefaults::PostInitializeProxy(vtkSMProxy *proxy, vtkPVXMLElement *element,
                                                   vtkMTimeType created) {
  std::vector<Selection> selections;
  bool decided = false;
  for (unsigned i = 0; i < element->GetNumberOfNestedElements(); i++) {
    vtkPVXMLElement *entry = element->GetNestedElement(i);
    auto *property = vtkSMStringVectorProperty::SafeDownCast(
        proxy->GetProperty(entry->GetAttributeOrEmpty("name")));
    const Selection &added =
        selections.emplace_back(Selection{property, entry->GetAttributeOrEmpty("names"),
                                          property->GetMTime() > created, CandidatesOf(property)});
    decided |= added.Chosen || !added.Candidates.empty();
  }
  if (!element->GetAttribute("never_update") && !OnAnyRank(decided)) {
    UpdateInput(proxy);
    for (Selection &selection : selections)
      selection.Candidates = CandidatesOf(selection.Property);
  }
  for (const Selection &selection : selections) {
    vtkPVXMLElement *hints = selection.Property->GetHints();
    if (!selection.Chosen && !(hints && hints->FindNestedElementByName("NoDefault"))) {
      (selection.Property->GetRepeatable() ? SelectAll : SelectOne)(proxy, selection);
      selection.Property->Modified(); // or ParaView would go on to set its own default
    }
    DropPlaceholder(selection.Property);
  }
}
