/* The Extrapolate boundary. A padded sample is made of two or three others, so no index map can
 * give it: the field is copied with mirrored padding, which the engine then corrects in place. */
#include "program/masked.h"

PC_MAP(pc_extend_map, pc_masking, (1, 1, 1), (1, 1, 1)) {
  out[PC_VALUES][0] = in[PC_VALUES][0];
  out[PC_BLANKS][0] = in[PC_BLANKS][0] != 0 ? settings->blank_bits % 256 : 0;
  out[PC_WEIGHTS][0] = in[PC_WEIGHTS][0];
  return 0;
}

enum { MIRRORED, NEAR, FAR };

/* The field less the line through its ends is odd about both, and so periodic. */
PC_MAP(pc_extrapolate_map, pc_sweep, (1, 1, 1), (1)) {
  const double mirrored = in[MIRRORED][0], near = in[NEAR][0], far = in[FAR][0];
  const int64_t periods = (settings->number + 1) / 2;
  const double turned = settings->number % 2 ? mirrored : near + (near - mirrored);
  const double value = periods ? turned + 2 * (double)periods * (near - far) : turned;
  /* A sample that does not count takes those that are made of it along. */
  const double blank = mirrored != 0 ? mirrored : near != 0 ? near : far;
  const double ends = periods ? far + 0 * near : near;
  const double weight = (near == 0) | (ends == 0) ? 0 * ends * mirrored : mirrored + 0 * ends;
  out[0][0] = settings->of == PC_VALUES ? value : settings->of == PC_BLANKS ? blank : weight;
  return 0;
}

#ifndef __CUDACC__

pc_masked pc_extended(pc_builder *builder, const pc_masked *input) {
  unsigned axes = 0;
  for (int axis = 0; axis < 3; axis++)
    axes |= (unsigned)(input->weights->stencil.taps[axis] > 1) << axis;
  return pc_extended_along(builder, input, axes, input->weights->type);
}

pc_masked pc_extended_along(pc_builder *builder, const pc_masked *input, unsigned axes,
                            paraconv_type type) {
  pc_masked extended = *input;
  axes &= builder->lattice->extrapolated;
  if (!axes)
    return extended;
  extended.value = pc_temporary(builder, type, builder->options->components);
  extended.blank = pc_temporary(builder, PARACONV_UINT8, input->blank != 0);
  extended.weight =
      pc_temporary(builder, PARACONV_FLOAT64, builder->program->fields[input->weight].components);
  PC_ADD_MAP(builder, pc_extend_map, builder->program->masking,
             .reads = {{input->value, PC_VALUE}, {input->blank, PC_ABSENT}, {input->weight}},
             .writes = {extended.value, extended.blank, extended.weight},
             .pads = axes | pc_walled_axes(builder->lattice), .extends = true);
  return extended;
}

#endif
