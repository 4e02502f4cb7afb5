#include "base/memory.h"

#include <limits.h>
#include <stdarg.h>

void *memory_zeroed(i64 count, size_t size) {
  sqlite3_uint64 bytes = (sqlite3_uint64)(count > 0 ? count : 1) * size;
  void *memory = sqlite3_malloc64(bytes);
  if (memory) memset(memory, 0, bytes);
  return memory;
}

int memory_grow(void *array, int *capacity, size_t size) {
  /* Large arrays grow by a quarter, since their slack counts towards the memory of a copy. */
  i64 wanted = (i64)*capacity + (*capacity < 4096 ? *capacity + 8 : *capacity / 4);
  if (wanted > INT_MAX) return SQLITE_NOMEM;
  void *elements;
  memcpy(&elements, array, sizeof elements);
  elements = sqlite3_realloc64(elements, (sqlite3_uint64)wanted * size);
  if (!elements) return SQLITE_NOMEM;
  memcpy(array, &elements, sizeof elements);
  *capacity = (int)wanted;
  return SQLITE_OK;
}

int memory_finish_text(sqlite3_str *str, char **text) {
  int rc = sqlite3_str_errcode(str);
  *text = sqlite3_str_finish(str);
  if (rc == SQLITE_OK) return *text ? SQLITE_OK : memory_format(text, "");
  sqlite3_free(*text);
  *text = NULL;
  return rc;
}

int memory_format(char **text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  *text = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  return *text ? SQLITE_OK : SQLITE_NOMEM;
}
