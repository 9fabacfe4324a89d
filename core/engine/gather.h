/* Bringing a tile's window together from an input's views. */
#ifndef PARACONV_GATHER_H
#define PARACONV_GATHER_H

#include "engine/backend.h"
#include "engine/job.h"

/* The one view that the back end can read the window from where it lies, or NULL. */
const paraconv_view *pc_view_in_place(const pc_backend *backend, const pc_lattice *lattice,
                                      const pc_sources *input, const paraconv_box *window);

/* Whether an earlier source has any of this one's values within `box`. */
bool pc_is_hidden(const pc_sources *input, int64_t source, const paraconv_box *box);

/* Fills `buffer`, whose box is a window, and adds the bytes that came from another memory. */
paraconv_status pc_gather(pc_lane *lane, const pc_lattice *lattice, const pc_sources *input,
                          const paraconv_view *buffer, int64_t *uploaded, paraconv_error *error);

#endif
