#include "vtkParaConvDisplayDefaults.h"

#include "Candidates.h"
#include "ShowChart.h"
#include "ShowResult.h"

#include <vtkCommand.h>
#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkSMProperty.h>
#include <vtkSMProxyManager.h>
#include <vtkSMRepresentationProxy.h>
#include <vtkSMSessionProxyManager.h>
#include <vtkSMSourceProxy.h>
#include <vtkSMViewProxy.h>
#include <vtkWeakPointer.h>

#include <algorithm>
#include <set>

using namespace paraconv;

vtkStandardNewMacro(vtkParaConvDisplayDefaults);

namespace {

vtkMTimeType LastChoice(vtkSMProxy *display) {
  return std::max(display->GetProperty("Representation")->GetMTime(),
                  display->GetProperty("ColorArrayName")->GetMTime());
}

// After an update without a result, such as one that failed, this tries again before each render
// until there is one or the user has chosen a look.
class Retry : public vtkCommand {
public:
  static Retry *New() { return new Retry; }
  vtkWeakPointer<vtkSMProxy> Display;
  vtkMTimeType Since = 0;

  void Execute(vtkObject *caller, unsigned long /*event*/, void * /*data*/) override {
    auto *view = vtkSMViewProxy::SafeDownCast(caller);
    const bool waiting = this->Display && LastChoice(this->Display) == this->Since;
    if (waiting && !ShowResult(this->Display, view))
      return;
    if (waiting)
      ShowLegend(this->Display, view);
    view->RemoveObserver(this);
  }
};

// Show adds a display to its view last, when ParaView has set its own defaults.
class Watch : public vtkCommand {
public:
  static Watch *New() { return new Watch; }
  vtkSMSourceProxy *Filter = nullptr;
  vtkWeakPointer<vtkSMSessionProxyManager> Manager;
  std::set<vtkTypeUInt32> Seen; // by id, which a display keeps through undo and redo

  void Execute(vtkObject * /*caller*/, unsigned long event, void *data) override {
    if (event == DeleteEvent) {
      if (this->Manager)
        this->Manager->RemoveObserver(this);
      return;
    }
    const auto *change = static_cast<vtkSMProxyManager::ModifiedPropertyInformation *>(data);
    auto *view = vtkSMViewProxy::SafeDownCast(change->Proxy);
    if (!view || change->PropertyName != std::string("Representations"))
      return;
    vtkSMProxy *display = view->FindRepresentation(this->Filter, 0);
    if (!display || !this->Seen.insert(display->GetGlobalID()).second)
      return;
    ShowChart(this->Filter, display, view);
    if (!display->IsA("vtkSMPVRepresentationProxy") || ShowResult(display, view))
      return;
    const vtkNew<Retry> retry;
    retry->Display = display;
    retry->Since = LastChoice(display);
    view->AddObserver(StartEvent, retry);
  }
};

} // namespace

void vtkParaConvDisplayDefaults::PostInitializeProxy(vtkSMProxy *proxy,
                                                     vtkPVXMLElement * /*element*/,
                                                     vtkMTimeType /*created*/) {
  // Each rank would choose by its own piece, and ranks that render differently hang.
  if (SymmetricRanks())
    return;
  const vtkNew<Watch> watch;
  watch->Filter = vtkSMSourceProxy::SafeDownCast(proxy);
  watch->Manager = proxy->GetSessionProxyManager();
  watch->Manager->AddObserver(vtkCommand::PropertyModifiedEvent, watch);
  proxy->AddObserver(vtkCommand::DeleteEvent, watch);
}
