/* A growing list of indexes into some array. A zeroed one is empty. */
#ifndef COPYEXT_BASE_INDEX_LIST_H
#define COPYEXT_BASE_INDEX_LIST_H

#include "base/sqlite.h"

typedef struct IndexList {
  int *at;
  int count, capacity;
} IndexList;

int index_list_add(IndexList *list, int index);
void index_list_clear(IndexList *list);

#endif
