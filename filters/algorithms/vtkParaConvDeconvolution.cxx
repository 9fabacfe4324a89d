#include "vtkParaConvDeconvolution.h"

#include "KernelImage.h"

#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>

#include <cmath>

using namespace paraconv;

vtkStandardNewMacro(vtkParaConvDeconvolution);

vtkParaConvDeconvolution::vtkParaConvDeconvolution() { this->SetNumberOfInputPorts(2); }

void vtkParaConvDeconvolution::DescribeKernel(vtkInformationVector **inputs, FilterSpec &spec) {
  if (this->Iterations == 0) // which the engine would take for its default
    throw Failure("Iterations is 0: it must be 1 or more.");
  spec.Options.iterations = this->Iterations;
  spec.Options.accelerate = this->Accelerate;
  spec.Options.total_variation = this->TotalVariation;
  spec.Stated.Add("Iterations", this->Iterations);
  spec.Stated.Add("Accelerate", this->Accelerate);
  spec.Stated.Add("TotalVariation", this->TotalVariation);
  spec.IsGlobal = true;
  spec.GridKernel = "Deconvolution";
  spec.Tasks = this->ArrayTasks(spec);
  for (Task &task : spec.Tasks) {
    task.Operation = "deconvolution";
    task.Outputs = {MainResult(task.Inputs[0] + "_deconvolved")};
    task.Changes = task.Inputs[0] + "_change";
  }
  KernelImage{inputs[1]->GetInformationObject(0), this->Stated(0, "KernelArray", spec), true,
              this->ResampleKernel}
      .Foresee(spec);
}

void vtkParaConvDeconvolution::Complete(vtkInformationVector **inputs, const Ranks &ranks,
                                        FilterSpec &spec) {
  const KernelImage image{inputs[1]->GetInformationObject(0), this->Selected(0), true,
                          this->ResampleKernel};
  const std::array<double, 3> centroid = image.Read(ranks, spec);
  ranks.Together([&] {
    for (int axis = 0; axis < 3; axis++)
      if (std::abs(centroid[axis]) > 1)
        spec.Warnings.push_back(
            "The kernel is off centre: along " + std::string(1, "xyz"[axis]) + " its centroid is " +
            Text(std::round(10 * centroid[axis]) / 10) +
            " of its samples from its middle one, so the result moves back by as much. If that is "
            "not meant, crop the kernel image round its peak.");
  });
}
