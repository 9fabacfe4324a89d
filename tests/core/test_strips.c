/* Fields large enough for the CPU to cut a tile into strips, and to stream its stores. */
#include "random_problem.h"
#include "reference.h"

TEST_CASES(tiles, large_fields_are_right_across_the_seams_of_strips, 12) {
  static const struct {
    int64_t size[3], components;
    paraconv_type type;
  } FIELDS[] = {{{531, 70, 17}, 1, PARACONV_FLOAT32},
                {{1203, 601, 1}, 3, PARACONV_UINT8},
                {{270, 45, 14}, 2, PARACONV_FLOAT64},
                {{600001, 1, 1}, 1, PARACONV_FLOAT32}};
  const int64_t *size = FIELDS[number % 4].size;
  problem *p = new_problem(size[0], size[1], size[2]);
  p->plan.components = FIELDS[number % 4].components;
  p->plan.input_type = FIELDS[number % 4].type;
  p->plan.output_type = PARACONV_OUTPUT_SAME_AS_INPUT;
  p->plan.boundary_value = 3;
  for (int axis = 0; axis < 3; axis++)
    p->plan.boundary[axis] = RANDOM_OF(((paraconv_boundary[]){
        PARACONV_REFLECT, PARACONV_PERIODIC, PARACONV_CONSTANT, PARACONV_ANTISYMMETRIC}));
  p->residual = number / 4 == 1;
  random_values(p);
  if (number / 4 == 2 && !is_integer(p->plan.input_type)) {
    p->plan.missing = PARACONV_IGNORE;
    for (int64_t i = 0; i < value_count(p); i += random_int(1, 9))
      p->input[i] = NAN;
  }
  const outcome whole = check_problem(p, &(const setup){.threads = 1 + 2 * (int32_t)one_in(2)});
  const setup how = {.box = random_box_within(whole.box), .source_layout = PLANAR, .threads = 3};
  const outcome part = run_problem(p, &how);
  check_same_bits(p, &whole, &part);
}
