// Gives a filter's display the look of its input's, coloured by the result.
#pragma once

class vtkSMProxy;
class vtkSMViewProxy;

namespace paraconv {

/// Changes nothing, and gives false, while the filter's output holds no result.
bool ShowResult(vtkSMProxy *display, vtkSMViewProxy *view);

/// Shows the display's colour legend, if the settings have ParaView show legends by itself.
void ShowLegend(vtkSMProxy *display, vtkSMViewProxy *view);

} // namespace paraconv
