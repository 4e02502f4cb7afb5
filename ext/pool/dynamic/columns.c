#include "pool/dynamic/columns.h"

#include "pool/dynamic/content.h"
#include "pool/dynamic/render.h"
#include "pool/store/access.h"

/* One row of an INSERT or an UPDATE. */
typedef struct DynamicRow {
  Value type, value; /* as the statement gives them */
  Dynamic old;       /* undef in an INSERT */
  Value shown;       /* the old value, as its column gives it */
  Value rendered;    /* the old value, as pool_get gives it */
  Content content;   /* the new value */
} DynamicRow;

/* Passes RC on. */
static int dynamic_row_clear(DynamicRow *row, int rc) {
  content_clear(&row->content);
  value_clear(&row->shown);
  value_clear(&row->rendered);
  return rc;
}

/*
** Fills ROW's `content`. The value is read as the given type or, if the type is absent, as the old
** one. With a NULL type, or no old one to keep, the value decides, as in pool_add.
*/
static int read_content(Store *store, DynamicRow *row) {
  DynamicKind kind = row->old.kind;
  bool has_type = !value_is_null(&row->type);
  if (has_type) TRY(dynamic_kind_named(store->connection, &row->type, &kind));
  if (row->value.type == VALUE_ABSENT) {
    if (kind == KIND_UNDEF) return SQLITE_OK;
    TRY(render_dynamic(store, row->old.object.ref, &row->rendered));
    row->value = value_borrow(&row->rendered);
  }
  if (!has_type &&
      (row->type.type == SQLITE_NULL || kind == KIND_UNDEF || value_is_null(&row->value))) {
    return content_from_value(store->connection, &row->value, &row->content);
  }
  return content_from_typed(store, kind, &row->value, &row->content);
}

static bool row_keeps_type(const DynamicRow *row) {
  return row->type.type == VALUE_ABSENT || dynamic_kind_index(&row->type) == (int)row->old.kind;
}

static bool row_keeps_value(const DynamicRow *row) {
  return row->value.type == VALUE_ABSENT || value_identical(&row->value, &row->shown);
}

/* Writing back what was read changes nothing, even for an array, whose column is its length. */
static bool row_is_unchanged(const DynamicRow *row) {
  if (row->type.type == SQLITE_NULL) return row->value.type == VALUE_ABSENT;
  return row_keeps_type(row) && row_keeps_value(row);
}

int columns_insert(Store *store, const Pool *pool, const DynamicColumns *columns, Ref *ref) {
  DynamicRow row = {columns->type, columns->value};
  int rc = read_content(store, &row);
  return dynamic_row_clear(&row,
                           rc == SQLITE_OK ? content_add(store, pool, &row.content, ref) : rc);
}

static int update_row(Store *store, const Object *object, bool marks_unchanged, DynamicRow *row) {
  TRY(access_check(store, object, NULL, INTENT_WRITE));
  TRY(dynamic_peek(store, object->ref, &row->old, &row->shown));
  /* If SQLite does not mark the unchanged columns, they are found by comparison. */
  if (!marks_unchanged && row_keeps_type(row)) row->type = (Value){0};
  if (!marks_unchanged && row_keeps_value(row)) row->value = (Value){0};
  if (row_is_unchanged(row)) return SQLITE_OK;
  TRY(read_content(store, row));
  return content_assign(store, &row->old, &row->content);
}

int columns_update(Store *store, const Object *object, const DynamicColumns *columns) {
  DynamicRow row = {columns->type, columns->value};
  return dynamic_row_clear(&row, update_row(store, object, columns->marks_unchanged, &row));
}
