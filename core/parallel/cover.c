/* Whether boxes leave a gap. The box is halved at their faces until each part lies in one of them,
 * so their order does not matter. */
#include "base/box.h"
#include "base/status.h"
#include "paraconv_exchange.h"

#include <stdlib.h>
#include <string.h>

/* Reorders `boxes`, to have those that meet `box` first. */
static bool covers(paraconv_box *boxes, int64_t count, paraconv_box box) {
  int64_t meeting = 0, cut = 0;
  int cut_axis = 0;
  double best = 0; /* the lesser share of the box that the cut leaves */
  for (int64_t i = 0; i < count; i++) {
    const paraconv_box each = boxes[i];
    if (!pc_boxes_meet(&each, &box))
      continue;
    if (pc_box_contains(&each, &box))
      return true;
    boxes[i] = boxes[meeting];
    boxes[meeting++] = each;
    for (int side = 0; side < 6; side++) {
      const int axis = side / 2;
      const int64_t face = side % 2 ? each.end[axis] : each.begin[axis];
      const double below = (double)face - (double)box.begin[axis],
                   above = (double)box.end[axis] - (double)face;
      const double share = (below < above ? below : above) / (below + above);
      if (share > best)
        best = share, cut = face, cut_axis = axis;
    }
  }
  paraconv_box upper = box;
  upper.begin[cut_axis] = box.end[cut_axis] = cut;
  return best > 0 && covers(boxes, meeting, box) && covers(boxes, meeting, upper);
}

paraconv_status paraconv_boxes_cover(const paraconv_box *boxes, int64_t count,
                                     const paraconv_box *box, int32_t *covered,
                                     paraconv_error *error) {
  pc_clear_message(error);
  if (!box || !covered || count < 0 || (count && !boxes))
    return PC_FAIL(error, PARACONV_INVALID, "A cover has a NULL argument or a negative count.");
  *covered = pc_box_empty(box);
  if (*covered || count == 0)
    return PARACONV_OK;
  paraconv_box *own = calloc((size_t)count, sizeof *own);
  if (!own)
    return PC_NO_MEMORY(error, "the list of boxes");
  memcpy(own, boxes, (size_t)count * sizeof *own);
  *covered = covers(own, count, *box);
  free(own);
  return PARACONV_OK;
}
