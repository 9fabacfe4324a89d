// Turns records into bytes and back, to gather them from all ranks.
//
// A record lists its members once, in `template <class Archive> void Visit(Archive &)`.
#ifndef PARACONV_FILTERS_ARCHIVE_H
#define PARACONV_FILTERS_ARCHIVE_H

#include <array>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

namespace paraconv {

template <bool Reading>
class Archive {
public:
  explicit Archive(std::string &bytes) : Bytes(bytes) {}

  template <class... Values>
  void operator()(Values &...values) {
    (this->Move(values), ...);
  }

private:
  template <class Value>
  void Move(Value &value) {
    if constexpr (std::is_trivially_copyable_v<Value>)
      this->MoveBytes(&value, sizeof value);
    else
      value.Visit(*this);
  }

  void Move(std::string &text) { this->MoveList(text); }

  template <class Value>
  void Move(std::vector<Value> &list) {
    this->MoveList(list);
  }

  template <class Value, size_t Count>
  void Move(std::array<Value, Count> &list) {
    for (Value &value : list)
      this->Move(value);
  }

  template <class List>
  void MoveList(List &list) {
    size_t size = list.size();
    this->Move(size);
    list.resize(size);
    for (auto &value : list)
      this->Move(value);
  }

  void MoveBytes(void *value, size_t size) {
    if constexpr (Reading)
      std::memcpy(value, this->Bytes.data() + this->Cursor, size);
    else
      this->Bytes.append(static_cast<const char *>(value), size);
    this->Cursor += size;
  }

  std::string &Bytes;
  size_t Cursor = 0;
};

} // namespace paraconv

#endif
