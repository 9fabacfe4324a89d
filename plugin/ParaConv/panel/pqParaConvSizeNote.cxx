#include "pqParaConvSizeNote.h"

#include "mesh/Spacing.h"

#include <pqApplicationCore.h>
#include <pqCoreUtilities.h>
#include <pqPipelineSource.h>
#include <pqPropertyWidget.h>
#include <pqServerManagerModel.h>
#include <vtkCommand.h>
#include <vtkPVDataInformation.h>
#include <vtkSMProperty.h>
#include <vtkSMSourceProxy.h>
#include <vtkSMUncheckedPropertyHelper.h>

#include <QBoxLayout>
#include <QLabel>

#include <cmath>

namespace {

using Typed = vtkSMUncheckedPropertyHelper;

// From this share of an axis on, little but the mean and the boundary rule is left.
constexpr double WideShare = 0.25;

struct Axis {
  double Steps = 0;  // 0 where unknown
  double Length = 0; // the same
  bool Flat = false;
  bool Typical = false; // its steps are those of an even grid in the same bounds
};

// The client knows only the bounds and the extent, so a spacing is their ratio: the mean step.
Axis AxisOf(vtkPVDataInformation &data, int axis, bool inWorld) {
  const int *extent = data.GetExtent();
  double cells = 1;
  for (int a = 0; a < 3; a++)
    cells *= std::max(1.0, 1.0 * extent[2 * a + 1] - extent[2 * a]);
  // Blocks that each count from zero, or levels of AMR, have no extent in common.
  const bool oneGrid = extent[2 * axis] <= extent[2 * axis + 1] &&
                       (!data.IsCompositeDataSet() || cells == data.GetNumberOfCells());
  const bool straight =
      data.DataSetTypeIsA("vtkImageData") || data.DataSetTypeIsA("vtkRectilinearGrid");
  const double *bounds = data.GetBounds();
  Axis result;
  result.Steps = oneGrid ? extent[2 * axis + 1] - extent[2 * axis] : 0;
  result.Length = straight ? std::max(0.0, bounds[2 * axis + 1] - bounds[2 * axis]) : 0;
  result.Flat = extent[2 * axis] == extent[2 * axis + 1];
  if (inWorld && !(straight && oneGrid)) { // a mesh, along the world's axes
    result.Length = std::max(0.0, bounds[2 * axis + 1] - bounds[2 * axis]);
    result.Steps =
        result.Length / paraconv::TypicalSpacing(
                            {bounds[1] - bounds[0], bounds[3] - bounds[2], bounds[5] - bounds[4]},
                            data.GetNumberOfPoints(), data.GetNumberOfCells());
    result.Flat = result.Length == 0;
    result.Typical = true;
  }
  return result;
}

QString Number(double value) {
  return value >= 100 && value < 1e6 ? QString::number(value, 'f', 0)
                                     : QString::number(value, 'g', 3);
}

// One number stands for all axes where they agree.
QString Line(const QString &title, const QStringList &numbers) {
  if (numbers.isEmpty())
    return title + ": unknown";
  return title + ": " +
         (numbers.count(numbers[0]) == numbers.size() ? numbers[0] : numbers.join(", "));
}

QLabel *AddLabel(QWidget *parent, const char *name) {
  auto *label = new QLabel(parent);
  label->setObjectName(name);
  label->setWordWrap(true);
  parent->layout()->addWidget(label);
  return label;
}

} // namespace

pqParaConvSizeNote::pqParaConvSizeNote(vtkPVXMLElement *config, pqPropertyWidget *units)
    : pqPropertyWidgetDecorator(config, units), Sizes(AddLabel(units, "Sizes")),
      Warning(AddLabel(units, "Warning")) {
  if (!units->proxy()->GetProperty("Sigma")) { // no single size
    this->Sizes->hide();
    this->Warning->hide();
    return;
  }
  if (auto *row = qobject_cast<QBoxLayout *>(units->layout()))
    row->setDirection(QBoxLayout::TopToBottom);
  this->Warning->setStyleSheet("color: #d9480f; font-weight: bold"); // legible on light and dark
  for (const char *name :
       {"Input", "Kernel", "GaussianSize", "Sigma", "Width", "Units", "PlanetRadius"})
    if (vtkSMProperty *property = units->proxy()->GetProperty(name))
      pqCoreUtilities::connect(property, vtkCommand::UncheckedPropertyModifiedEvent, this,
                               SLOT(Refresh()));
  connect(pqApplicationCore::instance()->getServerManagerModel(),
          &pqServerManagerModel::dataUpdated, this, &pqParaConvSizeNote::Refresh);
  this->Refresh();
}

void pqParaConvSizeNote::Refresh() {
  vtkSMProxy *filter = this->parentWidget()->proxy();
  auto *input =
      filter ? vtkSMSourceProxy::SafeDownCast(Typed(filter, "Input").GetAsProxy()) : nullptr;
  if (!input)
    return;
  vtkPVDataInformation *data = input->GetDataInformation(Typed(filter, "Input").GetOutputPort());
  const bool inWorld = Typed(filter, "Units").GetAsInt() == 1;
  const int sizing = !filter->GetProperty("Kernel") ? 0
                     : QString(Typed(filter, "Kernel").GetAsString()).contains("Gaussian")
                         ? Typed(filter, "GaussianSize").GetAsInt()
                         : 1;
  const bool bySigma = sizing == 0;
  const double toWidth = sizing == 1 ? 1 : std::sqrt(bySigma ? 12 : 12 / (8 * std::log(2)));

  const double first = Typed(filter, bySigma ? "Sigma" : "Width").GetAsDouble(0);
  if (Typed(filter, "Units").GetAsInt() == 2) {
    const double degrees = first / Typed(filter, "PlanetRadius").GetAsDouble() * 180 / M_PI;
    this->Sizes->setText("Kilometres: " + Number(first) + "\nDegrees: " + Number(degrees));
    this->Warning->setVisible(false);
    return;
  }

  QStringList samples, world;
  bool stretched = data->DataSetTypeIsA("vtkRectilinearGrid");
  double share = 0, widest = 0; // of a size in world units
  for (int a = 0; a < 3; a++) {
    const Axis axis = AxisOf(*data, a, inWorld);
    if (axis.Flat)
      continue;
    stretched |= axis.Typical;
    const double size = Typed(filter, bySigma ? "Sigma" : "Width").GetAsDouble(a);
    (inWorld ? world : samples) << Number(size);
    if (axis.Length > 0)
      share = std::max(share, toWidth * size / axis.Length);
    if (axis.Length > 0 && axis.Steps > 0) {
      const double spacing = axis.Length / axis.Steps;
      (inWorld ? samples : world) << Number(inWorld ? size / spacing : size * spacing);
      widest = std::max(widest, toWidth * size / spacing);
    }
  }
  this->Sizes->setText(Line(stretched && inWorld ? "Mean samples" : "Samples", samples) + "\n" +
                       Line(stretched && !inWorld ? "Mean world" : "World", world));

  QString warning;
  if (share >= WideShare)
    warning = "The width is " + Number(std::round(100 * share)) + "% of the domain.";
  else if (widest > 0 && widest < 1)
    warning = "The width is below one sample.";
  this->Warning->setText(inWorld ? warning : "");
  this->Warning->setVisible(inWorld && !warning.isEmpty());
}
