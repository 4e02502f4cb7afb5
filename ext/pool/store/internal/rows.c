#include "pool/store/internal/rows.h"

#include "base/callback.h"
#include "pool/store/internal/shadow.h"

/* A statement's shape has one of these for each field that the level declares. */
enum {
  COLUMN_GIVEN = '1',
  COLUMN_OMITTED = '0',  /* not given, or a list */
  COLUMN_DEFAULTED = 'd' /* given NULL, which rows_default_nulls replaces with its DEFAULT */
};

/* Parameters of INSERT and UPDATE. The given fields follow. */
enum { PARAMETER_REF = 1, PARAMETER_TYPE, PARAMETER_HELD, PARAMETER_FIELDS };
/* In write_read_defaults, which has no type to bind. */
enum { PARAMETER_DEFAULT_READER = 2 };

static const Field *own_field(const Pool *level, int i) {
  return &level->declaration.fields.at[i];
}

static void write_insert(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  sqlite3_str_appendf(sql, "INSERT INTO %s(ref%s", level->shadow[SHADOW_ROWS],
                      level->parent ? "" : ", \"$type\", \"$held\"");
  for (int i = 0; shape[i]; i++) {
    if (shape[i] == COLUMN_GIVEN) sqlite3_str_appendf(sql, ", %s", own_field(level, i)->column);
  }
  sqlite3_str_appendall(sql, ") VALUES(?1");
  if (!level->parent) sqlite3_str_appendall(sql, level->has_subtypes ? ", ?2, ?3" : ", 0, ?3");
  for (int i = 0, parameter = PARAMETER_FIELDS; shape[i]; i++) {
    if (shape[i] == COLUMN_GIVEN) sqlite3_str_appendf(sql, ", ?%d", parameter++);
  }
  sqlite3_str_appendall(sql, ")");
}

/*
** Inserts the row, or else changes nothing and returns the ref of the row that it collides with. A
** SELECT could not find that row, since the values may include DEFAULTs that only SQLite works out.
*/
static void write_upsert(sqlite3_str *sql, const void *owner, const char *shape) {
  write_insert(sql, owner, shape);
  sqlite3_str_appendall(sql, " ON CONFLICT DO UPDATE SET ref = ref RETURNING ref");
}

/* Inserts the row or, if it collides, passes each DEFAULT that it would have had to a callback. */
static void write_insert_or_read_defaults(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  write_insert(sql, owner, shape);
  sqlite3_str_appendall(sql, " ON CONFLICT DO UPDATE SET ref = ref WHERE 1 IN (0");
  for (int i = 0; shape[i]; i++) {
    const Field *field = own_field(level, i);
    if (shape[i] == COLUMN_GIVEN || !field->has_default) continue;
    sqlite3_str_appendf(sql, ", copyext_call(:reader, %d, excluded.%s)", i, field->column);
  }
  sqlite3_str_appendall(sql, ") RETURNING ref");
}

static void write_update(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  sqlite3_str_appendf(sql, "UPDATE %s SET ", level->shadow[SHADOW_ROWS]);
  for (int i = 0, parameter = PARAMETER_FIELDS; shape[i]; i++) {
    if (shape[i] != COLUMN_GIVEN) continue;
    sqlite3_str_appendf(sql, "%s%s = ?%d", parameter > PARAMETER_FIELDS ? ", " : "",
                        own_field(level, i)->column, parameter);
    parameter++;
  }
  sqlite3_str_appendall(sql, " WHERE ref = ?1");
}

/*
** An INSERT of the row as an UPDATE would leave it, but without the COLUMN_DEFAULTED fields. It
** collides with the row itself and changes nothing, and a callback gets each DEFAULT on the way.
** Only SQLite may work out a DEFAULT: as SQL of ours, its text could call a DIRECTONLY function.
*/
static void write_read_defaults(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  sqlite3_str_appendf(sql, "INSERT INTO %s(ref", level->shadow[SHADOW_ROWS]);
  for (int i = 0; shape[i]; i++) {
    if (shape[i] == COLUMN_DEFAULTED || own_field(level, i)->list) continue;
    sqlite3_str_appendf(sql, ", %s", own_field(level, i)->column);
  }
  sqlite3_str_appendall(sql, ") SELECT ref");
  for (int i = 0, parameter = PARAMETER_FIELDS; shape[i]; i++) {
    if (shape[i] == COLUMN_GIVEN) {
      sqlite3_str_appendf(sql, ", ?%d", parameter++);
    } else if (shape[i] == COLUMN_OMITTED && !own_field(level, i)->list) {
      sqlite3_str_appendf(sql, ", r.%s", own_field(level, i)->column);
    }
  }
  sqlite3_str_appendf(sql,
                      " FROM %s AS r WHERE ref = ?1"
                      " ON CONFLICT(ref) DO UPDATE SET ref = ref WHERE 1 IN (0",
                      level->shadow[SHADOW_ROWS]);
  for (int i = 0; shape[i]; i++) {
    if (shape[i] != COLUMN_DEFAULTED) continue;
    const Field *field = own_field(level, i);
    sqlite3_str_appendf(sql, ", copyext_call(?2, %d, excluded.%s)", i, field->column);
  }
  sqlite3_str_appendall(sql, ")");
}

static bool gives_column(const Record *record, const Field *field) {
  return !field->list && cell_is_given(&record->cells[field->index]);
}

static bool gives_null_for_default(const Record *record, const Field *field) {
  return field->not_null && field->has_default &&
         record->cells[field->index].value.type == SQLITE_NULL;
}

/*
** Opens WRITER's statement for the fields that RECORD gives. *STMT is NULL if there is nothing to
** do. Never inlined, so that the large `shape` is off the stack before a DEFAULT can call copyext.
*/
__attribute__((noinline)) static int open_write(SqlWriter *writer, const Pool *level,
                                                const Record *record, sqlite3_stmt **stmt) {
  char shape[POOL_MOST_FIELDS + 1];
  int count = level->declaration.fields.count;
  for (int i = 0; i < count; i++) {
    shape[i] = gives_column(record, own_field(level, i)) ? COLUMN_GIVEN : COLUMN_OMITTED;
    if (writer == write_read_defaults && gives_null_for_default(record, own_field(level, i))) {
      shape[i] = COLUMN_DEFAULTED;
    }
  }
  shape[count] = 0;
  *stmt = NULL;
  if (writer == write_update && !strchr(shape, COLUMN_GIVEN)) return SQLITE_OK;
  if (writer == write_read_defaults && !strchr(shape, COLUMN_DEFAULTED)) return SQLITE_OK;
  return statement_open_shaped(level->statements, writer, level, shape, stmt);
}

/* READER, if it is given, is the statement's last parameter. */
static int rows_write(SqlWriter *writer, const Pool *level, Ref ref, const Record *record,
                      bool held, Callback *reader, Ref *returned) {
  Connection *connection = pool_connection(level);
  sqlite3_stmt *stmt;
  int rc = open_write(writer, level, record, &stmt);
  if (!stmt) return rc;
  sqlite3_bind_int64(stmt, PARAMETER_REF, ref);
  if (writer != write_update && !level->parent) {
    if (level->has_subtypes) sqlite3_bind_int64(stmt, PARAMETER_TYPE, pool_type_code(record->type));
    sqlite3_bind_int(stmt, PARAMETER_HELD, held);
  }
  int parameter = PARAMETER_FIELDS;
  for (int i = 0; i < level->declaration.fields.count && rc == SQLITE_OK; i++) {
    const Field *field = own_field(level, i);
    if (!gives_column(record, field)) continue;
    rc = value_bind(stmt, parameter++, &record->cells[field->index].value);
  }
  if (reader) callback_bind(stmt, sqlite3_bind_parameter_count(stmt), reader);
  while (statement_next(connection, stmt, &rc)) {
    if (returned) *returned = sqlite3_column_int64(stmt, 0);
  }
  return statement_close(stmt, shadow_reword_error(connection, rc));
}

int rows_insert(const Pool *level, Ref ref, const Record *record, bool held) {
  return rows_write(write_insert, level, ref, record, held, NULL, NULL);
}

int rows_insert_unless_duplicate(const Pool *level, Ref ref, const Record *record, Ref *duplicate) {
  *duplicate = 0;
  TRY(rows_write(write_upsert, level, ref, record, false, NULL, duplicate));
  if (*duplicate == ref) *duplicate = 0;
  return SQLITE_OK;
}

int rows_update(const Pool *level, Ref ref, const Record *record) {
  return rows_write(write_update, level, ref, record, false, NULL, NULL);
}

typedef struct DefaultReader {
  Callback callback;
  const Pool *level;
  Record *record; /* takes the values */
} DefaultReader;

/* The arguments are a field's number within the level, and its DEFAULT. */
static void read_default(Callback *self, sqlite3_context *context, int argc, sqlite3_value **argv) {
  const DefaultReader *reader = CONTAINER_OF(self, DefaultReader, callback);
  const Field *field = own_field(reader->level, sqlite3_value_int(argv[0]));
  Value *value = &reader->record->cells[field->index].value;
  if (value_view(argv[1], value) == SQLITE_OK && value_keep(value) == SQLITE_OK) {
    sqlite3_result_int(context, 0);
  } else {
    sqlite3_result_error_nomem(context);
  }
}

int rows_insert_or_read_defaults(const Pool *level, Ref ref, Record *record, bool held,
                                 bool *inserted) {
  DefaultReader reader = {{read_default}, level, record};
  Ref returned = 0;
  TRY(rows_write(write_insert_or_read_defaults, level, ref, record, held, &reader.callback,
                 &returned));
  *inserted = returned != 0;
  return SQLITE_OK;
}

int rows_default_nulls(const Pool *level, Ref ref, Record *record) {
  Connection *connection = pool_connection(level);
  DefaultReader reader = {{read_default}, level, record};
  sqlite3_stmt *stmt;
  int rc = open_write(write_read_defaults, level, record, &stmt);
  if (!stmt) return rc;
  sqlite3_bind_int64(stmt, PARAMETER_REF, ref);
  callback_bind(stmt, PARAMETER_DEFAULT_READER, &reader.callback);
  int parameter = PARAMETER_FIELDS;
  for (int i = 0; i < level->declaration.fields.count && rc == SQLITE_OK; i++) {
    const Field *field = own_field(level, i);
    if (!gives_column(record, field) || gives_null_for_default(record, field)) continue;
    rc = value_bind(stmt, parameter++, &record->cells[field->index].value);
  }
  if (rc == SQLITE_OK) rc = statement_step(connection, stmt, NULL);
  if (rc == SQLITE_OK && sqlite3_changes(connection->db) > 0) {
    rc = fail(connection, "a DEFAULT or CHECK removed %s %lld while it was being updated",
              level->name, ref);
  }
  return statement_close(stmt, shadow_reword_error(connection, rc));
}

int rows_update_field(const Field *field, Ref ref, const Value *value) {
  const Pool *level = field->owner;
  sqlite3_stmt *stmt;
  TRY(statement_open(
      level->statements,
      SQL("UPDATE %s SET %s = ?2 WHERE ref = ?1", level->shadow[SHADOW_ROWS], field->column),
      &stmt));
  sqlite3_bind_int64(stmt, 1, ref);
  int rc = value_bind(stmt, 2, value);
  return statement_close(stmt,
                         rc == SQLITE_OK ? statement_finish(pool_connection(level), stmt) : rc);
}

int rows_delete(const Pool *level, Ref ref) {
  return statement_run(level->statements,
                       SQL("DELETE FROM %s WHERE ref = ?1", level->shadow[SHADOW_ROWS]), INTS(ref),
                       NULL);
}

static bool is_single_strong(const Field *field) {
  return field->kind == FIELD_STRONG && !field->list;
}

/* If not, only pool_retain can hold the object, which is rare. */
static bool deletion_reads_row(const Pool *root) {
  return root->has_strong_refs || root->fits_a_strong_field;
}

/* A callback reads the row on its way out: RETURNING would open a statement journal. */
static void write_delete_lone(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *root = owner;
  sqlite3_str_appendf(sql, "DELETE FROM %s AS r WHERE ref = ?1 AND", root->shadow[SHADOW_ROWS]);
  if (root->has_subtypes) sqlite3_str_appendall(sql, " r.\"$type\" = 0 AND");
  if (root->own_lists > 0) {
    sqlite3_str_appendf(sql, " NOT EXISTS(SELECT 1 FROM %s WHERE holder = ?1) AND",
                        root->shadow[SHADOW_ITEMS]);
  }
  int read = 0;
  for (int i = 0; i < root->field_count; i++) {
    if (is_single_strong(root->fields[i]) && read++ >= DELETED_MOST_TARGETS)
      sqlite3_str_appendf(sql, " r.%s ISNULL AND", root->fields[i]->column);
  }
  if (!deletion_reads_row(root)) {
    sqlite3_str_appendall(sql, " NOT r.\"$held\"");
    return;
  }
  sqlite3_str_appendall(sql, " copyext_call(?2, r.\"$held\"");
  for (int i = read = 0; i < root->field_count; i++) {
    if (is_single_strong(root->fields[i]) && read++ < DELETED_MOST_TARGETS)
      sqlite3_str_appendf(sql, ", r.%s", root->fields[i]->column);
  }
  sqlite3_str_appendall(sql, ")");
}

typedef struct DeletedRowReader {
  Callback callback;
  DeletedRow *row;
} DeletedRowReader;

static void read_deleted(Callback *self, sqlite3_context *context, int argc, sqlite3_value **argv) {
  DeletedRow *row = CONTAINER_OF(self, DeletedRowReader, callback)->row;
  assert(argc <= 1 + DELETED_MOST_TARGETS);
  row->held = sqlite3_value_int64(argv[0]) != 0;
  for (int i = 1; i < argc; i++) {
    Ref target = sqlite3_value_int64(argv[i]);
    if (target) row->targets[row->target_count++] = target;
  }
  sqlite3_result_int(context, 1);
}

int rows_delete_lone(const Pool *root, Ref ref, DeletedRow *row, bool *deleted) {
  Connection *connection = pool_connection(root);
  DeletedRowReader reader = {{read_deleted}, row};
  sqlite3_stmt *stmt;
  row->held = false;
  row->target_count = 0;
  TRY(statement_open_shaped(root->statements, write_delete_lone, root, "", &stmt));
  sqlite3_bind_int64(stmt, 1, ref);
  if (deletion_reads_row(root)) callback_bind(stmt, 2, &reader.callback);
  int rc = statement_finish(connection, stmt);
  *deleted = rc == SQLITE_OK && sqlite3_changes(connection->db) > 0;
  sqlite3_reset(stmt);
  return rc;
}

static int keep_column(sqlite3_stmt *stmt, int column, Value *value) {
  TRY(value_view_column(stmt, column, value));
  return value_keep(value);
}

static void write_select(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  sqlite3_str_appendall(sql, level->parent ? "SELECT 0" : "SELECT r.\"$held\"");
  for (int i = 0; i < level->declaration.fields.count; i++) {
    if (!own_field(level, i)->list) sqlite3_str_appendf(sql, ", r.%s", own_field(level, i)->column);
  }
  sqlite3_str_appendf(sql, " FROM %s AS r WHERE ref = ?1", level->shadow[SHADOW_ROWS]);
}

int rows_open(const Pool *level, Ref ref, sqlite3_stmt **stmt, bool *found, bool *held) {
  TRY(statement_open_shaped(level->statements, write_select, level, "", stmt));
  sqlite3_bind_int64(*stmt, 1, ref);
  TRY(statement_step(pool_connection(level), *stmt, found));
  if (held) *held = *found && sqlite3_column_int(*stmt, 0) != 0;
  return SQLITE_OK;
}

int rows_load(const Pool *level, Ref ref, Record *record) {
  sqlite3_stmt *stmt;
  bool found;
  int rc = rows_open(level, ref, &stmt, &found, NULL);
  if (rc == SQLITE_OK && !found) {
    rc = fail_with(pool_connection(level), SQLITE_CORRUPT_VTAB, "the row of %s %lld is missing",
                   level->name, ref);
  }
  int column = ROWS_FIRST_FIELD;
  for (int i = 0; i < level->declaration.fields.count && rc == SQLITE_OK; i++) {
    const Field *field = own_field(level, i);
    if (!field->list) rc = keep_column(stmt, column++, &record->cells[field->index].value);
  }
  return statement_close(stmt, rc);
}

int rows_read(const Field *field, Ref ref, Value *value) {
  assert(!field->list);
  const Pool *level = field->owner;
  sqlite3_stmt *stmt;
  *value = (Value){0};
  TRY(statement_open(
      level->statements,
      SQL("SELECT r.%s FROM %s AS r WHERE ref = ?1", field->column, level->shadow[SHADOW_ROWS]),
      &stmt));
  int rc = sqlite3_bind_int64(stmt, 1, ref);
  if (statement_next(pool_connection(level), stmt, &rc)) {
    rc = keep_column(stmt, 0, value);
  }
  sqlite3_reset(stmt);
  return rc;
}

static void write_select_strong(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  sqlite3_str_appendall(sql, "SELECT");
  for (int i = 0, count = 0; i < level->declaration.fields.count; i++) {
    if (!is_single_strong(own_field(level, i))) continue;
    sqlite3_str_appendf(sql, "%s r.%s", count++ ? "," : "", own_field(level, i)->column);
  }
  sqlite3_str_appendf(sql, " FROM %s AS r WHERE ref = ?1", level->shadow[SHADOW_ROWS]);
}

int rows_open_strong_refs(const Pool *level, Ref ref, sqlite3_stmt **stmt) {
  bool has_any = false;
  for (int i = 0; i < level->declaration.fields.count; i++)
    has_any |= is_single_strong(own_field(level, i));
  *stmt = NULL;
  if (!has_any) return SQLITE_OK;
  TRY(statement_open_shaped(level->statements, write_select_strong, level, "", stmt));
  sqlite3_bind_int64(*stmt, 1, ref);
  return statement_step(pool_connection(level), *stmt, NULL);
}

static void write_find_duplicate(sqlite3_str *sql, const void *owner, const char *shape) {
  const UniqueKey *key = owner;
  sqlite3_str_appendf(sql, "SELECT ref FROM %s AS r WHERE ref <> ?1",
                      key->at[0].field->owner->shadow[SHADOW_ROWS]);
  for (int i = 0; i < key->count; i++) {
    sqlite3_str_appendf(sql, " AND r.%s = ?%d", key->at[i].field->column, i + 2);
    if (key->at[i].collation) sqlite3_str_appendf(sql, " COLLATE \"%w\"", key->at[i].collation);
  }
}

int rows_find_duplicate(const UniqueKey *key, const Record *record, Ref self, Ref *duplicate) {
  Statements *cache = record->type->statements;
  Record own;
  sqlite3_stmt *stmt = NULL;
  *duplicate = 0;
  int rc = record_init(&own, record->type);
  if (rc == SQLITE_OK) rc = statement_open_shaped(cache, write_find_duplicate, key, "", &stmt);
  if (rc == SQLITE_OK) rc = sqlite3_bind_int64(stmt, 1, self);
  for (int i = 0; i < key->count && rc == SQLITE_OK; i++) {
    const Field *field = key->at[i].field;
    const Record *source = gives_column(record, field) ? record : &own;
    if (!gives_column(source, field)) rc = rows_read(field, self, &own.cells[field->index].value);
    if (rc == SQLITE_OK) rc = value_bind(stmt, i + 2, &source->cells[field->index].value);
  }
  if (statement_next(statements_connection(cache), stmt, &rc)) {
    *duplicate = sqlite3_column_int64(stmt, 0);
  }
  statement_close(stmt, rc);
  record_clear(&own);
  return rc;
}
