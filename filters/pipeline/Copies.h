// Copies into output arrays and buffers, which wait to be made together on the engine's threads.
#ifndef PARACONV_FILTERS_COPIES_H
#define PARACONV_FILTERS_COPIES_H

#include "blocks/ArrayViews.h"
#include "blocks/OutputPool.h"
#include "blocks/RangedArray.h"
#include "pipeline/Engine.h"

namespace paraconv {

class Copies {
public:
  explicit Copies(Engine &engine) : Library(engine) {}

  // Fills an array of the output pool, over `box`, and gives it its ranges. Without a source the
  // array is filled already. `holder` is kept until then.
  void Add(Views source, vtkDataArray *array, const Box &box, vtkObjectBase *holder = nullptr);
  // An interleaved copy of `source` over `box`, in a buffer.
  paraconv_view Stage(Views source, const Box &box, paraconv_type type, int components);
  void Run();

  // Lasts until FreeBuffers, after which its memory serves again.
  paraconv_view NewBuffer(const Box &box, paraconv_type type, int components);
  void FreeBuffers() { this->BuffersInUse = 0; }

private:
  struct Entry {
    Views Source;
    paraconv_view Target;
    vtkSmartPointer<vtkDataArray> Array;
    vtkSmartPointer<vtkObjectBase> Holder;
    Ranges Found;
  };
  struct Buffer {
    Memory Address;
    size_t Bytes = 0;
  };

  Engine &Library;
  std::vector<Entry> Waiting;
  std::vector<Buffer> Buffers;
  size_t BuffersInUse = 0;
};

} // namespace paraconv

#endif
