#include "rows/select/filter.h"

#include "base/memory.h"

/* Parameters 1 and 2 feed the row to test. Then come the values, and a feed for each term. */
enum { FILTER_VALUES_PARAMETER = 3, FILTER_FIRST_TERM_PARAMETER };

typedef struct FilterRun {
  Callback term_value; /* copyext_call(?3, N) is number N of the rules' `values` */
  const RowSelection *selection;
  const RowFilter *filter;
  const ColumnSet *columns; /* for filter_open_rows */
  StandingQuery query;      /* or, for filter_open_rows, just its `stmt` */
  RowFeed terms[];          /* each gives the numbers of a term's values */
} FilterRun;

/* The table goes by its own name, which a user's condition may put before a column. */
static void write_filter_condition(sqlite3_str *sql, const RowFilter *filter) {
  const char *table = filter->table->quoted_name;
  int parameter = FILTER_FIRST_TERM_PARAMETER;
  sqlite3_str_appendf(sql, "%s", filter->condition ? filter->condition : "1");
  for (const FilterTerm *term = filter->terms; term; term = term->next) {
    const char *name = term->column->name;
    sqlite3_str_appendf(sql, " AND (%s.\"%w\" IN (SELECT copyext_call(?%d, a)", table, name,
                        FILTER_VALUES_PARAMETER);
    query_from_feed(sql, filter->table, parameter++);
    sqlite3_str_appendchar(sql, 1, ')');
    if (term->takes_null) sqlite3_str_appendf(sql, " OR %s.\"%w\" IS NULL", table, name);
    sqlite3_str_appendchar(sql, 1, ')');
  }
}

static void write_filtered_rows(sqlite3_str *sql, const void *owner, const char *schema) {
  const FilterRun *run = owner;
  const char *table = run->filter->table->quoted_name;
  query_select(sql, run->columns, table);
  sqlite3_str_appendf(sql, " FROM \"%w\".%s WHERE ", schema, table);
  write_filter_condition(sql, run->filter);
}

/* The filter is a result, and not part of the WHERE, so that the identity is what finds the row. */
static void write_filter_test(sqlite3_str *sql, const void *owner, const char *schema) {
  const RowFilter *filter = owner;
  const Table *table = filter->table;
  sqlite3_str_appendall(sql, "SELECT CASE WHEN ");
  write_filter_condition(sql, filter);
  sqlite3_str_appendf(sql, " THEN 1 END FROM \"%w\".%s WHERE ", schema, table->quoted_name);
  query_is_fed(sql, &table->identity, table->quoted_name);
  query_stand(sql, table);
}

static void filter_term_value(Callback *self, sqlite3_context *context, int argc,
                              sqlite3_value **argv) {
  const RowSelection *selection = ((FilterRun *)self)->selection;
  Value value = tuples_value(&selection->rules->values, sqlite3_value_int(argv[0]), 0);
  query_result(selection->source, context, &value);
}

/* Starts the query of COLUMNS or, if that is NULL, the test. */
static int filter_start(RowSelection *selection, const RowFilter *filter,
                        const ColumnSet *columns) {
  assert(!selection->filter_runs[filter->number]);
  FilterRun *run = memory_zeroed(1, sizeof *run + (size_t)filter->term_count * sizeof *run->terms);
  if (!run) return SQLITE_NOMEM;
  selection->filter_runs[filter->number] = run;
  *run = (FilterRun){{filter_term_value}, selection, filter, columns};
  TRY(columns
          ? query_open(selection->source, NULL, write_filtered_rows, run, NULL, &run->query.stmt)
          : standing_open(&run->query, selection->source, write_filter_test, filter));
  if (filter->terms) callback_bind(run->query.stmt, FILTER_VALUES_PARAMETER, &run->term_value);
  int i = 0;
  for (const FilterTerm *term = filter->terms; term; term = term->next, i++) {
    run->terms[i] = (RowFeed){.feed = {row_feed_next}, .at = term->first, .end = term->end};
    feed_bind(run->query.stmt, FILTER_FIRST_TERM_PARAMETER + i, &run->terms[i].feed);
  }
  return SQLITE_OK;
}

int filter_explain(const RowSelection *selection, const RowFilter *filter, int rc) {
  if (rc == SQLITE_ERROR && filter && filter->condition)
    error_prefix(selection->source->connection, rc, "the \"where\" of %s", filter->table->name);
  return rc;
}

int filter_test(RowSelection *selection, const RowFilter *filter, const Value *identity,
                bool *passes) {
  *passes = true;
  if (!filter || (!filter->terms && !filter->condition)) return SQLITE_OK;
  if (!selection->filter_runs[filter->number]) TRY(filter_start(selection, filter, NULL));
  StandingQuery *query = &selection->filter_runs[filter->number]->query;
  int rc = standing_ask(query, identity);
  *passes = rc == SQLITE_OK && sqlite3_column_int(query->stmt, 0);
  return filter_explain(selection, filter, rc);
}

int filter_open_rows(RowSelection *selection, const RowFilter *filter, const ColumnSet *columns,
                     sqlite3_stmt **stmt) {
  *stmt = NULL;
  TRY(filter_start(selection, filter, columns));
  *stmt = selection->filter_runs[filter->number]->query.stmt;
  return SQLITE_OK;
}

void filters_stop(RowSelection *selection) {
  for (int i = 0; i < selection->rules->filter_count; i++) {
    FilterRun *run = selection->filter_runs[i];
    if (run) standing_close(&run->query);
    sqlite3_free(run);
    selection->filter_runs[i] = NULL;
  }
}
