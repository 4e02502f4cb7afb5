#include "pool/store/items.h"

#include "base/text.h"

#define OF_LIST " WHERE holder = +?1 AND field = +?2"

static const char *items_table(const Field *field) {
  return field->owner->shadow[SHADOW_ITEMS];
}

static int items_run(const Field *field, const char *format, Ref holder, i64 third, i64 fourth,
                     Ints *row) {
  return statement_run(field->owner->statements, SQL(format, items_table(field)),
                       INTS(holder, field->list_number, third, fourth), row);
}

static int items_open(const Field *field, const Sql *sql, Ref holder, sqlite3_stmt **stmt) {
  TRY(statement_open(field->owner->statements, sql, stmt));
  sqlite3_bind_int64(*stmt, 1, holder);
  return sqlite3_bind_int(*stmt, 2, field->list_number);
}

int items_visit(const Field *field, Ref holder, ItemVisitor *visitor, void *context) {
  Connection *connection = statements_connection(field->owner->statements);
  sqlite3_stmt *stmt;
  int rc = items_open(field,
                      SQL("SELECT position, item, %s FROM %s" OF_LIST " ORDER BY position",
                          items_spelled_key(field->owner), items_table(field)),
                      holder, &stmt);
  while (statement_next(connection, stmt, &rc)) {
    Item item = {.position = sqlite3_column_int64(stmt, 0), .ref = sqlite3_column_int64(stmt, 1)};
    if (field->owner->dynamic && sqlite3_column_type(stmt, 2) == SQLITE_TEXT) {
      rc = value_view_column(stmt, 2, &item.key);
    }
    if (rc == SQLITE_OK) rc = visitor(context, &item);
  }
  return statement_close(stmt, rc);
}

static int load_item(void *items, const Item *item) {
  Item kept = *item;
  TRY(value_keep(&kept.key));
  return item_list_add(items, kept);
}

int items_load(const Field *field, Ref holder, ItemList *items) {
  return items_visit(field, holder, load_item, items);
}

/* The message must itself be UTF-8, so it shows the key with its other bytes escaped. */
int items_normalize_key(Connection *connection, const Value *key, Value *normal) {
  enum { SHOWN_BYTES = 40 };
  int rc = text_normalize(connection, key, "a key", normal);
  if (rc != SQLITE_ERROR) return rc;
  sqlite3_str *shown = sqlite3_str_new(NULL);
  for (int i = 0; i < key->size && i < SHOWN_BYTES; i++) {
    unsigned char byte = (unsigned char)key->bytes[i];
    sqlite3_str_appendf(shown, byte >= ' ' && byte <= '~' ? "%c" : "\\x%02x", byte);
  }
  return fail(connection, "the key '%z%s' is not valid UTF-8", sqlite3_str_finish(shown),
              key->size > SHOWN_BYTES ? "..." : "");
}

int items_put(const Field *field, Ref holder, const Item *item) {
  Connection *connection = statements_connection(field->owner->statements);
  Value key = {0};
  if (item->key.type == SQLITE_TEXT) TRY(items_normalize_key(connection, &item->key, &key));
  sqlite3_stmt *stmt;
  int rc = items_open(field,
                      SQL("INSERT INTO %s VALUES(?1, ?2, ?3, nullif(?4, 0)%s)", items_table(field),
                          field->owner->dynamic ? ", ?5, nullif(?6, ?5)" : ""),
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

int items_delete_all(const Field *field, Ref holder) {
  return items_run(field, "DELETE FROM %s" OF_LIST, holder, 0, 0, NULL);
}

int items_end(const Field *field, Ref holder, i64 *position) {
  Ints row;
  TRY(items_run(field, "SELECT max(position) + 1 FROM %s" OF_LIST, holder, 0, 0, &row));
  *position = row.at[0];
  return SQLITE_OK;
}

int items_count(const Field *field, Ref holder, i64 *count) {
  Ints row;
  TRY(items_run(field, "SELECT count(*) FROM %s" OF_LIST, holder, 0, 0, &row));
  *count = row.at[0];
  return SQLITE_OK;
}

#define SELECT_ITEM "SELECT 1, position, item FROM %s" OF_LIST

static int items_select(const Field *field, const char *format, Ref holder, i64 parameter,
                        Item *item, bool *found) {
  Ints row;
  TRY(items_run(field, format, holder, parameter, 0, &row));
  *found = row.at[0];
  *item = (Item){.position = row.at[1], .ref = row.at[2]};
  return SQLITE_OK;
}

int items_at(const Field *field, Ref holder, i64 index, Item *item, bool *found) {
  const char *format = index >= 0 ? SELECT_ITEM " ORDER BY position LIMIT 1 OFFSET ?3"
                                  : SELECT_ITEM " ORDER BY position DESC LIMIT 1 OFFSET ?3";
  return items_select(field, format, holder, index >= 0 ? index : -(index + 1), item, found);
}

int items_find(const Field *field, Ref holder, Ref ref, Item *item, bool *found) {
  return items_select(field, SELECT_ITEM " AND item = +?3 ORDER BY position", holder, ref, item,
                      found);
}

int items_at_position(const Field *field, Ref holder, i64 position, Item *item, bool *found) {
  return items_select(field, SELECT_ITEM " AND position = ?3", holder, position, item, found);
}

int items_at_key(const Field *field, Ref holder, const Value *key, Item *item, bool *found) {
  sqlite3_stmt *stmt;
  int rc = items_open(
      field,
      SQL("SELECT position, item FROM %s WHERE holder = ?1 AND key = ?3", items_table(field)),
      holder, &stmt);
  if (rc == SQLITE_OK) rc = value_bind(stmt, 3, key);
  *found = statement_next(statements_connection(field->owner->statements), stmt, &rc);
  *item = (Item){0};
  if (*found) *item = (Item){sqlite3_column_int64(stmt, 0), sqlite3_column_int64(stmt, 1)};
  return statement_close(stmt, rc);
}

/* SQLite checks the key after each row, so the items go by way of a list that no field has. */
int items_shift(const Field *field, Ref holder, i64 first, i64 distance) {
  TRY(items_run(field,
                "UPDATE %s SET field = -1, position = position + ?4" OF_LIST " AND position >= ?3",
                holder, first, distance, NULL));
  return items_run(field, "UPDATE %s SET field = ?2 WHERE holder = ?1 AND field = -1", holder, 0, 0,
                   NULL);
}

/* Positions may be negative, so there is always a gap before the first item. */
int items_make_room(const Field *field, Ref holder, i64 next, i64 *position) {
  Ints row;
  TRY(items_run(field, "SELECT count(*), ?3 - 1 FROM %s" OF_LIST " AND position = ?3 - 1", holder,
                next, 0, &row));
  bool is_taken = row.at[0] != 0;
  *position = is_taken ? next : row.at[1];
  return is_taken ? items_shift(field, holder, next, 1) : SQLITE_OK;
}
