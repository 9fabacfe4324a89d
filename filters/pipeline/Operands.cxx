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

void TakeSecond(Task &task, const std::vector<Block> &blocks) {
  const paraconv_centering centering = CenteringOf(blocks, task.Centering, task.Second);
  task.Outputs = task.OutputsFor(Require(blocks, centering, task.Second));
  if (centering != task.Centering)
    throw Failure("The " + ArrayLabel(centering, task.Second) + " cannot go with the " +
                  ArrayLabel(task.Centering, FirstInput(task)) +
                  ": both must be point data, or both cell data.");
}

void DropOutputsNotFor(const ArrayInfo &array, std::vector<Output> &outputs) {
  const auto isNot = [&](const Output &output) {
    return !output.OnlyFor.empty() &&
           !std::count(output.OnlyFor.begin(), output.OnlyFor.end(), array.Components);
  };
  outputs.erase(std::remove_if(outputs.begin(), outputs.end(), isNot), outputs.end());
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
    DropOutputsNotFor(array, task.Outputs);
    if (!array.Filterable || task.Outputs.empty())
      return false;
  }
  if (!task.Weight.empty())
    CheckWeight(task, blocks);
  if (!task.Second.empty())
    TakeSecond(task, blocks);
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

Operands OperandsOf(const Task &task, const Lattice &lattice) {
  Operands operands;
  operands.Work = &task;
  std::set<paraconv_type> types;
  const auto add = [&](const std::string &name) {
    const ArrayInfo *array = name.empty() ? nullptr : &RequireInAll(lattice, task.Centering, name);
    operands.Inputs.push_back(array);
    operands.Components += array ? array->Components : 1;
    if (array)
      types.insert(TypeOf(array->VtkType).value());
  };
  const auto completeVector = [&](int vector) {
    operands.Planar[vector] = task.Components == 3 && operands.Components == 3 * vector + 2;
    if (operands.Planar[vector])
      add("");
  };
  std::for_each(task.Inputs.begin(), task.Inputs.end(), add);
  completeVector(0);
  if (!task.Second.empty())
    add(task.Second);
  completeVector(1);
  operands.InputType = types.size() == 1 ? *types.begin() : PARACONV_FLOAT64;
  operands.Normal = NormalOf(lattice.Grid);
  if (!task.Weight.empty()) {
    operands.Weight = &RequireInAll(lattice, task.Centering, task.Weight);
    operands.WeightType = TypeOf(operands.Weight->VtkType).value();
  }
  return operands;
}

} // namespace

std::string Operands::Label() const {
  const Task &task = *this->Work;
  return ArrayLabel(task.Centering, task.Second.empty() ? FirstInput(task) : task.Second);
}

void SettleTasks(FilterSpec &spec, const std::vector<Block> &blocks) {
  std::vector<Task> tasks;
  std::set<std::pair<paraconv_centering, std::string>> outputs;
  std::set<std::string> given;
  for (Task task : spec.Tasks) {
    if (!Settle(task, blocks))
      continue;
    for (const Output &output : task.Outputs) {
      given.insert(output.Port);
      if (!outputs.emplace(task.Centering, output.Name).second)
        throw Failure("Two results would be named " + Quoted(output.Name) +
                      ". Change Result Suffix.");
    }
    tasks.push_back(std::move(task));
  }
  for (const Task &task : spec.Tasks)
    for (const Output &output : task.Outputs)
      if (!output.OnlyFor.empty() && !given.count(output.Port))
        throw Failure("The " + output.Port +
                      " needs a vector of 2 or 3 components, and no selected array is one. Merge "
                      "Vector Components makes one of scalars.");
  spec.Tasks = std::move(tasks);
}

std::optional<Operands> OperandsIn(const Lattice &lattice, const Task &task) {
  const bool has =
      std::any_of(lattice.Members.begin(), lattice.Members.end(), [&](const Member &member) {
        return member.Source->Find(task.Centering, FirstInput(task));
      });
  return has ? std::optional(OperandsOf(task, lattice)) : std::nullopt;
}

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

paraconv_plan_options OptionsFor(const FilterSpec &spec, const Operands &operands,
                                 const std::vector<const char *> &ports) {
  paraconv_plan_options options = spec.Options;
  options.centering = operands.Work->Centering;
  options.input_type = operands.InputType;
  options.components = operands.Components;
  options.weighted = operands.Weight != nullptr;
  options.weight_type = operands.WeightType;
  options.operation_name = operands.Work->Operation.c_str();
  options.outputs = ports.data();
  options.output_count = static_cast<int64_t>(ports.size());
  return options;
}

Views InputViews(const Operands &operands, const Box &hull,
                 const std::function<Views(const ArrayInfo &)> &viewsOf) {
  Views views;
  int64_t first = 0;
  const paraconv_type type = operands.InputType;
  for (const ArrayInfo *array : operands.Inputs) {
    for (paraconv_view view : array ? viewsOf(*array) : Views{ZeroView(type, hull, 1)}) {
      view.first_component += first;
      views.push_back(view);
    }
    first += array ? array->Components : 1;
  }
  if (operands.Normal == 2 || !(operands.Planar[0] || operands.Planar[1]))
    return views;
  Views moved;
  for (const paraconv_view &view : views)
    for (int64_t c = 0; c < view.components; c++) {
      paraconv_view &one = moved.emplace_back(view);
      const int64_t from = view.first_component + c, axis = from % 3;
      one.data =
          static_cast<char *>(view.data) + c * view.component_stride * paraconv_type_size(type);
      one.components = 1;
      one.first_component = !operands.Planar.at(from / 3) ? from
                            : axis == 2                   ? from - 2 + operands.Normal
                                                          : from + (axis >= operands.Normal);
    }
  return moved;
}

} // namespace paraconv
