/**
 * @class vtkParaConvConvolution
 * @brief Convolves point and cell arrays with a built-in or a custom kernel.
 *
 * Selected array 1, if set, is a weight w, and the result is then K(w f) / K(w).
 */
#ifndef vtkParaConvConvolution_h
#define vtkParaConvConvolution_h

#include "vtkParaConvKernelFilter.h"

#include <string>
#include <vector>

class PARACONVFILTERS_EXPORT vtkParaConvConvolution : public vtkParaConvKernelFilter {
public:
  static vtkParaConvConvolution *New();
  vtkTypeMacro(vtkParaConvConvolution, vtkParaConvKernelFilter);

  /// The arrays to filter. The first result becomes the active scalars.
  void AddPointDataArray(const char *name);
  void ClearPointDataArrays();
  void AddCellDataArray(const char *name);
  void ClearCellDataArrays();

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
  std::vector<std::string> PointDataArrays;
  std::vector<std::string> CellDataArrays;
  bool ComputeResidual = false;
  bool ComputeVariance = false;
  bool LastComponentIsAlpha = false;
  bool EastNorthVectors = false;
  std::string ResultSuffix = "_filtered";
  int OutputType = 0;
};

#endif
