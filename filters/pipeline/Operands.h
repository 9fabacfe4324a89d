// Finds the arrays that a spec names among the blocks, and refuses those that cannot serve.
#ifndef PARACONV_FILTERS_OPERANDS_H
#define PARACONV_FILTERS_OPERANDS_H

#include "blocks/ArrayViews.h"
#include "blocks/Lattice.h"
#include "pipeline/FilterSpec.h"

namespace paraconv {

// A task's arrays in one lattice.
struct Operands {
  const Task *Work = nullptr;
  std::vector<const ArrayInfo *> Inputs; // nullptr is zero
  const ArrayInfo *Weight = nullptr;
  paraconv_type InputType = PARACONV_FLOAT32;
  paraconv_type WeightType = PARACONV_FLOAT32;
  int Components = 0;
  std::array<bool, 2> Planar{}; // the vector and the second field, if they have two components
  int Normal = 2;               // the world axis along which those are zero

  // Of the second field, or else of the first input.
  std::string Label() const;
};

// Drops the tasks on arrays that are never filtered. Throws if an array is in no block.
void SettleTasks(FilterSpec &spec, const std::vector<Block> &blocks);

// Nothing if the lattice lacks the task's arrays. Each must else be the same in all its members.
std::optional<Operands> OperandsIn(const Lattice &lattice, const Task &task);

// The world axis that is nearest to a plane's normal; z for any other grid.
int NormalOf(const Geometry &grid);

// The spec's, with what the arrays decide. They point into `ports` and the task.
paraconv_plan_options OptionsFor(const FilterSpec &spec, const Operands &operands,
                                 const std::vector<const char *> &ports);

// The components of the field over `hull`, from the views of each of its arrays.
Views InputViews(const Operands &operands, const Box &hull,
                 const std::function<Views(const ArrayInfo &)> &viewsOf);

} // namespace paraconv

#endif
