/* Whether strided views have a byte in common.
 *
 * Counting up from one view's first byte and down from the other's last, they meet just if whole
 * numbers of their strides, and of bytes within a value, add up to the distance between the two. */
#include "base/overlap.h"

#include <stdlib.h>

/* Slices of one array take a few tries for each axis, or one for each row where their steps differ.
 * This many take some milliseconds. */
enum { MOST_TRIES = 1 << 20, AXES = 4 };

/* Up to `most` steps of `stride` bytes. */
typedef struct term {
  int64_t stride, most;
  int64_t reach, divisor; /* of this term and those after it: their largest sum, and their gcd */
} term;

typedef struct search {
  term terms[2 * AXES + 1]; /* by falling stride, and then zeros */
  int count;
  int64_t slack; /* what the bytes within two values can add */
  int64_t tries;
} search;

static int64_t length_of(const paraconv_view *view, int axis) {
  return axis < 3 ? pc_box_size(&view->box, axis) : view->components;
}

static int64_t stride_of(const paraconv_view *view, int axis) {
  return length_of(view, axis) == 1 ? 0
                                    : (axis < 3 ? view->stride[axis] : view->component_stride) *
                                          paraconv_type_size(view->type);
}

static void add_term(search *state, int64_t stride, int64_t most) {
  int at = 0;
  while (state->terms[at].stride > stride)
    at++;
  if (state->terms[at].stride != stride) {
    for (int i = state->count++; i > at; i--)
      state->terms[i] = state->terms[i - 1];
    state->terms[at] = (term){.stride = stride};
  }
  state->terms[at].most += most;
}

/* Gives the address of the view's first byte, or of its last. */
static uintptr_t add_view(search *state, const paraconv_view *view, bool last) {
  const int64_t within = paraconv_type_size(view->type) - 1;
  int64_t offset = last ? within : 0;
  state->slack += within;
  for (int axis = 0; axis < AXES; axis++) {
    const int64_t stride = stride_of(view, axis), most = length_of(view, axis) - 1;
    if (stride != 0)
      add_term(state, llabs(stride), most);
    offset += (stride > 0) == last ? stride * most : 0;
  }
  return (uintptr_t)view->data + (uintptr_t)offset;
}

static int64_t gcd(int64_t a, int64_t b) { return b ? gcd(b, a % b) : a; }

static bool adds_up(search *state, const term *next, int64_t distance) {
  if (next->stride == 0)
    return distance <= state->slack;
  if (distance % next->divisor > state->slack)
    return false;
  const int64_t least =
      pc_ceil_div(pc_max(distance - next[1].reach - state->slack, 0), next->stride);
  for (int64_t steps = pc_min(next->most, distance / next->stride); steps >= least; steps--)
    if (++state->tries > MOST_TRIES || adds_up(state, next + 1, distance - steps * next->stride))
      return true;
  return false;
}

bool pc_views_overlap(const paraconv_view *a, const paraconv_view *b) {
  search state = {0};
  const uintptr_t first = add_view(&state, a, false), last = add_view(&state, b, true);
  for (int i = state.count - 1; i >= 0; i--) {
    term *each = &state.terms[i];
    each->reach = each[1].reach + each->stride * each->most;
    each->divisor = gcd(each->stride, each[1].divisor);
  }
  return first <= last && last - first <= (uintptr_t)(state.terms[0].reach + state.slack) &&
         adds_up(&state, state.terms, (int64_t)(last - first));
}

static void set_length(paraconv_view *view, int axis, int64_t length) {
  if (axis < 3)
    view->box.end[axis] = view->box.begin[axis] + length;
  else
    view->components = length;
}

/* Only the difference of two indices matters, so the first slice along an axis stands for all. */
bool pc_view_overlaps_itself(const paraconv_view *view) {
  paraconv_view slice = *view;
  for (int axis = 0; axis < AXES; axis++) {
    if (length_of(view, axis) == 1)
      continue;
    paraconv_view rest = slice;
    rest.data = (char *)view->data + stride_of(view, axis);
    set_length(&rest, axis, length_of(view, axis) - 1);
    set_length(&slice, axis, 1);
    if (pc_views_overlap(&slice, &rest))
      return true;
  }
  return false;
}
