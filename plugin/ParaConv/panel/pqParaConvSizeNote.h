// Decorates Units with a note of the kernel's size in samples and world units, as it is typed.
#pragma once

#include <pqPropertyWidgetDecorator.h>

class QLabel;

class pqParaConvSizeNote : public pqPropertyWidgetDecorator {
  Q_OBJECT

public:
  pqParaConvSizeNote(vtkPVXMLElement *config, pqPropertyWidget *units);

private Q_SLOTS:
  void Refresh();

private: // NOLINT(readability-redundant-access-specifiers): moc needs it
  QLabel *Sizes;
  QLabel *Warning;
};
