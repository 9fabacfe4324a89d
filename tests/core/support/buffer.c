/* Lays views out in memory, and watches the bytes around them. */
#include "buffer.h"
#include "device.h"

enum { COMPONENT_AXIS = 3, FILLER = 0x7e };

static void choose_order(layout arrangement, int order[4]) {
  const bool planar = arrangement == PLANAR || arrangement == SEPARATE_ARRAYS;
  for (int i = 0; i < 4; i++)
    order[i] = planar ? i : (i + COMPONENT_AXIS) % 4;
  for (int i = 3; arrangement == SCRAMBLED && i > 0; i--) {
    const int64_t other = random_int(0, i);
    const int moved = order[other];
    order[other] = order[i];
    order[i] = moved;
  }
}

buffer new_buffer(paraconv_type type, paraconv_box box, int64_t components, layout arrangement) {
  buffer b = {.view = {.type = type, .box = box, .components = components}};
  int order[4];
  choose_order(arrangement, order);
  const bool gaps = arrangement == PADDED || arrangement == SCRAMBLED;
  const int64_t start = gaps ? random_int(0, 3) : 0;
  int64_t span = 1;
  b.origin = start;
  for (int i = 0; i < 4; i++) {
    const int axis = order[i];
    const int64_t size = axis == COMPONENT_AXIS ? components : size_of(box, axis);
    const bool reversed = arrangement == SCRAMBLED && one_in(2);
    const int64_t step = span + (gaps && (arrangement == SCRAMBLED || i > 1) && one_in(2));
    *(axis == COMPONENT_AXIS ? &b.view.component_stride : &b.view.stride[axis]) =
        reversed ? -step : step;
    b.origin += reversed ? (size - 1) * step : 0;
    span = step * size;
  }
  b.bytes = (start + span) * TYPES[type].size;
  b.host = memset(scratch(b.bytes, 1), FILLER, (size_t)b.bytes);
  b.view.data = b.host + b.origin * TYPES[type].size;
  return b;
}

int64_t buffer_index(const buffer *b, const int64_t at[3], int64_t component) {
  int64_t index = b->origin + component * b->view.component_stride;
  for (int axis = 0; axis < 3; axis++)
    index += (at[axis] - b->view.box.begin[axis]) * b->view.stride[axis];
  return index;
}

void buffers_submit(buffer *buffers, int64_t count, void *stream) {
  void **staged = SCRATCH(void *, count);
  for (int64_t i = 0; i < count; i++) {
    buffer *b = &buffers[i];
    b->before = memcpy(scratch(b->bytes, 1), b->host, (size_t)b->bytes);
    if (b->view.memory != PARACONV_MEMORY_DEVICE)
      continue;
    b->device = device_allocate(b->bytes);
    b->view.data = b->device + b->origin * TYPES[b->view.type].size;
    staged[i] = device_allocate(b->bytes);
    device_copy(staged[i], b->host, b->bytes, stream);
  }
  if (stream)
    device_delay(stream);
  for (int64_t i = 0; i < count; i++)
    if (staged[i])
      device_copy(buffers[i].device, staged[i], buffers[i].bytes, stream);
}

void buffer_fetch(buffer *b, void *stream) {
  if (!b->device)
    return;
  device_copy(b->host, b->device, b->bytes, stream);
  device_wait(stream);
}

double *buffer_take(buffer *b, paraconv_box box) {
  const int64_t size = TYPES[b->view.type].size;
  double *values = SCRATCH(double, volume_of(box) * b->view.components);
  double *next = values;
  FOR_EACH_SAMPLE(at, box) {
    for (int64_t c = 0; c < b->view.components; c++) {
      const int64_t index = buffer_index(b, at, c);
      *next++ = load_value(b->host, b->view.type, index);
      memcpy(b->host + index * size, b->before + index * size, (size_t)size);
    }
  }
  return values;
}

bool buffer_unchanged(const buffer *b) { return memcmp(b->host, b->before, (size_t)b->bytes) == 0; }
