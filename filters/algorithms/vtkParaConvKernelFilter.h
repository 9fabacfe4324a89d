/**
 * @class vtkParaConvKernelFilter
 * @brief Base of the filters with a choice of kernel, boundaries and missing values.
 *
 * Triples are x, y, z. Enumerations have the numbers of paraconv.h, which also explains them.
 */
#ifndef vtkParaConvKernelFilter_h
#define vtkParaConvKernelFilter_h

#include "vtkParaConvFilter.h"

#include <array>
#include <map>
#include <string>

struct paraconv_kernel_options;

namespace paraconv {
struct SelectedArray;
} // namespace paraconv

class PARACONVFILTERS_EXPORT vtkParaConvKernelFilter : public vtkParaConvFilter {
public:
  vtkTypeMacro(vtkParaConvKernelFilter, vtkParaConvFilter);

  /// A paraconv_shape.
  vtkSetMacro(Kernel, int);
  vtkGetMacro(Kernel, int);

  /// Of Gaussian and Laplacian of Gaussian; 0 leaves an axis alone.
  vtkSetVector3Macro(Sigma, double);
  vtkGetVector3Macro(Sigma, double);

  /// A box's length, a sphere's diameter or a low pass's cutoff wavelength.
  vtkSetVector3Macro(Width, double);
  vtkGetVector3Macro(Width, double);

  /// 0: Sigma sizes a Gaussian. 1: Width does, with sigma = Width / sqrt(12). 2: Width is its
  /// full width at half maximum.
  vtkSetMacro(GaussianSize, int);
  vtkGetMacro(GaussianSize, int);

  /// A Gaussian's radius, in sigmas.
  vtkSetMacro(Truncate, double);
  vtkGetMacro(Truncate, double);

  /// Of a Gaussian; 0 to 2.
  vtkSetVector3Macro(DerivativeOrder, int);
  vtkGetVector3Macro(DerivativeOrder, int);

  /// Multiply each derivative by sigma to its order.
  vtkSetMacro(ScaleNormalize, bool);
  vtkGetMacro(ScaleNormalize, bool);

  /// A paraconv_units, or 2 for kilometres on the globe. Arrays 5 and 6 may then give the longitude
  /// and the latitude.
  vtkSetMacro(Units, int);
  vtkGetMacro(Units, int);

  /// In kilometres.
  vtkSetMacro(PlanetRadius, double);
  vtkGetMacro(PlanetRadius, double);

  /// The Custom kernel, as text such as "1 2; 3 4".
  vtkSetStdStringFromCharMacro(KernelWeights);
  vtkGetCharFromStdStringMacro(KernelWeights);

  /// Divide given weights by their sum.
  vtkSetMacro(NormalizeKernel, bool);
  vtkGetMacro(NormalizeKernel, bool);

  /// Each a paraconv_boundary.
  vtkSetMacro(BoundaryX, int);
  vtkGetMacro(BoundaryX, int);
  vtkSetMacro(BoundaryY, int);
  vtkGetMacro(BoundaryY, int);
  vtkSetMacro(BoundaryZ, int);
  vtkGetMacro(BoundaryZ, int);

  /// For Constant and Antisymmetric.
  vtkSetMacro(BoundaryValue, double);
  vtkGetMacro(BoundaryValue, double);

  /// A paraconv_missing.
  vtkSetMacro(MissingValues, int);
  vtkGetMacro(MissingValues, int);

  /// A value that counts as NaN.
  vtkSetMacro(UseMissingMarker, bool);
  vtkGetMacro(UseMissingMarker, bool);
  vtkSetMacro(MissingMarker, double);
  vtkGetMacro(MissingMarker, double);

  /// Values outside it, and infinities, count as NaN.
  vtkSetMacro(UseValidRange, bool);
  vtkGetMacro(UseValidRange, bool);
  vtkSetVector2Macro(ValidRange, double);
  vtkGetVector2Macro(ValidRange, double);

  /// Chooses the array that a subclass knows as `index`; no name, or "None", chooses none. The
  /// arguments are SetInputArrayToProcess's, which is not used because ParaView then converts
  /// between point and cell data unasked, and crashes on an empty name.
  void SelectArray(int index, int port, int connection, int association, const char *name);

  vtkParaConvKernelFilter(const vtkParaConvKernelFilter &) = delete;
  void operator=(const vtkParaConvKernelFilter &) = delete;

protected:
  vtkParaConvKernelFilter() = default;
  ~vtkParaConvKernelFilter() override = default;

  void Describe(vtkInformationVector **inputs, paraconv::FilterSpec &spec) override;
  virtual void DescribeKernel(vtkInformationVector **inputs, paraconv::FilterSpec &spec);
  /// All of the kernel but its size. Only a filter that `differentiates` reads DerivativeOrder.
  paraconv_kernel_options DescribeShape(paraconv::FilterSpec &spec, bool differentiates) const;
  paraconv::SelectedArray Selected(int index) const;
  /// The same, and stated in the spec as the value of `property`.
  paraconv::SelectedArray Stated(int index, const char *property, paraconv::FilterSpec &spec) const;

private:
  void StateSize(paraconv::FilterSpec &spec);
  void DescribePlanet(paraconv::FilterSpec &spec) const;

  std::array<std::string, 4> Served; // Sigma, Width, weights and orders, as a kernel last took them
  std::map<int, std::pair<int, std::string>> Selections; // association and name
  int Kernel = 0;
  double Sigma[3] = {1, 1, 1};
  double Width[3] = {3, 3, 3};
  int GaussianSize = 0;
  double Truncate = 4;
  int DerivativeOrder[3] = {0, 0, 0};
  bool ScaleNormalize = false;
  int Units = 0;
  double PlanetRadius = 6371;
  std::string KernelWeights;
  bool NormalizeKernel = false;
  int BoundaryX = 0;
  int BoundaryY = 0;
  int BoundaryZ = 0;
  double BoundaryValue = 0;
  int MissingValues = 0;
  bool UseMissingMarker = false;
  double MissingMarker = 1e20;
  bool UseValidRange = false;
  double ValidRange[2] = {0, 1};
};

#endif
