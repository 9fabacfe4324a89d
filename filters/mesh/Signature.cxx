#include "mesh/Signature.h"

#include "blocks/Archive.h"
#include "blocks/ArrayViews.h"
#include "mesh/Threads.h"

#include <vtkCellArray.h>
#include <vtkDataSetAttributes.h>
#include <vtkIdTypeArray.h>
#include <vtkPolyData.h>
#include <vtkUnsignedCharArray.h>
#include <vtkUnstructuredGrid.h>
#include <vtkVersionMacros.h>

#include <string_view>

namespace paraconv {
namespace {

class Signer {
public:
  explicit Signer(int threads) : Threads(threads) {}
  uint64_t Hash = 0;

  template <class Value>
  void Add(const Value &value) {
    this->Hash = HashOf(&value, sizeof value, this->Hash);
  }

  void AddArray(vtkDataArray *array) {
    constexpr int64_t Run = 1 << 20;
    const int64_t tuples = NumbersOf(array) ? array->GetNumberOfTuples() : 0;
    this->Add(tuples);
    if (tuples == 0)
      return;
    const ArrayViews views(array, TypeOf(array->GetDataType()).value(), {{}, {tuples, 1, 1}});
    for (const paraconv_view &view : views.List) {
      const int64_t bytes = tuples * view.components * paraconv_type_size(view.type);
      std::vector<uint64_t> parts(1 + bytes / Run);
      const auto hash = [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; i++)
          parts[i] = HashOf(static_cast<const char *>(view.data) + i * Run,
                            std::min(Run, bytes - i * Run));
      };
      ForRuns(this->Threads, static_cast<int64_t>(parts.size()), hash, 1);
      this->Hash = HashOf(parts.data(), parts.size() * sizeof parts[0], this->Hash);
    }
  }

  void AddCells(vtkCellArray *cells) {
    this->AddArray(cells ? cells->GetOffsetsArray() : nullptr);
    this->AddArray(cells ? cells->GetConnectivityArray() : nullptr);
  }

private:
  int Threads;
};

} // namespace

uint64_t HashOf(const void *bytes, size_t count, uint64_t before) {
  return std::hash<std::string_view>()({static_cast<const char *>(bytes), count}) +
         before * 0x9e3779b97f4a7c15;
}

uint64_t SignatureOf(const Block &block, vtkDataObject *data,
                     const std::vector<std::string> &arrays, int threads) {
  Signer signer(threads);
  Block placed = block;
  placed.Arrays.clear(), placed.ByName.clear();
  std::string bytes;
  Archive<false>{bytes}(placed);
  signer.Hash = HashOf(bytes.data(), bytes.size());
  if (auto *set = vtkPointSet::SafeDownCast(data))
    signer.AddArray(set->GetPoints()->GetData());
  if (auto *surface = vtkPolyData::SafeDownCast(data)) {
    for (vtkCellArray *cells :
         {surface->GetVerts(), surface->GetLines(), surface->GetPolys(), surface->GetStrips()})
      signer.AddCells(cells);
  } else if (auto *grid = vtkUnstructuredGrid::SafeDownCast(data)) {
    signer.AddCells(grid->GetCells());
    signer.AddArray(grid->GetCellTypesArray());
#if VTK_MAJOR_VERSION * 100 + VTK_MINOR_VERSION >= 904
    signer.AddCells(grid->GetPolyhedronFaces());
#else
    signer.AddArray(grid->GetFaces());
#endif
  } else if (block.Kind == GridKind::Unstructured) { // of a class whose arrays we do not know
    signer.Add(data->GetMTime());
  }
  for (const paraconv_centering centering : Centerings) {
    signer.AddArray(GhostsOf(data, centering));
    for (const std::string &name : arrays)
      signer.AddArray(block.Find(centering, name)
                          ? AttributesOf(data, centering)->GetArray(name.c_str())
                          : nullptr);
  }
  return signer.Hash;
}

} // namespace paraconv
