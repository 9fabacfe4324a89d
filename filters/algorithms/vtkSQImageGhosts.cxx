#include "vtkSQImageGhosts.h"

#include "Selection.h"
#include "pipeline/OutputGrids.h"

#include <vtkInformation.h>
#include <vtkObjectFactory.h>

using namespace paraconv;

vtkStandardNewMacro(vtkSQImageGhosts);

void vtkSQImageGhosts::AddArrayToCopy(const char *name) {
  AddName(*this, this->ArraysToCopy, name);
}

void vtkSQImageGhosts::ClearArraysToCopy() { ClearNames(*this, this->ArraysToCopy); }

int vtkSQImageGhosts::FillInputPortInformation(int /*port*/, vtkInformation *info) {
  info->Set(vtkAlgorithm::INPUT_REQUIRED_DATA_TYPE(), "vtkDataSet");
  return 1;
}

int vtkSQImageGhosts::RequestData(vtkInformation * /*request*/, vtkInformationVector **inputs,
                                  vtkInformationVector *outputs) {
  vtkDataSet *output = vtkDataSet::GetData(outputs);
  output->ShallowCopy(vtkDataSet::GetData(inputs[0]));
  FilterSpec selection;
  if (!this->CopyAllArrays)
    selection.PassedArrays.emplace(this->ArraysToCopy.begin(), this->ArraysToCopy.end());
  RemoveUnpassed(selection, output);
  return 1;
}
