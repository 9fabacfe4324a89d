#include "KernelImage.h"

#include "blocks/ArrayViews.h"
#include "blocks/Layout.h"
#include "pipeline/PipelineKeys.h"

#include <vtkDataObject.h>
#include <vtkDataSetAttributes.h>
#include <vtkInformation.h>
#include <vtkUnsignedCharArray.h>

#include <cmath>
#include <numeric>

namespace paraconv {
namespace {

// One rank's part of the kernel image.
struct KernelPiece {
  Box Samples{};
  std::vector<double> Weights;
  std::array<double, 3> Spacing{}; // NaN where it is uneven, and 0 where the piece has no step

  template <class Archive>
  void Visit(Archive &archive) {
    archive(this->Samples, this->Weights, this->Spacing);
  }
};

Offset CheckedSize(const Box &box) {
  const Offset size{Size(box, 0), Size(box, 1), Size(box, 2)};
  if (*std::max_element(size.begin(), size.end()) > PARACONV_MAX_TAPS ||
      Volume(box) > PARACONV_MAX_DENSE_WEIGHTS)
    throw Failure("The kernel image is past the limit of " + std::to_string(PARACONV_MAX_TAPS) +
                  " taps along an axis and " + std::to_string(PARACONV_MAX_DENSE_WEIGHTS) +
                  " weights in all.");
  return size;
}

vtkDataArray *FindWeights(vtkDataObject *image, paraconv_centering centering,
                          const std::string &name) {
  vtkDataSetAttributes *attributes = AttributesOf(image, centering);
  if (!name.empty())
    return attributes->GetArray(name.c_str());
  vtkDataArray *array = attributes->GetScalars();
  for (int i = 0; !array && i < attributes->GetNumberOfArrays(); i++)
    if (attributes->GetArray(i) != GhostsOf(image, centering))
      array = attributes->GetArray(i);
  return array;
}

// Steps that differ by less than this share are even.
constexpr double Rounding = 1e-3;

double EvenStep(const Block &block, int axis) {
  if (Size(block.Held, axis) == 1)
    return 0;
  const std::vector<double> &points = block.Coordinates[axis];
  const double step = MeanStep(points, block.Spacing[axis]);
  const auto differs = [&](double a, double b) { return std::abs((b - a) / step - 1) > Rounding; };
  const bool even = std::adjacent_find(points.begin(), points.end(), differs) == points.end();
  return block.IsStraight() && even ? step : NAN;
}

KernelPiece ReadPiece(vtkDataObject *image, SelectedArray selected) {
  if (!image)
    throw Failure("There is no Kernel Image. Connect one to the filter's second input.");
  if (!IsStructured(image))
    throw Failure(std::string("The kernel image must be one structured grid, not a ") +
                  image->GetClassName() + ". Apply Resample To Image to it first.");
  if (IsEmpty(PointsOf(image)))
    return {};
  if (!FindWeights(image, selected.Centering, selected.Name))
    selected.Centering = selected.Centering == PARACONV_POINTS ? PARACONV_CELLS : PARACONV_POINTS;
  vtkDataArray *array = FindWeights(image, selected.Centering, selected.Name);
  if (!array)
    return {};
  if (array->GetNumberOfComponents() != 1)
    throw Failure("The kernel image's array must have one component, not " +
                  std::to_string(array->GetNumberOfComponents()) + ".");

  const Block block = BlockReader().Read({image, "", false});
  KernelPiece piece{SamplesOf(block.Owned, selected.Centering, block.Held), {}, {}};
  for (int axis = 0; axis < 3; axis++)
    piece.Spacing[axis] = EvenStep(block, axis);
  CheckedSize(piece.Samples);
  piece.Weights.resize(Volume(piece.Samples));
  Copy(ArrayViews(array, PARACONV_FLOAT64, SamplesOf(block.Held, selected.Centering, block.Held))
           .List,
       paraconv_dense_view(piece.Weights.data(), PARACONV_FLOAT64, piece.Samples, 1));
  return piece;
}

KernelPiece Join(std::vector<KernelPiece> pieces, const std::string &name) {
  KernelPiece whole;
  Views views;
  std::vector<Box> boxes;
  for (KernelPiece &piece : pieces) {
    whole.Samples = Hull(whole.Samples, piece.Samples);
    boxes.push_back(piece.Samples);
    for (int axis = 0; axis < 3; axis++) {
      double &spacing = whole.Spacing[axis];
      if (const double step = piece.Spacing[axis]; step != 0)
        spacing = spacing == 0 ? step : std::abs(step / spacing - 1) <= Rounding ? spacing : NAN;
    }
    views.push_back(paraconv_dense_view(piece.Weights.data(), PARACONV_FLOAT64, piece.Samples, 1));
  }
  if (IsEmpty(whole.Samples))
    throw Failure("The kernel image has no array" + (name.empty() ? "" : " " + Quoted(name)) + ".");
  if (!Cover(boxes, whole.Samples))
    throw Failure("The kernel image's array is missing on some ranks.");
  CheckedSize(whole.Samples);
  whole.Weights.resize(Volume(whole.Samples));
  Copy(views, paraconv_dense_view(whole.Weights.data(), PARACONV_FLOAT64, whole.Samples, 1));
  return whole;
}

std::array<double, 3> CentroidOf(const KernelPiece &kernel) {
  const Offset size = CheckedSize(kernel.Samples), stride{1, size[0], size[0] * size[1]};
  std::array<double, 3> centroid{};
  const double sum = std::accumulate(kernel.Weights.begin(), kernel.Weights.end(), 0.0);
  for (int axis = 0; axis < 3; axis++)
    for (size_t i = 0; i < kernel.Weights.size(); i++) {
      const int64_t offset = static_cast<int64_t>(i) / stride[axis] % size[axis] - size[axis] / 2;
      centroid[axis] += kernel.Weights[i] / sum * static_cast<double>(offset);
    }
  return centroid;
}

} // namespace

void KernelImage::Foresee(FilterSpec &spec) const {
  const Box points = this->Input ? WholeExtentOf(this->Input) : Box{};
  const Box box = SamplesOf(points, this->Array.Centering, points);
  spec.Stated.Add("NormalizeKernel", this->Normalizes);
  spec.Stated.Add("ResampleKernel", this->Resamples);
  spec.ResamplesKernel = this->Resamples;
  std::array<double, 3> spacing{};
  if (this->Resamples && this->Input && this->Input->Has(vtkDataObject::SPACING()))
    this->Input->Get(vtkDataObject::SPACING(), spacing.data());
  spec.MakeKernel = [box, spacing](const Box &) {
    const Offset size = CheckedSize(box);
    return CreateCustomKernel(std::vector<double>(Volume(box), 1), size, true, spacing);
  };
}

std::array<double, 3> KernelImage::Read(const Ranks &ranks, FilterSpec &spec) const {
  KernelPiece piece;
  ranks.Together([&] { piece = ReadPiece(vtkDataObject::GetData(this->Input), this->Array); });
  std::vector<KernelPiece> pieces = ranks.Gather(std::move(piece));
  std::array<double, 3> centroid{};
  ranks.Together([&] {
    KernelPiece kernel = Join(std::move(pieces), this->Array.Name);
    centroid = CentroidOf(kernel);
    for (int axis = 0; axis < 3; axis++) {
      const bool spans = spec.KernelSpans[axis] = Size(kernel.Samples, axis) > 1;
      double &spacing = kernel.Spacing[axis];
      if (this->Resamples && std::isnan(spacing) && spans)
        throw Failure("Resample Kernel needs a kernel image with even spacing. Apply Resample To "
                      "Image to it first.");
      spacing = std::isnan(spacing) || !spans ? 0 : spacing;
    }
    if (!this->Resamples)
      std::swap(spec.KernelSpacing, kernel.Spacing);
    spec.MakeKernel = [kernel = std::move(kernel), normalize = this->Normalizes](const Box &) {
      return CreateCustomKernel(kernel.Weights, CheckedSize(kernel.Samples), normalize,
                                kernel.Spacing);
    };
  });
  return centroid;
}

} // namespace paraconv
