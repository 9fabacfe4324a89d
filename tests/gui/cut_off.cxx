// Measures the Properties panel from inside the GUI, which ParaView's test player cannot.
#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

namespace {

int NeededWidth(QWidget *widget) {
  if (qobject_cast<QLineEdit *>(widget) || qobject_cast<QComboBox *>(widget))
    return widget->fontMetrics().horizontalAdvance("0.25");
  const bool isText = qobject_cast<QLabel *>(widget) || qobject_cast<QCheckBox *>(widget);
  return isText ? widget->minimumSizeHint().width() : 0;
}

} // namespace

/// Names the widgets of the active filter that are past the edge or squeezed.
extern "C" const char *cut_off() {
  static QByteArray names;
  names = "there is no panel";
  for (QWidget *frame : QApplication::allWidgets()) {
    QWidget *panel = frame->findChild<QWidget *>("ProxyPanel", Qt::FindDirectChildrenOnly);
    if (frame->objectName() != "PropertiesFrame" || !panel || !panel->isVisible())
      continue;
    const QWidget *viewport = frame->parentWidget()->parentWidget();
    names.clear();
    for (QWidget *widget : panel->findChildren<QWidget *>())
      if (widget->isVisible() &&
          (widget->mapTo(viewport, QPoint(widget->width(), 0)).x() > viewport->width() ||
           widget->width() < NeededWidth(widget)))
        names += (widget->parentWidget()->objectName() + "/" + widget->objectName() +
                  widget->property("text").toString() + " ")
                     .toUtf8();
  }
  return names.constData();
}
