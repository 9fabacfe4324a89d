/* The CPU's inner loops for each instruction set, and the choice between them at run time. */
#include "base/box.h"
#include "base/values.h"
#include "cpu.h"

#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#define PC_PASTE(a, b) a##b
#define PC_JOIN(a, b) PC_PASTE(a, b)

enum {
  BLOCK = 64, /* taps summed apart, which keeps a float sum of 8,193 within the error bound */
  UNROLL = 8  /* vectors in flight: as many FMAs as the core starts in the latency of one */
};

/* The integers that a float holds, with their ranges. */
#define EACH_SMALL_TYPE(VISIT) \
  VISIT(PARACONV_INT8, int8_t, INT8_MIN, INT8_MAX) \
  VISIT(PARACONV_UINT8, uint8_t, 0, UINT8_MAX) \
  VISIT(PARACONV_INT16, int16_t, INT16_MIN, INT16_MAX) \
  VISIT(PARACONV_UINT16, uint16_t, 0, UINT16_MAX)

#define UNROLLED _Pragma("GCC unroll 16")

PC_INLINE void ask_for(pc_ahead *ahead, int lines) {
  UNROLLED for (int i = 0; i < lines; i++) {
    if (ahead->next >= ahead->end)
      return;
    __builtin_prefetch(ahead->next, 0, 2);
    ahead->next += PC_LINE_BYTES;
  }
}

static void scatter(char *out, int64_t stride, const char *from, int64_t length, int64_t size) {
  UNROLLED for (int64_t each = 1; each <= 8; each *= 2) {
    for (int64_t i = 0; size == each && i < length; i++)
      memcpy(out + i * stride * each, from + i * each, (size_t)each);
  }
}

/* The build forbids contraction, so this is never fused. */
#define PLAIN_MADD(a, b, c) ((a) * (b) + (c))

#define TARGET
#define BYTES 16
#ifdef __x86_64__
#define STREAM(to, from) _mm_stream_si128((void *)(to), _mm_loadu_si128((const void *)(from)))
#else
#define STREAM(to, from) memcpy(to, from, BYTES)
#endif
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
#undef STREAM

#ifdef __x86_64__
#define TARGET __attribute__((target("avx2,fma")))
#define BYTES 32
#define STREAM(to, from) _mm256_stream_si256((void *)(to), _mm256_loadu_si256((const void *)(from)))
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
#undef STREAM

#define TARGET __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,fma")))
#define BYTES 64
#define STREAM(to, from) _mm512_stream_si512((void *)(to), _mm512_loadu_si512(from))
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

#define LOOPS(name) name, name##_along, name##_across, name##_read, name##_write

int pc_usable_row_sums(pc_row_sums sums[PC_INSTRUCTION_SETS]) {
  int count = 0;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl"))
    sums[count++] = (pc_row_sums){"AVX-512", LOOPS(avx512_float), LOOPS(avx512_double)};
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    sums[count++] = (pc_row_sums){"AVX2", LOOPS(avx2_float), LOOPS(avx2_double)};
#endif
  sums[count++] = (pc_row_sums){"128-bit vectors", LOOPS(baseline_float), LOOPS(baseline_double)};
  return count;
}
