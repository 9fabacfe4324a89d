#include "blocks/Batches.h"

namespace paraconv {
namespace {

// A batch is worth a GPU's while, and its buffers stay small beside the field.
constexpr int64_t MostValues = int64_t{1} << 22;

// Boxes in one row along `axis` have the same first four, and follow each other by the fifth.
std::array<int64_t, 5> PlaceAlong(const Box &box, int axis) {
  const int a = (axis + 1) % 3, b = (axis + 2) % 3;
  return {box.begin[a], box.end[a], box.begin[b], box.end[b], box.begin[axis]};
}

bool Continues(const Box &first, const Box &second, int axis) {
  const auto a = PlaceAlong(first, axis), b = PlaceAlong(second, axis);
  return std::equal(a.begin(), a.end() - 1, b.begin()) && second.begin[axis] <= first.end[axis];
}

} // namespace

bool IsSmall(int64_t values) { return values <= MostValues / 8; }

std::vector<Batch> Joined(std::vector<Batch> batches, int components) {
  const auto mayJoin = [&](const Batch &batch) {
    return batch.Members.size() > 1 || IsSmall(Volume(batch.Hull) * components);
  };
  for (int axis = 0; axis < 3; axis++) {
    std::stable_sort(batches.begin(), batches.end(), [&](const Batch &a, const Batch &b) {
      return PlaceAlong(a.Hull, axis) < PlaceAlong(b.Hull, axis);
    });
    std::vector<Batch> rows;
    for (Batch &batch : batches) {
      Batch *last = rows.empty() ? nullptr : &rows.back();
      if (last && mayJoin(*last) && mayJoin(batch) && Continues(last->Hull, batch.Hull, axis) &&
          Volume(Hull(last->Hull, batch.Hull)) * components <= MostValues) {
        last->Hull = Hull(last->Hull, batch.Hull);
        last->Members.insert(last->Members.end(), batch.Members.begin(), batch.Members.end());
      } else {
        rows.push_back(std::move(batch));
      }
    }
    batches = std::move(rows);
  }
  return batches;
}

} // namespace paraconv
