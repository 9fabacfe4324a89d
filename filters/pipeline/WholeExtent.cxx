#include "pipeline/WholeExtent.h"

#include "pipeline/PipelineKeys.h"

#include <vtkDataObject.h>
#include <vtkInformation.h>
#include <vtkInformationIntegerVectorKey.h>
#include <vtkStreamingDemandDrivenPipeline.h>

namespace paraconv {
namespace {

using Keys = vtkStreamingDemandDrivenPipeline;

// VTK merges a request with all since the last update that succeeded. After a failure that would
// reach outside an extent that has shrunk, and VTK would then run the ranks out of step.
void ForgetOldRequests(vtkInformation *port) { port->Remove(Keys::COMBINED_UPDATE_EXTENT()); }

bool AsksFor(vtkInformation *port, const Box &points) {
  return port->Has(Keys::UPDATE_EXTENT()) &&
         Contains(PointsOf(port->Get(Keys::UPDATE_EXTENT())), points);
}

void Correct(vtkInformation *port, const Box &announced, const Box &points) {
  SetWholeExtent(port, points);
  // Consumers that already know the old extent go on asking for it, and must find it answered.
  port->Set(Keys::UNRESTRICTED_UPDATE_EXTENT(), 1);
  if (AsksFor(port, announced))
    port->Set(Keys::UPDATE_EXTENT(), ExtentOf(points).data(), 6);
}

// Holds the extent that downstream was last told. VTK calls it for each filter there, which is the
// only safe way to reach them: a port's list of consumers may name some that are deleted.
class AnnouncedKey : public vtkInformationIntegerVectorKey {
public:
  AnnouncedKey() : vtkInformationIntegerVectorKey("ANNOUNCED_EXTENT", "vtkParaConvFilter", 6) {}

  void CopyDefaultInformation(vtkInformation *request, vtkInformation *from,
                              vtkInformation *to) override {
    if (request->Has(Keys::REQUEST_INFORMATION())) {
      this->ShallowCopy(from, to);
      ForgetOldRequests(to);
    } else if (request->Has(Keys::REQUEST_DATA())) {
      this->ShallowCopy(from, to);
      // A filter that only repeated the old extent would hand it to a writer.
      const Box announced = PointsOf(this->Get(from)), actual = WholeExtentOf(from);
      if (!IsEmpty(actual) && !Same(actual, announced) && Same(WholeExtentOf(to), announced))
        Correct(to, announced, actual);
    }
  }
};

void Remember(vtkInformation *output) {
  static auto *key = new AnnouncedKey; // VTK deletes its keys
  key->Set(output, ExtentOf(WholeExtentOf(output)).data(), 6);
}

} // namespace

void PublishWholeExtent(vtkInformation *output) {
  Remember(output);
  ForgetOldRequests(output);
}

void CorrectWholeExtent(vtkInformation *output, const Box &points) {
  const Box announced = WholeExtentOf(output);
  if (Same(announced, points))
    return;
  Remember(output);
  if (AsksFor(output, announced))
    vtkDataObject::GetData(output)->GetInformation()->Set(
        vtkDataObject::ALL_PIECES_EXTENT(), ExtentOf(Hull(announced, points)).data(), 6);
  Correct(output, announced, points);
}

} // namespace paraconv
