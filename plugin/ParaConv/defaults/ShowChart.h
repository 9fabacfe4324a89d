// The first look of a filter's table in a line chart, from its XML hints.
//
//   <LogChart x="wavenumber" series="spectrum energy" dots_if="ProfileAxis"/>
//
// `dots_if` names a property under which the rows form several curves, which no line should join.
#pragma once

class vtkSMProxy;
class vtkSMViewProxy;

namespace paraconv {

void ShowChart(vtkSMProxy *filter, vtkSMProxy *display, vtkSMViewProxy *view);

} // namespace paraconv
