/* The scan of one segment, included once for each work type.
 *
 * Compilers vectorise the least and the greatest of integers, but not of reals. So values are taken
 * as integers of the same order, in which infinities and then NaN lie outermost.
 * Expects REAL, BITS (the integer of its size) and TYPED(name), and undefines them. */

/* Its own inverse. */
PC_INLINE BITS TYPED(ordered)(BITS bits) {
  const BITS magnitude = (BITS)(UINT64_MAX >> (65 - 8 * sizeof bits));
  return bits < 0 ? bits ^ magnitude : bits;
}

PC_INLINE BITS TYPED(rank_of)(REAL value) {
  BITS bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return TYPED(ordered)(bits);
}

PC_INLINE REAL TYPED(value_of)(BITS rank) {
  REAL value = 0;
  rank = TYPED(ordered)(rank);
  memcpy(&value, &rank, sizeof value);
  return value;
}

/* Unless `careful`, every value counts as valid. */
PC_INLINE int TYPED(scan_row)(const REAL *row, int64_t length, const pc_marks *marks, bool careful,
                              REAL range[2]) {
  const REAL marker = (REAL)marks->marker, tolerance = (REAL)marks->tolerance;
  const REAL low = (REAL)marks->least, high = (REAL)marks->most;
  const BITS above = TYPED(rank_of)(INFINITY), below = TYPED(rank_of)(-INFINITY);
  BITS least = above, most = below, flags = 0;
  for (int64_t i = 0; i < length; i++) {
    const REAL value = row[i], off = value - marker;
    const bool marked = (off <= tolerance) & (off >= -tolerance), finite = value - value == 0;
    const BITS valid =
        -(BITS)((careful ? 0 : 1) | (!marked & finite & (value >= low) & (value <= high)));
    const BITS rank = TYPED(rank_of)(value) & valid;
    const BITS as_least = rank | (above & ~valid), as_most = rank | (below & ~valid);
    least = as_least < least ? as_least : least;
    most = as_most > most ? as_most : most;
    if (careful)
      flags |= isnan(value) ? PC_FOUND_NAN
               : !finite    ? PC_FOUND_INFINITY
               : marked     ? PC_FOUND_MARKER
                            : 0;
  }
  range[0] = TYPED(value_of)(least);
  range[1] = TYPED(value_of)(most);
  return (int)flags;
}

PC_VECTORISED static int TYPED(scan_segment)(const pc_cpu *cpu, const void *argument,
                                             pc_segment at) {
  (void)cpu;
  const scan *job = argument;
  const pc_array *array = &job->array;
  const bool in_place = array->stride[0] == 1 && pc_is_real(array->type);
  REAL converted[PC_SEGMENT], range[2];
  int flags = 0;
  for (int64_t c = 0; c < job->components; c++) {
    const int64_t offset = pc_offset(array, at.x, at.y, at.z) + c * array->component_stride;
    const REAL *row = in_place ? (const REAL *)array->data + offset : converted;
    if (!in_place)
      TYPED(pc_cpu_convert)(array, offset, at.length, converted);
    const bool marked = pc_any_marks(&job->marks);
    if (!marked)
      TYPED(scan_row)(row, at.length, &job->marks, false, range);
    if (marked || !isfinite(range[0]) || !isfinite(range[1]))
      flags |= TYPED(scan_row)(row, at.length, &job->marks, true, range);
    pc_raise_keys(job->found,
                  (const unsigned long long[]){pc_key_of(-range[0]), pc_key_of(range[1])});
  }
  return flags & job->wanted;
}

int TYPED(pc_cpu_scan_row)(const REAL *row, int64_t length, const pc_marks *marks, int wanted,
                           pc_findings *found) {
  const paraconv_type type = sizeof(REAL) == 4 ? PARACONV_FLOAT32 : PARACONV_FLOAT64;
  const scan job = {{(void *)row, type, {1}, 0}, 1, *marks, wanted, found};
  return TYPED(scan_segment)(NULL, &job, (pc_segment){.length = length});
}

#undef REAL
#undef BITS
#undef TYPED
