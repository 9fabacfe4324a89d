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

// Adds the array, unfilled, in place of any of its name.
vtkDataArray *AddResult(const ResultKind &kind, const Task &task, vtkIdType tuples,
                        vtkDataObject *input, vtkDataSet *output, OutputPool &pool);

// Gives the output the input's active arrays, then makes the first results active.
void SetActiveArrays(const FilterSpec &spec, vtkDataObject *input, vtkDataSet *output);

} // namespace paraconv

#endif
