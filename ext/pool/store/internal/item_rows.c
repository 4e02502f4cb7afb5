#include "pool/store/internal/item_rows.h"

#include "pool/store/internal/item_sql.h"
#include "pool/store/items.h"

int items_put(const Field *field, Ref holder, const Item *item) {
  assert(field->list);
  Connection *connection = pool_connection(field->owner);
  Value key = {0};
  if (item->key.type == SQLITE_TEXT) TRY(items_normalize_key(connection, &item->key, &key));
  sqlite3_stmt *stmt;
  int rc = items_open(field,
                      SQL("INSERT INTO %s VALUES(?1, ?2, ?3, nullif(?4, 0)%s)", items_table(field),
                          field->keyed ? ", ?5, nullif(?6, ?5)" : ""),
                      holder, &stmt);
  if (rc == SQLITE_OK) rc = sqlite3_bind_int64(stmt, 3, item->position);
  if (rc == SQLITE_OK) rc = sqlite3_bind_int64(stmt, 4, item->ref);
  if (rc == SQLITE_OK && key.type == SQLITE_TEXT) rc = value_bind(stmt, 5, &key);
  if (rc == SQLITE_OK && key.type == SQLITE_TEXT) rc = value_bind(stmt, 6, &item->key);
  if (rc == SQLITE_OK) rc = statement_step(connection, stmt, NULL);
  statement_close(stmt, rc);
  value_clear(&key);
  return rc;
}

int items_put_all(const Field *field, Ref holder, const ItemList *items) {
  for (int i = 0; i < items->count; i++)
    TRY(items_put(field, holder, &items->at[i]));
  return SQLITE_OK;
}

int items_replace(const Field *field, Ref holder, const Item *item) {
  return items_run(field, "UPDATE %s SET item = nullif(?4, 0)" OF_LIST " AND position = ?3", holder,
                   item->position, item->ref, NULL);
}

int items_delete(const Field *field, Ref holder, i64 position) {
  return items_run(field, "DELETE FROM %s" OF_LIST " AND position = ?3", holder, position, 0, NULL);
}

int items_delete_between(const Field *field, Ref holder, i64 first, i64 last) {
  return items_run(field, "DELETE FROM %s" OF_LIST " AND position BETWEEN ?3 AND ?4", holder, first,
                   last, NULL);
}

int items_delete_all(const Field *field, Ref holder) {
  return items_run(field, "DELETE FROM %s" OF_LIST, holder, 0, 0, NULL);
}

/*
** SQLite checks the primary key after each row, so shifting in place could collide. The items move
** to the unused list number -1 with their new positions, and then back.
*/
int items_shift(const Field *field, Ref holder, i64 first, i64 distance) {
  TRY(items_run(field,
                "UPDATE %s SET field = -1, position = position + ?4" OF_LIST " AND position >= ?3",
                holder, first, distance, NULL));
  return items_run(field, "UPDATE %s SET field = ?2 WHERE holder = ?1 AND field = -1", holder, 0, 0,
                   NULL);
}
