#include "vtkParaConvKernelFilter.h"

#include "Selection.h"
#include "blocks/Failure.h"
#include "pipeline/FilterSpec.h"

#include <vtkDataObject.h>

#include <algorithm>
#include <cmath>
#include <utility>

using namespace paraconv;

namespace {

constexpr int Kilometres = 2, Fwhm = 2;

bool HasSigma(int shape) {
  return shape == PARACONV_GAUSSIAN || shape == PARACONV_LAPLACIAN_OF_GAUSSIAN;
}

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

SelectedArray vtkParaConvKernelFilter::Stated(int index, const char *property,
                                              FilterSpec &spec) const {
  SelectedArray array = this->Selected(index);
  spec.Stated.Add(property,
                  array.Name.empty() ? "None" : "the " + ArrayLabel(array.Centering, array.Name));
  return array;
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
  options.boundary[0] = Enumerated("Boundary X", this->BoundaryX, PARACONV_EXTRAPOLATE);
  options.boundary[1] = Enumerated("Boundary Y", this->BoundaryY, PARACONV_EXTRAPOLATE);
  options.boundary[2] = Enumerated("Boundary Z", this->BoundaryZ, PARACONV_EXTRAPOLATE);
  options.boundary_value = this->BoundaryValue;
  options.missing = Enumerated("Missing Values", this->MissingValues, PARACONV_FILL);
  options.use_missing_marker = this->UseMissingMarker;
  options.missing_marker = this->MissingMarker;
  options.use_valid_range = this->UseValidRange;
  std::copy_n(this->ValidRange, 2, options.valid_range);

  Settings &stated = spec.Stated;
  stated.Add("BoundaryX", this->BoundaryX);
  stated.Add("BoundaryY", this->BoundaryY);
  stated.Add("BoundaryZ", this->BoundaryZ);
  if (std::any_of(options.boundary, options.boundary + 3, [](paraconv_boundary rule) {
        return rule == PARACONV_CONSTANT || rule == PARACONV_ANTISYMMETRIC;
      }))
    stated.Add("BoundaryValue", this->BoundaryValue);
  stated.Add("MissingValues", this->MissingValues);
  stated.Add("UseMissingMarker", this->UseMissingMarker);
  if (this->UseMissingMarker)
    stated.Add("MissingMarker", this->MissingMarker);
  stated.Add("UseValidRange", this->UseValidRange);
  if (this->UseValidRange)
    stated.Add("ValidRange", Text(this->ValidRange));
  this->DescribeKernel(inputs, spec);
}

// A size that was set in vain is a slip where the one that counts was left alone, unless it served
// the kernel that the filter had before.
void vtkParaConvKernelFilter::StateSize(FilterSpec &spec) {
  const bool isCustom = this->Kernel == PARACONV_CUSTOM;
  const bool hasSigma = HasSigma(this->Kernel);
  const bool bySigma = hasSigma && this->GaussianSize == 0;
  const int used = isCustom ? 2 : bySigma ? 0 : 1;
  const std::array<std::string, 4> values{Text(this->Sigma), Text(this->Width), this->KernelWeights,
                                          Text(this->DerivativeOrder)};
  const std::array<std::string, 4> defaults{"[1, 1, 1]", "[3, 3, 3]", "0.25 0.5 0.25", "[0, 0, 0]"};
  this->Served[used] = values[used];
  if (this->Kernel == PARACONV_GAUSSIAN)
    this->Served[3] = values[3];
  const auto isInVain = [&](int i) {
    return values[i] != defaults[i] && values[i] != this->Served[i];
  };
  const std::array<const char *, 3> unused{
      "Sigma is not used: it sizes a Gaussian whose Gaussian Size is Sigma. ",
      "Width is not used: it sizes Box, Sphere, Low Pass, Spectral Cutoff, and a Gaussian whose "
      "Gaussian Size is Width or FWHM. ",
      "Kernel Weights are not used unless Kernel is Custom. "};
  const std::array<const char *, 3> names{"Sigma", "Width", "Kernel Weights"};
  for (int i = 0; i < 3; i++)
    if (isInVain(i) && values[used] == defaults[used])
      spec.Warnings.push_back(std::string(unused[i]) + "This kernel takes " + names[used] + ".");
  if (isInVain(3))
    spec.Warnings.emplace_back("Derivative Order is not used unless Kernel is Gaussian. Choose "
                               "that kernel, or set the orders to 0.");

  Settings &stated = spec.Stated;
  if (isCustom) {
    stated.Add("KernelWeights", Quoted(this->KernelWeights));
    stated.Add("NormalizeKernel", this->NormalizeKernel);
    return;
  }
  if (hasSigma) {
    stated.Add("GaussianSize", this->GaussianSize);
    stated.Add("ScaleNormalize", this->ScaleNormalize);
    stated.Add("DerivativeOrder", values[3]);
  }
  stated.Add(names[used], values[used]);
}

void vtkParaConvKernelFilter::DescribePlanet(FilterSpec &spec) const {
  if (!spec.GridKernel.empty())
    throw Failure(spec.GridKernel +
                  " cannot take Kilometres. Choose a Gaussian, a Box or a Sphere.");
  if (!(this->PlanetRadius > 0 && std::isfinite(this->PlanetRadius)))
    throw Failure("Planet Radius is " + Text(this->PlanetRadius) +
                  ": it must be positive and finite.");
  spec.Stated.Add("PlanetRadius", this->PlanetRadius);
  spec.Earth = {this->PlanetRadius, this->Stated(5, "Longitude", spec).Name,
                this->Stated(6, "Latitude", spec).Name};
  if (spec.Earth.Longitude.empty() != spec.Earth.Latitude.empty())
    throw Failure("Choose both Longitude and Latitude, or neither.");
}

paraconv_kernel_options vtkParaConvKernelFilter::DescribeShape(FilterSpec &spec,
                                                               bool differentiates) const {
  paraconv_kernel_options options{};
  options.shape = Enumerated("Kernel", this->Kernel, PARACONV_SPECTRAL_CUTOFF);
  options.units = Enumerated("Units", this->Units, Kilometres) ? PARACONV_WORLD : PARACONV_SAMPLES;
  options.truncate = this->Truncate;
  const bool isCustom = options.shape == PARACONV_CUSTOM;
  spec.Stated.Add("Kernel", this->Kernel);
  if (!isCustom)
    spec.Stated.Add("Units", this->Units);
  if (HasSigma(options.shape))
    spec.Stated.Add("Truncate", this->Truncate);
  // The engine would take 0 for its default.
  if (HasSigma(options.shape) && this->Truncate == 0)
    throw Failure("Truncate must be greater than 0.");

  for (int axis = 0; axis < 3 && differentiates; axis++) {
    options.derivative_order[axis] = this->DerivativeOrder[axis];
    spec.Differentiates[axis] =
        options.shape == PARACONV_GAUSSIAN && this->DerivativeOrder[axis] > 0;
  }
  spec.WorldUnits = options.units == PARACONV_WORLD && !isCustom;
  spec.IsGlobal = options.shape == PARACONV_SPECTRAL_CUTOFF;
  const std::array<const char *, 7> names{
      "", "", "Laplacian of Gaussian", "", "Low Pass", "A custom kernel", "Spectral Cutoff"};
  spec.GridKernel = spec.Differentiates == std::array<bool, 3>{} ? names[options.shape]
                                                                 : "A derivative of the Gaussian";
  if (this->Units == Kilometres && !isCustom)
    this->DescribePlanet(spec);
  return options;
}

void vtkParaConvKernelFilter::DescribeKernel(vtkInformationVector ** /*inputs*/, FilterSpec &spec) {
  paraconv_kernel_options options = this->DescribeShape(spec, true);
  options.sigma_from_width = Enumerated("Gaussian Size", this->GaussianSize, Fwhm) != 0;
  options.width_is_fwhm = this->GaussianSize == Fwhm;
  options.scale_normalize = this->ScaleNormalize;
  options.normalize = this->NormalizeKernel;
  std::copy_n(this->Sigma, 3, options.sigma);
  std::copy_n(this->Width, 3, options.width);
  this->StateSize(spec);
  spec.SetKernel(options);
  if (options.shape == PARACONV_CUSTOM)
    spec.MakeKernel = [this, options](const Box &) {
      return ParsedKernel(options, this->KernelWeights);
    };
}
