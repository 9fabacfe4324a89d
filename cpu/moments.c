/* Centred moments on the CPU. */
#include "program/moments.h"

#include "cpu.h"

/* Samples whose sums stay in the first cache while the taps go by. */
enum { BLOCK = 128 };

#define REAL float
#define TYPED(name) name##_float
#include "moments_body.h"

#define REAL double
#define TYPED(name) name##_double
#include "moments_body.h"

paraconv_status pc_cpu_moments(pc_lane *lane, const pc_moments_pass *pass, paraconv_error *error) {
  const int64_t taps = (int64_t)pass->taps[0].count * pass->taps[1].count * pass->taps[2].count;
  /* Rows follow each other along the taps, so that the caches still hold most of what they read. */
  const int64_t size[3] = {pass->size[0], pass->size[pass->axis == 2 ? 2 : 1],
                           pass->size[pass->axis == 2 ? 1 : 2]};
  return pc_cpu_for_segments(lane, size, 4 * taps * pass->groups * pc_part_weight(pass->width),
                             pass->in.array.type == PARACONV_FLOAT32 ? moments_segment_float
                                                                     : moments_segment_double,
                             pass, error);
}
