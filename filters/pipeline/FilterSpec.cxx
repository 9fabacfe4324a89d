#include "pipeline/FilterSpec.h"

#include "blocks/Failure.h"

#include <vtkDataSetAttributes.h>

#include <cmath>

namespace paraconv {
namespace {

// Calls visit(plan, centering) for each operation, on points, cells or both as the tasks have them.
// The extent of a grid without tasks follows its points.
template <class Visit>
void ForEachPlan(const FilterSpec &spec, const Geometry &geometry, Visit visit) {
  std::set<std::tuple<paraconv_centering, std::string, int>> kinds;
  for (const Task &task : spec.Tasks.empty() ? std::vector<Task>(1) : spec.Tasks)
    if (kinds.emplace(task.Centering, task.Operation, task.Components).second)
      visit(ForeseenPlan(spec, task, geometry), task.Centering);
}

} // namespace

Output MainResult(const std::string &name) {
  return {"result", name, {vtkDataSetAttributes::SCALARS, vtkDataSetAttributes::VECTORS}};
}

void FilterSpec::SetKernel(const paraconv_kernel_options &options) {
  const double fromWidth = options.width_is_fwhm ? std::sqrt(12 / (8 * std::log(2))) : 1;
  for (int axis = 0; axis < 3 && options.shape == PARACONV_GAUSSIAN; axis++)
    this->GaussianWidth[axis] = options.sigma_from_width ? fromWidth * options.width[axis]
                                                         : std::sqrt(12) * options.sigma[axis];
  this->MakeKernel = [options](const Box &) { return CreateKernel(options); };
}

FilterSpec FilterSpec::AtWidth(size_t width) const {
  FilterSpec sized = *this;
  this->SetWidth(sized, this->Widths.at(width));
  return sized;
}

bool FilterSpec::UsesAxes() const {
  for (const Task &task : this->Tasks)
    for (const Output &output : task.Outputs)
      if (!output.WithoutAxes.empty())
        return true;
  return this->ResamplesKernel;
}

bool FilterSpec::Passes(paraconv_centering centering, const std::string &name) const {
  return !this->PassedArrays || name == vtkDataSetAttributes::GhostArrayName() ||
         (centering == PARACONV_POINTS && this->PassedArrays->count(name) > 0);
}

Kernel CreateKernel(paraconv_kernel_options options) {
  options.struct_size = sizeof options;
  paraconv_kernel *kernel = nullptr;
  Call(paraconv_kernel_create, &options, &kernel);
  return Kernel(kernel);
}

Kernel CreateCustomKernel(const std::vector<double> &weights, const Offset &size, bool normalize,
                          const std::array<double, 3> &spacing) {
  paraconv_kernel_options options{};
  options.shape = PARACONV_CUSTOM;
  options.normalize = normalize;
  options.weights = {weights.data(), {size[0], size[1], size[2]}, 3};
  std::copy(spacing.begin(), spacing.end(), options.weights_spacing);
  return CreateKernel(options);
}

GridPlan::GridPlan(const FilterSpec &spec, const Geometry &geometry,
                   paraconv_plan_options options) {
  options.struct_size = sizeof options;
  options.domain = SamplesOf(geometry.Domain, options.centering, geometry.Domain);
  for (int axis = 0; axis < 3; axis++) {
    const std::vector<double> &coordinates = geometry.Coordinates[axis];
    options.spacing[axis] = geometry.Spacing[axis];
    options.coordinates[axis] = coordinates.size() > 1 ? coordinates.data() : nullptr;
  }
  std::copy(geometry.Direction.begin(), geometry.Direction.end(), options.direction);

  paraconv_plan *plan = nullptr;
  Call(paraconv_plan_create, spec.MakeKernel(options.domain).get(), &options, &plan);
  this->Handle.reset(plan);
  this->Description.struct_size = sizeof this->Description;
  Call(paraconv_plan_describe, plan, &this->Description);
}

std::vector<Box> GridPlan::SourceBoxes(const Box &box) const {
  std::array<Box, PARACONV_MAX_SOURCE_BOXES> boxes{};
  int32_t count = 0;
  if (!IsEmpty(box))
    Call(paraconv_plan_source_boxes, this->Get(), &box, boxes.data(), &count);
  return {boxes.begin(), boxes.begin() + count};
}

GridPlan ForeseenPlan(const FilterSpec &spec, const Task &task, const Geometry &geometry,
                      paraconv_type type) {
  paraconv_plan_options options = spec.Options;
  options.centering = task.Centering;
  options.input_type = type;
  options.operation_name = task.Operation.c_str();
  options.components = task.Components + (task.Second.empty() ? 0 : 3); // a vector has all outputs
  std::vector<const char *> ports;
  for (const Output &output : task.Outputs) {
    ports.push_back(output.Port.c_str());
    if (!output.OnlyFor.empty() && !task.Components)
      options.components = output.OnlyFor.front();
  }
  options.outputs = ports.data();
  options.output_count = static_cast<int64_t>(ports.size());
  return {spec, geometry, options};
}

Box OutputDomain(const FilterSpec &spec, const Geometry &geometry) {
  Box domain = geometry.Domain;
  if (spec.Crops())
    ForEachPlan(spec, geometry, [&](const GridPlan &plan, paraconv_centering centering) {
      domain =
          Intersection(domain, PointsAround(plan.Info().output_domain, centering, geometry.Domain));
    });
  return domain;
}

Box InputFor(const FilterSpec &spec, const Geometry &geometry, const Box &points) {
  Box input = points;
  ForEachPlan(spec, geometry, [&](const GridPlan &plan, paraconv_centering centering) {
    for (const Box &box : plan.SourceBoxes(SamplesOf(points, centering, geometry.Domain)))
      input = Hull(input, PointsAround(box, centering, geometry.Domain));
  });
  return input;
}

} // namespace paraconv
