#include "base/arena.h"

#include <stdarg.h>

#include "base/memory.h"

void *arena_own(Arena *arena, void *memory) {
  if (!memory || ARRAY_RESERVE(arena) != SQLITE_OK) {
    sqlite3_free(memory);
    arena->failed = true;
    return NULL;
  }
  assert(arena->count < arena->capacity);
  arena->at[arena->count++] = memory;
  return memory;
}

void *arena_zeroed(Arena *arena, i64 count, size_t size) {
  return arena_own(arena, memory_zeroed(count, size));
}

char *arena_format(Arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  return arena_own(arena, text);
}

void arena_clear(Arena *arena) {
  for (int i = 0; i < arena->count; i++)
    sqlite3_free(arena->at[i]);
  sqlite3_free(arena->at);
  *arena = (Arena){0};
}
