// The arrays that a task adds to an output grid.
#ifndef PARACONV_FILTERS_RESULTS_H
#define PARACONV_FILTERS_RESULTS_H

#include "blocks/OutputPool.h"
#include "pipeline/FilterSpec.h"

#include <vtkDataSet.h>

namespace paraconv {

// An output of a task, as its plan gives it.
struct ResultKind {
  const Output *Array;
  int VtkType;
  int Components;
};

// One for each of the plan's outputs. `inputVtkType` is kept where it is the engine's type under
// another name.
std::vector<ResultKind> ResultsOf(const Task &task, const paraconv_plan_info &plan,
                                  int inputVtkType);

// An array that a task has added to a grid.
struct Result {
  const Task *Work;
  const Output *Named;
  vtkDataArray *Array;
};

// Adds the array, unfilled, in place of any of its name. `block` describes `input`.
Result AddResult(const ResultKind &kind, const Task &task, vtkIdType tuples, const Block &block,
                 vtkDataObject *input, vtkDataObject *output, OutputPool &pool);

// Gives the output the input's active arrays, then makes the first results active.
void SetActiveArrays(const std::vector<Result> &results, vtkDataObject *input,
                     vtkDataObject *output);

} // namespace paraconv

#endif
