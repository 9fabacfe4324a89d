/* Maps: arithmetic on one sample, written once for both devices.
 *
 *   PC_MAP(halve, halve_settings, (3, 1), (3)) { out[0][c] = in[0][c] * in[1][0] / 2; return 0; }
 *
 * The lists give how many values each operand that is read or written has. The body sees
 * `settings`, the number of its `group` of components, and `in[operand][value]` and
 * `out[operand][value]` in double. It returns flags from findings.h. The C compiler makes a vector
 * loop over planar rows of it. nvcc makes a kernel of it, from the same file, in which it skips
 * what stands under `#ifndef __CUDACC__`. */
#ifndef PARACONV_MAP_H
#define PARACONV_MAP_H

#include "base/values.h"

enum {
  PC_MOST_READS = 10,
  PC_MOST_WRITES = 4,
  PC_MOST_WIDTH = 9, /* values of one operand */
  PC_SETTINGS = 16,  /* doubles that a map's settings may fill */
  PC_ROW = 128       /* samples: the rows of any map stay in the first cache */
};

typedef struct pc_map {
  int reads[PC_MOST_READS], writes[PC_MOST_WRITES]; /* the widths, then zeros */
  /* A row for each value of each operand, in their order. Returns the flags of all samples. */
  int (*on_rows)(const void *settings, const double (*in)[PC_ROW], double (*out)[PC_ROW], int group,
                 int length);
  const struct pc_map_kernel *kernel; /* the CUDA back end's */
} pc_map;

#define PC_LIST(...) \
  { __VA_ARGS__ }
#define PC_MAP_BODY(name, Settings) \
  PC_INLINE int name##_sample(const Settings *settings, double(*in)[PC_MOST_WIDTH], \
                              double(*out)[PC_MOST_WIDTH], __attribute__((unused)) int group)

#ifndef __CUDACC__

#ifdef PARACONV_HAS_CUDA
#define PC_MAP_KERNEL(name) (&name##_kernel)
#else
#define PC_MAP_KERNEL(name) NULL
#endif

/* None of these fuses a multiply and an add, so all give the same bits. */
#ifdef __x86_64__
#define PC_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define PC_VECTORISED
#endif

struct pc_map_kernel;

#define PC_MAP(name, Settings, read_widths, write_widths) \
  PC_MAP_BODY(name, Settings); \
  PC_VECTORISED static int name##_rows(const void *given, const double(*restrict from)[PC_ROW], \
                                       double(*restrict to)[PC_ROW], int group, int length) { \
    static const int reads[PC_MOST_READS] = PC_LIST read_widths; \
    static const int writes[PC_MOST_WRITES] = PC_LIST write_widths; \
    Settings settings; \
    _Static_assert(sizeof settings <= PC_SETTINGS * sizeof(double), "too many settings"); \
    __builtin_memcpy(&settings, given, sizeof settings); \
    int flags = 0; \
    for (int i = 0; i < length; i++) { \
      double in[PC_MOST_READS][PC_MOST_WIDTH], out[PC_MOST_WRITES][PC_MOST_WIDTH]; \
      PC_EACH_VALUE(reads, PC_MOST_READS, in[operand][value] = from[row][i]) \
      flags |= name##_sample(&settings, in, out, group); \
      PC_EACH_VALUE(writes, PC_MOST_WRITES, to[row][i] = out[operand][value]) \
    } \
    return flags; \
  } \
  extern struct pc_map_kernel name##_kernel; \
  const pc_map name = {PC_LIST read_widths, PC_LIST write_widths, name##_rows, \
                       PC_MAP_KERNEL(name)}; \
  PC_MAP_BODY(name, Settings)

#define PC_EACH_VALUE(widths, operands, statement) \
  PC_UNROLL for (int operand = 0, row = 0; operand < (operands); operand++) \
      PC_UNROLL for (int value = 0; value < PC_MOST_WIDTH; \
                     value++) if (value < (widths)[operand]) { \
    statement; \
    row++; \
  }

#endif
#endif
