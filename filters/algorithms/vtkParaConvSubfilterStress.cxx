#include "vtkParaConvSubfilterStress.h"

#include "Selection.h"
#include "blocks/Failure.h"
#include "pipeline/FilterSpec.h"

#include <vtkObjectFactory.h>

using namespace paraconv;

vtkStandardNewMacro(vtkParaConvSubfilterStress);

void vtkParaConvSubfilterStress::Describe(vtkInformationVector **inputs, FilterSpec &spec) {
  this->Superclass::Describe(inputs, spec);
  spec.Options.operation = PARACONV_SUBFILTER_STRESS;
  spec.Options.components = 3;

  const bool fromScalars = Enumerated("Velocity Mode", this->VelocityMode, 1) == 1;
  Task &task = spec.Tasks.emplace_back();
  bool hasVelocity = false;
  for (const int index : fromScalars ? std::vector{2, 3, 4} : std::vector{0}) {
    const SelectedArray array = this->Selected(index);
    task.Inputs.push_back(array.Name);
    if (!hasVelocity && !array.Name.empty()) {
      task.Centering = array.Centering;
      hasVelocity = true;
    }
  }
  if (!hasVelocity)
    throw Failure(fromScalars ? "Select at least one of Velocity X, Velocity Y and Velocity Z."
                              : "Select a vector as Velocity, or set Velocity Mode to Components.");

  const SelectedArray density = this->Selected(1);
  const std::string name = fromScalars ? "velocity" : task.Inputs[0];
  task.Weight = density.Name;
  task.WeightCentering = density.Centering;
  task.Result = name + "_filtered";
  task.Stress = name + "_stress";
  task.Energy = name + "_subfilter_energy";
  task.Flux = name + "_energy_flux";
}
