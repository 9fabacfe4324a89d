// What a filter asks of an update, free of the filter's own properties.
#ifndef PARACONV_FILTERS_FILTER_SPEC_H
#define PARACONV_FILTERS_FILTER_SPEC_H

#include "blocks/Failure.h"
#include "blocks/Lattice.h"
#include "mesh/Planet.h"
#include "pipeline/Settings.h"

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace paraconv {

using Kernel = std::unique_ptr<paraconv_kernel, Destroyer<paraconv_kernel_destroy>>;
using Plan = std::unique_ptr<paraconv_plan, Destroyer<paraconv_plan_destroy>>;

// An output of an operation, as an array.
struct Output {
  std::string Port; // the engine's name for it
  std::string Name;
  // The attributes that it becomes, such as vtkDataSetAttributes::SCALARS, where it can.
  std::vector<int> Roles{};
  std::vector<std::string> ComponentNames{}; // unless as many: the input's, if those are
  // If set, it needs distances along the grid's axes, and this is the warning where there are none.
  std::string WithoutAxes{};
  // If set, only an input with one of these numbers of components gives it.
  std::vector<int> OnlyFor{};
};

// An output that stands for the filtered field.
Output MainResult(const std::string &name);

// One operation of the engine on one field.
struct Task {
  std::string Operation = "convolve";
  paraconv_centering Centering = PARACONV_POINTS;
  bool CenteringIsHint = false;    // the arrays may be found with the other one
  std::vector<std::string> Inputs; // one array, or one for each component, where empty is zero
  int Components = 0;              // 3 for a vector. One array of two lies in the grid's plane
  std::function<void(const ArrayInfo &)> CheckInput; // may throw
  // A scalar or a vector whose components follow those of a vector, and decide the outputs.
  std::string Second;
  std::function<std::vector<Output>(const ArrayInfo &)> OutputsFor;
  bool EastNorth = false; // on the globe, a vector's first two components are
  std::string Weight;
  paraconv_centering WeightCentering = PARACONV_POINTS;
  std::vector<Output> Outputs;
  // An output of the engine whose greatest value over the whole input an option depends on.
  std::string Gauge;
  std::function<void(paraconv_plan_options &, double greatest)> Calibrate;
  std::string Changes; // of an operation that iterates: the name of the field data for those
};

struct FilterSpec {
  std::vector<Task> Tasks;
  // Takes the domain, because weights may depend on which axes are flat.
  std::function<Kernel(const Box &)> MakeKernel;
  // Set for a sweep, whose one task gives tallies for each of the widths, and no arrays.
  std::function<void(FilterSpec &, double width)> SetWidth;
  std::vector<double> Widths; // rising; none for the default ones
  bool IsGlobal = false;      // each output reads the whole grid
  bool WorldUnits = false;
  Planet Earth;
  std::string GridKernel = "This filter"; // the name of one that cannot go by distance, or empty
  bool Spreads = false;                   // a grid that one rank holds whole
  std::array<bool, 3> Differentiates{};
  std::array<double, 3> GaussianWidth{}; // sqrt(12) sigma, which the taps should have
  bool ResamplesKernel = false;
  std::array<bool, 3> KernelSpans{}; // a kernel image has more than one sample along the axis
  // Of a kernel image that is not resampled, signed; 0 along an axis where it has none.
  std::array<double, 3> KernelSpacing{};
  paraconv_plan_options Options{}; // without what the grid and the arrays decide
  // If set, only these point arrays and the ghost arrays are passed on.
  std::optional<std::set<std::string>> PassedArrays;
  Settings Stated;
  std::vector<std::string> Warnings; // of the settings alone

  // Sets MakeKernel and GaussianWidth, for a built-in kernel.
  void SetKernel(const paraconv_kernel_options &options);
  bool Sweeps() const { return static_cast<bool>(this->SetWidth); }
  FilterSpec AtWidth(size_t width) const;
  // Whether the output's extent shrinks.
  bool Crops() const { return this->HasCrop() && !this->Sweeps(); }
  bool HasCrop() const {
    return !this->OnGlobe() &&
           std::count(this->Options.boundary, this->Options.boundary + 3, PARACONV_CROP) > 0;
  }
  bool OnGlobe() const { return this->Earth.Radius > 0; }
  bool TakesMeshes() const { return this->WorldUnits && this->GridKernel.empty(); }
  bool UsesAxes() const;
  bool Passes(paraconv_centering centering, const std::string &name) const;
};

Kernel CreateKernel(paraconv_kernel_options options);
Kernel CreateCustomKernel(const std::vector<double> &weights, const Offset &size, bool normalize,
                          const std::array<double, 3> &spacing = {});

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

// A task's plan before its arrays are known.
GridPlan ForeseenPlan(const FilterSpec &spec, const Task &task, const Geometry &geometry,
                      paraconv_type type = PARACONV_FLOAT32);

// The points that Crop leaves.
Box OutputDomain(const FilterSpec &spec, const Geometry &geometry);

// A box of points that holds all that is needed to give an output over `points`.
Box InputFor(const FilterSpec &spec, const Geometry &geometry, const Box &points);

} // namespace paraconv

#endif
