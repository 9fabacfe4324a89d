/* A tile's reduction as a call on the back end. */
#include "base/sums.h"
#include "base/view.h"
#include "engine/tile.h"

paraconv_status pc_tile_reduce(pc_tile *tile, const pc_step *step, paraconv_error *error) {
  const pc_run *run = tile->run;
  const pc_job *job = run->job;
  const paraconv_box *box = &tile->regions.step[step - run->program->steps];
  const paraconv_box domain = pc_lattice_box(&job->plan->lattice);
  const paraconv_view values = pc_view_crop(&tile->fields[step->reads[0].field], box);
  const int across = pc_profile_axis(job->plan);
  const int order[3] = {across == 0, across == 0 || across == 1 ? 2 : 1, across < 0 ? 2 : across};
  const int64_t first = job->first_tally[step->writes[0]] +
                        (across < 0 ? 0 : box->begin[across] - job->box.begin[across]);
  pc_reduction call = {.values = pc_view_array(&values),
                       .bins = (int64_t *)(run->memory + run->tiles.bins) + first * PC_TALLY_BINS,
                       .by_plane = across >= 0};
  for (int i = 0; i < 3; i++) {
    call.values.stride[i] = values.stride[order[i]];
    call.size[i] = pc_box_size(box, order[i]);
    if (run->program->sizes[0].rim)
      call.sizes[i] = pc_tile_rows(tile, run->program->sizes, &domain, box, order[i]);
  }
  if (step->reads[1].field)
    call.sizes[0].rows = pc_view_crop(&tile->fields[step->reads[1].field], box).data;
  for (int64_t c = 0; c < values.components; c++) {
    call.values.data = pc_view_components(&values, c, 1).data;
    PC_TRY(tile->lane.backend->table->reduce(&tile->lane, &call, error));
  }
  return PARACONV_OK;
}
