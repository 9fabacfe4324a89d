/* The scan for ranges, included once for each work type, double first: it holds the squares.
 * Expects REAL and TYPED(name), and undefines them. */

typedef struct TYPED(bounds) {
  _Alignas(64) REAL least[BOUNDS], most[BOUNDS];
  int components, length;
} TYPED(bounds);

PC_INLINE void TYPED(open)(TYPED(bounds) * bounds, int components) {
  const int step = components * VECTOR <= BOUNDS ? components * VECTOR : components;
  bounds->components = components;
  bounds->length = BOUNDS / step * step;
  for (int i = 0; i < BOUNDS; i++)
    bounds->least[i] = INFINITY, bounds->most[i] = -INFINITY;
}

/* NaN fails both comparisons, and `finite` makes it of the infinities. */
PC_INLINE void TYPED(widen)(TYPED(bounds) *restrict bounds, const REAL *restrict values,
                            int64_t count, bool finite) {
  for (; count > 0; values += bounds->length, count -= bounds->length)
    for (int64_t i = 0, length = pc_min(count, bounds->length); i < length; i++) {
      const REAL value = finite ? values[i] + (values[i] - values[i]) : values[i];
      bounds->least[i] = value < bounds->least[i] ? value : bounds->least[i];
      bounds->most[i] = value > bounds->most[i] ? value : bounds->most[i];
    }
}

/* Returns whether an infinity keeps the finite range unknown. */
PC_INLINE bool TYPED(close)(const TYPED(bounds) * bounds, pc_range_keys *keys) {
  bool infinite = false;
  for (int c = 0; c < bounds->components; c++) {
    REAL least = INFINITY, most = -INFINITY;
    for (int i = c; i < bounds->length; i += bounds->components) {
      least = bounds->least[i] < least ? bounds->least[i] : least;
      most = bounds->most[i] > most ? bounds->most[i] : most;
    }
    const unsigned long long found[2] = {pc_key_of(-least), pc_key_of(most)};
    pc_raise_pair(keys[c].all, found);
    if (least == -INFINITY || most == INFINITY)
      infinite = true;
    else
      pc_raise_pair(keys[c].finite, found);
  }
  return infinite;
}

PC_INLINE void TYPED(square)(const REAL *restrict values, int64_t samples, int components,
                             double *restrict squares) {
  for (int64_t x = 0; x < samples; x++) {
    double sum = 0;
#pragma GCC unroll 6
    for (int c = 0; c < components; c++)
      sum += (double)values[x * components + c] * (double)values[x * components + c];
    squares[x] = sum;
  }
}

/* Interleaved, with NaN for what is skipped. */
PC_INLINE const REAL *TYPED(fetch)(const ranging *job, const int64_t at[3], int64_t samples,
                                   REAL *restrict buffer) {
  const pc_array *array = &job->values;
  const int components = job->components;
  const int64_t first = pc_offset(array, at[0], at[1], at[2]), count = samples * components;
  if (array->stride[0] != components || (components > 1 && array->component_stride != 1)) {
    for (int64_t x = 0; x < samples; x++)
      for (int c = 0; c < components; c++)
        buffer[x * components + c] =
            (REAL)pc_read(array, first + x * array->stride[0] + c * array->component_stride);
  } else if (pc_is_real(array->type) && !job->skip_bits) {
    return (const REAL *)array->data + first;
  } else {
#define CONVERT(name, T) \
  for (int64_t i = 0; array->type == (name) && i < count; i++) \
    buffer[i] = (REAL)((const T *)array->data)[first + i];
    PC_EACH_TYPE(CONVERT)
#undef CONVERT
  }
  const uint8_t *flags = job->flags.data;
  for (int64_t x = 0; job->skip_bits && x < samples; x++)
    if (flags[pc_offset(&job->flags, at[0] + x, at[1], at[2])] & job->skip_bits)
      for (int c = 0; c < components; c++)
        buffer[x * components + c] = NAN;
  return buffer;
}

/* Returns whether it must run again with `finite`. */
PC_VECTORISED static int TYPED(scan)(const ranging *job, bool finite, pc_range_keys *keys) {
  const int components = job->components;
  TYPED(bounds) each;
  bounds_double magnitude;
  TYPED(open)(&each, components);
  open_double(&magnitude, 1);
  const int64_t batch = BATCH / each.length * each.length / components;
  REAL buffer[BATCH];
  double squares[BATCH / 2];
  for (int64_t row = 0; row < job->size[1] * job->size[2]; row++)
    for (int64_t x = 0; x < job->size[0]; x += batch) {
      const int64_t samples = pc_min(batch, job->size[0] - x);
      const REAL *values = TYPED(fetch)(
          job, (const int64_t[]){x, row % job->size[1], row / job->size[1]}, samples, buffer);
      if (finite)
        TYPED(widen)(&each, values, samples * components, true);
      else
        TYPED(widen)(&each, values, samples * components, false);
      if (components == 1)
        continue;
      if (components == 2) /* a constant number makes a vector loop */
        TYPED(square)(values, samples, 2, squares);
      else if (components == 3)
        TYPED(square)(values, samples, 3, squares);
      else if (components == 6)
        TYPED(square)(values, samples, 6, squares);
      else
        TYPED(square)(values, samples, components, squares);
      widen_double(&magnitude, squares, samples, finite);
    }
  const bool infinite = TYPED(close)(&each, keys);
  return (components > 1 && close_double(&magnitude, &keys[components])) || infinite;
}

#undef REAL
#undef TYPED
