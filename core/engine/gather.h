/* Bringing a tile's window together from a field's views. */
#ifndef PARACONV_GATHER_H
#define PARACONV_GATHER_H

#include "engine/backend.h"
#include "engine/halo.h"
#include "engine/job.h"

/* The one view that a back end with this memory can read the window from where it lies, or NULL. */
const paraconv_view *pc_view_in_place(const paraconv_plan *plan, const pc_field *field,
                                      const paraconv_box *window, paraconv_memory memory);

/* Fills `buffer`, whose box is a window, and adds the bytes that came from the host. */
paraconv_status pc_gather(pc_lane *lane, const paraconv_plan *plan, const pc_field *field,
                          const paraconv_view *buffer, int64_t *host_bytes, paraconv_error *error);

#endif
