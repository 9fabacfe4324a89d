/* Tiles for fields that the test never touches: only the planning runs. */
#include "engine/context.h"
#include "grid.h"
#include "plans.h"

static paraconv_status ample(pc_backend *backend, int64_t held, pc_share *bytes,
                             paraconv_error *error) {
  (void)backend, (void)held, (void)error;
  bytes->fair = bytes->most = INT64_C(16) << 30;
  return PARACONV_OK;
}

/* Enough for the weights, which are all that planning writes. */
static paraconv_status pretend(pc_backend *backend, int64_t bytes, void **memory,
                               paraconv_error *error) {
  (void)backend, (void)bytes, (void)error;
  *memory = SCRATCH(char, 1 << 20);
  return PARACONV_OK;
}

static paraconv_status forget(pc_backend *backend, void *memory, paraconv_error *error) {
  (void)backend, (void)memory, (void)error;
  return PARACONV_OK;
}

/* The CPU's tiles for the subfilter stress of a periodic 512^3 velocity, on 16 GiB and no limit. */
static pc_tile_plan stress_tiles(double sigma) {
  const paraconv_box box = box_of(512, 512, 512);
  const paraconv_plan_options options = {
      .operation = PARACONV_SUBFILTER_STRESS,
      .domain = box,
      .spacing = {1, 1, 1},
      .boundary = {PARACONV_PERIODIC, PARACONV_PERIODIC, PARACONV_PERIODIC},
      .components = 3};
  const paraconv_plan *plan =
      plan_of((paraconv_kernel_options){.sigma = {sigma, sigma, sigma}}, options);
  pc_source source = {.view = paraconv_dense_view(NULL, PARACONV_FLOAT32, box, 3)};
  pc_job job = {.plan = plan, .box = box, .any_on_host = true};
  const pc_id input = pc_find_field(&plan->program, PC_INPUT, "input");
  job.inputs[input] = (pc_sources){&plan->program.fields[input], &source, 1, NULL};

  paraconv_context *context = NULL;
  CHECK_OK(paraconv_context_create(
      &(paraconv_context_options){sizeof(paraconv_context_options), .threads = 16}, &context,
      LAST_ERROR));
  CHECK_OK(pc_context_start_cpu(context, LAST_ERROR));
  pc_backend_table table = *context->cpu.backend->table;
  table.share = ample, table.allocate = pretend, table.release = forget;
  context->cpu.backend->table = &table;
  pc_program program;
  pc_lower(context->cpu.backend, plan, plan->outputs, &program);
  pc_run run = {.job = &job, .program = &program};
  const paraconv_status status = pc_workspace_prepare(&context->cpu, &job, 0, &run, LAST_ERROR);
  paraconv_context_destroy(context);
  CHECK_OK(status);
  return run.tiles;
}

TEST(tiling, the_cpu_keeps_to_512_mib_for_a_narrow_kernel) {
  CHECK(stress_tiles(2).bytes <= 512 << 20);
}

TEST(tiling, the_cpu_takes_more_rather_than_cut_tiles_narrower_than_their_halo) {
  const pc_tile_plan tiles = stress_tiles(21);
  for (int axis = 0; axis < 3; axis++)
    CHECK_THAT(tiles.size[axis] >= 128, "%" PRId64 " samples along axis %d", tiles.size[axis],
               axis);
}
