#include "vtkParaConvDerivatives.h"

#include "blocks/Failure.h"
#include "pipeline/FilterSpec.h"

#include <vtkDataSetAttributes.h>
#include <vtkObjectFactory.h>

#include <cmath>

using namespace paraconv;

vtkStandardNewMacro(vtkParaConvDerivatives);

namespace {

// By Quantity. A name is how the array's ends.
std::vector<Output> AllOutputs() {
  const int scalars = vtkDataSetAttributes::SCALARS, vectors = vtkDataSetAttributes::VECTORS,
            tensors = vtkDataSetAttributes::TENSORS;
  const std::vector<std::string> axes{"X", "Y", "Z"}, pairs{"XX", "YY", "ZZ", "XY", "YZ", "XZ"};
  return {{"gradient", "", {vectors}, axes},
          {"gradient_magnitude", "", {scalars}},
          {"divergence", "", {scalars}, {}, "", {3}},
          {"vorticity", "", {vectors}, axes, "", {3}},
          {"hessian", "", {tensors}, pairs},
          {"hessian_eigenvalues", ""},
          {"vesselness", "", {scalars}},
          {"structure_tensor", "", {tensors}, pairs}};
}

} // namespace

void vtkParaConvDerivatives::AddQuantity(int quantity) {
  if (this->Quantities.insert(quantity).second)
    this->Modified();
}

void vtkParaConvDerivatives::ClearQuantities() {
  if (!std::exchange(this->Quantities, {}).empty())
    this->Modified();
}

void vtkParaConvDerivatives::AddScale(double sigma) {
  this->Scales.push_back(sigma);
  this->Modified();
}

void vtkParaConvDerivatives::ClearScales() {
  if (!std::exchange(this->Scales, {}).empty())
    this->Modified();
}

void vtkParaConvDerivatives::DescribeVesselness(FilterSpec &spec) const {
  paraconv_plan_options &options = spec.Options;
  for (const double scale : this->Scales)
    if (!(scale > 0 && std::isfinite(scale)))
      throw Failure("One of the Scales is " + Text(scale) + ": each must be positive and finite.");
  const std::set<double> scales(this->Scales.begin(), this->Scales.end());
  if (scales.size() > PARACONV_MAX_SCALES)
    throw Failure("There are " + std::to_string(scales.size()) + " Scales: the limit is " +
                  std::to_string(PARACONV_MAX_SCALES) + ".");
  if (this->Alpha == 0 || this->Beta == 0) // which the engine would take for its defaults
    throw Failure("Alpha and Beta must be greater than 0.");
  std::copy(scales.begin(), scales.end(), options.scales);
  options.scale_count = static_cast<int32_t>(scales.size());
  options.frangi_alpha = this->Alpha;
  options.frangi_beta = this->Beta;
  options.frangi_gamma = this->Gamma == 0 ? 1 : this->Gamma; // until the input is measured
  options.dark_vessels = this->BlackRidges;
  spec.Stated.Add("Scales", Text(options.scales));
  spec.Stated.Add("Alpha", this->Alpha);
  spec.Stated.Add("Beta", this->Beta);
  spec.Stated.Add("Gamma", this->Gamma);
  spec.Stated.Add("BlackRidges", this->BlackRidges);
}

// A vector of two components needs a third for its curl, and so a task of its own.
void vtkParaConvDerivatives::AddTasks(Task task, FilterSpec &spec) const {
  task.Operation = "derivatives";
  task.EastNorth = true;
  Task planar = task;
  planar.Components = 3;
  const auto add = [&](Output output) {
    output.Name = task.Inputs[0] + "_" + output.Port;
    output.WithoutAxes = "Derivatives on a curvilinear grid go by distance. Set Units to World or "
                         "Kilometres, and Sigma to about one spacing.";
    task.Outputs.push_back(output);
    if (!std::exchange(output.OnlyFor, {2}).empty())
      planar.Outputs.push_back(output);
  };
  for (const int quantity : this->Quantities) {
    add(AllOutputs().at(Enumerated("Outputs", quantity, StructureTensor)));
    if (quantity == Vesselness && !this->Scales.empty())
      add({"vesselness_scale", ""});
  }
  if (this->Quantities.count(Vesselness) && this->Gamma == 0) {
    task.Gauge = "hessian_norm";
    task.Calibrate = [](paraconv_plan_options &options, double greatest) {
      options.frangi_gamma = greatest > 0 ? greatest / 2 : 1;
    };
  }
  spec.Tasks.push_back(task);
  if (!planar.Outputs.empty())
    spec.Tasks.push_back(planar);
}

void vtkParaConvDerivatives::DescribeKernel(vtkInformationVector ** /*inputs*/, FilterSpec &spec) {
  if (this->Quantities.empty())
    throw Failure("No output is chosen. Choose at least one in Outputs.");
  paraconv_kernel_options kernel = this->DescribeShape(spec, false);
  std::string chosen;
  for (const int quantity : this->Quantities)
    chosen += std::to_string(quantity) + " ";
  spec.Stated.Add("Outputs", chosen);
  if (*this->Quantities.rbegin() >= Hessian) {
    spec.GridKernel = "A Hessian, a vesselness or a structure tensor";
    if (spec.OnGlobe())
      throw Failure(spec.GridKernel + " cannot take Kilometres. Choose first derivatives alone.");
  }
  if (this->Quantities.count(Vesselness))
    this->DescribeVesselness(spec);
  else if (!this->Scales.empty())
    spec.Warnings.emplace_back("Scales are not used unless Vesselness is among the Outputs.");
  if (this->Quantities.count(StructureTensor)) {
    std::copy_n(this->IntegrationSigma, 3, spec.Options.integration_sigma);
    spec.Stated.Add("IntegrationSigma", Text(this->IntegrationSigma));
  }
  this->GetSigma(kernel.sigma);
  if (spec.Options.scale_count && this->Quantities.size() == 1) // so Sigma is not used
    std::fill_n(kernel.sigma, 3, spec.Options.scales[0]);
  spec.Stated.Add("Sigma", Text(kernel.sigma));
  spec.SetKernel(kernel);
  for (Task &task : this->ArrayTasks(spec))
    this->AddTasks(std::move(task), spec);
}
