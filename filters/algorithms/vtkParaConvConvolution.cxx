#include "vtkParaConvConvolution.h"

#include "Selection.h"
#include "blocks/Failure.h"
#include "pipeline/FilterSpec.h"

#include <vtkObjectFactory.h>

using namespace paraconv;

vtkStandardNewMacro(vtkParaConvConvolution);

void vtkParaConvConvolution::AddPointDataArray(const char *name) {
  AddName(*this, this->PointDataArrays, name);
}

void vtkParaConvConvolution::ClearPointDataArrays() { ClearNames(*this, this->PointDataArrays); }

void vtkParaConvConvolution::AddCellDataArray(const char *name) {
  AddName(*this, this->CellDataArrays, name);
}

void vtkParaConvConvolution::ClearCellDataArrays() { ClearNames(*this, this->CellDataArrays); }

void vtkParaConvConvolution::Describe(vtkInformationVector **inputs, FilterSpec &spec) {
  spec.Options.output_type = Enumerated("Output Type", this->OutputType, PARACONV_OUTPUT_DOUBLE);
  const SelectedArray weight = this->Selected(1);
  for (const paraconv_centering centering : Centerings)
    for (const std::string &name :
         centering == PARACONV_POINTS ? this->PointDataArrays : this->CellDataArrays) {
      Task task;
      task.Centering = centering;
      task.Inputs = {name};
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
