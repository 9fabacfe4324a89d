/**
 * @class vtkParaConvFlowFilter
 * @brief Base of the filters on a velocity.
 *
 * Selected array 0 is the velocity vector, 1 the density if there is one, and 2, 3 and 4 are the
 * velocity's components, where one that is not set is zero.
 */
#ifndef vtkParaConvFlowFilter_h
#define vtkParaConvFlowFilter_h

#include "vtkParaConvKernelFilter.h"

namespace paraconv {
struct Task;
} // namespace paraconv

class PARACONVFILTERS_EXPORT vtkParaConvFlowFilter : public vtkParaConvKernelFilter {
public:
  vtkTypeMacro(vtkParaConvFlowFilter, vtkParaConvKernelFilter);

  /// 0: the velocity is a vector. 1: it is three scalars.
  vtkSetMacro(VelocityMode, int);
  vtkGetMacro(VelocityMode, int);

  /// Of the differences that give the strain on a lattice: 2, 4 or 6.
  vtkSetMacro(StrainOrder, int);
  vtkGetMacro(StrainOrder, int);

  vtkParaConvFlowFilter(const vtkParaConvFlowFilter &) = delete;
  void operator=(const vtkParaConvFlowFilter &) = delete;

protected:
  vtkParaConvFlowFilter() = default;
  ~vtkParaConvFlowFilter() override = default;

  /// A task on the velocity and the density, with no operation or outputs so far.
  paraconv::Task FlowTask(paraconv::FilterSpec &spec) const;

private:
  int VelocityMode = 0;
  int StrainOrder = 2;
};

#endif
