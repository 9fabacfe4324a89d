/**
 * @class vtkParaConvSubfilterStress
 * @brief The filtered velocity, and the subfilter stress, energy and energy flux.
 *
 * Selected array 0 is the velocity vector, 1 the density if there is one, and 2, 3 and 4 are the
 * velocity's components, where one that is not set is zero.
 */
#ifndef vtkParaConvSubfilterStress_h
#define vtkParaConvSubfilterStress_h

#include "vtkParaConvKernelFilter.h"

class PARACONVFILTERS_EXPORT vtkParaConvSubfilterStress : public vtkParaConvKernelFilter {
public:
  static vtkParaConvSubfilterStress *New();
  vtkTypeMacro(vtkParaConvSubfilterStress, vtkParaConvKernelFilter);

  /// 0: the velocity is a vector. 1: it is three scalars.
  vtkSetMacro(VelocityMode, int);
  vtkGetMacro(VelocityMode, int);

  vtkParaConvSubfilterStress(const vtkParaConvSubfilterStress &) = delete;
  void operator=(const vtkParaConvSubfilterStress &) = delete;

protected:
  vtkParaConvSubfilterStress() = default;
  ~vtkParaConvSubfilterStress() override = default;

  void Describe(vtkInformationVector **inputs, paraconv::FilterSpec &spec) override;

private:
  int VelocityMode = 0;
};

#endif
