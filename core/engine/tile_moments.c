/* A tile's centred moments as passes on the back end. */
#include "base/view.h"
#include "engine/tile.h"
#include "program/moments.h"

#include <string.h>

static void set_taps(const pc_tile *tile, const pc_weights *weights, unsigned axes,
                     pc_moments_pass *pass) {
  const pc_stencil *stencil = &weights->stencil;
  pass->axis = __builtin_ctz(axes);
  pass->row_pitch = stencil->terms ? 0 : stencil->row_pitch;
  for (int axis = 0; axis < 3; axis++)
    pass->taps[axis] = axes >> axis & 1 ? pc_tile_line(tile, weights,
                                                       stencil->terms ? &stencil->line[0][axis]
                                                                      : &(const pc_line){0},
                                                       axis, &pass->in.map[axis])
                                        : (pc_taps){.count = 1};
}

paraconv_status pc_tile_moments(pc_tile *tile, const pc_step *step, paraconv_error *error) {
  const ptrdiff_t index = step - tile->run->program->steps;
  const pc_weights *weights = step->weights;
  const paraconv_view *fields = tile->fields; /* that of no field has no data */
  paraconv_view in = fields[step->reads[0].field];
  pc_moments_pass pass = {.weight = pc_view_array(&fields[step->reads[1].field]),
                          .constant_weight = 1,
                          .width = step->width,
                          .groups = (int32_t)(in.components / step->width),
                          .mean = pc_view_array(&fields[step->writes[0]])};
  if (fields[step->reads[1].field].components == 1)
    pass.weight.component_stride = 0;
  for (int i = 0; i < step->method.passes; i++) {
    const paraconv_box box =
        pc_pass_box(&step->method, i, &tile->regions.read[index], &tile->regions.step[index]);
    memcpy(pass.size, pc_box_sizes(&box).along, sizeof pass.size);
    pass.algorithm = step->method.pass[i].algorithm;
    pass.first = i == 0;
    pass.last = i + 1 == step->method.passes;
    pass.in = pc_tile_sampler(tile, &in, box.begin, 0);
    set_taps(tile, weights, step->method.pass[i].axes, &pass);
    if (pass.last) {
      pass.out = pc_view_array(&fields[step->writes[1]]);
      pass.out_weight = pc_view_array(&fields[step->writes[2]]);
    } else {
      in = pc_tile_planes(tile, tile->run->tiles.layout.between[i], weights->type, &box,
                          pc_planes_between(tile->run->program, step));
      pass.out = pc_view_array(&in);
      if (pass.weight.data) {
        const paraconv_view totals =
            pc_view_components(&in, in.components - pass.groups, pass.groups);
        pass.out_weight = pc_view_array(&totals);
      }
    }
    PC_TRY(tile->lane.backend->table->moments(&tile->lane, &pass, error));
    pass.weight = pass.out_weight;
    pass.constant_weight *= weights->stencil.line[0][pass.axis].sum;
  }
  return PARACONV_OK;
}
