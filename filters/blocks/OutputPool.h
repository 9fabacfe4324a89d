// Memory for output arrays. Page faults in fresh memory cost more than a convolution on a GPU, so
// it is asked for in huge pages, left untouched, and used again once VTK has let go of it.
#ifndef PARACONV_FILTERS_OUTPUT_POOL_H
#define PARACONV_FILTERS_OUTPUT_POOL_H

#include <vtkDataArray.h>
#include <vtkSmartPointer.h>

#include <cstdlib>
#include <memory>

namespace paraconv {

struct Free {
  void operator()(void *memory) const { std::free(memory); }
};
using Memory = std::unique_ptr<void, Free>;

Memory Allocate(size_t bytes);

class OutputPool {
public:
  OutputPool();

  // A ranged array with undefined values. It may outlive the pool.
  vtkSmartPointer<vtkDataArray> NewArray(int vtkType, int components, vtkIdType tuples);

  // Ends the allocations of one output: frees what they did not use, and from now on keeps no more
  // than they took.
  void FinishOutput();

  struct Spares;

private:
  std::shared_ptr<Spares> Spare;
  size_t OutputBytes = 0;
};

} // namespace paraconv

#endif
