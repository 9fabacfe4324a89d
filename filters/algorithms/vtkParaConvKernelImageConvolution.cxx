#include "vtkParaConvKernelImageConvolution.h"

#include "Selection.h"
#include "blocks/ArrayViews.h"
#include "blocks/Failure.h"
#include "blocks/Layout.h"
#include "blocks/Ranks.h"
#include "pipeline/PipelineKeys.h"

#include <vtkDataObject.h>
#include <vtkDataSetAttributes.h>
#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>
#include <vtkUnsignedCharArray.h>

using namespace paraconv;

vtkStandardNewMacro(vtkParaConvKernelImageConvolution);

namespace {

// One rank's part of the kernel image.
struct KernelPiece {
  Box Samples{};
  std::vector<double> Weights;

  template <class Archive>
  void Visit(Archive &archive) {
    archive(this->Samples, this->Weights);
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
  KernelPiece piece{SamplesOf(block.Owned, selected.Centering, block.Held), {}};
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

} // namespace

vtkParaConvKernelImageConvolution::vtkParaConvKernelImageConvolution() {
  this->SetNumberOfInputPorts(2);
}

// Until the image is there, a kernel of its size tells how far the real one reaches.
void vtkParaConvKernelImageConvolution::DescribeKernel(vtkInformationVector **inputs,
                                                       FilterSpec &spec) {
  vtkInformation *image = inputs[1]->GetInformationObject(0);
  const Box points = image ? WholeExtentOf(image) : Box{};
  const Box box = SamplesOf(points, this->Stated(0, "KernelArray", spec).Centering, points);
  spec.Stated.Add("NormalizeKernel", this->GetNormalizeKernel());
  spec.MakeKernel = [box](const Box &) {
    const Offset size = CheckedSize(box);
    return CreateCustomKernel(std::vector<double>(Volume(box), 1), size, false);
  };
}

void vtkParaConvKernelImageConvolution::Complete(vtkInformationVector **inputs, const Ranks &ranks,
                                                 FilterSpec &spec) {
  const SelectedArray selected = this->Selected(0);
  KernelPiece piece;
  ranks.Together([&] { piece = ReadPiece(vtkDataObject::GetData(inputs[1]), selected); });
  std::vector<KernelPiece> pieces = ranks.Gather(std::move(piece));
  ranks.Together([&] {
    spec.MakeKernel = [kernel = Join(std::move(pieces), selected.Name),
                       normalize = this->GetNormalizeKernel()](const Box &) {
      return CreateCustomKernel(kernel.Weights, CheckedSize(kernel.Samples), normalize);
    };
  });
}
