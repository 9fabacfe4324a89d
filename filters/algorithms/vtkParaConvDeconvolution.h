/**
 * @class vtkParaConvDeconvolution
 * @brief Undoes the blur of a point-spread function by Richardson-Lucy iterations.
 *
 * The function comes on port 1, as for vtkParaConvKernelImageConvolution, and is normalised. Each
 * array gives "<name>_deconvolved", and the field data "<name>_change" with a number for each
 * iteration.
 */
#ifndef vtkParaConvDeconvolution_h
#define vtkParaConvDeconvolution_h

#include "vtkParaConvArrayFilter.h"

class PARACONVFILTERS_EXPORT vtkParaConvDeconvolution : public vtkParaConvArrayFilter {
public:
  static vtkParaConvDeconvolution *New();
  vtkTypeMacro(vtkParaConvDeconvolution, vtkParaConvArrayFilter);

  vtkSetMacro(Iterations, int);
  vtkGetMacro(Iterations, int);

  /// Start each iteration ahead of the estimate, along its last step.
  vtkSetMacro(Accelerate, bool);
  vtkGetMacro(Accelerate, bool);

  /// The weight of the regularisation; 0 for none.
  vtkSetMacro(TotalVariation, double);
  vtkGetMacro(TotalVariation, double);

  /// Bring the kernel image to the input's spacing, keeping its sum.
  vtkSetMacro(ResampleKernel, bool);
  vtkGetMacro(ResampleKernel, bool);

  vtkParaConvDeconvolution(const vtkParaConvDeconvolution &) = delete;
  void operator=(const vtkParaConvDeconvolution &) = delete;

protected:
  vtkParaConvDeconvolution();
  ~vtkParaConvDeconvolution() override = default;

  void DescribeKernel(vtkInformationVector **inputs, paraconv::FilterSpec &spec) override;
  void Complete(vtkInformationVector **inputs, const paraconv::Ranks &ranks,
                paraconv::FilterSpec &spec) override;

private:
  int Iterations = 10;
  bool Accelerate = false;
  double TotalVariation = 0;
  bool ResampleKernel = false;
};

#endif
