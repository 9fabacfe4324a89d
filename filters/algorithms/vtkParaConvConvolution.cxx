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
      Task &task = spec.Tasks.emplace_back();
      task.Centering = centering;
      task.Inputs = {name};
      task.Weight = weight.Name;
      task.WeightCentering = weight.Centering;
      task.Result = name + this->ResultSuffix;
      task.Residual = this->ComputeResidual ? name + "_residual" : "";
    }
  this->Superclass::Describe(inputs, spec);
}
