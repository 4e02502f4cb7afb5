#include "base/stored_code.h"

#include "base/memory.h"
#include "base/name.h"
#include "base/token.h"
#include "base/value.h"

static void stored_code_empty(StoredCode *code) {
  arena_clear(&code->arena);
  code->count = code->sought.count = 0;
}

static void stored_code_free(StoredCode *code) {
  stored_code_empty(code);
  statements_free(code->statements);
  sqlite3_free(code->sought.at);
  sqlite3_free(code->at);
  sqlite3_free(code->schema);
  sqlite3_free(code);
}

void stored_code_free_all(Connection *connection) {
  while (connection->stored_code) {
    StoredCode *code = connection->stored_code;
    connection->stored_code = code->next;
    stored_code_free(code);
  }
}

static void stored_code_forget_detached(Connection *connection) {
  for (StoredCode **link = &connection->stored_code; *link;) {
    StoredCode *code = *link;
    if (connection_has_schema(connection, code->schema)) {
      link = &code->next;
    } else {
      *link = code->next;
      stored_code_free(code);
      connection->stored_code_changes++;
    }
  }
}

static int stored_code_find(Connection *connection, const char *schema, StoredCode **found) {
  for (*found = connection->stored_code; *found; *found = (*found)->next) {
    if (sqlite3_stricmp((*found)->schema, schema) == 0) return SQLITE_OK;
  }
  stored_code_forget_detached(connection);
  StoredCode *code = sqlite3_malloc64(sizeof *code);
  if (!code) return SQLITE_NOMEM;
  *code = (StoredCode){connection->stored_code, sqlite3_mprintf("%s", schema), .is_stale = true,
                       .is_unsure = true};
  if (!code->schema || statements_new(connection, &code->statements) != SQLITE_OK) {
    stored_code_free(code);
    return SQLITE_NOMEM;
  }
  *found = connection->stored_code = code;
  return SQLITE_OK;
}

static int stored_code_add(StoredCode *code, sqlite3_stmt *row) {
  static const char *const kinds[] = {"table", "view", "trigger", NULL};
  Value type, table, sql;
  TRY(value_view_column(row, 0, &type));
  TRY(value_view_column(row, 1, &table));
  TRY(value_view_column(row, 2, &sql));
  int kind = name_index(kinds, type.bytes, type.size);
  if (kind < 0) return SQLITE_OK;
  TRY(ARRAY_RESERVE(code));
  code->at[code->count++] = (StoredObject){kind, arena_format(&code->arena, "%s", table.bytes),
                                           arena_format(&code->arena, "%s", sql.bytes)};
  return arena_status(&code->arena);
}

/* The casts are needed because SQLite accepts a sqlite_schema whose text is stored as BLOBs. */
static int stored_code_load(Connection *connection, StoredCode *code) {
  stored_code_empty(code);
  connection->stored_code_changes++;
  sqlite3_stmt *stmt;
  int rc = statement_prepare(connection, &stmt,
                             "SELECT CAST(type AS TEXT), CAST(tbl_name AS TEXT), CAST(sql AS TEXT)"
                             " FROM \"%w\".sqlite_schema"
                             " WHERE type NOTNULL AND tbl_name NOTNULL AND sql NOTNULL",
                             code->schema);
  while (statement_next(connection, stmt, &rc))
    rc = stored_code_add(code, stmt);
  sqlite3_finalize(stmt);
  code->is_stale = rc != SQLITE_OK;
  return rc;
}

int stored_code_refresh(Connection *connection, StoredCode *code) {
  sqlite3_stmt *probe = NULL;
  int rc = statement_probe_schema(code->statements, code->schema, &probe, &code->is_stale);
  if (rc == SQLITE_OK && code->is_stale) rc = stored_code_load(connection, code);
  code->data_version = connection_file_version(connection, code->schema);
  code->is_unsure = rc != SQLITE_OK;
  return statement_close(probe, rc);
}

/* Whether reading SCHEMA would take a lock that the connection does not have. */
static bool reading_locks(sqlite3 *db, const char *schema) {
  const char *file = sqlite3_db_filename(db, schema);
  return file && *file && sqlite3_txn_state(db, schema) == SQLITE_TXN_NONE;
}

int stored_code_read(Connection *connection, const char *schema, StoredCode **found) {
  TRY(stored_code_find(connection, schema, found));
  StoredCode *code = *found;
  bool expired = false;
  TRY(statement_probe_expiry(code->statements, &expired));
  code->is_stale |= expired;
  if (!reading_locks(connection->db, schema)) return stored_code_refresh(connection, code);
  unsigned version = connection_file_version(connection, schema);
  if (expired || version != code->data_version) {
    code->data_version = version;
    code->is_unsure = true;
    connection->stored_code_changes++;
  }
  return SQLITE_OK;
}

static bool sql_has_name(const char *sql, const char *name) {
  for (Token token = token_first(sql); token.kind != TOKEN_END; token = token_after(token)) {
    if (token_names(token, name)) return true;
  }
  return false;
}

int stored_code_has_name(StoredCode *code, const char *name, bool *found) {
  for (int i = 0; i < code->sought.count; i++) {
    *found = code->sought.at[i].found;
    if (code->sought.at[i].name == name) return SQLITE_OK;
  }
  *found = false;
  for (int i = 0; i < code->count && !*found; i++)
    *found = sql_has_name(code->at[i].sql, name);
  TRY(ARRAY_RESERVE(&code->sought));
  code->sought.at[code->sought.count++] = (NameSought){name, *found};
  return SQLITE_OK;
}
