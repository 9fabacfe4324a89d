/* Maps on the CPU: operands become planar rows of doubles, which the map's vector loop takes. */
#include "cpu.h"

/* A map costs about this many taps for each of its rows. */
enum { ROW_COST = 8 };

static void fill(double *row, int64_t length, double value) {
  for (int64_t i = 0; i < length; i++)
    row[i] = value;
}

/* The samples of a segment, from `first` to `last` - 1, that need no folding along x. */
typedef struct run {
  int64_t first, last;
} run;

static run unfolded_run(const pc_axis_map *map, pc_segment at) {
  const int64_t first = pc_min(pc_max(map->begin - map->start - at.x, 0), at.length);
  return (run){first, pc_max(pc_min(map->end - map->start - at.x, at.length), first)};
}

/* The stored values of one component, whatever the boundary makes of them. */
static void read_stored(const pc_sampler *from, pc_segment at, int64_t offset, double *row) {
  const pc_array *array = &from->array;
  const run inner = unfolded_run(&from->map[0], at);
  if (inner.first < inner.last)
    pc_cpu_convert_double(array, offset + pc_locate(from, at.x + inner.first, at.y, at.z).index,
                          inner.last - inner.first, row + inner.first);
  for (int64_t i = inner.first ? 0 : inner.last; i < at.length;
       i = i + 1 == inner.first ? inner.last : i + 1)
    row[i] = pc_read(array, offset + pc_locate(from, at.x + i, at.y, at.z).index);
}

/* Turns stored values into what PC_VALUE or PC_ABSENT reads. */
PC_VECTORISED static void interpret(const pc_reader *reader, pc_masking masking, pc_segment at,
                                    double *row) {
  const pc_sampler *from = &reader->from;
  const bool value = reader->reading == PC_VALUE;
  if (reader->marked)
    for (int64_t i = 0; i < at.length; i++)
      row[i] = pc_unmarked(&masking.marks, row[i]);
  if (!value && from->array.data)
    for (int64_t i = 0; i < at.length; i++)
      row[i] = (int)row[i] & (int)masking.blank_bits ? 1 : 0;
  if (reader->inside)
    return;
  const int marks = pc_look_up(&from->map[1], at.y).marks + pc_look_up(&from->map[2], at.z).marks;
  const run inner = marks ? (run){at.length, at.length} : unfolded_run(&from->map[0], at);
  for (int64_t i = inner.first ? 0 : inner.last; i < at.length;
       i = i + 1 == inner.first ? inner.last : i + 1) {
    const int all = marks + pc_look_up(&from->map[0], at.x + i).marks;
    row[i] = value ? PC_PADDED(row[i], all, from->wall) : pc_is_absent(all, row[i] != 0);
  }
}

PC_VECTORISED static void add_difference(double *restrict sum, const double *restrict there,
                                         const double *restrict centre, double coefficient,
                                         int64_t length) {
  for (int64_t i = 0; i < length; i++)
    sum[i] += coefficient * (there[i] - centre[i]);
}

/* One component's derivatives along the three axes. Along x, a run ends where its coefficients do.
 */
static void read_gradient(const pc_map_call *call, const pc_sampler *from, pc_segment at,
                          int64_t offset, double (*rows)[PC_ROW]) {
  double centre[PC_ROW], there[PC_ROW];
  read_stored(from, at, offset, centre);
  for (int axis = 0; axis < 3; axis++) {
    const pc_axis_rows *along = &call->differences[axis];
    fill(rows[axis], at.length, 0);
    for (int64_t first = 0, length = 0; first < at.length; first += length) {
      const int64_t index = axis == 0 ? at.x + first : axis == 1 ? at.y : at.z;
      const double *row = pc_difference_row(along, index);
      length = axis > 0 ? at.length
               : along->uniform && along->start + index >= along->rim
                   ? pc_max(1, pc_min(at.length - first,
                                      along->size - along->rim - along->start - index))
                   : 1;
      for (int k = 0; k < (int)row[1]; k++) {
        const int step = (int)row[0] + k;
        if (step == 0)
          continue;
        const pc_segment moved = {at.x + first + (axis == 0 ? step : 0),
                                  at.y + (axis == 1 ? step : 0), at.z + (axis == 2 ? step : 0),
                                  length};
        read_stored(from, moved, offset, there);
        add_difference(rows[axis] + first, there, centre + first, row[2 + k], length);
      }
    }
  }
}

static void read_operand(const pc_map_call *call, int operand, int group, pc_segment at,
                         double (*rows)[PC_ROW]) {
  const pc_reader *reader = &call->reads[operand];
  const pc_array *array = &reader->from.array;
  const int each = reader->reading == PC_GRADIENT ? 3 : 1;
  for (int c = 0; c * each < call->map->reads[operand]; c++, rows += each) {
    const int64_t offset = group * reader->group_stride + c * array->component_stride;
    if (reader->reading == PC_GRADIENT)
      read_gradient(call, &reader->from, at, offset, rows);
    else if (array->data)
      read_stored(&reader->from, at, offset, *rows);
    else
      fill(*rows, at.length, 0);
    if (reader->reading == PC_VALUE || reader->reading == PC_ABSENT)
      interpret(reader, call->masking, at, *rows);
  }
}

/* Whether an operand is the same for all samples. */
static bool is_constant(const pc_reader *reader) {
  return !reader->from.array.data && (reader->reading != PC_ABSENT || reader->inside);
}

static int count_rows(const int *widths, int operands) {
  int rows = 0;
  for (int i = 0; i < operands; i++)
    rows += widths[i];
  return rows;
}

static int map_rows(const pc_cpu *cpu, const pc_map_call *call, int group, pc_segment at,
                    double (*in)[PC_ROW], double (*out)[PC_ROW]) {
  const pc_map *map = call->map;
  for (int i = 0, row = 0; i < PC_MOST_READS && map->reads[i]; row += map->reads[i++])
    if (!is_constant(&call->reads[i]))
      read_operand(call, i, group, at, in + row);
  int flags = map->on_rows(call->settings, (const double(*)[PC_ROW])in, out, group, (int)at.length);
  for (int i = 0; i < PC_MOST_WRITES; out += map->writes[i++]) {
    const pc_array *to = &call->writes[i].to;
    const int64_t offset = pc_offset(to, at.x, at.y, at.z) + group * call->writes[i].group_stride;
    for (int c = 0; c < map->writes[i] && to->data; c++)
      flags |=
          cpu->sums.write_double(to, offset + c * to->component_stride, at.length, out[c], false);
  }
  return flags;
}

static int map_segment(const pc_cpu *cpu, const void *argument, pc_segment segment) {
  const pc_map_call *call = argument;
  const pc_map *map = call->map;
  const int reads = count_rows(map->reads, PC_MOST_READS);
  _Alignas(64) double rows[reads + count_rows(map->writes, PC_MOST_WRITES)][PC_ROW];
  for (int i = 0, row = 0; i < PC_MOST_READS; i++)
    for (int c = 0; c < map->reads[i]; c++, row++)
      if (is_constant(&call->reads[i]))
        fill(rows[row], pc_min(PC_ROW, segment.length), call->reads[i].reading == PC_FACTOR);
  int flags = 0;
  for (int64_t x = 0; x < segment.length; x += PC_ROW)
    for (int group = 0; group < call->groups; group++)
      flags |= map_rows(
          cpu, call, group,
          (pc_segment){segment.x + x, segment.y, segment.z, pc_min(PC_ROW, segment.length - x)},
          rows, rows + reads);
  return flags;
}

/* The copy that stages a stencil's input need not pass through doubles. */
static int copy_segment(const pc_cpu *cpu, const void *argument, pc_segment at) {
  (void)cpu;
  const pc_map_call *call = argument;
  const pc_array *to = &call->writes[0].to;
  for (int c = 0; c < call->groups; c++) {
    const int64_t offset = pc_offset(to, at.x, at.y, at.z) + c * to->component_stride;
    if (to->type == PARACONV_FLOAT32)
      pc_cpu_read_float(&call->reads[0].from, at, c, (float *)to->data + offset);
    else
      pc_cpu_read_double(&call->reads[0].from, at, c, (double *)to->data + offset);
  }
  return 0;
}

paraconv_status pc_cpu_map(pc_lane *lane, const pc_map_call *call, paraconv_error *error) {
  if (call->map == &pc_copy_map)
    return pc_cpu_for_segments(lane, call->size, call->groups, copy_segment, call, error);
  const int64_t cost =
      (int64_t)ROW_COST * call->groups * count_rows(call->map->reads, PC_MOST_READS);
  return pc_cpu_for_segments(lane, call->size, cost, map_segment, call, error);
}
