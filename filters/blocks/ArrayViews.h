// VTK arrays as the engine's views.
#ifndef PARACONV_FILTERS_ARRAY_VIEWS_H
#define PARACONV_FILTERS_ARRAY_VIEWS_H

#include "blocks/Box.h"

#include <vtkDataArray.h>
#include <vtkSmartPointer.h>

#include <optional>
#include <vector>

namespace paraconv {

using Views = std::vector<paraconv_view>;

// Nothing for a VTK type that is no number, such as a string. Bits count as bytes.
std::optional<paraconv_type> TypeOf(int vtkType);
int VtkTypeOf(paraconv_type type);

// An array's values where they are numbers, else nullptr.
vtkDataArray *NumbersOf(vtkAbstractArray *array);

// The values of an array over a box, in place if it is interleaved or SOA and of the type asked
// for, and otherwise in a copy.
struct ArrayViews {
  ArrayViews(vtkDataArray *array, paraconv_type type, const Box &box);

  vtkSmartPointer<vtkDataArray> Array;
  Views List;
};

// Of an interleaved array.
paraconv_view DenseView(vtkDataArray *array, const Box &box);

// Repeats `value`, which is never written, over all samples and components.
paraconv_view ConstantView(const void *value, paraconv_type type, const Box &box,
                           int64_t components);
paraconv_view ZeroView(paraconv_type type, const Box &box, int64_t components);

inline paraconv_field FieldOf(const Views &views) {
  return {views.data(), static_cast<int64_t>(views.size())};
}

void Copy(const Views &source, const paraconv_view &target);

} // namespace paraconv

#endif
