/* A weighted sum of rows, included once for each type and instruction set.
 *
 * Expects NAME, REAL, TARGET, BYTES (of a vector), and VECTOR_MADD and SCALAR_MADD, which round
 * alike. All but TARGET and BYTES are undefined again. */

TARGET static inline __attribute__((always_inline)) void
PC_JOIN(NAME, _vectors)(REAL *out, int64_t at, const REAL *const *rows, const REAL *weights,
                        int count, REAL bias, const int vectors) {
  typedef REAL vector __attribute__((vector_size(BYTES), aligned(sizeof(REAL)), may_alias));
  vector total[UNROLL], block[UNROLL];
  for (int v = 0; v < vectors; v++)
    total[v] = bias - (vector){0};
  for (int k = 0; k < count;) {
    for (int v = 0; v < vectors; v++)
      block[v] = (vector){0};
    for (const int last = k + BLOCK < count ? k + BLOCK : count; k < last; k++) {
      const vector weight = weights[k] - (vector){0};
      for (int v = 0; v < vectors; v++)
        block[v] = VECTOR_MADD(weight, ((const vector *)(rows[k] + at))[v], block[v]);
    }
    for (int v = 0; v < vectors; v++)
      total[v] += block[v];
  }
  for (int v = 0; v < vectors; v++)
    ((vector *)(out + at))[v] = total[v];
}

TARGET static void NAME(REAL *out, int64_t length, const REAL *const *rows, const REAL *weights,
                        int count, REAL bias) {
  const int64_t width = BYTES / sizeof(REAL);
  int64_t at = 0;
  for (; at + UNROLL * width <= length; at += UNROLL * width)
    PC_JOIN(NAME, _vectors)(out, at, rows, weights, count, bias, UNROLL);
  /* The last vector overlaps the one before it. */
  for (; at < length && length >= width; at += width)
    PC_JOIN(NAME, _vectors)
  (out, at + width <= length ? at : length - width, rows, weights, count, bias, 1);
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

#undef NAME
#undef REAL
#undef VECTOR_MADD
#undef SCALAR_MADD
