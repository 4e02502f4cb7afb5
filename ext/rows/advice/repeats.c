/*
** Values that no index keeps apart, and that should not be there twice all the same: a secret
** token, the number of a tree, or a whole row that the target of "into" has already.
*/
#include "base/memory.h"
#include "rows/advice/advisor.h"
#include "rows/survey/owner.h"

/* Runs the SQL in STR, which gives one row of up to two integers. */
static int query_integers(Advisor *advisor, sqlite3_str *str, i64 *first, i64 *second) {
  char *sql;
  sqlite3_stmt *stmt;
  TRY(memory_finish_text(str, &sql));
  int rc = statement_prepare(advisor->connection, &stmt, "%s", sql);
  if (statement_next(advisor->connection, stmt, &rc)) {
    *first = sqlite3_column_int64(stmt, 0);
    *second = sqlite3_column_int64(stmt, 1);
  }
  sqlite3_finalize(stmt);
  sqlite3_free(sql);
  return rc;
}

static int advise_token(Advisor *advisor, const TableRules *table, const TableColumn *column) {
  Words name = words_of(column->name);
  if (!word_is(&name, -1, "token uuid guid ulid") ||
      (name.count > 1 && !word_is(&name, 0, "public share access api invite secret auth"))) {
    return SQLITE_OK;
  }
  i64 values = 0, different = 0;
  sqlite3_str *sql = sqlite3_str_new(advisor->connection->db);
  sqlite3_str_appendf(
      sql,
      "SELECT count(*), count(DISTINCT t) FROM (SELECT \"%w\" AS t FROM"
      " \"%w\".\"%w\" WHERE typeof(t) IN ('text', 'blob') AND length(t) > 0 LIMIT 1000)",
      column->name, advisor->survey.schema->name, table->table->name);
  TRY(query_integers(advisor, sql, &values, &different));
  if (values == 0 || different < values) return SQLITE_OK;
  const char *label = label_of_column(advisor->labels, table->table, column);
  const char *message = advisor_text(
      advisor, "%s differs in every row though no index says so, and a copy would repeat it",
      label);
  const char *options =
      advisor_text(advisor, "\"columns\": {%s: \"random\"}", label_as_json(advisor->labels, label));
  i64 count = selected_table(advisor->selection, table)->order.count;
  return advisor_note(advisor,
                      &(Finding){{"unique", label, count, message, options}, .column = column});
}

static const TableColumn *column_called(const Table *table, const char *vocabulary) {
  for (int i = 0; i < table->column_count; i++) {
    Words name = words_of(table->columns[i].name);
    if (word_is(&name, 0, vocabulary) &&
        (name.count == 1 || (name.count == 2 && word_is(&name, 1, "id"))))
      return &table->columns[i];
  }
  return NULL;
}

/* NAME as it must be written in SQL, with no quotes unless it needs them. */
static const char *name_in_sql(Advisor *advisor, const char *name) {
  bool is_bare = sqlite3_strglob("[a-zA-Z_]*", name) == 0 &&
                 sqlite3_strglob("*[^a-zA-Z0-9_]*", name) != 0 &&
                 !sqlite3_keyword_check(name, (int)strlen(name));
  return is_bare ? name : advisor_text(advisor, "\"%w\"", name);
}

/*
** A nested set keeps each node's extent in two numbers. Copies of whole trees need only new trees.
*/
static int advise_nested_set(Advisor *advisor, const TableRules *table) {
  const TableColumn *left = column_called(table->table, "lft");
  const TableColumn *tree = column_called(table->table, "tree");
  if (!left || !column_called(table->table, "rgt rght")) return SQLITE_OK;
  const TableColumn *column = tree ? tree : left;
  if (!advisor_may_rule(advisor, table, column)) return SQLITE_OK;
  Labels *labels = advisor->labels;
  const char *label = label_of_column(labels, table->table, column), *options = NULL;
  if (tree && !table->has_roots) {
    const char *sql = advisor_text(
        advisor, "%s + (SELECT max(%s) FROM %s.%s)", name_in_sql(advisor, tree->name),
        name_in_sql(advisor, tree->name), name_in_sql(advisor, advisor->survey.schema->name),
        name_in_sql(advisor, table->table->name));
    options = advisor_text(advisor, "\"columns\": {%s: {\"sql\": %s}}",
                           label_as_json(labels, label), label_as_json(labels, sql));
  }
  const char *message = advisor_text(
      advisor,
      "%s is a nested set, and the copies would stand in the same place as their originals%s",
      table->table->name,
      options ? "" : "; give its columns {\"sql\": ...}, or rebuild it afterwards");
  i64 count = selected_table(advisor->selection, table)->order.count;
  return advisor_note(advisor,
                      &(Finding){{"unique", label, count, message, options}, .column = column});
}

static bool column_names_row(const TableRules *table, const TableColumn *column) {
  Words name = words_of(column->name);
  return word_is(&name, -1, "name title") && !column_rules(table, column)->is_linked &&
         !word_is(&name, -2, "contact middle");
}

/*
** Counts the pairs of a source row and a target row with one name, and those that differ in
** nothing.
*/
static int count_namesakes(Advisor *advisor, const TableRules *table, const Table *target,
                           const ColumnSet *names, i64 *pairs, i64 *twins) {
  sqlite3_str *sql = sqlite3_str_new(advisor->connection->db);
  sqlite3_str_appendall(sql, "SELECT count(*), total(1");
  for (int i = 0; i < table->table->column_count; i++) {
    const TableColumn *column = &table->table->columns[i];
    if (!column->in_key && !table->columns[i].is_linked && table_column_named(target, column->name))
      sqlite3_str_appendf(sql, " AND a.\"%w\" IS b.\"%w\"", column->name, column->name);
  }
  sqlite3_str_appendf(sql, ") FROM \"%w\".\"%w\" a, \"%w\".\"%w\" b WHERE 1",
                      advisor->survey.schema->name, table->table->name,
                      advisor_target(advisor)->name, target->name);
  for (int i = 0; i < names->count; i++)
    sqlite3_str_appendf(sql, " AND a.\"%w\" = b.\"%w\"", names->at[i]->name, names->at[i]->name);
  return query_integers(advisor, sql, pairs, twins);
}

static int names_repeat(Advisor *advisor, const char *database, const Table *table,
                        const ColumnSet *names, bool *repeat) {
  i64 rows = 0, different = 0;
  sqlite3_str *sql = sqlite3_str_new(advisor->connection->db);
  sqlite3_str_appendall(sql, "SELECT total(n), count(*) FROM (SELECT count(*) AS n");
  sqlite3_str_appendf(sql, " FROM \"%w\".\"%w\" t GROUP BY NULL", database, table->name);
  query_columns(sql, names, "t");
  sqlite3_str_appendall(sql, ")");
  TRY(query_integers(advisor, sql, &rows, &different));
  *repeat |= different < rows;
  return SQLITE_OK;
}

/* LIST, and then the columns that say whose a row is: each board has its own "Backlog". */
static const char *append_owner_columns(Advisor *advisor, const TableRules *table,
                                        const char *list) {
  for (const TableLink *link = table->links; link; link = link->sibling) {
    const KnownKey *key = link->embedding ? NULL : advisor_key_of(advisor, link);
    bool has_owner =
        link_passes_deletion(link) || (key && key_leads_to_owner(&advisor->survey, key, false));
    for (int i = 0; has_owner && link->parent != table && i < link->width; i++)
      list = remedy_append_column(advisor->labels, list, link->from.at[i]);
  }
  return list;
}

/*
** Rows that the target seems to have under the same names. Only parents get the option. In a merge,
** what a matched row owns would be added to its counterpart, so there the user must decide.
*/
static int advise_twins(Advisor *advisor, const TableRules *table) {
  const RowSchema *schema = advisor_target(advisor);
  const Table *target = row_schema_table(schema, table->table->name);
  if ((table->is_owned && !table->has_only_roots) || table->match != MATCH_UNSAID || !target ||
      target->kind != TABLE_ORDINARY)
    return SQLITE_OK;
  TRY(row_schema_read_columns(schema, target));
  const TableColumn *columns[2];
  ColumnSet names = {0, columns};
  const char *list = NULL;
  for (int i = 0; i < table->table->column_count && names.count < COUNT_OF(columns); i++) {
    const TableColumn *column = &table->table->columns[i];
    if (!column_names_row(table, column) || !table_column_named(target, column->name)) continue;
    if (table_is_unique_in(table->table, &(ColumnSet){1, &column})) return SQLITE_OK;
    columns[names.count++] = column;
    list = remedy_append_column(advisor->labels, list, column);
  }
  bool repeat = names.count == 0;
  i64 pairs = 0, twins = 0;
  if (!repeat)
    TRY(names_repeat(advisor, advisor->survey.schema->name, table->table, &names, &repeat));
  if (!repeat) TRY(names_repeat(advisor, schema->name, target, &names, &repeat));
  if (!repeat) TRY(count_namesakes(advisor, table, target, &names, &pairs, &twins));
  if (pairs == 0) return SQLITE_OK;
  bool is_safe = twins == pairs && !table->is_owned;
  list = append_owner_columns(advisor, table, list);
  const char *options =
      advisor_text(advisor, "\"match\": {%s: [%s]}",
                   label_as_json(advisor->labels, label_part(advisor->labels, target->name)), list);
  const char *message = advisor_text(
      advisor,
      "%s has rows of %s with the same names as the source's, and would get them twice; %s {%s}",
      schema->name, target->name, is_safe ? "give" : "if they are the same, give", options);
  return advisor_note(advisor, &(Finding){{"unique", table->table->name, pairs, message,
                                           is_safe ? options : NULL}});
}

int advise_repeats(Advisor *advisor) {
  if (!advisor_target(advisor)) return SQLITE_OK;
  for (const TableRules *table = advisor->rules->root; table; table = table->next_read) {
    if (selected_table(advisor->selection, table)->order.count == 0) continue;
    if (advisor->rules->leaves_database) {
      if (!advisor->rules->keeps_keys) TRY(advise_twins(advisor, table));
      continue;
    }
    TRY(advise_nested_set(advisor, table));
    for (int i = 0; i < table->table->column_count; i++) {
      const TableColumn *column = &table->table->columns[i];
      if (advisor_may_rule(advisor, table, column)) TRY(advise_token(advisor, table, column));
    }
  }
  return SQLITE_OK;
}
