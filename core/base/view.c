/* Views of fields: addresses within them, and copies between them on the host. */
#include "base/view.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

int64_t paraconv_type_size(paraconv_type type) {
  switch (type) {
#define SIZE_CASE(name, T) \
  case name: \
    return sizeof(T);
    PC_EACH_TYPE(SIZE_CASE)
#undef SIZE_CASE
  }
  return 0;
}

paraconv_view paraconv_dense_view(void *data, paraconv_type type, paraconv_box box,
                                  int64_t components) {
  paraconv_view view = {
      .data = data, .type = type, .box = box, .component_stride = 1, .components = components};
  /* Unsigned, as the box is not checked until the view is used. */
  uint64_t stride = (uint64_t)components;
  for (int axis = 0; axis < 3; axis++) {
    view.stride[axis] = (int64_t)stride;
    stride *= (uint64_t)box.end[axis] - (uint64_t)box.begin[axis];
  }
  return view;
}

paraconv_view pc_view_components(const paraconv_view *view, int64_t first, int64_t count) {
  paraconv_view part = *view;
  part.data = (char *)view->data + (first - view->first_component) * view->component_stride *
                                       paraconv_type_size(view->type);
  part.first_component = first;
  part.components = count;
  return part;
}

paraconv_view pc_view_part(const paraconv_view *view, const paraconv_box *box, int64_t first,
                           int64_t count) {
  const paraconv_view cropped = pc_view_crop(view, box);
  return pc_view_components(&cropped, first, count);
}

pc_array pc_view_array(const paraconv_view *view) {
  return (pc_array){view->data,
                    view->type,
                    {view->stride[0], view->stride[1], view->stride[2]},
                    view->component_stride};
}

int64_t pc_view_bytes(const paraconv_view *view) {
  return pc_box_volume(&view->box) * view->components * paraconv_type_size(view->type);
}

/* How many leading axes form one run of memory together with the components; -1 if not even they
 * do. */
static int dense_axes(const paraconv_view *view) {
  if (view->components > 1 && view->component_stride != 1)
    return -1;
  int64_t run = view->components;
  for (int axis = 0; axis < 3; axis++) {
    const int64_t size = pc_box_size(&view->box, axis);
    if (size > 1 && view->stride[axis] != run)
      return axis;
    run *= size;
  }
  return 3;
}

bool pc_view_is_dense(const paraconv_view *view) { return dense_axes(view) == 3; }

static inline __attribute__((always_inline)) void copy_strided(char *out, const char *in,
                                                               const paraconv_view *from,
                                                               const paraconv_view *to,
                                                               int64_t width) {
  for (int64_t x = 0, size = pc_box_size(&from->box, 0); x < size; x++)
    for (int64_t c = 0; c < from->components; c++)
      memcpy(out + (x * to->stride[0] + c * to->component_stride) * width,
             in + (x * from->stride[0] + c * from->component_stride) * width, (size_t)width);
}

/* An ordinary store first reads its line from memory, which doubles the traffic of a large copy. */
static void *stream_bytes(void *to, const void *from, size_t bytes) {
  size_t done = 0;
#ifdef __SSE2__
  enum { LINE = 64, WORTHWHILE = 8 * LINE };
  if (bytes >= WORTHWHILE) {
    done = -(uintptr_t)to % LINE;
    memcpy(to, from, done);
    for (; done + LINE <= bytes; done += LINE)
      for (size_t i = done; i < done + LINE; i += sizeof(__m128i))
        _mm_stream_si128((__m128i *)((char *)to + i),
                         _mm_loadu_si128((const __m128i *)((const char *)from + i)));
  }
#endif
  return memcpy((char *)to + done, (const char *)from + done, bytes - done);
}

static void copy_view(const paraconv_view *from, const paraconv_view *to,
                      void *(*copy_run)(void *, const void *, size_t)) {
  const int64_t width = paraconv_type_size(from->type);
  const int merged = (int)pc_min(dense_axes(from), dense_axes(to));
  int64_t run = from->components * width, size[3];
  for (int axis = 0; axis < 3; axis++) {
    size[axis] = axis < merged ? 1 : pc_box_size(&from->box, axis);
    run *= axis < merged ? pc_box_size(&from->box, axis) : 1;
  }
  for (int64_t z = 0; z < size[2]; z++)
    for (int64_t y = 0; y < size[1]; y++) {
      const char *in =
          (const char *)from->data + (y * from->stride[1] + z * from->stride[2]) * width;
      char *out = (char *)to->data + (y * to->stride[1] + z * to->stride[2]) * width;
      if (merged > 0)
        copy_run(out, in, (size_t)run);
      else if (width == 1) /* a constant width makes each memcpy one move */
        copy_strided(out, in, from, to, 1);
      else if (width == 2)
        copy_strided(out, in, from, to, 2);
      else if (width == 4)
        copy_strided(out, in, from, to, 4);
      else
        copy_strided(out, in, from, to, 8);
    }
}

void pc_view_copy(const paraconv_view *from, const paraconv_view *to) {
  copy_view(from, to, memcpy);
}

void pc_view_stream(const paraconv_view *from, const paraconv_view *to) {
  copy_view(from, to, stream_bytes);
#ifdef __SSE2__
  _mm_sfence();
#endif
}

bool pc_views_share(paraconv_view *a, paraconv_view *b) {
  const paraconv_box box = pc_box_intersection(&a->box, &b->box);
  const int64_t first = pc_max(a->first_component, b->first_component);
  const int64_t end =
      pc_min(a->first_component + a->components, b->first_component + b->components);
  if (pc_box_empty(&box) || end <= first)
    return false;
  *a = pc_view_part(a, &box, first, end - first);
  *b = pc_view_part(b, &box, first, end - first);
  return true;
}
