#include "ShowResult.h"

#include "ResultHints.h"

#include <vtkDataObject.h>
#include <vtkPVArrayInformation.h>
#include <vtkPVDataInformation.h>
#include <vtkPVXMLElement.h>
#include <vtkSMPVRepresentationProxy.h>
#include <vtkSMProperty.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMSessionProxyManager.h>
#include <vtkSMSourceProxy.h>
#include <vtkSMStringListDomain.h>
#include <vtkSMTransferFunctionProxy.h>
#include <vtkSMViewProxy.h>

#include <algorithm>
#include <array>
#include <optional>
#include <sstream>

#if __has_include(<vtkSMColorMapEditorHelper.h>)
#include <vtkSMColorMapEditorHelper.h>
using Colours = vtkSMColorMapEditorHelper;
#else
using Colours = vtkSMPVRepresentationProxy;
#endif

namespace paraconv {
namespace {

using Value = vtkSMPropertyHelper;

// What a display takes over. Newer ParaViews call Position Translation.
constexpr const char *Look =
    "Opacity SliceMode MapScalars InterpolateScalarsBeforeMapping UseSeparateColorMap "
    "Position Translation Scale Orientation Origin Interpolation Ambient Diffuse Specular "
    "EdgeColor LineWidth PointSize Shade BlendMode IsosurfaceValues VolumeRenderingMode "
    "ScalarOpacityUnitDistance BlockSelectors";

// Smoothing narrows a range, and Low Pass overshoots it a little. A result that is narrower than
// this share of its source's range, or leaves it by more, is another quantity: a derivative, say.
constexpr double RangeShare = 0.1;

constexpr int FirstSliceMode = 5; // XY; then come YZ and XZ

struct Array {
  Result Made;
  int Association;
  vtkPVArrayInformation *Info;
};

vtkSMSourceProxy *InputOf(vtkSMProxy *proxy) {
  return vtkSMSourceProxy::SafeDownCast(Value(proxy, "Input").GetAsProxy());
}

// The result of the shown array, or else the first.
std::optional<Array> Choose(vtkSMSourceProxy *filter, const std::string &shown, int association) {
  std::vector<Result> results = ResultsOf(filter);
  if (!filter->GetHints()->FindNestedElementByName("Result"))
    results = {{shown, shown}};
  std::optional<Array> first;
  for (const Result &result : results)
    for (const int where : {vtkDataObject::POINT, vtkDataObject::CELL})
      if (auto *info =
              filter->GetDataInformation()->GetArrayInformation(result.Name.c_str(), where)) {
        if (result.Source == shown && where == association)
          return Array{result, where, info};
        if (!first)
          first = Array{result, where, info};
      }
  return first;
}

void SetType(vtkSMProxy *display, vtkSMProxy *model) {
  auto *offered = display->GetProperty("Representation")->FindDomain<vtkSMStringListDomain>();
  // ParaView offers Slice on other grids too, but draws it only for one image.
  vtkPVDataInformation *data = InputOf(display)->GetDataInformation();
  const bool isImage = !data->IsCompositeDataSet() && data->DataSetTypeIsA("vtkImageData");
  const std::string before = Value(model ? model : display, "Representation").GetAsString();
  const std::string wanted = before != "Outline" ? before : isImage ? "Slice" : "Surface";
  for (const char *type : {wanted.c_str(), "Surface"})
    if (unsigned index = 0; offered && offered->IsInDomain(type, index)) {
      vtkSMRepresentationProxy::SafeDownCast(display)->SetRepresentationType(type);
      return;
    }
}

void CopyLook(vtkSMProxy *display, vtkSMProxy *model) {
  std::istringstream names(Look);
  for (std::string name; names >> name;)
    if (display->GetProperty(name.c_str()) && model->GetProperty(name.c_str()))
      display->GetProperty(name.c_str())->Copy(model->GetProperty(name.c_str()));
  if (!display->GetProperty("Slice") || !model->GetProperty("Slice"))
    return;
  // A slice counts from the start of the extent, which Crop moves.
  const int mode = Value(model, "SliceMode").GetAsInt();
  const int axis = (mode - FirstSliceMode + 2) % 3;
  const int *before =
      InputOf(model)->GetDataInformation(Value(model, "Input").GetOutputPort())->GetExtent() +
      2 * axis;
  const int *after = InputOf(display)->GetDataInformation()->GetExtent() + 2 * axis;
  const int plane = before[0] + Value(model, "Slice").GetAsInt();
  if (after[0] <= after[1])
    Value(display, "Slice").Set(std::clamp(plane, after[0], after[1]) - after[0]);
}

// Whether the colour map is neither another display's, nor one that a script has made ready.
bool IsFree(vtkSMProxy *map, vtkSMProxy *display) {
  for (unsigned i = 0; i < map->GetNumberOfConsumers(); i++) {
    vtkSMProxy *user = map->GetConsumerProxy(i); // null once it is deleted
    user = user ? user->GetTrueParentProxy() : display;
    if (user != display && map->GetSessionProxyManager()->GetProxyName("representations", user))
      return false;
  }
  return map->GetGlobalID() < InputOf(display)->GetGlobalID() ||
         map->GetGlobalID() > display->GetGlobalID();
}

int ComponentOf(vtkSMProxy *map) {
  return Value(map, "VectorMode").GetAsInt() ? Value(map, "VectorComponent").GetAsInt() : -1;
}

std::array<double, 2> RangeOf(vtkPVArrayInformation *array, vtkSMProxy *map) {
  std::array<double, 2> range{};
  array->GetComponentFiniteRange(array->GetNumberOfComponents() > 1 ? ComponentOf(map) : 0,
                                 range.data());
  return range;
}

// ParaView keeps a colour map for each array name, so the result gets a copy.
void CopyColours(vtkSMProxy *display, vtkSMProxy *model, const Array &result) {
  vtkSMProxy *from = Value(model, "LookupTable").GetAsProxy();
  vtkSMProxy *to = Value(display, "LookupTable").GetAsProxy();
  vtkPVArrayInformation *source = Colours::GetArrayInformationForColorArray(model);
  // A mean of categories is no category.
  if (!from || !source || from == to || Value(from, "IndexedLookup").GetAsInt())
    return;
  const bool copies = IsFree(to, display);
  vtkSMProxy *opacity = Value(to, "ScalarOpacityFunction").GetAsProxy();
  if (copies) {
    opacity->Copy(Value(from, "ScalarOpacityFunction").GetAsProxy());
    to->Copy(from, "vtkSMProxyProperty");
  }
  const int component = result.Made.Component >= 0 ? result.Made.Component : ComponentOf(from);
  Value(to, "VectorMode").Set(component >= 0);
  Value(to, "VectorComponent").Set(std::max(component, 0));
  vtkSMTransferFunctionProxy::UpdateScalarBarsComponentTitle(to, result.Info);

  const auto before = RangeOf(source, from), after = RangeOf(result.Info, to);
  const double margin = RangeShare * (before[1] - before[0]);
  if (!copies) {
    Colours::RescaleTransferFunctionToDataRange(display, true, false);
  } else if (InputOf(display)->GetHints()->FindNestedElementByName("OwnColourRange") ||
             after[0] < before[0] - margin || after[1] > before[1] + margin ||
             after[1] - after[0] < margin) {
    if (after[0] <= 0 && Value(to, "UseLogScale").GetAsInt()) {
      Value(to, "UseLogScale").Set(0);
      vtkSMTransferFunctionProxy::MapControlPointsToLinearSpace(to);
    }
    Colours::RescaleTransferFunctionToDataRange(display, false, true);
  }
  opacity->UpdateVTKObjects();
  to->UpdateVTKObjects();
}

} // namespace

bool ShowResult(vtkSMProxy *display, vtkSMViewProxy *view) {
  vtkSMSourceProxy *filter = InputOf(display);
  vtkSMProxy *model =
      view->FindRepresentation(InputOf(filter), Value(filter, "Input").GetOutputPort());
  if (!vtkSMPVRepresentationProxy::SafeDownCast(model))
    model = nullptr;
  const bool coloured = model && Colours::GetUsingScalarColoring(model);
  const Value colour(coloured ? model : display, "ColorArrayName");
  const char *name = colour.GetInputArrayNameToProcess();
  const std::string shown = name ? name : "";
  const std::optional<Array> result = Choose(filter, shown, colour.GetInputArrayAssociation());
  if (!result && (filter->GetHints()->FindNestedElementByName("Result") ||
                  !filter->GetDataInformation()->GetNumberOfPoints()))
    return false;

  // A Python state file makes all filters before any display, and then sets the type and the array
  // but otherwise only what differs from ParaView's defaults. So those must stay for it.
  const bool inherits = model && model->GetGlobalID() < filter->GetGlobalID();
  if (inherits)
    CopyLook(display, model);
  if (result) {
    Colours::SetScalarColoring(display, result->Made.Name.c_str(), result->Association);
    Colours::RescaleTransferFunctionToDataRange(display, true, false);
    if (inherits && coloured && result->Made.Source == shown)
      CopyColours(display, model, *result);
    // As direct colours, reals run from 0 to 1: a photo's result would be all white.
    if (inherits && result->Info->GetDataType() != VTK_UNSIGNED_CHAR &&
        result->Info->GetComponentFiniteRange(0)[1] > 1 + RangeShare)
      Value(display, "MapScalars", true).Set(1);
  }
  SetType(display, model);
  display->UpdateVTKObjects();
  return true;
}

void ShowLegend(vtkSMProxy *display, vtkSMViewProxy *view) {
  vtkSMProxy *settings = view->GetSessionProxyManager()->GetProxy("settings", "GeneralSettings");
  if (settings && Value(settings, "ScalarBarMode").GetAsInt() == 0 &&
      Value(display, "Visibility").GetAsInt())
    Colours::SetScalarBarVisibility(display, view, true);
}

} // namespace paraconv
