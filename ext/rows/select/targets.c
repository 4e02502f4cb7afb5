/* Follows links upward: finds the row that each edge points at, and in some passes takes it. */
#include "rows/rules/column_rules.h"
#include "rows/select/filter.h"
#include "rows/select/gatherer.h"
#include "rows/select/lookup.h"

typedef enum TargetPass { PASS_CLIMB, PASS_TRACE, PASS_NEED, PASS_FIND } TargetPass;

/* The search for the targets of one row through one link. */
typedef struct EdgeSearch {
  Gatherer *gatherer;
  SelectedLink *link;
  int row;
  bool adds_rows; /* a target that was not read yet is read */
  Taking taking;
  int edge; /* embedded only: the next */
} EdgeSearch;

static int find_edge_target(const EdgeSearch *search, SoughtKey sought, int *target) {
  Gatherer *gatherer = search->gatherer;
  SelectedLink *link = search->link;
  SelectedTable *parent = link->parent;
  Value rowid;
  bool is_plain = lookup_is_plain(link, sought, &rowid), found;
  int row = -1;
  *target = TARGET_OUTSIDE;
  if (is_plain && parent) TRY(tuples_find(&parent->held, &rowid, &row));
  if (row >= 0) {
    *target = row;
    return take_known_row(gatherer, parent, row, search->taking);
  }
  if (is_plain && !search->adds_rows) return SQLITE_OK;
  ParentLookup lookup;
  int rc = lookup_parent(gatherer->selection, link, sought, search->adds_rows, &lookup, &found);
  if (found && search->adds_rows) {
    rc = take_result_row(gatherer, parent, lookup.stmt, search->taking, &row);
  } else if (found && parent) {
    rc = query_view(gatherer->selection->source, lookup.stmt, 0, parent->held.key_width,
                    gatherer->views);
    if (rc == SQLITE_OK) rc = tuples_find(&parent->held, gatherer->views, &row);
  }
  if (row >= 0) *target = row;
  /* To "within", an integer that finds no row is outside whether or not a pass has looked. */
  if (!found && (!is_plain || search->taking.role == ROW_NEEDED)) *target = TARGET_DANGLING;
  return statement_close(lookup.stmt, rc);
}

static int find_embedded_target(void *context, const EmbeddedKey *key) {
  EdgeSearch *search = context;
  SelectedLink *link = search->link;
  if (search->edge == link->targets.count) {
    TRY(index_list_add(&link->targets, TARGET_UNKNOWN));
    TRY(index_list_add(&link->edge_rows, search->row));
  }
  assert(link->edge_rows.at[search->edge] == search->row);
  return find_edge_target(search, (SoughtKey){.key = &key->key}, &link->targets.at[search->edge++]);
}

static int find_embedded_targets(EdgeSearch *search, const Value *tuple) {
  RowSelection *selection = search->gatherer->selection;
  SelectedLink *link = search->link;
  search->edge = link->first_edges.at[search->row];
  int rc = embedding_visit(selection->source->connection, link->link->embedding,
                           &tuple[tuple_position(link->child, link->link->from.at[0])],
                           find_embedded_target, search);
  if (rc != SQLITE_ERROR) return rc;
  return lookup_explain_value(selection, link->link,
                              selection_label(selection, link->child, search->row), rc);
}

static bool key_has_null(const SelectedLink *link, const Value *tuple) {
  for (int i = 0; i < link->link->width; i++) {
    if (value_is_null(&tuple[tuple_position(link->child, link->link->from.at[i])])) return true;
  }
  return false;
}

/* A row's entry in this list is TARGET_UNKNOWN until its targets through LINK are first sought. */
static IndexList *list_by_row(SelectedLink *link) {
  return link->link->embedding ? &link->first_edges : &link->targets;
}

static int find_row_targets(EdgeSearch *search, const Value *tuple) {
  SelectedLink *link = search->link;
  int *entry = &list_by_row(link)->at[search->row];
  bool passes = !key_has_null(link, tuple);
  if (*entry == TARGET_UNKNOWN) *entry = link->link->embedding ? link->targets.count : TARGET_NONE;
  if (passes) TRY(filter_test(search->gatherer->selection, link->link->filter, tuple, &passes));
  if (!passes) return SQLITE_OK;
  return link->link->embedding ? find_embedded_targets(search, tuple)
                               : find_edge_target(search, (SoughtKey){tuple}, entry);
}

/* Whether PASS has work for SEARCH's row and link. If so, it says how a target is to be taken. */
static bool pass_seeks(TargetPass pass, EdgeSearch *search) {
  const TableLink *link = search->link->link;
  int entry = list_by_row(search->link)->at[search->row];
  bool is_open = entry == TARGET_UNKNOWN || entry == TARGET_OUTSIDE || link->embedding;
  search->adds_rows = pass != PASS_FIND;
  search->taking = (Taking){ROW_LEFT_OUT, link, .is_upward = true};
  switch (pass) {
  case PASS_CLIMB: search->taking.role = link->takes_part ? ROW_PART : ROW_PARENT; return true;
  case PASS_TRACE: return is_open && link->is_traced;
  case PASS_NEED:
    search->taking.role = ROW_NEEDED;
    return is_open && search->link->parent &&
           !link_is_replaced(link, search->link->child->rows.at[search->row].role == ROW_ROOT);
  default: return entry == TARGET_UNKNOWN;
  }
}

/* Runs PASS for ROW of TABLE, through each of its links or through ONLY. */
static int run_target_pass(Gatherer *gatherer, TargetPass pass, SelectedTable *table, int row,
                           const TableLink *only) {
  RowSelection *selection = gatherer->selection;
  bool is_read = false;
  for (const TableLink *link = table->rules->links; link; link = link->sibling) {
    EdgeSearch search = {gatherer, selected_link(selection, link), row};
    if (!search.link || (only && link != only)) continue;
    IndexList *by_row = list_by_row(search.link);
    while (by_row->count <= row)
      TRY(index_list_add(by_row, TARGET_UNKNOWN));
    if (!pass_seeks(pass, &search)) continue;
    if (!is_read) TRY(selection_read(selection, table, row, READ_LINKS, &gatherer->child));
    is_read = true;
    TRY(find_row_targets(&search, gatherer->child.at));
  }
  return SQLITE_OK;
}

int targets_climb(Gatherer *gatherer, SelectedLink *link, bool *progressed) {
  const IndexList *children = &gathered_table(gatherer, link->link->child)->joined;
  int *seen = &gatherer->links[link->link->number].children_seen;
  *progressed |= *seen < children->count;
  while (*seen < children->count)
    TRY(run_target_pass(gatherer, PASS_CLIMB, link->child, children->at[(*seen)++], link->link));
  return SQLITE_OK;
}

/* Runs PASS until it has seen every row, or for PASS_NEED every row of `joined`. */
static int run_pass_to_the_end(Gatherer *gatherer, TargetPass pass) {
  const TableRules *first = gatherer->selection->rules->root;
  for (const TableRules *rules = first; rules; rules = rules->next_read)
    gathered_table(gatherer, rules)->rows_seen = rules->map.count * (pass != PASS_NEED);
  for (bool progressed = true; progressed;) {
    progressed = false;
    for (const TableRules *rules = first; rules; rules = rules->next_read) {
      SelectedTable *table = selected_table(gatherer->selection, rules);
      GatheredTable *gathered = gathered_table(gatherer, rules);
      const int *end = pass == PASS_NEED ? &gathered->joined.count : &table->rows.count;
      while (rules->links && gathered->rows_seen < *end) {
        int next = gathered->rows_seen++;
        TRY(run_target_pass(gatherer, pass, table,
                            pass == PASS_NEED ? gathered->joined.at[next] : next, NULL));
        progressed = true;
      }
    }
  }
  return SQLITE_OK;
}

int targets_trace(Gatherer *gatherer) {
  return run_pass_to_the_end(gatherer, PASS_TRACE);
}

/* A needed row that refers to an owned one through a key that "skip" names is one that it skips. */
static void exclude_skipped_referrers(const SelectedLink *link) {
  for (int edge = 0; edge < link->targets.count; edge++) {
    int target = link->targets.at[edge];
    SelectedRow *child = &link->child->rows.at[row_of_edge(link, edge)];
    if (child->role == ROW_NEEDED && target >= 0 && role_owns(link->parent->rows.at[target].role))
      child->is_excluded = true;
  }
}

int targets_take_needed(Gatherer *gatherer) {
  RowSelection *selection = gatherer->selection;
  for (const TableRules *rules = selection->rules->root; rules; rules = rules->next_read) {
    const SelectedTable *table = selected_table(selection, rules);
    GatheredTable *gathered = gathered_table(gatherer, rules);
    index_list_clear(&gathered->owners);
    gathered->joined.count = 0;
    gathered->lists_joined = rules->links != NULL;
    for (int row = 0; gathered->lists_joined && row < table->rows.count; row++) {
      if (role_is_copied(table->rows.at[row].role)) TRY(index_list_add(&gathered->joined, row));
    }
  }
  TRY(run_pass_to_the_end(gatherer, PASS_NEED));
  for (const SelectedLink *link = selection->links; link < selection->links + selection->link_count;
       link++) {
    if (link->parent && link_is_skipped_by_name(link->link)) exclude_skipped_referrers(link);
  }
  return SQLITE_OK;
}

int targets_find(Gatherer *gatherer) {
  RowSelection *selection = gatherer->selection;
  TRY(run_pass_to_the_end(gatherer, PASS_FIND));
  /* A mapped row points at nothing, and may be all that its table has. */
  for (SelectedLink *link = selection->links; link < selection->links + selection->link_count;
       link++) {
    if (!link->child) continue;
    IndexList *by_row = list_by_row(link);
    while (by_row->count < link->child->rows.count)
      TRY(index_list_add(by_row, TARGET_UNKNOWN));
    for (int row = 0; row < link->link->child->map.count; row++)
      by_row->at[row] = TARGET_NONE;
  }
  return SQLITE_OK;
}
