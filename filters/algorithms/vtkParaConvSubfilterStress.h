/**
 * @class vtkParaConvSubfilterStress
 * @brief The filtered velocity, and the subfilter stress, energy and energy flux.
 *
 * Selected array 7, if there is one, is a second field to covary with the velocity.
 */
#ifndef vtkParaConvSubfilterStress_h
#define vtkParaConvSubfilterStress_h

#include "vtkParaConvFlowFilter.h"

class PARACONVFILTERS_EXPORT vtkParaConvSubfilterStress : public vtkParaConvFlowFilter {
public:
  static vtkParaConvSubfilterStress *New();
  vtkTypeMacro(vtkParaConvSubfilterStress, vtkParaConvFlowFilter);

  /// Also give the strain rate of the filtered velocity.
  vtkSetMacro(ComputeStrain, bool);
  vtkGetMacro(ComputeStrain, bool);

  /// Starts the results' names. Empty takes the velocity's.
  vtkSetStdStringFromCharMacro(ResultName);
  vtkGetCharFromStdStringMacro(ResultName);

  vtkParaConvSubfilterStress(const vtkParaConvSubfilterStress &) = delete;
  void operator=(const vtkParaConvSubfilterStress &) = delete;

protected:
  vtkParaConvSubfilterStress() = default;
  ~vtkParaConvSubfilterStress() override = default;

  void Describe(vtkInformationVector **inputs, paraconv::FilterSpec &spec) override;

private:
  bool ComputeStrain = false;
  std::string ResultName;
};

#endif
