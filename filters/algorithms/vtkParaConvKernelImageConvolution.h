/**
 * @class vtkParaConvKernelImageConvolution
 * @brief Convolves with weights from a second image, such as a measured point-spread function.
 *
 * The weights are selected array 0 of the image on port 1, or else its active scalars or
 * first array. They lie along x, y and z as in the image. Of the kernel's properties only
 * NormalizeKernel applies.
 */
#ifndef vtkParaConvKernelImageConvolution_h
#define vtkParaConvKernelImageConvolution_h

#include "vtkParaConvConvolution.h"

class PARACONVFILTERS_EXPORT vtkParaConvKernelImageConvolution : public vtkParaConvConvolution {
public:
  static vtkParaConvKernelImageConvolution *New();
  vtkTypeMacro(vtkParaConvKernelImageConvolution, vtkParaConvConvolution);

  /// Bring the kernel image to the input's spacing, keeping its sum.
  vtkSetMacro(ResampleKernel, bool);
  vtkGetMacro(ResampleKernel, bool);

  vtkParaConvKernelImageConvolution(const vtkParaConvKernelImageConvolution &) = delete;
  void operator=(const vtkParaConvKernelImageConvolution &) = delete;

protected:
  vtkParaConvKernelImageConvolution();
  ~vtkParaConvKernelImageConvolution() override = default;

  void DescribeKernel(vtkInformationVector **inputs, paraconv::FilterSpec &spec) override;
  void Complete(vtkInformationVector **inputs, const paraconv::Ranks &ranks,
                paraconv::FilterSpec &spec) override;

private:
  bool ResampleKernel = false;
};

#endif
