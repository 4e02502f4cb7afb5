#include "pool/store/find.h"

#include "pool/store/internal/rows.h"
#include "pool/store/items.h"

int object_find(Store *store, Ref ref, Object *object) {
  const Pool *root = catalog_family(store->catalog, ref);
  *object = (Object){.ref = ref};
  if (!root) return SQLITE_OK;
  Ints row;
  TRY(statement_run(root->statements,
                    SQL("SELECT 1, r.\"$type\", r.\"$held\" FROM %s AS r WHERE ref = ?1",
                        root->shadow[SHADOW_ROWS]),
                    INTS(ref), &row));
  object->held = row.at[2] != 0;
  return row.at[0] ? catalog_type(store->catalog, root, row.at[1], &object->type) : SQLITE_OK;
}

int object_refuse_missing(Store *store, Ref ref) {
  Connection *connection = store->connection;
  if (!ref) return fail(connection, "the ref is NULL");
  const Pool *root = catalog_family(store->catalog, ref);
  if (!root) {
    return fail(connection, "ref %lld was removed with its pool, or is not of database %s", ref,
                store->schema);
  }
  /* It was removed if its slot has since moved on to a later generation, or retired. */
  Ints row;
  TRY(statement_run(root->statements,
                    SQL("SELECT EXISTS(SELECT 1 FROM %s WHERE ref > ?1 AND ref <= ?2)"
                        " OR EXISTS(SELECT 1 FROM %s WHERE ref > ?1 AND ref <= ?2)"
                        " OR ?3 <= watermark FROM \"%w\".copyext_families WHERE id = ?4",
                        root->shadow[SHADOW_ROWS], root->shadow[SHADOW_FREE], root->schema),
                    INTS(ref, ref | REF_LAST_GENERATION, ref_slot(ref), root->family), &row));
  return fail(connection, "%s %lld %s", root->name, ref,
              row.at[0] ? "was removed" : "does not exist: it was never added, or was rolled back");
}

int object_require(Store *store, Ref ref, Object *object) {
  TRY(object_find(store, ref, object));
  if (object->type) return SQLITE_OK;
  TRY(object_refuse_missing(store, ref));
  return SQLITE_INTERNAL;
}

int object_peek_cell(Ref ref, const Field *field, Cell *cell) {
  if (!field->list) return rows_read(field, ref, &cell->value);
  cell->value = value_null();
  return items_load(field, ref, &cell->items);
}

int object_peek(Ref ref, Record *record) {
  const Pool *type = record->type;
  for (int i = 0; i < type->level_count; i++)
    TRY(rows_load(type->levels[i], ref, record));
  for (int i = 0; i < type->field_count; i++) {
    if (type->fields[i]->list) TRY(object_peek_cell(ref, type->fields[i], &record->cells[i]));
  }
  return SQLITE_OK;
}

int object_view_row(const Pool *root, Ref ref, Object *object, RowView *view) {
  assert(!root->parent && !root->has_subtypes);
  bool found, held;
  *object = (Object){.ref = ref};
  TRY(rows_open(root, ref, &view->stmt, &found, &held));
  if (found) *object = (Object){ref, root, held};
  return SQLITE_OK;
}

int row_view_value(const RowView *view, int number, Value *value) {
  return value_view_column(view->stmt, ROWS_FIRST_FIELD + number, value);
}

i64 row_view_integer(const RowView *view, int number) {
  return sqlite3_column_int64(view->stmt, ROWS_FIRST_FIELD + number);
}

int row_view_close(RowView *view, int rc) {
  return statement_close(view->stmt, rc);
}

int objects_visit_refs(const Pool *pool, RefVisitor *visitor, void *context) {
  sqlite3_stmt *stmt;
  int rc = statement_open(pool->statements,
                          SQL("SELECT ref FROM %s ORDER BY ref", pool->shadow[SHADOW_ROWS]), &stmt);
  while (statement_next(pool_connection(pool), stmt, &rc))
    rc = visitor(context, sqlite3_column_int64(stmt, 0));
  return statement_close(stmt, rc);
}

int objects_count(const Pool *pool, i64 *live, i64 *free_slots) {
  Ints counts;
  TRY(statement_run(pool->statements,
                    SQL("SELECT (SELECT count(*) FROM %s), (SELECT count(*) FROM %s)",
                        pool->shadow[SHADOW_ROWS], pool->root->shadow[SHADOW_FREE]),
                    NULL, &counts));
  *live = counts.at[0];
  *free_slots = counts.at[1];
  return SQLITE_OK;
}
