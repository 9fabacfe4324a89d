#include "vtkParaConvArrayFilter.h"

#include "Selection.h"
#include "pipeline/FilterSpec.h"

using namespace paraconv;

void vtkParaConvArrayFilter::AddPointDataArray(const char *name) {
  AddName(*this, this->PointDataArrays, name);
}

void vtkParaConvArrayFilter::ClearPointDataArrays() { ClearNames(*this, this->PointDataArrays); }

void vtkParaConvArrayFilter::AddCellDataArray(const char *name) {
  AddName(*this, this->CellDataArrays, name);
}

void vtkParaConvArrayFilter::ClearCellDataArrays() { ClearNames(*this, this->CellDataArrays); }

std::vector<Task> vtkParaConvArrayFilter::ArrayTasks(FilterSpec &spec) const {
  spec.Stated.AddNames("PointDataArrays", this->PointDataArrays);
  spec.Stated.AddNames("CellDataArrays", this->CellDataArrays);
  std::vector<Task> tasks;
  for (const paraconv_centering centering : Centerings)
    for (const std::string &name :
         centering == PARACONV_POINTS ? this->PointDataArrays : this->CellDataArrays) {
      tasks.emplace_back().Centering = centering;
      tasks.back().Inputs = {name};
    }
  return tasks;
}
