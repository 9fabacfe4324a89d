// What a filter asks of an update, free of the filter's own properties.
#ifndef PARACONV_FILTERS_FILTER_SPEC_H
#define PARACONV_FILTERS_FILTER_SPEC_H

#include "blocks/Failure.h"
#include "blocks/Lattice.h"

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace paraconv {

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

struct FilterSpec {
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

Kernel CreateKernel(paraconv_kernel_options options);
Kernel CreateCustomKernel(const std::vector<double> &weights, const Offset &size, bool normalize);

// A plan with what it says of itself.
class GridPlan {
public:
  // `options` is the spec's, with what the arrays decide.
  GridPlan(const FilterSpec &spec, const Geometry &geometry, paraconv_plan_options options);

  const paraconv_plan *Get() const { return this->Handle.get(); }
  const paraconv_plan_info &Info() const { return this->Description; }
  std::vector<Box> SourceBoxes(const Box &box) const;

private:
  Plan Handle;
  paraconv_plan_info Description{};
};

// The points that Crop leaves.
Box OutputDomain(const FilterSpec &spec, const Geometry &geometry);

// A box of points that holds all that is needed to give an output over `points`.
Box InputFor(const FilterSpec &spec, const Geometry &geometry, const Box &points);

} // namespace paraconv

#endif
