#include "rows/select/gather.h"

#include "rows/rules/keys.h"
#include "rows/select/filter.h"
#include "rows/select/gatherer.h"
#include "rows/select/trim.h"

static void write_row_by_key(sqlite3_str *sql, const void *owner, const char *schema) {
  const SelectedTable *table = owner;
  query_select(sql, &table->columns, "c");
  query_table(sql, " FROM ", schema, table->rules->table, "c WHERE ");
  query_is_fed(sql, &table->rules->table->key, "c");
}

/* FORMAT takes the table, and then key number INDEX of KEYS. */
static int refuse_given_key(Connection *connection, const char *format, const Table *table,
                            const Tuples *keys, int index) {
  Value key;
  ValueLabel label;
  TRY(key_format_tuple(connection, keys, index, NULL, table->key.count, &key));
  error_set(connection, format, table->name, value_label(&key, &label));
  value_clear(&key);
  return SQLITE_ERROR;
}

/* Takes, in ROLE, the row that has each of KEYS. */
static int gather_by_keys(Gatherer *gatherer, const TableRules *rules, const Tuples *keys,
                          RowRole role) {
  RowDatabase *source = gatherer->selection->source;
  SelectedTable *table = selected_table(gatherer->selection, rules);
  if (keys->count == 0) return SQLITE_OK;
  RowFeed feed = {.tuples = keys, .end = keys->count};
  sqlite3_stmt *stmt;
  int rc = query_open(source, NULL, write_row_by_key, table, &feed, &stmt), row = -1;
  while (rc == SQLITE_OK && row_feed_next(&feed.feed)) {
    const char *fault = NULL;
    if (statement_next(source->connection, stmt, &rc)) {
      rc = take_result_row(gatherer, table, stmt, (Taking){role}, &row);
      if (role == ROW_ROOT) gatherer->selection->last_root = row;
      if (role == ROW_MAPPED && row != feed.current) fault = "\"map\": %s %s is given twice";
    } else {
      fault = role == ROW_MAPPED ? "\"map\": %s has no row with the key %s"
                                 : "%s has no row with the key %s";
    }
    sqlite3_reset(stmt);
    if (rc == SQLITE_OK && fault)
      rc = refuse_given_key(source->connection, fault, rules->table, keys, feed.current);
  }
  return statement_close(stmt, rc);
}

static int gather_roots(Gatherer *gatherer, const RootRows *roots) {
  RowSelection *selection = gatherer->selection;
  if (!roots->filter) return gather_by_keys(gatherer, roots->table, &roots->keys, ROW_ROOT);
  SelectedTable *table = selected_table(selection, roots->table);
  sqlite3_stmt *stmt;
  int rc = filter_open_rows(selection, roots->filter, &table->columns, &stmt), row;
  while (statement_next(selection->source->connection, stmt, &rc))
    rc = take_result_row(gatherer, table, stmt, (Taking){ROW_ROOT}, &row);
  filters_stop(selection);
  return filter_explain(selection, roots->filter, rc);
}

static int gather_referrer(void *context, const TableLink *link, sqlite3_stmt *stmt) {
  Gatherer *gatherer = context;
  int row;
  return take_result_row(gatherer, selected_table(gatherer->selection, link->child), stmt,
                         (Taking){ROW_OWNED, link}, &row);
}

/* Takes the rows that refer to LINK's new parents. Sets *PROGRESSED if there were such parents. */
static int gather_children(Gatherer *gatherer, const TableLink *link, bool has_all_parents,
                           bool *progressed) {
  RowReferrers **search = &gatherer->links[link->number].search;
  const GatheredTable *parent = gathered_table(gatherer, link->parent);
  const IndexList *parents = link->is_followed_for_all ? &parent->joined : &parent->owners;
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

/* If every row of the child is a root, a link can bring in none. */
static bool link_takes_children(const TableLink *link) {
  return link->is_followed && link_is_resolved(link) && !link->child->has_only_roots;
}

/* Follows the links that lead on from TABLE's rows. HAS_ALL_ROWS promises that it gets no more. */
static int gather_from(Gatherer *gatherer, const TableRules *table, bool has_all_rows,
                       bool *progressed) {
  for (const TableLink *link = gatherer->selection->rules->links; link; link = link->next) {
    if (link->parent == table && link_takes_children(link))
      TRY(gather_children(gatherer, link, has_all_rows, progressed));
    if (link->child == table && link_takes_parents(link))
      TRY(targets_climb(gatherer, selected_link(gatherer->selection, link), progressed));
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

static int gather_sharer(void *context, const TableLink *link, sqlite3_stmt *stmt) {
  Gatherer *gatherer = context;
  int row;
  return take_result_row(gatherer, selected_table(gatherer->selection, link->child), stmt,
                         (Taking){ROW_LEFT_OUT}, &row);
}

/* Reads, as left out, the other rows that have a selected row as a part. */
static int gather_sharers(Gatherer *gatherer) {
  const RowRules *rules = gatherer->selection->rules;
  for (const TableLink *link = rules->links; link; link = link->next) {
    if (!link_may_share_parts(rules, link) || !link_is_resolved(link)) continue;
    RowReferrers *search;
    TRY(row_referrers_new(gatherer->selection, link,
                          &gathered_table(gatherer, link->parent)->owners, true, &search));
    int rc = row_referrers_run(search, gather_sharer, gatherer);
    row_referrers_free(search);
    TRY(rc);
  }
  return SQLITE_OK;
}

static int gather_in_steps(Gatherer *gatherer) {
  RowSelection *selection = gatherer->selection;
  const RowRules *rules = selection->rules;
  for (const TableLink *link = rules->links; link; link = link->next) {
    if (link->takes_parent) gathered_table(gatherer, link->child)->lists_joined = true;
    if (link->is_followed_for_all) gathered_table(gatherer, link->parent)->lists_joined = true;
  }
  for (const TableRules *table = rules->root; table; table = table->next_read)
    TRY(gather_by_keys(gatherer, table, &table->map, ROW_MAPPED));
  for (const RootRows *roots = rules->roots; roots; roots = roots->next)
    TRY(gather_roots(gatherer, roots));
  TRY(gather_outside_cycles(gatherer));
  TRY(gather_in_cycles(gatherer));
  for (int i = 0; i < selection->link_count; i++) {
    row_referrers_free(gatherer->links[i].search);
    gatherer->links[i].search = NULL;
  }
  if (trim_has_work(rules)) {
    TRY(gather_sharers(gatherer));
    TRY(targets_trace(gatherer));
    TRY(targets_find(gatherer));
    TRY(trim_selection(selection));
  }
  if (rules->leaves_database) TRY(targets_take_needed(gatherer));
  return selection->extent == READ_KEYS ? SQLITE_OK : targets_find(gatherer);
}

bool gather_needs_targets(const RowRules *rules) {
  for (const TableLink *link = rules->links; link; link = link->next) {
    if (link_takes_parents(link)) return true;
  }
  return rules->leaves_database || trim_has_work(rules);
}

int gather_all_rows(RowSelection *selection) {
  int widest = 0;
  for (int i = 0; i < selection->table_count; i++) {
    if (selection->tables[i].columns.count > widest) widest = selection->tables[i].columns.count;
  }
  Arena *arena = &selection->arena;
  Gatherer gatherer = {selection,
                       arena_zeroed(arena, selection->table_count, sizeof(GatheredTable)),
                       arena_zeroed(arena, selection->link_count, sizeof(GatheredLink)),
                       arena_zeroed(arena, widest, sizeof(Value))};
  if (!gatherer.tables || !gatherer.links || !gatherer.views) return SQLITE_NOMEM;
  int rc = gather_in_steps(&gatherer);
  for (int i = 0; i < selection->link_count; i++)
    row_referrers_free(gatherer.links[i].search);
  for (int i = 0; i < selection->table_count; i++) {
    index_list_clear(&gatherer.tables[i].owners);
    index_list_clear(&gatherer.tables[i].joined);
  }
  row_tuple_clear(&gatherer.child);
  return rc;
}
