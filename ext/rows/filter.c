#include "rows/filter.h"

#include "base/memory.h"
#include "rows/query.h"

enum { FILTER_VALUES_PARAMETER = 3, FILTER_FIRST_TERM_PARAMETER };

typedef struct FilterRun {
  Callback term_value; /* copyext_call(?3, N) is the filter's value number N */
  RowJob *job;
  sqlite3_stmt *stmt;
  Tuples identity;
  RowFeed tested;
  RowFeed terms[];
} FilterRun;

static void write_filter_query(sqlite3_str *sql, const void *owner, const char *schema) {
  const RowFilter *filter = owner;
  int parameter = FILTER_FIRST_TERM_PARAMETER;
  sqlite3_str_appendall(sql, "SELECT (SELECT 1");
  for (const FilterTerm *term = filter->terms; term; term = term->next) {
    sqlite3_str_appendf(sql,
                        " AND (c.\"%w\" IN (SELECT copyext_call(?3, a) FROM copyext_feed(?%d))",
                        term->column->name, parameter++);
    if (term->takes_null) sqlite3_str_appendf(sql, " OR c.\"%w\" IS NULL", term->column->name);
    sqlite3_str_appendchar(sql, 1, ')');
  }
  sqlite3_str_appendall(sql, " FROM ");
  query_table(sql, schema, filter->table, "c WHERE ");
  query_is_fed(sql, &filter->table->identity, "c");
  sqlite3_str_appendall(sql, " AND f.a >= 0) FROM copyext_feed(?1) AS f");
}

static void filter_term_value(Callback *self, sqlite3_context *context, int argc,
                              sqlite3_value **argv) {
  const RowJob *job = ((FilterRun *)self)->job;
  query_result(job, context, job->constants.at[sqlite3_value_int(argv[0])]);
}

static bool feed_never_ends(Feed *self) {
  return true;
}

static int filter_start(RowJob *job, RowFilter *filter) {
  FilterRun *run = memory_zeroed(1, sizeof *run + (size_t)filter->count * sizeof *run->terms);
  if (!run) return SQLITE_NOMEM;
  filter->run = run;
  run->term_value.run = filter_term_value;
  run->job = job;
  run->tested.tuples = &run->identity;
  TRY(query_open(job, write_filter_query, filter, job->schema, &run->tested, &run->stmt));
  run->tested.feed.next = feed_never_ends;
  callback_bind(run->stmt, FILTER_VALUES_PARAMETER, &run->term_value);
  int i = 0;
  for (const FilterTerm *term = filter->terms; term; term = term->next, i++) {
    run->terms[i] = (RowFeed){.feed = {row_feed_next}, .at = term->first, .end = term->end};
    feed_bind(run->stmt, FILTER_FIRST_TERM_PARAMETER + i, &run->terms[i].feed);
  }
  return SQLITE_OK;
}

int filter_test(RowJob *job, RowFilter *filter, const Value *identity, bool *passes) {
  *passes = true;
  if (!filter || filter->count == 0) return SQLITE_OK;
  if (!filter->run) TRY(filter_start(job, filter));
  Value *tuple = (Value *)identity;
  filter->run->identity.at = &tuple;
  TRY(statement_step(job->connection, filter->run->stmt, NULL));
  *passes = sqlite3_column_int(filter->run->stmt, 0);
  return SQLITE_OK;
}

void filter_finish(RowFilter *filter) {
  if (!filter || !filter->run) return;
  statement_close(filter->run->stmt, SQLITE_OK);
  sqlite3_free(filter->run);
  filter->run = NULL;
}
