/* A solver's periodic field, cut into slabs along z with a ghost layer, is smoothed in place by one
 * collective call. Run it with mpiexec on any number of ranks. */
#include <paraconv_mpi.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 64, GHOSTS = 1 };

static double wave(int64_t z) { return cos(2 * acos(-1) * 4 * (double)z / N); }

int main(int argc, char **argv) {
  int rank = 0, ranks = 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const paraconv_box own = {{0, 0, N * rank / ranks}, {N, N, N * (rank + 1) / ranks}};
  const paraconv_box held = {{0, 0, own.begin[2] - GHOSTS}, {N, N, own.end[2] + GHOSTS}};
  float(*field)[N][N] = calloc((size_t)(held.end[2] - held.begin[2]), sizeof *field);
  if (!field)
    return MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  for (int64_t z = own.begin[2]; z < own.end[2]; z++)
    for (int i = 0; i < N * N; i++)
      field[z - held.begin[2]][i / N][i % N] = (float)wave(z);

  /* Every rank makes the same plan, for the whole grid. */
  const paraconv_kernel_options gaussian = {sizeof gaussian, PARACONV_GAUSSIAN, .sigma = {2, 2, 2}};
  const paraconv_plan_options grid = {
      sizeof grid, .domain = {{0, 0, 0}, {N, N, N}},
      .boundary = {PARACONV_PERIODIC, PARACONV_PERIODIC, PARACONV_PERIODIC}};
  const paraconv_view view = paraconv_dense_view(field, PARACONV_FLOAT32, held, 1);
  const paraconv_job job = {sizeof job, .box = own, .input = {&view, 1}, .result = view};

  paraconv_kernel *kernel = NULL;
  paraconv_plan *plan = NULL;
  paraconv_mpi_context *context = NULL;
  paraconv_error error;
  const int failed = paraconv_kernel_create(&gaussian, &kernel, &error) ||
                     paraconv_plan_create(kernel, &grid, &plan, &error) ||
                     paraconv_mpi_context_create(MPI_COMM_WORLD, NULL, &context, &error) ||
                     paraconv_mpi_execute(context, plan, &job, NULL, &error);
  if (rank == 0 && failed)
    fprintf(stderr, "%s\n", error.message);
  else if (rank == 0) /* exp(-(k sigma)^2 / 2) = 0.7346 */
    printf("gain of the wave: %.3f\n", field[GHOSTS][0][0] / wave(0));

  paraconv_mpi_context_destroy(context);
  paraconv_plan_destroy(plan);
  paraconv_kernel_destroy(kernel);
  free(field);
  MPI_Finalize();
  return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
