/**
 * @class vtkParaConvDerivatives
 * @brief Derivatives at the scale of a Gaussian, per world unit and in the world's axes.
 *
 * Of the kernel's properties, Sigma, Truncate, Units and those of the globe apply.
 */
#ifndef vtkParaConvDerivatives_h
#define vtkParaConvDerivatives_h

#include "vtkParaConvArrayFilter.h"

#include <set>
#include <vector>

class PARACONVFILTERS_EXPORT vtkParaConvDerivatives : public vtkParaConvArrayFilter {
public:
  static vtkParaConvDerivatives *New();
  vtkTypeMacro(vtkParaConvDerivatives, vtkParaConvArrayFilter);

  enum Quantity {
    Gradient,
    GradientMagnitude,
    Divergence,
    Vorticity,
    Hessian,
    HessianEigenvalues,
    Vesselness,
    StructureTensor
  };

  /// The quantities to give for each array. At first, the gradient.
  void AddQuantity(int quantity);
  void ClearQuantities();

  /// Sigmas over which the vesselness is the strongest. Without any it is that at Sigma.
  void AddScale(double sigma);
  void ClearScales();

  /// Frangi's constants. A Gamma of 0 takes half the Hessian's greatest norm at the least scale.
  vtkSetMacro(Alpha, double);
  vtkGetMacro(Alpha, double);
  vtkSetMacro(Beta, double);
  vtkGetMacro(Beta, double);
  vtkSetMacro(Gamma, double);
  vtkGetMacro(Gamma, double);

  /// Find dark vessels on a bright ground.
  vtkSetMacro(BlackRidges, bool);
  vtkGetMacro(BlackRidges, bool);

  /// Of the Gaussian that smooths the structure tensor.
  vtkSetVector3Macro(IntegrationSigma, double);
  vtkGetVector3Macro(IntegrationSigma, double);

  vtkParaConvDerivatives(const vtkParaConvDerivatives &) = delete;
  void operator=(const vtkParaConvDerivatives &) = delete;

protected:
  vtkParaConvDerivatives() = default;
  ~vtkParaConvDerivatives() override = default;

  void DescribeKernel(vtkInformationVector **inputs, paraconv::FilterSpec &spec) override;

private:
  void DescribeVesselness(paraconv::FilterSpec &spec) const;
  void AddTasks(paraconv::Task task, paraconv::FilterSpec &spec) const;

  std::set<int> Quantities{Gradient};
  std::vector<double> Scales;
  double Alpha = 0.5;
  double Beta = 0.5;
  double Gamma = 0;
  bool BlackRidges = false;
  double IntegrationSigma[3] = {2, 2, 2};
};

#endif
