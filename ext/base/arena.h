/* Many small allocations that are freed together. A zeroed Arena is empty. */
#ifndef COPYEXT_BASE_ARENA_H
#define COPYEXT_BASE_ARENA_H

#include "base/sqlite.h"

typedef struct Arena {
  void **at; /* the allocations */
  int count, capacity;
  bool failed; /* some allocation gave NULL, so a run of them needs only one check */
} Arena;

/* Makes ARENA free MEMORY, and returns MEMORY. On failure it frees MEMORY and returns NULL. */
void *arena_own(Arena *arena, void *memory);

void *arena_zeroed(Arena *arena, i64 count, size_t size);
char *arena_format(Arena *arena, const char *format, ...);
void arena_clear(Arena *arena);

static inline int arena_status(const Arena *arena) {
  return arena->failed ? SQLITE_NOMEM : SQLITE_OK;
}

#endif
