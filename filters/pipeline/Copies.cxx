#include "pipeline/Copies.h"

namespace paraconv {

void Copies::Add(Views source, vtkDataArray *array, const Box &box, vtkObjectBase *holder) {
  if (!IsEmpty(box))
    this->Waiting.push_back(
        {std::move(source), DenseView(array, box), array, holder, RoomForRanges(array)});
}

paraconv_view Copies::Stage(Views source, const Box &box, paraconv_type type, int components) {
  this->Waiting.push_back({std::move(source), this->NewBuffer(box, type, components), {}, {}, {}});
  return this->Waiting.back().Target;
}

void Copies::Run() {
  std::vector<paraconv_copy> copies;
  copies.reserve(this->Waiting.size());
  for (Entry &entry : this->Waiting)
    copies.push_back({FieldOf(entry.Source), entry.Target,
                      entry.Found.empty() ? nullptr : entry.Found.data(), nullptr, 0});
  if (!copies.empty())
    this->Library.Copy(copies);
  for (Entry &entry : this->Waiting)
    if (entry.Array)
      SetRanges(entry.Array, std::move(entry.Found));
  this->Waiting.clear();
}

paraconv_view Copies::NewBuffer(const Box &box, paraconv_type type, int components) {
  if (this->BuffersInUse == this->Buffers.size())
    this->Buffers.emplace_back();
  Buffer &buffer = this->Buffers[this->BuffersInUse++];
  // With room to spare, as batches differ by their halos.
  if (const size_t bytes = Volume(box) * components * paraconv_type_size(type);
      bytes > buffer.Bytes)
    buffer = {Allocate(bytes + bytes / 4), bytes + bytes / 4};
  return paraconv_dense_view(buffer.Address.get(), type, box, components);
}

} // namespace paraconv
