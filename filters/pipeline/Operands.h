// Finds the arrays that a spec names among the blocks, and refuses those that cannot serve.
#ifndef PARACONV_FILTERS_OPERANDS_H
#define PARACONV_FILTERS_OPERANDS_H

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
  int Normal = 2; // the world axis along which a vector of two components is zero

  // Of the first input.
  std::string Label() const;
};

// Drops the tasks on arrays that are never filtered. Throws if an array is in no block.
void SettleTasks(FilterSpec &spec, const std::vector<Block> &blocks);

// For the tasks whose arrays this lattice has; each must then be the same in all its members.
std::vector<Operands> OperandsIn(const Lattice &lattice, const FilterSpec &spec);

} // namespace paraconv

#endif
