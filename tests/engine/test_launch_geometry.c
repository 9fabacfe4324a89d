/* Blocks cover their box, within what a device allows. */
#include "harness.h"
#include "launch_geometry.h"

TEST_CASES(launch, fast_division_is_exact_below_2_to_the_31, 200) {
  const uint32_t divisor =
      (uint32_t)(number < 64 ? number + 1 : random_int(1, INT64_C(1) << number % 31));
  const pc_divisor by = pc_divisor_of(divisor);
  const uint32_t last = INT32_MAX / divisor * divisor, any = (uint32_t)random_int(0, INT32_MAX);
  const uint32_t numbers[] = {0, divisor - 1, divisor, last - 1, last, INT32_MAX, any};
  for (int64_t i = 0; i < LENGTH(numbers); i++)
    CHECK_THAT(pc_divide(numbers[i], by) == numbers[i] / divisor, "%u / %u", numbers[i], divisor);
}

TEST_CASES(launch, marches_cover_the_box_and_no_block_is_empty, 200) {
  const int64_t size[3] = {random_int(1, 3000), random_int(1, 3000), random_int(1, 100000)};
  const int32_t groups = (int32_t)random_int(1, 9);
  const pc_block_grid grid = pc_cover_with_marches(size, groups, 64, 32, (int32_t)random_int(0, 16),
                                                   (int32_t)random_int(1, 600));
  for (int axis = 0; axis < 3; axis++) {
    CHECK((int64_t)grid.count[axis] * grid.length[axis] >= size[axis]);
    CHECK((int64_t)(grid.count[axis] - 1) * grid.length[axis] < size[axis]);
  }
  CHECK(grid.blocks == groups * grid.count[0] * grid.count[1] * grid.count[2]);
}

TEST(launch, marches_fill_the_device_in_one_wave_where_they_can) {
  /* 128 columns and room for 264 blocks: two cuts fit, and a third would start a second wave. */
  const pc_block_grid grid =
      pc_cover_with_marches((const int64_t[]){512, 512, 512}, 1, 64, 32, 8, 264);
  CHECK(grid.blocks == 256 && grid.length[2] == 256);
}

TEST(launch, more_than_65535_planes_fit_and_2_to_the_31_blocks_are_refused) {
  CHECK(pc_cover_with_blocks((const int64_t[]){8, 8, 1000000}, 1, 64, 64, 1).blocks == 1000000);
  CHECK(pc_cover_with_blocks((const int64_t[]){65, 8, 1 << 30}, 1, 64, 64, 1).blocks == 0);
}

TEST_CASES(launch, threads_along_x_divide_any_block_of_whole_warps, 32) {
  const int32_t threads = 32 * (int32_t)(number + 1);
  for (int64_t width = 1; width < 70; width++) {
    const int32_t along = pc_threads_along_x((const int64_t[]){width, 9, 9}, threads);
    CHECK(threads % along == 0 && along < 2 * width && along >= (width < 32 ? width : 32));
  }
  CHECK(pc_threads_along_x((const int64_t[]){1000, 1, 1}, threads) == threads);
}

TEST(launch, a_pitch_is_the_least_odd_number_of_vectors) {
  CHECK(PC_ODD_PITCH(64, 4) == 68 && PC_ODD_PITCH(68, 4) == 68 && PC_ODD_PITCH(69, 4) == 76);
  CHECK(PC_ODD_PITCH(64, 8) == 66 && PC_ODD_PITCH(67, 8) == 70);
}
