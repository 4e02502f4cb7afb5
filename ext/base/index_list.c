#include "base/index_list.h"

#include "base/memory.h"

int index_list_add(IndexList *list, int index) {
  TRY(ARRAY_RESERVE(list));
  list->at[list->count++] = index;
  return SQLITE_OK;
}

void index_list_clear(IndexList *list) {
  sqlite3_free(list->at);
  *list = (IndexList){0};
}
