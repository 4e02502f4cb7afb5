#include "rows/select/gather.h"

#include "base/memory.h"
#include "rows/select/filter.h"
#include "rows/select/referrers.h"

typedef struct GatheredTable {
  IndexList owners; /* the roots and the owned rows, in the order in which they became so */
  bool is_done;     /* it can get no more rows, and the links from those it has are followed */
} GatheredTable;

typedef struct GatheredLink {
  RowReferrers *search; /* NULL until the link is first followed */
  int children_seen;    /* for "parents": how many of the child's rows have had theirs taken */
} GatheredLink;

typedef struct Gatherer {
  RowSelection *selection;
  GatheredTable *tables; /* by Table.number */
  GatheredLink *links;   /* by TableLink.number */
  Value *views;          /* room for the tuple of a row of any table that is taken */
} Gatherer;

static GatheredTable *gathered_table(const Gatherer *gatherer, const TableRules *table) {
  return &gatherer->tables[table->table->number];
}

/*
** Finds the row whose tuple is the current result of STMT, or adds it as left out and as taken by
** VIA. VIEWS is room for that tuple, and has its identity already.
*/
static int find_or_add_row(RowSelection *selection, SelectedTable *table, sqlite3_stmt *stmt,
                           Value *views, const TableLink *via, int *row) {
  Tuples *tuples = &table->tuples;
  TRY(tuples_find(tuples, views, row));
  if (*row >= 0) return SQLITE_OK;
  *row = tuples->count;
  TRY(query_view(selection->source, stmt, tuples->key_width, tuples->width - tuples->key_width,
                 views + tuples->key_width));
  TRY(ARRAY_RESERVE(&table->rows));
  TRY(tuples_append(tuples, views));
  table->rows.at[table->rows.count++] = (SelectedRow){.via = via, .role = ROW_LEFT_OUT};
  return SQLITE_OK;
}

int gather_root(RowSelection *selection, sqlite3_stmt *stmt, int *row) {
  SelectedTable *table = selected_table(selection, selection->rules->root);
  Value *views = memory_zeroed(table->tuples.width, sizeof *views);
  if (!views) return SQLITE_NOMEM;
  int rc = query_view(selection->source, stmt, 0, table->tuples.key_width, views);
  if (rc == SQLITE_OK) rc = find_or_add_row(selection, table, stmt, views, NULL, row);
  if (rc == SQLITE_OK) table->rows.at[*row].role = ROW_ROOT;
  sqlite3_free(views);
  return rc;
}

/*
** Takes the row of TABLE whose tuple is the current result of STMT. An owned row must pass "where".
*/
static int gather_row(Gatherer *gatherer, const TableRules *table, sqlite3_stmt *stmt,
                      const TableLink *via, RowRole role) {
  RowSelection *selection = gatherer->selection;
  SelectedTable *selected = selected_table(selection, table);
  assert(table->is_taken);
  TRY(query_view(selection->source, stmt, 0, selected->tuples.key_width, gatherer->views));
  if (role == ROW_OWNED && table->filter) {
    bool passes;
    TRY(filter_test(selection, table->filter, gatherer->views, &passes));
    if (!passes) return SQLITE_OK;
  }
  int row;
  TRY(find_or_add_row(selection, selected, stmt, gatherer->views, via, &row));
  if (selected->rows.at[row].role >= role) return SQLITE_OK;
  selected->rows.at[row].role = role;
  return role == ROW_OWNED ? index_list_add(&gathered_table(gatherer, table)->owners, row)
                           : SQLITE_OK;
}

static int gather_referrer(void *gatherer, const TableLink *link, sqlite3_stmt *stmt) {
  return gather_row(gatherer, link->child, stmt, link, ROW_OWNED);
}

static void write_parent_source(sqlite3_str *sql, const TableLink *link, const char *schema) {
  query_table(sql, " FROM ", schema, link->parent->table, "p WHERE ");
  query_fed_refers(sql, link, schema);
}

static void write_parent_tuple(sqlite3_str *sql, const void *owner, const char *schema) {
  const TableLink *link = owner;
  query_select_tuple(sql, link->parent->table, "p");
  write_parent_source(sql, link, schema);
}

static void write_parent_identity(sqlite3_str *sql, const void *owner, const char *schema) {
  const TableLink *link = owner;
  query_select_identity(sql, link->parent->table, "p");
  write_parent_source(sql, link, schema);
}

/*
** Takes the rows that LINK's new children point at. Sets *PROGRESSED if there were such children.
*/
static int gather_parents(Gatherer *gatherer, const TableLink *link, bool *progressed) {
  RowSelection *selection = gatherer->selection;
  const Tuples *children = &selected_table(selection, link->child)->tuples;
  int *seen = &gatherer->links[link->number].children_seen;
  if (*seen == children->count) return SQLITE_OK;
  RowFeed feed = {.tuples = children, .at = *seen, .end = children->count};
  *seen = feed.end;
  *progressed = true;
  sqlite3_stmt *stmt;
  int rc = query_open(selection->source, write_parent_tuple, link, &feed, &stmt);
  while (query_next_fed(selection->source, stmt, &feed, &rc)) {
    bool passes;
    rc = filter_test(selection, link->filter, children->at[feed.current], &passes);
    if (rc == SQLITE_OK && passes) rc = gather_row(gatherer, link->parent, stmt, link, ROW_PARENT);
  }
  return statement_close(stmt, rc);
}

/* Takes the rows that refer to LINK's new parents. Sets *PROGRESSED if there were such parents. */
static int gather_children(Gatherer *gatherer, const TableLink *link, bool has_all_parents,
                           bool *progressed) {
  RowReferrers **search = &gatherer->links[link->number].search;
  const IndexList *parents =
      link->is_followed_for_all ? NULL : &gathered_table(gatherer, link->parent)->owners;
  if (!*search) TRY(row_referrers_new(gatherer->selection, link, parents, has_all_parents, search));
  *progressed |= row_referrers_has_work(*search);
  TRY(row_referrers_run(*search, gather_referrer, gatherer));
  if (has_all_parents) {
    row_referrers_free(*search);
    *search = NULL;
  }
  return SQLITE_OK;
}

static bool link_takes_parents(const TableLink *link) {
  return link->takes_parent && link->child->is_taken && link_is_resolved(link);
}

/* Follows the links that lead on from TABLE's rows. HAS_ALL_ROWS promises that it gets no more. */
static int gather_from(Gatherer *gatherer, const TableRules *table, bool has_all_rows,
                       bool *progressed) {
  for (const TableLink *link = gatherer->selection->rules->links; link; link = link->next) {
    if (link->parent == table && link->is_followed && link_is_resolved(link))
      TRY(gather_children(gatherer, link, has_all_rows, progressed));
    if (link->child == table && link_takes_parents(link))
      TRY(gather_parents(gatherer, link, progressed));
  }
  return SQLITE_OK;
}

static bool may_get_more_rows(const Gatherer *gatherer, const TableRules *table) {
  for (const TableLink *link = gatherer->selection->rules->links; link; link = link->next) {
    if (link->child == table && link->is_followed &&
        !gathered_table(gatherer, link->parent)->is_done)
      return true;
    if (link->parent == table && link_takes_parents(link) &&
        !gathered_table(gatherer, link->child)->is_done)
      return true;
  }
  return false;
}

/* Visits once each table that no cycle of links adds to, when it has all its rows. */
static int gather_outside_cycles(Gatherer *gatherer) {
  for (bool progressed = true; progressed;) {
    progressed = false;
    for (const TableRules *table = gatherer->selection->rules->root; table;
         table = table->next_taken) {
      GatheredTable *gathered = gathered_table(gatherer, table);
      if (gathered->is_done || may_get_more_rows(gatherer, table)) continue;
      TRY(gather_from(gatherer, table, true, &progressed));
      gathered->is_done = progressed = true;
    }
  }
  return SQLITE_OK;
}

/* Visits the other tables in turn, until none has a new row. */
static int gather_in_cycles(Gatherer *gatherer) {
  for (bool progressed = true; progressed;) {
    progressed = false;
    for (const TableRules *table = gatherer->selection->rules->root; table;
         table = table->next_taken) {
      if (!gathered_table(gatherer, table)->is_done)
        TRY(gather_from(gatherer, table, false, &progressed));
    }
  }
  return SQLITE_OK;
}

/* Records that ROW of LINK's child refers to the row of the parent that has IDENTITY. */
static int record_target(RowSelection *selection, const TableLink *link, int row,
                         const Value *identity) {
  int target;
  TRY(tuples_find(&selected_table(selection, link->parent)->tuples, identity, &target));
  selection->targets[link->number][row] = target < 0 ? TARGET_OUTSIDE : target;
  return SQLITE_OK;
}

/*
** Finds the targets that take no query: an integer that refers to a rowid is that row's identity.
** The rows whose values SQLite must compare go into TO_QUERY.
*/
static int find_plain_targets(RowSelection *selection, const TableLink *link, IndexList *to_query) {
  const Tuples *children = &selected_table(selection, link->child)->tuples;
  int position = row_tuple_position(link->child->table, link->from.at[0]);
  bool is_to_rowid = link_ends_at_rowid(link) && !link->filter;
  for (int row = 0; row < children->count; row++) {
    const Value *value = &children->at[row][position];
    selection->targets[link->number][row] = TARGET_NONE;
    if (is_to_rowid && value->type == SQLITE_INTEGER) {
      TRY(record_target(selection, link, row, value));
    } else if (!value_is_null(value)) {
      bool passes;
      TRY(filter_test(selection, link->filter, children->at[row], &passes));
      if (passes) TRY(index_list_add(to_query, row));
    }
  }
  return SQLITE_OK;
}

static int find_targets(Gatherer *gatherer, const TableLink *link) {
  RowSelection *selection = gatherer->selection;
  RowDatabase *source = selection->source;
  const Tuples *children = &selected_table(selection, link->child)->tuples;
  selection->targets[link->number] = memory_zeroed(children->count, sizeof(int));
  if (!selection->targets[link->number]) return SQLITE_NOMEM;
  IndexList to_query = {0};
  sqlite3_stmt *stmt = NULL;
  int rc = find_plain_targets(selection, link, &to_query);
  RowFeed feed = {.tuples = children, .indexes = to_query.at, .end = to_query.count};
  if (rc == SQLITE_OK && to_query.count > 0)
    rc = query_open(source, write_parent_identity, link, &feed, &stmt);
  while (stmt && query_next_fed(source, stmt, &feed, &rc)) {
    rc = query_view(source, stmt, 0, link->parent->table->identity.count, gatherer->views);
    if (rc == SQLITE_OK) rc = record_target(selection, link, feed.current, gatherer->views);
  }
  index_list_clear(&to_query);
  return statement_close(stmt, rc);
}

static int gather_all(Gatherer *gatherer) {
  const RowRules *rules = gatherer->selection->rules;
  for (int row = 0; row < selected_table(gatherer->selection, rules->root)->rows.count; row++)
    TRY(index_list_add(&gathered_table(gatherer, rules->root)->owners, row));
  TRY(gather_outside_cycles(gatherer));
  TRY(gather_in_cycles(gatherer));
  for (const TableLink *link = rules->links; link; link = link->next) {
    if (link_needs_targets(link) && link_is_resolved(link)) TRY(find_targets(gatherer, link));
  }
  return SQLITE_OK;
}

int gather_from_roots(RowSelection *selection) {
  const RowRules *rules = selection->rules;
  int table_count = rules->schema->table_count, widest = 0;
  for (int i = 0; i < table_count; i++) {
    int width = row_tuple_width(&rules->schema->tables[i]);
    if (width > widest) widest = width;
  }
  Arena arena = {0};
  Gatherer gatherer = {selection, arena_zeroed(&arena, table_count, sizeof(GatheredTable)),
                       arena_zeroed(&arena, rules->link_count, sizeof(GatheredLink)),
                       arena_zeroed(&arena, widest, sizeof(Value))};
  int rc =
      gatherer.tables && gatherer.links && gatherer.views ? gather_all(&gatherer) : SQLITE_NOMEM;
  for (int i = 0; gatherer.links && i < rules->link_count; i++)
    row_referrers_free(gatherer.links[i].search);
  for (int i = 0; gatherer.tables && i < table_count; i++)
    index_list_clear(&gatherer.tables[i].owners);
  arena_clear(&arena);
  return rc;
}
