/* The choice of method. It depends on the plan and the kind of back end, never on a tile or a
 * rank, so that every split of a field gives the same bits. */
#ifndef PARACONV_METHOD_H
#define PARACONV_METHOD_H

#include "engine/convolution.h"
#include "engine/plan.h"

typedef struct pc_pass {
  pc_algorithm algorithm;
  unsigned axes; /* bit a: it filters along axis a */
} pc_pass;

typedef struct pc_method {
  pc_algorithm algorithm;
  pc_algorithm direct; /* FFT: for tiles with infinite values */
  int passes;
  pc_pass pass[3];
  bool masks_itself; /* the fused kernel renormalises, with no stages */
  bool loads, stores;
  bool pads[3]; /* the load stage writes this axis's padding out */
} pc_method;

/* Whether the plan's kernel is faster through an FFT. */
bool pc_wants_fft(const paraconv_plan *plan);

pc_method pc_choose_method(const paraconv_plan *plan, bool on_gpu, bool use_fft);

/* The pass that filters along one axis alone. */
pc_pass pc_pass_along(const paraconv_plan *plan, int axis, bool on_gpu);

/* Whether the whole domain is enough work to repay the way to a GPU and back. */
bool pc_gains_from_gpu(const paraconv_plan *plan);

/* The least length of at least `size` that transforms fast. */
int64_t pc_fft_length(int64_t size, bool on_gpu, bool real);

void pc_name_method(const paraconv_plan *plan, const pc_method *method, char *name, size_t size);

#endif
