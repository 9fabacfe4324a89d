/* One pass of centred moments on a block of a row, included once for each type.
 *
 * The input is planar and padded along x, so each tap is a row for each value of a part, and the
 * loops over the block's samples vectorise. Expects REAL and TYPED(name), and undefines them. */

typedef struct TYPED(block) {
  REAL sum[PC_MOST_PART][BLOCK], heaviest[BLOCK];
  const pc_moments_pass *pass;
  pc_segment at;
  int group;
  const REAL *weights;
  int first[3], count[3]; /* the taps that these outputs have */
} TYPED(block);

static void TYPED(find_taps)(TYPED(block) * block) {
  const pc_moments_pass *pass = block->pass;
  const pc_taps *line = &pass->taps[pass->axis];
  const int64_t i = pass->axis == 0 ? block->at.x : pass->axis == 1 ? block->at.y : block->at.z;
  for (int axis = 0; axis < 3; axis++)
    block->count[axis] = pass->taps[axis].count, block->first[axis] = 0;
  block->weights = line->weights;
  if (!line->varying)
    return;
  const REAL *row = block->weights + i * (PC_SPAN + line->count);
  block->first[pass->axis] = (int)row[0];
  block->count[pass->axis] = (int)row[1];
  block->weights = row + PC_SPAN;
}

/* Compares one tap with the heaviest so far. Without `weight` it is the same for all samples. */
PC_INLINE void TYPED(weigh_tap)(TYPED(block) *restrict block, int n, REAL k, const REAL *in,
                                const REAL *weight) {
  const int64_t plane = block->pass->in.array.component_stride, length = block->at.length;
  const REAL constant = (REAL)block->pass->constant_weight;
  if (!weight && !(fabs((double)(k * constant)) > block->heaviest[0]))
    return;
#pragma GCC ivdep
  for (int64_t i = 0; i < length; i++) {
    const REAL share = k * (weight ? weight[i] : constant), size = share < 0 ? -share : share;
    const bool heavier = size > block->heaviest[i];
    block->heaviest[i] = heavier ? size : block->heaviest[i];
    PC_UNROLL for (int c = 0; c < n; c++) {
      const REAL centre = TYPED(pc_centre_at)(in[c * plane + i]);
      block->sum[c][i] = heavier ? centre : block->sum[c][i];
    }
  }
}

PC_INLINE void TYPED(merge_tap)(TYPED(block) *restrict block, int n, bool single, REAL k,
                                const REAL *in, const REAL *weight) {
  const int64_t plane = block->pass->in.array.component_stride, length = block->at.length;
  const REAL constant = (REAL)block->pass->constant_weight;
#pragma GCC ivdep
  for (int64_t i = 0; i < length; i++) {
    REAL part[PC_MOST_PART] = {0}, sum[PC_MOST_PART];
    const int values = single ? n : pc_part_weight(n);
    PC_UNROLL for (int v = 0; v < values; v++) part[v] = in[v * plane + i];
    part[pc_part_weight(n)] = weight ? weight[i] : constant;
    PC_UNROLL for (int v = 0; v <= pc_part_weight(n); v++) sum[v] = block->sum[v][i];
    TYPED(pc_merge_part)(n, single, k, part, sum);
    PC_UNROLL for (int v = n; v <= pc_part_weight(n); v++) block->sum[v][i] = sum[v];
  }
}

PC_INLINE void TYPED(visit_taps)(TYPED(block) * block, int n, bool merges) {
  const pc_moments_pass *pass = block->pass;
  const pc_array *array = &pass->in.array;
  const pc_segment at = block->at;
  const int64_t group =
      (int64_t)block->group * (pass->first ? n : pc_part_weight(n)) * array->component_stride;
  const int64_t pitch = pass->row_pitch ? pass->row_pitch : block->count[0];
  for (int row = 0; row < block->count[1] * block->count[2]; row++) {
    const pc_image start =
        pc_locate(&pass->in, at.x + block->first[0], at.y + block->first[1] + row % block->count[1],
                  at.z + block->first[2] + row / block->count[1]);
    for (int x = 0; x < block->count[0] && !pc_is_outside(start.marks); x++) {
      const REAL k = block->weights[row * pitch + x],
                 *in = (const REAL *)array->data + group + start.index + x;
      if (!pass->weight.data) {
        merges ? pass->first ? TYPED(merge_tap)(block, n, true, k, in, NULL)
                             : TYPED(merge_tap)(block, n, false, k, in, NULL)
               : TYPED(weigh_tap)(block, n, k, in, NULL);
        continue;
      }
      const REAL *weight = (const REAL *)pass->weight.data +
                           block->group * pass->weight.component_stride + start.index + x;
      merges ? pass->first ? TYPED(merge_tap)(block, n, true, k, in, weight)
                           : TYPED(merge_tap)(block, n, false, k, in, weight)
             : TYPED(weigh_tap)(block, n, k, in, weight);
    }
  }
}

static REAL *TYPED(row_of)(const TYPED(block) * block, const pc_array *array, int per_group) {
  return (REAL *)array->data + pc_offset(array, block->at.x, block->at.y, block->at.z) +
         (int64_t)block->group * per_group * array->component_stride;
}

PC_INLINE void TYPED(write_parts)(const TYPED(block) *restrict block, int n) {
  REAL *out = TYPED(row_of)(block, &block->pass->out, pc_part_weight(n));
  const int64_t plane = block->pass->out.component_stride, length = block->at.length;
#pragma GCC ivdep
  for (int64_t i = 0; i < length; i++) {
    REAL sum[PC_MOST_PART];
    PC_UNROLL for (int v = 0; v <= pc_part_weight(n); v++) sum[v] = block->sum[v][i];
    TYPED(pc_centre_part)(n, block->heaviest[i], sum);
    PC_UNROLL for (int v = 0; v < pc_part_weight(n); v++) out[v * plane + i] = sum[v];
  }
}

PC_INLINE void TYPED(write_moments)(const TYPED(block) *restrict block, int n) {
  const pc_moments_pass *pass = block->pass;
  const pc_segment at = block->at;
  const int64_t plane = pass->out.component_stride;
  const REAL least = pass->weight.data ? 0 : -(REAL)INFINITY;
  REAL *out = TYPED(row_of)(block, &pass->out, pc_pairs(n));
  const int64_t first =
      pc_offset(&pass->mean, at.x, at.y, at.z) + (int64_t)block->group * n * plane;
  const int means = _Generic((REAL)0, double : n, default : 0);
#pragma GCC ivdep
  for (int64_t i = 0; i < at.length; i++) {
    REAL sum[PC_MOST_PART], covariance[6];
    double mean[3];
    PC_UNROLL for (int v = 0; v <= pc_part_weight(n); v++) sum[v] = block->sum[v][i];
    TYPED(pc_finish_part)(n, least, sum, mean, covariance);
    PC_UNROLL for (int c = 0; c < means; c++)((double *)pass->mean.data)[first + c * plane + i] =
        mean[c];
    PC_UNROLL for (int p = 0; p < pc_pairs(n); p++) out[p * plane + i] = covariance[p];
  }
}

PC_INLINE void TYPED(merge_block)(TYPED(block) * block, int n) {
  const size_t bytes = (size_t)block->at.length * sizeof(REAL);
  for (int v = 0; v <= pc_part_weight(n); v++)
    __builtin_memset(block->sum[v], 0, bytes);
  __builtin_memset(block->heaviest, 0, bytes);
  TYPED(visit_taps)(block, n, false);
  TYPED(visit_taps)(block, n, true);
  (block->pass->last ? TYPED(write_moments)(block, n) : TYPED(write_parts)(block, n));
  if (block->pass->out_weight.data)
    __builtin_memcpy(TYPED(row_of)(block, &block->pass->out_weight, 1),
                     block->sum[pc_part_weight(n)], bytes);
}

PC_VECTORISED static int TYPED(moments_segment)(const pc_cpu *cpu, const void *argument,
                                                pc_segment at) {
  (void)cpu;
  _Alignas(64) TYPED(block) block;
  block.pass = argument;
  if (block.pass->axis == 2)
    at = (pc_segment){at.x, at.z, at.y, at.length};
  const int64_t most = block.pass->taps[0].varying ? 1 : BLOCK;
  for (int64_t x = 0; x < at.length; x += most) {
    block.at = (pc_segment){at.x + x, at.y, at.z, pc_min(most, at.length - x)};
    TYPED(find_taps)(&block);
    for (block.group = 0; block.group < block.pass->groups; block.group++)
      block.pass->width == 1 ? TYPED(merge_block)(&block, 1) : TYPED(merge_block)(&block, 3);
  }
  return 0;
}

#undef REAL
#undef TYPED
