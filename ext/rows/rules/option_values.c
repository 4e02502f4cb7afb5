/* Reads the values, keys, filters and SQL that several options take. */
#include "base/token.h"
#include "rows/rules/keys.h"
#include "rows/rules/readers.h"

int option_keep_value(RowRules *rules, const JsonMember *member, Value *kept) {
  Value value = value_borrow(&member->value);
  if (member->kind == JSON_OBJECT) TRY(json_unwrap_blob(rules->connection, &value));
  *kept = value;
  int rc = tuples_keep(&rules->values, kept);
  value_clear(&value);
  return rc;
}

int option_read_key(Connection *connection, const JsonMember *member, Tuples *keys) {
  Value key = value_borrow(&member->value);
  if (member->kind == JSON_OBJECT) TRY(json_unwrap_blob(connection, &key));
  ValueLabel label;
  int rc;
  if (key.json && keys->width == 1) {
    rc = member->kind == JSON_ARRAY
             ? key_parse_array(connection, &key, keys)
             : fail(connection, "%s is not a key; a BLOB is {\"$blob\": \"hex\"}",
                    value_label(&key, &label));
  } else {
    rc = key_parse(connection, &key, keys);
  }
  value_clear(&key);
  return rc;
}

/*
** copyext's statements count as the application's own, so SQL in an option can reach whatever the
** application can. DIRECTONLY alone would not do: SQLite 3.40 lets a CHECK call such a function.
*/
static int refuse_stored_caller(RowRules *rules) {
  Callers callers;
  TRY(callers_find(rules->connection, &rules->function, NULL, &callers));
  if (callers.application && !callers.stored) return SQLITE_OK;
  return fail(rules->connection,
              "SQL in options is taken only from the application, and a trigger, a view or a table"
              " of a database file may be making this call; call deep_copy_rows directly");
}

/* Whether TEXT stays between the parentheses that are put round it, and takes no parameter. */
static bool sql_is_self_contained(const char *text) {
  Token token = token_first(text + 1);
  if (token_is(token, ")")) return false;
  for (int depth = 1; token.kind != TOKEN_END && token.kind != TOKEN_ILLEGAL;
       token = token_after(token)) {
    depth += token_depth_change(token);
    if (depth == 0) return *token_end(token) == 0;
  }
  return false;
}

static int compile_expression(RowRules *rules, const Table *table, const char *sql) {
  const RowSchema *schema = rules->schema;
  Value query = value_text(arena_format(&rules->arena, "SELECT 1 FROM \"%w\".%s WHERE %s",
                                        schema->name, table->quoted_name, sql));
  TRY(arena_status(&rules->arena));
  const char *kept;
  sqlite3_stmt *stmt;
  TRY(row_schema_keep_text(schema, &query, &kept));
  TRY(statement_open(schema->statements, SQL("%s", kept), &stmt));
  return statement_close(stmt, SQLITE_OK);
}

int option_read_sql(RowRules *rules, const Table *table, const Value *text, const char **sql) {
  TRY(refuse_stored_caller(rules));
  /* The line break ends a comment that TEXT may end with. */
  *sql = arena_format(&rules->arena, "(%s\n)", text->bytes);
  if (!*sql) return SQLITE_NOMEM;
  ValueLabel label;
  if (strlen(text->bytes) != (size_t)text->size || !sql_is_self_contained(*sql)) {
    return fail(rules->connection,
                "%s must be one SQL expression, with no semicolon or parameter, and with each quote"
                " and parenthesis closed",
                value_label(text, &label));
  }
  int rc = compile_expression(rules, table, *sql);
  if (rc == SQLITE_ERROR)
    error_prefix(rules->connection, rc, "in %s, on %s", value_label(text, &label), table->name);
  return rc;
}

typedef struct FilterReader {
  RowRules *rules;
  RowFilter *filter;
  FilterTerm *term; /* the one whose values are being read */
} FilterReader;

static int read_filter_value(void *context, const JsonMember *member) {
  const FilterReader *reader = context;
  RowRules *rules = reader->rules;
  Value value;
  TRY(option_keep_value(rules, member, &value));
  if (member->kind == JSON_ARRAY || (member->kind == JSON_OBJECT && value.type != SQLITE_BLOB)) {
    ValueLabel label;
    return fail(rules->connection, "%s takes a value or an array of values, not %s",
                reader->term->column->name, value_label(&value, &label));
  }
  TRY(tuples_append(&rules->values, &value));
  reader->term->end = rules->values.count;
  reader->term->takes_null |= value_is_null(&value);
  return SQLITE_OK;
}

static int read_filter_term(void *context, const JsonMember *member) {
  FilterReader *reader = context;
  RowRules *rules = reader->rules;
  RowFilter *filter = reader->filter;
  const TableColumn *column;
  TRY(label_parse_column(rules, filter->table, &member->key, &column));
  reader->term = arena_zeroed(&rules->arena, 1, sizeof *reader->term);
  if (!reader->term) return SQLITE_NOMEM;
  *reader->term = (FilterTerm){filter->terms, column, rules->values.count, rules->values.count};
  filter->terms = reader->term;
  filter->term_count++;
  return json_visit_list(rules->connection, member, read_filter_value, reader);
}

RowFilter *option_new_filter(RowRules *rules, const Table *table) {
  RowFilter *filter = arena_zeroed(&rules->arena, 1, sizeof *filter);
  if (filter) *filter = (RowFilter){rules->filter_count++, table};
  return filter;
}

int option_read_filter(RowRules *rules, const Table *table, const JsonMember *member,
                       const RowFilter **filter) {
  FilterReader reader = {rules, option_new_filter(rules, table)};
  if (!reader.filter) return SQLITE_NOMEM;
  *filter = reader.filter;
  if (member->kind == JSON_SCALAR && member->value.type == SQLITE_TEXT)
    return option_read_sql(rules, table, &member->value, &reader.filter->condition);
  ValueLabel label;
  if (member->kind != JSON_OBJECT) {
    return fail(rules->connection, "%s must be a JSON object or a condition in SQL, not %s",
                table->name, value_label(&member->value, &label));
  }
  return json_visit_member(rules->connection, member, JSON_OBJECT, table->name, read_filter_term,
                           &reader);
}

int option_read_where(void *context, const JsonMember *member) {
  RowRules *rules = context;
  TableRules *table;
  TRY(label_parse_table(rules, &member->key, &table));
  if (table->filter) return fail(rules->connection, "%s is given twice", table->table->name);
  return option_read_filter(rules, table->table, member, &table->filter);
}
