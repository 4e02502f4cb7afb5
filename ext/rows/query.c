#include "rows/query.h"

#include "rows/utf16.h"

bool row_feed_next(Feed *self) {
  RowFeed *feed = CONTAINER_OF(self, RowFeed, feed);
  if (feed->at >= feed->end) return false;
  self->cells[0] = feed->current = feed->indexes ? feed->indexes[feed->at] : feed->at;
  feed->at++;
  return true;
}

void query_result(const RowJob *job, sqlite3_context *context, const Value *value) {
  if (job->is_utf16 && value->type == SQLITE_TEXT) {
    utf16_result(context, value);
  } else {
    Value view = *value;
    value_result(context, &view);
  }
}

static void row_feed_value(Callback *self, sqlite3_context *context, int argc,
                           sqlite3_value **argv) {
  const RowFeed *feed = (RowFeed *)self;
  const Table *table = feed->copies;
  int number = sqlite3_value_int(argv[0]);
  query_result(feed->job, context,
               table ? copied_value(table, feed->current, &table->columns[number])
                     : &feed->tuples->at[feed->current][number]);
}

int query_open(RowJob *job, SqlWriter *writer, const void *owner, const char *shape, RowFeed *feed,
               sqlite3_stmt **stmt) {
  TRY(statement_open_shaped(job->statements, writer, owner, shape, stmt));
  if (feed) {
    feed->job = job;
    feed->callback.run = row_feed_value;
    feed->feed.next = row_feed_next;
    feed_bind(*stmt, 1, &feed->feed);
    callback_bind(*stmt, 2, &feed->callback);
  }
  return SQLITE_OK;
}

bool query_next_fed(RowJob *job, sqlite3_stmt *stmt, RowFeed *feed, int *rc) {
  while (*rc == SQLITE_OK && (sqlite3_stmt_busy(stmt) || row_feed_next(&feed->feed))) {
    if (statement_next(job->connection, stmt, rc)) return true;
    sqlite3_reset(stmt);
  }
  return false;
}

int query_view(RowJob *job, sqlite3_stmt *stmt, int first, int count, Value *values) {
  for (int i = 0; i < count; i++) {
    sqlite3_value *column = sqlite3_column_value(stmt, first + i);
    TRY(job->is_utf16 ? utf16_view(&job->arena, column, &values[i])
                      : value_view(column, &values[i]));
  }
  return SQLITE_OK;
}

void query_table(sqlite3_str *sql, const char *schema, const Table *table, const char *alias) {
  sqlite3_str_appendf(sql, "\"%w\".\"%w\" AS %s", schema, table->name, alias);
}

void query_columns(sqlite3_str *sql, const ColumnSet *set, const char *alias) {
  for (int i = 0; i < set->count; i++)
    sqlite3_str_appendf(sql, ", %s.\"%w\"", alias, set->at[i]->name);
}

void query_row(sqlite3_str *sql, const Table *table, const char *alias) {
  query_columns(sql, &table->identity, alias);
  for (int i = 0; i < table->column_count; i++)
    sqlite3_str_appendf(sql, ", %s.\"%w\"", alias, table->columns[i].name);
}

/* Opens the comparison of column I of SET, as HINT's argument. The caller closes it. */
static void query_compare(sqlite3_str *sql, const ColumnSet *set, int i, const char *alias,
                          const char *hint) {
  sqlite3_str_appendf(sql, "%s%s(%s.\"%w\"", i > 0 ? " AND " : "", hint, alias, set->at[i]->name);
  if (set->collations) sqlite3_str_appendf(sql, " COLLATE \"%w\"", set->collations[i]);
}

void query_is_fed(sqlite3_str *sql, const ColumnSet *set, const char *alias) {
  for (int i = 0; i < set->count; i++) {
    query_compare(sql, set, i, alias, "");
    sqlite3_str_appendf(sql, " = copyext_call(?2, %d))", i);
  }
}

/*
** A foreign key converts the child's value as the parent's column would, which is what `p = +c`
** does. Where the parent holds numbers, or both hold the same, a plain join does so too, and it
** can use the child's index.
*/
void query_refers(sqlite3_str *sql, const TableLink *link, const char *hint) {
  for (int i = 0; i < link->width; i++) {
    const TableColumn *from = link->from.at[i], *to = link->to.at[i];
    bool as_join = !link->declared || to->affinity >= PREFERS_NUMBER ||
                   to->affinity == from->affinity || from->affinity == PREFERS_TEXT;
    query_compare(sql, &link->to, i, "p", hint);
    sqlite3_str_appendf(sql, " = %sc.\"%w\")", as_join ? "" : "+", from->name);
  }
}

/*
** A value has no affinity, which suits a foreign key; a subquery has its column's, as in a join.
*/
void query_fed_refers(sqlite3_str *sql, const TableLink *link, const char *schema) {
  const Table *child = link->child;
  for (int i = 0; i < link->width; i++) {
    const TableColumn *from = link->from.at[i];
    query_compare(sql, &link->to, i, "p", QUERY_SEEKS);
    if (link->declared) {
      sqlite3_str_appendf(sql, " = copyext_call(?2, %d))",
                          child->identity.count + (int)(from - child->columns));
      continue;
    }
    sqlite3_str_appendf(sql, " = (SELECT c.\"%w\" FROM ", from->name);
    query_table(sql, schema, child, "c WHERE ");
    query_is_fed(sql, &child->identity, "c");
    sqlite3_str_appendall(sql, "))");
  }
}
