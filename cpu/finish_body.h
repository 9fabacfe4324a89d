/* From a row of sums to the output and the residual, included for double and then for float.
 *
 * The result is that of pc_divide_map, which works in double. A difference or a quotient of two
 * floats rounds alike in float and through double, so floats stay floats where that is all it
 * takes. Expects REAL, MOST (its largest value) and TYPED(name), and undefines them. */

/* PC_SATURATE. Sizes are in the order of their bits, with infinity and then NaN last. */
PC_INLINE REAL TYPED(saturated)(REAL made, REAL source, REAL most) {
  typedef __typeof__(PC_BITS(made)) bits;
  const bits sign = PC_BITS((REAL)-0.0), size = PC_BITS(made) & ~sign,
             given = PC_BITS(source) & ~sign, limit = given > PC_BITS(most) ? given : PC_BITS(most);
  return (union {
           bits of;
           REAL real;
         }){(size < limit ? size : limit) | (PC_BITS(made) & sign)}
      .real;
}

PC_VECTORISED static void TYPED(double_sums)(REAL *sums, int64_t length) {
  for (int64_t i = 0; i < length; i++)
    sums[i] = TYPED(saturated)(2 * sums[i], sums[i], MOST);
}

/* The values of a row, where they lie if they can be used there. */
static const REAL *TYPED(values_of)(const pc_cpu *cpu, row in, int64_t length, REAL *room) {
  const paraconv_type type = sizeof(REAL) == 4 ? PARACONV_FLOAT32 : PARACONV_FLOAT64;
  if (in.array.type == type && in.array.stride[0] == 1)
    return (const REAL *)in.array.data + in.offset;
  cpu->sums.TYPED(read)(&in.array, in.offset, length, room);
  return room;
}

/* Both sums lack the gain, which cancels. */
PC_VECTORISED static void TYPED(divide)(const pc_convolution *job, REAL *restrict sums,
                                        const REAL *restrict valid, int64_t length) {
  const REAL scale = (REAL)job->kernel_sum;
  const REAL least = (REAL)(sizeof(REAL) == 4 ? FLT_TRUE_MIN : DBL_MIN / job->gain);
  const REAL most = job->gain == 1 ? INFINITY : (REAL)pc_largest(job->type);
  for (int64_t i = 0; i < length; i++) {
    const REAL mean = TYPED(saturated)(sums[i] / valid[i] * scale, sums[i], most);
    sums[i] = valid[i] >= least ? mean : NAN;
  }
}

PC_VECTORISED static void TYPED(keep_holes)(const pc_marks *marks, REAL *restrict sums,
                                            const REAL *restrict own, int64_t length) {
  const REAL marker = (REAL)marks->marker, tolerance = (REAL)marks->tolerance;
  const REAL least = (REAL)marks->least, most = (REAL)marks->most;
  for (int64_t i = 0; i < length; i++)
    sums[i] = PC_IS_VALID(own[i], marker, tolerance, least, most) ? sums[i] : NAN;
}

PC_VECTORISED static void TYPED(add_scaled)(REAL *restrict sums, REAL sign,
                                            const REAL *restrict other, int64_t length) {
  for (int64_t i = 0; i < length; i++)
    sums[i] = other[i] + sign * sums[i];
}

/* With the gain applied, unless there is `valid`. */
static int TYPED(deliver)(const pc_cpu *cpu, const pc_convolution *job, const pc_target *target,
                          REAL *sums, const REAL *valid) {
  const int64_t length = target->at.length * target->width;
  const row out = row_in(&job->out, target);
  const bool holes = valid && job->mask->keep_holes;
  _Alignas(PC_LINE_BYTES) REAL room[PC_SEGMENT];
  if (job->accumulate)
    TYPED(add_scaled)(sums, 1, TYPED(values_of)(cpu, out, length, room), length);
  if (valid)
    TYPED(divide)(job, sums, valid, length);
  const REAL *own = holes || job->residual.data
                        ? TYPED(values_of)(cpu, row_in(&job->own, target), length, room)
                        : NULL;
  if (holes)
    TYPED(keep_holes)(&job->mask->marks, sums, own, length);
  const int flags = cpu->sums.TYPED(write)(&out.array, out.offset, length, sums, target->streams);
  if (!job->residual.data)
    return flags;
  if (valid && !holes)
    TYPED(keep_holes)(&job->mask->marks, sums, own, length);
  TYPED(add_scaled)(sums, -1, own, length);
  const row rest = row_in(&job->residual, target);
  return flags | cpu->sums.TYPED(write)(&rest.array, rest.offset, length, sums, target->streams);
}

int TYPED(pc_cpu_finish)(const pc_cpu *cpu, const pc_convolution *job, const pc_target *target,
                         REAL *sums, const REAL *valid) {
  const int64_t length = target->at.length * target->width;
  if (job->gain != 1 && !valid)
    TYPED(double_sums)(sums, length);
  if (!needs_double(job, valid != NULL))
    return TYPED(deliver)(cpu, job, target, sums, valid);
  _Alignas(PC_LINE_BYTES) double wide[2][PC_SEGMENT];
  for (int i = 0; i <= (valid != NULL); i++) {
    const pc_array narrow = {i ? (void *)valid : sums, job->type, {1}, 0};
    pc_cpu_convert_double(&narrow, 0, length, wide[i]);
  }
  return deliver_double(cpu, job, target, wide[0], valid ? wide[1] : NULL);
}

#undef REAL
#undef MOST
#undef TYPED
