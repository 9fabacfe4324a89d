/* A program: a short list of steps over named fields. An operation builds it (builder.h), a job
 * prunes it to the outputs that it wants, and a back end lowers it to its own methods. */
#ifndef PARACONV_PROGRAM_H
#define PARACONV_PROGRAM_H

#include "grid/lattice.h"
#include "kernel/cutoff.h"
#include "kernel/stencil.h"
#include "program/map.h"
#include "program/operand.h"

enum { PC_MOST_FIELDS = 64, PC_MOST_STEPS = 48, PC_MOST_MEMBERS = 10, PC_MOST_CARRIED = 3 };

/* Of a field, in its program. 0 is no field. */
typedef int pc_id;
typedef uint64_t pc_ids; /* a bit for each */

typedef enum pc_role { PC_TEMPORARY, PC_INPUT, PC_OUTPUT } pc_role;

/* One step writes it, unless it is an input. No step reads an output. */
typedef struct pc_field {
  const char *name; /* of an input or an output */
  pc_role role;
  paraconv_type type;
  int64_t components;
  paraconv_box domain; /* where it has values: Crop shrinks it with each stencil */
  bool tallied;        /* an output that is sums over its samples, and has no view */
} pc_field;

typedef struct pc_operand {
  pc_id field;
  pc_reading reading;
  unsigned serves;      /* the writes, as bits, that need it; 0 for all */
  int32_t first, count; /* the components that it takes; a count of 0 takes all */
  int8_t shift[3];      /* to the neighbour that a map reads in place of its own sample */
} pc_operand;

/* One of a bank's filters. The bank's input and its sums are each slices of as many components. */
typedef struct pc_member {
  int8_t term[3]; /* of the stencil, whose line it takes along each axis */
  int8_t source;  /* the slice that it reads */
} pc_member;

/* A stencil among the plan's constants. */
typedef struct pc_weights {
  pc_stencil stencil; /* without its table, once the plan is made */
  paraconv_type type; /* of the table, and of the sums */
  int64_t offset;     /* in bytes; the others count values from there */
  int64_t zero_taps;  /* dense stencils: as many zeros as any axis has taps */

  /* A mean of the largest finite values could round up to infinity. So its weights, or those of one
   * line, are stored halved, which changes no other bit, and the sums are doubled back. */
  bool halved;
  bool divides; /* the sums go into a ratio */

  /* Where only the outside is missing, a separable kernel's denominator is a product of one factor
   * for each axis, which is 1 away from the edges. Then outputs near an edge are rescaled. */
  bool rescales[3];
  int64_t edge_factors[3]; /* the first outputs', then the last ones' */

  /* If there are any, this is a bank: each writes a slice of its own, and no terms are added. */
  int member_count;
  pc_member members[PC_MOST_MEMBERS];

  pc_cutoff cutoff; /* if it has one, the stencil is a single tap that no step runs */
} pc_weights;

typedef enum pc_algorithm {
  PC_FUSED,   /* separable, all axes in one sweep */
  PC_PASSES,  /* separable, along x and y or along one axis */
  PC_DENSE,   /* register-tiled */
  PC_GENERAL, /* dense, or along one axis, at any size */
  PC_FFT,
  PC_WIDE, /* along one axis: kernel/wide.h */
  PC_THIN, /* and the next: the two passes of kernel/thinning.h, in float */
  PC_FILL_OUT
} pc_algorithm;

typedef struct pc_pass {
  pc_algorithm algorithm;
  unsigned axes; /* bit a: it filters along axis a */
} pc_pass;

/* A back end's choice for a step. It never depends on a tile or a rank, so that every split of a
 * field gives the same bits. */
typedef struct pc_method {
  pc_algorithm algorithm;
  pc_algorithm direct; /* FFT: for tiles with infinite values */
  int passes;          /* FFT: those that put NaN back */
  pc_pass pass[3];
  bool masks;    /* the filter renormalises over the valid samples by itself */
  bool surveys;  /* a program's first step: it scans the input for the report as it reads it */
  bool gradient; /* one march gives a bank's three slopes, and then runs the step's map, if any */
} pc_method;

typedef enum pc_step_kind {
  PC_MAP_STEP,      /* once for each group of components; an operand with one group is shared */
  PC_FILTER_STEP,   /* convolves each component */
  PC_MOMENTS_STEP,  /* values and their weights to mean, covariance and total weight: moments.h */
  PC_REDUCE_STEP,   /* doubles to tallies, by the program's or the mesh's sizes, if any */
  PC_TRANSFORM_STEP /* each component through an FFT of the whole domain, a cutoff, and back */
} pc_step_kind;

typedef struct pc_step {
  pc_step_kind kind;
  pc_operand reads[PC_MOST_READS];
  pc_id writes[PC_MOST_WRITES];

  const pc_map *map;
  double settings[PC_SETTINGS];
  bool steered;  /* they start with a pc_steering, which the loop fills in */
  bool copies;   /* its first write is its first read */
  unsigned pads; /* axes, as bits, whose padding it writes out */
  bool extends;  /* its mirrored padding is then extrapolated; pc_extended_kind orders its writes */

  const pc_weights *weights;
  int32_t width; /* moments: components that covary */
  bool direct;   /* its error must follow the values in reach, so no FFT will do */
  pc_method method;

  const pc_cutoff *cutoff;
} pc_step;

/* A pc_axis_rows among the constants. */
typedef struct pc_row_table {
  int64_t offset; /* in bytes */
  int32_t rim;
  bool uniform;
} pc_row_table;

typedef struct pc_steering {
  double round;    /* from 0 */
  double greatest; /* of the first carried field at the start, on all ranks */
} pc_steering;

/* A field that stays with the back end, and is the input `now` of each round. */
typedef struct pc_carried_field {
  pc_id first, now, next; /* the outputs that start and renew it; without `next` it is constant */
} pc_carried_field;

/* A program with a loop runs in three parts, which are told apart by their outputs: the start,
 * which alone reads the job's inputs and reaches no neighbour; the rounds; and the end, which
 * writes the job's outputs and reaches none either. */
typedef struct pc_loop {
  int32_t rounds; /* 0 for no loop */
  pc_carried_field carried[PC_MOST_CARRIED];
  pc_id level, change; /* tallies of the start and of a round, whose ratio a job gets */
  pc_ids own;          /* all of these, which no job names */
} pc_loop;

typedef struct pc_program {
  pc_field fields[PC_MOST_FIELDS];
  pc_step steps[PC_MOST_STEPS];
  int field_count, step_count; /* field 0 counts */

  pc_id surveyed;   /* the input that reports tell of */
  bool nan_spreads; /* any NaN in it does; otherwise a map tells */

  /* How operands are read. */
  pc_masking masking;
  double wall;
  pc_row_table differences[3], sizes[3];

  /* Ranks share the job, so a transform reads its field over the job's box, and not everywhere. */
  bool shared;

  pc_loop loop;
} pc_program;

/* Loop with the variable `step` and `id`. */
#define PC_EACH_STEP(program) \
  for (__typeof__(&(program)->steps[0]) step = (program)->steps; \
       step < (program)->steps + (program)->step_count; step++)
#define PC_EACH_FIELD(program, wanted_role) \
  for (pc_id id = 1; id < (program)->field_count; id++) \
    if ((program)->fields[id].role == (wanted_role))

/* 0 if the program has none of that name. */
pc_id pc_find_field(const pc_program *program, pc_role role, const char *name);

/* That of its first transform, or NULL. */
const pc_cutoff *pc_cutoff_of(const pc_program *program);

/* Whether each output rests on the whole domain. */
static inline bool pc_is_global(const pc_program *program) {
  return program->loop.rounds || pc_cutoff_of(program);
}

/* NULL for an input. */
pc_step *pc_writer_of(pc_program *program, pc_id field);

int pc_count_readers(const pc_program *program, pc_id field); /* operands, and not steps */

pc_id pc_add_field(pc_program *program, pc_field field);
void pc_remove_step(pc_program *program, pc_step *step);

/* Drops the steps, writes and operands that none of the `wanted` outputs (bits by id) needs. */
void pc_prune(pc_program *program, pc_ids wanted);

/* Where a map only copies a field, lets the step before it write the copy. */
void pc_drop_copies(pc_program *program);

/* Makes a filter or moments step read planes of its own type, with the axes in `pads` padded. May
 * add a step before it, so it returns where the step is now. */
pc_step *pc_stage_input(pc_program *program, pc_step *step, unsigned pads);

/* The map that pc_stage_input adds. */
extern const pc_map pc_copy_map;

/* Turns one sweep of mirrored padding into the odd continuation. It reads that padding, the near
 * end of the axis, and from the second sweep on the far one. */
typedef enum pc_extended_kind { PC_VALUES, PC_BLANKS, PC_WEIGHTS } pc_extended_kind;
typedef struct pc_sweep {
  int64_t number; /* from 0, outward */
  pc_extended_kind of;
} pc_sweep;
extern const pc_map pc_extrapolate_map;

#endif
