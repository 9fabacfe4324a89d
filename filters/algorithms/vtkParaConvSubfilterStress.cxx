#include "vtkParaConvSubfilterStress.h"

#include "Selection.h"
#include "blocks/Failure.h"
#include "pipeline/FilterSpec.h"

#include <vtkDataSetAttributes.h>
#include <vtkObjectFactory.h>

using namespace paraconv;

vtkStandardNewMacro(vtkParaConvSubfilterStress);

namespace {

void CheckVelocity(const ArrayInfo &array, bool fromScalars) {
  const std::string label = "The " + ArrayLabel(array.Centering, array.Name);
  const std::string count = std::to_string(array.Components);
  if (!array.Filterable)
    throw Failure(label + " cannot be a velocity: it holds ids, flags or text.");
  if (fromScalars && array.Components != 1)
    throw Failure(label + " has " + count + " components, but a velocity component is a scalar.");
  if (!fromScalars && array.Components != 2 && array.Components != 3)
    throw Failure(label + " is no velocity vector, which has 2 or 3 components, not " + count +
                  ". For scalars, set Velocity Mode to Components.");
}

} // namespace

void vtkParaConvSubfilterStress::Describe(vtkInformationVector **inputs, FilterSpec &spec) {
  this->Superclass::Describe(inputs, spec);

  const bool fromScalars = Enumerated("Velocity Mode", this->VelocityMode, 1) == 1;
  Task &task = spec.Tasks.emplace_back();
  task.Operation = "subfilter_stress";
  task.Components = 3;
  task.CenteringIsHint = true;
  task.EastNorth = true;
  task.CheckInput = [fromScalars](const ArrayInfo &array) { CheckVelocity(array, fromScalars); };
  bool hasVelocity = false;
  spec.Stated.Add("VelocityMode", this->VelocityMode);
  const std::array<const char *, 5> properties{"Velocity", "Density", "VelocityX", "VelocityY",
                                               "VelocityZ"};
  for (const int index : fromScalars ? std::vector{2, 3, 4} : std::vector{0}) {
    const SelectedArray array = this->Stated(index, properties[index], spec);
    task.Inputs.push_back(array.Name);
    if (!hasVelocity && !array.Name.empty()) {
      task.Centering = array.Centering;
      hasVelocity = true;
    }
  }
  if (!hasVelocity)
    throw Failure(fromScalars ? "Select at least one of Velocity X, Velocity Y and Velocity Z."
                              : "Select a vector as Velocity, or set Velocity Mode to Components.");

  const SelectedArray density = this->Stated(1, properties[1], spec);
  const std::string name = fromScalars ? "velocity" : task.Inputs[0];
  task.Weight = density.Name;
  task.WeightCentering = density.Centering;
  // Contour needs a scalar, so the energy is offered.
  task.Outputs = {{"result", name + "_filtered", {vtkDataSetAttributes::VECTORS}},
                  {"stress",
                   name + "_stress",
                   {vtkDataSetAttributes::TENSORS},
                   {"XX", "YY", "ZZ", "XY", "YZ", "XZ"}},
                  {"energy", name + "_subfilter_energy", {vtkDataSetAttributes::SCALARS}},
                  {"flux",
                   name + "_energy_flux",
                   {},
                   {},
                   "The energy flux is left out on a curvilinear grid, where the strain does not "
                   "follow the grid's axes. Set Units to World to get it."}};
}
