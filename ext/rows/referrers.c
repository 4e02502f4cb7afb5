/*
** Asking for each parent's referrers is best if an index answers, and quadratic if none does.
** Which is the case turns on affinities, collations, partial indexes and statistics, so we do not
** predict it. We ask, and count the steps that SQLite spends beyond what an index would need. Those
** steps pay for a single scan of the child, which notes every row's parent; once that scan has
** reached its end, it answers instead. So the total is within a constant of the better way.
*/
#include "rows/referrers.h"

#include "base/memory.h"
#include "rows/filter.h"
#include "rows/query.h"

enum { MOST_PARENTS_A_PROBE = 64, STEPS_A_SEEK = 40, STEPS_A_COLUMN = 5, STEPS_A_SCANNED_ROW = 2 };

typedef struct Referrers {
  int batch;  /* how many parents the next probe takes */
  i64 credit; /* wasted steps that the scan has yet to match */
  sqlite3_stmt *scan;
  bool scanned;
  /* What the scan has seen. Each parent heads a chain of children, which -1 ends. */
  Tuples parents, children;
  IndexList first_child, next_child;
  IndexList chosen;
  Value views[];
} Referrers;

static void write_referrer_probe(sqlite3_str *sql, const void *owner, const char *schema) {
  const TableLink *link = owner;
  sqlite3_str_appendall(sql, "SELECT 1");
  query_row(sql, link->child, "c");
  sqlite3_str_appendall(sql, " FROM copyext_feed(?1) CROSS JOIN ");
  query_table(sql, schema, link->parent, "p CROSS JOIN ");
  query_table(sql, schema, link->child, "c WHERE ");
  query_is_fed(sql, &link->parent->identity, "p");
  sqlite3_str_appendall(sql, " AND ");
  query_refers(sql, link, "");
}

/* An integer is its parent's rowid. Other values are looked up, in a subquery: see query.h. */
static void write_referrer_scan_to_rowid(sqlite3_str *sql, const void *owner, const char *schema) {
  const TableLink *link = owner;
  const char *from = link->from.at[0]->name;
  sqlite3_str_appendf(sql,
                      "SELECT 1, iif(typeof(c.\"%w\") IN ('integer', 'null'), c.\"%w\","
                      " (SELECT p.\"%w\" FROM ",
                      from, from, link->to.at[0]->name);
  query_table(sql, schema, link->parent, "p WHERE ");
  query_refers(sql, link, "");
  sqlite3_str_appendall(sql, "))");
  query_columns(sql, &link->child->identity, "c");
  sqlite3_str_appendall(sql, " FROM ");
  query_table(sql, schema, link->child, "c");
}

static void write_referrer_scan(sqlite3_str *sql, const void *owner, const char *schema) {
  const TableLink *link = owner;
  sqlite3_str_appendall(sql, "SELECT 1");
  query_columns(sql, &link->parent->identity, "p");
  query_columns(sql, &link->child->identity, "c");
  sqlite3_str_appendall(sql, " FROM ");
  query_table(sql, schema, link->child, "c LEFT JOIN ");
  query_table(sql, schema, link->parent, "p ON ");
  query_refers(sql, link, QUERY_SEEKS);
}

static void write_referrer_fetch(sqlite3_str *sql, const void *owner, const char *schema) {
  const Table *child = owner;
  sqlite3_str_appendall(sql, "SELECT 1");
  query_row(sql, child, "c");
  sqlite3_str_appendall(sql, " FROM ");
  query_table(sql, schema, child, "c WHERE ");
  query_is_fed(sql, &child->identity, "c");
}

static int referrers_start(TableLink *link) {
  int parent = link->parent->identity.count, child = link->child->identity.count;
  link->referrers = memory_zeroed(1, sizeof(Referrers) + (size_t)(parent + child) * sizeof(Value));
  if (!link->referrers) return SQLITE_NOMEM;
  link->referrers->batch = 1;
  link->referrers->parents = (Tuples){parent, parent};
  link->referrers->children = (Tuples){child, child};
  return SQLITE_OK;
}

static int note_scanned_row(RowJob *job, TableLink *link, bool complete) {
  Referrers *known = link->referrers;
  int width = known->parents.width, parent;
  TRY(query_view(job, known->scan, 1, width + known->children.width, known->views));
  if (value_is_null(known->views)) return SQLITE_OK;
  if (complete) {
    TRY(tuples_find(&link->parent->rows, known->views, &parent));
    if (parent < 0) return SQLITE_OK;
  }
  TRY(tuples_find(&known->parents, known->views, &parent));
  if (parent < 0) {
    parent = known->parents.count;
    TRY(tuples_append(&known->parents, known->views));
    TRY(index_list_add(&known->first_child, -1));
  }
  TRY(index_list_add(&known->next_child, known->first_child.at[parent]));
  known->first_child.at[parent] = known->children.count;
  return tuples_append(&known->children, known->views + width);
}

static int advance_referrer_scan(RowJob *job, TableLink *link, bool complete) {
  Referrers *known = link->referrers;
  SqlWriter *writer = link_ends_at_rowid(link) ? write_referrer_scan_to_rowid : write_referrer_scan;
  for (; known->credit > 0 && !known->scanned; known->credit -= STEPS_A_SCANNED_ROW) {
    bool row;
    if (!known->scan) TRY(query_open(job, writer, link, job->schema, NULL, &known->scan));
    TRY(statement_step(job->connection, known->scan, &row));
    if (row) TRY(note_scanned_row(job, link, complete));
    known->scanned = !row;
  }
  return SQLITE_OK;
}

static int visit_referrer(RowJob *job, TableLink *link, sqlite3_stmt *stmt,
                          ReferrerVisitor *visitor, void *context) {
  bool passes = true;
  if (link->filter) {
    Value *identity = link->referrers->views;
    TRY(query_view(job, stmt, QUERY_ROW_TUPLE, link->child->identity.count, identity));
    TRY(filter_test(job, link->filter, identity, &passes));
  }
  return passes ? visitor(context, link, stmt) : SQLITE_OK;
}

/* Visits the children that the scan saw for the fed PARENTS. */
static int visit_scanned_referrers(RowJob *job, TableLink *link, const RowFeed *parents,
                                   ReferrerVisitor *visitor, void *context) {
  Referrers *known = link->referrers;
  known->chosen.count = 0;
  for (int i = parents->at; i < parents->end; i++) {
    int parent;
    TRY(tuples_find(&known->parents, parents->tuples->at[parents->indexes[i]], &parent));
    for (int child = parent < 0 ? -1 : known->first_child.at[parent]; child >= 0;
         child = known->next_child.at[child]) {
      TRY(index_list_add(&known->chosen, child));
    }
  }
  if (known->chosen.count == 0) return SQLITE_OK;
  RowFeed feed = {
      .tuples = &known->children, .indexes = known->chosen.at, .end = known->chosen.count};
  sqlite3_stmt *stmt;
  int rc = query_open(job, write_referrer_fetch, link->child, job->schema, &feed, &stmt);
  while (query_next_fed(job, stmt, &feed, &rc))
    rc = visit_referrer(job, link, stmt, visitor, context);
  return statement_close(stmt, rc);
}

static int visit_probed_referrers(RowJob *job, TableLink *link, RowFeed *parents,
                                  ReferrerVisitor *visitor, void *context) {
  Referrers *known = link->referrers;
  i64 allowed = (i64)(parents->end + 1) * (STEPS_A_SEEK + 2 * STEPS_A_COLUMN * link->width);
  sqlite3_stmt *stmt;
  int rc = query_open(job, write_referrer_probe, link, job->schema, parents, &stmt);
  while (statement_next(job->connection, stmt, &rc)) {
    allowed += STEPS_A_SEEK + STEPS_A_COLUMN * link->child->rows.width;
    rc = visit_referrer(job, link, stmt, visitor, context);
  }
  if (rc == SQLITE_OK) {
    i64 wasted = (uint32_t)sqlite3_stmt_status(stmt, SQLITE_STMTSTATUS_VM_STEP, true) - allowed;
    if (wasted > 0) {
      known->credit += wasted;
      known->batch = 1;
    } else if (known->batch < MOST_PARENTS_A_PROBE) {
      known->batch *= 2;
    }
  }
  return statement_close(stmt, rc);
}

int link_referrers_visit(RowJob *job, TableLink *link, const IndexList *parents, bool complete,
                         ReferrerVisitor *visitor, void *context) {
  const Tuples *rows = &link->parent->rows;
  if (!link->referrers) TRY(referrers_start(link));
  while (link->followed < (parents ? parents->count : rows->count)) {
    TRY(advance_referrer_scan(job, link, complete));
    /* The batch is copied out because the list may move as it grows. */
    int batch[MOST_PARENTS_A_PROBE];
    RowFeed feed = {.tuples = rows, .indexes = batch};
    for (; feed.end < link->referrers->batch &&
           link->followed < (parents ? parents->count : rows->count);
         link->followed++) {
      batch[feed.end++] = parents ? parents->at[link->followed] : link->followed;
    }
    TRY(link->referrers->scanned ? visit_scanned_referrers(job, link, &feed, visitor, context)
                                 : visit_probed_referrers(job, link, &feed, visitor, context));
  }
  return SQLITE_OK;
}

void link_referrers_forget(TableLink *link) {
  Referrers *known = link->referrers;
  link->followed = 0;
  if (!known) return;
  statement_close(known->scan, SQLITE_OK);
  tuples_clear(&known->parents);
  tuples_clear(&known->children);
  index_list_clear(&known->first_child);
  index_list_clear(&known->next_child);
  index_list_clear(&known->chosen);
  sqlite3_free(known);
  link->referrers = NULL;
}
