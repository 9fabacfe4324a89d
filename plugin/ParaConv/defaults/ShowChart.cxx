#include "ShowChart.h"

#include <vtkPVXMLElement.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMViewProxy.h>

#include <sstream>

namespace paraconv {

void ShowChart(vtkSMProxy *filter, vtkSMProxy *display, vtkSMViewProxy *view) {
  using Value = vtkSMPropertyHelper;
  vtkPVXMLElement *hint = filter->GetHints()->FindNestedElementByName("LogChart");
  if (!hint || !display->GetProperty("SeriesLineStyle") || !view->GetProperty("LeftAxisLogScale"))
    return;
  Value(display, "UseIndexForXAxis").Set(0);
  Value(display, "XArrayName").Set(hint->GetAttribute("x"));
  Value visibility(display, "SeriesVisibility");
  for (unsigned i = 1; i < visibility.GetNumberOfElements(); i += 2)
    visibility.Set(i, "0");
  const bool dots = Value(filter, hint->GetAttribute("dots_if")).GetAsInt() != 0;
  std::istringstream names(hint->GetAttribute("series"));
  for (std::string name; names >> name;) {
    visibility.SetStatus(name.c_str(), "1");
    Value(display, "SeriesLineStyle").SetStatus(name.c_str(), dots ? "0" : "1");
    Value(display, "SeriesMarkerStyle").SetStatus(name.c_str(), "4"); // a circle
  }
  display->UpdateVTKObjects();
  if (Value(view, "Representations").GetNumberOfElements() > 1) // the axes are another's
    return;
  Value(view, "LeftAxisLogScale").Set(1);
  Value(view, "BottomAxisLogScale").Set(1);
  if (!*Value(view, "BottomAxisTitle").GetAsString())
    Value(view, "BottomAxisTitle").Set(hint->GetAttribute("x"));
  view->UpdateVTKObjects();
}

} // namespace paraconv
