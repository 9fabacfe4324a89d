/* The march through one strip, included once for each work type.
 *
 * Expects REAL, WIDE (a type for long totals) and TYPED(name), and undefines them. */

/* The latest rows or planes along an axis. Number i lies in slot i modulo the slots, and the slots
 * are listed twice, so that any window of them is contiguous. */
typedef struct TYPED(ring) {
  REAL *slots[2 * (PC_MARCH_MOST_TAPS + PC_GROUP)];
  int marks[2 * (PC_MARCH_MOST_TAPS + PC_GROUP)];
  int64_t marked; /* the number of the latest with marks, or -1 */
  double wall;    /* as the axes before have scaled it */
} TYPED(ring);

typedef struct TYPED(strip) {
  const march *plan;
  const pc_cpu *cpu;
  const paraconv_box *box;
  int component;
  pc_findings *found;
  double range[2]; /* that `found` holds */

  pc_array in;
  int64_t samples;     /* of an output row */
  int64_t values;      /* that the loops make of a row, in all its layers */
  int64_t first, last; /* the samples of a line that need no folding */
  int64_t origin;      /* of sample `first`, in the input's row */
  border borders[PC_SEGMENT + PC_MARCH_MOST_TAPS]; /* a whole line may lie beyond the domain */
  int border_count;
  bool marked; /* any of them */

  REAL *line, *sums;
  TYPED(ring) rings[3];
} TYPED(strip);

PC_VECTORISED static void TYPED(split)(const pc_masking *mask, REAL *restrict values,
                                       REAL *restrict valid, int64_t length) {
  const REAL marker = (REAL)mask->marks.marker, tolerance = (REAL)mask->marks.tolerance;
  const REAL least = (REAL)mask->marks.least, most = (REAL)mask->marks.most;
  const int all = !mask->drop_nan;
  for (int64_t i = 0; i < length; i++) {
    const int counts = all | PC_IS_VALID(values[i], marker, tolerance, least, most);
    valid[i] = counts ? 1 : 0;
    values[i] = counts ? values[i] : 0;
  }
}

PC_VECTORISED static int TYPED(any_beyond)(const REAL *row, int64_t length, REAL least, REAL most,
                                           bool or_nan) {
  __typeof__(PC_BITS(least)) any = 0;
  for (int64_t i = 0; or_nan && i < length; i++)
    any |= -(__typeof__(any))!((row[i] >= least) & (row[i] <= most));
  for (int64_t i = 0; !or_nan && i < length; i++)
    any |= -(__typeof__(any))((row[i] < least) | (row[i] > most));
  return any != 0;
}

/* Most lines hold nothing that those before them did not, which is cheaper to see than to scan. */
static void TYPED(survey)(TYPED(strip) * s, int64_t length) {
  const pc_convolution *job = s->plan->job;
  if (!pc_any_marks(job->survey) &&
      !TYPED(any_beyond)(s->line, length, (REAL)s->range[0], (REAL)s->range[1],
                         job->survey_flags & ~s->found->flags & PC_FOUND_NAN))
    return;
  s->found->flags |=
      TYPED(pc_cpu_scan_row)(s->line, length, job->survey, job->survey_flags, s->found);
  pc_range_found(s->found, s->range);
}

/* Applies a sample's marks to its values in the line. */
PC_INLINE void TYPED(pad)(const TYPED(strip) * s, int64_t position, int marks) {
  const march *plan = s->plan;
  const double wall = plan->job->in.wall;
  REAL *value = s->line + position;
  for (int c = 0; c < plan->width; c++, value++) {
    if (!plan->job->mask) {
      *value = PC_PADDED(*value, marks, (REAL)wall);
      continue;
    }
    REAL *valid = value + plan->line;
    *valid = pc_is_outside(marks) ? 0 : pc_is_constant(marks) ? 1 : *valid;
    *value = *valid == 0 ? 0 : (REAL)PC_PADDED((double)*value, marks, wall);
  }
}

/* Fills the line from the input's row at `offset`, whose own `marks` only a mask applies here. */
static void TYPED(read_line)(TYPED(strip) * s, int64_t offset, int marks) {
  const march *plan = s->plan;
  const pc_convolution *job = plan->job;
  const int width = plan->width;
  const int64_t samples = s->samples + job->taps[0].count - 1;
  s->cpu->sums.TYPED(read)(&s->in, offset + s->origin, (s->last - s->first) * width,
                           s->line + s->first * width);
  const border *const borders = s->borders, *const end = borders + s->border_count;
  for (int c = 0; c < width; c++) {
    REAL *line = s->line + c;
    for (const border *at = borders; at < end; at++)
      line[at->position] =
          at->twin >= 0 ? line[at->twin] : (REAL)pc_read(&s->in, offset + at->offset + c);
  }
  if (job->survey)
    TYPED(survey)(s, samples * width);
  if (job->mask)
    TYPED(split)(job->mask, s->line, s->line + plan->line, samples * width);
  for (int64_t i = s->first; marks && i < s->last; i++)
    TYPED(pad)(s, i * width, marks);
  for (const border *at = borders; (marks || s->marked) && at < end; at++)
    if (at->marks + marks)
      TYPED(pad)(s, at->position, at->marks + marks);
}

/* The offset and the marks of a row of the strip's input. */
PC_INLINE pc_image TYPED(row_at)(const TYPED(strip) * s, int64_t y, int64_t z) {
  const pc_axis_map *map = s->plan->job->in.map;
  const pc_image j = pc_look_up(&map[1], s->box->begin[1] + y),
                 k = pc_look_up(&map[2], s->box->begin[2] + z);
  return (pc_image){pc_offset(&s->in, 0, j.index, k.index) + s->component * s->in.component_stride,
                    j.marks + k.marks};
}

/* The input that is read a few rows after this one. */
PC_INLINE pc_ahead TYPED(ahead_of)(const TYPED(strip) * s, int64_t y, int64_t z) {
  const pc_taps *taps = s->plan->job->taps;
  const int64_t rows = pc_box_size(s->box, 1) + taps[1].count - 1;
  y += pc_min(AHEAD, rows);
  if (y >= rows)
    y -= rows, z++;
  if (z >= pc_box_size(s->box, 2) + taps[2].count - 1 || s->in.stride[0] != 1)
    return (pc_ahead){0};
  const int64_t size = pc_size_of(s->in.type);
  const char *first = (const char *)s->in.data + (TYPED(row_at)(s, y, z).index + s->origin) * size;
  return (pc_ahead){first - (uintptr_t)first % PC_LINE_BYTES,
                    first + (s->last - s->first) * s->plan->width * size};
}

static void TYPED(filter_row)(TYPED(strip) * s, int64_t y, int64_t z, REAL *out) {
  const march *plan = s->plan;
  const pc_taps *taps = &plan->job->taps[0];
  const pc_image row = TYPED(row_at)(s, y, z);
  TYPED(read_line)(s, row.index, plan->job->mask ? row.marks : 0);
  pc_ahead ahead = TYPED(ahead_of)(s, y, z);
  for (int layer = 0; layer < plan->layers; layer++)
    s->cpu->sums.TYPED(along)(out + layer * plan->layer, s->samples * plan->width,
                              s->line + layer * plan->line, plan->width, taps->weights, taps->count,
                              &ahead);
  for (; ahead.next < ahead.end; ahead.next += PC_LINE_BYTES)
    __builtin_prefetch(ahead.next, 0, 2);
}

/* The slot for row or plane `number`, or NULL if the boundary leaves nothing of it to filter. */
static REAL *TYPED(take_slot)(TYPED(strip) * s, int axis, int64_t number) {
  const pc_convolution *job = s->plan->job;
  TYPED(ring) *ring = &s->rings[axis];
  const int slots = s->plan->slots[axis], slot = (int)number % slots;
  const int marks =
      job->mask ? 0 : pc_look_up(&job->in.map[axis], s->box->begin[axis] + number).marks;
  ring->marks[slot] = ring->marks[slot + slots] = marks;
  ring->marked = marks ? number : number ? ring->marked : -1;
  return pc_is_outside(marks) || pc_is_constant(marks) ? NULL : ring->slots[slot];
}

/* Filters `count` rows along an axis, from `number` on and `offset` into the slots. A row with
 * marks is the wall, or twice the wall less a row, so the wall's share becomes a bias. */
static void TYPED(across)(const TYPED(strip) * s, int axis, int64_t number, int count,
                          int64_t offset, REAL *out) {
  const TYPED(ring) *ring = &s->rings[axis];
  const int taps = s->plan->job->taps[axis].count, slot = (int)number % s->plan->slots[axis];
  const REAL *given = s->plan->job->taps[axis].weights;
  if (count == PC_GROUP && ring->marked < number) {
    s->cpu->sums.TYPED(across)(out, s->plan->row, s->values,
                               (const REAL *const *)ring->slots + slot, offset, given, taps);
    return;
  }
  for (int r = 0; r < count; r++) {
    const REAL *rows[PC_MARCH_MOST_TAPS];
    REAL weights[PC_MARCH_MOST_TAPS];
    WIDE walls = 0;
    int used = 0, any = 0;
    for (int k = 0; k < taps; k++) {
      const int marks = ring->marks[slot + r + k];
      any |= marks;
      if (marks)
        walls += (WIDE)given[k] * PC_PADDED(0, marks, 1);
      if (pc_is_outside(marks) || pc_is_constant(marks))
        continue;
      rows[used] = ring->slots[slot + r + k] + offset;
      weights[used++] = marks ? -given[k] : given[k];
    }
    /* Only minus zero leaves every sum as it is. */
    s->cpu->sums.TYPED(in)(out + r * s->plan->row, s->values, rows, weights, used,
                           any ? (REAL)(walls * ring->wall) : (REAL)-0.0);
  }
}

/* Delivers `count` rows of sums, which follow each other along `axis`. */
static void TYPED(finish)(TYPED(strip) * s, int64_t y, int64_t z, int axis, int count) {
  const march *plan = s->plan;
  const int64_t *begin = s->box->begin;
  for (int r = 0; r < count; r++) {
    const pc_target target = {
        {begin[0], begin[1] + y + r * (axis == 1), begin[2] + z + r * (axis == 2), s->samples},
        s->component,
        plan->width,
        plan->streams};
    REAL *sums = s->sums + r * plan->row;
    s->found->flags |= TYPED(pc_cpu_finish)(s->cpu, plan->job, &target, sums,
                                            plan->job->mask ? sums + plan->layer : NULL);
  }
}

/* The ends of those rows are not streamed, and a store that misses would hold up all after it.
 * This and the next are inlined, as GCC drops a call of a function that only prefetches. */
PC_INLINE void TYPED(ask_for_ends)(const TYPED(strip) * s, int64_t y, int64_t z, int axis,
                                   int count) {
  const pc_convolution *job = s->plan->job;
  const int64_t *begin = s->box->begin;
  for (int i = 0; i < 1 + !!job->residual.data && s->plan->streams; i++) {
    const pc_array *to = i ? &job->residual : &job->out;
    const int64_t size = pc_size_of(to->type);
    const char *row =
        (const char *)to->data + (pc_offset(to, begin[0], begin[1] + y, begin[2] + z) +
                                  s->component * to->component_stride) *
                                     size;
    for (int r = 0; r < count; r++, row += to->stride[axis] * size)
      for (int64_t end = 0; end < 2; end++) {
        const char *at = row + end * s->samples * to->stride[0] * size;
        if ((uintptr_t)at % PC_LINE_BYTES)
          __builtin_prefetch(at, 1);
      }
  }
}

/* The input at the outputs was read some planes ago, and may have left the L2 cache since. */
PC_INLINE void TYPED(ask_for_own)(const TYPED(strip) * s, int64_t y, int64_t z, int count) {
  const pc_convolution *job = s->plan->job;
  const pc_array *own = &job->own;
  if (!(job->residual.data || (job->mask && job->mask->keep_holes)) || s->in.stride[0] != 1)
    return;
  const int64_t *begin = s->box->begin, size = pc_size_of(own->type);
  const char *row =
      (const char *)own->data + (pc_offset(own, begin[0], begin[1] + y, begin[2] + z) +
                                 s->component * own->component_stride) *
                                    size;
  for (int r = 0; r < count; r++, row += own->stride[2] * size)
    for (int64_t at = 0; at < s->samples * s->plan->width * size; at += PC_LINE_BYTES)
      __builtin_prefetch(row + at, 0, 2);
}

/* Filters a plane along x and y, into `plane` or else into the output. */
static void TYPED(filter_plane)(TYPED(strip) * s, int64_t z, REAL *plane) {
  const march *plan = s->plan;
  const int64_t height = pc_box_size(s->box, 1), halo = plan->job->taps[1].count - 1;
  for (int64_t y = 0, next = 0; y < height; y += PC_GROUP) {
    const int count = (int)pc_min(PC_GROUP, height - y);
    REAL *out = plane ? plane + y * plan->row : s->sums;
    if (!plane)
      TYPED(ask_for_ends)(s, y, z, 1, count);
    for (; next < y + count + halo; next++) {
      REAL *row = plan->slots[1] ? TYPED(take_slot)(s, 1, next) : out + (next - y) * plan->row;
      if (row)
        TYPED(filter_row)(s, next, z, row);
    }
    if (plan->slots[1])
      TYPED(across)(s, 1, y, count, 0, out);
    if (!plane)
      TYPED(finish)(s, y, z, 1, count);
  }
}

static void TYPED(find_borders)(TYPED(strip) * s) {
  const pc_axis_map *map = &s->plan->job->in.map[0];
  const int64_t x = s->box->begin[0], samples = s->samples + s->plan->job->taps[0].count - 1;
  s->first = pc_min(pc_max(map->begin - map->start - x, 0), samples);
  s->last = pc_max(pc_min(map->end - map->start - x, samples), s->first);
  s->origin = (map->start + x + s->first - map->begin) * s->in.stride[0];
  s->border_count = s->marked = 0;
  for (int64_t i = s->first ? 0 : s->last; i < samples; i = i + 1 == s->first ? s->last : i + 1) {
    const pc_image image = pc_look_up(map, x + i);
    const int64_t twin = image.index + map->begin - map->start - x, width = s->plan->width;
    s->borders[s->border_count++] =
        (border){(int)(i * width), twin >= s->first && twin < s->last ? (int)(twin * width) : -1,
                 image.index * s->in.stride[0], image.marks};
    s->marked |= image.marks != 0;
  }
}

static void TYPED(run_strip)(const march *plan, const paraconv_box *box, int component,
                             void *memory, pc_findings *found) {
  const pc_convolution *job = plan->job;
  TYPED(strip) s; /* too large to clear for each strip of a line */
  s.plan = plan, s.cpu = (const pc_cpu *)plan->lane->backend, s.box = box;
  s.component = component, s.found = found, s.in = job->in.array;
  pc_range_found(found, s.range);
  s.samples = pc_box_size(box, 0);
  s.values = (plan->layers - 1) * plan->layer + s.samples * plan->width;
  TYPED(find_borders)(&s);
  if (plan->width > 1)
    s.in.stride[0] = 1;
  s.line = memory;
  s.sums = s.line + plan->layers * plan->line;
  REAL *rest = s.sums + PC_GROUP * plan->row;
  double wall = job->in.wall * job->taps[0].sum;
  for (int axis = 1; axis < 3; axis++) {
    const int slots = plan->slots[axis];
    for (int i = 0; i < slots; i++, rest += axis == 1 ? plan->row : plan->plane)
      s.rings[axis].slots[i] = s.rings[axis].slots[i + slots] = rest;
    s.rings[axis].wall = wall;
    wall *= slots ? job->taps[axis].sum : 1;
  }

  const int64_t depth = pc_box_size(box, 2), halo = job->taps[2].count - 1;
  for (int64_t z = 0; z < depth && !plan->slots[2]; z++)
    TYPED(filter_plane)(&s, z, NULL);
  for (int64_t z = 0, next = 0; z < depth && plan->slots[2]; z += PC_GROUP) {
    const int count = (int)pc_min(PC_GROUP, depth - z);
    for (; next < z + count + halo; next++) {
      REAL *plane = TYPED(take_slot)(&s, 2, next);
      if (plane)
        TYPED(filter_plane)(&s, next, plane);
    }
    for (int64_t y = 0; y < pc_box_size(box, 1); y++) {
      TYPED(ask_for_ends)(&s, y, z, 2, count);
      TYPED(ask_for_own)(&s, y, z, count);
      TYPED(across)(&s, 2, z, count, y * plan->row, s.sums);
      TYPED(finish)(&s, y, z, 2, count);
    }
  }
}

#undef REAL
#undef WIDE
#undef TYPED
