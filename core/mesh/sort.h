/* Sorting by integer keys on all threads, and sets of such keys. */
#ifndef PARACONV_MESH_SORT_H
#define PARACONV_MESH_SORT_H

#include "mesh/team.h"

typedef struct pc_keyed {
  uint64_t key;
  int64_t index;
} pc_keyed;

/* Stable. */
paraconv_status pc_sort(pc_team *team, pc_keyed *items, int64_t count);

/* Where the run of items with the key of `first` ends. */
static inline int64_t pc_run_end(const pc_keyed *items, int64_t first, int64_t count) {
  int64_t end = first;
  while (end < count && items[end].key == items[first].key)
    end++;
  return end;
}

/* Rising and distinct. */
typedef struct pc_set {
  uint64_t *keys;
  int64_t count;
} pc_set;

/* Makes any list of keys a set, in place. */
paraconv_status pc_make_set(pc_team *team, pc_set *set);

/* The key's place, or -1. */
int32_t pc_find(const pc_set *set, uint64_t key);

#endif
