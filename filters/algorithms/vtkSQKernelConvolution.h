/**
 * @class vtkSQKernelConvolution
 * @brief The SciberQuest Toolkit's kernel convolution, on ParaConv's engine.
 *
 * The whole extent shrinks by half the kernel's width, and arrays that are neither filtered nor
 * copied are dropped.
 */
#ifndef vtkSQKernelConvolution_h
#define vtkSQKernelConvolution_h

#include "vtkParaConvFilter.h"

#include <string>
#include <vector>

class PARACONVFILTERS_EXPORT vtkSQKernelConvolution : public vtkParaConvFilter {
public:
  static vtkSQKernelConvolution *New();
  vtkTypeMacro(vtkSQKernelConvolution, vtkParaConvFilter);

  /// The point arrays to filter.
  void AddInputArray(const char *name);
  void ClearInputArrays();

  /// The point arrays to pass on.
  void AddArrayToCopy(const char *name);
  void ClearArraysToCopy();

  /// 0: Gaussian. 1: L.O.G. 2: Constant.
  vtkSetMacro(KernelType, int);
  vtkGetMacro(KernelType, int);

  /// Odd, from 3 to 39.
  vtkSetMacro(KernelWidth, int);
  vtkGetMacro(KernelWidth, int);

  /// Add input - result.
  vtkSetMacro(ComputeResidual, bool);
  vtkGetMacro(ComputeResidual, bool);

  /// 0 or 1; it changes nothing.
  vtkSetMacro(CPUDriverOptimization, int);
  vtkGetMacro(CPUDriverOptimization, int);

  /// 0: automatic.
  vtkSetMacro(WarpsPerCUDABlock, int);
  vtkGetMacro(WarpsPerCUDABlock, int);

  /// -1: automatic. 0: global. 1: constant, for the kernel only. 2: texture.
  vtkSetMacro(KernelCUDAMemoryType, int);
  vtkGetMacro(KernelCUDAMemoryType, int);
  vtkSetMacro(InputCUDAMemoryType, int);
  vtkGetMacro(InputCUDAMemoryType, int);

  /// Starts the CUDA driver.
  int GetNumberOfCUDADevices();

  vtkSQKernelConvolution(const vtkSQKernelConvolution &) = delete;
  void operator=(const vtkSQKernelConvolution &) = delete;

protected:
  vtkSQKernelConvolution() = default;
  ~vtkSQKernelConvolution() override = default;

  void Describe(vtkInformationVector **inputs, paraconv::FilterSpec &spec) override;

private:
  std::vector<std::string> InputArrays;
  std::vector<std::string> ArraysToCopy;
  int KernelType = 0;
  int KernelWidth = 3;
  bool ComputeResidual = false;
  int CPUDriverOptimization = 1;
  int WarpsPerCUDABlock = 0;
  int KernelCUDAMemoryType = -1;
  int InputCUDAMemoryType = -1;
};

#endif
