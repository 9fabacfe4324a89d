#include "vtkParaConvConvolution.h"

#include "Selection.h"
#include "blocks/Failure.h"
#include "pipeline/FilterSpec.h"

#include <vtkObjectFactory.h>

using namespace paraconv;

vtkStandardNewMacro(vtkParaConvConvolution);

void vtkParaConvConvolution::Describe(vtkInformationVector **inputs, FilterSpec &spec) {
  spec.Options.output_type = Enumerated("Output Type", this->OutputType, PARACONV_OUTPUT_DOUBLE);
  spec.Options.last_component_is_alpha = this->LastComponentIsAlpha;
  std::vector<Task> tasks = this->ArrayTasks(spec);
  spec.Stated.Add("ResultSuffix", Quoted(this->ResultSuffix));
  spec.Stated.Add("ComputeResidual", this->ComputeResidual);
  spec.Stated.Add("ComputeVariance", this->ComputeVariance);
  spec.Stated.Add("OutputType", this->OutputType);
  spec.Stated.Add("LastComponentIsAlpha", this->LastComponentIsAlpha);
  spec.Stated.Add("EastNorthVectors", this->EastNorthVectors);
  const SelectedArray weight = this->Stated(1, "WeightArray", spec);
  for (Task &task : tasks) {
    const std::string &name = task.Inputs[0];
    task.EastNorth = this->EastNorthVectors;
    task.Weight = weight.Name;
    task.WeightCentering = weight.Centering;
    task.Outputs = {MainResult(name + this->ResultSuffix)};
    if (this->ComputeResidual)
      task.Outputs.push_back({"residual", name + "_residual"});
    spec.Tasks.push_back(task);
    if (this->ComputeVariance) {
      task.Operation = "variance";
      task.Outputs = {{"variance", name + "_variance"}};
      spec.Tasks.push_back(task);
    }
  }
  this->Superclass::Describe(inputs, spec);
}
