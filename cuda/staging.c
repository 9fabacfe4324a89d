/* Moving boxes to, from and within the device.
 *
 * Pageable memory crosses the bus at a fraction of its speed, and pinning a field costs more than
 * moving it. So idle threads carry a box in chunks through small pinned buffers of their own.
 * Only a block that crosses many times is pinned. */
#include "gpu.h"

#include "base/view.h"

/* A large chunk spreads the cost of CUDA's calls, and several for each box keep several threads
 * busy. Even the least holds a sample of the most components. */
enum { MOST_CHUNK_BYTES = 2 << 20, LEAST_CHUNK_BYTES = 1 << 20, CHUNKS_PER_BOX = 8 };

/* Turns rows of packed samples into rows of the widest words that all addresses allow. */
static void widen(pc_box_copy *copy) {
  pc_array *arrays[2] = {&copy->from, &copy->to};
  uint64_t grain = (uint64_t)(copy->size[0] * copy->components * copy->width) | sizeof(uint64_t);
  for (int i = 0; i < 2; i++) {
    const pc_array *array = arrays[i];
    if (array->stride[0] != copy->components ||
        (copy->components > 1 && array->component_stride != 1))
      return;
    grain |=
        (uintptr_t)array->data | (uint64_t)((array->stride[1] | array->stride[2]) * copy->width);
  }
  const int64_t factor = (int64_t)(grain & -grain) / copy->width;
  const int64_t words = copy->size[0] * copy->components / factor;
  if (words > INT32_MAX / 2)
    return;
  for (int i = 0; i < 2; i++) {
    arrays[i]->stride[0] = 1;
    arrays[i]->stride[1] /= factor;
    arrays[i]->stride[2] /= factor;
  }
  copy->size[0] = words;
  copy->components = 1;
  copy->width *= (int32_t)factor;
}

/* Between device or pinned views. A kernel reaches pinned memory over the bus, so it can split or
 * interleave a chunk on its way. */
static paraconv_status queue_copy(const pc_queue *queue, const paraconv_view *from,
                                  const paraconv_view *to, paraconv_error *error) {
  if (pc_view_is_dense(from) && pc_view_is_dense(to)) {
    PC_CUDA(cudaMemcpyAsync(to->data, from->data, (size_t)pc_view_bytes(from), cudaMemcpyDefault,
                            queue->stream));
    return PARACONV_OK;
  }
  pc_box_copy copy = {
      pc_view_array(from),
      pc_view_array(to),
      {pc_box_size(&from->box, 0), pc_box_size(&from->box, 1), pc_box_size(&from->box, 2)},
      (int32_t)from->components,
      (int32_t)paraconv_type_size(from->type)};
  widen(&copy);
  PC_CUDA(pc_launch_copy(queue, &copy));
  return PARACONV_OK;
}

typedef struct transfer {
  const pc_lane *lane;
  paraconv_view host, device; /* over the same box */
  bool upload;
  int64_t chunk[3];
} transfer;

static paraconv_status open_staging(pc_staging *staging, paraconv_error *error) {
  for (int half = 0; half < 2; half++)
    if (!staging->idle[half])
      PC_CUDA(cudaEventCreateWithFlags(&staging->idle[half], cudaEventDisableTiming));
  if (!staging->memory)
    PC_CUDA(cudaHostAlloc((void **)&staging->memory, 2 * (size_t)MOST_CHUNK_BYTES,
                          cudaHostAllocMapped));
  return PARACONV_OK;
}

void pc_gpu_close_staging(pc_gpu *gpu) {
  for (pc_staging *staging = gpu->staging; staging < gpu->staging + pc_pool_size(gpu->base.pool);
       staging++) {
    for (int half = 0; half < 2; half++)
      if (staging->idle[half])
        cudaEventDestroy(staging->idle[half]);
    if (staging->memory)
      cudaFreeHost(staging->memory);
  }
}

static paraconv_status move_chunk(void *argument, int64_t index, int worker,
                                  paraconv_error *error) {
  const transfer *move = argument;
  pc_staging *staging = &((pc_gpu *)move->lane->backend)->staging[worker];
  pc_queue queue;
  PC_TRY(pc_gpu_queue(move->lane, &queue, error));
  PC_TRY(open_staging(staging, error));
  const int64_t half = staging->turn ^= 1;
  const paraconv_box box = pc_box_part(&move->host.box, move->chunk, index);
  const paraconv_view host = pc_view_crop(&move->host, &box),
                      device = pc_view_crop(&move->device, &box);
  const paraconv_view pinned = paraconv_dense_view(staging->memory + half * MOST_CHUNK_BYTES,
                                                   host.type, box, host.components);

  PC_CUDA(cudaEventSynchronize(staging->idle[half]));
  if (move->upload)
    pc_view_copy(&host, &pinned);
  PC_TRY(move->upload ? queue_copy(&queue, &pinned, &device, error)
                      : queue_copy(&queue, &device, &pinned, error));
  PC_CUDA(cudaEventRecord(staging->idle[half], queue.stream));
  if (!move->upload) {
    PC_CUDA(cudaEventSynchronize(staging->idle[half]));
    pc_view_stream(&pinned, &host);
  }
  return PARACONV_OK;
}

void pc_gpu_pin(pc_backend *backend, void *memory, int64_t bytes) {
  pc_gpu *gpu = (pc_gpu *)backend;
  if (gpu->pinned)
    cudaHostUnregister(gpu->pinned);
  const bool pinned = memory && cudaHostRegister(memory, (size_t)bytes, 0) == cudaSuccess;
  gpu->pinned = pinned ? memory : NULL;
  gpu->pinned_bytes = pinned ? bytes : 0;
}

/* Gives no pointer for a view that the copy engine cannot take as rows. */
static struct cudaPitchedPtr rows_of(const paraconv_view *view) {
  const int64_t *stride = view->stride, pitch = stride[1] * paraconv_type_size(view->type);
  if (stride[0] != view->components || (view->components > 1 && view->component_stride != 1) ||
      stride[1] < stride[0] * pc_box_size(&view->box, 0) || pitch > INT32_MAX ||
      stride[2] < stride[1] * pc_box_size(&view->box, 1) || stride[2] % stride[1])
    return (struct cudaPitchedPtr){0};
  return (struct cudaPitchedPtr){view->data, (size_t)pitch, (size_t)pitch,
                                 (size_t)(stride[2] / stride[1])};
}

paraconv_status pc_gpu_copy(pc_lane *lane, const paraconv_view *from, const paraconv_view *to,
                            paraconv_error *error) {
  pc_queue queue;
  PC_TRY(pc_gpu_queue(lane, &queue, error));
  if (from->memory == to->memory)
    return queue_copy(&queue, from, to, error);

  const bool upload = from->memory == PARACONV_MEMORY_HOST;
  transfer move = {lane, upload ? *from : *to, upload ? *to : *from, upload, {0}};
  move.device.box = move.host.box;
  const pc_gpu *gpu = (const pc_gpu *)lane->backend;
  if ((uintptr_t)move.host.data - (uintptr_t)gpu->pinned < (uintptr_t)gpu->pinned_bytes) {
    const struct cudaMemcpy3DParms rows = {
        .srcPtr = rows_of(from),
        .dstPtr = rows_of(to),
        .extent = {(size_t)(pc_box_size(&to->box, 0) * to->components *
                            paraconv_type_size(to->type)),
                   (size_t)pc_box_size(&to->box, 1), (size_t)pc_box_size(&to->box, 2)},
        .kind = cudaMemcpyDefault};
    if (rows.srcPtr.ptr && rows.dstPtr.ptr) {
      PC_CUDA(cudaMemcpy3DAsync(&rows, queue.stream));
      PC_CUDA(cudaStreamSynchronize(queue.stream));
      return PARACONV_OK;
    }
  }
  const int64_t bytes =
      pc_min(pc_max(pc_view_bytes(from) / CHUNKS_PER_BOX, LEAST_CHUNK_BYTES), MOST_CHUNK_BYTES);
  const int64_t chunks = pc_box_cut(
      &from->box, bytes / (from->components * paraconv_type_size(from->type)), move.chunk);
  /* One thread waits for the kernels, rather than every one that could be moving other tiles. */
  if (!upload)
    PC_CUDA(cudaStreamSynchronize(queue.stream));
  return pc_pool_run(lane->backend->pool, lane->worker, chunks, move_chunk, &move, error);
}
