/* The bytes that a rank sends for a Spectral Cutoff of 128^3 floats, as a row of a table. They are
 * set against the two transposes of a slab FFT, and for bricks the way to slabs and back as well.
 */
#include <paraconv_mpi.h>

#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 128 };

static void require(paraconv_status status, const paraconv_error *error) {
  if (status == PARACONV_OK)
    return;
  fprintf(stderr, "%s\n", error->message);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static double most_sent(paraconv_mpi_context *context, paraconv_box box, double width) {
  const paraconv_kernel_options shape = {sizeof shape, PARACONV_SPECTRAL_CUTOFF,
                                         .width = {width, width, width}};
  const paraconv_plan_options options = {
      sizeof options, .domain = {{0}, {SIZE, SIZE, SIZE}},
      .boundary = {PARACONV_PERIODIC, PARACONV_PERIODIC, PARACONV_PERIODIC}};
  static float values[SIZE * SIZE * SIZE];
  const paraconv_view view = paraconv_dense_view(values, PARACONV_FLOAT32, box, 1);
  const paraconv_job job = {sizeof job, box, {&view, 1}, .result = view};
  paraconv_report report = {.struct_size = sizeof report};
  paraconv_kernel *kernel = NULL;
  paraconv_plan *plan = NULL;
  paraconv_error error;
  require(paraconv_kernel_create(&shape, &kernel, &error), &error);
  require(paraconv_plan_create(kernel, &options, &plan, &error), &error);
  require(paraconv_mpi_execute(context, plan, &job, &report, &error), &error);
  paraconv_plan_destroy(plan);
  paraconv_kernel_destroy(kernel);
  MPI_Allreduce(MPI_IN_PLACE, &report.bytes_sent, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
  return (double)report.bytes_sent;
}

int main(void) {
  int rank = 0, ranks = 1;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  paraconv_mpi_context *context = NULL;
  paraconv_error error;
  require(paraconv_mpi_context_create(MPI_COMM_WORLD, NULL, &context, &error), &error);
  const double piece = (double)SIZE * SIZE * SIZE * sizeof(float) / ranks;
  double shares[2][2];
  for (int bricks = 0; bricks < 2; bricks++) {
    int cuts[3] = {0, !bricks, !bricks};
    MPI_Dims_create(ranks, 3, cuts);
    paraconv_box box;
    for (int axis = 0, left = rank; axis < 3; left /= cuts[2 - axis++]) {
      const int count = cuts[2 - axis];
      box.begin[axis] = left % count * SIZE / count;
      box.end[axis] = (left % count + 1) * SIZE / count;
    }
    const double need = 2 * piece * ((1 - 1.0 / ranks) + (1 - (double)cuts[0] / ranks));
    for (int wide = 0; wide < 2; wide++)
      shares[bricks][wide] = most_sent(context, box, wide ? 4 : 1) / need;
  }
  if (rank == 0)
    printf("| %d | %.2f | %.2f | %.2f | %.2f |\n", ranks, shares[0][0], shares[0][1], shares[1][0],
           shares[1][1]);
  paraconv_mpi_context_destroy(context);
  return MPI_Finalize();
}
