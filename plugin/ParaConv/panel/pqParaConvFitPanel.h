// Keeps a filter's panel within its dock. Any one property of the filter carries this decorator.
#pragma once

#include <pqPropertyWidgetDecorator.h>

class pqParaConvFitPanel : public pqPropertyWidgetDecorator {
public:
  pqParaConvFitPanel(vtkPVXMLElement *config, pqPropertyWidget *widget);

protected:
  bool eventFilter(QObject *viewport, QEvent *event) override;

private:
  void Attach();
  void Fit(QWidget *viewport);
};
