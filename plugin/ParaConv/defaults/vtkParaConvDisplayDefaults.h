/**
 * @class vtkParaConvDisplayDefaults
 * @brief Has each view that first shows a new filter show its result, as the input was shown.
 *
 * ParaView would give an outline, or colour by the unfiltered array. A filter from an XML state
 * file gets no initialisation helper, so its displays stay as they were saved.
 */
#ifndef vtkParaConvDisplayDefaults_h
#define vtkParaConvDisplayDefaults_h

#include "ParaConvDefaultsModule.h"

#include <vtkSMProxyInitializationHelper.h>

class PARACONVDEFAULTS_EXPORT vtkParaConvDisplayDefaults : public vtkSMProxyInitializationHelper {
public:
  static vtkParaConvDisplayDefaults *New();
  vtkTypeMacro(vtkParaConvDisplayDefaults, vtkSMProxyInitializationHelper);

  void PostInitializeProxy(vtkSMProxy *proxy, vtkPVXMLElement *element,
                           vtkMTimeType created) override;

  vtkParaConvDisplayDefaults(const vtkParaConvDisplayDefaults &) = delete;
  void operator=(const vtkParaConvDisplayDefaults &) = delete;

protected:
  vtkParaConvDisplayDefaults() = default;
  ~vtkParaConvDisplayDefaults() override = default;
};

#endif
