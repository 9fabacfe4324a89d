/* The CPU back end's parts. */
#ifndef PARACONV_CPU_H
#define PARACONV_CPU_H

#include "engine/backend.h"

/* Rows that `across` makes at once, and the widest vector, which is also a cache line. */
enum { PC_GROUP = 4, PC_LINE_BYTES = 64 };

/* Memory that a loop asks for as it goes, so that it arrives behind the arithmetic. */
typedef struct pc_ahead {
  const char *next, *end;
} pc_ahead;

/* The inner loops for the type T. All sums add their taps in the same order, so an output's bits
 * depend neither on the loop nor on where in the row it lies.
 *   in:     out[i] = bias + the sum over k of weights[k] rows[k][i].
 *   along:  out[i] = the sum of weights[k] line[i + k step].
 *   across: out[r pitch + i] = the sum of weights[k] rows[r + k][first + i], for r < PC_GROUP.
 *   read:   as pc_cpu_convert, but with wider vectors for small integers.
 *   write:  as pc_write does, along x from `offset`. `streams` takes the values past the caches.
 * `along` and `across` work on whole cache lines, and so past the end of their rows. */
#define PC_ROW_LOOPS(T) \
  void (*in_##T)(T * out, int64_t length, const T *const *rows, const T *weights, int count, \
                 T bias); \
  void (*along_##T)(T * out, int64_t length, const T *line, int64_t step, const T *weights, \
                    int count, pc_ahead *ahead); \
  void (*across_##T)(T * out, int64_t pitch, int64_t length, const T *const *rows, int64_t first, \
                     const T *weights, int count); \
  void (*read_##T)(const pc_array *from, int64_t offset, int64_t length, T *out); \
  int (*write_##T)(const pc_array *to, int64_t offset, int64_t length, const T *row, bool streams)

typedef struct pc_row_sums {
  const char *instructions;
  PC_ROW_LOOPS(float);
  PC_ROW_LOOPS(double);
} pc_row_sums;

enum { PC_INSTRUCTION_SETS = 3 };

/* Those that this processor runs, widest first. Returns how many. */
int pc_usable_row_sums(pc_row_sums sums[PC_INSTRUCTION_SETS]);

/* A thread's memory for a march or a wide pass. */
typedef struct pc_rings {
  void *memory;
  int64_t bytes;
} pc_rings;

typedef struct pc_cpu {
  pc_backend base;
  pc_row_sums sums;
  int lanes; /* of the job */
  int workers;
  pc_rings rings[]; /* by worker */
} pc_cpu;

/* Rows are worked on in segments of at most this many samples, which bounds buffers on the stack.
 */
enum { PC_SEGMENT = 1024 };

typedef struct pc_segment {
  int64_t x, y, z, length;
} pc_segment;

/* Returns its flags. */
typedef int (*pc_segment_function)(const pc_cpu *cpu, const void *argument, pc_segment segment);

/* Calls `function` on each segment of a box of `size`, with the threads that are idle. `cost` is
 * the work of one sample, in taps. */
paraconv_status pc_cpu_for_segments(pc_lane *lane, const int64_t size[3], int64_t cost,
                                    pc_segment_function function, const void *argument,
                                    paraconv_error *error);

/* `length` values along x, from `offset` on. */
void pc_cpu_convert_float(const pc_array *array, int64_t offset, int64_t length,
                          float *restrict out);
void pc_cpu_convert_double(const pc_array *array, int64_t offset, int64_t length,
                           double *restrict out);

/* A segment of one component of the padded field. */
void pc_cpu_read_float(const pc_sampler *sampler, pc_segment segment, int component, float *out);
void pc_cpu_read_double(const pc_sampler *sampler, pc_segment segment, int component, double *out);

/* paraconv_type_size, without a call for each row. */
PC_INLINE int64_t pc_size_of(paraconv_type type) {
#define PC_SIZE_ENTRY(name, T) [name] = sizeof(T),
  static const uint8_t sizes[] = {PC_EACH_TYPE(PC_SIZE_ENTRY)};
#undef PC_SIZE_ENTRY
  return sizes[type];
}

/* A real's bits. Compilers make good vector code of the least and greatest of integers only. */
PC_INLINE int32_t pc_float_bits(float value) {
  return (union {
           float real;
           int32_t bits;
         }){value}
      .bits;
}
PC_INLINE int64_t pc_double_bits(double value) {
  return (union {
           double real;
           int64_t bits;
         }){value}
      .bits;
}
#define PC_BITS(value) _Generic(value, float : pc_float_bits, double : pc_double_bits)(value)

/* The test of pc_unmarked, in any type that holds the marks. */
#define PC_IS_VALID(value, marker, tolerance, least, most) \
  ((_Generic(value, float \
             : fabsf, double \
             : fabs)((value) - (marker)) > (tolerance)) & \
   ((value) >= (least)) & ((value) <= (most)))

/* As pc_cpu_scan, of values in a row. Returns the flags. */
int pc_cpu_scan_row_float(const float *row, int64_t length, const pc_marks *marks, int wanted,
                          pc_findings *found);
int pc_cpu_scan_row_double(const double *row, int64_t length, const pc_marks *marks, int wanted,
                           pc_findings *found);

/* Where a row of sums goes: `at` counts samples, each with `width` interleaved components from
 * `component` on. */
typedef struct pc_target {
  pc_segment at;
  int component, width;
  bool streams;
} pc_target;

/* Makes a pass's output and residual of at most PC_SEGMENT `sums`, which it overwrites. `valid` has
 * their sums of validity, under a mask. Returns the flags. */
int pc_cpu_finish_float(const pc_cpu *cpu, const pc_convolution *job, const pc_target *target,
                        float *sums, const float *valid);
int pc_cpu_finish_double(const pc_cpu *cpu, const pc_convolution *job, const pc_target *target,
                         double *sums, const double *valid);

/* The most taps along an axis of a march. */
enum { PC_MARCH_MOST_TAPS = 129 };

/* What a march's ring of planes keeps to, unless its taps are long. On cores with 2 MiB of L2
 * cache, half of it was a fifth slower. */
enum { PC_RING_BYTES = 1 << 20 };

/* Gives at least that many bytes of the worker's own, which stay for its next task. */
paraconv_status pc_cpu_rings(pc_lane *lane, int worker, int64_t bytes, void **memory,
                             paraconv_error *error);

/* The core does not foresee rows that lie pages apart. With a pitch of a power of two they all
 * share the sets of a cache, so only a few can wait there. */
enum { PC_ROWS_AHEAD = 4 };

PC_INLINE void pc_ask_for_row(const void *row, int64_t pitch_bytes, int64_t bytes) {
  for (int64_t i = 0; i < bytes; i += PC_LINE_BYTES)
    __builtin_prefetch((const char *)row + PC_ROWS_AHEAD * pitch_bytes + i, 0, 2);
}

paraconv_status pc_cpu_march(pc_lane *lane, const pc_convolution *job, paraconv_error *error);

void pc_cpu_lower(const paraconv_plan *plan, pc_program *program, bool use_fft);
paraconv_status pc_cpu_scan(pc_lane *lane, const paraconv_view *view, const pc_marks *marks,
                            int wanted, paraconv_error *error);
paraconv_status pc_cpu_map(pc_lane *lane, const pc_map_call *call, paraconv_error *error);
paraconv_status pc_cpu_scale(pc_lane *lane, const paraconv_view *view, int axis,
                             const void *factors, paraconv_error *error);
paraconv_status pc_cpu_reduce(pc_lane *lane, const pc_reduction *call, paraconv_error *error);
paraconv_status pc_cpu_mesh(pc_lane *lane, const struct pc_mesh_call *call, paraconv_error *error);
paraconv_status pc_cpu_moments(pc_lane *lane, const pc_moments_pass *pass, paraconv_error *error);
paraconv_status pc_cpu_convolve(pc_lane *lane, const pc_convolution *convolution,
                                paraconv_error *error);

paraconv_status pc_cpu_thinning(pc_lane *lane, const pc_convolution *convolution,
                                paraconv_error *error);
paraconv_status pc_cpu_wide(pc_lane *lane, const pc_convolution *convolution,
                            paraconv_error *error);

const char *pc_cpu_why_no_fft(pc_backend *backend, paraconv_type type);
paraconv_status pc_cpu_prepare_fft(pc_lane *lane, const pc_convolution *convolution,
                                   paraconv_error *error);
paraconv_status pc_cpu_fft(pc_lane *lane, const pc_convolution *convolution, paraconv_error *error);
paraconv_status pc_cpu_transform(pc_lane *lane, const pc_line_transform *call,
                                 paraconv_error *error);
paraconv_status pc_cpu_mend(pc_lane *lane, const pc_mending *call, paraconv_error *error);

#endif
