#include "rows/rules/labels.h"

#include "base/json_write.h"
#include "base/name.h"

/* Opens the *TABLE that TYPED names. It is NULL if there is none. */
static int open_typed_table(RowRules *rules, const char *typed, int size, TableRules **table) {
  const Table *named = row_schema_typed_table(rules->schema, typed, size);
  *table = named ? rules_table(rules, named) : NULL;
  return *table ? rules_open_table(rules, *table) : arena_status(&rules->arena);
}

const TableColumn *label_find_column(const Table *table, const char *typed, int size) {
  const TableColumn *qualified = NULL;
  for (int i = 0; i < table->column_count; i++) {
    const TableColumn *column = &table->columns[i];
    if (name_matches(column->name, typed, size)) return column;
    if (name_matches_qualified(table->name, column->name, typed, size)) qualified = column;
  }
  return qualified;
}

int label_parse(RowRules *rules, const Value *typed, TableRules **table,
                const TableColumn **column) {
  ValueLabel label;
  *column = NULL;
  if (typed->type != SQLITE_TEXT || typed->json) {
    return fail(rules->connection, "%s is not a name", value_label(typed, &label));
  }
  TRY(open_typed_table(rules, typed->bytes, typed->size, table));
  if (*table) return SQLITE_OK;
  const char *missing = "table";
  for (int dot = 0; dot < typed->size; dot++) {
    if (typed->bytes[dot] != '.') continue;
    TRY(open_typed_table(rules, typed->bytes, dot, table));
    if (!*table) continue;
    *column = label_find_column((*table)->table, typed->bytes + dot + 1, typed->size - dot - 1);
    if (*column) return SQLITE_OK;
    missing = "column";
  }
  const Table *root = rules->root ? rules->root->table : NULL;
  const TableColumn *meant = root ? label_find_column(root, typed->bytes, typed->size) : NULL;
  if (meant) {
    return fail(rules->connection, "no such table: %s; a column goes with its table, as in %s",
                value_label(typed, &label), label_of_column(rules->labels, root, meant));
  }
  return fail(rules->connection, "no such %s: %s", missing, value_label(typed, &label));
}

int label_parse_table(RowRules *rules, const Value *typed, TableRules **table) {
  const TableColumn *column;
  TRY(label_parse(rules, typed, table, &column));
  if (!column) return SQLITE_OK;
  return fail(rules->connection, "name a table, not the column %s",
              label_of_column(rules->labels, (*table)->table, column));
}

int label_parse_table_column(RowRules *rules, const Value *typed, TableRules **table,
                             const TableColumn **column) {
  TRY(label_parse(rules, typed, table, column));
  if (*column) return SQLITE_OK;
  return fail(rules->connection, "name a column, as in %s",
              label_of_column(rules->labels, (*table)->table, (*table)->table->columns));
}

bool label_is_wildcard(const Value *typed) {
  return typed->type == SQLITE_TEXT && name_matches("*", typed->bytes, typed->size) &&
         typed->bytes[strspn(typed->bytes, " ")] == '*';
}

int label_parse_column(RowRules *rules, const Table *table, const Value *typed,
                       const TableColumn **column) {
  ValueLabel label;
  *column = typed->type == SQLITE_TEXT ? label_find_column(table, typed->bytes, typed->size) : NULL;
  if (*column) return SQLITE_OK;
  return fail(rules->connection, "%s has no column %s", table->name, value_label(typed, &label));
}

typedef struct ColumnListReader {
  RowRules *rules;
  const Table *table;
  ColumnSet *set;
} ColumnListReader;

static int read_listed_column(void *context, const JsonMember *member) {
  const ColumnListReader *reader = context;
  const TableColumn *column;
  TRY(label_parse_column(reader->rules, reader->table, &member->value, &column));
  if (column_position(reader->set, column) < 0) reader->set->at[reader->set->count++] = column;
  return SQLITE_OK;
}

int label_parse_columns(RowRules *rules, const Table *table, const JsonMember *list,
                        ColumnSet *set) {
  *set = (ColumnSet){.at = arena_zeroed(&rules->arena, table->column_count, sizeof *set->at)};
  if (!set->at) return SQLITE_NOMEM;
  return json_visit_list(rules->connection, list, read_listed_column,
                         &(ColumnListReader){rules, table, set});
}

bool label_means_link(const TableColumn *column, const TableLink *link) {
  if (column_position(&link->from, column) < 0) return false;
  for (const TableLink *other = link->child->links; other; other = other->sibling) {
    if (other->width == 1 && other->from.at[0] == column) return link->width == 1;
  }
  return true;
}

const char *label_part(Labels *labels, const char *name) {
  if (*name && !strpbrk(name, ". \"'`[*")) return name;
  return arena_format(&labels->arena, "\"%w\"", name);
}

const char *label_of_column(Labels *labels, const Table *table, const TableColumn *column) {
  const char *label = arena_format(&labels->arena, "%s.%s", label_part(labels, table->name),
                                   label_part(labels, column->name));
  return label ? label : "";
}

/* A composite key is named by the column that it shares with the fewest other keys. */
const char *label_of_link(Labels *labels, const TableLink *link) {
  const TableColumn *best = link->from.at[0];
  for (int i = 1; i < link->width; i++) {
    const TableColumn *column = link->from.at[i];
    if (!label_means_link(column, link)) continue;
    bool is_less_shared = column_rules(link->child, column)->foreign_keys <=
                          column_rules(link->child, best)->foreign_keys;
    if (is_less_shared || !label_means_link(best, link)) best = column;
  }
  return label_of_column(labels, link->child->table, best);
}

const char *label_of_row(Labels *labels, const Table *table, const Value *key) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_str_appendf(text, "%s %s", table->name, table->key.count > 1 ? "[" : "");
  for (int i = 0; i < table->key.count; i++) {
    ValueLabel value;
    sqlite3_str_appendf(text, "%s%s", i > 0 ? ", " : "", value_label(&key[i], &value));
  }
  if (table->key.count > 1) sqlite3_str_appendchar(text, 1, ']');
  const char *label = arena_own(&labels->arena, sqlite3_str_finish(text));
  return label ? label : "";
}

const char *label_as_json(Labels *labels, const char *label) {
  Connection *connection = labels->connection;
  sqlite3_str *json = sqlite3_str_new(connection->db);
  Value text = value_text(label), quoted;
  int rc = json_finish(json, json_write_value(connection, json, &text), &quoted);
  if (rc != SQLITE_OK) {
    const char *message = connection->error;
    labels->json_failure = rc;
    labels->json_message = message ? arena_format(&labels->arena, "%s", message) : NULL;
    return "";
  }
  const char *kept = arena_own(&labels->arena, (char *)quoted.bytes);
  return kept ? kept : "";
}

int labels_finish(Labels *labels, int rc) {
  int failure = labels->json_failure ? labels->json_failure : arena_status(&labels->arena);
  if (failure != SQLITE_OK) {
    assert(rc != SQLITE_OK);
    rc = failure;
    error_clear(labels->connection);
    if (labels->json_message) error_set(labels->connection, "%s", labels->json_message);
  }
  arena_clear(&labels->arena);
  return rc;
}
