/* The transport over an MPI communicator, and a context that holds one. */
#include "paraconv_mpi.h"

#include <paraconv_exchange.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct paraconv_mpi_context {
  MPI_Comm communicator;
  paraconv_transport transport;
  paraconv_context *engine;
};

static int minimum(void *user, int64_t *values, int32_t count) {
  return MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_MIN, *(MPI_Comm *)user);
}

static int all_gather(void *user, const void *mine, void *all, const int32_t *bytes,
                      const int32_t *offsets) {
  int rank = 0;
  MPI_Comm_rank(*(MPI_Comm *)user, &rank);
  return MPI_Allgatherv(mine, bytes[rank], MPI_BYTE, all, bytes, offsets, MPI_BYTE,
                        *(MPI_Comm *)user);
}

/* Posts every receive and send before it waits for any. Without memory for that, a peer would wait
 * for ever, so the communicator's error handler is told. */
static int exchange(void *user, const paraconv_message *messages, int64_t count) {
  MPI_Comm communicator = *(MPI_Comm *)user;
  MPI_Request *requests = malloc((size_t)count * sizeof(MPI_Request));
  if (!requests) {
    MPI_Comm_call_errhandler(communicator, MPI_ERR_NO_MEM);
    return MPI_ERR_NO_MEM;
  }
  int posted = 0, code = MPI_SUCCESS;
  for (int incoming = 1; incoming >= 0; incoming--)
    for (const paraconv_message *each = messages; each < messages + count && !code; each++) {
      if (each->incoming != incoming)
        continue;
      code = incoming ? MPI_Irecv(each->data, each->bytes, MPI_BYTE, each->peer, 0, communicator,
                                  &requests[posted])
                      : MPI_Isend(each->data, each->bytes, MPI_BYTE, each->peer, 0, communicator,
                                  &requests[posted]);
      posted += !code;
    }
  const int waited = MPI_Waitall(posted, requests, MPI_STATUSES_IGNORE);
  free(requests);
  return code ? code : waited;
}

static paraconv_status fail(paraconv_error *error, paraconv_status status, const char *message) {
  if (error)
    snprintf(error->message, sizeof error->message, "%s", message);
  return status;
}

/* The library itself checks the caller's struct, which may be of another release. */
static paraconv_status start_engine(paraconv_mpi_context *made,
                                    const paraconv_context_options *given, paraconv_error *error) {
  paraconv_context_options options = {0};
  paraconv_status status = paraconv_agree(
      &made->transport, paraconv_context_create(given, &made->engine, error), -1, error);
  if (status != PARACONV_OK)
    return status;
  if (given)
    memcpy(&options, given,
           given->struct_size < sizeof options ? given->struct_size : sizeof options);
  options.struct_size = sizeof options;
  status = paraconv_place_ranks(&made->transport, &options, error);
  return status != PARACONV_OK
             ? status
             : paraconv_agree(&made->transport,
                              paraconv_context_configure(made->engine, &options, error), -1, error);
}

paraconv_status paraconv_mpi_context_create(MPI_Comm communicator,
                                            const paraconv_context_options *options,
                                            paraconv_mpi_context **context, paraconv_error *error) {
  int started = 0, between_groups = 0;
  if (context)
    *context = NULL;
  MPI_Initialized(&started);
  if (!started || communicator == MPI_COMM_NULL ||
      MPI_Comm_test_inter(communicator, &between_groups) || between_groups)
    return fail(error, PARACONV_INVALID,
                "MPI is not initialised, or this is not the communicator of one group.");
  paraconv_mpi_context made = {.transport = {sizeof(paraconv_transport), &made.communicator, 0, 1,
                                             minimum, all_gather, exchange}};
  if (MPI_Comm_dup(communicator, &made.communicator) != MPI_SUCCESS)
    return fail(error, PARACONV_TRANSPORT_ERROR, "MPI_Comm_dup failed.");
  MPI_Comm_rank(made.communicator, &made.transport.rank);
  MPI_Comm_size(made.communicator, &made.transport.ranks);

  paraconv_error own = {""}; /* other ranks may want the message */
  paraconv_mpi_context *kept = malloc(sizeof *kept);
  paraconv_status status =
      !context ? fail(&own, PARACONV_INVALID, "The place for the context is NULL.")
      : !kept  ? fail(&own, PARACONV_OUT_OF_MEMORY, "Out of host memory for the context.")
               : PARACONV_OK;
  status = paraconv_agree(&made.transport, status, -1, &own);
  if (status == PARACONV_OK)
    status = start_engine(&made, options, &own);
  if (status == PARACONV_OK && context && kept) {
    *kept = made;
    kept->transport.user = &kept->communicator;
    *context = kept;
  } else {
    paraconv_context_destroy(made.engine);
    MPI_Comm_free(&made.communicator);
    free(kept);
  }
  return fail(error, status, own.message);
}

void paraconv_mpi_context_destroy(paraconv_mpi_context *context) {
  if (!context)
    return;
  paraconv_context_destroy(context->engine);
  MPI_Comm_free(&context->communicator);
  free(context);
}

paraconv_status paraconv_mpi_execute(paraconv_mpi_context *context, const paraconv_plan *plan,
                                     const paraconv_job *job, paraconv_report *report,
                                     paraconv_error *error) {
  if (!context)
    return fail(error, PARACONV_INVALID, "The context is NULL.");
  return paraconv_execute_collective(&context->transport, context->engine, plan, job, report,
                                     error);
}

const paraconv_transport *paraconv_mpi_transport(paraconv_mpi_context *context) {
  return context ? &context->transport : NULL;
}

paraconv_context *paraconv_mpi_engine(paraconv_mpi_context *context) {
  return context ? context->engine : NULL;
}
