#include "pool/store/items.h"

#include "base/text.h"
#include "pool/store/internal/item_sql.h"

/* Visits the rows of STMT, which RC says was opened, and closes it. */
static int visit_selected(const Field *field, sqlite3_stmt *stmt, int rc, i64 offset,
                          ItemVisitor *visitor, void *context) {
  Connection *connection = pool_connection(field->owner);
  while (statement_next(connection, stmt, &rc)) {
    Item item = {position_plus(sqlite3_column_int64(stmt, 0), -offset),
                 .ref = sqlite3_column_int64(stmt, 1)};
    if (field->keyed && sqlite3_column_type(stmt, 2) == SQLITE_TEXT) {
      rc = value_view_column(stmt, 2, &item.key);
    }
    if (rc == SQLITE_OK) rc = visitor(context, &item);
  }
  return statement_close(stmt, rc);
}

int items_visit(const Field *field, Ref holder, ItemVisitor *visitor, void *context) {
  sqlite3_stmt *stmt;
  i64 offset;
  TRY(items_offset(field, holder, &offset));
  int rc = items_open(field,
                      SQL("SELECT position, item, %s FROM %s" OF_LIST " ORDER BY position",
                          items_spelled_key(field->owner), items_table(field)),
                      holder, &stmt);
  return visit_selected(field, stmt, rc, offset, visitor, context);
}

static int load_item(void *items, const Item *item) {
  Item kept = *item;
  TRY(value_keep(&kept.key));
  return item_list_add(items, kept);
}

int items_load(const Field *field, Ref holder, ItemList *items) {
  return items_visit(field, holder, load_item, items);
}

int items_load_between(const Field *field, Ref holder, i64 first, i64 last, ItemList *items) {
  sqlite3_stmt *stmt;
  i64 offset;
  TRY(items_offset(field, holder, &offset));
  TRY(items_open(field,
                 SQL("SELECT position, item, %s FROM %s" OF_LIST
                     " AND position BETWEEN +?3 AND +?4 ORDER BY position",
                     items_spelled_key(field->owner), items_table(field)),
                 holder, &stmt));
  sqlite3_bind_int64(stmt, 3, position_plus(first, offset));
  sqlite3_bind_int64(stmt, 4, position_plus(last, offset));
  return visit_selected(field, stmt, SQLITE_OK, offset, load_item, items);
}

/* An error message must be valid UTF-8, so this one escapes each byte that is not ASCII. */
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

/* Turns a *POSITION that was read into an Item's. */
static int subtract_offset(const Field *field, Ref holder, i64 *position) {
  i64 offset;
  TRY(items_offset(field, holder, &offset));
  *position = position_plus(*position, -offset);
  return SQLITE_OK;
}

int items_end(const Field *field, Ref holder, i64 *position) {
  Ints row;
  i64 offset;
  TRY(items_offset(field, holder, &offset));
  TRY(items_run(field, "SELECT max(position) + ?3 FROM %s" OF_LIST, holder, 1 - offset, 0, &row));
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

static int items_select(const Field *field, const char *format, Ref holder, i64 third, i64 fourth,
                        Item *item, bool *found) {
  Ints row;
  TRY(items_run(field, format, holder, third, fourth, &row));
  *found = row.at[0];
  *item = (Item){.position = row.at[1], .ref = row.at[2]};
  return *found ? subtract_offset(field, holder, &item->position) : SQLITE_OK;
}

int items_at(const Field *field, Ref holder, i64 index, Item *item, bool *found) {
  const char *format = index >= 0 ? SELECT_ITEM " ORDER BY position LIMIT 1 OFFSET ?3"
                                  : SELECT_ITEM " ORDER BY position DESC LIMIT 1 OFFSET ?3";
  return items_select(field, format, holder, index >= 0 ? index : -(index + 1), 0, item, found);
}

/* The list's number is a literal, so that SQLite can use its index: see ref_indexes.h. */
static void write_find_item(sqlite3_str *sql, const void *owner, const char *shape) {
  const Field *field = owner;
  sqlite3_str_appendf(sql,
                      "SELECT position FROM %s WHERE holder = +?1 AND field = %d"
                      " AND unlikely(item = +?2) ORDER BY position",
                      items_table(field), field->list_number);
}

int items_find(const Field *field, Ref holder, Ref ref, Item *item, bool *found) {
  sqlite3_stmt *stmt;
  TRY(statement_open_shaped(field->owner->statements, write_find_item, field, "", &stmt));
  sqlite3_bind_int64(stmt, 1, holder);
  int rc = sqlite3_bind_int64(stmt, 2, ref);
  *found = statement_next(pool_connection(field->owner), stmt, &rc);
  *item = *found ? (Item){sqlite3_column_int64(stmt, 0), ref} : (Item){0};
  TRY(statement_close(stmt, rc));
  return *found ? subtract_offset(field, holder, &item->position) : SQLITE_OK;
}

int items_find_among_first(const Field *field, Ref holder, Ref ref, int count, Item *item,
                           bool *found) {
  return items_select(field,
                      "SELECT * FROM (" SELECT_ITEM " ORDER BY position LIMIT +?4) WHERE item = ?3",
                      holder, ref, count, item, found);
}

int items_at_position(const Field *field, Ref holder, i64 position, Item *item, bool *found) {
  Ints row;
  i64 offset;
  TRY(items_offset(field, holder, &offset));
  TRY(items_run(field, SELECT_ITEM " AND position = ?3", holder, position_plus(position, offset), 0,
                &row));
  *found = row.at[0];
  *item = *found ? (Item){position, row.at[2]} : (Item){0};
  return SQLITE_OK;
}

int items_at_key(const Field *field, Ref holder, const Value *key, Item *item, bool *found) {
  sqlite3_stmt *stmt;
  int rc = items_open(
      field,
      SQL("SELECT position, item FROM %s WHERE holder = ?1 AND key = ?3", items_table(field)),
      holder, &stmt);
  if (rc == SQLITE_OK) rc = value_bind(stmt, 3, key);
  *found = statement_next(pool_connection(field->owner), stmt, &rc);
  *item = (Item){0};
  if (*found) *item = (Item){sqlite3_column_int64(stmt, 0), sqlite3_column_int64(stmt, 1)};
  TRY(statement_close(stmt, rc));
  return *found ? subtract_offset(field, holder, &item->position) : SQLITE_OK;
}
