/* Finds objects by ref, and "peeks" at their fields: unlike read.h, it checks no access. */
#ifndef COPYEXT_POOL_STORE_FIND_H
#define COPYEXT_POOL_STORE_FIND_H

#include "pool/store/record.h"
#include "pool/store/store.h"

/* OBJECT's type is NULL if REF, which may be 0, finds nothing. */
int object_find(Store *store, Ref ref, Object *object);

/* The same, but finding nothing is an error that says why. */
int object_require(Store *store, Ref ref, Object *object);

/* That error, for a REF that is known to find nothing. Never SQLITE_OK. */
int object_refuse_missing(Store *store, Ref ref);

/* Reads FIELD of the object REF into the empty CELL. */
int object_peek_cell(Ref ref, const Field *field, Cell *cell);

/* Reads every field into the empty RECORD, which has the object's type. */
int object_peek(Ref ref, Record *record);

/* One object's fields other than lists, numbered from 0, read without being copied. */
typedef struct RowView {
  sqlite3_stmt *stmt;
} RowView;

/*
** As object_find for ROOT, which has no subtypes, but the same seek gives the object's fields. Call
** row_view_close whatever the result. It returns RC, as statement_close does.
*/
int object_view_row(const Pool *root, Ref ref, Object *object, RowView *view);
int row_view_value(const RowView *view, int number, Value *value);
i64 row_view_integer(const RowView *view, int number);
int row_view_close(RowView *view, int rc);

/* Visits the objects of POOL and of its subtypes, in slot order. The visitor must not write. */
typedef int RefVisitor(void *context, Ref ref);
int objects_visit_refs(const Pool *pool, RefVisitor *visitor, void *context);

/* LIVE includes the objects of subtypes. FREE_SLOTS are those of the whole family. */
int objects_count(const Pool *pool, i64 *live, i64 *free_slots);

#endif
