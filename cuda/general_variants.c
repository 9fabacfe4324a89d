/* The general kernel's variants: its block size, and where its weights and input lie. */
#include "gpu.h"

#include <pthread.h>
#include <stdio.h>

enum { DEFAULT_WARPS = 8 };

/* The kernel's constant memory is one for the whole process, and so is this lock. */
static pthread_mutex_t constant_memory = PTHREAD_MUTEX_INITIALIZER;

static void note(pc_lane *lane, const char *text) {
  if (lane->index == 0)
    pc_add_note(lane->backend->notes, sizeof lane->backend->notes, text);
}

/* Leaves `texture` 0 if the device cannot make one of these values. */
static paraconv_status make_texture(const pc_lane *lane, const void *values, int64_t count,
                                    paraconv_type type, cudaTextureObject_t *texture,
                                    paraconv_error *error) {
  int most = 0, alignment = 0;
  PC_CUDA(cudaDeviceGetAttribute(&most, cudaDevAttrMaxTexture1DLinearWidth, lane->backend->gpu));
  PC_CUDA(cudaDeviceGetAttribute(&alignment, cudaDevAttrTextureAlignment, lane->backend->gpu));
  if (count > most || (uintptr_t)values % (uintptr_t)alignment)
    return PARACONV_OK;
  const bool in_float = type == PARACONV_FLOAT32; /* a double is fetched as two integers */
  const struct cudaResourceDesc resource = {
      .resType = cudaResourceTypeLinear,
      .res.linear = {(void *)values,
                     {32, in_float ? 0 : 32, 0, 0,
                      in_float ? cudaChannelFormatKindFloat : cudaChannelFormatKindSigned},
                     (size_t)(count * paraconv_type_size(type))}};
  const struct cudaTextureDesc reading = {.readMode = cudaReadModeElementType};
  PC_CUDA(cudaCreateTextureObject(texture, &resource, &reading, NULL));
  return PARACONV_OK;
}

static int64_t weight_count(const pc_convolution *job) {
  return job->row_pitch * job->taps[1].count * job->taps[2].count;
}

static paraconv_status choose(pc_lane *lane, const pc_convolution *job, pc_variant *variant,
                              paraconv_error *error) {
  const paraconv_type type = job->type;
  if (job->warps_per_block)
    variant->warps = job->warps_per_block;
  if (variant->warps > PC_MOST_WARPS) {
    variant->warps = PC_MOST_WARPS;
    note(lane, "A block holds no more than 32 warps.");
  }
  if (job->weights_storage == PARACONV_STORAGE_CONSTANT) {
    variant->constant_weights = weight_count(job) * paraconv_type_size(type) <= PC_CONSTANT_BYTES;
    if (!variant->constant_weights)
      note(lane, "The weights exceed the 64 KiB of constant memory: used global memory.");
  }
  if (job->weights_storage == PARACONV_STORAGE_TEXTURE) {
    PC_TRY(make_texture(lane, job->taps[0].weights, weight_count(job), type, &variant->weights,
                        error));
    if (!variant->weights)
      note(lane, "The weights exceed the device's limits for a texture: used global memory.");
  }
  if (job->input_storage == PARACONV_STORAGE_TEXTURE) { /* the load stage has made it planar */
    PC_TRY(make_texture(lane, job->in.array.data, job->components * job->in.array.component_stride,
                        type, &variant->input, error));
    if (!variant->input)
      note(lane, "A tile exceeds the device's limits for a texture: used global memory.");
  }
  if (lane->index == 0 && (job->warps_per_block || job->weights_storage || job->input_storage))
    snprintf(lane->backend->variant, sizeof lane->backend->variant,
             "(%d warps, weights in %s, input in %s memory)", variant->warps,
             variant->weights            ? "texture"
             : variant->constant_weights ? "constant"
                                         : "global",
             variant->input ? "texture" : "global");
  return PARACONV_OK;
}

static paraconv_status run(const pc_queue *queue, const pc_convolution *job,
                           const pc_variant *variant, paraconv_error *error) {
  if (variant->constant_weights)
    PC_CUDA(pc_fill_constant_weights(queue, job->taps[0].weights,
                                     (size_t)(weight_count(job) * paraconv_type_size(job->type))));
  PC_CUDA(pc_launch_general(queue, job, variant));
  /* Textures and constant memory must outlast the kernel. */
  if (variant->constant_weights || variant->weights || variant->input)
    PC_CUDA(cudaStreamSynchronize(queue->stream));
  return PARACONV_OK;
}

paraconv_status pc_gpu_general(pc_lane *lane, const pc_queue *queue,
                               const pc_convolution *convolution, paraconv_error *error) {
  pc_variant variant = {.warps = DEFAULT_WARPS};
  paraconv_status status = choose(lane, convolution, &variant, error);
  if (variant.constant_weights)
    pthread_mutex_lock(&constant_memory);
  if (status == PARACONV_OK)
    status = run(queue, convolution, &variant, error);
  if (variant.constant_weights)
    pthread_mutex_unlock(&constant_memory);
  const cudaTextureObject_t textures[2] = {variant.weights, variant.input};
  for (int i = 0; i < 2; i++)
    if (textures[i])
      PC_KEEP_FIRST(
          status, error,
          pc_cuda_status(cudaDestroyTextureObject(textures[i]), "cudaDestroyTextureObject", error));
  return status;
}
