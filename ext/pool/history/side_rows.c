#include "pool/history/side_rows.h"

#include "base/memory.h"

void side_content_clear(SideContent *content) {
  for (int i = 0; i < content->count; i++)
    value_clear(&content->at[i]);
  sqlite3_free(content->at);
  *content = (SideContent){0};
}

/* CONTENT owns VALUE from then on. */
static int side_content_add(SideContent *content, Value value) {
  int rc = ARRAY_RESERVE(content);
  if (rc == SQLITE_OK) {
    content->at[content->count++] = value;
  } else {
    value_clear(&value);
  }
  return rc;
}

/* A statement's shape is a verb, the number of its parameters as one character, and the schema. */
enum { VERB_SELECT = 's', VERB_DELETE = 'd', VERB_INSERT = 'i' };
enum { SIDE_MOST_COLUMNS = 64 };

static void write_side_statement(sqlite3_str *sql, const void *owner, const char *shape) {
  const SideTable *table = owner;
  bool is_insert = shape[0] == VERB_INSERT;
  sqlite3_str_appendf(sql, "%s \"%w\".\"%w\" %s",
                      is_insert                 ? "INSERT INTO"
                      : shape[0] == VERB_DELETE ? "DELETE FROM"
                                                : "SELECT * FROM",
                      shape + 2, table->name, is_insert ? "VALUES(" : "WHERE ");
  for (int i = 0; i < shape[1]; i++) {
    if (is_insert) {
      sqlite3_str_appendall(sql, i + 1 < shape[1] ? "?, " : "?)");
    } else {
      sqlite3_str_appendf(sql, "%s%s IS ?", i ? " AND " : "", table->keys[i]);
    }
  }
}

/* Opens the statement and binds COUNT VALUES. The caller closes it whatever the result. */
static int open_side_statement(Store *store, const SideTable *table, char verb, const Value *values,
                               int count, sqlite3_stmt **stmt) {
  assert(count > 0 && count <= SIDE_MOST_COLUMNS);
  char *shape;
  *stmt = NULL;
  TRY(memory_format(&shape, "%c%c%s", verb, count, store->schema));
  int rc = statement_open_shaped(store->statements, write_side_statement, table, shape, stmt);
  sqlite3_free(shape);
  for (int i = 0; i < count && rc == SQLITE_OK; i++)
    rc = value_bind(*stmt, i + 1, &values[i]);
  return rc;
}

static int keep_side_row(sqlite3_stmt *row, SideContent *content) {
  content->width = sqlite3_column_count(row);
  for (int i = 0; i < content->width; i++) {
    Value value;
    TRY(value_view_column(row, i, &value));
    TRY(value_keep(&value));
    TRY(side_content_add(content, value));
  }
  return SQLITE_OK;
}

int side_content_read(Store *store, const SideRows *rows, SideContent *content) {
  *content = (SideContent){rows->table, rows->key_count, .width = 1};
  for (int i = 0; i < rows->key_count; i++)
    TRY(side_content_add(content, value_borrow(&rows->keys[i])));
  sqlite3_stmt *stmt;
  int rc = open_side_statement(store, rows->table, VERB_SELECT, rows->keys, rows->key_count, &stmt);
  while (statement_next(store->connection, stmt, &rc))
    rc = keep_side_row(stmt, content);
  return statement_close(stmt, rc);
}

static int run_side_statement(Store *store, const SideTable *table, char verb, const Value *values,
                              int count) {
  sqlite3_stmt *stmt;
  int rc = open_side_statement(store, table, verb, values, count, &stmt);
  return statement_close(stmt, rc == SQLITE_OK ? statement_finish(store->connection, stmt) : rc);
}

int side_content_restore(Store *store, const SideContent *content) {
  TRY(run_side_statement(store, content->table, VERB_DELETE, content->at, content->key_count));
  for (int i = content->key_count; i < content->count; i += content->width)
    TRY(run_side_statement(store, content->table, VERB_INSERT, content->at + i, content->width));
  return SQLITE_OK;
}

void side_content_pack(const SideContent *content, Packer *packer) {
  Value name = value_text(content->table->name);
  pack_value(packer, &name);
  pack_integer(packer, content->key_count);
  pack_integer(packer, content->width);
  for (int i = 0; i < content->count; i++)
    pack_value(packer, &content->at[i]);
}

static const SideTable *side_table_named(const Stores *stores, const Value *name) {
  for (ListenerId id = 0; id < LISTENER_COUNT && name->type == SQLITE_TEXT; id++) {
    const Listener *listener = stores->listeners[id];
    for (int i = 0; listener && listener->side_tables && listener->side_tables[i]; i++) {
      if (strcmp(listener->side_tables[i]->name, name->bytes) == 0) return listener->side_tables[i];
    }
  }
  return NULL;
}

int side_content_unpack(const Store *store, Unpacking *from, SideContent *content) {
  Value name = unpack_value(from);
  content->table = side_table_named(store->stores, &name);
  int keys = 0;
  while (content->table && keys < COUNT_OF(content->table->keys) && content->table->keys[keys])
    keys++;
  content->key_count = (int)unpack_integer(from, 1, keys);
  content->width = (int)unpack_integer(from, 1, SIDE_MOST_COLUMNS);
  while (unpacking_has_more(from))
    TRY(side_content_add(content, unpack_value(from)));
  int values = content->count - content->key_count;
  from->is_damaged |= values < 0 || values % content->width != 0;
  return SQLITE_OK;
}
