#include "pool/store/internal/item_rows.h"

#include "pool/store/internal/item_sql.h"
#include "pool/store/items.h"

static int put_with_offset(const Field *field, Ref holder, const Item *item, i64 offset) {
  assert(field->list);
  Connection *connection = pool_connection(field->owner);
  Value key = {0};
  if (item->key.type == SQLITE_TEXT) TRY(items_normalize_key(connection, &item->key, &key));
  sqlite3_stmt *stmt;
  int rc = items_open(field,
                      SQL("INSERT INTO %s VALUES(?1, ?2, ?3, nullif(?4, 0)%s)", items_table(field),
                          field->keyed ? ", ?5, nullif(?6, ?5)" : ""),
                      holder, &stmt);
  if (rc == SQLITE_OK) rc = sqlite3_bind_int64(stmt, 3, position_plus(item->position, offset));
  if (rc == SQLITE_OK) rc = sqlite3_bind_int64(stmt, 4, item->ref);
  if (rc == SQLITE_OK && key.type == SQLITE_TEXT) rc = value_bind(stmt, 5, &key);
  if (rc == SQLITE_OK && key.type == SQLITE_TEXT) rc = value_bind(stmt, 6, &item->key);
  if (rc == SQLITE_OK) rc = statement_step(connection, stmt, NULL);
  statement_close(stmt, rc);
  value_clear(&key);
  return rc;
}

int items_put(const Field *field, Ref holder, const Item *item) {
  i64 offset;
  TRY(items_offset(field, holder, &offset));
  return put_with_offset(field, holder, item, offset);
}

int items_put_all(const Field *field, Ref holder, const ItemList *items) {
  i64 offset = 0;
  if (items->count > 0) TRY(items_offset(field, holder, &offset));
  for (int i = 0; i < items->count; i++)
    TRY(put_with_offset(field, holder, &items->at[i], offset));
  return SQLITE_OK;
}

/* As items_run, where ?3 is an Item's POSITION. */
static int run_at(const Field *field, const char *format, Ref holder, i64 position, i64 fourth) {
  i64 offset;
  TRY(items_offset(field, holder, &offset));
  return items_run(field, format, holder, position_plus(position, offset), fourth, NULL);
}

int items_replace(const Field *field, Ref holder, const Item *item) {
  return run_at(field, "UPDATE %s SET item = nullif(?4, 0)" OF_LIST " AND position = ?3", holder,
                item->position, item->ref);
}

int items_delete(const Field *field, Ref holder, i64 position) {
  return run_at(field, "DELETE FROM %s" OF_LIST " AND position = ?3", holder, position, 0);
}

int items_delete_between(const Field *field, Ref holder, i64 first, i64 last) {
  i64 offset;
  TRY(items_offset(field, holder, &offset));
  return items_run(field, "DELETE FROM %s" OF_LIST " AND position BETWEEN ?3 AND ?4", holder,
                   position_plus(first, offset), position_plus(last, offset), NULL);
}

int items_delete_all(const Field *field, Ref holder) {
  const char *format =
      field->owner->has_deques ? "DELETE FROM %s WHERE holder = ?1" : "DELETE FROM %s" OF_LIST;
  return items_run(field, format, holder, 0, 0, NULL);
}

/*
** SQLite checks the primary key after each row, so shifting in place could collide. The items move
** to the unused list number -1 with their new positions, and then back.
*/
#define SET_ASIDE_SHIFTED "UPDATE %s SET field = -1, position = position + ?4" OF_LIST

static int shift_rows(const Field *field, const char *set_aside, Ref holder, i64 bound,
                      i64 distance) {
  TRY(run_at(field, set_aside, holder, bound, distance));
  if (sqlite3_changes(pool_connection(field->owner)->db) == 0) return SQLITE_OK;
  return items_run(field, "UPDATE %s SET field = ?2 WHERE holder = ?1 AND field = -1", holder, 0, 0,
                   NULL);
}

static int add_to_offset(const Field *field, Ref holder, i64 change) {
  TRY(items_run(field,
                "UPDATE %s SET position = position + ?3 WHERE holder = ?1 AND field = " OFFSET_LIST,
                holder, change, 0, NULL));
  if (sqlite3_changes(pool_connection(field->owner)->db) > 0) return SQLITE_OK;
  return items_run(field, "INSERT INTO %s(holder, field, position) VALUES(?1, " OFFSET_LIST ", ?3)",
                   holder, change, 0, NULL);
}

int items_shift(const Field *field, Ref holder, i64 first, i64 distance) {
  i64 end = 0;
  if (field->owner->has_deques) TRY(items_end(field, holder, &end));
  if (first > end / 2 || end == 0)
    return shift_rows(field, SET_ASIDE_SHIFTED " AND position >= ?3", holder, first, distance);
  /* The offset shifts them all, so the fewer items before FIRST are shifted back. */
  TRY(shift_rows(field, SET_ASIDE_SHIFTED " AND position < ?3", holder, first, -distance));
  return add_to_offset(field, holder, -distance);
}

int items_drop_offsets(const Pool *pool) {
  Connection *connection = pool_connection(pool);
  const char *items = pool->shadow[SHADOW_ITEMS];
  TRY(statement_execute(connection,
                        "UPDATE %s AS i SET field = -1, position = i.position - o.position"
                        " FROM %s AS o WHERE o.holder = i.holder AND i.field = 0"
                        " AND o.field = " OFFSET_LIST,
                        items, items));
  TRY(statement_execute(connection, "DELETE FROM %s WHERE field = " OFFSET_LIST, items));
  return statement_execute(connection, "UPDATE %s SET field = 0 WHERE field = -1", items);
}
