/* Launch geometry: pure functions that need no GPU and no CUDA header. */
#include "launch_geometry.h"

#include "base/box.h"

/* Starting a march costs about this many planes: its maps, and a first load with nothing to hide
 * it. */
enum { MARCH_START = 3, MOST_WAVES = 16, WARP = 32 };

pc_divisor pc_divisor_of(uint32_t divisor) {
  uint32_t shift = 31;
  while (UINT64_C(1) << (shift - 31) < divisor)
    shift++;
  return (pc_divisor){(uint32_t)((UINT64_C(1) << shift) / divisor + 1), shift};
}

pc_block_grid pc_cover_with_blocks(const int64_t size[3], int32_t groups, int32_t x, int32_t y,
                                   int32_t z) {
  pc_block_grid grid = {.groups = (uint32_t)groups, .length = {x, y, z}};
  double blocks = groups;
  for (int axis = 0; axis < 3; axis++) {
    const int64_t count = pc_ceil_div(size[axis], grid.length[axis]);
    grid.count[axis] = (uint32_t)pc_min(count, INT32_MAX);
    grid.by[axis] = pc_divisor_of(axis ? grid.count[axis - 1] : grid.groups);
    blocks *= (double)count;
  }
  grid.blocks = blocks <= INT32_MAX ? (uint32_t)blocks : 0;
  return grid;
}

pc_block_grid pc_cover_with_marches(const int64_t size[3], int32_t groups, int32_t x, int32_t y,
                                    int32_t halo, int32_t slots) {
  const int64_t columns = groups * pc_ceil_div(size[0], x) * pc_ceil_div(size[1], y);
  int64_t best_length = size[2], best_time = INT64_MAX;
  /* The most cuts that fit in a number of waves are the only ones worth trying. */
  for (int64_t waves = 1; waves <= MOST_WAVES; waves++) {
    const int64_t length = pc_ceil_div(size[2], pc_max(waves * slots / columns, 1));
    const int64_t time =
        pc_ceil_div(columns * pc_ceil_div(size[2], length), slots) * (length + halo + MARCH_START);
    if (time < best_time)
      best_time = time, best_length = length;
  }
  return pc_cover_with_blocks(size, groups, x, y, (int32_t)best_length);
}

int32_t pc_threads_along_x(const int64_t size[3], int32_t threads) {
  if (size[1] == 1)
    return threads;
  int32_t along = 1;
  while (along < WARP && along < size[0])
    along *= 2;
  return along;
}
