#include "rows/labels.h"

#include "base/json_read.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/name.h"
#include "rows/discover.h"

static Table *typed_table(const RowJob *job, const char *typed, int size) {
  Table *qualified = NULL;
  for (int i = 0; i < job->table_count; i++) {
    Table *table = &job->tables[i];
    if (name_matches(table->name, typed, size)) return table;
    if (name_matches_qualified(job->schema, table->name, typed, size)) qualified = table;
  }
  return qualified;
}

static TableColumn *typed_column(const Table *table, const char *typed, int size) {
  TableColumn *qualified = NULL;
  for (int i = 0; i < table->column_count; i++) {
    TableColumn *column = &table->columns[i];
    if (name_matches(column->name, typed, size)) return column;
    if (name_matches_qualified(table->name, column->name, typed, size)) qualified = column;
  }
  return qualified;
}

int label_parse(RowJob *job, const Value *typed, Table **table, TableColumn **column) {
  ValueLabel label;
  *column = NULL;
  if (typed->type != SQLITE_TEXT || typed->json) {
    return fail(job->connection, "%s is not a name", value_label(typed, &label));
  }
  *table = typed_table(job, typed->bytes, typed->size);
  if (*table) return discover_table(job, *table);
  const char *missing = "table";
  for (int dot = 0; dot < typed->size; dot++) {
    *table = typed->bytes[dot] == '.' ? typed_table(job, typed->bytes, dot) : NULL;
    if (!*table) continue;
    TRY(discover_table(job, *table));
    *column = typed_column(*table, typed->bytes + dot + 1, typed->size - dot - 1);
    if (*column) return SQLITE_OK;
    missing = "column";
  }
  const TableColumn *meant = typed_column(job->root, typed->bytes, typed->size);
  if (meant) {
    return fail(job->connection, "no such table: %s; a column goes with its table, as in %s",
                value_label(typed, &label), label_of_column(job, job->root, meant));
  }
  return fail(job->connection, "no such %s: %s", missing, value_label(typed, &label));
}

int label_parse_column(RowJob *job, Table *table, const Value *typed, TableColumn **column) {
  ValueLabel label;
  *column = typed_column(table, typed->bytes, typed->size);
  if (*column) return SQLITE_OK;
  return fail(job->connection, "%s has no column %s", table->name, value_label(typed, &label));
}

bool label_means_link(const TableColumn *column, const TableLink *link) {
  if (column_position(&link->from, column) < 0) return false;
  for (const TableLink *other = link->child->links; other; other = other->sibling) {
    if (other->width == 1 && other->from.at[0] == column) return link->width == 1;
  }
  return true;
}

static const char *label_part(RowJob *job, const char *name) {
  if (*name && !strpbrk(name, ". \"'`[*")) return name;
  return arena_format(&job->arena, "\"%w\"", name);
}

const char *label_of_column(RowJob *job, const Table *table, const TableColumn *column) {
  const char *label = arena_format(&job->arena, "%s.%s", label_part(job, table->name),
                                   label_part(job, column->name));
  return label ? label : "";
}

/* A composite key goes by the column that it shares with the fewest others. */
const char *label_of_link(RowJob *job, const TableLink *link) {
  const TableColumn *best = link->from.at[0];
  for (int i = 1; i < link->width; i++) {
    const TableColumn *column = link->from.at[i];
    if (!label_means_link(column, link)) continue;
    if (column->foreign_keys <= best->foreign_keys || !label_means_link(best, link)) best = column;
  }
  return label_of_column(job, link->child, best);
}

const char *label_as_json(RowJob *job, const char *label) {
  sqlite3_str *json = sqlite3_str_new(job->connection->db);
  Value text = value_text(label), quoted;
  int rc = json_finish(json, json_write_value(job->connection, json, &text), &quoted);
  if (rc != SQLITE_OK) {
    const char *error = job->connection->error;
    job->advice_status = rc;
    job->advice_error = error ? arena_format(&job->arena, "%s", error) : NULL;
    return "";
  }
  const char *kept = arena_own(&job->arena, (char *)quoted.bytes);
  return kept ? kept : "";
}

typedef struct KeyReader {
  Connection *connection;
  Tuples *keys;
  Value *values;
  int count;
} KeyReader;

static int read_key_part(void *context, const JsonMember *member) {
  KeyReader *reader = context;
  if (reader->count++ >= reader->keys->key_width) return SQLITE_OK;
  Value part = value_borrow(&member->value), *kept = &reader->values[reader->count - 1];
  if (member->kind == JSON_OBJECT) TRY(json_unwrap_blob(reader->connection, &part));
  /* A whole REAL equals that integer, but the two differ once a TEXT column converts them. */
  i64 whole;
  *kept =
      part.type == SQLITE_FLOAT && value_whole_number(&part, &whole) ? value_integer(whole) : part;
  int rc = tuples_keep(reader->keys, kept);
  value_clear(&part);
  return rc;
}

int key_parse(Connection *connection, const Value *typed, Tuples *keys) {
  KeyReader reader = {connection, keys, memory_zeroed(keys->width, sizeof(Value))};
  if (!reader.values) return SQLITE_NOMEM;
  int rc = keys->key_width == 1
               ? read_key_part(&reader, &(JsonMember){.value = *typed})
               : json_visit(connection, typed, JSON_ARRAY, "the key", read_key_part, &reader);
  if (rc == SQLITE_ERROR || (rc == SQLITE_OK && reader.count != keys->key_width)) {
    ValueLabel label;
    rc = fail(connection, "the key must be a JSON array of %d values, not %s", keys->key_width,
              value_label(typed, &label));
  }
  if (rc == SQLITE_OK) rc = tuples_append(keys, reader.values);
  sqlite3_free(reader.values);
  return rc;
}

int key_format(Connection *connection, const Value *values, int width, Value *key) {
  *key = value_borrow(values);
  if (width == 1) return SQLITE_OK;
  sqlite3_str *json = sqlite3_str_new(connection->db);
  sqlite3_str_appendchar(json, 1, '[');
  int rc = SQLITE_OK;
  for (int i = 0; i < width && rc == SQLITE_OK; i++) {
    json_write_comma(json);
    rc = json_write_value(connection, json, &values[i]);
  }
  sqlite3_str_appendchar(json, 1, ']');
  return json_finish(json, rc, key);
}
