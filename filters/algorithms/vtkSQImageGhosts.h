/**
 * @class vtkSQImageGhosts
 * @brief Stands where the SciberQuest Toolkit exchanged halos, and only selects arrays.
 *
 * The convolution filters fetch their own halos.
 */
#ifndef vtkSQImageGhosts_h
#define vtkSQImageGhosts_h

#include "ParaConvFiltersModule.h"

#include <vtkPassInputTypeAlgorithm.h>

#include <string>
#include <vector>

class PARACONVFILTERS_EXPORT vtkSQImageGhosts : public vtkPassInputTypeAlgorithm {
public:
  static vtkSQImageGhosts *New();
  vtkTypeMacro(vtkSQImageGhosts, vtkPassInputTypeAlgorithm);

  /// Pass on every array, not just the listed point arrays.
  vtkSetMacro(CopyAllArrays, bool);
  vtkGetMacro(CopyAllArrays, bool);

  void AddArrayToCopy(const char *name);
  void ClearArraysToCopy();

  vtkSQImageGhosts(const vtkSQImageGhosts &) = delete;
  void operator=(const vtkSQImageGhosts &) = delete;

protected:
  vtkSQImageGhosts() = default;
  ~vtkSQImageGhosts() override = default;

  int FillInputPortInformation(int port, vtkInformation *info) override;
  int RequestData(vtkInformation *request, vtkInformationVector **inputs,
                  vtkInformationVector *outputs) override;

private:
  bool CopyAllArrays = true;
  std::vector<std::string> ArraysToCopy;
};

#endif
