/* Finds which of many boxes meet another, in logarithmic time. It is all inline, so that the VTK
 * layer shares it.
 *
 * The tree lies in one array: the middle node of each range stands for that range, and has the
 * boxes with lower centres along the range's widest axis before it. */
#ifndef PARACONV_BOX_TREE_H
#define PARACONV_BOX_TREE_H

#include "base/box.h"

typedef struct pc_box_node {
  paraconv_box box; /* the caller sets these two */
  int64_t index;
  paraconv_box hull; /* of the node's range */
  int64_t least;     /* index in that range */
} pc_box_node;

static inline int64_t pc_box_middle(const paraconv_box *box, int axis) {
  return box->begin[axis] / 2 + box->end[axis] / 2;
}

/* Hoare's selection. */
static inline void pc_box_tree_halve(pc_box_node *nodes, int64_t count, int axis) {
  for (int64_t low = 0, high = count - 1; low < high;) {
    const int64_t pivot = pc_box_middle(&nodes[count / 2].box, axis);
    int64_t i = low, j = high;
    while (i <= j) {
      while (pc_box_middle(&nodes[i].box, axis) < pivot)
        i++;
      while (pc_box_middle(&nodes[j].box, axis) > pivot)
        j--;
      if (i > j)
        break;
      const pc_box_node lower = nodes[j];
      nodes[j--] = nodes[i];
      nodes[i++] = lower;
    }
    low = j < count / 2 ? i : low;
    high = count / 2 < i ? j : high;
  }
}

/* NOLINTNEXTLINE(misc-no-recursion): each level halves the range. */
static inline void pc_box_tree_build(pc_box_node *nodes, int64_t count) {
  if (count == 0)
    return;
  paraconv_box hull = nodes->box;
  int64_t least = nodes->index, spread = -1;
  int widest = 0;
  for (int axis = 0; axis < 3; axis++) {
    int64_t low = pc_box_middle(&nodes->box, axis), high = low;
    for (const pc_box_node *node = nodes; node < nodes + count; node++) {
      hull.begin[axis] = pc_min(hull.begin[axis], node->box.begin[axis]);
      hull.end[axis] = pc_max(hull.end[axis], node->box.end[axis]);
      low = pc_min(low, pc_box_middle(&node->box, axis));
      high = pc_max(high, pc_box_middle(&node->box, axis));
      least = pc_min(least, node->index);
    }
    if (high / 2 - low / 2 >= spread)
      spread = high / 2 - low / 2, widest = axis;
  }
  pc_box_tree_halve(nodes, count, widest);
  nodes[count / 2].hull = hull;
  nodes[count / 2].least = least;
  pc_box_tree_build(nodes, count / 2);
  pc_box_tree_build(nodes + count / 2 + 1, count - count / 2 - 1);
}

/* Returning true takes the index as the search's new bound. */
typedef bool (*pc_box_visitor)(void *user, int64_t index);

/* Visits, in no order, the boxes that meet `box` and have an index below the bound, and returns
 * the last bound. So that is the first box that the visitor accepts, if there is one. */
/* NOLINTNEXTLINE(misc-no-recursion): each level halves the range. */
static inline int64_t pc_box_tree_search(const pc_box_node *nodes, int64_t count,
                                         const paraconv_box *box, int64_t bound,
                                         pc_box_visitor visit, void *user) {
  for (; count > 0; nodes += count / 2 + 1, count -= count / 2 + 1) {
    const pc_box_node *node = &nodes[count / 2];
    if (node->least >= bound || !pc_boxes_meet(&node->hull, box))
      break;
    bound = pc_box_tree_search(nodes, count / 2, box, bound, visit, user);
    if (node->index < bound && pc_boxes_meet(&node->box, box) && visit(user, node->index))
      bound = node->index;
  }
  return bound;
}

#endif
