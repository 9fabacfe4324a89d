/* Decides which call fails, and keeps the ledger. The library calls in from several threads. */
#include "seam.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_ENTRIES = 4096 };

static faults active;
static atomic_int_fast64_t calls[CALL_KINDS];
static const char *failed_call;

static pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
  resource kind;
  uintptr_t handle;
  int64_t bytes;
} entries[MOST_ENTRIES];
static int64_t entry_count;

void seam_set(faults wanted) {
  active = wanted;
  failed_call = NULL;
  for (int kind = 0; kind < CALL_KINDS; kind++)
    calls[kind] = 0;
}

const faults *seam_faults(void) { return &active; }
int64_t seam_calls(call_kind kind) { return calls[kind]; }
const char *seam_failed_call(void) { return failed_call; }

bool seam_fails(call_kind kind, const char *name) {
  const int64_t number = ++calls[kind];
  if (kind != active.kind || active.failing_call == 0)
    return false;
  if (number == active.failing_call)
    failed_call = name;
  return number == active.failing_call || (active.lasting && number > active.failing_call);
}

void ledger_add(resource kind, uintptr_t handle, int64_t bytes) {
  if (!handle)
    return;
  pthread_mutex_lock(&ledger_lock);
  if (entry_count == MOST_ENTRIES)
    abort();
  entries[entry_count].kind = kind;
  entries[entry_count].handle = handle;
  entries[entry_count++].bytes = bytes;
  pthread_mutex_unlock(&ledger_lock);
}

void ledger_remove(uintptr_t handle) {
  pthread_mutex_lock(&ledger_lock);
  for (int64_t i = 0; i < entry_count; i++) {
    if (entries[i].handle == handle) {
      entries[i] = entries[--entry_count];
      break;
    }
  }
  pthread_mutex_unlock(&ledger_lock);
}

int64_t ledger_count(void) { return entry_count; }

int64_t ledger_bytes(resource kind) {
  int64_t bytes = 0;
  pthread_mutex_lock(&ledger_lock);
  for (int64_t i = 0; i < entry_count; i++)
    bytes += entries[i].kind == kind ? entries[i].bytes : 0;
  pthread_mutex_unlock(&ledger_lock);
  return bytes;
}
