#include "pqParaConvMeshDefaults.h"

#include "mesh/Spacing.h"

#include <pqApplicationCore.h>
#include <pqObjectBuilder.h>
#include <pqPipelineSource.h>
#include <vtkPVDataInformation.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMSourceProxy.h>

#include <cstring>

using namespace paraconv;

namespace {

void SetSize(vtkSMProxy *filter, const char *property, double size) {
  const std::array<double, 3> sizes{size, size, size};
  if (filter->GetProperty(property))
    vtkSMPropertyHelper(filter, property).Set(sizes.data(), 3);
}

void StartInWorld(pqPipelineSource *source) {
  vtkSMProxy *filter = source->getProxy();
  if (std::strncmp(filter->GetVTKClassName() ? filter->GetVTKClassName() : "", "vtkParaConv", 11) !=
          0 ||
      !filter->GetProperty("Units") || vtkSMPropertyHelper(filter, "Units").GetAsInt() != 0)
    return;
  const vtkSMPropertyHelper input(filter, "Input");
  vtkPVDataInformation *data =
      vtkSMSourceProxy::SafeDownCast(input.GetAsProxy())->GetDataInformation(input.GetOutputPort());
  const bool straight =
      (data->DataSetTypeIsA("vtkImageData") || data->DataSetTypeIsA("vtkRectilinearGrid")) &&
      !data->DataSetTypeIsA("vtkUniformGridAMR");
  if (straight || data->GetNumberOfPoints() + data->GetNumberOfCells() == 0)
    return;
  const double *bounds = data->GetBounds();
  const double spacing =
      TypicalSpacing({bounds[1] - bounds[0], bounds[3] - bounds[2], bounds[5] - bounds[4]},
                     data->GetNumberOfPoints(), data->GetNumberOfCells());
  vtkSMPropertyHelper(filter, "Units").Set(1);
  SetSize(filter, "Sigma", Rounded(StartingSigma * spacing));
  SetSize(filter, "Width", Rounded(StartingWidth * spacing));
  filter->UpdateVTKObjects();
}

} // namespace

void pqParaConvMeshDefaults::onStartup() {
  connect(pqApplicationCore::instance()->getObjectBuilder(), &pqObjectBuilder::filterCreated, this,
          StartInWorld);
}
