// The ranks that take part in an update, and all communication between them.
#ifndef PARACONV_FILTERS_RANKS_H
#define PARACONV_FILTERS_RANKS_H

#include "blocks/Archive.h"

#include <cstdint>
#include <functional>
#include <memory>

class vtkMultiProcessController;

namespace paraconv {

// Bytes on their way to or from a peer. Two ranks list their messages in the same order.
struct Message {
  int Peer;
  bool Incoming;
  int64_t Size;
  std::shared_ptr<char[]> Data;
};

// Every call but Rank and Count is collective.
class Ranks {
public:
  // With no controller, this process is alone.
  explicit Ranks(vtkMultiProcessController *controller);

  int Rank() const { return this->Self; }
  int Count() const { return this->Size; }

  // Runs `step`, which must not communicate. If it throws on any rank, this throws on all, so that
  // none is left waiting.
  void Together(const std::function<void()> &step) const;

  // Every rank's record, on every rank.
  template <class Record>
  std::vector<Record> Gather(Record record) const {
    std::vector<Record> records(this->Size);
    if (this->Size == 1) {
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

  void Exchange(const std::vector<Message> &messages) const;

private:
  std::string Concatenate(const std::string &bytes) const;

  vtkMultiProcessController *Controller;
  int Self = 0;
  int Size = 1;
};

} // namespace paraconv

#endif
