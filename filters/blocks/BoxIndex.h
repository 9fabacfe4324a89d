// Finds which of many boxes meet some others.
#ifndef PARACONV_FILTERS_BOX_INDEX_H
#define PARACONV_FILTERS_BOX_INDEX_H

#include "base/box_tree.h"
#include "blocks/Box.h"

#include <vector>

namespace paraconv {

class BoxIndex {
public:
  BoxIndex() = default;

  // Of boxOf(0) to boxOf(count - 1).
  template <class BoxOf>
  BoxIndex(size_t count, BoxOf boxOf) {
    for (size_t i = 0; i < count; i++)
      if (const Box box = boxOf(i); !IsEmpty(box))
        this->Nodes.push_back({box, static_cast<int64_t>(i), {}, 0});
    pc_box_tree_build(this->Nodes.data(), static_cast<int64_t>(this->Nodes.size()));
  }

  // Whether test(i) holds for a box that meets `box`.
  template <class Test>
  bool Any(const Box &box, Test test) const {
    const pc_box_visitor visit = [](void *user, int64_t i) -> bool {
      return (*static_cast<Test *>(user))(static_cast<size_t>(i));
    };
    return pc_box_tree_search(this->Nodes.data(), static_cast<int64_t>(this->Nodes.size()), &box,
                              INT64_MAX, visit, &test) < INT64_MAX;
  }

  // In their order.
  std::vector<size_t> Meeting(const std::vector<Box> &boxes) const {
    std::vector<size_t> found;
    for (const Box &box : boxes)
      this->Any(box, [&](size_t i) { return found.push_back(i), false; });
    std::sort(found.begin(), found.end());
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }

private:
  std::vector<pc_box_node> Nodes;
};

} // namespace paraconv

#endif
