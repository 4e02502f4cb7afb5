#include "rows/gather.h"

#include "base/memory.h"
#include "rows/discover.h"
#include "rows/filter.h"
#include "rows/labels.h"
#include "rows/query.h"
#include "rows/referrers.h"
#include "rows/within.h"

typedef struct Gatherer {
  RowJob *job;
  Value *views; /* room for a tuple of any copied table */
} Gatherer;

/* Adds the row on which STMT stands, or raises its standing. */
static int gather_row(Gatherer *gatherer, Table *table, sqlite3_stmt *stmt, TableLink *via,
                      RowStanding standing) {
  Tuples *rows = &table->rows;
  Value *views = gatherer->views;
  int index;
  TRY(query_view(gatherer->job, stmt, QUERY_ROW_TUPLE, rows->key_width, views));
  bool passes = true;
  if (via && standing == ROW_OWNED) TRY(filter_test(gatherer->job, table->filter, views, &passes));
  if (!passes) return SQLITE_OK;
  TRY(tuples_find(rows, views, &index));
  if (index < 0) {
    index = rows->count;
    TRY(query_view(gatherer->job, stmt, QUERY_ROW_TUPLE + rows->key_width, table->column_count,
                   views + rows->key_width));
    TRY(ARRAY_RESERVE(&table->notes));
    TRY(tuples_append(rows, views));
    table->notes.at[table->notes.count++] = (RowNote){via};
  }
  RowNote *note = &table->notes.at[index];
  if (note->standing >= standing) return SQLITE_OK;
  note->standing = standing;
  note->wanted = standing == ROW_OWNED;
  return note->wanted ? index_list_add(&table->owned_rows, index) : SQLITE_OK;
}

static void write_root_query(sqlite3_str *sql, const void *owner, const char *schema) {
  const Table *table = owner;
  sqlite3_str_appendall(sql, "SELECT 1");
  query_row(sql, table, "c");
  sqlite3_str_appendall(sql, " FROM ");
  query_table(sql, schema, table, "c WHERE ");
  query_is_fed(sql, &table->key, "c");
}

static int gather_root(Gatherer *gatherer, const Value *key) {
  RowJob *job = gatherer->job;
  Table *root = job->root;
  Tuples keys = {root->key.count, root->key.count};
  RowFeed feed = {.tuples = &keys};
  sqlite3_stmt *stmt = NULL;
  int rc = key_parse(job->connection, key, &keys);
  if (rc == SQLITE_OK) rc = query_open(job, write_root_query, root, job->schema, &feed, &stmt);
  if (statement_next(job->connection, stmt, &rc)) {
    rc = gather_row(gatherer, root, stmt, NULL, ROW_OWNED);
  } else if (rc == SQLITE_OK) {
    ValueLabel label;
    rc = fail(job->connection, "%s has no row with the key %s", root->name,
              value_label(key, &label));
  }
  statement_close(stmt, rc);
  tuples_clear(&keys);
  return rc;
}

static int gather_referrer(void *gatherer, TableLink *link, sqlite3_stmt *stmt) {
  return gather_row(gatherer, link->child, stmt, link, ROW_OWNED);
}

static void write_parent_source(sqlite3_str *sql, const TableLink *link, const char *schema) {
  sqlite3_str_appendall(sql, " FROM ");
  query_table(sql, schema, link->parent, "p WHERE ");
  query_fed_refers(sql, link, schema);
}

static void write_parent_rows(sqlite3_str *sql, const void *owner, const char *schema) {
  const TableLink *link = owner;
  sqlite3_str_appendall(sql, "SELECT 1");
  query_row(sql, link->parent, "p");
  write_parent_source(sql, link, schema);
}

static void write_parent_identities(sqlite3_str *sql, const void *owner, const char *schema) {
  const TableLink *link = owner;
  sqlite3_str_appendall(sql, "SELECT 1");
  query_columns(sql, &link->parent->identity, "p");
  write_parent_source(sql, link, schema);
}

static int gather_parents(Gatherer *gatherer, TableLink *link) {
  RowJob *job = gatherer->job;
  RowFeed feed = {
      .tuples = &link->child->rows, .at = link->climbed, .end = link->child->rows.count};
  link->climbed = feed.end;
  sqlite3_stmt *stmt;
  int rc = query_open(job, write_parent_rows, link, job->schema, &feed, &stmt);
  while (query_next_fed(job, stmt, &feed, &rc)) {
    bool passes;
    rc = filter_test(job, link->filter, link->child->rows.at[feed.current], &passes);
    if (rc == SQLITE_OK && passes) rc = gather_row(gatherer, link->parent, stmt, link, ROW_PARENT);
  }
  return statement_close(stmt, rc);
}

static bool link_climbs(const TableLink *link) {
  return link->copies_parent && link->child->copied && link->to.count > 0;
}

/* Follows the links that lead on from TABLE's rows. Sets *MOVED if any had something to do. */
static int gather_from(Gatherer *gatherer, Table *table, bool complete, bool *moved) {
  for (TableLink *link = gatherer->job->links; link; link = link->next) {
    if (link->follows && link->parent == table && link->to.count > 0) {
      const IndexList *parents = link->past_parents ? NULL : &table->owned_rows;
      int before = link->followed;
      TRY(link_referrers_visit(gatherer->job, link, parents, complete, gather_referrer, gatherer));
      *moved |= link->followed > before;
      if (complete) link_referrers_forget(link);
    }
    if (link_climbs(link) && link->child == table && link->climbed < table->rows.count) {
      TRY(gather_parents(gatherer, link));
      *moved = true;
    }
  }
  return SQLITE_OK;
}

static bool may_get_more_rows(const RowJob *job, const Table *table) {
  for (const TableLink *link = job->links; link; link = link->next) {
    if (link->follows && link->child == table && !link->parent->finished) return true;
    if (link_climbs(link) && link->parent == table && !link->child->finished) return true;
  }
  return false;
}

/* First the tables that no cycle feeds, each once and when it is complete; then the others. */
static int gather_closure(Gatherer *gatherer) {
  RowJob *job = gatherer->job;
  for (int cycles = 0; cycles < 2; cycles++) {
    for (bool moved = true; moved;) {
      moved = false;
      for (Table *table = job->root; table; table = table->next_copied) {
        if (table->finished || (!cycles && may_get_more_rows(job, table))) continue;
        TRY(gather_from(gatherer, table, !cycles, &moved));
        if (!cycles) table->finished = moved = true;
      }
    }
  }
  for (TableLink *link = job->links; link; link = link->next)
    link_referrers_forget(link);
  return SQLITE_OK;
}

static int aim_link(TableLink *link, int row, const Value *identity) {
  int target;
  TRY(tuples_find(&link->parent->rows, identity, &target));
  link->targets[row] = target < 0 ? TARGET_OUTSIDE : target;
  return SQLITE_OK;
}

/* An integer that refers to a rowid is its target's identity. For the rest, SQLite compares. */
static int aim_plain_rows(RowJob *job, TableLink *link, IndexList *others) {
  const Table *child = link->child;
  bool to_rowid = link_ends_at_rowid(link) && !link->filter;
  for (int row = 0; row < child->rows.count; row++) {
    const Value *value = original_value(child, row, link->from.at[0]);
    link->targets[row] = TARGET_NONE;
    if (value_is_null(value)) continue;
    bool passes;
    TRY(filter_test(job, link->filter, child->rows.at[row], &passes));
    if (!passes) continue;
    TRY(to_rowid && value->type == SQLITE_INTEGER ? aim_link(link, row, value)
                                                  : index_list_add(others, row));
  }
  return SQLITE_OK;
}

static int gather_targets(Gatherer *gatherer, TableLink *link) {
  RowJob *job = gatherer->job;
  link->targets = memory_zeroed(link->child->rows.count, sizeof *link->targets);
  if (!link->targets) return SQLITE_NOMEM;
  IndexList others = {0};
  sqlite3_stmt *stmt = NULL;
  int rc = aim_plain_rows(job, link, &others);
  RowFeed feed = {.tuples = &link->child->rows, .indexes = others.at, .end = others.count};
  if (rc == SQLITE_OK && others.count > 0) {
    rc = query_open(job, write_parent_identities, link, job->schema, &feed, &stmt);
  }
  while (stmt && query_next_fed(job, stmt, &feed, &rc)) {
    rc = query_view(gatherer->job, stmt, 1, link->parent->identity.count, gatherer->views);
    if (rc == SQLITE_OK) rc = aim_link(link, feed.current, gatherer->views);
  }
  index_list_clear(&others);
  return statement_close(stmt, rc);
}

/* A link out of the copy matters only if remapping another could move one of its columns. */
static bool link_needs_targets(const TableLink *link) {
  if (!link->child->copied || !link->parent) return false;
  bool shares_column = false;
  for (int i = 0; i < link->width; i++)
    shares_column |= link->declared && link->from.at[i]->foreign_keys > 1;
  return link->parent->copied || shares_column;
}

static int order_gathered_rows(Table *table) {
  IndexList *order = &table->order;
  for (int row = 0; row < table->rows.count; row++) {
    if (table->notes.at[row].standing != ROW_LEFT_OUT) TRY(index_list_add(order, row));
  }
  TRY(tuples_sort(&table->rows, 0, table->identity.count, order->at, order->count));
  for (int i = 0; i < order->count; i++)
    table->notes.at[order->at[i]].position = i;
  return SQLITE_OK;
}

static void finish_filters(RowJob *job) {
  for (TableLink *link = job->links; link; link = link->next)
    filter_finish(link->filter);
  for (Table *table = job->root; table; table = table->next_copied)
    filter_finish(table->filter);
}

int gather_rows(RowJob *job, const Value *key) {
  for (TableLink *link = job->links; link; link = link->next) {
    if (link_needs_targets(link)) TRY(discover_link_end(job, link));
  }
  int widest = 0;
  for (int i = 0; i < job->table_count; i++) {
    if (job->tables[i].rows.width > widest) widest = job->tables[i].rows.width;
  }
  Gatherer gatherer = {job, arena_zeroed(&job->arena, widest, sizeof(Value))};
  if (!gatherer.views) return SQLITE_NOMEM;
  TRY(gather_root(&gatherer, key));
  TRY(gather_closure(&gatherer));
  for (TableLink *link = job->links; link; link = link->next) {
    if (link_needs_targets(link) && link->to.count > 0) TRY(gather_targets(&gatherer, link));
  }
  finish_filters(job);
  TRY(within_apply(job));
  for (Table *table = job->root; table; table = table->next_copied)
    TRY(order_gathered_rows(table));
  return SQLITE_OK;
}

void gather_clear(RowJob *job) {
  finish_filters(job);
  for (TableLink *link = job->links; link; link = link->next) {
    link_referrers_forget(link);
    sqlite3_free(link->targets);
    link->targets = NULL;
    link->climbed = 0;
  }
  for (Table *table = job->root; table; table = table->next_copied) {
    tuples_clear(&table->rows);
    sqlite3_free(table->notes.at);
    memset(&table->notes, 0, sizeof table->notes);
    index_list_clear(&table->owned_rows);
    index_list_clear(&table->order);
    table->finished = false;
  }
}
