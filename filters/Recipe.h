// What a filter asks of an update, free of the filter's own properties.
#ifndef PARACONV_FILTERS_RECIPE_H
#define PARACONV_FILTERS_RECIPE_H

#include "Box.h"

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace paraconv {

template <auto Destroy>
struct Destroyer {
  template <class Handle>
  void operator()(Handle *handle) const {
    Destroy(handle);
  }
};
using Kernel = std::unique_ptr<paraconv_kernel, Destroyer<paraconv_kernel_destroy>>;
using Plan = std::unique_ptr<paraconv_plan, Destroyer<paraconv_plan_destroy>>;
using Context = std::unique_ptr<paraconv_context, Destroyer<paraconv_context_destroy>>;

// One field to filter, and the names of its outputs. An empty name is not wanted.
struct Task {
  paraconv_centering Centering = PARACONV_POINTS;
  std::vector<std::string> Inputs; // one array, or one for each component, where empty is zero
  std::string Weight;
  paraconv_centering WeightCentering = PARACONV_POINTS;
  std::string Result;
  std::string Residual;
  std::string Stress;
  std::string Energy;
  std::string Flux;
};

struct Recipe {
  std::vector<Task> Tasks;
  // Takes the domain, because weights may depend on which axes are flat.
  std::function<Kernel(const Box &)> MakeKernel;
  bool WorldUnits = false;
  std::array<bool, 3> Differentiates{};
  paraconv_plan_options Options{}; // without what the grid and the arrays decide
  // If set, only these point arrays and the ghost arrays are passed on.
  std::optional<std::set<std::string>> PassedArrays;

  bool Crops() const {
    return std::count(this->Options.boundary, this->Options.boundary + 3, PARACONV_CROP) > 0;
  }
  bool IsStress() const { return this->Options.operation == PARACONV_SUBFILTER_STRESS; }
  bool Passes(paraconv_centering centering, const std::string &name) const;
};

// Where the samples of a grid lie.
struct Geometry {
  Box Domain{}; // of points
  std::array<double, 3> Spacing{1, 1, 1};
  std::array<double, 9> Direction{};
  std::array<std::vector<double>, 3> Coordinates; // over Domain; empty where Spacing holds
};

Kernel CreateKernel(paraconv_kernel_options options);
Kernel CreateCustomKernel(const std::vector<double> &weights, const Offset &size, bool normalize);

// A plan with what it says of itself.
class GridPlan {
public:
  // `options` is the recipe's, with what the arrays decide.
  GridPlan(const Recipe &recipe, const Geometry &geometry, paraconv_plan_options options);

  const paraconv_plan *Get() const { return this->Handle.get(); }
  const paraconv_plan_info &Info() const { return this->Description; }
  std::vector<Box> SourceBoxes(const Box &box) const;

private:
  Plan Handle;
  paraconv_plan_info Description{};
};

// The points that Crop leaves.
Box OutputDomain(const Recipe &recipe, const Geometry &geometry);

// A box of points that holds all that is needed to give an output over `points`.
Box InputFor(const Recipe &recipe, const Geometry &geometry, const Box &points);

} // namespace paraconv

#endif
