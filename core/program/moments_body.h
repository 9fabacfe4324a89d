/* The arithmetic of moments.h, included once for each type.
 *
 * Expects REAL, LEAST (its least normal value) and TYPED(name), and undefines them. */

/* A sum starts as zeros about this. Infinities and NaN then come in through S alone. */
PC_INLINE REAL TYPED(pc_centre_at)(REAL value) { return value - value == 0 ? value : 0; }

/* Adds k times a part. A `single` sample has no S or Q. */
PC_INLINE void TYPED(pc_merge_part)(int n, bool single, REAL k, const REAL *part, REAL *sum) {
  const REAL weight = part[pc_part_weight(n)];
  REAL shift[3] = {0}, first[3] = {0};
  PC_UNROLL for (int a = 0; a < n; a++) {
    shift[a] = part[a] - sum[a];
    first[a] = single ? weight * shift[a] : PC_MADD(weight, shift[a], part[n + a]);
    sum[n + a] = PC_MADD(k, first[a], sum[n + a]);
  }
  PC_UNROLL for (int p = 0; p < pc_pairs(n); p++) {
    const int a = pc_pair_row(p), b = pc_pair_column(p);
    const REAL second =
        single ? shift[b] * first[a]
               : PC_MADD(shift[b], first[a], PC_MADD(shift[a], part[n + b], part[2 * n + p]));
    sum[2 * n + p] = PC_MADD(k, second, sum[2 * n + p]);
  }
  sum[pc_part_weight(n)] = PC_MADD(k, weight, sum[pc_part_weight(n)]);
}

/* Moves the centre to the mean. It stays where negative weights have left less than the `heaviest`
 * tap's, as the mean may then lie anywhere. */
PC_INLINE void TYPED(pc_centre_part)(int n, REAL heaviest, REAL *sum) {
  const REAL weight = sum[pc_part_weight(n)], inverse = 1 / weight;
  const bool moves = (weight >= heaviest) | (-weight >= heaviest);
  REAL shift[3] = {0}, before[3] = {0};
  PC_UNROLL for (int a = 0; a < n; a++) {
    const REAL mean = PC_MADD(sum[n + a], inverse, sum[a]);
    const REAL centre = moves & (mean - mean == 0) ? mean : sum[a];
    shift[a] = sum[a] - centre;
    before[a] = sum[n + a];
    sum[a] = centre;
    sum[n + a] = PC_MADD(weight, shift[a], before[a]);
  }
  PC_UNROLL for (int p = 0; p < pc_pairs(n); p++) {
    const int a = pc_pair_row(p), b = pc_pair_column(p);
    sum[2 * n + p] = PC_MADD(shift[b], sum[n + a], PC_MADD(shift[a], before[b], sum[2 * n + p]));
  }
}

/* The mean and the covariance of a sum. They are NaN unless its weight is above `least`. */
PC_INLINE void TYPED(pc_finish_part)(int n, REAL least, const REAL *sum, double *mean,
                                     REAL *covariance) {
  const REAL weight = sum[pc_part_weight(n)];
  const REAL divisor = weight > least ? weight : (REAL)NAN;
  REAL shift[3] = {0};
  PC_UNROLL for (int a = 0; a < n; a++) {
    shift[a] = sum[n + a] / divisor;
    mean[a] = (double)sum[a] + (double)shift[a];
  }
  const REAL inverse = 1 / divisor;
  PC_UNROLL for (int p = 0; p < pc_pairs(n); p++) {
    const REAL moment = PC_MADD(-shift[pc_pair_column(p)], sum[n + pc_pair_row(p)], sum[2 * n + p]);
    /* Only underflow can take a variance below zero. */
    covariance[p] = ((moment < 0) & (moment > -LEAST) ? 0 : moment) * inverse;
  }
}

#undef REAL
#undef LEAST
#undef TYPED
