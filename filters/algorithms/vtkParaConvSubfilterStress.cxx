#include "vtkParaConvSubfilterStress.h"

#include "Selection.h"
#include "blocks/Failure.h"
#include "pipeline/FilterSpec.h"

#include <vtkDataSetAttributes.h>
#include <vtkObjectFactory.h>

using namespace paraconv;

vtkStandardNewMacro(vtkParaConvSubfilterStress);

namespace {

std::vector<Output> OutputsFor(const std::string &velocity, const ArrayInfo &second) {
  const std::string label = "The " + ArrayLabel(second.Centering, second.Name);
  if (!second.Filterable)
    throw Failure(label + " cannot be the Second Field: it holds ids, flags or text.");
  if (second.Components > 3)
    throw Failure(label + " has " + std::to_string(second.Components) +
                  " components, but the Second Field is a scalar or a vector.");
  const std::string name = velocity + "_" + second.Name;
  if (second.Components == 1)
    return {{"covariance", name + "_covariance", {}, {"X", "Y", "Z"}}};
  return {{"covariance",
           name + "_covariance",
           {},
           {"XX", "XY", "XZ", "YX", "YY", "YZ", "ZX", "ZY", "ZZ"}},
          {"cross", name + "_cross", {}, {"X", "Y", "Z"}}};
}

std::string WithoutAxes(const std::string &result) {
  return "The " + result +
         " is left out on a curvilinear grid, where the strain does not follow the grid's axes. "
         "Set "
         "Units to World to get it.";
}

} // namespace

void vtkParaConvSubfilterStress::Describe(vtkInformationVector **inputs, FilterSpec &spec) {
  this->Superclass::Describe(inputs, spec);
  Task task = this->FlowTask(spec);
  const SelectedArray second = this->Stated(7, "SecondField", spec);
  spec.Stated.Add("ComputeStrain", this->ComputeStrain);
  spec.Stated.Add("ResultName", Quoted(this->ResultName));
  const std::string name = !this->ResultName.empty() ? this->ResultName
                           : this->GetVelocityMode() ? "velocity"
                                                     : task.Inputs[0];
  const std::vector<std::string> pairs{"XX", "YY", "ZZ", "XY", "YZ", "XZ"};
  task.Operation = "subfilter_stress";
  // Contour needs a scalar, so the energy is offered.
  task.Outputs = {{"result", name + "_filtered", {vtkDataSetAttributes::VECTORS}},
                  {"stress", name + "_stress", {vtkDataSetAttributes::TENSORS}, pairs},
                  {"energy", name + "_subfilter_energy", {vtkDataSetAttributes::SCALARS}},
                  {"flux", name + "_energy_flux", {}, {}, WithoutAxes("energy flux")}};
  if (this->ComputeStrain)
    task.Outputs.push_back({"strain", name + "_strain", {}, pairs, WithoutAxes("strain")});
  spec.Tasks.push_back(task);
  if (second.Name.empty())
    return;
  task.Operation = "covariance";
  task.Second = second.Name;
  task.Outputs = {{"covariance", name + "_" + second.Name + "_covariance"}};
  task.OutputsFor = [name](const ArrayInfo &array) { return OutputsFor(name, array); };
  spec.Tasks.push_back(task);
}
