/**
 * @class vtkParaConvScaleSweep
 * @brief A velocity's energy, energy flux and spectrum against the filter's width, as a table.
 *
 * Rank 0 gets the rows. Widths size the kernel, so Sigma, Width and the like are not read.
 */
#ifndef vtkParaConvScaleSweep_h
#define vtkParaConvScaleSweep_h

#include "vtkParaConvFlowFilter.h"

#include <vector>

class PARACONVFILTERS_EXPORT vtkParaConvScaleSweep : public vtkParaConvFlowFilter {
public:
  static vtkParaConvScaleSweep *New();
  vtkTypeMacro(vtkParaConvScaleSweep, vtkParaConvFlowFilter);

  /// The widths of large-eddy simulation, in any order. Without any, they follow the grid.
  void AddWidth(double width);
  void ClearWidths();

  /// 1, 2 or 3 leaves x, y or z unfiltered, and gives rows for each plane across it.
  vtkSetMacro(ProfileAxis, int);
  vtkGetMacro(ProfileAxis, int);

  vtkParaConvScaleSweep(const vtkParaConvScaleSweep &) = delete;
  void operator=(const vtkParaConvScaleSweep &) = delete;

protected:
  vtkParaConvScaleSweep() = default;
  ~vtkParaConvScaleSweep() override = default;

  void Describe(vtkInformationVector **inputs, paraconv::FilterSpec &spec) override;
  void DescribeKernel(vtkInformationVector **inputs, paraconv::FilterSpec &spec) override;
  void Present(const paraconv::Tallies &tallies, vtkDataObject *output) override;

  int FillOutputPortInformation(int port, vtkInformation *info) override;
  int RequestDataObject(vtkInformation *request, vtkInformationVector **inputs,
                        vtkInformationVector *outputs) override;

private:
  std::vector<double> Widths;
  int ProfileAxis = 0;
};

#endif
