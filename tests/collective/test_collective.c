/* One collective call gives each rank the bits of the serial result. All ranks draw the same
 * problems. */
#include "buffer.h"
#include "device.h"
#include "random_problem.h"
#include "reference.h"

#include <paraconv_mesh.h>
#include <paraconv_mpi.h>

static int rank, ranks = 1;
static paraconv_mpi_context *shared;

/* The first case starts MPI. */
static paraconv_mpi_context *context(void) {
  if (!shared) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const paraconv_context_options options = {sizeof options, .device = back_end()};
    CHECK_OK(paraconv_mpi_context_create(MPI_COMM_WORLD, &options, &shared, LAST_ERROR));
  }
  return shared;
}

/* This rank's part of a box that is cut at random. Some parts are empty. */
static paraconv_box own_part(paraconv_box box) {
  paraconv_box parts[4] = {box};
  for (int count = 1; count < ranks; count++) {
    paraconv_box *cut = &parts[random_int(0, count - 1)];
    const int axis = (int)random_int(0, 2);
    parts[count] = *cut;
    parts[count].begin[axis] = cut->end[axis] = random_int(cut->begin[axis], cut->end[axis]);
  }
  return parts[rank];
}

/* One rank's arrays. Their ghost layers hold a huge pattern, which must never be read. */
typedef struct solver {
  paraconv_box own, held, valid;
  paraconv_memory memory;
  buffer buffers[3 + OUTPUT_COUNT];
  int count;
  paraconv_job job;
  buffer *outputs[OUTPUT_COUNT];
} solver;

static paraconv_field add_input(solver *s, const problem *p, const double *values,
                                paraconv_type type, int64_t components, layout arrangement) {
  if (!values || volume_of(s->own) == 0)
    return (paraconv_field){0};
  buffer *b = &s->buffers[s->count++];
  *b = new_buffer(type, s->held, components, arrangement);
  b->view.memory = s->memory;
  FOR_EACH_SAMPLE(at, s->valid) {
    for (int64_t c = 0; c < components; c++)
      store_value(b->host, type, buffer_index(b, at, c),
                  values[index_in(p->plan.domain, at) * components + c]);
  }
  return (paraconv_field){&b->view, 1};
}

static solver *new_solver(const problem *p, paraconv_box outputs, bool in_place, bool on_device) {
  solver *s = SCRATCH(solver, 1);
  s->own = s->valid = own_part(outputs);
  const int64_t ghosts = random_int(0, 2);
  const layout arrangement = one_in(2) ? INTERLEAVED : PLANAR;
  for (int axis = 0; axis < 3; axis++) { /* what Crop takes belongs to the rank beside it */
    if (s->own.begin[axis] == outputs.begin[axis])
      s->valid.begin[axis] = p->plan.domain.begin[axis];
    if (s->own.end[axis] == outputs.end[axis])
      s->valid.end[axis] = p->plan.domain.end[axis];
    s->held.begin[axis] = s->valid.begin[axis] - ghosts;
    s->held.end[axis] = s->valid.end[axis] + ghosts;
  }
  s->memory = on_device ? PARACONV_MEMORY_DEVICE : PARACONV_MEMORY_HOST;
  s->job = (paraconv_job){sizeof s->job, s->own, .stream = on_device ? device_stream() : NULL};
  s->job.input = add_input(s, p, p->input, p->plan.input_type, p->plan.components, arrangement);
  s->job.weight = add_input(s, p, p->weight, p->plan.weight_type, 1, arrangement);
  s->job.blank = add_input(s, p, p->blank, PARACONV_UINT8, 1, arrangement);
  for (output which = 0; which < OUTPUT_COUNT && s->count > 0; which++) {
    if (which == RESULT && in_place) {
      s->outputs[which] = &s->buffers[0];
    } else if (components_of(p, which)) {
      s->outputs[which] = &s->buffers[s->count++];
      *s->outputs[which] =
          new_buffer(type_of(p, which), s->own, components_of(p, which), arrangement);
      s->outputs[which]->view.memory = s->memory;
    }
  }
  buffers_submit(s->buffers, s->count, s->job.stream);
  paraconv_output *named = SCRATCH(paraconv_output, OUTPUT_COUNT);
  for (output which = 0; which < OUTPUT_COUNT; which++)
    if (s->outputs[which])
      named[s->job.output_count++] =
          (paraconv_output){OUTPUT_NAMES[which], s->outputs[which]->view};
  s->job.outputs = named;
  return s;
}

static paraconv_status execute(solver *s, const problem *p) {
  paraconv_plan *plan = NULL;
  CHECK_OK(make_plan(p, &plan));
  const paraconv_status status = paraconv_mpi_execute(context(), plan, &s->job, NULL, LAST_ERROR);
  for (int i = 0; i < s->count; i++)
    buffer_fetch(&s->buffers[i], s->job.stream);
  return status;
}

static void check_unchanged(const solver *s) {
  for (int i = 0; i < s->count; i++)
    CHECK_THAT(buffer_unchanged(&s->buffers[i]),
               "rank %d: buffer %d was written where it must not be", rank, i);
}

TEST_CASES(collective, gives_the_serial_bits_in_place_or_apart, 60) {
  context();
  problem *p = random_smoothing_problem(number);
  p->plan.direct_only = 1;
  if (number % 5 == 4) {
    p->plan.operation = PARACONV_SUBFILTER_STRESS;
    p->plan.components = 3;
    p->residual = false;
    random_values(p);
  }
  if (number % 3 == 2)
    add_random_masks(p);
  p->plan.output_type = PARACONV_OUTPUT_AUTOMATIC;
  const outcome whole = run_problem(p, NULL);
  const bool in_place = type_of(p, RESULT) == p->plan.input_type;
  solver *s = new_solver(p, whole.box, in_place, on_gpu() && number / 2 % 2);
  CHECK_OK(execute(s, p));
  outcome part = {.box = s->own};
  for (output which = 0; which < OUTPUT_COUNT; which++)
    part.values[which] = s->outputs[which] ? buffer_take(s->outputs[which], s->own) : NULL;
  if (s->count > 0)
    check_same_bits(p, &whole, &part);
  check_unchanged(s);
}

TEST_CASES(collective, a_cutoff_goes_by_pencils_from_and_to_any_boxes, 24) {
  context();
  double *kept = NULL;
  problem *p = two_waves(number, &kept);
  solver *s = new_solver(p, p->plan.domain, number % 3 == 0, on_gpu() && number / 2 % 2);
  CHECK_OK(execute(s, p));
  if (s->count > 0)
    check_wave(p, kept, buffer_take(s->outputs[RESULT], s->own), s->own);
  check_unchanged(s);
}

TEST_CASES(collective, a_deconvolution_has_the_serial_bits, 12) {
  context();
  problem *p = random_kernel(number % 2 ? SEPARABLE_CUSTOM : DENSE_CUBE, random_axes(), number);
  make_weights_positive(p);
  random_grid(p, false);
  random_values(p);
  make_restoration(p);
  p->plan.accelerate = number % 3 == 0, p->plan.total_variation = number % 3 == 1 ? 0.01 : 0;
  const outcome whole = run_problem(p, NULL);
  solver *s = new_solver(p, whole.box, false, on_gpu() && number / 2 % 2);
  CHECK_OK(execute(s, p));
  if (s->count > 0)
    check_same_bits(
        p, &whole,
        &(const outcome){.box = s->own, .values = {buffer_take(s->outputs[RESULT], s->own)}});
  check_unchanged(s);
}

/* The first call comes before any transpose, and the others between them. */
static int cancel_later(void *calls, double fraction) {
  return (void)fraction, --*(int *)calls < 0;
}

TEST_CASES(collective, a_rank_that_stops_amid_transposes_or_iterations_stops_all, 8) {
  context();
  double *kept = NULL;
  problem *p = two_waves(4, &kept);
  if (number >= 4)
    use_box(p, 3), make_restoration(p);
  solver *s = new_solver(p, p->plan.domain, true, false);
  int calls = (int)number % 4;
  s->job.progress = rank == 0 ? cancel_later : NULL, s->job.progress_user = &calls;
  CHECK_FAILS(execute(s, p), PARACONV_CANCELLED, "cancelled");
  check_unchanged(s);
}

TEST(collective, a_cutoff_sends_no_more_than_two_transposes_of_its_modes) {
  context();
  problem *p = new_problem(48, 48, 48);
  p->kernel =
      (paraconv_kernel_options){sizeof p->kernel, PARACONV_SPECTRAL_CUTOFF, .width = {1, 1, 1}};
  use_boundary(p, PARACONV_PERIODIC);
  paraconv_plan *plan = NULL;
  paraconv_box share;
  CHECK_OK(make_plan(p, &plan));
  CHECK_OK(paraconv_plan_share(plan, rank, ranks, &share, LAST_ERROR));
  CHECK(volume_of(share) * ranks == volume_of(p->plan.domain));
  const paraconv_view view =
      paraconv_dense_view(SCRATCH(float, volume_of(share)), PARACONV_FLOAT32, share, 1);
  const paraconv_job job = {sizeof job, share, {&view, 1}, .result = view};
  paraconv_report report = {.struct_size = sizeof report};
  CHECK_OK(paraconv_mpi_execute(context(), plan, &job, &report, LAST_ERROR));
  const double need = 2 * 48.0 * 48 * 25 * 8 / ranks * (ranks - 1) / ranks;
  CHECK_THAT(report.bytes_sent >= need && report.bytes_sent <= 1.1 * need, "%" PRId64,
             report.bytes_sent);
}

static problem *plain_problem(void) {
  context();
  problem *p = new_problem(30, 20, 10);
  random_values(p);
  return p;
}

static int cancel(void *user, double fraction) { return (void)user, (void)fraction, 1; }

TEST_CASES(collective, one_ranks_failure_is_everyones_and_changes_no_input, 6) {
  problem *p = plain_problem();
  solver *s = new_solver(p, p->plan.domain, true, on_gpu() && number >= 3);
  int culprit = s->count > 0 ? rank : -1;
  MPI_Allreduce(MPI_IN_PLACE, &culprit, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  char words[32];
  snprintf(words, sizeof words, ranks > 1 ? "On rank %d: " : " ", culprit);
  if (rank == culprit && number % 3 == 0)
    s->job.progress = cancel;
  if (rank == culprit && number % 3 == 1)
    s->buffers[0].view.type = PARACONV_INT32;
  if (rank == culprit && number % 3 == 2)
    s->job.struct_size = 0;
  CHECK_FAILS(execute(s, p), number % 3 ? PARACONV_INVALID : PARACONV_CANCELLED, words);
  check_unchanged(s);
}

TEST(collective, samples_that_no_rank_has_are_named) {
  problem *p = plain_problem();
  solver *s = new_solver(p, p->plan.domain, false, false);
  p->plan.domain.end[0] += 5;
  CHECK_FAILS(execute(s, p), PARACONV_INVALID, "do not cover");
}

TEST(collective, plans_that_differ_are_refused) {
  problem *p = plain_problem();
  solver *s = new_solver(p, p->plan.domain, false, false);
  p->kernel.sigma[0] += 0.01 * rank;
  CHECK_FAILS(execute(s, p), ranks > 1 ? PARACONV_INVALID : PARACONV_OK,
              ranks > 1 ? "plans differ" : "");
}

TEST(collective, a_context_needs_a_communicator_and_good_options_on_every_rank) {
  context();
  paraconv_mpi_context *made = NULL;
  CHECK_FAILS(paraconv_mpi_context_create(MPI_COMM_NULL, NULL, &made, LAST_ERROR), PARACONV_INVALID,
              "communicator");
  const paraconv_context_options options = {sizeof options, .threads = rank == ranks - 1 ? -1 : 1};
  CHECK_FAILS(paraconv_mpi_context_create(MPI_COMM_WORLD, &options, &made, LAST_ERROR),
              PARACONV_INVALID, "threads");
  CHECK(!made);
}

TEST(collective, a_mesh_takes_the_transport_and_the_engine) {
  const paraconv_transport *transport = paraconv_mpi_transport(context());
  paraconv_context *engine = paraconv_mpi_engine(context());
  const double position[3] = {rank, 0, 0};
  double value = rank, mean = -1;
  const paraconv_mesh_options samples = {sizeof samples, 1, .positions = position};
  const paraconv_kernel_options shape = {sizeof shape, PARACONV_BOX, PARACONV_WORLD, .width = {9}};
  const paraconv_plan_options options = {sizeof options, .input_type = PARACONV_FLOAT64};
  const paraconv_box one = {{0}, {1, 1, 1}};
  const paraconv_view input = paraconv_dense_view(&value, PARACONV_FLOAT64, one, 1);
  const paraconv_job job = {
      sizeof job, one, {&input, 1}, .result = paraconv_dense_view(&mean, PARACONV_FLOAT64, one, 1)};
  paraconv_mesh *mesh = NULL;
  paraconv_kernel *kernel = NULL;
  paraconv_plan *plan = NULL;
  CHECK_OK(paraconv_mesh_create(transport, engine, &samples, &mesh, LAST_ERROR));
  CHECK_OK(paraconv_kernel_create(&shape, &kernel, LAST_ERROR));
  CHECK_OK(paraconv_mesh_plan_create(mesh, kernel, &options, 0, &plan, LAST_ERROR));
  CHECK_OK(paraconv_mesh_execute(transport, engine, mesh, plan, &job, NULL, LAST_ERROR));
  CHECK(mean == (ranks - 1) / 2.0);
  paraconv_plan_destroy(plan);
  paraconv_kernel_destroy(kernel);
  paraconv_mesh_destroy(mesh);
}

/* Tests run in the order of their definition. */
TEST(collective, ends) {
  paraconv_mpi_context_destroy(context());
  CHECK(MPI_Finalize() == MPI_SUCCESS);
}
