/* Finds the copies that a primary key or a UNIQUE index would refuse, without writing any. */
#include "base/memory.h"
#include "rows/advice/advisor.h"
#include "rows/rules/column_rules.h"

enum { MOST_KEY_DEPTH = 8, MOST_UNINDEXED_PROBES = 50 };

/*
** What is known of a copy's value in one column. For a whole index, the last that applies counts.
*/
typedef enum Outlook {
  VALUE_IS_ORIGINAL,
  VALUE_IS_GIVEN,       /* by the options, and so may be the same in several copies */
  VALUE_IS_COUNTERPART, /* the key of a row that "map" names */
  VALUE_MAY_BE_MATCHED, /* the key of a row for which "match" may find a counterpart */
  VALUE_IS_NEW          /* no other row has it; or it is NULL */
} Outlook;

/* The check of one index. */
typedef struct IndexCheck {
  Advisor *advisor;
  const SelectedTable *table;
  const UniqueIndex *unique;
  ColumnSet columns;
  RowTuple tuple;      /* of the current row */
  Value *copied;       /* its copy's values in `columns` */
  Tuples given;        /* those of the earlier copies that had a VALUE_IS_GIVEN */
  sqlite3_stmt *probe; /* looks for them in the target; NULL if that lacks the table */
  int probes;
} IndexCheck;

static bool key_is_made_anew(const Advisor *advisor, const TableRules *table,
                             const TableColumn *column, const Value *value) {
  const ColumnSet *key = &table->table->key;
  if (key->count != 1 || key->at[0] != column || advisor->rules->keeps_keys) return false;
  if (column_is_inherited(table, column)) return false;
  return value->type == SQLITE_INTEGER || column->default_varies;
}

static Outlook copied_value(const IndexCheck *check, const SelectedTable *table, int row,
                            const TableColumn *column, int depth, Value *value);

/* As copied_value, for column number POSITION of a link that points at the row TARGET. */
static Outlook remapped_value(const IndexCheck *check, const SelectedLink *edges, int position,
                              int target, int depth, Value *value) {
  const TableLink *link = edges->link;
  const SelectedTable *parent = edges->parent;
  const TableColumn *to = link->to.at[position];
  const ColumnSet *key = &link->parent->table->key;
  if (parent->rows.at[target].role == ROW_MAPPED) {
    if (column_position(key, to) < 0) return VALUE_MAY_BE_MATCHED;
    *value = tuples_value(&link->parent->map, target, key->count + column_position(key, to));
    return VALUE_IS_COUNTERPART;
  }
  if (table_is_matched(check->advisor->rules, link->parent)) return VALUE_MAY_BE_MATCHED;
  bool is_whole = depth == 0 && !check->advisor->rules->leaves_database;
  for (int i = 0; i < link->width && !link->embedding; i++)
    is_whole &= column_position(&check->columns, link->from.at[i]) >= 0;
  if (is_whole || link->embedding || depth == MOST_KEY_DEPTH) return VALUE_IS_NEW;
  *value = tuples_value(&parent->held, target, tuple_position(parent, to));
  return copied_value(check, parent, target, to, depth + 1, value);
}

/* VALUE is the original's value in COLUMN of ROW, and becomes the copy's if that is known. */
static Outlook copied_value(const IndexCheck *check, const SelectedTable *table, int row,
                            const TableColumn *column, int depth, Value *value) {
  const Advisor *advisor = check->advisor;
  const ColumnRules *given = column_rules(table->rules, column);
  bool is_set = given->set.type != VALUE_ABSENT && table->rows.at[row].role == ROW_ROOT;
  if (is_set || given->rule == COLUMN_VALUE) {
    *value = is_set ? given->set : given->argument;
    return value_is_null(value) ? VALUE_IS_NEW : VALUE_IS_GIVEN;
  }
  if (given->rule != COLUMN_KEPT || value_is_null(value) || advisor_has_ruled(advisor, column))
    return VALUE_IS_NEW;
  Outlook outlook = VALUE_IS_ORIGINAL;
  for (const TableLink *link = table->rules->links; link; link = link->sibling) {
    const SelectedLink *edges = selected_link(advisor->selection, link);
    int position = column_position(&link->from, column);
    if (!edges || position < 0 || !column_is_inherited(table->rules, column)) continue;
    EdgeRange range = edges_of_row(edges, row);
    for (int edge = range.first; edge < range.end && outlook == VALUE_IS_ORIGINAL; edge++) {
      if (edges->targets.at[edge] >= 0)
        outlook = remapped_value(check, edges, position, edges->targets.at[edge], depth, value);
    }
  }
  return key_is_made_anew(advisor, table->rules, column, value) ? VALUE_IS_NEW : outlook;
}

/* The target's table of that name, if it has all of CHECK's columns; otherwise NULL. */
static int find_target_table(const IndexCheck *check, const Table **table) {
  const RowSchema *target = advisor_target(check->advisor);
  *table = row_schema_table(target, check->table->rules->table->name);
  if (*table && (*table)->kind != TABLE_ORDINARY) *table = NULL;
  if (*table) TRY(row_schema_read_columns(target, *table));
  for (int i = 0; *table && i < check->columns.count; i++) {
    if (!table_column_named(*table, check->columns.at[i]->name)) *table = NULL;
  }
  return SQLITE_OK;
}

static int prepare_probe(IndexCheck *check) {
  const Table *table;
  TRY(find_target_table(check, &table));
  if (!table) return SQLITE_OK;
  sqlite3_str *str = sqlite3_str_new(check->advisor->connection->db);
  sqlite3_str_appendf(str, "SELECT 1 FROM \"%w\".\"%w\" WHERE 1",
                      advisor_target(check->advisor)->name, table->name);
  for (int i = 0; i < check->columns.count; i++) {
    sqlite3_str_appendf(str, " AND \"%w\" = ?", check->columns.at[i]->name);
    if (check->columns.collations)
      sqlite3_str_appendf(str, " COLLATE \"%w\"", check->columns.collations[i]);
  }
  char *sql;
  TRY(memory_finish_text(str, &sql));
  int rc = statement_prepare(check->advisor->connection, &check->probe, "%s", sql);
  sqlite3_free(sql);
  return rc;
}

static int target_has_copied_values(IndexCheck *check, bool *has) {
  bool is_indexed = !check->unique->partial && !check->unique->has_expression;
  if (check->probes++ == 0) TRY(prepare_probe(check));
  if (!check->probe || (!is_indexed && check->probes > MOST_UNINDEXED_PROBES)) return SQLITE_OK;
  for (int i = 0; i < check->columns.count; i++)
    TRY(value_bind(check->probe, i + 1, &check->copied[i]));
  int rc = statement_step(check->advisor->connection, check->probe, has);
  sqlite3_reset(check->probe);
  return rc;
}

static Value tuple_value_of(const void *context, const TableColumn *column) {
  const IndexCheck *check = context;
  return check->tuple.at[tuple_position(check->table, column)];
}

static int row_collides(IndexCheck *check, int row, Outlook *outlook, bool *collides) {
  const RowRules *rules = check->advisor->rules;
  TRY(selection_read(check->advisor->selection, check->table, row, READ_LINKS, &check->tuple));
  *outlook = VALUE_IS_ORIGINAL;
  for (int i = 0; i < check->columns.count; i++) {
    check->copied[i] = tuple_value_of(check, check->columns.at[i]);
    Outlook of_column =
        copied_value(check, check->table, row, check->columns.at[i], 0, &check->copied[i]);
    if (of_column > *outlook) *outlook = of_column;
  }
  *collides = *outlook == VALUE_MAY_BE_MATCHED ||
              (*outlook == VALUE_IS_ORIGINAL && !rules->leaves_database);
  if (*collides || *outlook == VALUE_IS_NEW) return SQLITE_OK;
  if (*outlook == VALUE_IS_GIVEN) {
    int earlier;
    TRY(tuples_find(&check->given, check->copied, &earlier));
    *collides = earlier >= 0;
    if (*collides) return SQLITE_OK;
    TRY(tuples_append(&check->given, check->copied));
  }
  return target_has_copied_values(check, collides);
}

static const char *describe_columns(const IndexCheck *check) {
  const char *list = "";
  for (int i = 0; i < check->columns.count; i++) {
    list = advisor_text(
        check->advisor, "%s%s%s", list, i ? ", " : "",
        label_of_column(check->advisor->labels, check->table->rules->table, check->columns.at[i]));
  }
  return check->columns.count ? list : check->unique->name;
}

static bool index_is_primary_key(const IndexCheck *check) {
  return check->unique->columns.at == check->table->rules->table->key.at;
}

/* ROW is the first of COUNT that collide, and OUTLOOK is that of its values. */
static int note_collision(IndexCheck *check, int row, Outlook outlook, i64 count) {
  Advisor *advisor = check->advisor;
  const TableRules *table = check->table->rules;
  RowRole role = check->table->rows.at[row].role;
  TRY(selection_read(advisor->selection, check->table, row, READ_LINKS, &check->tuple));
  bool is_key = index_is_primary_key(check);
  Collision collision = {table,
                         check->columns,
                         check->unique,
                         .is_lone_root = role == ROW_ROOT && check->table->order.count == 1,
                         .is_pointed_at = role <= ROW_PARENT,
                         .is_under_counterpart =
                             outlook >= VALUE_IS_COUNTERPART && role != ROW_ROOT,
                         .original = tuple_value_of,
                         .row = check};
  Remedy remedy = remedy_for_collision(advisor->rules, &collision);
  const ColumnRules *given = remedy.column ? column_rules(table, remedy.column) : NULL;
  if (given &&
      (given->rule != COLUMN_KEPT || (given->set.type != VALUE_ABSENT && role == ROW_ROOT)))
    remedy.options = NULL; /* the user has given that column its value, and that stands */
  const char *subject = describe_columns(check);
  bool is_certain = !check->unique->partial && outlook != VALUE_MAY_BE_MATCHED;
  const char *message = advisor_text(advisor, "a copy %s have the same %s as another row; %s",
                                     is_certain ? "would" : "may", subject, remedy.advice);
  return advisor_note(
      advisor, &(Finding){{is_key ? "key" : "unique", subject, count, message, remedy.options},
                          .column = remedy.column});
}

static int run_index_check(IndexCheck *check) {
  const IndexList *rows = &check->table->order;
  Outlook first_outlook = VALUE_IS_ORIGINAL;
  int first = -1;
  i64 count = 0;
  for (int i = 0; i < rows->count; i++) {
    Outlook outlook;
    bool collides;
    TRY(row_collides(check, rows->at[i], &outlook, &collides));
    if (!collides || count++ > 0) continue;
    first = rows->at[i];
    first_outlook = outlook;
  }
  return count > 0 ? note_collision(check, first, first_outlook, count) : SQLITE_OK;
}

/* A generated column changes with others, and we do not know with which. */
static bool table_has_any_rule(const Advisor *advisor, const TableRules *table) {
  for (int i = 0; i < table->table->column_count; i++) {
    if (table->columns[i].rule != COLUMN_KEPT || table->columns[i].set.type != VALUE_ABSENT ||
        advisor_has_ruled(advisor, &table->table->columns[i])) {
      return true;
    }
  }
  return false;
}

static int check_index(Advisor *advisor, const TableRules *table, const UniqueIndex *unique) {
  IndexCheck check = {advisor, selected_table(advisor->selection, table), unique};
  TRY(remedy_index_columns(advisor->rules, table->table, advisor->rules->schema->name, unique,
                           &check.columns));
  for (int i = 0; i < check.columns.count; i++) {
    if (check.columns.at[i]->generated && table_has_any_rule(advisor, table)) return SQLITE_OK;
  }
  check.copied = memory_zeroed(check.columns.count, sizeof *check.copied);
  check.given = (Tuples){.key_width = check.columns.count, .width = check.columns.count};
  int rc = check.copied ? run_index_check(&check) : SQLITE_NOMEM;
  sqlite3_finalize(check.probe);
  sqlite3_free(check.copied);
  tuples_clear(&check.given);
  row_tuple_clear(&check.tuple);
  return rc;
}

int advise_collisions(Advisor *advisor) {
  if (!advisor_target(advisor)) return SQLITE_OK;
  for (const TableRules *table = advisor->rules->root; table; table = table->next_read) {
    if (table_is_matched(advisor->rules, table)) continue;
    for (const UniqueIndex *unique = table->table->uniques; unique; unique = unique->next) {
      bool is_hidden_rowid = !unique->name && unique->columns.at != table->table->key.at;
      if (!is_hidden_rowid) TRY(check_index(advisor, table, unique));
      if (advisor->is_outdated) break;
    }
  }
  return SQLITE_OK;
}

int collisions_mark_columns(Advisor *advisor) {
  for (const TableRules *table = advisor->rules->root; table; table = table->next_read) {
    for (const UniqueIndex *unique = table->table->uniques; unique; unique = unique->next) {
      ColumnSet columns;
      TRY(remedy_index_columns(advisor->rules, table->table, advisor->rules->schema->name, unique,
                               &columns));
      for (int i = 0; i < columns.count; i++)
        column_rules(table, columns.at[i])->is_examined = true;
    }
  }
  return SQLITE_OK;
}
