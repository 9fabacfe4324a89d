/* Buffers and copies round a job, in host or device memory. */
#include "parallel/buffers.h"

#include "base/view.h"

#include <stdlib.h>

typedef enum action { ALLOCATE, RELEASE, COPY } action;

static paraconv_status on_device(paraconv_context *context, void *stream, action what,
                                 const paraconv_view *from, paraconv_view *to,
                                 paraconv_error *error) {
  bool placed = context->options.device != PARACONV_DEVICE_CPU;
  if (placed)
    PC_TRY(pc_context_start_gpu(context, &placed, error));
  if (!placed)
    return PC_FAIL(error, PARACONV_INVALID, "The CPU cannot use views of device memory.");
  pc_backend *backend = context->gpu.backend;
  const pc_backend_table *table = backend->table;
  paraconv_status status = table->begin(backend, true, stream, error);
  if (status == PARACONV_OK && what == COPY) /* halos are packed before the job checks its views */
    status = table->check_view(backend, from, "field", error);
  if (status == PARACONV_OK)
    status = what == ALLOCATE  ? table->allocate(backend, pc_view_bytes(to), &to->data, error)
             : what == RELEASE ? table->release(backend, to->data, error)
                               : table->copy(&(pc_lane){.backend = backend}, from, to, error);
  PC_KEEP_FIRST(status, error, table->end(backend, true, error));
  return status;
}

paraconv_status pc_buffer_allocate(paraconv_context *context, void *stream, paraconv_view *view,
                                   paraconv_error *error) {
  if (view->memory == PARACONV_MEMORY_DEVICE)
    return on_device(context, stream, ALLOCATE, NULL, view, error);
  view->data = malloc((size_t)pc_view_bytes(view));
  return view->data ? PARACONV_OK : PC_NO_MEMORY(error, "a result that replaces its input");
}

void pc_buffer_release(paraconv_context *context, void *stream, const paraconv_view *view) {
  paraconv_view freed = *view;
  if (view->memory == PARACONV_MEMORY_HOST)
    free(view->data);
  else if (view->data)
    on_device(context, stream, RELEASE, NULL, &freed, NULL);
}

paraconv_status pc_buffer_copy(paraconv_context *context, void *stream, const paraconv_view *from,
                               const paraconv_view *to, paraconv_error *error) {
  paraconv_view source = *from, target = *to;
  if (!pc_views_share(&source, &target) || source.data == target.data)
    return PARACONV_OK;
  if (from->memory == PARACONV_MEMORY_DEVICE || to->memory == PARACONV_MEMORY_DEVICE)
    return on_device(context, stream, COPY, &source, &target, error);
  pc_view_copy(&source, &target);
  return PARACONV_OK;
}
