// Arrays that know their ranges. ParaView asks for those after each update, and VTK's scan takes
// far longer than a convolution.
#ifndef PARACONV_FILTERS_RANGED_ARRAY_H
#define PARACONV_FILTERS_RANGED_ARRAY_H

#include <paraconv.h>

#include <vtkDataArray.h>
#include <vtkSmartPointer.h>

#include <vector>

namespace paraconv {

using Ranges = std::vector<paraconv_range>;

// To VTK, this is its own interleaved array of that type, and so are its copies.
vtkSmartPointer<vtkDataArray> NewRangedArray(int vtkType);

// Empty if the library finds no ranges of this array.
Ranges RoomForRanges(vtkDataArray *array);

// For an array from NewRangedArray that is named and filled. They hold until it changes.
void SetRanges(vtkDataArray *array, Ranges ranges);

} // namespace paraconv

#endif
