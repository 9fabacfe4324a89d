/* Bringing a tile's window together from an input's views. */
#include "engine/gather.h"

#include "base/status.h"
#include "base/view.h"

#include <inttypes.h>
#include <stdlib.h>

/* Views in the order in which they count: each source's finished copy, then the source itself. */
static const paraconv_view *nth_view(const pc_sources *input, int64_t n) {
  const pc_source *source = &input->sources[n / 2];
  return n % 2 ? &source->view : source->kept.data && !source->filling ? &source->kept : NULL;
}

/* Components first to last - 1 over a box. */
typedef struct piece {
  paraconv_box box;
  int64_t first, last;
} piece;

typedef struct search {
  const pc_sources *input;
  const piece *need;
} search;

static bool has_components(void *user, int64_t index) {
  const search *asked = user;
  const paraconv_view *view = &asked->input->sources[index].view;
  return view->first_component < asked->need->last &&
         asked->need->first < view->first_component + view->components;
}

/* The first source below `bound` that has some of `need`, or else `bound`. */
static int64_t first_source(const pc_sources *input, const piece *need, int64_t bound) {
  return pc_search_sources(input, &need->box, bound, has_components, &(search){input, need});
}

bool pc_is_hidden(const pc_sources *input, int64_t source, const paraconv_box *box) {
  const paraconv_view *view = &input->sources[source].view;
  const piece part = {*box, view->first_component, view->first_component + view->components};
  return first_source(input, &part, source) < source;
}

const paraconv_view *pc_view_in_place(const pc_backend *backend, const pc_lattice *lattice,
                                      const pc_sources *input, const paraconv_box *window) {
  pc_source_box needs[PARACONV_MAX_SOURCE_BOXES];
  const int count = pc_source_boxes(lattice, window, needs);
  int64_t first = input->count;
  for (int i = 0; i < count; i++)
    first = first_source(input, &(const piece){needs[i].box, 0, INT64_MAX}, first);
  for (int64_t n = 2 * first; n < 2 * input->count; n++) {
    const paraconv_view *view = nth_view(input, n);
    bool any = false, all = true;
    for (int i = 0; i < count && view; i++) {
      any |= pc_boxes_meet(&view->box, &needs[i].box);
      all &= pc_box_contains(&view->box, &needs[i].box);
    }
    if (!any)
      continue;
    const int64_t plane = llabs(view->stride[0]) * pc_box_size(&view->box, 0) +
                          llabs(view->stride[1]) * pc_box_size(&view->box, 1);
    const bool addressable = lattice->dimensions < 3 || plane <= backend->table->most_plane_values;
    return all && addressable && view->memory == backend->table->memory &&
                   view->components == input->field->components
               ? view
               : NULL;
  }
  return NULL;
}

typedef struct gathering {
  pc_lane *lane;
  const pc_lattice *lattice;
  const pc_sources *input;
  paraconv_view target; /* a part of the buffer, in the domain's indices */
  int64_t *uploaded;
  paraconv_error *error;
} gathering;

static paraconv_view piece_of(const paraconv_view *view, const piece *part) {
  return pc_view_part(view, &part->box, part->first, part->last - part->first);
}

static paraconv_status copy_piece(const gathering *state, const paraconv_view *from,
                                  const paraconv_view *to, const piece *part) {
  const paraconv_view source = piece_of(from, part), target = piece_of(to, part);
  if (from->memory != to->memory)
    *state->uploaded += pc_view_bytes(&source);
  return state->lane->backend->table->copy(state->lane, &source, &target, state->error);
}

static paraconv_status take_piece(const gathering *state, int64_t n, piece part) {
  const pc_source *source = &state->input->sources[n / 2];
  PC_TRY(copy_piece(state, nth_view(state->input, n), &state->target, &part));
  if (!source->filling || !pc_boxes_meet(&source->kept.box, &part.box))
    return PARACONV_OK;
  part.box = pc_box_intersection(&part.box, &source->kept.box);
  return copy_piece(state, &state->target, &source->kept, &part);
}

static paraconv_status fail_uncovered(const gathering *state, const piece *need) {
  const paraconv_box box = pc_box_to_user(state->lattice, &need->box);
  return PC_FAIL(state->error, PARACONV_INVALID,
                 "The views of the %s do not cover the output box and its halo: component %" PRId64
                 " of sample (%" PRId64 ", %" PRId64 ", %" PRId64 ") is in none.",
                 state->input->field->name, need->first, box.begin[0], box.begin[1], box.begin[2]);
}

static int64_t values_in(const piece *part) {
  return pc_box_volume(&part->box) * (part->last - part->first);
}

/* Cuts `need` less `part` into pieces, with the largest first. Returns how many. */
static int subtract(const piece *need, const piece *part, piece rest[8]) {
  paraconv_box boxes[6];
  int count = pc_box_subtract(&need->box, &part->box, boxes);
  for (int i = 0; i < count; i++)
    rest[i] = (piece){boxes[i], need->first, need->last};
  if (need->first < part->first)
    rest[count++] = (piece){part->box, need->first, part->first};
  if (part->last < need->last)
    rest[count++] = (piece){part->box, part->last, need->last};
  for (int i = 1; i < count; i++)
    if (values_in(&rest[i]) > values_in(&rest[0])) {
      const piece smaller = rest[0];
      rest[0] = rest[i];
      rest[i] = smaller;
    }
  return count;
}

static piece shared_with(const piece *need, const paraconv_view *view) {
  return (piece){pc_box_intersection(&view->box, &need->box),
                 pc_max(need->first, view->first_component),
                 pc_min(need->last, view->first_component + view->components)};
}

/* Takes what the first view has of `need`, and the rest from later ones. The loop keeps the largest
 * piece, so each level of recursion at least halves the need. */
static paraconv_status cover(const gathering *state, piece need) {
  const pc_sources *input = state->input;
  for (int64_t source = 0; (source = first_source(input, &need, input->count)) < input->count;) {
    const paraconv_view *kept = nth_view(input, 2 * source);
    const int64_t n = 2 * source + !(kept && pc_boxes_meet(&kept->box, &need.box));
    const piece part = shared_with(&need, nth_view(input, n));
    PC_TRY(take_piece(state, n, part));
    piece rest[8];
    const int count = subtract(&need, &part, rest);
    if (count == 0)
      return PARACONV_OK;
    for (int i = 1; i < count; i++)
      PC_TRY(cover(state, rest[i]));
    need = rest[0];
  }
  return fail_uncovered(state, &need);
}

paraconv_status pc_gather(pc_lane *lane, const pc_lattice *lattice, const pc_sources *input,
                          const paraconv_view *buffer, int64_t *uploaded, paraconv_error *error) {
  pc_source_box needs[PARACONV_MAX_SOURCE_BOXES];
  const int count = pc_source_boxes(lattice, &buffer->box, needs);
  for (int i = 0; i < count; i++) {
    gathering state = {lane,     lattice, input, pc_view_crop(buffer, &needs[i].in_window),
                       uploaded, error};
    state.target.box = needs[i].box;
    PC_TRY(cover(&state, (piece){needs[i].box, 0, input->field->components}));
  }
  return PARACONV_OK;
}
