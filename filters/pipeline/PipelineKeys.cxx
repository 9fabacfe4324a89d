#include "pipeline/PipelineKeys.h"

#include "blocks/ArrayViews.h"
#include "blocks/Failure.h"
#include "pipeline/Results.h"

#include <vtkAlgorithm.h>
#include <vtkDataSetAttributes.h>
#include <vtkImageData.h>
#include <vtkInformation.h>
#include <vtkInformationExecutivePortKey.h>
#include <vtkMultiProcessController.h>
#include <vtkStreamingDemandDrivenPipeline.h>

namespace paraconv {
namespace {

using Keys = vtkStreamingDemandDrivenPipeline;

void SetExtent(vtkInformation *information, vtkInformationIntegerVectorKey *key, const Box &box) {
  information->Set(key, ExtentOf(box).data(), 6);
}

// Resample To Image learns its spacing from its input's bounds, and until then repeats the input's.
bool IsResampled(vtkInformation *port) {
  vtkExecutive *producer = vtkExecutive::PRODUCER()->GetExecutive(port);
  while (producer && !producer->GetAlgorithm()->IsA("vtkResampleToImage")) {
    const bool hasInput =
        producer->GetNumberOfInputPorts() > 0 && producer->GetNumberOfInputConnections(0) > 0;
    producer = hasInput ? producer->GetInputExecutive(0, 0) : nullptr;
  }
  return producer != nullptr;
}

bool TellsSpacing(vtkInformation *input) {
  return vtkImageData::GetData(input) && input->Has(vtkDataObject::SPACING()) &&
         !IsResampled(input);
}

} // namespace

Box WholeExtentOf(vtkInformation *port) {
  const bool has = port->Has(Keys::WHOLE_EXTENT()) && IsStructured(vtkDataObject::GetData(port));
  return has ? PointsOf(port->Get(Keys::WHOLE_EXTENT())) : Box{};
}

Geometry ForeseenGeometry(vtkInformation *input, const FilterSpec &spec) {
  Geometry geometry;
  geometry.Domain = WholeExtentOf(input);
  const bool hasSpacing = TellsSpacing(input);
  if (IsEmpty(geometry.Domain) || spec.OnGlobe() || (spec.WorldUnits && !hasSpacing))
    throw Failure("The grid is not known before its data.");
  if (hasSpacing)
    input->Get(vtkDataObject::SPACING(), geometry.Spacing.data());
  return geometry;
}

Geometry LikelyGeometry(vtkInformation *input, const FilterSpec &spec) {
  vtkDataObject *last = vtkDataObject::GetData(input);
  if (!spec.WorldUnits || TellsSpacing(input) || !IsStructured(last) || IsEmpty(PointsOf(last)))
    return ForeseenGeometry(input, spec);
  if (last->IsA("vtkStructuredGrid"))
    throw Failure("No boundary rule crops a mesh.");
  Geometry geometry;
  geometry.Domain = WholeExtentOf(input);
  if (auto *image = vtkImageData::SafeDownCast(last))
    image->GetSpacing(geometry.Spacing.data());
  const Block block = BlockReader().Read({last, "", false});
  for (int axis = 0; axis < 3; axis++)
    if (const std::vector<double> &at = block.Coordinates[axis]; at.size() > 1)
      geometry.Spacing[axis] = (at.back() - at.front()) / static_cast<double>(at.size() - 1);
  return geometry;
}

bool IsCollective(vtkInformation *output, vtkMultiProcessController *controller) {
  const int ranks = controller ? controller->GetNumberOfProcesses() : 1;
  return ranks > 1 && output->Get(Keys::UPDATE_NUMBER_OF_PIECES()) == ranks;
}

Window WindowOf(vtkInformation *output, const Box &announced, bool collective) {
  Window window;
  const int pieces = output->Get(Keys::UPDATE_NUMBER_OF_PIECES());
  if (pieces > 1)
    window.GhostLayers = std::max(0, output->Get(Keys::UPDATE_NUMBER_OF_GHOST_LEVELS()));
  if (pieces > 1 && !collective) {
    window.Piece = output->Get(Keys::UPDATE_PIECE_NUMBER());
    window.Pieces = pieces;
  }
  if (!output->Has(Keys::UPDATE_EXTENT()))
    return window;
  const Box asked = PointsOf(output->Get(Keys::UPDATE_EXTENT()));
  if (!IsEmpty(asked) && !Contains(asked, announced) && !Contains(asked, WholeExtentOf(output)))
    window.SubExtent = asked;
  return window;
}

void AskFor(vtkInformation *input, const Box &points) {
  if (input->Has(Keys::WHOLE_EXTENT()))
    SetExtent(input, Keys::UPDATE_EXTENT(),
              IsEmpty(points) ? PointsOf(input->Get(Keys::WHOLE_EXTENT())) : points);
  else
    input->Remove(Keys::UPDATE_EXTENT());
}

void AskForOnePiece(vtkInformation *input) {
  input->Set(Keys::UPDATE_PIECE_NUMBER(), 0);
  input->Set(Keys::UPDATE_NUMBER_OF_PIECES(), 1);
  input->Set(Keys::UPDATE_NUMBER_OF_GHOST_LEVELS(), 0);
}

void AnnounceScalars(vtkInformation *input, vtkInformation *output, const FilterSpec &spec) {
  vtkInformation *scalars = vtkDataObject::GetActiveFieldInformation(
      input, vtkDataObject::FIELD_ASSOCIATION_POINTS, vtkDataSetAttributes::SCALARS);
  if (!scalars || spec.Tasks.empty() || spec.Tasks[0].Centering != PARACONV_POINTS)
    return;
  const int inputType = scalars->Get(vtkDataObject::FIELD_ARRAY_TYPE());
  // The result's type depends on neither the kernel nor the grid.
  FilterSpec identity;
  identity.SetKernel({});
  identity.Options.output_type = spec.Options.output_type;
  identity.Options.frangi_gamma = spec.Options.frangi_gamma;
  Geometry cube;
  cube.Domain = {{0, 0, 0}, {2, 2, 2}};
  const Task &task = spec.Tasks[0];
  const GridPlan plan =
      ForeseenPlan(identity, task, cube, TypeOf(inputType).value_or(PARACONV_FLOAT64));
  for (const ResultKind &kind : ResultsOf(task, plan.Info(), inputType))
    if (std::count(kind.Array->Roles.begin(), kind.Array->Roles.end(),
                   vtkDataSetAttributes::SCALARS))
      return vtkDataObject::SetPointDataActiveScalarInfo(
          output, kind.VtkType, task.Components || kind.Components > 1 ? kind.Components : -1);
}

void SetWholeExtent(vtkInformation *output, const Box &points) {
  SetExtent(output, Keys::WHOLE_EXTENT(), points);
}

} // namespace paraconv
