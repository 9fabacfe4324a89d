#include "blocks/OutputPool.h"

#include "base/pages.h"
#include "blocks/Failure.h"
#include "blocks/RangedArray.h"

#include <map>
#include <mutex>

namespace paraconv {
namespace {

constexpr size_t CacheLine = 64;

} // namespace

Memory Allocate(size_t bytes) {
  void *address = pc_allocate_pages(static_cast<int64_t>(bytes), CacheLine);
  if (!address)
    throw Failure("Out of host memory for an output array of " + std::to_string(bytes) + " bytes.");
  return Memory(address);
}

struct OutputPool::Spares {
  std::multimap<size_t, Memory> BySize;
  size_t Bytes = 0;
  size_t Limit = 0;
};

namespace {

// VTK hands a free function nothing but the pointer, so the way back to its pool is kept here. The
// mutex also guards every pool's spares, since any thread may drop an array's last reference.
struct Loans {
  struct Loan {
    size_t Bytes;
    std::weak_ptr<OutputPool::Spares> Lender;
  };
  std::mutex Mutex;
  std::map<void *, Loan> ByAddress;
};

// Never destroyed: arrays may be freed while the process exits.
Loans &AllLoans() {
  static auto *loans = new Loans;
  return *loans;
}

// VTK calls this when the last array that shares the buffer goes. An array that was resized passes
// memory from malloc instead.
void GiveBack(void *address) noexcept {
  Memory memory(address);
  Loans &loans = AllLoans();
  const std::lock_guard lock(loans.Mutex);
  const auto loan = loans.ByAddress.extract(address);
  const auto spares = loan ? loan.mapped().Lender.lock() : nullptr;
  if (!spares || spares->Bytes + loan.mapped().Bytes > spares->Limit)
    return;
  try {
    spares->BySize.emplace(loan.mapped().Bytes, std::move(memory));
    spares->Bytes += loan.mapped().Bytes;
  } catch (const std::bad_alloc &) {
    spares->Limit = 0;
  }
}

void *Lend(const std::shared_ptr<OutputPool::Spares> &spares, size_t bytes) {
  Loans &loans = AllLoans();
  const std::lock_guard lock(loans.Mutex);
  auto spare = spares->BySize.extract(bytes);
  if (spare)
    spares->Bytes -= bytes;
  Memory memory = spare ? std::move(spare.mapped()) : Allocate(bytes);
  loans.ByAddress[memory.get()] = {bytes, spares};
  return memory.release();
}

} // namespace

OutputPool::OutputPool() : Spare(std::make_shared<Spares>()) {}

vtkSmartPointer<vtkDataArray> OutputPool::NewArray(int vtkType, int components, vtkIdType tuples) {
  auto array = NewRangedArray(vtkType);
  array->SetNumberOfComponents(components);
  if (tuples == 0)
    return array;
  const vtkIdType values = tuples * components;
  const size_t bytes = static_cast<size_t>(values) * array->GetDataTypeSize();
  array->SetVoidArray(Lend(this->Spare, bytes), values, 0,
                      vtkAbstractArray::VTK_DATA_ARRAY_USER_DEFINED);
  array->SetArrayFreeFunction(GiveBack);
  this->OutputBytes += bytes;
  return array;
}

void OutputPool::FinishOutput() {
  const std::lock_guard lock(AllLoans().Mutex);
  *this->Spare = {{}, 0, this->OutputBytes};
  this->OutputBytes = 0;
}

} // namespace paraconv
