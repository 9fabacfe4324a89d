/* The search for a byte that strided views share, against marking every byte. */
#include "base/overlap.h"
#include "grid.h"

enum { BYTES = 1 << 14 };

static paraconv_view random_view(char *memory) {
  static const paraconv_type KINDS[] = {PARACONV_UINT8, PARACONV_INT16, PARACONV_FLOAT32,
                                        PARACONV_FLOAT64};
  paraconv_view view = {.type = RANDOM_OF(KINDS),
                        .component_stride = random_int(-9, 9),
                        .components = random_int(1, 3)};
  view.data = memory + BYTES / 2 + random_int(-20, 20) * TYPES[view.type].size;
  for (int axis = 0; axis < 3; axis++) {
    view.box.begin[axis] = random_int(-3, 3);
    view.box.end[axis] = view.box.begin[axis] + random_int(1, 4);
    view.stride[axis] = random_int(-40, 40);
  }
  return view;
}

/* Sets `mark` in the view's bytes, and gives the marks that they had. */
static int paint(const paraconv_view *view, int mark) {
  const int64_t width = TYPES[view->type].size;
  int met = 0;
  FOR_EACH_SAMPLE(at, view->box) {
    char *sample = view->data;
    for (int axis = 0; axis < 3; axis++)
      sample += (at[axis] - view->box.begin[axis]) * view->stride[axis] * width;
    for (int64_t i = 0; i < view->components * width; i++) {
      char *byte = sample + i / width * view->component_stride * width + i % width;
      met |= *byte;
      *byte = (char)(*byte | mark);
    }
  }
  return met;
}

TEST_CASES(overlap, is_found_just_where_a_byte_is_shared, 20000) {
  char *memory = SCRATCH(char, BYTES);
  const paraconv_view a = random_view(memory), b = random_view(memory);
  CHECK(pc_view_overlaps_itself(&a) == (paint(&a, 1) != 0));
  const bool shared = paint(&b, 2) & 1;
  CHECK(pc_views_overlap(&a, &b) == shared && pc_views_overlap(&b, &a) == shared);
}

/* Only addresses are compared, so the array need not exist. */
TEST(overlap, slices_of_a_huge_array_are_told_apart) {
  enum { N = 4096 };
  const paraconv_view whole =
      paraconv_dense_view((void *)(uintptr_t)N, PARACONV_FLOAT32, box_of(N, N, N), 2);
  CHECK(!pc_view_overlaps_itself(&whole));
  paraconv_view left = whole, right = whole;
  left.box.end[0] = right.box.end[0] = N / 2;
  right.data = (float *)whole.data + N;
  CHECK(!pc_views_overlap(&left, &right));
  left.box.end[0]++;
  CHECK(pc_views_overlap(&left, &right));

  paraconv_view first = whole, coarse_second = whole;
  first.components = coarse_second.components = 1;
  coarse_second.data = (float *)whole.data + 1;
  for (int axis = 0; axis < 3; axis++) {
    coarse_second.box.end[axis] /= 3;
    coarse_second.stride[axis] *= 3;
  }
  CHECK(!pc_views_overlap(&first, &coarse_second));
}
