#include "vtkParaConvArrayDefaults.h"

#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkPVXMLElement.h>
#include <vtkSMArrayListDomain.h>
#include <vtkSMParaViewPipelineController.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMSourceProxy.h>
#include <vtkSMStringVectorProperty.h>

#include <algorithm>
#include <vector>

vtkStandardNewMacro(vtkParaConvArrayDefaults);

namespace {

using Properties = std::vector<vtkSMStringVectorProperty *>;

Properties Listed(vtkSMProxy *proxy, vtkPVXMLElement *element) {
  Properties properties;
  for (unsigned i = 0; i < element->GetNumberOfNestedElements(); i++)
    if (auto *property = vtkSMStringVectorProperty::SafeDownCast(
            proxy->GetProperty(element->GetNestedElement(i)->GetAttributeOrEmpty("name"))))
      properties.push_back(property);
  return properties;
}

bool KnowsArrays(vtkSMProperty *property) {
  auto *domain = property->FindDomain<vtkSMArrayListDomain>();
  return domain->GetNumberOfStrings() > (domain->GetNoneString() ? 1U : 0U);
}

void UpdateInput(vtkSMProxy *proxy) {
  auto *input = vtkSMSourceProxy::SafeDownCast(vtkSMPropertyHelper(proxy, "Input").GetAsProxy());
  const vtkNew<vtkSMParaViewPipelineController> controller;
  vtkSMProxy *clock = controller->FindTimeKeeper(proxy->GetSession());
  if (input && clock)
    input->UpdatePipeline(vtkSMPropertyHelper(clock, "Time").GetAsDouble());
  else if (input)
    input->UpdatePipeline();
}

// A list starts with two empty names, so that a script's empty list counts as a choice. With one,
// ParaView would take it for a single selection and default to one array.
void DropPlaceholder(vtkSMStringVectorProperty *list) {
  if (list->GetRepeatable() && list->GetNumberOfElements() == 2 && !*list->GetElement(0))
    list->SetNumberOfElements(0);
}

} // namespace

void vtkParaConvArrayDefaults::PostInitializeProxy(vtkSMProxy *proxy, vtkPVXMLElement *element,
                                                   vtkMTimeType created) {
  const Properties properties = Listed(proxy, element);
  const bool undecided = std::none_of(properties.begin(), properties.end(), [&](auto *property) {
    return property->GetMTime() > created || KnowsArrays(property);
  });
  if (undecided)
    UpdateInput(proxy);
  for (vtkSMStringVectorProperty *property : properties) {
    vtkPVXMLElement *hints = property->GetHints();
    if (property->GetMTime() < created && !(hints && hints->FindNestedElementByName("NoDefault")))
      property->ResetToDomainDefaults();
    DropPlaceholder(property);
  }
}
