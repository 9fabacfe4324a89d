#include "blocks/RangedArray.h"

#include "blocks/ArrayViews.h"
#include "blocks/Failure.h"

#include <paraconv_exchange.h>

#include <vtkCharArray.h>
#include <vtkDoubleArray.h>
#include <vtkFloatArray.h>
#include <vtkIdTypeArray.h>
#include <vtkIntArray.h>
#include <vtkLongArray.h>
#include <vtkLongLongArray.h>
#include <vtkShortArray.h>
#include <vtkSignedCharArray.h>
#include <vtkUnsignedCharArray.h>
#include <vtkUnsignedIntArray.h>
#include <vtkUnsignedLongArray.h>
#include <vtkUnsignedLongLongArray.h>
#include <vtkUnsignedShortArray.h>
#include <vtkVersionMacros.h>

#include <cmath>
#include <optional>
#include <tuple>

namespace paraconv {
namespace {

enum Question { Components = 0, Magnitude = 1, Finite = 2 };

class RangeKeeper {
public:
  void Keep(vtkDataArray &array, Ranges ranges) {
    this->Known = std::move(ranges);
    this->When = StateOf(array);
  }

protected:
  void Forget() { this->When = {}; }

  // For one component, or all. False leaves the question to VTK.
  bool Answer(vtkDataArray &array, int question, double *answer, std::optional<int> only,
              const unsigned char *ghosts = nullptr, unsigned char skip = 0) {
    unsigned char flags = 0;
    for (vtkIdType i = 0, count = ghosts && skip ? array.GetNumberOfTuples() : 0; i < count; i++)
      flags |= ghosts[i];
    const Ranges shown = flags & skip ? Scanned(array, ghosts, skip) : Ranges{};
    if (!(flags & skip) && this->When != StateOf(array))
      this->Keep(array, Scanned(array, nullptr, 0));
    const Ranges &ranges = flags & skip ? shown : this->Known;
    const int count = array.GetNumberOfComponents();
    if (ranges.empty() || only >= count || (question & Magnitude && count == 1))
      return false;
    const auto of = [&](int i) { return question & Finite ? ranges[i].finite : ranges[i].all; };
    // VTK starts from the limits that it states for a type, and for squares from a double's.
    if (question & Magnitude || (only.value_or(0) < 0 && count > 1)) {
      answer[0] = std::min(of(count)[0], std::sqrt(VTK_DOUBLE_MAX));
      answer[1] = of(count)[1] < 0 ? std::sqrt(VTK_DOUBLE_MIN) : of(count)[1];
      return true;
    }
    const int first = std::max(only.value_or(0), 0);
    for (int c = first; c < (only ? first + 1 : count); c++) {
      *answer++ = std::min(of(c)[0], array.GetDataTypeMax());
      *answer++ = std::max(of(c)[1], array.GetDataTypeMin());
    }
    return true;
  }

private:
  // Resizing an array does not mark it modified.
  using State = std::tuple<vtkMTimeType, const void *, vtkIdType, int>;
  static State StateOf(vtkDataArray &array) {
    return {array.GetMTime(), array.GetVoidPointer(0), array.GetNumberOfValues(),
            array.GetNumberOfComponents()};
  }

  static Ranges Scanned(vtkDataArray &array, const unsigned char *ghosts, uint32_t skip) {
    Ranges ranges = RoomForRanges(&array);
    const Box row{{0, 0, 0}, {array.GetNumberOfTuples(), 1, 1}};
    const paraconv_copy scan{{}, DenseView(&array, row), ranges.data(), ghosts, skip};
    return paraconv_copy_fields(nullptr, &scan, 1, nullptr) == PARACONV_OK ? ranges : Ranges{};
  }

  Ranges Known;
  State When{};
};

// Each overrides a method. From VTK 9.2 on, there is a twin that takes ghosts.
#define PARACONV_ANSWER_ONE(Name, question, parameters, arguments) \
  void Name(double *range, int component parameters) override { \
    if (!this->Answer(*this, question, range, component arguments)) \
      this->Base::Name(range, component arguments); \
  }
#define PARACONV_ANSWER_ALL(Name, question, parameters, arguments) \
  bool Name(double *range parameters) override { \
    return this->Answer(*this, question, range, {} arguments) || \
           this->Base::Name(range arguments); \
  }
#define PARACONV_GHOST_PARAMETERS , const unsigned char *ghosts, unsigned char skip
#define PARACONV_GHOST_ARGUMENTS , ghosts, skip
#if VTK_MAJOR_VERSION * 100 + VTK_MINOR_VERSION >= 902
#define PARACONV_ANSWER(How, Name, question) \
  How(Name, question, , ) How(Name, question, PARACONV_GHOST_PARAMETERS, PARACONV_GHOST_ARGUMENTS)
#else
#define PARACONV_ANSWER(How, Name, question) How(Name, question, , )
#endif

// Without vtkTypeMacro, so that the class name and NewInstance stay the base's.
template <class Base>
class Ranged final : public Base, public RangeKeeper {
public:
  static vtkDataArray *Make() {
    auto *array = new Ranged;
    array->InitializeObjectBase();
    return array;
  }

  void DataChanged() override {
    this->Forget();
    this->Base::DataChanged();
  }

protected:
  // The first two would leave a key in the array's information, which Slice and Clip pass on.
  PARACONV_ANSWER(PARACONV_ANSWER_ONE, ComputeRange, Components)
  PARACONV_ANSWER(PARACONV_ANSWER_ONE, ComputeFiniteRange, Finite)
  PARACONV_ANSWER(PARACONV_ANSWER_ALL, ComputeScalarRange, Components)
  PARACONV_ANSWER(PARACONV_ANSWER_ALL, ComputeFiniteScalarRange, Finite)
  PARACONV_ANSWER(PARACONV_ANSWER_ALL, ComputeVectorRange, Magnitude)
  PARACONV_ANSWER(PARACONV_ANSWER_ALL, ComputeFiniteVectorRange, Finite | Magnitude)
};

} // namespace

vtkSmartPointer<vtkDataArray> NewRangedArray(int vtkType) {
  using Maker = std::pair<int, vtkDataArray *(*)()>;
  for (const auto &[type, make] : std::initializer_list<Maker>{
           {VTK_FLOAT, Ranged<vtkFloatArray>::Make},
           {VTK_DOUBLE, Ranged<vtkDoubleArray>::Make},
           {VTK_CHAR, Ranged<vtkCharArray>::Make},
           {VTK_SIGNED_CHAR, Ranged<vtkSignedCharArray>::Make},
           {VTK_UNSIGNED_CHAR, Ranged<vtkUnsignedCharArray>::Make},
           {VTK_SHORT, Ranged<vtkShortArray>::Make},
           {VTK_UNSIGNED_SHORT, Ranged<vtkUnsignedShortArray>::Make},
           {VTK_INT, Ranged<vtkIntArray>::Make},
           {VTK_UNSIGNED_INT, Ranged<vtkUnsignedIntArray>::Make},
           {VTK_LONG, Ranged<vtkLongArray>::Make},
           {VTK_UNSIGNED_LONG, Ranged<vtkUnsignedLongArray>::Make},
           {VTK_LONG_LONG, Ranged<vtkLongLongArray>::Make},
           {VTK_UNSIGNED_LONG_LONG, Ranged<vtkUnsignedLongLongArray>::Make},
           {VTK_ID_TYPE, Ranged<vtkIdTypeArray>::Make}})
    if (type == vtkType)
      return vtk::TakeSmartPointer(make());
  throw Failure("VTK's type " + std::to_string(vtkType) + " is no number.");
}

Ranges RoomForRanges(vtkDataArray *array) {
  const int components = array->GetNumberOfComponents();
  const bool found = array->GetNumberOfTuples() > 0 && components <= PARACONV_MAX_RANGED_COMPONENTS;
  return Ranges(found ? components + (components > 1) : 0);
}

void SetRanges(vtkDataArray *array, Ranges ranges) {
  dynamic_cast<RangeKeeper &>(*array).Keep(*array, std::move(ranges));
}

} // namespace paraconv
