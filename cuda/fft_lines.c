/* Batches of line transforms through cuFFT. One lane runs them. */
#include "base/box.h"
#include "fft.h"

#include <string.h>

/* Of one call, which bounds the scratch memory that some lengths need. */
static const int64_t BATCH_VALUES = INT64_C(1) << 27;

static void drop(pc_gpu_fft *fft, pc_line_plan *plan) {
  if (plan->key[0])
    fft->cufftDestroy(plan->handle);
  *plan = (pc_line_plan){0};
}

void pc_gpu_drop_line_plans(pc_gpu_fft *fft) {
  for (int i = 0; i < PC_LINE_PLANS; i++)
    drop(fft, &fft->lines[i]);
  if (fft->line_scratch)
    cudaFree(fft->line_scratch);
}

static paraconv_status make_plan(pc_gpu_fft *fft, const pc_line_transform *call, cufftHandle handle,
                                 paraconv_error *error) {
  long long length = call->length, pitches[2] = {call->pitch, call->length / 2 + 1};
  long long *from = &pitches[call->inverse], *to = &pitches[!call->inverse];
  size_t bytes = 0;
  PC_CUFFT(cufftSetAutoAllocation, handle, 0);
  PC_CUFFT(cufftMakePlanMany64, handle, 1, &length, from, 1, *from, to, 1, *to,
           pc_cufft_type(call->type, call->inverse), call->count, &bytes);
  if (bytes <= fft->line_scratch_bytes)
    return PARACONV_OK;
  void *old = fft->line_scratch;
  fft->line_scratch = NULL, fft->line_scratch_bytes = 0;
  if (old)
    PC_CUDA(cudaFree(old));
  PC_CUDA(cudaMalloc(&fft->line_scratch, bytes));
  fft->line_scratch_bytes = bytes;
  return PARACONV_OK;
}

/* Moves the call's plan to the front, in place of the oldest if it is new. */
static paraconv_status find_plan(pc_gpu_fft *fft, const pc_queue *queue,
                                 const pc_line_transform *call, paraconv_error *error) {
  pc_line_plan wanted = {
      .key = {call->length, call->pitch, call->count, call->type, call->inverse}};
  pc_line_plan *plan = fft->lines;
  while (plan < fft->lines + PC_LINE_PLANS && memcmp(plan->key, wanted.key, sizeof wanted.key) != 0)
    plan++;
  if (plan < fft->lines + PC_LINE_PLANS) {
    wanted = *plan;
  } else {
    PC_CUDA(cudaStreamSynchronize(queue->stream)); /* the old plan or scratch may be at work */
    drop(fft, --plan);
    PC_CUFFT(cufftCreate, &wanted.handle);
    const paraconv_status status = make_plan(fft, call, wanted.handle, error);
    if (status != PARACONV_OK)
      return fft->cufftDestroy(wanted.handle), status;
  }
  memmove(fft->lines + 1, fft->lines, (size_t)(plan - fft->lines) * sizeof *plan);
  fft->lines[0] = wanted;
  return PARACONV_OK;
}

paraconv_status pc_gpu_transform(pc_lane *lane, const pc_line_transform *call,
                                 paraconv_error *error) {
  pc_gpu_fft *fft = ((pc_gpu *)lane->backend)->fft;
  pc_queue queue;
  PC_TRY(pc_gpu_queue(lane, &queue, error));
  /* An even number, so that the reals stay aligned as complex numbers. */
  const int64_t batch = pc_round_up(pc_ceil_div(BATCH_VALUES, call->pitch), 2);
  const int64_t bytes = paraconv_type_size(call->type);
  for (int64_t first = 0; first < call->count; first += batch) {
    pc_line_transform part = *call;
    part.count = pc_min(batch, call->count - first);
    PC_TRY(find_plan(fft, &queue, &part, error));
    void *ends[2] = {(char *)call->reals + first * call->pitch * bytes,
                     (char *)call->spectrum + first * (call->length / 2 + 1) * 2 * bytes};
    const cufftHandle handle = fft->lines[0].handle;
    PC_CUFFT(cufftSetStream, handle, queue.stream);
    if (fft->line_scratch)
      PC_CUFFT(cufftSetWorkArea, handle, fft->line_scratch);
    PC_CUFFT(cufftXtExec, handle, ends[call->inverse], ends[!call->inverse],
             call->inverse ? CUFFT_INVERSE : CUFFT_FORWARD);
  }
  return PARACONV_OK;
}
