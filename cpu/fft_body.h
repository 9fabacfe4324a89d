/* The loops around the transforms, included once for each work type.
 *
 * Expects REAL and TYPED(name), and undefines them. */

PC_VECTORISED static void TYPED(pack)(const pc_convolution *job, pc_segment at, void *to) {
  REAL *row = to;
  TYPED(pc_cpu_read)(&job->in, at, 0, row);
  for (int64_t i = 0; i < at.length; i++)
    row[i] = isnan(row[i]) ? 0 : row[i];
}

/* By the conjugate, since taps are stored in the order of a correlation. */
static void TYPED(multiply)(const pc_convolution *job, int64_t first, int64_t count) {
  const REAL scale = (REAL)(1 / (double)(job->fft_size[0] * job->fft_size[1] * job->fft_size[2]));
  REAL *restrict row = (REAL *)job->fft_buffers[0] + 2 * first;
  const REAL *restrict by = (const REAL *)job->spectrum + 2 * first;
  for (int64_t i = 0; i < 2 * count; i += 2) {
    const REAL real = row[i] * scale, imaginary = row[i + 1] * scale;
    row[i] = real * by[i] + imaginary * by[i + 1];
    row[i + 1] = imaginary * by[i] - real * by[i + 1];
  }
}

PC_VECTORISED static void TYPED(unpack)(const pc_convolution *job, pc_segment at,
                                        const void *from) {
  REAL *out = (REAL *)job->out.data + pc_offset(&job->out, at.x, at.y, at.z);
  const REAL least = (REAL)job->bounds[0], most = (REAL)job->bounds[1], gain = (REAL)job->gain;
  const int64_t stride = job->out.stride[0];
  for (int64_t i = 0; i < at.length; i++) {
    const REAL sum = ((const REAL *)from)[i] * gain;
    out[i * stride] = sum < least ? least : sum > most ? most : sum;
  }
}

#undef REAL
#undef TYPED
