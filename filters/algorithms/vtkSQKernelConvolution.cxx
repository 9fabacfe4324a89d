#include "vtkSQKernelConvolution.h"

#include "Selection.h"
#include "blocks/Failure.h"
#include "pipeline/FilterSpec.h"

#include <vtkObjectFactory.h>

#include <cmath>

using namespace paraconv;

vtkStandardNewMacro(vtkSQKernelConvolution);

namespace {

enum KernelKind { Gaussian, LaplacianOfGaussian, Constant };
constexpr std::array<const char *, 3> KernelTags{"gauss", "log", "avg"};
constexpr int MaxWidth = 39;

// The toolkit lays every kernel over [-1, 1], and gives its Gaussian this sigma there.
constexpr double Sigma = 0.55;

double Weight(KernelKind kind, double radiusSquared) {
  const double scaled = radiusSquared / (Sigma * Sigma);
  if (kind == Constant)
    return 1;
  return (kind == Gaussian ? 1 : scaled - 1) * std::exp(-scaled / 2);
}

Kernel MakeKernel(KernelKind kind, int width, const Box &domain) {
  Box box{};
  for (int axis = 0; axis < 3; axis++) {
    const int radius = Size(domain, axis) > 1 ? width / 2 : 0;
    box.begin[axis] = -radius;
    box.end[axis] = radius + 1;
  }
  const double step = 2.0 / (width - 1);
  std::vector<double> weights;
  ForEachRow(box, [&](int64_t y, int64_t z) {
    for (int64_t x = box.begin[0]; x < box.end[0]; x++)
      weights.push_back(Weight(kind, static_cast<double>(x * x + y * y + z * z) * step * step));
  });
  return CreateCustomKernel(weights, {Size(box, 0), Size(box, 1), Size(box, 2)}, true);
}

// The toolkit's numbers are one less than the engine's, which start with automatic.
paraconv_storage Storage(const std::string &property, int value, bool mayBeConstant) {
  if (value < -1 || value > 2 || (value == 1 && !mayBeConstant))
    throw Failure(property + " has the unknown value " + std::to_string(value) + ".");
  return static_cast<paraconv_storage>(value + 1);
}

} // namespace

void vtkSQKernelConvolution::AddInputArray(const char *name) {
  AddName(*this, this->InputArrays, name);
}

void vtkSQKernelConvolution::ClearInputArrays() { ClearNames(*this, this->InputArrays); }

void vtkSQKernelConvolution::AddArrayToCopy(const char *name) {
  AddName(*this, this->ArraysToCopy, name);
}

void vtkSQKernelConvolution::ClearArraysToCopy() { ClearNames(*this, this->ArraysToCopy); }

int vtkSQKernelConvolution::GetNumberOfCUDADevices() {
  int32_t count = 0;
  return paraconv_gpu_count(&count, nullptr) == PARACONV_OK ? count : 0;
}

void vtkSQKernelConvolution::Describe(vtkInformationVector ** /*inputs*/, FilterSpec &spec) {
  const KernelKind kind = Enumerated("Kernel Type", this->KernelType, Constant);
  const int width = this->KernelWidth;
  if (width < 3 || width > MaxWidth || width % 2 == 0)
    throw Failure("Width must be odd and from 3 to " + std::to_string(MaxWidth) + ", not " +
                  std::to_string(width) + ".");
  Enumerated("CPU Optimization", this->CPUDriverOptimization, 1);
  spec.Stated.AddNames("Arrays", this->InputArrays);
  spec.Stated.AddNames("Arraystocopy", this->ArraysToCopy);
  spec.Stated.Add("KernelType", kind);
  spec.Stated.Add("Width", width);
  spec.Stated.Add("ComputeResidual", this->ComputeResidual);
  spec.MakeKernel = [=](const Box &domain) { return MakeKernel(kind, width, domain); };

  paraconv_plan_options &options = spec.Options;
  std::fill_n(options.boundary, 3, PARACONV_CROP);
  options.warps_per_block = this->WarpsPerCUDABlock;
  options.weights_storage = Storage("Kernel CUDA Memory Type", this->KernelCUDAMemoryType, true);
  options.input_storage = Storage("Input CUDA Memory Type", this->InputCUDAMemoryType, false);

  spec.PassedArrays.emplace(this->ArraysToCopy.begin(), this->ArraysToCopy.end());
  const bool keepsNames = !this->ComputeResidual && this->ArraysToCopy.empty();
  for (const std::string &name : this->InputArrays) {
    Task &task = spec.Tasks.emplace_back();
    task.Inputs = {name};
    const std::string result =
        keepsNames ? name : name + "-" + KernelTags[kind] + "-" + std::to_string(width);
    task.Outputs = {MainResult(result)};
    if (this->ComputeResidual)
      task.Outputs.push_back({"residual", result + "-resid"});
  }
}
