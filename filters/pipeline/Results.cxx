#include "pipeline/Results.h"

#include "blocks/ArrayViews.h"
#include "blocks/Block.h"

#include <vtkDataSetAttributes.h>

namespace paraconv {
namespace {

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

vtkDataArray *AddResult(const ResultKind &kind, const Task &task, vtkIdType tuples,
                        vtkDataObject *input, vtkDataSet *output, OutputPool &pool) {
  const auto array = pool.NewArray(kind.VtkType, kind.Components, tuples);
  array->SetName(kind.Array->Name.c_str());
  vtkDataArray *source = AttributesOf(input, task.Centering)->GetArray(task.Inputs[0].c_str());
  if (!kind.Array->ComponentNames.empty()) {
    for (int c = 0; c < kind.Components; c++)
      array->SetComponentName(c, kind.Array->ComponentNames.at(c).c_str());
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
    for (const Output &each : task->Outputs)
      for (const int role : each.Roles)
        if (vtkDataArray *array = attributes->GetArray(each.Name.c_str());
            array && (role != vtkDataSetAttributes::VECTORS || array->GetNumberOfComponents() == 3))
          attributes->SetActiveAttribute(each.Name.c_str(), role);
  }
}

} // namespace paraconv
