/* Boxes are copied between layouts sample by sample. */
#include "harness.h"

#include <paraconv_exchange.h>

TEST(copy, separate_components_are_interleaved_over_the_shared_box) {
  int16_t u[] = {1, 2, 3, 4, 5, 6};
  int16_t v[] = {-1, -2, -3, -4, -5, -6};
  const paraconv_box from = {{0, 0, 5}, {3, 2, 6}};
  paraconv_view views[] = {paraconv_dense_view(u, PARACONV_INT16, from, 1),
                           paraconv_dense_view(v, PARACONV_INT16, from, 1)};
  views[1].first_component = 1;
  int16_t got[] = {9, 9, 9, 9, 9, 9};
  const paraconv_view target =
      paraconv_dense_view(got, PARACONV_INT16, (paraconv_box){{1, 1, 5}, {4, 2, 6}}, 2);
  CHECK_OK(paraconv_field_copy(&(paraconv_field){views, 2}, &target, LAST_ERROR));
  CHECK(memcmp(got, (int16_t[]){5, -5, 6, -6, 9, 9}, sizeof got) == 0);
}

TEST(copy, the_first_view_counts_and_strides_may_be_zero_or_negative) {
  int32_t falling[] = {1, 2};
  int32_t constant = 7;
  const paraconv_box all = {{0, 0, 0}, {4, 1, 1}};
  paraconv_view views[] = {
      paraconv_dense_view(falling + 1, PARACONV_INT32, (paraconv_box){{1, 0, 0}, {3, 1, 1}}, 1),
      paraconv_dense_view(&constant, PARACONV_INT32, all, 1)};
  views[0].stride[0] = -1;
  views[1].stride[0] = 0;
  int32_t got[4] = {0};
  const paraconv_view target = paraconv_dense_view(got, PARACONV_INT32, all, 1);
  CHECK_OK(paraconv_field_copy(&(paraconv_field){views, 2}, &target, LAST_ERROR));
  CHECK(memcmp(got, (int32_t[]){7, 2, 1, 7}, sizeof got) == 0);

  views[1].type = PARACONV_FLOAT32;
  CHECK_FAILS(paraconv_field_copy(&(paraconv_field){views, 2}, &target, LAST_ERROR),
              PARACONV_INVALID, "one type");
}
