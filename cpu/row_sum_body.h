/* The loops of pc_row_sums, included once for each type and instruction set.
 *
 * Expects NAME, REAL, TARGET, BYTES (of a vector), STREAM (a vector's copy past the caches), and
 * VECTOR_MADD and SCALAR_MADD, which round alike. All but TARGET, BYTES and STREAM are undefined
 * again. */
#define OWN(suffix) PC_JOIN(NAME, suffix)
#define VECTOR OWN(_vector)
#define LANES ((int64_t)(BYTES / sizeof(REAL)))
#define COLUMNS (BYTES == 64 ? 4 : 2) /* vectors of a group's rows: half of the registers */

typedef REAL VECTOR __attribute__((vector_size(BYTES), aligned(sizeof(REAL)), may_alias));

TARGET PC_INLINE void OWN(_vectors)(REAL *out, int64_t at, const REAL *const *rows,
                                    const REAL *weights, int count, REAL bias, const int vectors) {
  VECTOR total[UNROLL], block[UNROLL];
  for (int v = 0; v < vectors; v++)
    total[v] = bias - (VECTOR){0};
  for (int k = 0; k < count;) {
    for (int v = 0; v < vectors; v++)
      block[v] = (VECTOR){0};
    for (const int last = k + BLOCK < count ? k + BLOCK : count; k < last; k++) {
      const VECTOR weight = weights[k] - (VECTOR){0};
      for (int v = 0; v < vectors; v++)
        block[v] = VECTOR_MADD(weight, ((const VECTOR *)(rows[k] + at))[v], block[v]);
    }
    for (int v = 0; v < vectors; v++)
      total[v] += block[v];
  }
  for (int v = 0; v < vectors; v++)
    ((VECTOR *)(out + at))[v] = total[v];
}

TARGET static void NAME(REAL *out, int64_t length, const REAL *const *rows, const REAL *weights,
                        int count, REAL bias) {
  int64_t at = 0;
  for (; at + UNROLL * LANES <= length; at += UNROLL * LANES)
    OWN(_vectors)(out, at, rows, weights, count, bias, UNROLL);
  for (; at + UNROLL / 2 * LANES <= length; at += UNROLL / 2 * LANES)
    OWN(_vectors)(out, at, rows, weights, count, bias, UNROLL / 2);
  /* The last vector overlaps the one before it. */
  for (; at < length && length >= LANES; at += LANES)
    OWN(_vectors)
  (out, at + LANES <= length ? at : length - LANES, rows, weights, count, bias, 1);
  for (; at < length; at++) {
    REAL total = bias;
    for (int k = 0; k < count;) {
      REAL block = 0;
      for (const int last = k + BLOCK < count ? k + BLOCK : count; k < last; k++)
        block = SCALAR_MADD(weights[k], rows[k][at], block);
      total += block;
    }
    out[at] = total;
  }
}

/* Bound by its loads, most of which span two cache lines. */
TARGET PC_INLINE void OWN(_along_vectors)(REAL *out, const REAL *line, int64_t step,
                                          const REAL *weights, int count, bool adds,
                                          const int vectors) {
  VECTOR sums[UNROLL];
  UNROLLED for (int v = 0; v < vectors; v++) sums[v] = (VECTOR){0};
  for (int k = 0; k < count; k++, line += step) {
    const VECTOR weight = weights[k] - (VECTOR){0};
    UNROLLED for (int v = 0; v < vectors; v++) {
      sums[v] = VECTOR_MADD(weight, ((const VECTOR *)line)[v], sums[v]);
    }
  }
  UNROLLED for (int v = 0; v < vectors; v++) {
    if (adds)
      sums[v] += ((VECTOR *)out)[v];
    ((VECTOR *)out)[v] = sums[v];
  }
}

TARGET PC_INLINE void OWN(_along_block)(REAL *out, int64_t length, const REAL *line, int64_t step,
                                        const REAL *weights, int count, bool adds,
                                        pc_ahead *ahead) {
  int64_t at = 0;
  for (; at + (UNROLL - 1) * LANES < length; at += UNROLL * LANES) {
    ask_for(ahead, UNROLL * BYTES / PC_LINE_BYTES);
    OWN(_along_vectors)(out + at, line + at, step, weights, count, adds, UNROLL);
  }
  UNROLLED for (int vectors = UNROLL / 2; vectors > 0; vectors /= 2) {
    if (at + (vectors - 1) * LANES >= length)
      continue;
    ask_for(ahead, vectors);
    OWN(_along_vectors)(out + at, line + at, step, weights, count, adds, vectors);
    at += vectors * LANES;
  }
}

TARGET static void OWN(_along)(REAL *out, int64_t length, const REAL *line, int64_t step,
                               const REAL *weights, int count, pc_ahead *ahead) {
  pc_ahead own = *ahead;
  OWN(_along_block)(out, length, line, step, weights, (int)pc_min(count, BLOCK), false, &own);
  for (int k = BLOCK; k < count; k += BLOCK) {
    const int taps = (int)pc_min(count - k, BLOCK);
    OWN(_along_block)(out, length, line + k * step, step, weights + k, taps, true, &own);
  }
  *ahead = own;
}

/* Adds one row to the sums from `least` to `most`. It is tap `k` of sum 0, and an earlier one of
 * the others. */
TARGET PC_INLINE void OWN(_add_row)(VECTOR sums[PC_GROUP][COLUMNS], const REAL *row,
                                    const REAL *weights, int k, int least, int most,
                                    const int vectors) {
  VECTOR values[COLUMNS];
  UNROLLED for (int v = 0; v < vectors; v++) values[v] = ((const VECTOR *)row)[v];
  UNROLLED for (int r = 0; r < PC_GROUP; r++) {
    if (r < least || r > most)
      continue;
    const VECTOR weight = weights[k - r] - (VECTOR){0};
    UNROLLED for (int v = 0; v < vectors; v++) {
      sums[r][v] = VECTOR_MADD(weight, values[v], sums[r][v]);
    }
  }
}

/* Each load serves up to PC_GROUP sums, so this is bound by its FMAs even on rows in the L2 cache.
 */
TARGET PC_INLINE void OWN(_across_vectors)(REAL *out, int64_t pitch, const REAL *const *rows,
                                           int64_t at, const REAL *weights, int count,
                                           const int vectors) {
  enum { LAST = PC_GROUP - 1 };
  for (int first = 0; first < count; first += BLOCK, rows += BLOCK, weights += BLOCK) {
    const int taps = (int)pc_min(count - first, BLOCK);
    VECTOR sums[PC_GROUP][COLUMNS];
    UNROLLED for (int i = 0; i < PC_GROUP * vectors; i++) {
      sums[i / vectors][i % vectors] = (VECTOR){0};
    }
    if (taps < LAST) {
      for (int k = 0; k < taps + LAST; k++)
        OWN(_add_row)(sums, rows[k] + at, weights, k, k - taps + 1, k, vectors);
    } else {
      UNROLLED for (int k = 0; k < LAST; k++) {
        OWN(_add_row)(sums, rows[k] + at, weights, k, 0, k, vectors);
      }
      for (int k = LAST; k < taps; k++)
        OWN(_add_row)(sums, rows[k] + at, weights, k, 0, LAST, vectors);
      UNROLLED for (int k = 0; k < LAST; k++) {
        OWN(_add_row)(sums, rows[taps + k] + at, weights, taps + k, k + 1, LAST, vectors);
      }
    }
    UNROLLED for (int i = 0; i < PC_GROUP * vectors; i++) {
      VECTOR *to = (VECTOR *)(out + i / vectors * pitch) + i % vectors;
      if (first)
        sums[i / vectors][i % vectors] += *to;
      *to = sums[i / vectors][i % vectors];
    }
  }
}

TARGET static void OWN(_across)(REAL *out, int64_t pitch, int64_t length, const REAL *const *rows,
                                int64_t first, const REAL *weights, int count) {
  int64_t at = 0;
  for (; at + (COLUMNS - 1) * LANES < length; at += COLUMNS * LANES)
    OWN(_across_vectors)(out + at, pitch, rows, first + at, weights, count, COLUMNS);
  for (; at < length; at += LANES)
    OWN(_across_vectors)(out + at, pitch, rows, first + at, weights, count, 1);
}

TARGET static void OWN(_read)(const pc_array *from, int64_t offset, int64_t length,
                              REAL *restrict out) {
  switch (from->stride[0] == 1 ? (int)from->type : -1) {
#define SMALL_CASE(name, T, least, most) \
  case name: \
    for (int64_t i = 0; i < length; i++) \
      out[i] = ((const T *)from->data)[offset + i]; \
    return;
    EACH_SMALL_TYPE(SMALL_CASE)
#undef SMALL_CASE
  default:
    _Generic(*out, float
             : pc_cpu_convert_float, double
             : pc_cpu_convert_double)(from, offset, length, out);
  }
}

/* Adding `shift` rounds a value to a whole number, ties to even, and leaves that in the low bits.
 */
TARGET static int OWN(_narrow)(void *restrict out, paraconv_type type, int64_t length,
                               const REAL *restrict row) {
  typedef __typeof__(PC_BITS(*row)) bits;
  const REAL shift = sizeof(REAL) == 4 ? 0x3p22 : 0x3p51;
  bits clamped = 0;
  int lost = 0;
  switch (type) {
#define REAL_CASE(name, T) \
  case name: \
    for (int64_t i = 0; i < length; i++) \
      ((T *)out)[i] = (T)row[i]; \
    break;
#define SMALL_CASE(name, T, least, most) \
  case name: \
    for (int64_t i = 0; i < length; i++) { \
      const bits whole = PC_BITS(row[i] + shift), low = PC_BITS(shift) + (least), \
                 high = PC_BITS(shift) + (most); \
      const bits raised = whole > low ? whole : low, kept = raised < high ? raised : high; \
      ((T *)out)[i] = (T)kept; \
      clamped |= kept ^ whole; \
    } \
    break;
    REAL_CASE(PARACONV_FLOAT32, float)
    REAL_CASE(PARACONV_FLOAT64, double)
    EACH_SMALL_TYPE(SMALL_CASE)
#undef REAL_CASE
#undef SMALL_CASE
  default:
    for (int64_t i = 0; i < length; i++)
      lost |= pc_write(&(const pc_array){.data = out, .type = type}, i, 0, row[i]);
    return lost;
  }
  for (int64_t i = 0; clamped && i < length; i++)
    lost |= isnan(row[i]);
  return lost ? PC_NAN_IN_INTEGER : clamped ? PC_SATURATED : 0;
}

TARGET static int OWN(_write)(const pc_array *to, int64_t offset, int64_t length, const REAL *row,
                              bool streams) {
  const int64_t size = pc_size_of(to->type), stride = to->stride[0];
  char *out = (char *)to->data + offset * size;
  if (stride == 1 && !streams)
    return OWN(_narrow)(out, to->type, length, row);
  _Alignas(PC_LINE_BYTES) char converted[PC_SEGMENT * sizeof(double)];
  const bool same = pc_is_real(to->type) && size == sizeof(REAL);
  const int flags = same ? 0 : OWN(_narrow)(converted, to->type, length, row);
  const char *from = same ? (const char *)row : converted;
  if (stride != 1) {
    scatter(out, stride, from, length, size);
    return flags;
  }
  /* Only whole cache lines are streamed. */
  const int64_t bytes = length * size;
  const int64_t head = pc_min(bytes, (int64_t)(-(uintptr_t)out % PC_LINE_BYTES));
  const int64_t tail = bytes - (bytes - head) % PC_LINE_BYTES;
  if (head)
    memcpy(out, from, (size_t)head);
  for (int64_t at = head; at < tail; at += BYTES)
    STREAM(out + at, from + at);
  if (tail < bytes)
    memcpy(out + tail, from + tail, (size_t)(bytes - tail));
  return flags;
}

#undef OWN
#undef VECTOR
#undef LANES
#undef COLUMNS
#undef NAME
#undef REAL
#undef VECTOR_MADD
#undef SCALAR_MADD
