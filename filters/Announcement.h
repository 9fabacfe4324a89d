// The whole extent that a filter tells downstream, which Crop makes depend on its settings.
#ifndef PARACONV_FILTERS_ANNOUNCEMENT_H
#define PARACONV_FILTERS_ANNOUNCEMENT_H

#include "Box.h"

class vtkInformation;

namespace paraconv {

// Ends RequestInformation, once the output has its whole extent.
void Announce(vtkInformation *output);

// For a Crop whose depth only the data could tell. The filters downstream follow as they run.
void CorrectWholeExtent(vtkInformation *output, const Box &points);

} // namespace paraconv

#endif
