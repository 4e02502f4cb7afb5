/* Reads the option "references". */
#include "base/index_list.h"
#include "rows/rules/embedding.h"
#include "rows/rules/readers.h"

enum {
  REFERENCE_FROM,
  REFERENCE_TO,
  REFERENCE_WHERE,
  REFERENCE_PATH,
  REFERENCE_NAMES,
  REFERENCE_SEPARATOR
};

/* The "from" or the "to" of a reference: a column, or several of one table. */
typedef struct ReferenceEnd {
  RowRules *rules;
  bool may_name_table; /* which stands for its primary key */
  TableRules *table;
  IndexList columns; /* their numbers */
} ReferenceEnd;

static int read_reference_column(void *context, const JsonMember *member) {
  ReferenceEnd *end = context;
  TableRules *table;
  const TableColumn *column;
  TRY(end->may_name_table ? label_parse(end->rules, &member->value, &table, &column)
                          : label_parse_table_column(end->rules, &member->value, &table, &column));
  if (end->table && end->table != table) {
    return fail(end->rules->connection, "one key cannot have columns of both %s and %s",
                end->table->table->name, table->table->name);
  }
  end->table = table;
  if (column) return index_list_add(&end->columns, column->number);
  for (int i = 0; i < table->table->key.count; i++)
    TRY(index_list_add(&end->columns, table->table->key.at[i]->number));
  return SQLITE_OK;
}

/* EMBEDDING stays NULL for a reference that is a whole column. */
static int read_embedding(RowRules *rules, const JsonMember *given, int width,
                          const Embedding **embedding) {
  Connection *connection = rules->connection;
  const Value *path = &given[REFERENCE_PATH].value, *separator = &given[REFERENCE_SEPARATOR].value;
  const Value *names = &given[REFERENCE_NAMES].value;
  bool in_names = !value_is_null(names) && names->integer;
  if (in_names && value_is_null(path)) return fail(connection, "\"names\" needs a \"path\"");
  if (value_is_null(path) && value_is_null(separator)) return SQLITE_OK;
  if (width > 1) return fail(connection, "a key inside JSON or text can have only one column");
  if (value_is_null(separator)) return embedding_in_json(rules, path, in_names, embedding);
  if (!value_is_null(path)) return fail(connection, "give a \"path\" or a \"separator\", not both");
  return embedding_in_text(rules, separator, embedding);
}

static int add_reference(RowRules *rules, const ReferenceEnd *from, const ReferenceEnd *to,
                         const JsonMember *given) {
  int width = from->columns.count;
  if (width == 0 || width != to->columns.count) {
    return fail(rules->connection, "\"from\" and \"to\" must name equally many columns");
  }
  if (to->table->table->kind != TABLE_ORDINARY)
    return row_schema_refuse_kind(rules->schema, to->table->table);
  const char **names = arena_zeroed(&rules->arena, 2 * (i64)width, sizeof *names);
  if (!names) return SQLITE_NOMEM;
  for (int i = 0; i < width; i++) {
    names[i] = from->table->table->columns[from->columns.at[i]].name;
    names[width + i] = to->table->table->columns[to->columns.at[i]].name;
  }
  TableLink *link, model = {.child = from->table,
                            .parent = to->table,
                            .width = width,
                            .from_names = names,
                            .to_names = names + width};
  TRY(read_embedding(rules, given, width, &model.embedding));
  TRY(rules_add_link(rules, &model, &link));
  if (value_is_null(&given[REFERENCE_WHERE].value)) return SQLITE_OK;
  return option_read_filter(rules, from->table->table, &given[REFERENCE_WHERE], &link->filter);
}

int option_read_reference(void *context, const JsonMember *member) {
  static const JsonKey keys[] = {{"from"},
                                 {"to"},
                                 {"where"},
                                 {"path", KEY_TAKES_TEXT},
                                 {"names", KEY_TAKES_BOOLEAN},
                                 {"separator", KEY_TAKES_TEXT},
                                 {0}};
  RowRules *rules = context;
  Connection *connection = rules->connection;
  JsonKeyValues given = {keys};
  ReferenceEnd from = {rules}, to = {rules, .may_name_table = true};
  int rc = json_keys_read(connection, member, "each", &given);
  if (rc == SQLITE_OK && (value_is_null(&given.at[REFERENCE_FROM].value) ||
                          value_is_null(&given.at[REFERENCE_TO].value)))
    rc = fail(connection, "each needs a \"from\" and a \"to\"");
  if (rc == SQLITE_OK)
    rc = json_visit_list(connection, &given.at[REFERENCE_FROM], read_reference_column, &from);
  if (rc == SQLITE_OK)
    rc = json_visit_list(connection, &given.at[REFERENCE_TO], read_reference_column, &to);
  if (rc == SQLITE_OK) rc = add_reference(rules, &from, &to, given.at);
  index_list_clear(&from.columns);
  index_list_clear(&to.columns);
  json_keys_clear(&given);
  return rc;
}
