/* ParaConv on a field that is spread over the ranks of an MPI communicator.
 *
 * All calls are collective, and give the same status and message on all ranks. */
#ifndef PARACONV_MPI_H
#define PARACONV_MPI_H

#include <mpi.h>
#include <paraconv.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct paraconv_mpi_context paraconv_mpi_context;

/* `options` may be NULL. The ranks of a host share its GPUs, cores and memory, so
 * rank_in_host, ranks_in_host, host_memory and gpu_sharers are not read. Messages go over a
 * duplicate of `communicator`. */
PARACONV_API paraconv_status paraconv_mpi_context_create(MPI_Comm communicator,
                                                         const paraconv_context_options *options,
                                                         paraconv_mpi_context **context,
                                                         paraconv_error *error);
/* Before MPI_Finalize. */
PARACONV_API void paraconv_mpi_context_destroy(paraconv_mpi_context *context);

/* Every rank has the same plan, whose domain is the whole grid. Each job has its rank's box, which
 * may be empty, and its rank's views alone, on the host or the device. Ghost layers in them need no
 * update. An output may be the input's own memory: it is then written only once every rank has
 * succeeded. */
PARACONV_API paraconv_status paraconv_mpi_execute(paraconv_mpi_context *context,
                                                  const paraconv_plan *plan,
                                                  const paraconv_job *job, paraconv_report *report,
                                                  paraconv_error *error);

/* For the collective calls of paraconv_mesh.h. Both last as long as the context. */
PARACONV_API const struct paraconv_transport *paraconv_mpi_transport(paraconv_mpi_context *context);
PARACONV_API paraconv_context *paraconv_mpi_engine(paraconv_mpi_context *context);

#ifdef __cplusplus
}
#endif

#endif
