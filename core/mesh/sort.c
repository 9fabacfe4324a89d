/* A radix sort, from the lowest of the bits in which the keys differ. */
#include "mesh/sort.h"

#include <string.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

typedef struct sorting {
  pc_keyed *from, *to;
  int shift;
  uint64_t differing;
  int64_t (*next)[DIGITS]; /* for each part */
} sorting;

static void compare_keys(void *argument, int64_t begin, int64_t end, int part) {
  (void)part;
  sorting *sort = argument;
  uint64_t bits = 0;
  for (int64_t i = begin; i < end; i++)
    bits |= sort->from[i].key ^ sort->from[0].key;
  __atomic_fetch_or(&sort->differing, bits, __ATOMIC_RELAXED);
}

static void count_digits(void *argument, int64_t begin, int64_t end, int part) {
  const sorting sort = *(sorting *)argument;
  for (int64_t i = begin; i < end; i++)
    sort.next[part][sort.from[i].key >> sort.shift & (DIGITS - 1)]++;
}

static void deal(void *argument, int64_t begin, int64_t end, int part) {
  const sorting sort = *(sorting *)argument;
  for (int64_t i = begin; i < end; i++)
    sort.to[sort.next[part][sort.from[i].key >> sort.shift & (DIGITS - 1)]++] = sort.from[i];
}

static void copy_back(void *argument, int64_t begin, int64_t end, int part) {
  (void)part;
  const sorting *sort = argument;
  memcpy(sort->to + begin, sort->from + begin, (size_t)(end - begin) * sizeof *sort->to);
}

paraconv_status pc_sort(pc_team *team, pc_keyed *items, int64_t count) {
  pc_arena mark = team->scratch;
  const int64_t parts = pc_team_parts(team, count);
  sorting sort = {.from = items};
  PC_NEW(&team->scratch, sort.to, count);
  PC_NEW(&team->scratch, sort.next, parts);
  PC_TRY(pc_team_loop(team, count, compare_keys, &sort));
  while (sort.differing) {
    sort.shift = __builtin_ctzll(sort.differing);
    sort.differing &= ~((uint64_t)(DIGITS - 1) << sort.shift);
    memset(sort.next, 0, (size_t)parts * sizeof *sort.next);
    PC_TRY(pc_team_loop(team, count, count_digits, &sort));
    for (int64_t digit = 0, before = 0; digit < DIGITS; digit++)
      for (int64_t part = 0; part < parts; part++) {
        const int64_t own = sort.next[part][digit];
        sort.next[part][digit] = before;
        before += own;
      }
    PC_TRY(pc_team_loop(team, count, deal, &sort));
    pc_keyed *sorted = sort.to;
    sort.to = sort.from;
    sort.from = sorted;
  }
  if (sort.from != items)
    PC_TRY(pc_team_loop(team, count, copy_back, &sort));
  pc_arena_release(&team->scratch, mark);
  return PARACONV_OK;
}

paraconv_status pc_make_set(pc_team *team, pc_set *set) {
  pc_arena mark = team->scratch;
  const int64_t count = set->count;
  PC_SCRATCH(pc_keyed, items, count);
  for (int64_t i = 0; i < count; i++)
    items[i].key = set->keys[i];
  PC_TRY(pc_sort(team, items, count));
  set->count = 0;
  for (int64_t i = 0; i < count; i = pc_run_end(items, i, count))
    set->keys[set->count++] = items[i].key;
  pc_arena_release(&team->scratch, mark);
  return PARACONV_OK;
}

int32_t pc_find(const pc_set *set, uint64_t key) {
  int64_t first = 0;
  for (int64_t left = set->count; left > 1; left -= left / 2)
    first += set->keys[first + left / 2] <= key ? left / 2 : 0;
  return set->count && set->keys[first] == key ? (int32_t)first : -1;
}
