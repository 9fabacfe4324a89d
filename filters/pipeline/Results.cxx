#include "pipeline/Results.h"

#include "blocks/ArrayViews.h"
#include "blocks/Block.h"

#include <vtkDataSetAttributes.h>

namespace paraconv {
namespace {

bool Suits(int role, int components) {
  return role == vtkDataSetAttributes::VECTORS   ? components == 3
         : role == vtkDataSetAttributes::TENSORS ? components == 6 || components == 9
                                                 : true;
}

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
                                  int inputVtkType) {
  std::vector<ResultKind> kinds;
  for (const Output &output : task.Outputs)
    for (const paraconv_port *port = plan.outputs; port < plan.outputs + plan.output_count;
         port++) {
      const bool keepsType = inputVtkType != VTK_BIT && TypeOf(inputVtkType) == port->type;
      if (output.Port == port->name)
        kinds.push_back({&output, keepsType ? inputVtkType : VtkTypeOf(port->type),
                         static_cast<int>(port->components)});
    }
  return kinds;
}

Result AddResult(const ResultKind &kind, const Task &task, vtkIdType tuples, const Block &block,
                 vtkDataObject *input, vtkDataObject *output, OutputPool &pool) {
  const auto array = pool.NewArray(kind.VtkType, kind.Components, tuples);
  const ArrayInfo *source = block.Find(task.Centering, task.Inputs[0]);
  if (kind.Array->ComponentNames.size() == static_cast<size_t>(kind.Components)) {
    for (int c = 0; c < kind.Components; c++)
      array->SetComponentName(c, kind.Array->ComponentNames.at(c).c_str());
  } else if (source && task.Inputs.size() == 1 && source->Components == kind.Components) {
    array->CopyComponentNames(AttributesOf(input, task.Centering)->GetAbstractArray(source->Index));
  }
  const std::string &name = kind.Array->Name;
  if (tuples == 0 || block.Find(task.Centering, name))
    array->SetName(name.c_str());
  Append(*AttributesOf(output, task.Centering), array, name.c_str());
  return {&task, kind.Array, array};
}

void SetActiveArrays(const std::vector<Result> &results, vtkDataObject *input,
                     vtkDataObject *output) {
  for (const paraconv_centering centering : Centerings)
    if (AttributesOf(input, centering))
      KeepActiveArrays(*AttributesOf(input, centering), *AttributesOf(output, centering));
  std::array<std::array<bool, vtkDataSetAttributes::NUM_ATTRIBUTES>, 2> given{};
  for (const auto &[task, named, array] : results)
    for (const int role : named->Roles)
      if (bool &done = given[task->Centering][role];
          !done && Suits(role, array->GetNumberOfComponents()))
        done =
            AttributesOf(output, task->Centering)->SetActiveAttribute(array->GetName(), role) >= 0;
}

} // namespace paraconv
