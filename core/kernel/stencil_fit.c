/* Fitting polynomials to the runs of a wide line, as wide.h describes. */
#include "base/status.h"
#include "kernel/stencil.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct fitting {
  const double *taps;
  int runs; /* that lie within the taps, from run 1 on */
  pc_fit_request request;
  bool keeps_sign;
  double allowance; /* of each run's error, summed over its samples */
  double basis[PC_MOST_ORDER][PC_RUN], norm[PC_MOST_ORDER];
  double (*matrices)[PC_MOST_ORDER]
                    [PC_MOST_ORDER]; /* the basis is orthogonal, so one serves any order */
} fitting;

static void project(const fitting *fit, int run) {
  const double *weights = fit->taps + (int64_t)(run + 1) * PC_RUN;
  for (int b = 0; b < PC_MOST_ORDER; b++) {
    long double along[PC_RUN] = {0};
    for (int i = 0; i < PC_RUN; i++)
      for (int j = 0; j < PC_RUN; j++)
        along[i] += (long double)weights[j - i] * fit->basis[b][j];
    for (int a = 0; a < PC_MOST_ORDER; a++) {
      long double sum = 0;
      for (int i = 0; i < PC_RUN; i++)
        sum += along[i] * fit->basis[a][i];
      fit->matrices[run][b][a] = (double)(sum / (fit->norm[a] * fit->norm[b]));
    }
  }
}

/* A weight's error is that of the fit, and the rounding of the terms that cancel in it. */
static bool fits(const fitting *fit, int run, int order) {
  const double *weights = fit->taps + (int64_t)(run + 1) * PC_RUN;
  const double rounding = (fit->request.in_float ? FLT_EPSILON : DBL_EPSILON) / 2;
  const double share = fit->request.relative ? 2 * fit->request.tolerance : 0.25;
  for (int i = 0; i < PC_RUN; i++) {
    double fitted[PC_RUN] = {0}, size[PC_RUN] = {0}, sum = 0;
    for (int b = 0; b < order; b++) {
      double factor = 0, magnitude = 0;
      for (int a = 0; a < order; a++) {
        factor += fit->matrices[run][b][a] * fit->basis[a][i];
        magnitude += fabs(fit->matrices[run][b][a] * fit->basis[a][i]);
      }
      for (int j = 0; j < PC_RUN; j++) {
        fitted[j] += factor * fit->basis[b][j];
        size[j] += magnitude * fabs(fit->basis[b][j]);
      }
    }
    for (int j = 0; j < PC_RUN; j++) {
      const double error = fabs(fitted[j] - weights[j - i]);
      sum += error;
      if (fit->keeps_sign && error + rounding * size[j] > share * fabs(weights[j - i]))
        return false;
    }
    if (!fit->request.relative && sum > fit->allowance)
      return false;
  }
  return true;
}

/* Takes the longest row of runs that fit in this order, if that saves more than the `best` so far.
 * Both are counted in taps for each output. */
static void try_order(const fitting *fit, int order, pc_fit *best, double *saving) {
  for (int run = 0, count = 0; run < fit->runs; run++) {
    count = fits(fit, run, order) ? count + 1 : 0;
    const double saved = count * (PC_RUN - 1.5 * order * order / PC_RUN) - 2 * order - 8;
    if (saved > *saving) {
      *saving = saved;
      *best = (pc_fit){order, run + 2 - count, count, false, 0};
    }
  }
}

/* A run of zeros follows, so that a whole run of taps can be read at the line's end. */
static paraconv_status store(pc_stencil *stencil, pc_line *line, const fitting *fit,
                             paraconv_error *error) {
  const int order = line->fit.order;
  int64_t offset = 0;
  PC_TRY(pc_stencil_extend(stencil, (int64_t)line->fit.count * order * order + PC_RUN, &offset,
                           error));
  line->fit.offset = offset - line->offset;
  for (int run = line->fit.first - 1; run < line->fit.first - 1 + line->fit.count; run++)
    for (int k = 0; k < order * order; k++)
      stencil->table[offset++] = PC_MOMENT_SCALE * fit->matrices[run][k / order][k % order];
  return PARACONV_OK;
}

paraconv_status pc_stencil_fit(pc_stencil *stencil, pc_line *line, int taps, pc_fit_request request,
                               paraconv_error *error) {
  if (line->fit.flat) {
    line->fit = (pc_fit){1, 1, (taps - 1) / PC_RUN - 1, true, 0};
    PC_TRY(pc_stencil_extend(stencil, line->fit.count, &line->fit.offset, error));
    for (int run = 0; run < line->fit.count; run++)
      stencil->table[line->fit.offset + run] = PC_MOMENT_SCALE * stencil->table[line->offset + 1];
    line->fit.offset -= line->offset;
    return PARACONV_OK;
  }
  fitting fit = {.taps = stencil->table + line->offset,
                 .runs = (taps - 1) / PC_RUN - 1,
                 .request = request,
                 .keeps_sign = request.relative || !stencil->has_negative};
  for (int k = 0; k < taps; k++)
    fit.allowance += request.tolerance * fabs(fit.taps[k]) / fit.runs;
  for (int a = 0; a < PC_MOST_ORDER; a++)
    for (int i = 0; i < PC_RUN; i++) {
      fit.basis[a][i] = pc_run_polynomial(a, i);
      fit.norm[a] += fit.basis[a][i] * fit.basis[a][i];
    }
  fit.matrices = malloc((size_t)fit.runs * sizeof *fit.matrices);
  if (!fit.matrices)
    return PC_NO_MEMORY(error, "the kernel's weights");
  for (int run = 0; run < fit.runs; run++)
    project(&fit, run);
  double saving = 0;
#define TRY(order) try_order(&fit, order, &line->fit, &saving);
  if (request.in_float) {
    PC_EACH_ORDER_float(TRY)
  } else {
    PC_EACH_ORDER_double(TRY)
  }
  const paraconv_status status = store(stencil, line, &fit, error);
  free(fit.matrices);
  return status;
}
