/* A map on plain views, outside a program. */
#ifndef PARACONV_VIEW_MAP_H
#define PARACONV_VIEW_MAP_H

#include "engine/backend.h"

/* The views lie in the back end's memory, and are as large as `to`. One without data reads as 0.
 * The settings fill up to a double. */
paraconv_status pc_map_views(pc_lane *lane, const pc_map *map, const void *settings, size_t size,
                             const paraconv_view *reads, const paraconv_view *to,
                             paraconv_error *error);

#endif
