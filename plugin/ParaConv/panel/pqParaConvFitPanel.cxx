#include "pqParaConvFitPanel.h"

#include <pqPropertyWidget.h>

#include <QComboBox>
#include <QEvent>
#include <QScrollArea>
#include <QTimer>

pqParaConvFitPanel::pqParaConvFitPanel(vtkPVXMLElement *config, pqPropertyWidget *widget)
    : pqPropertyWidgetDecorator(config, widget) {
  auto *complete = new QTimer(this); // the other properties have no widgets yet
  complete->setSingleShot(true);
  connect(complete, &QTimer::timeout, this, &pqParaConvFitPanel::Attach);
  complete->start(0);
}

void pqParaConvFitPanel::Attach() {
  QWidget *panel = this->parentWidget()->parentWidget();
  // A menu would otherwise be as wide as its longest entry, such as an array's name.
  for (QComboBox *menu : panel->findChildren<QComboBox *>())
    menu->setMinimumWidth(menu->fontMetrics().averageCharWidth() * 8);
  for (QWidget *above = panel; above; above = above->parentWidget())
    if (auto *area = qobject_cast<QScrollArea *>(above)) {
      area->viewport()->installEventFilter(this);
      this->Fit(area->viewport());
      return;
    }
}

// The dock's sections share one width, which ParaView's Display section can push past the edge.
void pqParaConvFitPanel::Fit(QWidget *viewport) {
  this->parentWidget()->parentWidget()->setMaximumWidth(viewport->width());
}

bool pqParaConvFitPanel::eventFilter(QObject *viewport, QEvent *event) {
  if (event->type() == QEvent::Resize)
    this->Fit(static_cast<QWidget *>(viewport));
  return false;
}
