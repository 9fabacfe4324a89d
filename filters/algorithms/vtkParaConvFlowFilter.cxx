#include "vtkParaConvFlowFilter.h"

#include "Selection.h"
#include "blocks/Failure.h"
#include "pipeline/FilterSpec.h"

using namespace paraconv;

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

Task vtkParaConvFlowFilter::FlowTask(FilterSpec &spec) const {
  if (this->StrainOrder != 2 && this->StrainOrder != 4 && this->StrainOrder != 6)
    throw Failure("Strain Order is " + std::to_string(this->StrainOrder) + ": it takes 2, 4 or 6.");
  spec.Options.difference_order = this->StrainOrder;
  spec.Stated.Add("StrainOrder", this->StrainOrder);

  const bool fromScalars = Enumerated("Velocity Mode", this->VelocityMode, 1) == 1;
  Task task;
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
  task.Weight = density.Name;
  task.WeightCentering = density.Centering;
  return task;
}
