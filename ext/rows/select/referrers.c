/*
** There are two ways to find referrers. A probe asks SQLite for those of a few parents. It is best
** if an index answers it, and quadratic if none does. A scan reads the whole child table once, and
** remembers the parent of each row.
**
** Whether an index helps turns on affinities, collations, partial indexes and statistics, so we do
** not predict it. We probe, and count the steps that SQLite takes beyond what an index would need.
** The scan is advanced by as many steps, and once it has reached its end it answers in place of the
** probes. So the total is within a constant factor of the better way.
*/
#include "rows/select/referrers.h"

#include "base/memory.h"
#include "rows/select/filter.h"

enum { MOST_PARENTS_A_PROBE = 64, STEPS_A_SEEK = 40, STEPS_A_COLUMN = 5, STEPS_A_SCANNED_ROW = 2 };

/* What the scan has read so far. Each parent heads a chain of children, which -1 ends. */
typedef struct ReferrerScan {
  sqlite3_stmt *stmt; /* NULL until the scan starts */
  bool is_finished;
  Tuples parents, children; /* their identities */
  IndexList first_child;    /* for each of `parents` */
  IndexList next_child;     /* for each of `children` */
} ReferrerScan;

struct RowReferrers {
  RowSelection *selection;
  const TableLink *link;
  const IndexList *parents;
  bool has_all_parents;
  int parents_done; /* how many of `parents` have been searched for */
  int batch_size;   /* how many the next probe takes */
  i64 steps_wasted; /* by the probes, less those that the scan has since taken */
  ReferrerScan scan;
  IndexList to_fetch; /* the scan's children of the current batch */
  Value views[];      /* room for the identity of a parent and that of a child */
};

static void write_referrer_probe(sqlite3_str *sql, const void *owner, const char *schema) {
  const TableLink *link = owner;
  const Table *parent = link->parent->table, *child = link->child->table;
  query_select_tuple(sql, child, "c");
  query_from_feed(sql, parent, 1);
  query_table(sql, " CROSS JOIN ", schema, parent, "p");
  query_table(sql, " CROSS JOIN ", schema, child, "c WHERE ");
  query_is_fed(sql, &parent->identity, "p");
  sqlite3_str_appendall(sql, " AND ");
  query_refers(sql, link, "");
}

/* An integer is its parent's rowid. Other values are looked up, in a subquery: see query.h. */
static void write_referrer_scan_to_rowid(sqlite3_str *sql, const void *owner, const char *schema) {
  const TableLink *link = owner;
  const char *from = link->from.at[0]->name;
  sqlite3_str_appendf(
      sql, "SELECT iif(typeof(c.\"%w\") IN ('integer', 'null'), c.\"%w\", (SELECT p.\"%w\"", from,
      from, link->to.at[0]->name);
  query_table(sql, " FROM ", schema, link->parent->table, "p WHERE ");
  query_refers(sql, link, "");
  sqlite3_str_appendall(sql, "))");
  query_columns(sql, &link->child->table->identity, "c");
  query_table(sql, " FROM ", schema, link->child->table, "c");
}

static void write_referrer_scan(sqlite3_str *sql, const void *owner, const char *schema) {
  const TableLink *link = owner;
  query_select_identity(sql, link->parent->table, "p");
  query_columns(sql, &link->child->table->identity, "c");
  query_table(sql, " FROM ", schema, link->child->table, "c");
  query_table(sql, " LEFT JOIN ", schema, link->parent->table, "p ON ");
  query_refers(sql, link, QUERY_SEEKS);
}

static void write_referrer_fetch(sqlite3_str *sql, const void *owner, const char *schema) {
  const Table *child = owner;
  query_select_tuple(sql, child, "c");
  query_table(sql, " FROM ", schema, child, "c WHERE ");
  query_is_fed(sql, &child->identity, "c");
}

int row_referrers_new(RowSelection *selection, const TableLink *link, const IndexList *parents,
                      bool has_all_parents, RowReferrers **search) {
  assert(link_is_resolved(link));
  int parent = link->parent->table->identity.count, child = link->child->table->identity.count;
  *search = memory_zeroed(1, sizeof **search + (size_t)(parent + child) * sizeof(Value));
  if (!*search) return SQLITE_NOMEM;
  **search = (RowReferrers){selection, link, parents, has_all_parents, .batch_size = 1};
  (*search)->scan.parents = (Tuples){.key_width = parent, .width = parent};
  (*search)->scan.children = (Tuples){.key_width = child, .width = child};
  return SQLITE_OK;
}

static Tuples *search_parent_tuples(const RowReferrers *search) {
  return &selected_table(search->selection, search->link->parent)->tuples;
}

static int remember_scanned_row(RowReferrers *search) {
  ReferrerScan *scan = &search->scan;
  Value *views = search->views;
  int parent, width = scan->parents.width + scan->children.width;
  TRY(query_view(search->selection->source, scan->stmt, 0, width, views));
  if (value_is_null(views)) return SQLITE_OK;
  if (search->has_all_parents) {
    TRY(tuples_find(search_parent_tuples(search), views, &parent));
    if (parent < 0) return SQLITE_OK;
  }
  TRY(tuples_find(&scan->parents, views, &parent));
  if (parent < 0) {
    parent = scan->parents.count;
    TRY(tuples_append(&scan->parents, views));
    TRY(index_list_add(&scan->first_child, -1));
  }
  TRY(index_list_add(&scan->next_child, scan->first_child.at[parent]));
  scan->first_child.at[parent] = scan->children.count;
  return tuples_append(&scan->children, views + scan->parents.width);
}

static int advance_referrer_scan(RowReferrers *search) {
  RowDatabase *source = search->selection->source;
  ReferrerScan *scan = &search->scan;
  for (; search->steps_wasted > 0 && !scan->is_finished;
       search->steps_wasted -= STEPS_A_SCANNED_ROW) {
    if (!scan->stmt) {
      SqlWriter *writer =
          link_ends_at_rowid(search->link) ? write_referrer_scan_to_rowid : write_referrer_scan;
      TRY(query_open(source, writer, search->link, NULL, &scan->stmt));
    }
    bool has_row;
    TRY(statement_step(source->connection, scan->stmt, &has_row));
    if (has_row) TRY(remember_scanned_row(search));
    scan->is_finished = !has_row;
  }
  return SQLITE_OK;
}

/* Passes the row on to VISITOR, unless the link is a reference whose "where" it fails. */
static int visit_referring_row(RowReferrers *search, sqlite3_stmt *stmt, ReferrerVisitor *visitor,
                               void *context) {
  const TableLink *link = search->link;
  bool passes = true;
  if (link->filter) {
    TRY(query_view(search->selection->source, stmt, 0, search->scan.children.width, search->views));
    TRY(filter_test(search->selection, link->filter, search->views, &passes));
  }
  return passes ? visitor(context, link, stmt) : SQLITE_OK;
}

static int visit_scanned_referrers(RowReferrers *search, const RowFeed *batch,
                                   ReferrerVisitor *visitor, void *context) {
  RowDatabase *source = search->selection->source;
  ReferrerScan *scan = &search->scan;
  IndexList *to_fetch = &search->to_fetch;
  assert(scan->is_finished);
  to_fetch->count = 0;
  for (int i = batch->at; i < batch->end; i++) {
    int parent;
    TRY(tuples_find(&scan->parents, batch->tuples->at[batch->indexes[i]], &parent));
    for (int child = parent < 0 ? -1 : scan->first_child.at[parent]; child >= 0;
         child = scan->next_child.at[child]) {
      TRY(index_list_add(to_fetch, child));
    }
  }
  if (to_fetch->count == 0) return SQLITE_OK;
  RowFeed feed = {.tuples = &scan->children, .indexes = to_fetch->at, .end = to_fetch->count};
  sqlite3_stmt *stmt;
  int rc = query_open(source, write_referrer_fetch, search->link->child->table, &feed, &stmt);
  while (query_next_fed(source, stmt, &feed, &rc))
    rc = visit_referring_row(search, stmt, visitor, context);
  return statement_close(stmt, rc);
}

static int visit_probed_referrers(RowReferrers *search, RowFeed *batch, ReferrerVisitor *visitor,
                                  void *context) {
  RowDatabase *source = search->selection->source;
  const TableLink *link = search->link;
  int steps_a_row = STEPS_A_SEEK + STEPS_A_COLUMN * row_tuple_width(link->child->table);
  i64 steps_with_index = (i64)(batch->end + 1) * (STEPS_A_SEEK + 2 * STEPS_A_COLUMN * link->width);
  sqlite3_stmt *stmt;
  int rc = query_open(source, write_referrer_probe, link, batch, &stmt);
  while (statement_next(source->connection, stmt, &rc)) {
    steps_with_index += steps_a_row;
    rc = visit_referring_row(search, stmt, visitor, context);
  }
  if (rc == SQLITE_OK) {
    i64 steps = (uint32_t)sqlite3_stmt_status(stmt, SQLITE_STMTSTATUS_VM_STEP, true);
    if (steps > steps_with_index) {
      search->steps_wasted += steps - steps_with_index;
      search->batch_size = 1;
    } else if (search->batch_size < MOST_PARENTS_A_PROBE) {
      search->batch_size *= 2;
    }
  }
  return statement_close(stmt, rc);
}

bool row_referrers_has_work(const RowReferrers *search) {
  const IndexList *parents = search->parents;
  return search->parents_done < (parents ? parents->count : search_parent_tuples(search)->count);
}

int row_referrers_run(RowReferrers *search, ReferrerVisitor *visitor, void *context) {
  while (row_referrers_has_work(search)) {
    TRY(advance_referrer_scan(search));
    /* The batch is copied out of `parents`, which may move as VISITOR adds to it. */
    int rows[MOST_PARENTS_A_PROBE];
    RowFeed batch = {.tuples = search_parent_tuples(search), .indexes = rows};
    assert(search->batch_size <= MOST_PARENTS_A_PROBE);
    while (batch.end < search->batch_size && row_referrers_has_work(search)) {
      int next = search->parents_done++;
      rows[batch.end++] = search->parents ? search->parents->at[next] : next;
    }
    TRY(search->scan.is_finished ? visit_scanned_referrers(search, &batch, visitor, context)
                                 : visit_probed_referrers(search, &batch, visitor, context));
  }
  return SQLITE_OK;
}

void row_referrers_free(RowReferrers *search) {
  if (!search) return;
  statement_close(search->scan.stmt, SQLITE_OK);
  tuples_clear(&search->scan.parents);
  tuples_clear(&search->scan.children);
  index_list_clear(&search->scan.first_child);
  index_list_clear(&search->scan.next_child);
  index_list_clear(&search->to_fetch);
  sqlite3_free(search);
}
