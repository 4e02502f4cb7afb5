#include "rows/select/filter.h"

#include "base/memory.h"

/* Parameters 1 and 2 feed the row to test. Then come the values, and a feed for each term. */
enum { FILTER_VALUES_PARAMETER = 3, FILTER_FIRST_TERM_PARAMETER };

typedef struct FilterRun {
  Callback term_value; /* copyext_call(?3, N) is number N of the rules' `values` */
  const RowSelection *selection;
  sqlite3_stmt *stmt;
  RowFeed tested;  /* never ends, and always gives the one tuple of `identity` */
  Tuples identity; /* a view, which filter_test sets */
  RowFeed terms[]; /* each gives the numbers of a term's values */
} FilterRun;

static void write_filter_query(sqlite3_str *sql, const void *owner, const char *schema) {
  const RowFilter *filter = owner;
  int parameter = FILTER_FIRST_TERM_PARAMETER;
  sqlite3_str_appendall(sql, "SELECT (SELECT 1");
  for (const FilterTerm *term = filter->terms; term; term = term->next) {
    const char *name = term->column->name;
    sqlite3_str_appendf(sql, " AND (c.\"%w\" IN (SELECT copyext_call(?%d, a)", name,
                        FILTER_VALUES_PARAMETER);
    query_from_feed(sql, filter->table, parameter++);
    sqlite3_str_appendchar(sql, 1, ')');
    if (term->takes_null) sqlite3_str_appendf(sql, " OR c.\"%w\" IS NULL", name);
    sqlite3_str_appendchar(sql, 1, ')');
  }
  query_table(sql, " FROM ", schema, filter->table, "c WHERE ");
  query_is_fed(sql, &filter->table->identity, "c");
  /* Unless the subquery names a column of `f`, SQLite runs it only once. */
  sqlite3_str_appendall(sql, " AND f.a >= 0)");
  query_from_feed(sql, filter->table, 1);
  sqlite3_str_appendall(sql, " AS f");
}

static void filter_term_value(Callback *self, sqlite3_context *context, int argc,
                              sqlite3_value **argv) {
  const RowSelection *selection = ((FilterRun *)self)->selection;
  query_result(selection->source, context, selection->rules->values.at[sqlite3_value_int(argv[0])]);
}

static bool feed_never_ends(Feed *self) {
  return true;
}

static int filter_start(RowSelection *selection, const RowFilter *filter) {
  FilterRun *run = memory_zeroed(1, sizeof *run + (size_t)filter->term_count * sizeof *run->terms);
  if (!run) return SQLITE_NOMEM;
  selection->filter_runs[filter->number] = run;
  run->term_value.run = filter_term_value;
  run->selection = selection;
  run->tested = (RowFeed){.feed = {feed_never_ends}, .tuples = &run->identity};
  TRY(query_open(selection->source, write_filter_query, filter, &run->tested, &run->stmt));
  callback_bind(run->stmt, FILTER_VALUES_PARAMETER, &run->term_value);
  int i = 0;
  for (const FilterTerm *term = filter->terms; term; term = term->next, i++) {
    run->terms[i] = (RowFeed){.feed = {row_feed_next}, .at = term->first, .end = term->end};
    feed_bind(run->stmt, FILTER_FIRST_TERM_PARAMETER + i, &run->terms[i].feed);
  }
  return SQLITE_OK;
}

int filter_test(RowSelection *selection, const RowFilter *filter, Value *identity, bool *passes) {
  *passes = true;
  if (!filter || filter->term_count == 0) return SQLITE_OK;
  if (!selection->filter_runs[filter->number]) TRY(filter_start(selection, filter));
  FilterRun *run = selection->filter_runs[filter->number];
  run->identity.at = &identity;
  int rc = statement_step(selection->source->connection, run->stmt, NULL);
  run->identity.at = NULL;
  *passes = rc == SQLITE_OK && sqlite3_column_int(run->stmt, 0);
  return rc;
}

void filters_stop(RowSelection *selection) {
  for (int i = 0; i < selection->rules->filter_count; i++) {
    FilterRun *run = selection->filter_runs[i];
    if (run) statement_close(run->stmt, SQLITE_OK);
    sqlite3_free(run);
    selection->filter_runs[i] = NULL;
  }
}
