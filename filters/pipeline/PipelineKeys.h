// Reads and writes the pipeline's keys: extents, pieces and ghost layers.
#ifndef PARACONV_FILTERS_PIPELINE_KEYS_H
#define PARACONV_FILTERS_PIPELINE_KEYS_H

#include "blocks/Layout.h"
#include "pipeline/FilterSpec.h"

class vtkDataObject;
class vtkInformation;
class vtkMultiProcessController;

namespace paraconv {

// Empty where there is none, or where the data is composite and it says nothing of the blocks.
Box WholeExtentOf(vtkInformation *port);

// The grid before its data is there. Throws if the spec needs more than the pipeline tells.
Geometry ForeseenGeometry(vtkInformation *input, const FilterSpec &spec);

// The same, but with the spacing of the input's last data where the pipeline tells none, as for a
// rectilinear or a resampled grid. That may be out of date, so it serves only to announce an
// extent.
Geometry LikelyGeometry(vtkInformation *input, const FilterSpec &spec);

// Whether each rank of the controller is asked for one piece, so that all are in this update.
bool IsCollective(vtkInformation *output, vtkMultiProcessController *controller);

// `announced` is the whole extent that downstream was told.
Window WindowOf(vtkInformation *output, const Box &announced, bool collective);

void AskFor(vtkInformation *input, const Box &points);
void AskForOnePiece(vtkInformation *input);

// Tells downstream's image filters the type of the result that will be the active scalars.
void AnnounceScalars(vtkInformation *input, vtkInformation *output, const FilterSpec &spec);

void SetWholeExtent(vtkInformation *output, const Box &points);

} // namespace paraconv

#endif
