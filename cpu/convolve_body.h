/* The CPU's direct convolutions on one segment of a row, included once for each work type.
 *
 * Buffers are on the stack and sized by the kernel: at most 160 KiB, for the most taps.
 * Expects REAL, WIDE (a type for long totals) and TYPED(name), and undefines them. */

PC_VECTORISED void TYPED(pc_cpu_convert)(const pc_array *array, int64_t offset, int64_t length,
                                         REAL *restrict out) {
  const int64_t stride = array->stride[0];
  switch (array->type) {
#define CONVERT_CASE(name, T) \
  case name: { \
    const T *in = (const T *)array->data + offset; \
    if (stride == 1) \
      for (int64_t i = 0; i < length; i++) \
        out[i] = (REAL)in[i]; \
    else \
      for (int64_t i = 0; i < length; i++) \
        out[i] = (REAL)in[i * stride]; \
    return; \
  }
    PC_EACH_TYPE(CONVERT_CASE)
#undef CONVERT_CASE
  }
}

void TYPED(pc_cpu_read)(const pc_sampler *sampler, pc_segment segment, int component, REAL *out) {
  const pc_array *array = &sampler->array;
  const pc_axis_map *map = &sampler->map[0];
  const pc_image y = pc_look_up(&sampler->map[1], segment.y),
                 z = pc_look_up(&sampler->map[2], segment.z);
  const int64_t row = pc_offset(array, 0, y.index, z.index) + component * array->component_stride;
  const int64_t start = map->start + segment.x;
  const int64_t first = pc_min(pc_max(map->begin - start, 0), segment.length);
  const int64_t last = pc_max(pc_min(map->end - start, segment.length), first);
  const int marks = y.marks + z.marks;
  const REAL wall = (REAL)sampler->wall;
  if (first < last)
    TYPED(pc_cpu_convert)
  (array, row + (start + first - map->begin) * array->stride[0], last - first, out + first);
  for (int64_t i = first; marks && i < last; i++)
    out[i] = PC_PADDED(out[i], marks, wall);
  for (int64_t i = first ? 0 : last; i < segment.length; i = i + 1 == first ? last : i + 1) {
    const pc_image x = pc_look_up(map, segment.x + i);
    out[i] =
        PC_PADDED((REAL)pc_read(array, row + x.index * array->stride[0]), x.marks + marks, wall);
  }
}

/* The taps of output `i` along an axis. */
typedef struct TYPED(span) {
  const REAL *weights;
  int first, count;
} TYPED(span);

static TYPED(span) TYPED(span_at)(const pc_taps *taps, int64_t i) {
  if (!taps->varying)
    return (TYPED(span)){taps->weights, 0, taps->count};
  const REAL *row = (const REAL *)taps->weights + i * (PC_SPAN + taps->count);
  return (TYPED(span)){row + PC_SPAN, (int)row[0], (int)row[1]};
}

static void TYPED(along_x)(const pc_cpu *cpu, const pc_convolution *job, pc_segment at,
                           int component, REAL *out) {
  const pc_taps *taps = &job->taps[0];
  REAL line[at.length + taps->count];
  const REAL *rows[taps->count];
  TYPED(pc_cpu_read)
  (&job->in, (pc_segment){at.x, at.y, at.z, at.length + taps->count - 1}, component, line);
  if (!taps->varying) {
    for (int k = 0; k < taps->count; k++)
      rows[k] = line + k;
    cpu->sums.TYPED(in)(out, at.length, rows, taps->weights, taps->count, 0);
    return;
  }
  for (int64_t i = 0; i < at.length; i++) {
    const TYPED(span) span = TYPED(span_at)(taps, at.x + i);
    WIDE total = 0;
    for (int k = 0; k < span.count; k++)
      total += (WIDE)span.weights[k] * line[i + span.first + k];
    out[i] = (REAL)total;
  }
}

/* The input is an earlier pass's: contiguous rows that need no padding but along this axis. A row
 * outside is the wall, or twice the wall less a row, so the wall's share becomes a bias. */
static void TYPED(across_rows)(const pc_cpu *cpu, const pc_convolution *job, pc_segment at,
                               int component, REAL *out) {
  const int axis = job->taps[1].weights ? 1 : 2;
  const pc_array *array = &job->in.array;
  const int64_t along = axis == 1 ? at.y : at.z;
  const int64_t other = pc_look_up(&job->in.map[3 - axis], axis == 1 ? at.z : at.y).index;
  const REAL *origin = (const REAL *)array->data + pc_look_up(&job->in.map[0], at.x).index +
                       other * array->stride[3 - axis] + component * array->component_stride;
  const TYPED(span) span = TYPED(span_at)(&job->taps[axis], along);
  const REAL *rows[span.count];
  REAL weights[span.count];
  WIDE walls = 0;
  int count = 0;
  for (int k = 0; k < span.count; k++) {
    const pc_image row = pc_look_up(&job->in.map[axis], along + span.first + k);
    if (row.marks)
      walls += (WIDE)span.weights[k] * PC_PADDED(0, row.marks, 1);
    if (pc_is_outside(row.marks) || pc_is_constant(row.marks))
      continue;
    rows[count] = origin + row.index * array->stride[axis];
    weights[count++] = row.marks ? -span.weights[k] : span.weights[k];
  }
  cpu->sums.TYPED(in)(out, at.length, rows, weights, count, (REAL)(walls * job->in.wall));
}

/* The input is padded already. Weights go through the row sum in batches, whose sums add up wide.
 */
static void TYPED(dense)(const pc_cpu *cpu, const pc_convolution *job, pc_segment at, int component,
                         REAL *out) {
  const pc_array *array = &job->in.array;
  const REAL *origin = (const REAL *)array->data + pc_locate(&job->in, at.x, at.y, at.z).index +
                       component * array->component_stride;
  const int width = job->taps[0].count, height = job->taps[1].count;
  const int kernel_rows = height * job->taps[2].count, batch = PARACONV_MAX_TAPS / width;
  const REAL *rows[pc_min(batch, kernel_rows) * width];
  REAL weights[pc_min(batch, kernel_rows) * width];
  WIDE total[at.length];
  for (int first = 0; first < kernel_rows; first += batch) {
    int count = 0;
    for (int r = first; r < kernel_rows && r < first + batch; r++) {
      const REAL *row = origin + pc_offset(array, 0, r % height, r / height);
      for (int k = 0; k < width; k++, count++) {
        rows[count] = row + k;
        weights[count] = ((const REAL *)job->taps[0].weights)[r * job->row_pitch + k];
      }
    }
    cpu->sums.TYPED(in)(out, at.length, rows, weights, count, 0);
    for (int64_t i = 0; kernel_rows > batch && i < at.length; i++)
      out[i] = (REAL)(total[i] = first ? total[i] + out[i] : out[i]);
  }
}

static int TYPED(convolve_segment)(const pc_cpu *cpu, const void *argument, pc_segment at) {
  const pc_convolution *job = argument;
  const bool straight = job->out.stride[0] == 1 && job->out.type == job->type && !job->accumulate &&
                        !job->residual.data && job->gain == 1;
  _Alignas(PC_LINE_BYTES) REAL sums[PC_SEGMENT];
  int flags = 0;
  for (int c = 0; c < job->components; c++) {
    const int64_t offset = pc_offset(&job->out, at.x, at.y, at.z) + c * job->out.component_stride;
    (job->dense ? TYPED(dense)
     : job->taps[0].weights
         ? TYPED(along_x)
         : TYPED(across_rows))(cpu, job, at, c, straight ? (REAL *)job->out.data + offset : sums);
    if (!straight)
      flags |= TYPED(pc_cpu_finish)(cpu, job, &(const pc_target){at, c, 1, false}, sums, NULL);
  }
  return flags;
}

#undef REAL
#undef WIDE
#undef TYPED
