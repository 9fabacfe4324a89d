#include "vtkParaConvScaleSweep.h"

#include "pipeline/Sweep.h"

#include <vtkDoubleArray.h>
#include <vtkInformation.h>
#include <vtkMath.h>
#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkTable.h>

#include <cmath>

using namespace paraconv;

vtkStandardNewMacro(vtkParaConvScaleSweep);

namespace {

constexpr size_t MostWidths = 256;

enum Term { Resolved, Subfilter, Flux };

std::vector<double> Checked(std::vector<double> widths) {
  for (const double width : widths)
    if (!(width > 0 && std::isfinite(width)))
      throw Failure("Widths has " + Text(width) + ": each must be positive and finite.");
  std::sort(widths.begin(), widths.end());
  widths.erase(std::unique(widths.begin(), widths.end()), widths.end());
  if (widths.size() > MostWidths)
    throw Failure("Widths has " + std::to_string(widths.size()) + " entries: the limit is " +
                  std::to_string(MostWidths) + ".");
  return widths;
}

} // namespace

void vtkParaConvScaleSweep::AddWidth(double width) {
  this->Widths.push_back(width);
  this->Modified();
}

void vtkParaConvScaleSweep::ClearWidths() {
  if (!std::exchange(this->Widths, {}).empty())
    this->Modified();
}

int vtkParaConvScaleSweep::FillOutputPortInformation(int /*port*/, vtkInformation *info) {
  info->Set(vtkDataObject::DATA_TYPE_NAME(), "vtkTable");
  return 1;
}

// The executive makes the table.
int vtkParaConvScaleSweep::RequestDataObject(vtkInformation * /*request*/,
                                             vtkInformationVector ** /*inputs*/,
                                             vtkInformationVector * /*outputs*/) {
  return 1;
}

void vtkParaConvScaleSweep::Describe(vtkInformationVector **inputs, FilterSpec &spec) {
  this->Superclass::Describe(inputs, spec);
  Task &task = spec.Tasks.emplace_back(this->FlowTask(spec));
  task.Operation = "sweep";
  for (const char *term : {"resolved_energy", "subfilter_energy", "energy_flux"})
    task.Outputs.push_back({term, term});
}

void vtkParaConvScaleSweep::DescribeKernel(vtkInformationVector ** /*inputs*/, FilterSpec &spec) {
  paraconv_kernel_options options = this->DescribeShape(spec, false);
  if (options.shape == PARACONV_LAPLACIAN_OF_GAUSSIAN || options.shape == PARACONV_CUSTOM)
    throw Failure(spec.GridKernel + " has no width to sweep. Choose another Kernel.");
  options.sigma_from_width = 1;
  const int across = spec.Options.profile_axis = Enumerated("Profile Axis", this->ProfileAxis, 3);
  spec.Widths = Checked(this->Widths);
  std::string widths;
  for (const double width : spec.Widths)
    widths += (widths.empty() ? "" : ", ") + Text(width);
  spec.Stated.Add("Widths", "[" + widths + "]");
  spec.Stated.Add("ProfileAxis", across);
  spec.SetWidth = [options, across](FilterSpec &sized, double width) {
    paraconv_kernel_options kernel = options;
    for (int axis = 0; axis < 3; axis++)
      kernel.width[axis] = axis == across - 1                  ? 0
                           : kernel.shape == PARACONV_LOW_PASS ? 2 * width
                                                               : width;
    sized.SetKernel(kernel);
  };
}

void vtkParaConvScaleSweep::Present(const Tallies &tallies, vtkDataObject *output) {
  const size_t widths = tallies.Widths.size();
  using Cell = std::function<double(size_t width, size_t plane)>;
  const auto addColumn = [&](const char *name, const Cell &cell) {
    const vtkNew<vtkDoubleArray> column;
    column->SetName(name);
    for (size_t row = 0; row < widths * tallies.PlaneCount(); row++)
      column->InsertNextValue(cell(row % widths, row / widths));
    vtkTable::SafeDownCast(output)->AddColumn(column);
  };
  const auto meanOf = [&](Term term) -> Cell {
    return [&, term](size_t w, size_t p) { return paraconv_tally_mean(&tallies.At(w, p, term)); };
  };
  std::vector<double> energies(widths), spectra(widths * tallies.PlaneCount());
  for (size_t p = 0; p < tallies.PlaneCount(); p++) {
    for (size_t w = 0; w < widths; w++)
      energies[w] = meanOf(Resolved)(w, p);
    paraconv_sweep_spectrum(tallies.Widths.data(), energies.data(), static_cast<int32_t>(widths),
                            spectra.data() + p * widths);
  }

  addColumn("width", [&](size_t w, size_t) { return tallies.Widths[w]; });
  addColumn("wavenumber", [&](size_t w, size_t) { return vtkMath::Pi() / tallies.Widths[w]; });
  addColumn("resolved_energy", meanOf(Resolved));
  addColumn("subfilter_energy", meanOf(Subfilter));
  addColumn("energy_flux", meanOf(Flux));
  addColumn("backscatter_fraction", [&](size_t w, size_t p) {
    return paraconv_tally_negative_share(&tallies.At(w, p, Flux));
  });
  addColumn("spectrum", [&](size_t w, size_t p) { return spectra[p * widths + w]; });
  if (this->ProfileAxis)
    addColumn("position", [&](size_t, size_t p) { return tallies.Positions[p]; });
}
