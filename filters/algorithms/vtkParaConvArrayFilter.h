/**
 * @class vtkParaConvArrayFilter
 * @brief Base of the filters that do the same to each of some point and cell arrays.
 */
#ifndef vtkParaConvArrayFilter_h
#define vtkParaConvArrayFilter_h

#include "vtkParaConvKernelFilter.h"

#include <string>
#include <vector>

namespace paraconv {
struct Task;
} // namespace paraconv

class PARACONVFILTERS_EXPORT vtkParaConvArrayFilter : public vtkParaConvKernelFilter {
public:
  vtkTypeMacro(vtkParaConvArrayFilter, vtkParaConvKernelFilter);

  /// The arrays to filter. The first result becomes the active scalars.
  void AddPointDataArray(const char *name);
  void ClearPointDataArrays();
  void AddCellDataArray(const char *name);
  void ClearCellDataArrays();

  vtkParaConvArrayFilter(const vtkParaConvArrayFilter &) = delete;
  void operator=(const vtkParaConvArrayFilter &) = delete;

protected:
  vtkParaConvArrayFilter() = default;
  ~vtkParaConvArrayFilter() override = default;

  /// A task with no outputs yet for each array. States them in the spec.
  std::vector<paraconv::Task> ArrayTasks(paraconv::FilterSpec &spec) const;

private:
  std::vector<std::string> PointDataArrays;
  std::vector<std::string> CellDataArrays;
};

#endif
