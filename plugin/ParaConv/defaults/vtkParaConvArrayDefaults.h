/**
 * @class vtkParaConvArrayDefaults
 * @brief Gives a new filter its default arrays.
 *
 * ParaView takes defaults from the input's last update. Without one, Convolution(Input=Wavelet())
 * would select nothing. So where no array is chosen or known, this updates the input first.
 *
 * An array whose result would replace another is left out, and a chain goes on from its last
 * result. Under pvbatch --sym the ranks pool their arrays, so each of them must create the filter.
 */
#ifndef vtkParaConvArrayDefaults_h
#define vtkParaConvArrayDefaults_h

#include "ParaConvDefaultsModule.h"

#include <vtkSMProxyInitializationHelper.h>

class PARACONVDEFAULTS_EXPORT vtkParaConvArrayDefaults : public vtkSMProxyInitializationHelper {
public:
  static vtkParaConvArrayDefaults *New();
  vtkTypeMacro(vtkParaConvArrayDefaults, vtkSMProxyInitializationHelper);

  /// `element` lists the properties, and the user has set those modified after `created`. A single
  /// selection takes the active array, or else the first that its `names` has, in any case.
  void PostInitializeProxy(vtkSMProxy *proxy, vtkPVXMLElement *element,
                           vtkMTimeType created) override;

  vtkParaConvArrayDefaults(const vtkParaConvArrayDefaults &) = delete;
  void operator=(const vtkParaConvArrayDefaults &) = delete;

protected:
  vtkParaConvArrayDefaults() = default;
  ~vtkParaConvArrayDefaults() override = default;
};

#endif
