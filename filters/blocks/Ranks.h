// The ranks that take part in an update, and all communication between them.
#ifndef PARACONV_FILTERS_RANKS_H
#define PARACONV_FILTERS_RANKS_H

#include "blocks/Archive.h"
#include "blocks/Failure.h"

#include <paraconv_exchange.h>

#include <cstdint>
#include <functional>
#include <memory>

class vtkMultiProcessController;

namespace paraconv {

using HaloBuffers = std::unique_ptr<paraconv_halos, Destroyer<paraconv_halos_destroy>>;

inline HaloBuffers NewHalos(int rank) {
  paraconv_halos *halos = nullptr;
  Call(paraconv_halos_create, rank, &halos);
  return HaloBuffers(halos);
}

// The core's transport over VTK's controller. Together, All and Gather are collective.
class Ranks {
public:
  // With no controller, this process is alone.
  explicit Ranks(vtkMultiProcessController *controller);

  int Rank() const { return this->Table.rank; }
  int Count() const { return this->Table.ranks; }
  const paraconv_transport *Transport() const { return &this->Table; }

  // Runs `step`, which must not communicate. If it throws on any rank, this throws on all, so that
  // none is left waiting.
  void Together(const std::function<void()> &step) const;

  // Whether it holds on every rank.
  bool All(bool holds) const;

  // Every rank's record, on every rank.
  template <class Record>
  std::vector<Record> Gather(Record record) const {
    std::vector<Record> records(this->Table.ranks);
    if (this->Table.ranks == 1) {
      records[0] = std::move(record);
      return records;
    }
    std::string bytes;
    this->Together([&] { Archive<false>{bytes}(record); });
    bytes = this->Concatenate(bytes);
    this->Together([&] {
      Archive<true> archive(bytes);
      for (Record &each : records)
        archive(each);
    });
    return records;
  }

private:
  std::string Concatenate(const std::string &bytes) const;

  paraconv_transport Table;
};

} // namespace paraconv

#endif
