/**
 * @class vtkParaConvConvolution
 * @brief Convolves point and cell arrays with a built-in or a custom kernel.
 *
 * Selected array 1, if set, is a weight w, and the result is then K(w f) / K(w).
 */
#ifndef vtkParaConvConvolution_h
#define vtkParaConvConvolution_h

#include "vtkParaConvArrayFilter.h"

#include <string>

class PARACONVFILTERS_EXPORT vtkParaConvConvolution : public vtkParaConvArrayFilter {
public:
  static vtkParaConvConvolution *New();
  vtkTypeMacro(vtkParaConvConvolution, vtkParaConvArrayFilter);

  /// Add input - result as "<name>_residual".
  vtkSetMacro(ComputeResidual, bool);
  vtkGetMacro(ComputeResidual, bool);

  /// Add each component's variance under the kernel as "<name>_variance".
  vtkSetMacro(ComputeVariance, bool);
  vtkGetMacro(ComputeVariance, bool);

  /// Weight each array's other components by its last.
  vtkSetMacro(LastComponentIsAlpha, bool);
  vtkGetMacro(LastComponentIsAlpha, bool);

  /// On the globe, the first two components of a vector are east and north.
  vtkSetMacro(EastNorthVectors, bool);
  vtkGetMacro(EastNorthVectors, bool);

  /// Follows an array's name in its result's; empty replaces the array.
  vtkSetStdStringFromCharMacro(ResultSuffix);
  vtkGetCharFromStdStringMacro(ResultSuffix);

  /// A paraconv_output_type.
  vtkSetMacro(OutputType, int);
  vtkGetMacro(OutputType, int);

  vtkParaConvConvolution(const vtkParaConvConvolution &) = delete;
  void operator=(const vtkParaConvConvolution &) = delete;

protected:
  vtkParaConvConvolution() = default;
  ~vtkParaConvConvolution() override = default;

  void Describe(vtkInformationVector **inputs, paraconv::FilterSpec &spec) override;

private:
  bool ComputeResidual = false;
  bool ComputeVariance = false;
  bool LastComponentIsAlpha = false;
  bool EastNorthVectors = false;
  std::string ResultSuffix = "_filtered";
  int OutputType = 0;
};

#endif
