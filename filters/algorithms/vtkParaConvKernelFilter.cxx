#include "vtkParaConvKernelFilter.h"

#include "Selection.h"
#include "blocks/Failure.h"
#include "pipeline/FilterSpec.h"

#include <vtkDataObject.h>

#include <utility>

using namespace paraconv;

namespace {

paraconv::Kernel ParsedKernel(paraconv_kernel_options options, const std::string &text) {
  Call(paraconv_weights_parse, text.data(), static_cast<int64_t>(text.size()), &options.weights);
  const std::unique_ptr<paraconv_weights, Destroyer<paraconv_weights_free>> owner(&options.weights);
  return CreateKernel(options);
}

} // namespace

void vtkParaConvKernelFilter::SelectArray(int index, int /*port*/, int /*connection*/,
                                          int association, const char *name) {
  const std::pair<int, std::string> selection{association,
                                              name && std::string(name) != "None" ? name : ""};
  if (std::exchange(this->Selections[index], selection) != selection)
    this->Modified();
}

SelectedArray vtkParaConvKernelFilter::Selected(int index) const {
  const auto found = this->Selections.find(index);
  if (found == this->Selections.end())
    return {};
  const auto &[association, name] = found->second;
  return {name,
          association == vtkDataObject::FIELD_ASSOCIATION_CELLS ? PARACONV_CELLS : PARACONV_POINTS};
}

void vtkParaConvKernelFilter::Describe(vtkInformationVector **inputs, FilterSpec &spec) {
  paraconv_plan_options &options = spec.Options;
  options.boundary[0] = Enumerated("Boundary X", this->BoundaryX, PARACONV_ANTISYMMETRIC);
  options.boundary[1] = Enumerated("Boundary Y", this->BoundaryY, PARACONV_ANTISYMMETRIC);
  options.boundary[2] = Enumerated("Boundary Z", this->BoundaryZ, PARACONV_ANTISYMMETRIC);
  options.boundary_value = this->BoundaryValue;
  options.missing = Enumerated("Missing Values", this->MissingValues, PARACONV_FILL);
  options.use_missing_marker = this->UseMissingMarker;
  options.missing_marker = this->MissingMarker;
  this->DescribeKernel(inputs, spec);
}

void vtkParaConvKernelFilter::DescribeKernel(vtkInformationVector ** /*inputs*/, FilterSpec &spec) {
  paraconv_kernel_options options{};
  options.shape = Enumerated("Kernel", this->Kernel, PARACONV_CUSTOM);
  options.units = Enumerated("Units", this->Units, PARACONV_WORLD);
  options.sigma_from_width = Enumerated("Gaussian Size", this->GaussianSize, 1);
  options.truncate = this->Truncate;
  options.scale_normalize = this->ScaleNormalize;
  options.normalize = this->NormalizeKernel;
  const bool isGaussian = options.shape == PARACONV_GAUSSIAN;
  for (int axis = 0; axis < 3; axis++) {
    options.sigma[axis] = this->Sigma[axis];
    options.width[axis] = this->Width[axis];
    options.derivative_order[axis] = this->DerivativeOrder[axis];
    spec.Differentiates[axis] = isGaussian && this->DerivativeOrder[axis] > 0;
  }
  // The engine would take 0 for its default.
  if (this->Truncate == 0 && (isGaussian || options.shape == PARACONV_LAPLACIAN_OF_GAUSSIAN))
    throw Failure("Truncate must be greater than 0.");

  const bool isCustom = options.shape == PARACONV_CUSTOM;
  spec.WorldUnits = options.units == PARACONV_WORLD && !isCustom;
  spec.MakeKernel = [this, options, isCustom](const Box &) {
    return isCustom ? ParsedKernel(options, this->KernelWeights) : CreateKernel(options);
  };
}
