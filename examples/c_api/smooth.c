/* Smooths a two-component image with a 3 x 3 mean, on the GPU if that is worth it.
 *
 *   cc smooth.c $(pkg-config --cflags --libs paraconv) */
#include <paraconv.h>

#include <stdio.h>
#include <stdlib.h>

enum { NX = 7, NY = 5, COMPONENTS = 2 };

int main(void) {
  float input[NY][NX][COMPONENTS] = {[2][3] = {9, -18}};
  float result[NY][NX][COMPONENTS];
  const paraconv_box grid = {.end = {NX, NY, 1}};

  const paraconv_kernel_options mean = {
      .struct_size = sizeof mean, .shape = PARACONV_BOX, .width = {3, 3, 3}};
  const paraconv_plan_options options = {
      .struct_size = sizeof options, .domain = grid, .components = COMPONENTS};
  const paraconv_view source = paraconv_dense_view(input, PARACONV_FLOAT32, grid, COMPONENTS);
  const paraconv_job job = {.struct_size = sizeof job,
                            .box = grid,
                            .input = {&source, 1},
                            .result =
                                paraconv_dense_view(result, PARACONV_FLOAT32, grid, COMPONENTS)};

  paraconv_kernel *kernel = NULL;
  paraconv_plan *plan = NULL;
  paraconv_context *context = NULL;
  paraconv_report report = {.struct_size = sizeof report};
  paraconv_error error;
  const int failed = paraconv_kernel_create(&mean, &kernel, &error) ||
                     paraconv_plan_create(kernel, &options, &plan, &error) ||
                     paraconv_context_create(NULL, &context, &error) ||
                     paraconv_execute(context, plan, &job, &report, &error);
  if (failed)
    fprintf(stderr, "%s\n", error.message);
  else
    printf("Beside the impulse: %g %g (%s)\n", result[1][2][0], result[1][2][1], report.device);

  paraconv_context_destroy(context);
  paraconv_plan_destroy(plan);
  paraconv_kernel_destroy(kernel);
  return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
