/* The CPU's inner loop for each instruction set, and the choice between them at run time. */
#include "cpu.h"

#define PC_PASTE(a, b) a##b
#define PC_JOIN(a, b) PC_PASTE(a, b)

enum {
  BLOCK = 64, /* taps summed apart, which keeps a float sum of 8,193 within the error bound */
  UNROLL = 4  /* vectors in flight: as many loads as the core issues in an FMA's latency */
};

/* The build forbids contraction, so this is never fused. */
#define PLAIN_MADD(a, b, c) ((a) * (b) + (c))

#define TARGET
#define BYTES 16
#define NAME baseline_float
#define REAL float
#define VECTOR_MADD PLAIN_MADD
#define SCALAR_MADD PLAIN_MADD
#include "row_sum_body.h"
#define NAME baseline_double
#define REAL double
#define VECTOR_MADD PLAIN_MADD
#define SCALAR_MADD PLAIN_MADD
#include "row_sum_body.h"
#undef TARGET
#undef BYTES

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,fma")))
#define BYTES 32
#define NAME avx2_float
#define REAL float
#define VECTOR_MADD _mm256_fmadd_ps
#define SCALAR_MADD __builtin_fmaf
#include "row_sum_body.h"
#define NAME avx2_double
#define REAL double
#define VECTOR_MADD _mm256_fmadd_pd
#define SCALAR_MADD __builtin_fma
#include "row_sum_body.h"
#undef TARGET
#undef BYTES

#define TARGET __attribute__((target("avx512f,fma")))
#define BYTES 64
#define NAME avx512_float
#define REAL float
#define VECTOR_MADD _mm512_fmadd_ps
#define SCALAR_MADD __builtin_fmaf
#include "row_sum_body.h"
#define NAME avx512_double
#define REAL double
#define VECTOR_MADD _mm512_fmadd_pd
#define SCALAR_MADD __builtin_fma
#include "row_sum_body.h"
#endif

int pc_usable_row_sums(pc_row_sums sums[PC_INSTRUCTION_SETS]) {
  int count = 0;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f"))
    sums[count++] = (pc_row_sums){"AVX-512", avx512_float, avx512_double};
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    sums[count++] = (pc_row_sums){"AVX2", avx2_float, avx2_double};
#endif
  sums[count++] = (pc_row_sums){"128-bit vectors", baseline_float, baseline_double};
  return count;
}
