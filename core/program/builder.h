/* What an operation is written with. The file operations/NAME.c defines
 *
 *   paraconv_status pc_build_NAME(pc_builder *builder);
 *
 * which declares the inputs and outputs and adds the steps. The build finds it by its name. */
#ifndef PARACONV_BUILDER_H
#define PARACONV_BUILDER_H

#include "base/status.h"
#include "program/program.h"

enum { PC_MOST_STENCILS = 26 };

/* What the steps multiply by. A back end holds a copy of the bytes. */
typedef struct pc_constants {
  pc_weights weights[PC_MOST_STENCILS];
  int weight_count;
  char *bytes;
  int64_t size;
} pc_constants;

/* What a plan asks of a mesh. `samples` is 0 on a lattice. */
typedef struct pc_mesh_request {
  int64_t samples;
  paraconv_kernel_options kernel;
  unsigned periodic; /* axes, as bits */
  bool east_north;
  int32_t width;                                 /* components that covary */
  bool crossed;                                  /* in the groups of pc_cross_pick */
  pc_id mean, covariance, total, gradient, size; /* the inputs that the engine makes; 0 for none */
} pc_mesh_request;

static inline bool pc_is_summed(const pc_mesh_request *mesh, pc_id id) {
  return id == mesh->mean || id == mesh->covariance || id == mesh->total || id == mesh->gradient ||
         id == mesh->size;
}

typedef struct pc_builder {
  const paraconv_plan_options *options;
  const paraconv_kernel_options *kernel;
  const pc_lattice *lattice;
  pc_program *program;
  pc_constants *constants;
  paraconv_error *error;
  paraconv_error *withheld; /* why outputs of no components cannot be had */
  pc_mesh_request *mesh;    /* NULL on a lattice */
} pc_builder;

/* Whether the caller was built against the header of release 0.1. */
static inline bool pc_is_first_release(const paraconv_plan_options *options) {
  return options->struct_size <= offsetof(paraconv_plan_options, operation_name);
}

/* The type of results that the options ask for, and the real type that holds the input's values. */
paraconv_type pc_result_type(const paraconv_plan_options *options);
paraconv_type pc_real_type(const paraconv_plan_options *options);

/* An input of no components is one that jobs must not bring: it gives no field, which is 0. */
pc_id pc_input(pc_builder *builder, const char *name, paraconv_type type, int64_t components);
pc_id pc_output(pc_builder *builder, const char *name, paraconv_type type, int64_t components);
pc_id pc_temporary(pc_builder *builder, paraconv_type type, int64_t components);

/* Binds a kernel to the grid, in `type`, or in double if a float would lose its weights. */
paraconv_status pc_add_weights(pc_builder *builder, const paraconv_kernel_options *kernel,
                               paraconv_type type, pc_weights **weights);

/* The same for a request that is filled in but for what the type and the options decide. */
paraconv_status pc_add_stencil(pc_builder *builder, pc_stencil_request request, paraconv_type type,
                               pc_weights **weights);

/* Lets a filter with the plan's kernel go through a thinned axis, where its sums allow that. */
paraconv_status pc_allow_thinning(pc_builder *builder, pc_weights *weights);

/* For weights that are to differ in type or in values. */
paraconv_status pc_copy_weights(pc_builder *builder, const pc_weights *weights, pc_weights **copy);

/* Appends `bytes` zeros to the constants, which may move, and tells where they start. */
paraconv_status pc_add_constants(pc_builder *builder, int64_t bytes, int64_t *offset);

pc_step *pc_add_step(pc_builder *builder, const pc_step *step);

/* Adds a map. The arguments after its settings are members of a pc_step. */
#define PC_ADD_MAP(builder, name, settings, ...) \
  pc_add_map(builder, &(const pc_step){.map = &(name), __VA_ARGS__}, &(settings), sizeof(settings))
pc_step *pc_add_map(pc_builder *builder, const pc_step *step, const void *settings, size_t size);

/* Convolves an input, or a field that a map wrote, and gives the sums. */
pc_id pc_add_filter(pc_builder *builder, const pc_weights *weights, pc_id field, bool direct);

/* How to read the gradient of a field of means, and `direction`, which takes it from [grid axis] to
 * [world axis]. On a lattice it is of the options' differences, one-sided at an end that is not
 * periodic; on a mesh, the slope of the plane that the means' weights fit. Without a usable spacing
 * the operand has no field, and the builder's `withheld` says why. */
paraconv_status pc_add_gradient(pc_builder *builder, pc_id means, pc_operand *gradient,
                                double direction[3][3]);

/* Declares an output that tallies one component of doubles by the samples' sizes: a cell's own, and
 * for a point its share of the cells round it. Each sample of a periodic axis counts once. */
paraconv_status pc_add_tally(pc_builder *builder, const char *name, pc_id field);

/* Declares a field for a loop to carry, with the input's components. */
pc_carried_field pc_carry(pc_builder *builder, paraconv_type type, bool changes);
/* Makes the program a loop. `level` and `change` are fields of doubles, which it tallies. */
paraconv_status pc_add_loop(pc_builder *builder, int32_t rounds, pc_id level, pc_id change);

/* Makes room for the rows of an axis of `size`, and tells how many there are. */
paraconv_status pc_add_rows(pc_builder *builder, pc_row_table *table, int64_t size, int width,
                            int64_t *count);
/* An index that has the row. */
int64_t pc_index_of_row(const pc_row_table *table, int64_t size, int64_t row);

/* Moves the stencils' tables into the constants. */
paraconv_status pc_finish_building(pc_builder *builder);

void pc_free_constants(pc_constants *constants);

#endif
