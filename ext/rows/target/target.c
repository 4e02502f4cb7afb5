#include "rows/target/target.h"

#include "base/memory.h"
#include "base/savepoint.h"
#include "base/value.h"

/* Sets *VALUE to the first column of STMT's first row, or to 0. RC is that of preparing STMT. */
static int read_first_integer(Connection *connection, sqlite3_stmt *stmt, int rc, int *value) {
  *value = statement_next(connection, stmt, &rc) ? sqlite3_column_int(stmt, 0) : 0;
  sqlite3_finalize(stmt);
  return rc;
}

int target_is_empty(Connection *connection, const char *schema, bool *is_empty) {
  sqlite3_stmt *stmt;
  int found;
  int rc = statement_prepare(
      connection, &stmt,
      "SELECT 1 FROM \"%w\".sqlite_schema WHERE substr(name, 1, 7) <> 'sqlite_' LIMIT 1", schema);
  rc = read_first_integer(connection, stmt, rc, &found);
  *is_empty = !found;
  return rc;
}

static int create_each(const EmptyTarget *request, const Definitions *all, DefinitionKind kind) {
  for (const Definition *each = all->at; each != ARRAY_END(all); each++) {
    if (each->kind == kind && !each->is_left_out)
      TRY(definition_create(all, each, request->target));
  }
  return SQLITE_OK;
}

/* The virtual table whose storage TABLE may be, as `search_data` may be that of `search`. */
static const Definition *possible_owner(const Definitions *all, const Definition *table) {
  const char *suffix = strrchr(table->name, '_');
  int size = suffix ? (int)(suffix - table->name) : 0;
  for (const Definition *owner = all->at; suffix && owner != ARRAY_END(all); owner++) {
    if (owner->kind == DEFINES_VIRTUAL_TABLE &&
        sqlite3_strnicmp(owner->name, table->name, size) == 0 && owner->name[size] == 0)
      return owner;
  }
  return NULL;
}

/* Whether the database SCHEMA has a table of this NAME that is of this TYPE, or of any if NULL. */
static int database_lists_table(Connection *connection, const char *schema, const char *name,
                                const char *type, bool *found) {
  enum { TABLE_LIST_TYPE = 2 };
  sqlite3_stmt *stmt;
  int rc = statement_prepare(connection, &stmt, "PRAGMA \"%w\".table_list(%Q)", schema, name);
  Value listed = {0};
  if (statement_next(connection, stmt, &rc)) rc = value_view_column(stmt, TABLE_LIST_TYPE, &listed);
  *found = listed.type == SQLITE_TEXT && (!type || strcmp(listed.bytes, type) == 0);
  sqlite3_finalize(stmt);
  return rc;
}

/* Creates TABLE, unless it is the storage of OWNER. Only the name suggests that it may be. */
static int create_unless_storage(const EmptyTarget *request, const Definitions *all,
                                 const Definition *table, const Definition *owner) {
  bool is_storage;
  TRY(owner->is_left_out ? database_lists_table(request->connection, request->source, table->name,
                                                "shadow", &is_storage)
                         : database_lists_table(request->connection, request->target, table->name,
                                                NULL, &is_storage));
  return is_storage ? SQLITE_OK : definition_create(all, table, request->target);
}

/* A virtual table may read the columns of an ordinary one, and creates its own storage. */
static int create_all_tables(const EmptyTarget *request, const Definitions *all) {
  for (const Definition *table = all->at; table != ARRAY_END(all); table++) {
    if (table->kind == DEFINES_TABLE && !table->is_left_out && !possible_owner(all, table))
      TRY(definition_create(all, table, request->target));
  }
  TRY(create_each(request, all, DEFINES_VIRTUAL_TABLE));
  for (const Definition *table = all->at; table != ARRAY_END(all); table++) {
    if (table->kind != DEFINES_TABLE || table->is_left_out) continue;
    const Definition *owner = possible_owner(all, table);
    if (owner) TRY(create_unless_storage(request, all, table, owner));
  }
  return SQLITE_OK;
}

/* FTS5 keeps options such as `rank` in a table of its own, and not in its SQL. */
static int copy_search_options(const EmptyTarget *request, const char *table) {
  return statement_execute(request->connection,
                           "INSERT INTO \"%w\".\"%w\"(\"%w\", rank)"
                           " SELECT k, v FROM \"%w\".\"%w_config\" WHERE k <> 'version'",
                           request->target, table, table, request->source, table);
}

static int finish_search_tables(const EmptyTarget *request, const Definitions *all) {
  for (const Definition *search = all->at; search != ARRAY_END(all); search++) {
    if (search->is_left_out) continue;
    if (definition_uses_module(search, "fts5")) TRY(copy_search_options(request, search->name));
    if (!definition_can_be_rebuilt(all, search)) continue;
    TRY(statement_execute(request->connection,
                          "INSERT INTO \"%w\".\"%w\"(\"%w\") VALUES ('rebuild')", request->target,
                          search->name, search->name));
  }
  return SQLITE_OK;
}

static int copy_header_field(const EmptyTarget *request, const char *pragma) {
  Connection *connection = request->connection;
  sqlite3_stmt *stmt;
  int value;
  int rc = statement_prepare(connection, &stmt, "PRAGMA \"%w\".%s", request->source, pragma);
  TRY(read_first_integer(connection, stmt, rc, &value));
  return statement_execute(connection, "PRAGMA \"%w\".%s = %d", request->target, pragma, value);
}

/* Foreign keys, "match" and the counters of suffixes need the UNIQUE indexes, so those go first. */
static int create_around_rows(const EmptyTarget *request, const Definitions *all) {
  TRY(create_all_tables(request, all));
  TRY(create_each(request, all, DEFINES_UNIQUE_INDEX));
  TRY(request->write_rows(request->argument));
  for (DefinitionKind kind = DEFINES_INDEX; kind <= DEFINES_TRIGGER; kind++)
    TRY(create_each(request, all, kind));
  TRY(finish_search_tables(request, all));
  TRY(copy_header_field(request, "user_version"));
  return copy_header_field(request, "application_id");
}

static int fill_in_savepoint(void *argument) {
  const EmptyTarget *request = argument;
  bool is_empty;
  TRY(target_is_empty(request->connection, request->target, &is_empty));
  if (!is_empty) {
    return fail_with(request->connection, SQLITE_BUSY,
                     "another connection has just given %s a schema", request->target);
  }
  Definitions all;
  int rc = definitions_read(&all, request->connection, request->source);
  if (rc == SQLITE_OK) rc = definitions_leave_out_pools(&all, &request->pools);
  if (rc == SQLITE_OK) rc = create_around_rows(request, &all);
  definitions_clear(&all);
  return rc;
}

int target_fill(const EmptyTarget *request) {
  Connection *connection = request->connection;
  if (sqlite3_stricmp(request->target, "temp") == 0) {
    return fail(connection,
                "temp cannot be given the schema of %s, since SQLite would trust its "
                "views and triggers there; ATTACH '' AS scratch, and copy into that",
                request->source);
  }
  if (!savepoint_is_possible(connection)) {
    return fail(
        connection,
        "%s has no tables, and they cannot be created while anything else reads"
        " or writes; finish other statements, and call it alone: SELECT deep_copy_rows(...)",
        request->target);
  }
  EmptyTarget argument = *request;
  return savepoint_run(connection, fill_in_savepoint, &argument);
}
