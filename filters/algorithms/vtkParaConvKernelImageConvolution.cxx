#include "vtkParaConvKernelImageConvolution.h"

#include "KernelImage.h"

#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>

using namespace paraconv;

vtkStandardNewMacro(vtkParaConvKernelImageConvolution);

vtkParaConvKernelImageConvolution::vtkParaConvKernelImageConvolution() {
  this->SetNumberOfInputPorts(2);
}

void vtkParaConvKernelImageConvolution::DescribeKernel(vtkInformationVector **inputs,
                                                       FilterSpec &spec) {
  KernelImage{inputs[1]->GetInformationObject(0), this->Stated(0, "KernelArray", spec),
              this->GetNormalizeKernel(), this->ResampleKernel}
      .Foresee(spec);
}

void vtkParaConvKernelImageConvolution::Complete(vtkInformationVector **inputs, const Ranks &ranks,
                                                 FilterSpec &spec) {
  KernelImage{inputs[1]->GetInformationObject(0), this->Selected(0), this->GetNormalizeKernel(),
              this->ResampleKernel}
      .Read(ranks, spec);
}
