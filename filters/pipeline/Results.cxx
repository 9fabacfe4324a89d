#include "pipeline/Results.h"

#include "blocks/ArrayViews.h"
#include "blocks/Block.h"

#include <vtkDataSetAttributes.h>

namespace paraconv {
namespace {

constexpr std::array<const char *, 6> StressComponents{"XX", "YY", "ZZ", "XY", "YZ", "XZ"};

void KeepActiveArrays(vtkDataSetAttributes &input, vtkDataSetAttributes &output) {
  for (int role = 0; role < vtkDataSetAttributes::NUM_ATTRIBUTES; role++) {
    vtkAbstractArray *before = input.GetAbstractAttribute(role);
    vtkAbstractArray *after =
        before && before->GetName() ? output.GetAbstractArray(before->GetName()) : nullptr;
    if (after && after->GetNumberOfComponents() == before->GetNumberOfComponents())
      output.SetActiveAttribute(before->GetName(), role);
  }
}

} // namespace

std::vector<ResultKind> ResultsOf(const Task &task, const paraconv_plan_info &plan,
                                  int inputVtkType, int components, bool hasFlux) {
  const bool keepsType = inputVtkType != VTK_BIT && TypeOf(inputVtkType) == plan.result_type;
  const int type = keepsType ? inputVtkType : VtkTypeOf(plan.result_type);
  std::vector<ResultKind> kinds{
      {task.Result, &paraconv_job::result, type, components},
      {task.Residual, &paraconv_job::residual, VtkTypeOf(plan.residual_type), components},
      {task.Stress, &paraconv_job::stress, type, StressComponents.size()},
      {task.Energy, &paraconv_job::energy, type, 1},
      {hasFlux ? task.Flux : "", &paraconv_job::flux, type, 1}};
  kinds.erase(std::remove_if(kinds.begin(), kinds.end(),
                             [](const ResultKind &kind) { return kind.Name.empty(); }),
              kinds.end());
  return kinds;
}

vtkDataArray *AddResult(const ResultKind &kind, const Task &task, vtkIdType tuples,
                        vtkDataObject *input, vtkDataSet *output, OutputPool &pool) {
  const auto array = pool.NewArray(kind.VtkType, kind.Components, tuples);
  array->SetName(kind.Name.c_str());
  vtkDataArray *source = AttributesOf(input, task.Centering)->GetArray(task.Inputs[0].c_str());
  if (kind.View == &paraconv_job::stress) {
    for (int c = 0; c < kind.Components; c++)
      array->SetComponentName(c, StressComponents[c]);
  } else if (source && task.Inputs.size() == 1 &&
             source->GetNumberOfComponents() == kind.Components) {
    array->CopyComponentNames(source);
  }
  AttributesOf(output, task.Centering)->AddArray(array);
  return array;
}

void SetActiveArrays(const FilterSpec &spec, vtkDataObject *input, vtkDataSet *output) {
  for (const paraconv_centering centering : Centerings)
    KeepActiveArrays(*AttributesOf(input, centering), *AttributesOf(output, centering));
  for (auto task = spec.Tasks.rbegin(); task != spec.Tasks.rend(); ++task) {
    vtkDataSetAttributes *attributes = AttributesOf(output, task->Centering);
    vtkDataArray *result = attributes->GetArray(task->Result.c_str());
    if (!result)
      continue;
    // Contour needs a scalar, so the stress filter offers its energy.
    attributes->SetActiveScalars((spec.IsStress() ? task->Energy : task->Result).c_str());
    if (result->GetNumberOfComponents() == 3)
      attributes->SetActiveVectors(task->Result.c_str());
    if (spec.IsStress())
      attributes->SetActiveTensors(task->Stress.c_str());
  }
}

} // namespace paraconv
