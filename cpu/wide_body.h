/* A strip of a wide pass, included once for each type and instruction set.
 *
 * A vector's lanes are lines. Each run is read once, and added to every block of the strip that it
 * reaches. Across y or z, a panel of such vectors goes in step, so that memory is visited by rows.
 * Expects NAME, REAL, LANES, MADD, TARGET and BYTES, and undefines all but the last two.
 */
#define OWN(name) PC_JOIN(NAME, _##name)
#define STEP TARGET static inline __attribute__((always_inline))
#define SPREAD(value) ((value) - (OWN(vector)){0})

typedef REAL OWN(vector) __attribute__((vector_size(BYTES)));
typedef REAL OWN(loose) __attribute__((vector_size(BYTES), aligned(sizeof(REAL)), may_alias));

typedef struct OWN(state) {
  OWN(vector) sums[BLOCKS][PC_RUN]; /* a ring of the blocks that a run reaches */
  OWN(vector)
  coefficients[BLOCKS][PC_MOST_ORDER + 1]; /* the last holds the means of earlier sums */
  OWN(vector) run[GROUP + PC_RUN + GROUP]; /* between zeros */
  REAL (*basis)[PC_MOST_ORDER];
  const wide *pass;
  strip at;
  int64_t lines[LANES]; /* their offsets in the input; lanes past the last line repeat it */
  bool adjacent;
} OWN(state);

typedef struct OWN(panel) {
  OWN(state) * states;
  int64_t count;
  bool reads_rows, writes_rows; /* as whole vectors of the work type, side by side */
} OWN(panel);

#if LANES == 2
#define ZIP(a, b, n) __builtin_shufflevector(a, b, n, (n) + 2)
#elif LANES == 4
#define ZIP(a, b, n) __builtin_shufflevector(a, b, n, (n) + 4, (n) + 1, (n) + 5)
#elif LANES == 8
#define ZIP(a, b, n) \
  __builtin_shufflevector(a, b, n, (n) + 8, (n) + 1, (n) + 9, (n) + 2, (n) + 10, (n) + 3, (n) + 11)
#else
#define ZIP(a, b, n) \
  __builtin_shufflevector(a, b, n, (n) + 16, (n) + 1, (n) + 17, (n) + 2, (n) + 18, (n) + 3, \
                          (n) + 19, (n) + 4, (n) + 20, (n) + 5, (n) + 21, (n) + 6, (n) + 22, \
                          (n) + 7, (n) + 23)
#endif

/* Transposes a square of values. */
STEP void OWN(turn)(const OWN(vector) * from, int64_t from_step, OWN(vector) * to,
                    int64_t to_step) {
  OWN(vector) rows[LANES], next[LANES];
  PC_UNROLL for (int i = 0; i < LANES; i++) rows[i] = from[i * from_step];
  PC_UNROLL for (int done = 1; done < LANES; done *= 2) {
    PC_UNROLL for (int i = 0; i < LANES; i += 2) {
      next[i] = ZIP(rows[i / 2], rows[(i + LANES) / 2], 0);
      next[i + 1] = ZIP(rows[i / 2], rows[(i + LANES) / 2], LANES / 2);
    }
    PC_UNROLL for (int i = 0; i < LANES; i++) rows[i] = next[i];
  }
  PC_UNROLL for (int i = 0; i < LANES; i++) to[i * to_step] = rows[i];
}

/* The samples `first` to `first + count - 1` of each line, as the array stores them. */
STEP void OWN(load_along_x)(const OWN(state) * state, int64_t first, int64_t count,
                            OWN(vector) * samples) {
  const pc_array *array = &state->pass->job->in.array;
  const bool whole =
      count == PC_RUN && array->type == state->pass->job->type && array->stride[0] == 1;
  OWN(vector) rows[LANES][PC_RUN / LANES];
  if (count < PC_RUN)
    memset(rows, 0, sizeof rows);
  for (int i = 0; i < LANES; i++) {
    const int64_t offset = state->lines[i] + first * array->stride[0];
    if (!whole) {
      PC_JOIN(pc_cpu_convert_, REAL)(array, offset, count, (REAL *)rows[i]);
      continue;
    }
    const REAL *row = (const REAL *)array->data + offset;
    PC_UNROLL for (int k = 0; k < PC_RUN / LANES; k++) rows[i][k] = ((const OWN(loose) *)row)[k];
    for (size_t ahead = 0; ahead < sizeof rows[i]; ahead += 64) /* the same run of the next lines */
      __builtin_prefetch((const char *)(row + LANES * array->stride[1]) + ahead, 0, 2);
  }
  for (int64_t i = 0; i < PC_RUN / LANES; i++)
    OWN(turn)(&rows[0][i], PC_RUN / LANES, samples + i * LANES, 1);
}

STEP OWN(vector) OWN(load_across)(const OWN(state) * state, int64_t offset) {
  const pc_array *array = &state->pass->job->in.array;
  OWN(vector) value;
  if (state->adjacent)
    PC_JOIN(pc_cpu_convert_, REAL)(array, state->lines[0] + offset, LANES, (REAL *)&value);
  for (int i = 0; i < LANES && !state->adjacent; i++)
    value[i] = (REAL)pc_read(array, state->lines[i] + offset);
  return value;
}

STEP void OWN(read_along_x)(OWN(state) * state, const pc_image *images) {
  const pc_axis_map *map = &state->pass->job->in.map[0];
  const int64_t size = map->end - map->begin;
  OWN(vector) loaded[PC_RUN], *run = state->run + GROUP;
  int64_t jumps = 0;
  for (int64_t j = 0; j < PC_RUN; j++)
    jumps |= images[j].index - images[0].index - j;
  if (!jumps)
    OWN(load_along_x)(state, images[0].index, PC_RUN, run);
  for (int64_t j = 0, first = 0, count = 0; j < PC_RUN && jumps; j++) {
    const int64_t index = images[j].index;
    if (index < first || index >= first + count) {
      count = pc_min(size, PC_RUN);
      first = pc_min(pc_max(images[PC_RUN - 1].index < index ? index - PC_RUN + 1 : index, 0),
                     size - count);
      OWN(load_along_x)(state, first, count, loaded);
    }
    run[j] = loaded[index - first];
  }
}

TARGET static void OWN(read)(OWN(panel) panel, const pc_image *images) {
  OWN(state) *states = panel.states;
  const pc_sampler *in = &states->pass->job->in;
  const int axis = states->pass->axes[1];
  const int64_t stride = in->array.stride[axis];
  if (axis == 0)
    OWN(read_along_x)(states, images);
  for (int j = 0; j < PC_RUN; j++) {
    if (panel.reads_rows) {
      const REAL *row = (const REAL *)in->array.data + states->lines[0] + images[j].index * stride;
      const int64_t step =
          j ? images[j].index - images[j - 1].index : images[1].index - images[0].index;
      pc_ask_for_row(row, step * stride * (int64_t)sizeof(REAL), panel.count * BYTES);
      for (int64_t v = 0; v < panel.count; v++)
        states[v].run[GROUP + j] = *(const OWN(loose) *)(row + v * LANES);
    } else if (axis > 0) {
      for (int64_t v = 0; v < panel.count; v++)
        states[v].run[GROUP + j] = OWN(load_across)(&states[v], images[j].index * stride);
    }
    for (int64_t v = 0; images[j].marks && v < panel.count; v++) {
      OWN(vector) *sample = &states[v].run[GROUP + j];
      *sample = pc_is_flipped(images[j].marks)
                    ? 2 * (REAL)in->wall - *sample
                    : SPREAD(PC_PADDED(0, images[j].marks, (REAL)in->wall));
    }
  }
}

/* The zeros round the run stand for samples, so no tap is made up. */
TARGET static void OWN(add_direct)(OWN(state) * state, int number, OWN(vector) * sums) {
  const REAL *weights = state->pass->taps->weights;
  for (int first = 0; first < PC_RUN; first += GROUP) {
    const int shift = number * PC_RUN - first,
              end = (int)pc_min(shift + PC_RUN, state->pass->taps->count);
    OWN(vector) parts[GROUP] = {0};
    for (int k = (int)pc_max(shift - GROUP + 1, 0); k < end; k++) {
      const OWN(vector) weight = SPREAD(weights[k]), *samples = state->run + GROUP + (k - shift);
      PC_UNROLL for (int i = 0; i < GROUP; i++) parts[i] = MADD(weight, samples[i], parts[i]);
    }
    PC_UNROLL for (int i = 0; i < GROUP; i++) sums[first + i] += parts[i];
  }
}

/* The same for a flat line. Output i has its last tap on sample i + `shift` of the run. */
TARGET static void OWN(add_flat)(OWN(state) * state, int number, OWN(vector) * sums) {
  const REAL *weights = state->pass->taps->weights;
  const int shift = state->pass->taps->count - 1 - number * PC_RUN;
  const OWN(vector) *run = state->run + GROUP, inner = SPREAD(weights[1]);
  const OWN(vector) end = SPREAD(weights[number ? state->pass->taps->count - 1 : 0]);
  OWN(vector) sum = {0};
  for (int j = PC_RUN - 1; number == 0 && j >= 0; j--) {
    sums[j] += MADD(end, run[j], sum);
    sum = MADD(inner, run[j], sum);
  }
  for (int j = 0; number > 0 && j < PC_RUN && j < PC_RUN + shift; j++) {
    if (j >= shift)
      sums[j - shift] += MADD(end, run[j], sum);
    sum = MADD(inner, run[j], sum);
  }
  for (int i = PC_RUN - shift; number > 0 && i < PC_RUN; i++)
    sums[i] += sum;
}

/* `value`, or 0 in the lanes where `mean` is not finite: an infinity must not turn into NaN. */
STEP OWN(vector) OWN(if_finite)(OWN(vector) mean, OWN(vector) value) {
  const __typeof__(mean == 0) finite = mean * 0 == 0;
  return (OWN(vector))((__typeof__(finite))value & finite);
}

/* Adds the run to blocks `begin` to `end` - 1. For block 0 it would be fitted run `number`. */
STEP void OWN(add_fitted)(OWN(state) * state, const int order, int64_t number, int64_t begin,
                          int64_t end) {
  OWN(vector) moments[PC_MOST_ORDER] = {0};
  const OWN(vector) *run = state->run + GROUP;
  for (int j = PC_RUN / 2; j < PC_RUN; j++) {
    const OWN(vector) upper = run[j] / PC_MOMENT_SCALE,
                      lower = run[PC_RUN - 1 - j] / PC_MOMENT_SCALE;
    const OWN(vector) parts[2] = {upper + lower, upper - lower};
    PC_UNROLL for (int b = 0; b < order; b++) moments[b] =
        MADD(SPREAD(state->basis[j][b]), parts[b % 2], moments[b]);
  }
  PC_UNROLL for (int b = 1; b < order; b++) moments[b] = OWN(if_finite)(moments[0], moments[b]);
  const pc_taps *taps = state->pass->taps;
  for (int64_t block = begin; block < end; block++) {
    const REAL *matrix =
        (const REAL *)taps->weights + taps->fit.offset + (number - block) * order * order;
    OWN(vector) *kept = state->coefficients[block], sums[PC_MOST_ORDER];
    PC_UNROLL for (int a = 0; a < order; a++) sums[a] = kept[a];
    PC_UNROLL for (int b = 0; b < order; b++) {
      PC_UNROLL for (int a = 0; a < order; a++) sums[a] =
          MADD(SPREAD(matrix[b * order + a]), moments[b], sums[a]);
    }
    PC_UNROLL for (int a = 0; a < order; a++) kept[a] = sums[a];
    if ((number - block) % PC_RUNS_PER_SUM == PC_RUNS_PER_SUM - 1) {
      kept[PC_MOST_ORDER] += kept[0];
      kept[0] = SPREAD((REAL)0);
    }
  }
}

TARGET static void OWN(expand)(OWN(state) * state, int64_t block, OWN(vector) * sums) {
  OWN(vector) *kept = state->coefficients[block];
  const OWN(vector) mean = kept[PC_MOST_ORDER] + kept[0];
  const int order = state->pass->taps->fit.order;
  for (int a = 1; a < order; a++)
    kept[a] = OWN(if_finite)(mean, kept[a]);
  for (int i = PC_RUN / 2; i < PC_RUN; i++) {
    OWN(vector) even = mean, odd = {0};
    for (int a = 1; a < order; a += 2) {
      odd = MADD(SPREAD(state->basis[i][a]), kept[a], odd);
      if (a + 1 < order)
        even = MADD(SPREAD(state->basis[i][a + 1]), kept[a + 1], even);
    }
    sums[i] += even + odd;
    sums[PC_RUN - 1 - i] += even - odd;
  }
  const pc_convolution *job = state->pass->job;
  const REAL most = (REAL)pc_largest(job->type);
  for (REAL *sum = (REAL *)sums; job->gain != 1 && sum < (REAL *)(sums + PC_RUN); sum++)
    *sum = PC_SATURATE(2 * *sum, *sum, most);
}

STEP void OWN(store)(const pc_convolution *job, const REAL *sums, int64_t count, REAL *out) {
  const int64_t stride = job->out.stride[0];
  const bool plain = stride == 1 && !job->accumulate;
  PC_UNROLL for (int i = 0; i < PC_RUN; i += LANES) {
    if (plain && i + LANES <= count)
      *(OWN(loose) *)(out + i) = *(const OWN(loose) *)(sums + i);
  }
  for (int64_t i = plain && count > 0 ? count / LANES * LANES : 0; i < count; i++)
    out[i * stride] = job->accumulate ? out[i * stride] + sums[i] : sums[i];
}

TARGET static void OWN(write)(OWN(panel) panel, int64_t block, int64_t slot) {
  const OWN(state) *states = panel.states;
  const strip *at = &states->at;
  const pc_convolution *job = states->pass->job;
  const int *axes = states->pass->axes;
  const int64_t first = (at->block + block) * PC_RUN - states->pass->place,
                *strides = job->out.stride;
  const int64_t begin = pc_max(-first, 0), end = pc_min(job->size[axes[1]] - first, PC_RUN);
  REAL *out = (REAL *)job->out.data + at->line * strides[axes[0]] +
              (first + begin) * strides[axes[1]] + at->third * strides[axes[2]] +
              at->component * job->out.component_stride;
  if (axes[1] == 0) {
    OWN(vector) rows[LANES][PC_RUN / LANES];
    for (int64_t i = 0; i < PC_RUN / LANES; i++)
      OWN(turn)(states->sums[slot] + i * LANES, 1, &rows[0][i], PC_RUN / LANES);
    for (int i = 0; i < at->lines; i++, out += strides[1])
      OWN(store)(job, (const REAL *)rows[i] + begin, end - begin, out);
    return;
  }
  const int64_t pitch = strides[axes[1]];
  for (int64_t i = begin; i < end; i++, out += pitch) {
    pc_ask_for_row(out, pitch * (int64_t)sizeof(REAL), panel.count * BYTES);
    for (int64_t v = 0; v < panel.count && panel.writes_rows; v++)
      *(OWN(loose) *)(out + v * LANES) = states[v].sums[slot][i];
    for (int64_t v = 0; v < panel.count && !panel.writes_rows; v++)
      OWN(store)
    (job, (const REAL *)&states[v].sums[slot][i], states[v].at.lines, out + v * LANES * strides[0]);
  }
}

/* Adds run `number` to the blocks that it reaches. The first of them is in `slot`. */
STEP void OWN(add_run)(OWN(state) * state, int64_t number, int64_t slot) {
  const pc_fit *fit = &state->pass->taps->fit;
  const int64_t blocks = state->at.blocks, runs = pc_runs_of(state->pass->taps->count);
  const int64_t fitted = number - fit->first, begin = pc_max(fitted - fit->count + 1, 0),
                end = pc_min(fitted + 1, blocks);
  for (int64_t block = pc_max(number - runs + 1, 0); block <= number && block < blocks; block++) {
    if (block < begin || block >= end)
      (fit->flat ? OWN(add_flat) : OWN(add_direct))(state, (int)(number - block),
                                                    state->sums[slot]);
    slot = slot + 1 < runs ? slot + 1 : 0;
  }
#define ADD_FITTED(count) \
  if (begin < end && fit->order == (count)) \
    OWN(add_fitted)(state, count, fitted, begin, end);
  ADD_FITTED(1)
  PC_JOIN(PC_EACH_ORDER_, REAL)(ADD_FITTED)
#undef ADD_FITTED
}

TARGET static void OWN(filter)(OWN(panel) panel) {
  const wide *pass = panel.states->pass;
  const strip *at = &panel.states->at;
  const int64_t runs = pc_runs_of(pass->taps->count);
  const int64_t samples = pass->job->size[pass->axes[1]] + pass->taps->count - 1;
  for (int64_t number = 0; number < at->blocks + runs - 1; number++) {
    const int64_t first = (at->block + number) * PC_RUN - pass->place, done = number - runs + 1;
    const int64_t newest = number % runs, oldest = pc_max(done, 0) % runs;
    if (first < samples) {
      pc_image images[PC_RUN];
      look_up_run(&pass->job->in.map[pass->axes[1]], first, samples, images);
      OWN(read)(panel, images);
    }
    for (OWN(state) *state = panel.states; state < panel.states + panel.count; state++) {
      if (number < at->blocks) {
        PC_UNROLL for (int i = 0; i < PC_RUN; i++) state->sums[newest][i] = (OWN(vector)){0};
        memset(state->coefficients[number], 0, (size_t)pass->taps->fit.order * BYTES);
        state->coefficients[number][0] = state->coefficients[number][PC_MOST_ORDER] =
            (OWN(vector)){0};
      }
      if (first < samples)
        OWN(add_run)(state, number, oldest);
      if (done >= 0)
        OWN(expand)(state, done, state->sums[oldest]);
    }
    if (done >= 0)
      OWN(write)(panel, done, oldest);
  }
}

TARGET static paraconv_status NAME(const wide *pass, const strip *at, int worker,
                                   paraconv_error *error) {
  const pc_convolution *job = pass->job;
  const bool across = pass->axes[1] > 0;
  const int64_t most = pc_min(across ? PANEL_BYTES / BYTES : 1, pc_ceil_div(at->lines, LANES));
  void *memory = NULL;
  PC_TRY(pc_cpu_rings(pass->lane, worker, most * (int64_t)sizeof(OWN(state)), &memory, error));
  OWN(state) *states = memory;
  REAL basis[PC_RUN][PC_MOST_ORDER];
  for (int j = PC_RUN / 2; j < PC_RUN; j++)
    for (int a = 0; a < pass->taps->fit.order; a++)
      basis[j][a] = (REAL)pass->basis[j][a];
  for (OWN(state) *state = states; state < states + most; state++) {
    state->pass = pass, state->basis = basis, state->at = *at;
    memset(state->run, 0, sizeof state->run);
  }
  for (int64_t line = at->line, end = line + at->lines; line < end;) {
    OWN(panel)
    panel = {states, 0, across && job->in.array.type == job->type && job->in.array.stride[0] == 1,
             job->out.stride[0] == 1 && !job->accumulate};
    for (; panel.count < most && line < end; panel.count++, line += LANES) {
      OWN(state) *state = &states[panel.count];
      state->at.line = line, state->at.lines = pc_min(LANES, end - line);
      state->adjacent = look_up_lines(pass, &state->at, LANES, state->lines);
      const bool follows =
          state->adjacent &&
          state->lines[0] == states->lines[0] + panel.count * LANES * job->in.array.stride[0];
      if (!follows && panel.count > 0 && states->adjacent) /* it would slow the others */
        break;
      panel.reads_rows &= follows;
      panel.writes_rows &= state->at.lines == LANES;
    }
    OWN(filter)(panel);
  }
  return PARACONV_OK;
}

#undef OWN
#undef STEP
#undef SPREAD
#undef ZIP
#undef NAME
#undef REAL
#undef LANES
#undef MADD
