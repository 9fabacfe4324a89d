/* Making a mesh. */
#include "engine/context.h"
#include "mesh/mesh.h"

#include <inttypes.h>
#include <stdlib.h>

/* Squares of differences must not overflow. */
static const double FURTHEST = 1e150;

uint64_t pc_new_version(const void *owner) { return pc_hash((uintptr_t)owner, pc_now()) | 1; }

enum {
  LOW = 0,
  HIGH = 3,
  LOW_BOUND = 6,
  HIGH_BOUND = 9,
  LARGEST = 12,
  LEVELS,
  DIMENSIONS,
  GLOBE,
  PLANE,
  FACTS
};

/* Each is the greatest over the samples, so the lows have their sign turned. */
static paraconv_status take_facts(const paraconv_mesh_options *options, double facts[FACTS],
                                  paraconv_error *error) {
  for (int k = 0; k < FACTS; k++)
    facts[k] = -INFINITY;
  for (int64_t i = 0; i < options->count; i++) {
    const double *x = options->positions + 3 * i, size = options->sizes ? options->sizes[i] : 1;
    if (!(fabs(x[0]) + fabs(x[1]) + fabs(x[2]) < FURTHEST) ||
        (options->on_globe && x[0] == 0 && x[1] == 0 && x[2] == 0))
      return PC_FAIL(error, PARACONV_INVALID,
                     "Sample %" PRId64 " lies at (%g, %g, %g), which is no place%s.", i, x[0], x[1],
                     x[2], options->on_globe ? " on the globe" : "");
    if (!(size >= 0 && size < INFINITY) || (options->levels && !isfinite(options->levels[i])))
      return PC_FAIL(error, PARACONV_INVALID,
                     "Sample %" PRId64
                     " has a size of %g on level %g: both must be finite, and the "
                     "size not negative.",
                     i, size, options->levels ? options->levels[i] : 0);
    for (int a = 0; a < 3; a++) {
      facts[LOW + a] = -x[a] > facts[LOW + a] ? -x[a] : facts[LOW + a];
      facts[HIGH + a] = x[a] > facts[HIGH + a] ? x[a] : facts[HIGH + a];
    }
    facts[LARGEST] = size > facts[LARGEST] ? size : facts[LARGEST];
  }
  for (int a = 0; a < 3; a++) {
    const double low = options->bounds[2 * a], high = options->bounds[2 * a + 1];
    if (!(low <= high && high - low < FURTHEST))
      return PC_FAIL(error, PARACONV_INVALID, "The bounds along %c run from %g to %g.", 'x' + a,
                     low, high);
    if (low < high)
      facts[LOW_BOUND + a] = -low, facts[HIGH_BOUND + a] = high;
  }
  if (options->dimensions < 0 || options->dimensions > 3)
    return PC_FAIL(error, PARACONV_INVALID, "A mesh has 0 to 3 dimensions, not %d.",
                   options->dimensions);
  facts[DIMENSIONS] = options->dimensions;
  facts[LEVELS] = options->levels != NULL;
  facts[options->on_globe ? GLOBE : PLANE] = 1 + (options->repeats_are_copies != 0);
  return PARACONV_OK;
}

typedef struct copying {
  const paraconv_mesh_options *options;
  const pc_places *given;
  const pc_keyed *order;
  paraconv_mesh *mesh;
  int exponent; /* of the largest size */
} copying;

static void split_positions(void *argument, int64_t begin, int64_t end, int part) {
  (void)part;
  const copying *work = argument;
  for (int64_t i = begin; i < end; i++)
    for (int a = 0; a < 3; a++)
      work->given->x[a][i] = work->options->positions[3 * i + a] + 0.0; /* -0 becomes 0 */
}

static void copy_in_order(void *argument, int64_t begin, int64_t end, int part) {
  (void)part;
  const copying *work = argument;
  paraconv_mesh *mesh = work->mesh;
  for (int64_t i = begin; i < end; i++) {
    const int64_t from = mesh->user[i] = (int32_t)work->order[i].index;
    for (int a = 0; a < 3; a++)
      mesh->places.x[a][i] = work->given->x[a][from];
    if (mesh->places.layer)
      mesh->places.layer[i] = work->given->layer[from];
    mesh->sizes[i] = ldexp(work->options->sizes ? work->options->sizes[from] : 1, -work->exponent);
  }
}

static void round_sizes(void *argument, int64_t begin, int64_t end, int part) {
  (void)part;
  double *sizes = argument;
  for (int64_t i = begin; i < end; i++)
    sizes[i] = pc_rounded_size(sizes[i]);
}

static paraconv_status take_samples(pc_team *team, const paraconv_mesh_options *options,
                                    const double facts[FACTS], paraconv_mesh *mesh) {
  const int64_t count = options->count;
  pc_arena mark = team->scratch;
  pc_places given = {count, {NULL}, NULL};
  int64_t levels = 1;
  if (facts[LEVELS] > 0) {
    if (count && !options->levels)
      return PC_FAIL(team->error, PARACONV_INVALID, "Other ranks give levels, but this one none.");
    PC_NEW(&team->scratch, given.layer, count);
    PC_TRY(pc_add_layers(team, options->levels, count, "Each level is filtered apart", given.layer,
                         &levels));
  }
  mesh->levels = (int32_t)levels;
  mesh->places.count = count;
  for (int a = 0; a < 3; a++) {
    PC_NEW(&team->scratch, given.x[a], count);
    PC_NEW(&mesh->memory, mesh->places.x[a], count);
  }
  if (levels > 1)
    PC_NEW(&mesh->memory, mesh->places.layer, count);
  PC_NEW(&mesh->memory, mesh->user, count);
  PC_NEW(&mesh->memory, mesh->sizes, count);
  PC_NEW(&mesh->memory, mesh->distinct, count);
  PC_SCRATCH(pc_keyed, order, count);
  copying work = {options, &given, order, mesh, 0};
  frexp(fmax(facts[LARGEST], 0), &work.exponent);
  mesh->size_unit = ldexp(1, work.exponent);
  PC_TRY(pc_team_loop(team, count, split_positions, &work));
  PC_TRY(pc_sort_places(team, mesh, &given, order));
  PC_TRY(pc_team_loop(team, count, copy_in_order, &work));
  pc_arena_release(&team->scratch, mark);
  return PARACONV_OK;
}

static paraconv_status create(pc_team *team, paraconv_context *context,
                              const paraconv_mesh_options *given, paraconv_mesh *mesh) {
  paraconv_error *error = team->error;
  paraconv_mesh_options options;
  PC_TRY(pc_read_struct(&options, sizeof options,
                        PC_SIZE_THROUGH(paraconv_mesh_options, dimensions), given, "mesh options",
                        error));
  if (options.count < 0 || (options.count && !options.positions))
    return PC_FAIL(error, PARACONV_INVALID, "The positions are NULL, or their count is negative.");
  if (options.count > PARACONV_MAX_MESH_SAMPLES)
    return PC_FAIL(error, PARACONV_LIMIT,
                   "The mesh has %" PRId64 " samples on one rank: the limit is 2^30.",
                   options.count);
  PC_TRY(pc_context_start_cpu(context, error));
  team->pool = context->pool;
  double facts[FACTS];
  PC_TRY(take_facts(&options, facts, error));
  PC_TRY(pc_team_greatest(team, facts, FACTS));
  if (facts[options.on_globe ? PLANE : GLOBE] > 0 ||
      fmax(facts[GLOBE], facts[PLANE]) != 1 + (options.repeats_are_copies != 0))
    return PC_FAIL(error, PARACONV_INVALID, "The ranks differ in on_globe or repeats_are_copies.");
  *mesh = (paraconv_mesh){.version = pc_new_version(mesh),
                          .rank = team->transport.rank,
                          .ranks = team->transport.ranks,
                          .dimensions = (int32_t)fmin(facts[DIMENSIONS], options.on_globe ? 2 : 3),
                          .on_globe = options.on_globe,
                          .repeats_are_copies = options.repeats_are_copies};
  for (int a = 0; a < 3 && facts[LARGEST] >= 0; a++) {
    mesh->low[a] = -facts[LOW + a], mesh->high[a] = facts[HIGH + a];
    mesh->period[a] =
        fmax(facts[HIGH_BOUND + a], facts[HIGH + a]) + fmax(facts[LOW_BOUND + a], facts[LOW + a]);
  }
  PC_TRY(take_samples(team, &options, facts, mesh));
  PC_TRY(pc_find_twins(team, mesh));
  /* Only now: a twin's share is part of a sum, which is rounded as a whole. */
  return pc_team_loop(team, options.count, round_sizes, mesh->sizes);
}

paraconv_status paraconv_mesh_create(const paraconv_transport *transport, paraconv_context *context,
                                     const paraconv_mesh_options *options, paraconv_mesh **mesh,
                                     paraconv_error *error) {
  paraconv_error own = {""}; /* other ranks may want the message */
  pc_team team;
  if (mesh)
    *mesh = NULL;
  PC_TRY(pc_team_start(&team, transport, error));
  team.error = &own;
  paraconv_mesh *made = calloc(1, sizeof *made);
  const paraconv_status status = pc_team_finish(
      &team, !context || !mesh
                 ? PC_FAIL(&own, PARACONV_INVALID, "The context or the place for the mesh is NULL.")
             : made ? create(&team, context, options, made)
                    : PC_NO_MEMORY(&own, "a mesh"));
  if (status == PARACONV_OK && mesh)
    *mesh = made;
  else
    paraconv_mesh_destroy(made);
  return PC_FAIL(error, status, "%s", own.message);
}

void paraconv_mesh_destroy(paraconv_mesh *mesh) {
  if (!mesh)
    return;
  pc_arena_release(&mesh->binding.memory, NULL);
  pc_arena_release(&mesh->memory, NULL);
  free(mesh);
}

paraconv_status paraconv_mesh_distinct(const paraconv_mesh *mesh, uint8_t *flags,
                                       paraconv_error *error) {
  pc_clear_message(error);
  if (!mesh || (!flags && mesh->places.count))
    return PC_FAIL(error, PARACONV_INVALID, "The mesh or the place for its flags is NULL.");
  for (int64_t i = 0; i < mesh->places.count; i++)
    flags[mesh->user[i]] = mesh->distinct[i];
  return PARACONV_OK;
}
