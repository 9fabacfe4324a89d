#include "pipeline/Operands.h"

#include "blocks/ArrayViews.h"
#include "blocks/Failure.h"

#include <cmath>

namespace paraconv {
namespace {

const ArrayInfo *FindAnywhere(const std::vector<Block> &blocks, paraconv_centering centering,
                              const std::string &name) {
  for (const Block &block : blocks)
    if (const ArrayInfo *array = block.Find(centering, name))
      return array;
  return nullptr;
}

// A selector that was given a bare name still says "points", wherever the array is.
paraconv_centering CenteringOf(const std::vector<Block> &blocks, paraconv_centering stated,
                               const std::string &name) {
  const auto other = stated == PARACONV_POINTS ? PARACONV_CELLS : PARACONV_POINTS;
  return !FindAnywhere(blocks, stated, name) && FindAnywhere(blocks, other, name) ? other : stated;
}

const ArrayInfo &Require(const std::vector<Block> &blocks, paraconv_centering centering,
                         const std::string &name) {
  const ArrayInfo *array = FindAnywhere(blocks, centering, name);
  if (!array)
    throw Failure("The input has no " + ArrayLabel(centering, name) + ".");
  return *array;
}

const std::string &FirstInput(const Task &task) {
  return *std::find_if(task.Inputs.begin(), task.Inputs.end() - 1,
                       [](const std::string &name) { return !name.empty(); });
}

void CheckWeight(const Task &task, const std::vector<Block> &blocks) {
  const paraconv_centering centering = CenteringOf(blocks, task.WeightCentering, task.Weight);
  const ArrayInfo &weight = Require(blocks, centering, task.Weight);
  const std::string label = "The " + ArrayLabel(centering, task.Weight);
  if (centering != task.Centering)
    throw Failure(label + " cannot be the weight of the " +
                  ArrayLabel(task.Centering, FirstInput(task)) +
                  ": both must be point data, or both cell data.");
  if (weight.Components != 1 || !TypeOf(weight.VtkType))
    throw Failure(label + " cannot be a weight: that must be numeric and have one component.");
}

// Whether the task stays.
bool Settle(Task &task, const std::vector<Block> &blocks) {
  if (task.CenteringIsHint)
    task.Centering = CenteringOf(blocks, task.Centering, FirstInput(task));
  for (const std::string &name : task.Inputs) {
    if (name.empty())
      continue;
    const ArrayInfo &array = Require(blocks, task.Centering, name);
    if (task.CheckInput)
      task.CheckInput(array);
    if (!array.Filterable)
      return false;
  }
  if (!task.Weight.empty())
    CheckWeight(task, blocks);
  return true;
}

const ArrayInfo &RequireInAll(const Lattice &lattice, paraconv_centering centering,
                              const std::string &name) {
  const ArrayInfo *first = lattice.Members.front().Source->Find(centering, name);
  for (const Member &member : lattice.Members) {
    const ArrayInfo *array = member.Source->Find(centering, name);
    if (!array || !first)
      throw Failure("The " + ArrayLabel(centering, name) + " is missing from a block of the grid.",
                    member.Source->Rank);
    if (!TypeOf(array->VtkType) || TypeOf(array->VtkType) != TypeOf(first->VtkType) ||
        array->Components != first->Components)
      throw Failure("The " + ArrayLabel(centering, name) +
                        " differs in type or number of components between the blocks of the grid.",
                    member.Source->Rank);
  }
  return *first;
}

// The world axis that is nearest to a plane's normal; z for any other grid.
int NormalOf(const Geometry &grid) {
  std::vector<int> flat;
  for (int axis = 0; axis < 3; axis++)
    if (Size(grid.Domain, axis) == 1)
      flat.push_back(axis);
  int normal = 2;
  for (int world = 0; world < 2 && flat.size() == 1; world++)
    if (std::abs(grid.Direction[3 * world + flat[0]]) >
        std::abs(grid.Direction[3 * normal + flat[0]]))
      normal = world;
  return normal;
}

Operands OperandsOf(const Task &task, const Lattice &lattice) {
  Operands operands;
  operands.Work = &task;
  std::set<paraconv_type> types;
  for (const std::string &name : task.Inputs) {
    const ArrayInfo *array = name.empty() ? nullptr : &RequireInAll(lattice, task.Centering, name);
    operands.Inputs.push_back(array);
    operands.Components += array ? array->Components : 1;
    if (array)
      types.insert(TypeOf(array->VtkType).value());
  }
  operands.InputType = types.size() == 1 ? *types.begin() : PARACONV_FLOAT64;
  if (task.Components == 3 && operands.Components == 2)
    operands.Normal = NormalOf(lattice.Grid);
  for (; operands.Components < task.Components; operands.Components++)
    operands.Inputs.push_back(nullptr);
  if (!task.Weight.empty()) {
    operands.Weight = &RequireInAll(lattice, task.Centering, task.Weight);
    operands.WeightType = TypeOf(operands.Weight->VtkType).value();
  }
  return operands;
}

} // namespace

std::string Operands::Label() const {
  return ArrayLabel(this->Work->Centering, FirstInput(*this->Work));
}

void SettleTasks(FilterSpec &spec, const std::vector<Block> &blocks) {
  std::vector<Task> tasks;
  std::set<std::pair<paraconv_centering, std::string>> outputs;
  for (Task task : spec.Tasks) {
    if (!Settle(task, blocks))
      continue;
    for (const Output &output : task.Outputs)
      if (!outputs.emplace(task.Centering, output.Name).second)
        throw Failure("Two results would be named " + Quoted(output.Name) +
                      ". Change Result Suffix.");
    tasks.push_back(std::move(task));
  }
  spec.Tasks = std::move(tasks);
}

std::vector<Operands> OperandsIn(const Lattice &lattice, const FilterSpec &spec) {
  std::vector<Operands> all;
  for (const Task &task : spec.Tasks)
    if (std::any_of(lattice.Members.begin(), lattice.Members.end(), [&](const Member &member) {
          return member.Source->Find(task.Centering, FirstInput(task));
        }))
      all.push_back(OperandsOf(task, lattice));
  return all;
}

} // namespace paraconv
