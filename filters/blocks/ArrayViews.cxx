#include "blocks/ArrayViews.h"

#include "blocks/Failure.h"

#include <paraconv_exchange.h>

#include <vtkAOSDataArrayTemplate.h>
#include <vtkCallbackCommand.h>
#include <vtkNew.h>
#include <vtkSOADataArrayTemplate.h>

#include <type_traits>

namespace paraconv {
namespace {

template <class Value>
constexpr paraconv_type TypeOfValue() {
  constexpr bool isSigned = std::is_signed_v<Value>;
  if (std::is_floating_point_v<Value>)
    return sizeof(Value) == 4 ? PARACONV_FLOAT32 : PARACONV_FLOAT64;
  if (sizeof(Value) == 1)
    return isSigned ? PARACONV_INT8 : PARACONV_UINT8;
  if (sizeof(Value) == 2)
    return isSigned ? PARACONV_INT16 : PARACONV_UINT16;
  if (sizeof(Value) == 4)
    return isSigned ? PARACONV_INT32 : PARACONV_UINT32;
  return isSigned ? PARACONV_INT64 : PARACONV_UINT64;
}

// An SOA array may have moved its values into one interleaved buffer. Asking for a component is the
// only way to find that out, and raises an error, which an observer keeps from the user.
template <class Value>
bool HasComponentArrays(vtkSOADataArrayTemplate<Value> &array) {
  const vtkNew<vtkCallbackCommand> silence;
  const unsigned long observer = array.AddObserver(vtkCommand::ErrorEvent, silence);
  const bool separate = array.GetComponentArrayPointer(0) != nullptr;
  array.RemoveObserver(observer);
  return separate;
}

// Empty for a layout whose values have no address. GetVoidPointer would copy those silently.
template <class Value>
Views ViewsInPlace(vtkDataArray *array, const Box &box) {
  constexpr paraconv_type type = TypeOfValue<Value>();
  const int components = array->GetNumberOfComponents();
  if (auto *interleaved = vtkAOSDataArrayTemplate<Value>::FastDownCast(array))
    return {paraconv_dense_view(interleaved->GetPointer(0), type, box, components)};
  auto *separate = vtkSOADataArrayTemplate<Value>::FastDownCast(array);
  if (!separate)
    return {};
  if (!HasComponentArrays(*separate))
    return {paraconv_dense_view(array->GetVoidPointer(0), type, box, components)};
  Views views;
  for (int c = 0; c < components; c++) {
    views.push_back(paraconv_dense_view(separate->GetComponentArrayPointer(c), type, box, 1));
    views.back().first_component = c;
  }
  return views;
}

Views ViewsInPlace(vtkDataArray *array, const Box &box) {
  switch (array->GetDataType()) {
    vtkTemplateMacro(return ViewsInPlace<VTK_TT>(array, box));
  default:
    return {};
  }
}

vtkSmartPointer<vtkDataArray> InterleavedCopy(vtkDataArray *array, paraconv_type type) {
  const bool keepsType = array->GetDataType() != VTK_BIT && TypeOf(array->GetDataType()) == type;
  auto copy = vtk::TakeSmartPointer(
      vtkDataArray::CreateDataArray(keepsType ? array->GetDataType() : VtkTypeOf(type)));
  copy->DeepCopy(array);
  if (copy->GetNumberOfValues() != array->GetNumberOfValues())
    throw std::bad_alloc();
  return copy;
}

} // namespace

std::optional<paraconv_type> TypeOf(int vtkType) {
  switch (vtkType) {
    vtkTemplateMacro(return TypeOfValue<VTK_TT>()); // NOLINT(bugprone-branch-clone)
  case VTK_BIT:
    return PARACONV_UINT8;
  default:
    return std::nullopt;
  }
}

int VtkTypeOf(paraconv_type type) {
  constexpr std::array<int, 10> types{
      VTK_TYPE_FLOAT32, VTK_TYPE_FLOAT64, VTK_TYPE_INT8,   VTK_TYPE_UINT8, VTK_TYPE_INT16,
      VTK_TYPE_UINT16,  VTK_TYPE_INT32,   VTK_TYPE_UINT32, VTK_TYPE_INT64, VTK_TYPE_UINT64};
  return types.at(type);
}

vtkDataArray *NumbersOf(vtkAbstractArray *array) {
  return array && TypeOf(array->GetDataType()) ? vtkDataArray::SafeDownCast(array) : nullptr;
}

ArrayViews::ArrayViews(vtkDataArray *array, paraconv_type type, const Box &box) : Array(array) {
  if (TypeOf(array->GetDataType()) == type)
    this->List = ViewsInPlace(array, box);
  if (this->List.empty()) {
    this->Array = InterleavedCopy(array, type);
    this->List = ViewsInPlace(this->Array, box);
  }
}

paraconv_view DenseView(vtkDataArray *array, const Box &box) {
  return ViewsInPlace(array, box).at(0);
}

paraconv_view ConstantView(const void *value, paraconv_type type, const Box &box,
                           int64_t components) {
  paraconv_view view{};
  view.data = const_cast<void *>(value);
  view.type = type;
  view.box = box;
  view.components = components;
  return view;
}

paraconv_view ZeroView(paraconv_type type, const Box &box, int64_t components) {
  static constexpr uint64_t zero = 0;
  return ConstantView(&zero, type, box, components);
}

void Copy(const Views &source, const paraconv_view &target) {
  const paraconv_field field = FieldOf(source);
  Call(paraconv_field_copy, &field, &target);
}

} // namespace paraconv
