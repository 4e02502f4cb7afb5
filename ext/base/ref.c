#include "base/ref.h"

#include <stdlib.h>

#include "base/memory.h"

int ref_from_value(Connection *connection, const Value *value, Ref *ref) {
  *ref = 0;
  if (value_is_null(value)) return SQLITE_OK;
  if (value->foreign) {
    return fail(connection,
                "ref %lld was read from the pools of another database than the one on which this "
                "call acts; choose that database with pool_use first",
                value->integer);
  }
  i64 number = 0;
  bool whole = value_whole_number(value, &number);
  if (whole && ref_is_valid(number)) {
    *ref = number;
    return SQLITE_OK;
  }
  ValueLabel label;
  return fail(connection, "%s is not a ref%s", value_label(value, &label),
              whole && number < 0 ? "; a loan cannot stand for one here" : "");
}

int ref_list_add(RefList *list, Ref ref) {
  TRY(ARRAY_RESERVE(list));
  list->at[list->count++] = ref;
  return SQLITE_OK;
}

static int ref_compare(const void *a, const void *b) {
  return (*(const Ref *)a > *(const Ref *)b) - (*(const Ref *)a < *(const Ref *)b);
}

void ref_list_sort(RefList *list) {
  int sorted = 1;
  while (sorted < list->count && list->at[sorted - 1] <= list->at[sorted])
    sorted++;
  if (sorted < list->count) qsort(list->at, (size_t)list->count, sizeof(Ref), ref_compare);
}

void ref_list_clear(RefList *list) {
  sqlite3_free(list->at);
  *list = (RefList){0};
}
