/*
** There are two ways to find referrers. A probe asks SQLite for those of a few parents. It is best
** if an index answers it, and quadratic if none does. A scan reads the whole child table once, and
** remembers the parent of each row.
**
** Whether an index helps turns on affinities, collations, partial indexes and statistics, so we do
** not predict it. We probe, and count the steps that SQLite takes beyond what an index would need.
** The scan is advanced by as many steps, and once it has reached its end it answers in place of the
** probes. So the total is within a constant factor of the better way. No index can find
** a key inside a value, so an embedded link is scanned at once.
**
** The commonest case needs neither. If the parents are all known and are named by their rowids, one
** query with IN finds their referrers, by an index or else in one pass.
*/
#include "rows/select/referrers.h"

#include "base/memory.h"
#include "rows/rules/labels.h"
#include "rows/select/filter.h"
#include "rows/select/lookup.h"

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
  const ColumnSet *visited; /* the child's columns that a visitor gets */
  const char *probe_text, *fetch_text;
  const IndexList *parents;
  bool has_all_parents;
  int parents_done; /* how many of `parents` have been searched for */
  int batch_size;   /* how many the next probe takes */
  i64 steps_wasted; /* by the probes, less those that the scan has since taken */
  ReferrerScan scan;
  IndexList to_fetch; /* the scan's children of the current batch */
  RowFeed fetch_feed;
  sqlite3_stmt *fetch; /* see fetch_by_rowids */
  Value views[];       /* room for the identity of a parent, and then a row of the scan */
};

/*
** A parent that holds numbers is compared with the child's text as a number, and no index of that
** text can serve such a comparison. But all text that spells the number 17 lies in a few ranges:
** '017', '+17' and ' 17' are below '1', '17.0' and '17 ' follow '17' closely, and then there is
** '17e0'. Only a spelling whose exponent is not zero, such as '1.7e1', is missed.
*/
static bool needs_spelling_ranges(const TableColumn *from, const TableColumn *to) {
  return from->leads_index && from->affinity < PREFERS_NUMBER && to->affinity == PREFERS_NUMBER;
}

static void write_spelling_ranges(sqlite3_str *sql, const TableColumn *from,
                                  const TableColumn *to) {
  if (!needs_spelling_ranges(from, to)) return;
  const char *c = from->name, *p = to->name;
  sqlite3_str_appendf(sql, " AND (c.\"%w\" = +p.\"%w\" OR (c.\"%w\" > '' AND c.\"%w\" < '1')", c, p,
                      c, c);
  sqlite3_str_appendf(sql, " OR (c.\"%w\" >= p.\"%w\" || '' AND c.\"%w\" < p.\"%w\" || '0')", c, p,
                      c, p);
  sqlite3_str_appendf(sql, " OR (c.\"%w\" >= p.\"%w\" || 'E' AND c.\"%w\" < p.\"%w\" || 'f'))", c,
                      p, c, p);
}

static void write_referrer_probe(sqlite3_str *sql, const void *owner, const char *schema) {
  const RowReferrers *search = owner;
  const TableLink *link = search->link;
  const Table *parent = link->parent->table, *child = link->child->table;
  query_select(sql, search->visited, "c");
  query_from_feed(sql, parent, 1);
  query_table(sql, " CROSS JOIN ", schema, parent, "p");
  query_table(sql, " CROSS JOIN ", schema, child, "c WHERE ");
  query_is_fed(sql, &parent->identity, "p");
  sqlite3_str_appendall(sql, " AND ");
  query_refers(sql, link, "");
  for (int i = 0; i < link->width; i++)
    write_spelling_ranges(sql, link->from.at[i], link->to.at[i]);
}

static void write_referrers_of_rowids(sqlite3_str *sql, const void *owner, const char *schema) {
  const RowReferrers *search = owner;
  const TableLink *link = search->link;
  query_select(sql, search->visited, "c");
  query_table(sql, " FROM ", schema, link->child->table, "c");
  sqlite3_str_appendf(sql, " WHERE c.\"%w\" IN (SELECT copyext_call(?2, 0)",
                      link->from.at[0]->name);
  query_from_feed(sql, link->child->table, 1);
  sqlite3_str_appendchar(sql, 1, ')');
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
  query_select(sql, &link->parent->table->identity, "p");
  query_columns(sql, &link->child->table->identity, "c");
  query_table(sql, " FROM ", schema, link->child->table, "c");
  query_table(sql, " LEFT JOIN ", schema, link->parent->table, "p ON ");
  query_refers(sql, link, QUERY_SEEKS);
}

static void write_embedded_scan(sqlite3_str *sql, const void *owner, const char *schema) {
  const TableLink *link = owner;
  query_select(sql, &link->child->table->identity, "c");
  query_columns(sql, &link->from, "c");
  query_columns(sql, &link->child->table->key, "c");
  query_table(sql, " FROM ", schema, link->child->table, "c");
}

static void write_referrer_fetch(sqlite3_str *sql, const void *owner, const char *schema) {
  const RowReferrers *search = owner;
  const Table *child = search->link->child->table;
  query_select(sql, search->visited, "c");
  query_table(sql, " FROM ", schema, child, "c WHERE ");
  query_is_fed(sql, &child->identity, "c");
}

static void write_fetch_by_rowids(sqlite3_str *sql, const void *owner, const char *schema) {
  const RowReferrers *search = owner;
  const Table *child = search->link->child->table;
  query_select(sql, search->visited, "c");
  query_from_feed(sql, child, 1);
  query_table(sql, " AS f CROSS JOIN ", schema, child, "c");
  sqlite3_str_appendf(sql, " ON " FEED_RANGE("c.\"%w\"") " ORDER BY f.a",
                      child->identity.at[0]->name);
}

int row_referrers_new(RowSelection *selection, const TableLink *link, const IndexList *parents,
                      bool has_all_parents, RowReferrers **search) {
  assert(link_is_resolved(link));
  const Table *table = link->child->table;
  int parent = link->parent->table->identity.count, child = table->identity.count;
  size_t views = (size_t)parent + child + 1 + table->key.count;
  *search = memory_zeroed(1, sizeof **search + views * sizeof(Value));
  if (!*search) return SQLITE_NOMEM;
  **search = (RowReferrers){selection,
                            link,
                            link->child->is_read ? &selected_table(selection, link->child)->columns
                                                 : &table->identity,
                            .parents = parents,
                            .has_all_parents = has_all_parents,
                            .batch_size = 1,
                            .steps_wasted = link->embedding ? INT64_MAX : 0};
  (*search)->scan.parents = (Tuples){.key_width = parent, .width = parent};
  (*search)->scan.children = (Tuples){.key_width = child, .width = child};
  return SQLITE_OK;
}

static Tuples *search_parent_tuples(const RowReferrers *search) {
  return &selected_table(search->selection, search->link->parent)->held;
}

/* Remembers the identities of a parent and of its child, with which `views` starts. */
static int remember_scanned_pair(RowReferrers *search) {
  ReferrerScan *scan = &search->scan;
  Value *views = search->views;
  int parent;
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

static int remember_scanned_row(RowReferrers *search) {
  ReferrerScan *scan = &search->scan;
  TRY(query_view(search->selection->source, scan->stmt, 0,
                 scan->parents.width + scan->children.width, search->views));
  return value_is_null(search->views) ? SQLITE_OK : remember_scanned_pair(search);
}

static int remember_embedded_key(void *context, const EmbeddedKey *key) {
  RowReferrers *search = context;
  RowSelection *selection = search->selection;
  SelectedLink *link = &selection->links[search->link->number];
  SoughtKey sought = {.key = &key->key};
  if (lookup_is_plain(link, sought, search->views)) return remember_scanned_pair(search);
  ParentLookup lookup;
  bool found;
  int rc = lookup_parent(selection, link, sought, false, &lookup, &found);
  if (found)
    rc = query_view(selection->source, lookup.stmt, 0, search->scan.parents.width, search->views);
  if (found && rc == SQLITE_OK) rc = remember_scanned_pair(search);
  return statement_close(lookup.stmt, rc);
}

static int remember_embedded_keys(RowReferrers *search) {
  RowSelection *selection = search->selection;
  const TableLink *link = search->link;
  const Table *child = link->child->table;
  Value *row = search->views + search->scan.parents.width, *text = row + child->identity.count;
  bool passes;
  TRY(query_view(selection->source, search->scan.stmt, 0,
                 child->identity.count + 1 + child->key.count, row));
  TRY(filter_test(selection, link->filter, row, &passes));
  int rc = passes ? embedding_visit(selection->source->connection, link->embedding, text,
                                    remember_embedded_key, search)
                  : SQLITE_OK;
  if (rc != SQLITE_ERROR) return rc;
  return lookup_explain_value(selection, link,
                              label_of_row(selection->rules->labels, child, text + 1), rc);
}

static int advance_referrer_scan(RowReferrers *search) {
  RowDatabase *source = search->selection->source;
  ReferrerScan *scan = &search->scan;
  for (; search->steps_wasted > 0 && !scan->is_finished;
       search->steps_wasted -= STEPS_A_SCANNED_ROW) {
    if (!scan->stmt) {
      SqlWriter *writer =
          link_ends_at_rowid(search->link) ? write_referrer_scan_to_rowid : write_referrer_scan;
      if (search->link->embedding) writer = write_embedded_scan;
      TRY(query_open(source, NULL, writer, search->link, NULL, &scan->stmt));
    }
    bool has_row;
    TRY(statement_step(source->connection, scan->stmt, &has_row));
    if (has_row)
      TRY(search->link->embedding ? remember_embedded_keys(search) : remember_scanned_row(search));
    scan->is_finished = !has_row;
  }
  return SQLITE_OK;
}

/* Passes the row on to VISITOR, unless the link is a reference whose "where" it fails. */
static int visit_referring_row(RowReferrers *search, sqlite3_stmt *stmt, ReferrerVisitor *visitor,
                               void *context) {
  const TableLink *link = search->link;
  bool passes = true;
  if (link->filter && !link->embedding) {
    TRY(query_view(search->selection->source, stmt, 0, search->scan.children.width, search->views));
    TRY(filter_test(search->selection, link->filter, search->views, &passes));
  }
  return passes ? visitor(context, link, stmt) : SQLITE_OK;
}

static bool rowid_feed_next(Feed *self) {
  const RowFeed *feed = CONTAINER_OF(self, RowFeed, feed);
  if (!row_feed_next(self)) return false;
  self->cells[0] = self->cells[1] = tuples_value(feed->tuples, feed->current, 0).integer;
  return true;
}

/* The statement is left running for the next batch, which along a chain is a single row. */
static int fetch_by_rowids(RowReferrers *search, ReferrerVisitor *visitor, void *context) {
  RowDatabase *source = search->selection->source;
  RowFeed *feed = &search->fetch_feed;
  *feed = (RowFeed){.feed = {rowid_feed_next},
                    .tuples = &search->scan.children,
                    .indexes = search->to_fetch.at,
                    .end = search->to_fetch.count};
  int rc = search->fetch
               ? SQLITE_OK
               : query_open(source, NULL, write_fetch_by_rowids, search, feed, &search->fetch);
  while (feed->at < feed->end && statement_next(source->connection, search->fetch, &rc))
    rc = visit_referring_row(search, search->fetch, visitor, context);
  return rc;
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
    for (int j = 0; j < scan->parents.width; j++)
      search->views[j] = tuples_value(batch->tuples, batch->indexes[i], j);
    TRY(tuples_find(&scan->parents, search->views, &parent));
    for (int child = parent < 0 ? -1 : scan->first_child.at[parent]; child >= 0;
         child = scan->next_child.at[child]) {
      TRY(index_list_add(to_fetch, child));
    }
  }
  if (to_fetch->count == 0) return SQLITE_OK;
  if (!search->link->child->table->without_rowid) return fetch_by_rowids(search, visitor, context);
  RowFeed feed = {.tuples = &scan->children, .indexes = to_fetch->at, .end = to_fetch->count};
  sqlite3_stmt *stmt;
  int rc = query_open(source, &search->fetch_text, write_referrer_fetch, search, &feed, &stmt);
  while (query_next_fed(source, stmt, &feed, &rc))
    rc = visit_referring_row(search, stmt, visitor, context);
  return statement_close(stmt, rc);
}

static int visit_probed_referrers(RowReferrers *search, RowFeed *batch, ReferrerVisitor *visitor,
                                  void *context) {
  RowDatabase *source = search->selection->source;
  const TableLink *link = search->link;
  int steps_a_row = STEPS_A_SEEK + STEPS_A_COLUMN * search->visited->count;
  int seeks = needs_spelling_ranges(link->from.at[0], link->to.at[0]) ? 4 : 1;
  i64 steps_with_index =
      (i64)(batch->end + 1) * (seeks * STEPS_A_SEEK + 2 * STEPS_A_COLUMN * link->width);
  sqlite3_stmt *stmt;
  int rc = query_open(source, &search->probe_text, write_referrer_probe, search, batch, &stmt);
  /* The counter is not reset, since SQLite paces the progress handler by it. */
  uint32_t steps_before = stmt ? sqlite3_stmt_status(stmt, SQLITE_STMTSTATUS_VM_STEP, false) : 0;
  while (statement_next(source->connection, stmt, &rc)) {
    steps_with_index += steps_a_row;
    rc = visit_referring_row(search, stmt, visitor, context);
  }
  if (rc == SQLITE_OK) {
    i64 steps =
        (uint32_t)sqlite3_stmt_status(stmt, SQLITE_STMTSTATUS_VM_STEP, false) - steps_before;
    if (steps > steps_with_index) {
      search->steps_wasted += steps - steps_with_index;
      search->batch_size = 1;
    } else if (search->batch_size < MOST_PARENTS_A_PROBE) {
      search->batch_size *= 2;
    }
  }
  return statement_close(stmt, rc);
}

static bool one_query_serves(const RowReferrers *search) {
  const TableLink *link = search->link;
  return search->has_all_parents && search->parents->count - search->parents_done > 1 &&
         !link->embedding && link_ends_at_rowid(link) &&
         link->from.at[0]->affinity == PREFERS_NUMBER;
}

/* SQLite reads the whole feed before it gives a row, so VISITOR may add to `parents`. */
static int visit_referrers_of_rowids(RowReferrers *search, ReferrerVisitor *visitor,
                                     void *context) {
  RowDatabase *source = search->selection->source;
  RowFeed feed = {.tuples = search_parent_tuples(search),
                  .indexes = search->parents->at,
                  .at = search->parents_done,
                  .end = search->parents->count};
  search->parents_done = feed.end;
  sqlite3_stmt *stmt;
  int rc = query_open(source, NULL, write_referrers_of_rowids, search, &feed, &stmt);
  while (statement_next(source->connection, stmt, &rc))
    rc = visit_referring_row(search, stmt, visitor, context);
  return statement_close(stmt, rc);
}

bool row_referrers_has_work(const RowReferrers *search) {
  return search->parents_done < search->parents->count;
}

int row_referrers_run(RowReferrers *search, ReferrerVisitor *visitor, void *context) {
  if (one_query_serves(search)) TRY(visit_referrers_of_rowids(search, visitor, context));
  while (row_referrers_has_work(search)) {
    TRY(advance_referrer_scan(search));
    /* The batch is copied out of `parents`, which may move as VISITOR adds to it. */
    int rows[MOST_PARENTS_A_PROBE];
    RowFeed batch = {.tuples = search_parent_tuples(search), .indexes = rows};
    assert(search->batch_size <= MOST_PARENTS_A_PROBE);
    while (batch.end < search->batch_size && row_referrers_has_work(search))
      rows[batch.end++] = search->parents->at[search->parents_done++];
    TRY(search->scan.is_finished ? visit_scanned_referrers(search, &batch, visitor, context)
                                 : visit_probed_referrers(search, &batch, visitor, context));
  }
  return SQLITE_OK;
}

void row_referrers_free(RowReferrers *search) {
  if (!search) return;
  statement_close(search->scan.stmt, SQLITE_OK);
  statement_close(search->fetch, SQLITE_OK);
  tuples_clear(&search->scan.parents);
  tuples_clear(&search->scan.children);
  index_list_clear(&search->scan.first_child);
  index_list_clear(&search->scan.next_child);
  index_list_clear(&search->to_fetch);
  sqlite3_free(search);
}
