// The whole extent that a filter tells downstream, which Crop makes depend on its settings.
#ifndef PARACONV_FILTERS_WHOLE_EXTENT_H
#define PARACONV_FILTERS_WHOLE_EXTENT_H

#include "blocks/Box.h"

class vtkInformation;

namespace paraconv {

// Ends RequestInformation, once the output has its whole extent.
void PublishWholeExtent(vtkInformation *output);

// For a Crop whose depth only the data could tell. The filters downstream follow as they run.
void CorrectWholeExtent(vtkInformation *output, const Box &points);

} // namespace paraconv

#endif
