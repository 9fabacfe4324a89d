/* The CPU back end's parts. */
#ifndef PARACONV_CPU_H
#define PARACONV_CPU_H

#include "engine/backend.h"

/* out[i] = bias + the sum over k of weights[k] rows[k][i]. An output's bits do not depend on where
 * in the row it lies. */
typedef struct pc_row_sums {
  const char *instructions;
  void (*in_float)(float *out, int64_t length, const float *const *rows, const float *weights,
                   int count, float bias);
  void (*in_double)(double *out, int64_t length, const double *const *rows, const double *weights,
                    int count, double bias);
} pc_row_sums;

enum { PC_INSTRUCTION_SETS = 3 };

/* Those that this processor runs, widest first. Returns how many. */
int pc_usable_row_sums(pc_row_sums sums[PC_INSTRUCTION_SETS]);

typedef struct pc_cpu {
  pc_backend base;
  pc_row_sums sums;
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

void pc_cpu_lower(const paraconv_plan *plan, pc_program *program, bool use_fft);
paraconv_status pc_cpu_scan(pc_lane *lane, const paraconv_view *view, const pc_marks *marks,
                            int wanted, paraconv_error *error);
paraconv_status pc_cpu_map(pc_lane *lane, const pc_map_call *call, paraconv_error *error);
paraconv_status pc_cpu_scale(pc_lane *lane, const paraconv_view *view, int axis,
                             const void *factors, paraconv_error *error);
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
paraconv_status pc_cpu_mend(pc_lane *lane, const pc_mending *call, paraconv_error *error);

#endif
